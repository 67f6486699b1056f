"""Chords, keys and meters as musicians type them."""

import json
import sys
import warnings
from pathlib import Path
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lifemusic
from lifemusic import Piece, Voice, World
from lifemusic.editing import styles
from lifemusic.errors import InputError, LifeMusicWarning
from lifemusic.formats import piece_file
from lifemusic.piece.piece import chords_of
from lifemusic.theory import chart, harmony
from lifemusic.theory.chords import chord_name, read_chord
from lifemusic.theory.key import parse_key
from lifemusic.theory.timing import COMMON_TIME
from lifemusic.tunes.tune import typed
from tests import strategies
from tests.helpers import GLIDER, notes

pytestmark = pytest.mark.filterwarnings("error::lifemusic.errors.LifeMusicWarning")
C = parse_key("C")


def piece(**settings):
    return Piece(World(GLIDER), **settings)


def heard(progression):
    """Return each chord's name in C, and its length unless that is a bar."""
    found, bar = harmony.piece_harmony(progression, C, COMMON_TIME), COMMON_TIME.bar_ticks
    spans = zip(found.chords, found.starts, [*found.starts[1:], found.ticks], strict=True)
    return " ".join(f"{chord_name(c, C)}:{(b - a) / bar:g}".removesuffix(":1") for c, a, b in spans)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("| C G | Am:2 | F G |", "C:0.5 G:0.5 Am:2 F:0.5 G:0.5"),
        ("| C:3/4 G | [F G] |", "C:0.75 G:0.25 F:0.5 G:0.5"),
        ("C G | Am\r\nF | G", "C:0.5 G:0.5 Am F G"),
        ("c g am f", "C G Am F"),
        ("I-V-vi-IV", "C G Am F"),
        ("C - G - Am - F", "C G Am F"),
        ("C–G—Am-F", "C G Am F"),
        ("C → G\xa0-> Am – F", "C G Am F"),
        ("C-7-F7-Bb A- D-", "Cm7 F7 Bb Am Dm"),
        ("C / / / | G / / /", "C G"),
        ("C/// G///", "C G"),
        ("C--G--F--C", "C G F C"),
        ("C-G-\nAm-F-", "C G Am F"),
        ("1-5-6-4-", "C G Am F"),
        ("|C-G-|Am---|F//G|C...|", "C:0.5 G:0.5 Am F:0.75 G:0.25 C"),
        ("| C | G || Am | F ||", "C G Am F"),
        ("[C] [G]\n[A]", "C G A"),
        ("B♮ (N.C.) C˚7", "B N.C. Cdim7"),
        ("I #vii°7", "C Bdim7"),
        ("| C . . G | F - - - | / / Am / |", "C:0.75 G:0.25 F:1.5 Am:0.5"),
        ("| C | % | G % |", "C:2 G"),
        ("| C | ./. |", "C:2"),
        ("|: C | G :|", "C G C G"),
        ("Am ||: C | G :||: F :| x3", "Am C G C G F F F"),
        ("|: C |1. F :|2. G |", "C F C G"),
        ("|: 1 | 6m |[1. 4 | 5 :|[2. 5 | 1 |", "C Am F G C Am G C"),
        ("C G Am F x2", "C G Am F C G Am F"),
        ("C G (2x)\nAm F", "C G C G Am F"),
        ("Am (C G) ×2", "Am C G C G"),
        ("C N.C. G nc", "C N.C. G N.C."),
        ("1 5 6m 4", "C G Am F"),
        ("1-5-6-4", "C G Am F"),
        ("2m7 57 1maj7 b7 5/7", "Dm7 G7 Cmaj7 Bb G/B"),
        ("V6/4 ii65 V4/3 V42", "G/D Dm7/F G7/D G7/F"),
    ],
)
def test_a_chart_with_one_reading_is_read_with_no_remark(text, expected):
    assert heard(chords_of(piece(chords=text))) == expected


