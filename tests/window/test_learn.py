"""MIDI learn in the window."""

import pygame
import pytest

from lifemusic.midi.messages import note_on
from tests.helpers import pass_time


def arrive(user, *messages):
    for message in messages:
        user.app.shell.remote.knobs.receive(message)
        pass_time(user.studio.scheduler, 0.1)
        user.wait()


def test_a_right_click_learns_and_forgets(user):
    tempo = user.find("Quarter notes").center
    user.drag(tempo, button=3)
    user.click("MIDI learn /bpm")
    arrive(user, *(bytes([0xB0, 21, value]) for value in (30, 31, 60, 127)))
    assert user.studio.document.piece.bpm == 240
    user.drag(tempo, button=3)
    user.click("Forget CC 21 on channel 1")
    arrive(user, bytes([0xB0, 21, 100]))
    assert user.studio.document.piece.bpm == 240


@pytest.mark.slow
def test_the_key_learns_what_is_pointed_at_and_esc_only_cancels(user):
    user.click("Ensemble")
    user.keys("I")
    knobs, learnt = user.app.shell.remote.knobs, []
    spots = [
        user.find(words).center for words in ("Play on", "Pop", "Hear only", "How loud this voice")
    ]
    for spot in (*spots, user.card(0).center):
        user.post(pygame.MOUSEMOTION, pos=spot, buttons=(0, 0, 0))
        user.keys("Ctrl+L")
        learnt.append(str(knobs.learning.target))
        user.keys("Esc")
    assert learnt == ["/play_on", "/style pop", "/voice/1/solo", "/voice/1/level", "/section A"]
    assert (knobs.learning, user.app.shell.dialogs, user.app.shell.running) == (None, [], True)
    user.keys("Ctrl+L")
    arrive(user, note_on(10, 36, 99), note_on(10, 36, 99))
    assert user.studio.transport.playing.name == "SONG"
