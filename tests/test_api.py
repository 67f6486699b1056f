"""The Python API."""

import pytest

import lifemusic
from lifemusic import Piece, World
from tests.helpers import GLIDER, midi_notes


def test_the_public_names():
    promised = "LifeMusicError Piece Playback Variation Voice World"
    promised += " export load load_piece play save style variation"
    assert lifemusic.__all__ == promised.split()
    assert [getattr(lifemusic, name).__name__ for name in lifemusic.__all__] == promised.split()


def test_export_names_files_by_the_worlds_own_generation():
    paths = lifemusic.export(World(GLIDER).advance(52), "out", generations=2)
    assert [(path.name, len(midi_notes(path))) for path in paths] == [
        ("gen-0052.mid", 1),
        ("gen-0053.mid", 0),
    ]


@pytest.mark.parametrize(
    "mistake",
    [
        lambda: lifemusic.load("glidr"),
        lambda: lifemusic.load(7),
        lambda: World(wrap=40),
        lambda: World(rule=None),
        lambda: Piece(World(), theme=[1, 2]),
        lambda: lifemusic.variation("glider"),
        lambda: lifemusic.variation(World(), d=-1),
        lambda: lifemusic.export("glider", "a.mid"),
        lambda: lifemusic.export(World(), "a.mid", generations=0),
        lambda: lifemusic.save(Piece(World()), "a.rle"),
        lambda: lifemusic.style("polka", World()),
        lambda: lifemusic.play(World(), port="a", virtual=True),
        lambda: lifemusic.play(World()).wait(),
    ],
)
def test_mistakes_raise_our_error(mistake):
    with pytest.raises(lifemusic.LifeMusicError):
        mistake()