@pytest.mark.parametrize(
    ("text", "expected", "remark"),
    [
        ("F d g C", "F Dm Gm C", "d g is read as Dm Gm"),
        ("C g am F", "C G Am F", "g is read as G"),
        ("I6", "C6", "adds a sixth, and I63 is a first inversion"),
        ("I6 V6/4", "C/E G/D", "first inversion, and Iadd6 adds a sixth"),
        ("1 6m 2 5", "C Am D G", "2 is read as II"),
        ("| C G | % |", "C:0.5 G:0.5 C:0.5 G:0.5", "whole bar before"),
        ("I - V, ii - V", "C G Dm G", "a dash separates two"),
        ("ii7b9", "Dm7b9", "lower-case numeral is minor"),
        ("C / E", "C E", "for a bass note, write C/E"),
        ("C G x2 F", "C G C G F", "repeats all from C on"),
        ("C x2 G F x2", "C C G F G F", "repeats all from G on"),
        ("Am C*2", "Am C Am C", "repeats all from Am on"),
        ("| C | | G |  |", "C:2 G:2", "an empty bar holds"),
        ("|: C | :|", "C:2 C:2", "an empty bar holds"),
        ("[A]\n| C | G |\n[B] | F |", "C G F", "is a label"),
        ("[A]\nC G\n[B]\nF", "C G F", "is a label"),
        ("[A]\nc g f", "C G F", "is a label"),
        ("[A]\n1 b7 4", "C Bb F", "is a label"),
        ("[A]\n|: 1 | 2 :|", "C Dm C Dm", "is a label"),
        ("C G ||", "C:0.5 G:0.5", "share a bar"),
        ("IV/V", "C", "for a bass note write IV/5"),
        ("I42 IV65", "Cmaj7/B Fmaj7/A", "the key's seventh"),
        ("V2", "G7/F", "Iadd2 adds a second"),
    ],
)
def test_of_two_readings_the_one_taken_is_named_once(cli, text, expected, remark):
    with pytest.warns(LifeMusicWarning, match=remark):
        assert heard(chords_of(piece(chords=text))) == expected
    assert cli("export glider -o a.toml --key C --chords", text)[1].count(remark) == 1
    assert heard(chords_of(lifemusic.load_piece("a.toml"))) == expected


@pytest.mark.parametrize(
    ("spellings", "intervals"),
    [
        ("Cm7♭5 Cm7(b5) C-7b5 Cmi7-5 Cø7 C∅7 Ch7 Cm7(5-)", (0, 3, 6, 10)),
        ("CΔ7 CMaj7 C∆ Cma7 C^7 CM⁷", (0, 4, 7, 11)),
        ("C7sus C7sus4 C7(sus4) Csus7", (0, 5, 7, 10)),
        ("C6/9 C69 C6add9 C6(9)", (0, 2, 4, 7, 9)),
        ("C11", (0, 2, 4, 5, 7, 10)),
        ("C13", (0, 2, 4, 7, 9, 10)),
        ("C7#9 C7(♯9) C7+9", (0, 3, 4, 7, 10)),
        ("Cm(maj7) C-Δ7 CminMaj7 Cm/maj7", (0, 3, 7, 11)),
        ("C7(b9,#11) C7b9#11", (0, 1, 4, 6, 7, 10)),
        ("C+ C+5 C(#5)", (0, 4, 8)),
        ("C+7 Caug7 C7#5", (0, 4, 8, 10)),
    ],
)
def test_a_symbol_is_a_root_a_quality_and_alterations(spellings, intervals):
    found = chords_of(piece(chords=spellings)).chords_in(C)
    assert [(each.root, each.intervals) for each in found] == [(0, intervals)] * len(found)
    assert len(found) == len(spellings.split())


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Hm", "H is written B"),
        ("G/H", "H is written B"),
        ("C+9", "Caug9 or Cadd9"),
        ("C2", "Csus2 or Cadd2"),
        ("3/4 | C | G |", "time signature"),
        ("4/4 1 5", "time signature"),
        ("C / G / / /", "beats need bar lines"),
        ("|: C | G", "never closed"),
        ("| C |1. G |", "never closed"),
        ("|: C |2. G :|", "ending is out of place"),
        ("|: C |1 F :|2 G", "need a dot"),
        ("% C", "put a chord first"),
        ("((C x99) x99) x99", "4,096"),
    ],
)
def test_what_cannot_be_read_gets_one_line_with_the_cause(cli, text, cause):
    error = cli("show glider --chords", text, code=2)[1]
    assert cause in error and error.count("\n") == 1


