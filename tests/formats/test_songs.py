"""Songs as files: version 2 of the piece file, and every export."""

import io
import json
from dataclasses import replace
from pathlib import Path

import mido
import numpy as np
import pygame
import pytest

import lifemusic
from lifemusic import Piece, Section, Voice, World
from lifemusic.formats.sources import Options, open_source
from lifemusic.graphics import palette
from lifemusic.life.rule import Rule
from tests.helpers import GLIDER, midi_notes, wav_frames
from tests.parts import ROOT

SONG = ROOT / "tests" / "samples" / "song-v2.toml"


def metas(path, kind):
    tick, found = 0, []
    for event in mido.MidiFile(path).tracks[0]:
        tick += event.time
        found += [(tick, event)] * (event.type == kind)
    return found


def as_midi(notes):
    return sorted((n.tick, n.end_tick, n.channel, n.pitch, n.velocity) for n in notes)


def test_a_song_of_version_2_gives_the_notes_that_it_always_gave():
    piece = lifemusic.load_piece(SONG)
    assert as_midi(lifemusic.notes(piece)) == midi_notes(SONG.with_suffix(".mid"))
    lifemusic.save(piece, "again.toml")
    assert lifemusic.load_piece("again.toml") == piece


@pytest.mark.parametrize(
    ("flags", "version"),
    [("--scale blues --root E", 1), ("--swing 0.3 --chords 1,4", 1), ("--meter 4/4", 1),
     ("--meter 3/4", 2), ("--key C", 2), ("--step 1/8.", 2), ("--chords I,IV", 2)],
)  # fmt: skip
def test_only_what_needs_it_is_written_as_version_2(cli, flags, version):
    cli(f"export glider {flags} -o a.toml")
    assert f"version = {version}\n" in Path("a.toml").read_text()


def test_one_midi_file_has_markers_signatures_and_tempos(cli):
    cli(f"export {SONG} -o a.mid")
    starts = {event.text: tick for tick, event in reversed(metas("a.mid", "marker"))}
    names = [event.text for _, event in metas("a.mid", "marker")]
    assert names == ["intro", "A", "A", "B", "A'", "end"]
    changes = [0, starts["B"], starts["A'"]]
    meters = [
        (tick, f"{e.numerator}/{e.denominator}") for tick, e in metas("a.mid", "time_signature")
    ]
    assert meters == list(zip(changes, ["3/4", "7/8", "3/4"], strict=True))
    keys = [(tick, event.key) for tick, event in metas("a.mid", "key_signature")]
    assert keys == list(zip(changes, ["Dm", "F", "Dm"], strict=True))
    file = mido.MidiFile("a.mid")
    assert [track.name for track in file.tracks[1:]] == ["lead", "bass", "drums"]
    assert [e.program for e in file.tracks[1] if e.type == "program_change"] == [0, 14, 0]
    assert file.length == pytest.approx(
        lifemusic.notes(lifemusic.load_piece(SONG))[-1].end_s, abs=0.01
    )


def test_a_folder_has_each_section_once_and_start_skips_to_one(cli):
    piece = lifemusic.load_piece(SONG)
    paths = lifemusic.export(piece, "out")
    assert [path.stem for path in paths] == ["01-intro", "02-A", "03-B", "04-A'", "05-end"]
    cli(f"export {SONG} --from B -o a.mid")
    later = lifemusic.notes(piece, start="B")
    assert midi_notes("a.mid") == as_midi(later)
    assert midi_notes(paths[2]) == as_midi(note for note in later if note.section == "B")


def test_a_wav_rings_across_the_joins_and_follows_the_tempo():
    sections = {"A": Section(bars=1, bpm=240), "B": Section(bars=1, bpm=60, mute=["bell"])}
    world = World([(x, 0) for x in range(4)])
    piece = Piece(world, [Voice(instrument="bell")], sections=sections, form="A B A")
    lifemusic.export(piece, "a.wav")
    frames, rate = wav_frames("a.wav")
    level = [np.abs(frames[int(s * rate) : int((s + 0.1) * rate)]).max() for s in (1.2, 4.85, 5.0)]
    assert min(level[0], level[2]) > 20 * level[1]


def test_show_names_the_sections_and_spells_in_the_key(cli):
    lines = [json.loads(line) for line in cli(f"show {SONG} --json")[0].splitlines()]
    assert (lines[0]["section"], lines[-1]["section"]) == ("intro", "end")
    assert "Eb5, C5+Eb5, D5+Eb5" in cli("show glider -n 1 --key Bb")[0]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("bars = 8", "bras = 8", "section B: unknown key 'bras' (did you mean bars?)"),
        ("A*2 B", "A*2 C", "section 'C' that is missing"),
        ('key = "F major"', 'key = "F majr"', "section B: 'F majr' is not a key"),
        ("B.voices.lead", "B.voices.led", "section B: there is no voice 'led'"),
    ],
)
def test_a_bad_song_gets_one_line_that_says_which(cli, old, new, message):
    Path("a.toml").write_text(SONG.read_text().replace(old, new))
    out, err = cli("show a.toml", code=2)
    assert (out, err.count("\n"), message in err) == ("", 1, True)


