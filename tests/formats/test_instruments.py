"""Every instrument and kit, by name, in .mid files and scores."""

from pathlib import Path
from xml.etree import ElementTree

import pytest

import lifemusic
from lifemusic import Piece, Voice, World
from lifemusic.cli import arguments
from lifemusic.music.resolved_voice import resolved_voices
from lifemusic.piece.voice import INSTRUMENTS, KITS, PROGRAMS

ROW = World([(0, 0), (1, 1), (2, 2), (3, 3)])


@pytest.mark.parametrize("name", [*PROGRAMS, *KITS])
def test_an_instrument_keeps_its_program_in_a_score_and_through_a_midi_file(name):
    piece, program = Piece(ROW, [Voice(instrument=name)]), (PROGRAMS | KITS)[name]
    for path in "a.mid", "a.musicxml":
        lifemusic.export(piece, path, generations=1)
    (voice,) = resolved_voices(lifemusic.load_piece("a.mid"))
    assert (voice.program, voice.drums) == (program, name in KITS)
    assert voice.is_bass == name.endswith("bass")
    score = ElementTree.fromstring(Path("a.musicxml").read_bytes())
    assert score.findtext(".//midi-program") == str(program + 1)
    assert score.findtext(".//part-name") == voice.name == ("drums" if name in KITS else name)
    assert (score.findtext(".//clef/sign") == "percussion") == (name in KITS)


def test_the_help_names_them_all(capfd, monkeypatch):
    monkeypatch.setenv("COLUMNS", "1000")
    with pytest.raises(SystemExit):
        arguments.parse(["play", "--help"])
    assert ", ".join(INSTRUMENTS) in capfd.readouterr().out
