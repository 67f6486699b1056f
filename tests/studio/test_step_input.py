"""A keyboard's keys: how they sound, and what a take keeps of them."""

import random

import pytest

from lifemusic.midi import messages
from lifemusic.playback.lookahead import Mode
from tests.helpers import left_on, midi_notes, run_for, struck

TICKS_A_SECOND = 3200  # At the fixture's tempo.


def play(studio, *sent):
    """The player runs, and the main thread does not."""
    for message in sent:
        studio.step_input.receive(message)
    studio.scheduler.advance()


def test_a_key_sounds_without_the_main_thread_and_until_it_is_up(studio, output):
    play(studio, messages.note_on(5, 84, 23))
    assert struck(output.messages) == [(1, 84, 23)]
    studio.scheduler.advance(10)
    assert left_on(output.messages) == {(1, 84)}
    play(studio, messages.note_on(5, 84, 0))
    assert not left_on(output.messages)
    assert (0, 7) not in studio.document.world.cells()
    studio.update()
    assert (0, 7) in studio.document.world.cells()


@pytest.mark.parametrize("mode", [None, Mode.LOOP])
def test_a_take_keeps_each_key_s_velocity_and_length(studio, mode):
    studio.cells.clear()
    if mode:
        studio.play(mode)
    run_for(studio, 0.1)
    played = [(96, 17, 0.05), (95, 127, 0.9), (93, 64, 0.4)]
    for pitch, velocity, seconds in played:
        play(studio, messages.note_on(1, pitch, velocity))
        studio.scheduler.advance(seconds)
        play(studio, messages.note_off(1, pitch))
    taken = midi_notes(studio.player.capture.midi())
    assert [(pitch, velocity, end - tick) for tick, end, _, pitch, velocity in taken] == [
        (pitch, velocity, pytest.approx(seconds * TICKS_A_SECOND, abs=1))
        for pitch, velocity, seconds in played
    ]


def test_keys_that_share_a_row_hold_its_note_until_both_are_up(studio, output):
    play(studio, messages.note_on(1, 72, 90), messages.note_on(1, 60, 90), messages.note_off(1, 72))
    assert left_on(output.messages) == {(1, 72)}
    play(studio, messages.note_off(1, 60))
    assert not left_on(output.messages)


def test_no_key_is_left_sounding_whatever_changes_while_it_is_down(studio, output):
    rng, keys = random.Random(0), range(60, 68)
    for _ in range(150):
        pitch = rng.choice(keys)
        play(studio, messages.note_on(1, pitch, rng.choice([0, 1, 127])))
        if rng.random() < 0.3:
            studio.settings.set_voice(octave=rng.randint(3, 5), channel=rng.randint(1, 3))
        run_for(studio, 0.01)
    assert left_on(output.messages)
    play(studio, *(messages.note_off(1, pitch) for pitch in keys))
    assert not left_on(output.messages)
