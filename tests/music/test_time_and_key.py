"""Meters, swing, keys and progressions."""

from dataclasses import replace

import pytest

import lifemusic
from lifemusic import Piece, Voice, World
from lifemusic.editing.styles import STYLES
from lifemusic.errors import InputError
from lifemusic.formats.sources import Options, open_source
from lifemusic.theory import chords, harmony, timing
from lifemusic.theory.key import KEYS, parse_key
from tests.helpers import notes

LINE = World([(x, 0) for x in range(40)])
WALL = World([(x, y) for x in range(40) for y in range(3)])


def flagged(source="acorn", style=None, voice=None, **piece):
    return open_source(source, Options(style=style, piece=piece, voice=voice or {}))


@pytest.mark.parametrize(
    ("meter", "accents", "drums"),
    [
        ("3/4", "X.x.x.", "K.S.S."),
        ("6/8", "X..x..", "K..S.."),
        ("7/8", "X.x.x..", "K.S.K.."),
        ("3+2+2/8", "X..x.x.", "K..S.K."),
        ("2/2", "X...x...", "K...S..."),
    ],
)
def test_accents_drums_and_chords_follow_the_meter(meter, accents, drums):
    lead = Voice(step="1/8", rows=1, dynamics=True)
    kit = Voice(step="1/8", instrument="drums", max_notes=1)
    played = notes(Piece(WALL, [lead, kit], meter=meter, chords="C F"), 1)[: 4 * len(accents)]
    tune, beat = ([note for note in played if note.voice == voice] for voice in (0, 1))
    assert "".join({104: "X", 91: "x", 78: "."}[n.velocity] for n in tune) == accents * 2
    assert "".join({36: "K", 38: "S", 42: "."}[n.pitch] for n in beat) == drums * 2
    assert [n.pitch for n in tune] == [72] * len(accents) + [77] * len(accents)


def test_revive_waits_for_a_bar_line_of_the_meter():
    piece = Piece(lifemusic.load("pentagenarian"), revive=True, meter="5/4")
    assert next(n for n in lifemusic.notes(piece) if n.generation == 5).tick == 3 * 2400


@pytest.mark.parametrize("style", list(STYLES)[1:])
@pytest.mark.parametrize("meter", ["3/4", "6/8", "7/8"])
def test_a_style_keeps_whole_bars_in_any_meter(style, meter):
    first = flagged(style=style, meter=meter).piece.voices[0]
    ticks = (first.last_column + 1) * timing.STEPS[first.step]
    assert ticks % timing.parse_meter(meter).bar_ticks == 0


@pytest.mark.parametrize("step", ["1/8.", "3/16", "1/8d"])
def test_dotted_steps(step):
    assert [n.tick for n in notes(Piece(LINE, [Voice(step=step)]), 1)[:3]] == [0, 360, 720]


def test_swing_moves_every_voice_together_and_never_a_downbeat():
    played = notes(flagged(style="ensemble", swing=0.33).piece, 8)
    assert {n.tick % 480 for n in played if n.voice in (0, 3)} == {0, 319}
    assert {n.tick % 480 for n in played if n.voice in (1, 2)} == {0}
    assert {n.tick % 240 for n in notes(flagged(style="blues", swing=0).piece, 8)} == {0}
    odd = notes(Piece(LINE, [Voice(step="1/8")], meter="7/8", swing=0.25), 1)
    assert [n.tick for n in odd[:9]] == [0, 300, 480, 780, 960, 1260, 1440, 1680, 1980]


@pytest.mark.parametrize("change", [{"voice": {"root": "E"}}, {"key": "E"}])
def test_the_blues_moves_whole(change):
    before, after = (notes(flagged(style="blues", **each).piece, 12) for each in ({}, change))
    assert [(n.tick, (n.pitch + 4 * (n.voice < 3)) % 12) for n in before if n.voice < 3] == [
        (n.tick, n.pitch % 12) for n in after if n.voice < 3
    ]


@pytest.mark.slow
@pytest.mark.parametrize("style", [name for name in STYLES if name != "blues"])
def test_a_key_holds_every_pitched_voice_within_a_playable_register(style):
    for name in KEYS:
        key, piece = parse_key(name), flagged(style=style, key=name).piece
        pitches = {n.pitch for n in notes(piece, 4) if n.channel != 10}
        assert 28 <= min(pitches) <= max(pitches) <= 108
        leading_note = [11] if style == "waltz" else []  # Its V7 has one in a minor key too.
        allowed = {*key.intervals, *leading_note}
        assert {(pitch - key.tonic) % 12 for pitch in pitches} <= allowed, name


@pytest.mark.parametrize(
    ("typed", "name", "sharps"),
    [("Dm", "D minor", -1), ("bb", "Bb major", -2), ("A# minor", "A# minor", 7),
     ("E flat min", "Eb minor", -6), ("D dorian", "D dorian", 0), ("G#", "G# major", -4)],
)  # fmt: skip
def test_keys_keep_their_spelling(typed, name, sharps):
    assert (Piece(LINE, key=typed).key, parse_key(typed).sharps) == (name, sharps)