def test_a_chart_gives_the_notes_of_its_plain_form(cli):
    for name, text in ("a", "Am F C G Am F C G"), ("b", "|: Am / / / | F | C | G :|"):
        cli(f"export glider -n 12 -o {name}.mid --chords", text)
    assert Path("a.mid").read_bytes() == Path("b.mid").read_bytes()


def test_under_no_chord_the_backing_rests_and_the_tune_goes_on():
    voices = [Voice(), Voice(role="chords"), Voice(role="bass")]
    played = notes(Piece(World(GLIDER), voices, chords="C N.C."), 8)
    bar = COMMON_TIME.bar_ticks
    assert {n.voice for n in played if n.tick < bar} == {0, 1, 2}
    assert {n.voice for n in played if n.tick < 2 * bar and n.end_tick > bar} == {0}


@pytest.mark.slow
@pytest.mark.parametrize("style", styles.STYLES)
@pytest.mark.parametrize("text", ["N.C.", "N.C. C13 | F7alt Gm11/D | Bb5 N.C. | E7(b9,#11,b13)"])
@pytest.mark.filterwarnings("ignore")
def test_every_style_composes_over_any_chord(style, text):
    song = lifemusic.compose(lifemusic.load("hill"), style=style, chords=text, seconds=30)
    lifemusic.export(song, "a.musicxml")
    assert ElementTree.parse("a.musicxml").findall(".//kind[.='none']")
    assert piece_file.read(piece_file.write(song)).chords == song.chords


def test_keys_and_meters(cli):
    minors = "A-", "A –", "Ami", "A\xa0minor", "A–minor"
    assert [piece(key=text).key for text in minors] == ["A minor"] * 5
    assert cli("show glider --key a")[1].count("a is read as A major; for minor, write Am") == 1
    assert "H is written B" in cli("show glider --key Hm", code=2)[1]
    meters = [piece(meter=text).meter for text in ("C", "common time", "C|", "cut", "¢")]
    assert meters == ["4/4", "4/4", "2/2", "2/2", "2/2"]


@pytest.mark.parametrize(
    ("text", "remark"), [("C4 - E4 - G4", "each dash is a rest"), ("C4:1,5 D", "5 is a MIDI note")]
)
def test_notes_that_may_mean_something_else_get_a_remark(text, remark):
    assert len(typed("C4:1.5 - - 60:2,62 C-1 D:1/2").notes) == 5
    with pytest.warns(LifeMusicWarning, match=remark):
        typed(text)


def test_an_octave_goes_with_the_letter():
    assert [note.pitch for note in typed("C4 Cb B# D Cb5 E").notes] == [60, 59, 72, 62, 71, 76]


@pytest.mark.parametrize(
    ("key", "text", "root"), [("C", "bII7 I", "D-1"), ("C", "#iv° V", "F1"), ("E", "bVI I", "C")]
)
def test_a_score_spells_a_chord_as_its_numeral_does(cli, key, text, root):
    cli(f"export glider -o a.musicxml --key {key} --chords", text)
    assert "".join(ElementTree.parse("a.musicxml").find(".//root").itertext()) == root


def saved(version, line):
    return piece_file.read(f'version = {version}\n{line}\n[world]\ncells = "3o!"'.encode())


@pytest.mark.parametrize(
    ("text", "before"),
    [
        ("| C G | Am:2 | F G |", "C G Am:2 F G"),
        ("F d g C", "F D G C"),
        ("V6/4", "G6/F"),
        ("C G | %", "C:0.5 G:0.5 G"),
        ("ii7b9", "D7b9"),
        ("1 b7", "C B7"),
        ("| C | | G |", "C G"),
        ("#vii°7", "Cdim7"),
    ],
)
def test_a_file_of_version_2_keeps_its_meaning(text, before):
    with pytest.warns(LifeMusicWarning, match="as it was before version 3"):
        old = saved(2, f"chords = {json.dumps(text)}")
    assert heard(chords_of(old)) == before
    assert b"version = 2" in (data := piece_file.write(old))
    with warnings.catch_warnings(action="ignore"):
        assert piece_file.read(data).chords == old.chords


