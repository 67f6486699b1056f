"""MusicXML scores. tests/system/test_scores.py has the schema and MuseScore."""

import random
import warnings
from xml.etree import ElementTree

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
    assert texts(root, "sign")[-2:] == ["F", "percussion"]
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


@settings(max_examples=40, phases=[Phase.generate])
@given(strategies.pieces | strategies.songs)
def test_any_piece_gives_bars_that_add_up(piece):
    with warnings.catch_warnings(action="ignore"):
        score(piece, 2)
