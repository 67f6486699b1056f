"""The Python API."""

from pathlib import Path

import numpy as np
import pytest

import lifemusic
from lifemusic import Piece, Voice, World
from tests.helpers import GLIDER, midi_notes


def test_the_public_names():
    promised = "LifeMusicError Piece Playback Section Variation Voice World"
    promised += " compose export load load_piece notes play save style variation"
    assert lifemusic.__all__ == promised.split()
    assert [getattr(lifemusic, name).__name__ for name in lifemusic.__all__] == promised.split()


def test_export_names_files_by_the_worlds_own_generation():
    paths = lifemusic.export(World(GLIDER).advance(52), "out", generations=2)
    assert [(path.name, len(midi_notes(path))) for path in paths] == [
        ("gen-0052.mid", 1),
        ("gen-0053.mid", 0),
    ]


def test_numpy_values_stand_for_pythons():
    def piece(whole, switch, array):
        world = World([(whole(1), -2), (whole(2), 3)], wrap=array([9, 8])).advance(switch(True))
        voice = Voice(root=whole(60), instrument=whole(40), scale=array([0, 3]), tie=switch(True))
        return Piece(world, [voice], bpm=whole(90), revive=switch(True), theme=array([[1, 2]]))

    for name, kinds in (("a", (int, bool, list)), ("b", (np.uint64, np.bool_, np.array))):
        lifemusic.save(piece(*kinds), f"{name}.toml")
    assert Path("a.toml").read_text() == Path("b.toml").read_text()


def test_a_timeout_must_be_a_number():
    with (
        pytest.raises(lifemusic.LifeMusicError, match="timeout must be a number"),
        lifemusic.play(World()) as playback,
    ):
        playback.wait("soon")


@pytest.mark.parametrize(
    "mistake",
    [
        lambda: lifemusic.load("glidr"),
        lambda: lifemusic.load(7),
        lambda: lifemusic.load(None),
        lambda: lifemusic.load("a\0.rle"),
        lambda: lifemusic.load(np.array([1, 2])),
        lambda: lifemusic.save(World(), None),
        lambda: lifemusic.save(World(), b"a.rle"),
        lambda: lifemusic.save(World(), "a\0.rle"),
        lambda: lifemusic.save(None, "a.rle"),
        lambda: lifemusic.export(World(), None),
        lambda: lifemusic.export(World(), "a.wav", soundfont=5),
        lambda: lifemusic.play(World(), soundfont=5),
        lambda: lifemusic.play(World(), port=5),
        lambda: lifemusic.play(World(), midi_api=[5]),
        lambda: lifemusic.play(World(), virtual=np.array([1, 2])),
        lambda: World(np.array(3)),
        lambda: World([(0.5, 1)]),
        lambda: World(GLIDER).advance(progress=5),
        lambda: Piece(World(), theme=None),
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
