"""Recording into a song's sections, and a whole performance with its take."""

import random
from dataclasses import replace
from pathlib import Path

import pytest

from lifemusic.formats import piece_file
from lifemusic.midi import messages
from lifemusic.studio.actions import perform
from tests.helpers import left_on, pitches, run_for, run_until, settle
from tests.studio.stage import SONG, assert_same_sound, begin, composed, timed_file

STEP_S = 0.25  # Of SONG's first section.


def key(studio, pitch, seconds=0.1, velocity=90):
    studio.step_input.receive(messages.note_on(1, pitch, velocity))
    run_for(studio, seconds)
    studio.step_input.receive(messages.note_off(1, pitch))
    run_for(studio, 0.01)


def next_pass(studio):
    end_tick = studio.transport.position.clip.placement.end_tick
    run_until(studio, lambda: studio.transport.tick >= end_tick)


def drawn(studio):
    world = studio.document.song.sections["A"].world or SONG.world
    return set(world.cells()) - set(SONG.world.cells())


@pytest.mark.parametrize("action", [None, "loop", "play_song"])
def test_keys_only_sound_until_recording_is_on(stage, output, action):
    studio = stage(SONG)
    if action:
        begin(studio, action)
    key(studio, 96)
    assert 96 in pitches(output.messages) and studio.document.song is SONG
    perform(studio, "record")
    key(studio, 96)
    assert [y for _, y in drawn(studio)] == [14] and bool(studio.mode) == bool(action)


def test_one_undo_takes_back_one_pass_of_a_loop(stage, output):
    studio = stage(SONG)
    perform(studio, "loop_section")
    perform(studio, "record")
    begin(studio)
    run_for(studio, 2 * STEP_S - 0.05)  # A little early for the third step.
    key(studio, 96, 2 * STEP_S)
    key(studio, 95)
    first = drawn(studio)
    assert first == {(2, 14), (4, 13)}
    next_pass(studio)
    output.timed.clear()
    run_for(studio, 6 * STEP_S)
    assert {95, 96} <= set(pitches(output.messages))
    key(studio, 93, STEP_S)
    key(studio, 91)
    assert len(drawn(studio)) == 4
    perform(studio, "undo")
    assert drawn(studio) == first
    perform(studio, "undo")
    assert studio.document.song is SONG and studio.mode


def test_a_composed_tune_takes_each_notes_length_and_velocity(stage, output):
    studio = stage(song := composed())
    perform(studio, "seek", 1, 0)
    perform(studio, "record")
    run_until(studio, lambda: studio.transport.position)
    name, voice = studio.document.section, studio.document.voice
    top, step_s = voice.tuning.rows[0][-1], voice.step_ticks / 960
    run_for(studio, 2 * step_s)
    key(studio, top, 3 * step_s, velocity=33)
    (new,) = set(studio.document.song.sections[name].tune) - set(song.sections[name].tune)
    assert (new.x, new.y, new.length, new.velocity) == (2, voice.strip.top, 3, 33)
    run_until(studio, lambda: studio.transport.song_position[1] > 0.98)
    key(studio, top, 1)  # Held into the next section.
    assert studio.document.section != name
    changed = [n for n, each in studio.document.song.sections.items() if each != song.sections[n]]
    assert changed == [name]
    assert len(studio.document.song.sections[name].tune) == len(song.sections[name].tune) + 2
    perform(studio, "undo")
    run_for(studio, 0.5)
    assert studio.document.song is song and studio.document.section != name


def perform_at_random(studio, output, seed, seconds, jumps):
    """Make every kind of move, and stop. With `jumps` those include pause and seek."""
    rng, down, made = random.Random(seed), set(), set()
    places = range(len(studio.song.entries))

    def voice():
        return rng.randrange(len(studio.document.piece.voices))

    def fader():
        name = rng.choice(["level", "pan", "reverb"])
        studio.mixer.set_fader(voice(), name, rng.uniform(*studio.mixer.span(name)[:2]))

    def keyboard():
        down.symmetric_difference_update({pitch := rng.randrange(60, 66)})
        studio.step_input.receive(messages.note_on(1, pitch, 90 * (pitch in down)))

    moves = {
        "master_tempo": lambda: perform(studio, "master_tempo", rng.uniform(0.5, 2)),
        "nudge_bpm": lambda: perform(studio, "nudge_bpm", rng.randint(-9, 9)),
        "mute": lambda: perform(studio, "toggle_mute", voice()),
        "solo": lambda: perform(studio, "toggle_solo", voice()),
        "launch": lambda: studio.launch(rng.choice(places)),
        "loop": lambda: perform(studio, "loop_section"),
        "fader": fader,
        "keyboard": keyboard,
    }
    if jumps:
        moves["pause"] = lambda: perform(studio, "pause")
        moves["seek"] = lambda: perform(studio, "seek", rng.choice(places), rng.random())
    end_s = studio.now() + seconds
    while studio.now() < end_s:
        made.add(name := rng.choice(list(moves)))
        moves[name]()
        run_for(studio, rng.choice([0 if jumps else 0.01, 0.01, 0.1, 0.4, 0.9]))
        if studio.transport.paused and not down:
            run_for(studio, 0.01)
            assert not left_on(output.messages)
    for pitch in down:
        studio.step_input.receive(messages.note_off(1, pitch))
    perform(studio, "stop")
    settle(studio)
    run_for(studio, 0.01)
    assert made == moves.keys()


SONGS = [lambda: SONG, pytest.param(composed, marks=pytest.mark.slow)]


@pytest.mark.parametrize("song", SONGS)
@pytest.mark.parametrize("seed", [1, 2])
def test_a_minute_at_random_leaves_the_song_as_it_was_and_no_note_on(stage, output, song, seed):
    studio = stage(piece := song())
    written = piece_file.write(piece)
    begin(studio)
    perform_at_random(studio, output, seed, 60, jumps=True)
    assert not left_on(output.messages) and len(pitches(output.messages)) > 50
    assert not (studio.document.unsaved or studio.document.can_undo or studio.performance.neutral)
    perform(studio, "save", Path("after.toml"))
    settle(studio)
    assert Path("after.toml").read_bytes() == written


@pytest.mark.parametrize("song", SONGS)
@pytest.mark.parametrize("seed", [1, 2])
def test_a_take_holds_a_performance_as_it_sounded(stage, output, song, seed):
    piece = song()
    studio = stage(replace(piece, form=f"({piece.form})*20"))
    begin(studio)
    perform_at_random(studio, output, seed, 30, jumps=False)
    assert_same_sound(output.timed, timed_file(studio.player.capture.midi()), within_s=0.01)
