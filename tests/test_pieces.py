"""Piece files, the examples, the Python API and discovery."""

import subprocess
import sys
from pathlib import Path

import pytest

import lifemusic
from lifemusic import Piece, World
from lifemusic.analysis import metrics
from lifemusic.analysis.discover import Search
from lifemusic.errors import InputError
from tests.helpers import GLIDER, clips, midi_notes, notes
from tests.parts import ROOT

SAMPLES = ROOT / "tests" / "samples"
SMALLEST = 'version = 1\n[world]\ncells = "3o!"\n'


def test_a_piece_of_version_1_gives_the_notes_that_it_always_gave():
    piece = lifemusic.load_piece(SAMPLES / "piece-v1.toml")
    assert sorted(note[:5] for note in notes(piece, 24)) == midi_notes(SAMPLES / "piece-v1.mid")
    lifemusic.save(piece, "again.toml")
    assert lifemusic.load_piece("again.toml") == piece


@pytest.mark.parametrize("generation", [500, 10**12])
def test_large_worlds_survive_in_a_piece(generation):
    world = lifemusic.load("gosper-glider-gun").advance(generation)
    lifemusic.save(Piece(world), "a.toml")
    again = lifemusic.load("a.toml")
    assert (again.population, lifemusic.variation(again)) == (
        world.population,
        lifemusic.variation(world),
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("bmp = 90\n" + SMALLEST, "unknown key 'bmp'"),
        (SMALLEST + "[[voices]]\n[[voices]]\nscael = 'minor'", r"voice 2: .*did you mean scale"),
        (SMALLEST + "[[voices]]\nchannel = 40", "voice 1: the channel must be from 1 to 16"),
        (SMALLEST.replace("= 1", "= 2\nnew = true"), "version 2.*upgrade"),
        (SMALLEST + "[[voices]]\n" * 9, "from 1 to 8"),
        (SMALLEST + "at = 5", r"\[world\]: at must be two numbers"),
        (SMALLEST + "at = [", "not valid TOML"),
        ("bpm = 90", "needs the line version = 1"),
    ],
)
def test_a_bad_piece_names_what_is_wrong(text, message):
    Path("a.toml").write_text(text)
    with pytest.raises(InputError, match=message):
        lifemusic.load_piece("a.toml")


@pytest.mark.parametrize("path", sorted((ROOT / "examples").glob("*.toml")), ids=lambda p: p.name)
def test_an_example_piece_sounds_in_every_generation(path):
    played = clips(lifemusic.load_piece(path), 64)
    assert all(each.notes for each in played)
    assert len({tuple(each.parts[0].chords) for each in played}) >= 8


def run_example(name):
    command = [sys.executable, ROOT / "examples" / name]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def test_the_example_scripts_that_write_files():
    assert "4 ((79,), (76, 79), (77, 79))" in run_example("variations.py")
    assert len(midi_notes("glider.mid")) == 25
    run_example("duet.py")
    assert len(lifemusic.load_piece("duet.toml").voices) == 2
    assert Path("duet.wav").stat().st_size > 10**6


def test_the_example_script_that_plays(jack):
    assert "166,666,666,713" in run_example("play_and_compute.py")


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


def searched(piece, tries, top, workers=2):
    search = Search(piece, 5, top)
    search.run(tries, lambda fraction: None, workers)
    return search


def test_discovery_is_the_same_on_any_number_of_cores():
    one, many = (searched(Piece(World()), 1000, 5, workers).best() for workers in (1, 7))
    assert one == many
    assert [find.score for find in one] == sorted((find.score for find in one), reverse=True)
    assert all(len(one[0].variations & other.variations) < 64 for other in one[1:])


@pytest.mark.parametrize(
    "piece",
    [
        Piece(World()),
        Piece(World(rule="HighLife", wrap=(30, 20))),
        lifemusic.style("harp", World()),
    ],
)
def test_the_measures_of_a_find_are_those_of_its_notes(piece):
    search = searched(piece, 200, 1)
    (find,) = search.best()
    variations = [
        each.parts[0].chords for each in clips(search.piece(find.index), metrics.GENERATIONS)
    ]
    chords = [chord for each in variations for chord in each if chord]
    seconds = [c for c in chords if any(pitch + 1 in c or pitch + 2 in c for pitch in c)]
    distinct, density, consonance, _ = find.metrics
    assert distinct == len({tuple(each) for each in variations if any(each)}) > 200
    assert density == pytest.approx(sum(map(len, chords)) / sum(max(len(v), 1) for v in variations))
    assert consonance == pytest.approx(1 - len(seconds) / len(chords))
