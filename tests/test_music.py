"""The classic mapping, each setting of a voice, and what holds for every piece."""

from dataclasses import replace
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lifemusic
from lifemusic import Piece, Voice, World
from lifemusic.errors import InputError
from lifemusic.formats import midi_file, piece_file
from lifemusic.life.soup import soup, square
from lifemusic.life.universe import Universe
from lifemusic.life.world import world_of
from lifemusic.music import pitch, timeline, timing
from lifemusic.music.clip import make_clip, resumed
from lifemusic.music.styles import STYLES
from tests.helpers import GLIDER, clips, midi_notes, notes

WHITE_KEYS = [72, 74, 76, 77, 79, 81, 83, 84, 86, 88, 89, 91, 93, 95, 96]
STAIRS = World([(1, 0), (2, 1), (3, 2)])


def random_world(seed):
    return world_of(Universe(soup(square(20), seed)))


def heard(world, **settings):
    """Return the tick, end and pitch of each note of generation 0."""
    return [(n.tick, n.end_tick, n.pitch) for n in notes(Piece(world, [Voice(**settings)]), 1)]


def melody(world, **settings):
    return [pitch for _, _, pitch in heard(world, **settings)]


@pytest.mark.parametrize(
    ("name", "generation", "cells", "chords"),
    [
        ("glider", 0, GLIDER, [[77], [74, 77], [76, 77]]),
        ("glider", 4, [(2, 4), (3, 2), (3, 4), (4, 3), (4, 4)], [[79], [76, 79], [77, 79]]),
        ("glider", 53, None, []),
        (
            "pentagenarian",
            0,
            [(1, 2), (2, 2), (2, 3), (4, 1), (4, 3)],
            [[76], [76, 77], [], [74, 77]],
        ),
        ("pentagenarian", 3, [(1, 3), (2, 4), (3, 3)], [[77], [79], [77]]),
        ("pentagenarian", 5, [], []),
        ("block3", 0, [(x, y) for x in (1, 2, 3) for y in (1, 2, 3)], [[74, 76, 77]] * 3),
    ],
)
def test_the_table_of_the_classic_mapping(name, generation, cells, chords):
    world = lifemusic.load(name).advance(generation)
    assert cells is None or world.cells() == cells
    assert lifemusic.variation(world).chords == tuple(map(tuple, chords))
    assert clips(Piece(world), 1, generation)[0].parts[0].chords == list(map(tuple, chords))


def test_the_strip_includes_both_of_its_ends():
    world = World([(x, y) for x in (-1, 0, 39, 40) for y in range(-1, 16)])
    chords = lifemusic.variation(world).chords
    assert chords == (tuple(WHITE_KEYS), *[()] * 38, tuple(WHITE_KEYS))
    assert len(lifemusic.variation(world, d=38).chords) == 1


def test_classic_strikes_again_and_gives_silence_one_beat():
    assert heard(World([(5, 0), (6, 0)])) == [(0, 480, 72), (480, 960, 72)]
    last = clips(Piece(lifemusic.load("pentagenarian")), 7)[5:]
    assert [each.end_tick - each.state.tick for each in last] == [480, 480]


@pytest.mark.parametrize(
    ("settings", "pitches"),
    [
        ({"scale": "minor", "root": "A3"}, [57, 59, 60]),
        ({"scale": "Minor Pentatonic", "root": "Eb"}, [75, 78, 80]),
        ({"scale": "thirds"}, [72, 76, 79]),
        ({"scale": [0, 7]}, [72, 79, 84]),
        ({"scale": "5 7"}, [72, 77, 84]),
        ({"scale": "0,7", "octaves": 1}, [72, 79, 72]),
        ({"scale": "0", "octave": 8}, [108, 120, 120]),
        ({"scale": "drums"}, [36, 38, 42]),
        ({"chords": "Am F", "step": "1/2"}, [69, 72, 84]),
        ({"chords": "2", "root": "D"}, [76, 79, 83]),
        ({"direction": "backward"}, [76, 74, 72]),
        ({"direction": "bounce", "repeats": 2}, [72, 74, 76, 74] * 2),
        ({"x": 2, "y": 1, "rows": 1}, [72]),
        ({"mute": True}, []),
    ],
)
def test_settings_choose_the_pitches(settings, pitches):
    assert melody(STAIRS, **settings) == pitches


@pytest.mark.parametrize(
    ("settings", "times"),
    [
        ({"step": "1/8t"}, [(0, 160), (160, 320), (320, 480)]),
        ({"gate": 0.5}, [(0, 240), (480, 720), (960, 1200)]),
        ({"gate": 2}, [(0, 960), (480, 1440), (960, 1440)]),
        ({"swing": 0.25}, [(0, 600), (600, 960), (960, 1560)]),
        ({"trim": False}, [(480, 960), (960, 1440), (1440, 1920)]),
    ],
)
def test_settings_choose_the_times(settings, times):
    assert [note[:2] for note in heard(STAIRS, **settings)] == times


def test_a_tie_holds_a_run_of_cells():
    world = World([(0, 0), (1, 0), (2, 0), (4, 0), (1, 1)])
    assert heard(world, tie=True) == [(0, 1440, 72), (480, 960, 74), (1920, 2400, 72)]


def test_thinning_avoids_seconds_and_leaps():
    assert melody(World([(0, y) for y in range(5)]), max_notes=9) == [72, 76, 79]
    assert melody(World([(0, 12), (1, 0), (1, 10), (2, 2), (2, 9)]), max_notes=1) == [93, 89, 88]


