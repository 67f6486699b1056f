"""MusicXML scores. tests/system/test_scores.py has the schema and MuseScore."""

import random
import warnings
from xml.etree import ElementTree

import mido
import pytest
from hypothesis import Phase, given, settings

import lifemusic
from lifemusic import Piece, Voice, World
from lifemusic.formats.sources import Options, open_source
from tests import strategies
from tests.formats import test_tunes
from tests.formats.notation import written


def score(piece, generations=1):
    lifemusic.export(piece, "a.musicxml", generations=generations)
    written("a.musicxml")
    return ElementTree.parse("a.musicxml").getroot()


def tune(text, **settings):
    return open_source(None, Options(notes=text, piece=settings)).piece


def texts(root, path):
    return [each.text for each in root.findall(f".//{path}")]


def altered(root):
    return {p.findtext("step") + p.findtext("alter") for p in root.findall(".//pitch[alter]")}


def values(root):
    marks = {"dot": ".", "time-modification": "3", "tie[@type='start']": "~", "rest": "r"}
    return [
        note.findtext("type") + "".join(v for k, v in marks.items() if note.find(k) is not None)
        for note in root.iter("note")
    ]


@pytest.mark.parametrize(
    ("text", "meter", "expected"),
    [
        ("C5:1.5 D:.5 E:3 .:3", "4/4", "quarter. eighth half~ quarter quarterr halfr"),
        ("C5:.5 D E:.5 F:2", "4/4", "eighth quarter eighth half"),
        (
            "C5:1/3 D:1/3 E:1/3 F G:2/3 A:2/3 B:2/3",
            "4/4",
            "eighth3 " * 3 + "quarter" + " quarter3" * 3,
        ),
        ("C5 D:.5 E:1.5 F:3", "6/8", "quarter eighth quarter. half."),
        ("C5:.5 D:1.5 E:1.5", "7/8", "eighth eighth~ quarter quarter."),
    ],
)
def test_note_values_show_the_beats(text, meter, expected):
    assert values(score(tune(text, meter=meter))) == expected.split()


def test_beams_follow_the_pulses():
    root = score(tune("C5:.5 " * 7, meter="7/8"))
    assert texts(root, "beam") == ["begin", "end", "begin", "end", "begin", "continue", "end"]


def test_notes_are_spelled_in_the_key():
    root = score(tune("F4 Bb4 B4 B4 B4 Bb4 A4 F4"))
    assert (texts(root, "fifths"), texts(root, "step")[1]) == (["-1"], "B")
    assert texts(root, "accidental") == ["natural", "natural", "flat"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [("C4 E G G# A G E C", "G1"), ("C4 E G Gb F G E C", "G-1"), ("C4 D D# E G G E C", "D1")],
)
def test_a_note_outside_the_key_is_sharp_going_up_and_flat_going_down(text, expected):
    assert altered(score(tune(text))) == {expected}


def test_a_chords_notes_are_spelled_from_its_root():
    column = World((0, y) for y in range(4))
    for chord, expected in {"E7": {"G1"}, "Fm": {"A-1"}, "B": {"D1", "F1"}}.items():
        assert altered(score(Piece(column, key="C", chords=chord))) == expected


def test_the_classic_mapping_fits_two_hands():
    root = score(Piece(World((x, y) for x in range(4) for y in range(0, 15, 2))))
    hands = [[n for n in root.iter("note") if n.findtext("staff") == s] for s in "12"]
    assert [{n.findtext("pitch/octave") for n in hand} for hand in hands] == [{"6", "7"}, {"5"}]


def test_swing_is_written_straight_and_named():
    blues = lifemusic.style("blues", lifemusic.load("r-pentomino"))
    root = score(blues, 8)
    assert texts(root, "words") == ["Swing"]
    assert texts(root, "rehearsal") == [f"Gen {n}" for n in range(8)]
    assert {tick % 240 for part in written("a.musicxml") for tick, *_ in part} == {0}
    assert texts(root, "sign")[-3:] == ["G", "F", "percussion"]
    assert texts(root.findall("part")[1], "clef-octave-change") == ["-1"], "the guitar's clef"
    assert texts(root, "part-abbreviation") == ["solo", "guitar", "bass", "drums"]
    assert texts(root, "root-step")[:5] == list("CFCGF") and set(texts(root, "kind")) == {
        "dominant"
    }


def test_a_song_has_its_sections_keys_tempos_and_last_chord():
    song = lifemusic.compose(tune("C5 E G E F A G:2"))
    root = score(song)
    first = root.find("part")
    assert texts(first, "rehearsal") == list(song.sections)
    assert texts(first, "fifths") == ["0", "-3", "0"]
    assert texts(first, "per-minute")[:2] == ["120", "144"] and "rit." in texts(first, "words")
    assert texts(first, "root-step")[-1] == "C"
    assert texts(first, "sign") == ["G", "F", "G"], "the tune goes to the bass and back"
    assert len(first.findall(".//sound")) == len(texts(first, "per-minute"))


def test_the_tempo_is_named_again_after_slowing_down():
    sections = {"A": lifemusic.Section(bars=1, end_bpm=60)}
    root = score(Piece(lifemusic.load("blinker"), sections=sections, form="A A"))
    assert (texts(root, "per-minute"), texts(root, "words")) == (["120"] * 2, ["rit."] * 2)


def test_a_compound_meter_counts_its_tempo_in_dotted_quarters():
    root = score(tune("C5:1.5 D:1.5", meter="6/8", bpm=132))
    assert (texts(root, "per-minute"), texts(root, "beat-unit-dot")) == (["88"], [None])
    assert root.find(".//sound").get("tempo") == "132"


def test_each_hand_of_a_piano_tune_has_one_staff():
    file = mido.MidiFile(ticks_per_beat=480)
    for pitches in ([72, 76, 79, 84] * 3, [36, 43, 60, 69] * 3):
        file.add_track().extend(
            mido.Message(kind, note=pitch, time=time)
            for pitch in pitches
            for kind, time in (("note_on", 0), ("note_off", 480))
        )
    file.save("a.mid")
    root = score(lifemusic.load_piece("a.mid"))
    assert (texts(root, "staves"), texts(root, "sign")) == ([], ["G", "F"])


def test_names_stay_text():
    root = score(Piece(World([(0, 0)]), [Voice(name="<b>&amp;\0]]>")]))
    assert texts(root, "part-name") == ["<b>&amp; ]]>"]


def test_free_playing_is_written_in_sixteenths():
    free = random.Random(2)
    events = [
        (n * 170 + free.randint(0, 150), 40 + n * 7 % 48, free.randint(9, 900), 80)
        for n in range(99)
    ]
    score(lifemusic.load_piece(test_tunes.written(*events)))
    (notes,) = written("a.musicxml")
    assert [pitch for *_, pitch in notes].count(40) == 3 and len(notes) == 99
    assert {tick % 120 for note in notes for tick in note[:2]} == {0}


@pytest.mark.slow
@settings(max_examples=40, phases=[Phase.generate])
@given(strategies.pieces | strategies.songs)
def test_any_piece_gives_bars_that_add_up(piece):
    with warnings.catch_warnings(action="ignore"):
        score(piece, 2)