def test_older_files_keep_their_keys_and_their_voices_bars():
    with pytest.warns(LifeMusicWarning, match="for minor, write Am"):
        assert saved(2, 'key = "A-"').key == "A major"
    assert saved(3, 'key = "A-"').key == "A minor"
    assert saved(1, '[[voices]]\nchords = "C G | Am"').voices[0].chords == "C G Am"
    assert saved(2, 'chords = "I-V"').chords == "I V"


@pytest.mark.parametrize("text", ["C13", "V6/4", "N.C."])
def test_a_new_symbol_needs_version_3(text):
    assert b"version = 3" in piece_file.write(piece(chords=text))


def joined(*parts):
    lists = (st.sampled_from(each.split(",")) for each in parts)
    return st.tuples(*lists).map("".join)


qualities = ",,,m,-,7,m7,6,maj7,Δ9,ø,°7,+,sus,7sus2,6/9,11,m13,5,add9,7alt,7(#9),m(maj7),(b5)"
symbols = (
    joined("C,F#,Bb,E,Cb,d,b,bb", qualities, ",,,/E,/bb")
    | joined("I,ii,bIII,#iv,V,vii", qualities + ",6/4,65", ",,,/3,/V")
    | joined("1,2,5,6,b7", ",,m,7,-7", ",,/3")
    | st.just("N.C.")
)
signs = joined(" , , ,--,| | ,\n[A]\n, | , | , - , / , % ,:2 ,:1/3 ,\n, x2 , :| ,| % |,| 1. ,:|2. ")
charts = st.lists(st.tuples(symbols, signs).map("".join), min_size=1, max_size=6).map("".join)
scraps = st.lists(st.sampled_from([*"CbmI1267#/|:%-.()[]x ,\n", "sus", "N.C."])).map("".join)


@settings(max_examples=300)
@given(charts | scraps | st.text(), strategies.keys.map(parse_key))
def test_any_text_is_one_clear_line_or_chords_that_are_the_same_when_read_again(text, key):
    try:
        read = chart.read_chart(text)
    except InputError as error:
        assert len(str(error).splitlines()) == 1 and len(str(error)) < 600
        return
    assert str(read).split()[1].startswith("bar")
    for each in read.progression, read.progression.moved(C, key):
        again = chart.read_chart(str(each))
        assert not again.remarks
        assert heard(again.progression) == heard(each) if each else not again.progression
    first = piece(chords=str(read.progression))
    assert chords_of(piece_file.read(piece_file.write(first))).spans == chords_of(first).spans
    for chord in read.progression.chords_in(key):
        assert chord.is_rest or read_chord(chord_name(chord, key), key) == chord


def calls_to_read(text):
    calls = []
    sys.setprofile(lambda *_: calls.append(0))
    try:
        chart.read_chart.__wrapped__(text)
    except InputError:
        calls.append(0)
    finally:
        sys.setprofile(None)
    return len(calls)


UNITS = [
    "C ",
    "C-",
    "C--",
    "-",
    "| ",
    "[A]\n",
    "C(",
    "(",
    "[",
    "[C",
    "|",
    "|:",
    "C / ",
    "| % ",
    "7",
    "b9",
    "(C) x1 ",
    " ",
    ":",
]


@pytest.mark.parametrize("unit", UNITS)
def test_the_work_grows_with_the_length(unit):
    assert calls_to_read("C " + unit * 2000) < 5 * calls_to_read("C " + unit * 500)


@pytest.mark.slow
@pytest.mark.parametrize("unit", UNITS)
def test_no_pattern_backtracks(unit):
    """Work inside a regular expression makes no calls. If quadratic, this would time out."""
    with pytest.raises(InputError):
        chart.read_chart.__wrapped__("C" + unit * (300_000 // len(unit)) + "?")