def test_newborn_cells_sound_alone_or_stronger():
    blinker = World([(0, 1), (1, 1), (2, 1)])
    assert clips(Piece(blinker, [Voice(newborn=True)]), 1, 1)[0].parts[0].chords == [(72, 76)]
    first, second = clips(Piece(blinker, [Voice(dynamics=True)]), 2)
    assert first.notes[0].velocity > first.notes[1].velocity
    born, old, _ = second.notes
    assert born.velocity > old.velocity


def test_other_voices_loop_against_the_first_and_share_its_key():
    world = World([(0, 0), (2, 0), (0, 20), (1, 21)])
    voices = [Voice(root="D", scale="minor"), Voice(y=20, step="1/8", octave=3)]
    low = [(n.tick, n.pitch, n.channel) for n in notes(Piece(world, voices), 1) if n.voice == 1]
    assert low == [(240 * i, (50, 52)[i % 2], 2) for i in range(6)]


def test_revive_seeds_on_a_bar_line_and_repeatably():
    piece = Piece(lifemusic.load("pentagenarian"), revive=True)
    played = clips(piece, 8)
    assert played[5].state.world.population > 50
    assert played[5].state.tick % timing.BAR == 0
    assert played[4].state.world == piece.world.advance(4)
    assert notes(piece, 8) == notes(replace(piece), 8) != notes(replace(piece, seed=1), 8)
    assert clips(replace(piece, world=lifemusic.load("blinker")), 3)[2].state.world.population > 50


def test_follow_keeps_a_spaceship_whole_and_finds_a_far_pattern():
    piece = Piece(World(GLIDER), follow=True)
    assert {len(each.notes) for each in clips(piece, 300)} == {5}
    assert len(clips(piece, 1, 10**15)[0].notes) == 5


@pytest.mark.parametrize("name", list(STYLES)[1:])
def test_a_style_keeps_changing_and_holds_no_second(name):
    played = clips(lifemusic.style(name, random_world(1)), 64)
    assert len({tuple(each.parts[0].chords) for each in played}) > 56
    parts = [part for each in played for part in each.parts if not part.resolved.drums]
    assert all(b - a > 2 for part in parts for chord in part.chords for a, b in pairwise(chord))


def test_starting_later_gives_the_notes_of_playing_through():
    piece = lifemusic.style("ensemble", World(GLIDER))
    assert clips(piece, 2, 70)[1].notes == clips(piece, 72)[71].notes


@pytest.mark.parametrize(
    "settings",
    [{"scale": "dorain"}, {"root": "H"}, {"chords": "Am Q"}, {"step": "1/5"}, {"gate": "long"},
     {"channel": 17}, {"tie": 1}, {"rows": None}, {"scale": "0,5,3"}, {"swing": float("nan")}],
)  # fmt: skip
def test_bad_settings_are_refused(settings):
    with pytest.raises(InputError):
        Voice(**settings)


voices = st.builds(
    Voice,
    name=st.none() | st.text(max_size=6),
    x=st.integers(-9, 9),
    last_column=st.integers(0, 12),
    rows=st.integers(1, 30),
    scale=st.sampled_from([*pitch.SCALES, "drums", "0,1,17"]),
    root=st.sampled_from(pitch.NAMES),
    octave=st.integers(-1, 9),
    octaves=st.none() | st.integers(1, 3),
    chords=st.sampled_from(["", "1 6 4 7"]),
    step=st.sampled_from(list(timing.STEPS)),
    gate=st.floats(0.05, 4),
    swing=st.floats(0, 0.75),
    trim=st.booleans(),
    repeats=st.integers(1, 2),
    direction=st.sampled_from(["forward", "backward", "bounce"]),
    max_notes=st.none() | st.integers(1, 3),
    tie=st.booleans(),
    newborn=st.booleans(),
    dynamics=st.booleans(),
    stray=st.none() | st.integers(0, 3),
    channel=st.none() | st.integers(1, 2),
    volume=st.integers(0, 127),
)
pieces = st.builds(
    Piece,
    st.integers(0, 99).map(random_world),
    st.lists(voices, min_size=1, max_size=4),
    bpm=st.floats(10, 1000),
    revive=st.booleans(),
    follow=st.booleans(),
    seed=st.integers(0, 2**63 - 1),
)


@given(pieces)
@settings(max_examples=120)
def test_any_piece_gives_sound_notes_that_survive_saving_and_export(piece):
    played = clips(piece, 4)
    every = [note for each in played for note in each.notes]
    assert every == sorted(every, key=lambda note: note.tick)
    ends = {}
    for note in every:
        assert ends.get((note.channel, note.pitch), 0) <= note.tick < note.end_tick
        ends[note.channel, note.pitch] = note.end_tick
        assert 0 <= note.pitch <= 127
        assert 1 <= note.velocity <= 127
        voice = piece.voices[note.voice]
        if voice.scale == "drums":
            assert note.channel == 10
            assert note.pitch in pitch.KIT
        else:
            scale = {each % 12 for each in pitch.SCALES.get(voice.scale, (0, 1, 17))}
            assert (note.pitch - pitch.NAMES.index(voice.root)) % 12 in scale
    assert midi_notes(midi_file.write(piece, played)) == sorted(note[:5] for note in every)
    assert notes(piece_file.read(piece_file.write(piece)), 4) == every


@given(pieces, st.floats(0, 0.99))
@settings(max_examples=60)
def test_taking_up_a_passage_unchanged_keeps_its_steps(piece, share):
    whole = make_clip(piece, timeline.initial_state(piece))
    rest = make_clip(piece, resumed(whole, share * whole.end_tick, piece))
    assert rest.end_tick == whole.end_tick
    assert rest.parts[0].steps == tuple(
        s for s in whole.parts[0].steps if s.tick >= rest.state.tick
    )