def test_notes_tell_their_voice_generation_and_cell():
    world = World(GLIDER).advance(3)
    played = lifemusic.notes(world, start=4, generations=1)
    assert {(note.voice, note.generation) for note in played} == {("keys", 4)}
    assert [note.cell for note in played] == world.advance().cells()
    assert [(note.start_s, note.pitch) for note in played[:2]] == [(0, 79), (0.5, 76)]
    assert [path.name for path in lifemusic.export(world, "out", start=9, generations=1)] == [
        "gen-0009.mid"
    ]


def test_worlds_and_pieces_are_pictures_in_a_notebook():
    def bright(thing):
        image = pygame.image.load(io.BytesIO(thing._repr_png_()))
        return (pygame.surfarray.array3d(image)[..., 1] > 190).sum()

    assert bright(World(GLIDER)) == 5 * 15 * 15
    assert bright(lifemusic.load("gosper-glider-gun").advance(10**12)) > 100
    song = lifemusic.load_piece(SONG)
    assert bright(song) != bright(replace(song, form=None)) > 0


@pytest.mark.parametrize("instrument", ["bass", "drums"])
def test_a_voice_keeps_its_colour_when_a_section_changes_its_instrument(instrument):
    def has_a_second_colour(piece):
        pixels = pygame.surfarray.array3d(pygame.image.load(io.BytesIO(piece._repr_png_())))
        return (pixels == palette.of_voice(1)).all(axis=2).any()

    loud = Voice(volume=127)
    changed = Section(bars=2, voices={"keys": {"instrument": instrument}})
    song = Piece(World(GLIDER), [loud], sections={"A": Section(bars=2), "B": changed}, form="A B")
    assert not has_a_second_colour(song)
    assert has_a_second_colour(Piece(World(GLIDER), [loud, replace(loud, octave=3)]))


def opened(sections, form="A", **options):
    lifemusic.save(Piece(World(GLIDER), sections=sections, form=form), "a.toml")
    return open_source("a.toml", Options(**options))


def test_sections_follow_a_voice_that_a_flag_renames():
    sections = {"A": Section(mute=["keys"]), "B": Section(voices={"keys": {"volume": 9}})}
    piece = opened(sections, "A B", voice={"instrument": "bell"}).piece
    assert {(n.section, n.voice, n.velocity) for n in lifemusic.notes(piece)} == {("B", "bell", 9)}


def test_a_flag_that_every_section_overrides_gets_a_remark():
    own = Section(world=World(GLIDER), bpm=90, voices={"keys": {"volume": 9}})
    flags = {"piece": {"bpm": 70}, "voice": {"volume": 50}, "rule": Rule(), "wrap": (20, 20)}
    remarks = opened({"A": own}, **flags).remarks
    assert [remark.split()[1] for remark in remarks] == ["bpm", "volume", "rule", "wrap"]
    assert not opened({"A": own, "B": Section()}, "A B", **flags).remarks
    assert not opened({"A": own}).remarks


def test_what_has_no_effect_in_a_section_gets_a_remark():
    idle = Section(chords="C F", voices={"keys": {"scale": "dorian"}})
    unused, scale = opened({"A": idle, "Z": Section()}).remarks
    assert unused.startswith("the form leaves out Z")
    assert scale.startswith("in section A, the scale setting of the voice keys has no effect")
    assert not open_source(SONG).remarks


@pytest.mark.parametrize(
    "voices",
    [
        {"1": {"instrument": "bell"}},
        {"1": {"channel": 5}},
        [Voice(name="low", octave=3), Voice()],
    ],
)
def test_a_voice_keeps_one_track_through_a_song(voices):
    sections = {"A": Section(bars=1), "B": Section(bars=1, voices=voices)}
    band = [Voice(), Voice(name="low", octave=3)]
    song = Piece(lifemusic.load("glider"), band, sections=sections, form="A B A")
    lifemusic.export(song, "a.mid")
    assert [track.name for track in mido.MidiFile("a.mid").tracks[1:]] == ["keys", "low"]
    written = sorted((n.tick, n.channel, n.pitch) for n in lifemusic.notes(song))
    assert sorted((n[0], n[2], n[3]) for n in midi_notes("a.mid")) == written
