"""Choosing a clock, changing it while running, and the options of MIDI clock."""

import json

import pytest

from lifemusic import Piece
from lifemusic.errors import InputError
from lifemusic.midi import messages
from lifemusic.music.play_state import PlayState
from lifemusic.playback.clocks.clock import ClockSpec
from lifemusic.playback.clocks.internal import InternalClock
from lifemusic.playback.clocks.midi_follower import MidiClockFollower
from lifemusic.playback.clocks.table import clock_from
from lifemusic.playback.lookahead import Mode, PlayRequest
from lifemusic.playback.player import Player
from tests.helpers import Recorder, left_on, pitches
from tests.playback.test_sequencer import CLOCK, CONTINUE, ROW, START, STOP
from tests.scheduler import ManualScheduler


class Rig:
    def __init__(self):
        self.output, self.scheduler = Recorder(), ManualScheduler()
        self.player = Player(self.output, InternalClock(), self.scheduler)

    def play(self, seconds, mode=Mode.LOOP, **settings):
        self.player.play(PlayRequest(Piece(ROW, **settings), PlayState(ROW), mode))
        self.scheduler.advance(seconds)

    def hear(self, *sent):
        for message in sent:
            self.player.receive(message, self.scheduler.now())
            self.scheduler.advance(1 / 48)
        return pitches(self.output.messages)


@pytest.fixture
def rig():
    rig = Rig()
    yield rig
    rig.player.close()
    assert rig.player.error is None
    assert not left_on(rig.output.messages)


def test_a_clock_is_built_again_from_its_stored_description():
    spec = MidiClockFollower("daw", ["start-on-pulse"]).spec
    assert clock_from(ClockSpec(*json.loads(json.dumps(spec)))).spec == spec
    for bad in (ClockSpec("sundial"), ClockSpec("midi"), ClockSpec(options=("start-on-pulse",))):
        with pytest.raises(InputError):
            clock_from(bad)


def test_the_clock_is_changed_while_playing(rig):
    rig.play(0.7)
    rig.player.set_clock(MidiClockFollower("daw"), False)
    rig.scheduler.advance(1)
    assert not rig.player.playing
    assert not left_on(rig.output.messages)
    rig.play(1)
    assert rig.hear(messages.song_position(8), CONTINUE, CLOCK) == [72, 74, 76]
    assert rig.hear(START, CLOCK) == [72, 74, 76, 72]
    rig.player.set_clock(InternalClock(), True)
    rig.play(0.1)
    rig.player.set_clock(rig.player.clock, False)
    rig.play(0.1)
    assert pitches(rig.output.messages) == [72, 74, 76, 72, 72, 72]
    assert [m for m in rig.output.messages if m[0] > 0xF0] == [START, *[CLOCK] * 5, STOP]
