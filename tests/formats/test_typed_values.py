"""Names, values and apgcodes as people type them."""

from pathlib import Path

import pytest

import lifemusic
from lifemusic import Piece, Section, World
from lifemusic.errors import InputError
from lifemusic.music.song import section_piece
from tests.helpers import GLIDER

JOINED, APART = "Caf\xe9", "Cafe\u0301"


def opened(text):
    Path("a.toml").write_text(f'version = 2\n{text}\n[world]\ncells = "3o!"', "utf-8")
    return lifemusic.load_piece("a.toml")


@pytest.mark.parametrize(
    "name", ["मुखड़ा", "ท่อนฮุก", "பல்லவி", "پیش\u200cدرآمد", "サビ・2", "פִּזְמוֹן", APART, "első rész"]
)
def test_a_section_is_named_in_any_script(cli, name):
    song = opened(f"form = 'A \"{name}\"*2'\n[sections.A]\n[sections.'{name}']\nbars = 1")
    assert song.sections[name].bars == 1
    lifemusic.save(song, "b.toml")
    assert lifemusic.load_piece("b.toml") == song
    cli("export b.toml -o parts/ --from", name)
    assert len(list(Path("parts").iterdir())) == 1


@pytest.mark.parametrize(("one", "other"), [(JOINED, APART), (APART, JOINED)])
def test_two_spellings_of_an_accent_are_one_name(one, other):
    song = opened(
        f'form = "{one}"\n[[voices]]\nname = "{one}"\n[sections."{other}"]\nmute = ["{other}"]'
    )
    assert [*song.sections] == [song.form] == [JOINED]
    assert section_piece(song, song.sections[one]).voices[0].mute
    with pytest.raises(InputError, match="two sections are named"):
        opened(f'[sections."{one}"]\n[sections."{other}"]')


@pytest.mark.parametrize("name", ["low pad", "low\xa0pad", "Low\u202fpad", "low \u200bpad "])
@pytest.mark.parametrize("word", ["low pad", "low\xa0pad", r"low\u00a0pad"])
def test_any_space_in_a_voices_name_matches(name, word):
    song = opened(f'[[voices]]\n[[voices]]\nname = "{name}"\n[sections.A]\nmute = ["{word}"]')
    assert [voice.mute for voice in section_piece(song, song.sections["A"]).voices] == [False, True]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[sections.A]\nbars = true", "bars must be a whole number, not true"),
        ("[sections.A]\ngenerations = [1, false]", "not false"),
        ("[[voices]]\nmax_notes = true", "not true"),
        ("wrap = [true, 4]", "not true"),
        ('form = "()"', "names no section"),
        ('form = "(()*2) | ,"', "names no section"),
        ('[sections."a/b"]', "cannot name a section"),
        ('[sections."a\\u202eb"]', "cannot name a section"),
    ],
)
def test_a_value_with_no_meaning_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        opened(text)


@pytest.mark.parametrize(
    ("section", "form"), [(Section(bars=4096), "A*24"), (Section(generations=[0, 1]), "A*501")]
)
def test_a_song_is_held_to_the_piano_rolls_limit(section, form):
    song = Piece(World([(0, 0), (0, 1), (1, 0), (1, 1)]), sections={"A": section}, form=form)
    with pytest.raises(InputError, match="at most 1,000 generations"):
        lifemusic.export(song, "a.png")
    assert not list(Path().iterdir()) and song._repr_png_() is None


def shape(world):
    x, y = (min(each) for each in zip(*world.cells(), strict=True))
    return {(a - x, b - y) for a, b in world.cells()}


@pytest.mark.parametrize(
    ("code", "population", "period"),
    [
        ("xs4_33", 4, 1),
        ("XP2_7", 3, 2),
        ("xq4_153", 5, 4),
        ("xq4_6frc", 12, 4),
        ("xp15_4r4z4r4", 12, 15),
        ("xp3_co9nas0san9oczgoldlo0oldlogz1047210127401", 72, 3),
        ("xp30_w33z8kqrqk8zzzx33", 24, 30),
    ],
)
def test_an_apgcode_has_the_period_that_it_names(code, population, period):
    world = lifemusic.load(code)
    assert world.population == population
    assert [n for n in range(1, period + 1) if shape(world.advance(n)) == shape(world)] == [period]


def test_an_apgcode_is_a_source_or_a_files_text(cli):
    assert shape(lifemusic.load("xq4_153")) == shape(World(GLIDER))
    assert shape(lifemusic.load("xs3_1w1y11")) == {(0, 0), (3, 0), (9, 0)}
    Path("a.txt").write_text("xq4_153\r\n")
    assert cli("show a.txt --json")[0] == cli("show xq4_153 --json")[0] != ""


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("xs5_33", "mistyped"),
        ("xp2_", "cut short"),
        ("xp2_7y", "cut short"),
        ("yl144_1_16_afb5f3db909e60548f086e22ee3353ac", "does not hold its cells"),
        ("ov_s23", "does not hold its cells"),
        ("xq4_153_2", "over two states"),
    ],
)
def test_an_apgcode_with_no_pattern_is_refused(cli, code, cause):
    assert cause in cli(f"show {code}", code=2)[1]
