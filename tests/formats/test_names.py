"""Names stay as they are in files, and never reach the terminal raw."""

import shutil
from pathlib import Path

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import lifemusic
from lifemusic import Piece, Voice, World
from lifemusic.terminal.picture import picture
from tests.helpers import GLIDER, clips
from tests.parts import ROOT

SAMPLES = ROOT / "tests" / "samples"
NASTY, SHOWN = "a\x1b[2J\nb\x9b\u202e", r"a\x1b[2J\nb\x9b\u202e"


def named(*names):
    return Piece(World(GLIDER), [Voice(name=name) for name in names])


@pytest.mark.slow
@given(st.text())
@example("\xa0a\u200b\ufeff\r\n\t\0\x1a\x7f\x85\u2028\U000e0001 '''\"\\")
def test_a_name_survives_save_and_open(name):
    lifemusic.save(named(name), "a.toml")
    assert lifemusic.load_piece("a.toml").voices[0].name == name


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("é\xa0\u200b\ufeffx", "utf-8-sig"), ("é\xa0\u200bx", "utf-16"), ("Flûte\xa01", "latin-1")],
)
def test_a_typed_name_keeps_what_other_settings_lose(name, encoding):
    voice = f'[[voices]]\nname = "{name}"\nstep = "1/8\xa0"\n'
    Path("a.toml").write_text(f'version = 1\n{voice}[world]\ncells = "3o!"', encoding)
    assert lifemusic.load_piece("a.toml").voices == (Voice(name=name, step="1/8"),)


def test_track_names_are_utf8_or_else_latin1(cli):
    cli("export -o a.mid", str(SAMPLES / "cyrillic-voice.toml"))
    assert "Мелодия".encode() in Path("a.mid").read_bytes()
    cli("show a.mid --track мелодия")
    data = Path(shutil.copy(SAMPLES / "utf8-track-name.mid", "b.mid")).read_bytes()
    Path("c.mid").write_bytes(data.replace("Flûte".encode(), "Flûte ".encode("latin-1")))
    for name in ("b.mid", "c.mid"):
        for typed in ("Flûte", "flu\u0302te"):
            assert "population 4:" in cli(f"show {name} -n 1 --track {typed}")[0]


def test_no_name_reaches_the_terminal_raw(cli, monkeypatch):
    piece = named(NASTY, "b")
    lifemusic.save(piece, "a.toml")
    lifemusic.export(piece, "a.mid")
    monkeypatch.setattr("lifemusic.midi.ports.names", lambda *_: [NASTY])
    for text in (
        cli("show a.toml -n 1")[0],
        cli("show a.mid -n 1")[1],
        cli("show", f"{NASTY}.rle", code=2)[1],
        cli("ports")[0],
        picture(clips(piece, 1)[0], None, NASTY, (80, 24), True).plain,
    ):
        assert SHOWN in text
        assert "\x1b" not in text


def test_nor_does_the_name_of_a_file_that_was_written(cli):
    assert r"a\x9bb.mid" in cli("export glider -o", "a\x9bb.mid")[1]
    assert r"a\x9bb" in cli("discover --tries 9 --top 1 --seed 1 -o", "a\x9bb")[0]
