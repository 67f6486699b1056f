"""Piece files and the examples."""

from pathlib import Path

import pytest

import lifemusic
from lifemusic import Piece, Section, Voice
from lifemusic.errors import InputError
from lifemusic.formats.sources import open_source
from lifemusic.music.song import Song
from tests.helpers import clips, midi_notes, notes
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
        (SMALLEST.replace("= 1", "= 99\nnew = true"), "version 99.*upgrade"),
        (SMALLEST + "[[voices]]\n" * 17, "from 1 to 16"),
        (SMALLEST + "at = 5", r"\[world\]: at must be two numbers"),
        (SMALLEST + "at = [", "not valid TOML"),
        ("bpm = 90", "needs the line version = 1"),
    ],
)
def test_a_bad_piece_names_what_is_wrong(text, message):
    Path("a.toml").write_text(text)
    with pytest.raises(InputError, match=message):
        lifemusic.load_piece("a.toml")


@pytest.mark.slow
@pytest.mark.parametrize("path", sorted((ROOT / "examples").glob("*.toml")), ids=lambda p: p.name)
def test_an_example_piece_sounds_in_every_generation(path):
    piece = lifemusic.load_piece(path)
    played = list(Song(piece).clips()) if piece.form else clips(piece, 64)
    assert not open_source(path).remarks
    assert all(each.notes for each in played)
    lines = [each.parts[0].chords for each in played]  # A composed generation has several phrases.
    assert len({tuple(line[x : x + 32]) for line in lines for x in range(0, len(line), 32)}) >= 8


@pytest.mark.parametrize(
    ("version", "settings"),
    [
        (1, {"bpm": 90, "voices": [Voice(chords="Am7 F", instrument="bell", step="1/8t")]}),
        (2, {"swing": 0.2}),
        (2, {"voices": [Voice(instrument="flute")]}),
        (2, {"voices": [Voice(role="chords", pattern="offbeat")]}),
        (2, {"sections": {"A": Section(bpm=90)}}),
        (3, {"voices": [Voice(role="chords", pattern="upbeat")]}),
        (3, {"sections": {"A": Section(voices={"keys": {"pattern": "wide"}})}}),
        (3, {"sections": {"A": Section(voices=[Voice(pattern="wide")])}}),
    ],
)
def test_a_piece_is_written_in_the_lowest_version_that_holds_it(version, settings):
    lifemusic.save(piece := Piece(lifemusic.load("glider"), **settings), "a.toml")
    assert f"\nversion = {version}\n" in Path("a.toml").read_text()
    assert lifemusic.load_piece("a.toml") == piece
