"""From one generation to the next: revive, follow, styles, and what holds for every piece."""

from dataclasses import replace
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lifemusic
from lifemusic import Piece, Voice, World
from lifemusic.formats import piece_file
from lifemusic.formats.exports import midi as midi_export
from lifemusic.music import timeline
from lifemusic.music.clip import make_clip, resume_state
from lifemusic.music.play_state import PlayState
from lifemusic.theory import pitch, timing
from lifemusic.theory.drums import KIT
from lifemusic.theory.scales import SCALES
from tests.helpers import GLIDER, clips, midi_notes, notes
from tests.strategies import pieces, random_world


def test_revive_seeds_on_a_bar_line_and_repeatably():
    piece = Piece(lifemusic.load("pentagenarian"), revive=True)
    played = clips(piece, 8)
    assert played[5].state.world.population > 50
    assert played[5].state.tick % timing.WHOLE == 0
    assert played[4].state.world == piece.world.advance(4)
    assert notes(piece, 8) == notes(replace(piece), 8) != notes(replace(piece, seed=1), 8)
    assert clips(replace(piece, world=lifemusic.load("blinker")), 3)[2].state.world.population > 50


def test_follow_keeps_a_spaceship_whole_and_finds_a_far_pattern():
    piece = Piece(World(GLIDER), follow=True)
    assert {len(each.notes) for each in clips(piece, 300)} == {5}
    assert len(clips(piece, 1, 10**15)[0].notes) == 5


@pytest.mark.slow
@pytest.mark.parametrize("name", ["ensemble", "ambient", "mallets", "blues", "harp"])
def test_a_style_keeps_changing_and_holds_no_second(name):
    played = clips(lifemusic.style(name, random_world(1)), 64)
    assert len({tuple(each.parts[0].chords) for each in played}) > 56
    parts = [part for each in played for part in each.parts if not part.voice.drums]
    assert all(b - a > 2 for part in parts for chord in part.chords for a, b in pairwise(chord))


def test_starting_later_gives_the_notes_of_playing_through():
    piece = lifemusic.style("ensemble", World(GLIDER))
    assert clips(piece, 2, 70)[1].notes == clips(piece, 72)[71].notes


@pytest.mark.slow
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
            assert note.pitch in KIT
        else:
            scale = {each % 12 for each in SCALES.get(voice.scale, (0, 1, 17))}
            assert (note.pitch - pitch.NAMES.index(voice.root)) % 12 in scale
    assert midi_notes(midi_export.encoded(played)) == sorted(note[:5] for note in every)
    assert notes(piece_file.read(piece_file.write(piece)), 4) == every


@pytest.mark.slow
@given(pieces, st.integers(0, 2), st.floats(0, 1))
@settings(max_examples=60)
def test_resuming_unchanged_gives_the_same_clip_and_the_same_next_one(piece, generation, share):
    whole, following = clips(piece, 2, generation)
    tick = whole.state.tick + share * (whole.end_tick - whole.state.tick)
    resumed = timeline.clips(piece, resume_state(whole, tick, replace(piece, bpm=77)), 2)
    assert [clip.notes for clip in resumed] == [whole.notes, following.notes]


@pytest.mark.slow
@given(pieces, st.integers(-5000, 5000))
@settings(max_examples=40)
def test_bars_chords_swing_and_loops_count_from_the_origin(piece, origin):
    moved = replace(timeline.initial_state(piece), tick=origin, origin_tick=origin)
    assert [
        note._replace(tick=note.tick - origin, end_tick=note.end_tick - origin)
        for clip in timeline.clips(piece, moved, 3)
        for note in clip.notes
    ] == notes(piece, 3)


def test_chords_and_accents_follow_the_meter():
    piece = Piece(
        World([(x, 0) for x in range(6)]), [Voice(chords="C F", dynamics=True)], meter="3/4"
    )
    waltz = make_clip(piece, PlayState(piece.world))
    assert [(note.pitch, note.velocity > 100) for note in waltz.notes] == [
        (pitch, beat == 0) for pitch in (72, 77) for beat in range(3)
    ]