@pytest.mark.parametrize(
    ("key", "numerals", "names"),
    [
        ("C", "I ii7 iii IVmaj7 V7 vi vii°", "C Dm7 Em Fmaj7 G7 Am Bdim"),
        ("C", "iv bVI bVII V7/V V/ii I/3 iiø7 Vsus4 I/G", "Fm Ab Bb D7 A C/E Dm7b5 Gsus4 C/G"),
        ("Dm", "i VI III VII V7 bVII vii°7 4", "Dm Bb F C A7 C C#dim7 Gm"),
    ],
)
def test_roman_numerals(key, numerals, names):
    one, other = (
        [chords.read_chord(each, parse_key(key)) for each in text.split()]
        for text in (numerals, names)
    )
    assert one == other


@pytest.mark.parametrize(
    ("text", "meter", "roots"),
    [
        ("C:2 [D E] F:1/4 E:0.75", "4/4", "CCCCCCCCDDEEFEEE"),
        ("C D | E | %", "4/4", "CCDDEEEEEEEECCDD"),
        ("[C D] E", "3/4", "CCDEEECCDEEECCDE"),
    ],
)
def test_chords_shorter_and_longer_than_a_bar(text, meter, roots):
    played = notes(Piece(LINE, chords=text, meter=meter), 1)[:16]
    assert "".join({72: "C", 74: "D", 76: "E", 77: "F"}[n.pitch] for n in played) == roots


def test_a_slash_bass_is_played():
    band = notes(flagged(style="ensemble", chords="C/E F/A").piece, 8)
    bass = [(n.tick // 1920 % 2, n.pitch % 12) for n in band if n.voice == 2]
    assert set(bass) == {(0, 4), (1, 9)}
    piano = notes(Piece(WALL, chords="C/G"), 1)
    assert [n.pitch for n in piano[:6]] == [67, 76, 79, 72, 76, 79]


@pytest.mark.parametrize(
    ("text", "old", "new", "moved"),
    [
        ("Dm Bb/D [F C7]:", "Dm", "Em", "Em C/E [G D7]:"),
        ("C F G/B I/E", "C", "Eb", "Eb Ab Bb/D I/G"),
        ("i VI III VII V7", "Dm", "F", "F Dm Am C C7"),
    ],
)
def test_chords_move_with_the_key_and_stay_in_it(text, old, new, moved):
    chords = harmony.parse_progression(text.rstrip(":")).moved(parse_key(old), parse_key(new))
    assert str(chords) == moved.rstrip(":")
    assert chords.spans == harmony.parse_progression(str(chords)).spans


def test_a_new_key_moves_named_chords_but_not_those_given_with_it():
    lifemusic.save(flagged(chords="Am F C G").piece, "a.toml")
    assert flagged("a.toml", key="Em").piece.voices[0].chords == "Em C G D"
    assert flagged(key="D", chords="D G A").piece.chords == "D G A"


@pytest.mark.parametrize(
    ("flags", "remark"),
    [
        ({"voice": {"scale": "dorian"}, "chords": "Am F"}, "scale setting"),
        ({"voice": {"instrument": "drums", "channel": 3}}, "no effect on drums"),
        ({"voice": {"instrument": "drums"}, "key": "D"}, "key has no effect"),
        ({"voice": {"root": "E"}, "key": "D"}, "under a key"),
        ({"voice": {"scale": "dorian"}, "chords": "1 4"}, None),
        ({"voice": {"role": "melody"}, "chords": "I IV", "key": "C"}, None),
        ({"voice": {"role": "melody", "rows": 33}}, "lowest 32 rows; use the pattern wide"),
        ({"voice": {"role": "melody", "rows": 33, "pattern": "wide"}}, None),
        ({"voice": {"role": "chords", "pattern": "offbeat"}}, "use the pattern upbeat"),
        ({"voice": {"role": "chords", "pattern": "offbeat", "step": "1/8"}}, None),
        *(({"style": name, "key": "E", "meter": "3/4"}, None) for name in STYLES),
    ],
)
def test_a_setting_with_no_effect_says_so(flags, remark):
    assert [remark in each for each in flagged(**flags).remarks] == [True] * bool(remark)


@pytest.mark.parametrize(
    "settings",
    [{"meter": "33/4"}, {"meter": "4/3"}, {"meter": "0/4"}, {"meter": 3}, {"key": "H"},
     {"key": "C blues"}, {"chords": "I Q"}, {"chords": "[C G"}, {"chords": "C:0"},
     {"chords": "% C"}, {"swing": 1}],
)  # fmt: skip
def test_bad_settings_are_refused(settings):
    with pytest.raises(InputError):
        replace(Piece(LINE), **settings)
