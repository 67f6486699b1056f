"""A size limit refuses only what is over it."""

from pathlib import Path

import pytest

import lifemusic
from lifemusic import Piece, Voice, World
from lifemusic.errors import InputError
from tests.helpers import GLIDER, clips


@pytest.mark.parametrize(("name", "generation"), [("gosper-glider-gun", 10**5), ("acorn", 3000)])
def test_rle_that_just_fits_is_written(monkeypatch, name, generation):
    world = lifemusic.load(name).advance(generation)
    lifemusic.save(world, "a.rle")
    text = Path("a.rle").read_bytes()
    assert lifemusic.load("a.rle").cells() == world.cells()
    monkeypatch.setattr("lifemusic.formats.patterns.runs._TILES_AT_ONCE", 3)
    monkeypatch.setattr("lifemusic.limits.FILE_BYTES", len(text) + 1000)
    lifemusic.save(world, "b.rle")
    assert Path("b.rle").read_bytes() == text
    monkeypatch.setattr("lifemusic.limits.FILE_BYTES", len(text) - 100)
    with pytest.raises(InputError, match="macrocell"):
        lifemusic.save(world, "c.rle")


def test_a_generation_is_measured_by_what_its_voices_play(monkeypatch):
    wide = Voice(last_column=4095, rows=128, repeats=64, direction="bounce")
    piece = Piece(World(GLIDER), [wide, Voice(step="1/8")])
    count = len(clips(piece, 1)[0].notes)
    monkeypatch.setattr("lifemusic.limits.CELLS_PLAYED", count)
    assert len(clips(piece, 1)[0].notes) == count
    monkeypatch.setattr("lifemusic.limits.CELLS_PLAYED", count - 2)
    with pytest.raises(InputError, match="in one generation"):
        clips(piece, 1)


def test_opening_a_file_again_never_compares_its_cells(monkeypatch):
    lifemusic.save(lifemusic.load("gosper-glider-gun").advance(10**6), "a.mc")
    monkeypatch.delattr("lifemusic.life.tree.Tree.fingerprint")
    pieces = [lifemusic.load_piece("a.mc") for _ in range(2)]
    assert [piece.world.population for piece in pieces] == [166_713] * 2
