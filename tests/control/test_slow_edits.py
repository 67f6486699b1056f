"""Messages, pads and encoders during a slow edit."""

from contextlib import contextmanager

import pytest

from lifemusic.control.addresses import CONTROLS
from lifemusic.midi.messages import note_on
from tests.control.test_knobs import mapped


@contextmanager
def slow_edit(rig):
    edits = rig.studio.scheduler.executors["edits"]
    edits.paused = True
    rig.studio.cells.fill(1)
    yield
    assert rig.studio.inbox.busy
    edits.paused = False
    rig.run(0.5)


def test_nudges_add_up(rig):
    with slow_edit(rig):
        for message in (("/bpm", 90), ("/nudge_bpm", 2), ("/nudge_bpm", 3)):
            rig.send(*message)
    assert rig.piece.bpm == 95


@pytest.mark.parametrize("address", ["/voice/2/mute", "/follow", "/toggle_wrap", "/hold"])
@pytest.mark.parametrize("values", [[(), ()], [(1,), (0,)], [(1,), (1,), ()]], ids=str)
def test_a_switch_that_is_turned_on_and_off_is_off(rig, address, values):
    rig.send(address, 0)
    before = rig.piece.voices, rig.piece.follow
    with slow_edit(rig):
        for value in values:
            rig.send(address, *value)
    assert not CONTROLS[address].get(rig.studio)
    assert (rig.piece.voices, rig.piece.follow) == before


def test_every_click_of_an_encoder_and_hit_of_a_pad_counts(rigs):
    encoder = 'address = "/bpm"; cc = 1; mode = "1/127"'
    rig = rigs(knob_map=mapped(encoder, 'address = "/voice/1/direction"; note = 1'))
    bpm = rig.piece.bpm
    with slow_edit(rig):
        for _ in range(2):
            rig.cc(1, 1)
            rig.knobs.receive(note_on(1, 1, 9))
            rig.run(1)
    assert (rig.piece.bpm, rig.piece.voices[0].direction) == (bpm + 2, "bounce")


def test_stop_solo_and_the_master_volume_do_not_wait(rig):
    rig.play()
    with slow_edit(rig):
        for message in (("/voice/2/solo",), ("/master_volume", 0.25), ("/stop",)):
            rig.send(*message)
        studio = rig.studio
        assert (studio.mixer.is_solo(1), studio.player.volume, studio.mode) == (True, 0.25, None)
