"""Choosing a clock, changing it while running, and the options of MIDI clock."""

import json

import numpy as np
import pytest

from lifemusic import Piece
from lifemusic.cli import arguments
from lifemusic.cli.live import chosen_clock
from lifemusic.errors import InputError
from lifemusic.midi import messages
from lifemusic.music.play_state import PlayState
from lifemusic.playback.clocks.clock import ClockSpec, InternalClock
from lifemusic.playback.clocks.midi_follower import MidiClockFollower
from lifemusic.playback.clocks.table import clock_from
from lifemusic.playback.lookahead import Mode, PlayRequest
from lifemusic.playback.player import Player
from tests.helpers import Recorder, left_on, make_studio, pitches, run_for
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


@pytest.mark.parametrize(
    ("flags", "needed"),
    [
        ("--keep-pulsing", "--send-clock"),
        ("--start-on-pulse", "--clock-in"),
        ("--clock-in daw --link", "only one clock"),
    ],
)
def test_an_option_without_its_clock_is_refused(flags, needed):
    with pytest.raises(InputError, match=needed):
        chosen_clock(arguments.parse(["play", *flags.split()]))


def test_pulses_go_on_evenly_through_start_and_stop_and_take_a_new_tempo():
    clock = chosen_clock(arguments.parse(["--send-clock", "--keep-pulsing"]))
    studio = make_studio(Piece(ROW, bpm=100), output := Recorder())
    studio.player.set_clock(clock, True)
    for act in (lambda: None, lambda: studio.play(Mode.LOOP), studio.transport.stop):
        act()
        run_for(studio, 0.51)
    assert [m for m in output.messages if m[0] > 0xF8] == [START, STOP]
    pulses = [t for t, m in output.timed if m == CLOCK]
    assert np.diff(pulses) == pytest.approx([0.025] * (len(pulses) - 1), abs=0.0021)
    assert len(pulses) > 60
    (first_s, _), (note_s, _) = output.timed[output.messages.index(START) + 1 :][:2]
    assert first_s == note_s
    studio.settings.set_piece(bpm=50)
    run_for(studio, 0.2)
    assert output.timed[-1][0] - output.timed[-2][0] == pytest.approx(0.05)
    studio.close()


def test_it_can_start_on_the_next_beat_of_a_clock_that_sends_no_start(rig):
    rig.player.set_clock(MidiClockFollower("box", ["start-on-pulse"]), False)
    rig.hear(*[CLOCK] * 100)
    rig.play(0.001)
    assert rig.hear(*[CLOCK] * 20) == []
    assert rig.hear(CLOCK) == [72]
    assert rig.hear(*[CLOCK] * 24) == [72, 74]
    assert rig.hear(STOP, *[CLOCK] * 50) == [72, 74]
    assert rig.hear(START, CLOCK) == [72, 74, 72]


def test_a_follower_that_gets_only_pulses_says_what_it_waits_for():
    studio = make_studio(Piece(ROW), Recorder())
    studio.player.set_clock(clock := MidiClockFollower("box"), False)
    studio.play(Mode.ON)
    for _ in range(30):
        studio.player.receive(CLOCK, studio.now())
        run_for(studio, 0.02)
    assert studio.notices.latest.text == clock.waiting_for
    assert "Waiting for Start: box" in clock.waiting_for
    studio.player.receive(START, studio.now())
    run_for(studio, 0.02)
    assert (clock.waiting, clock.remark) == (False, None)
    studio.close()


@pytest.mark.parametrize("lead_s", [0, 0.004])
def test_a_pulses_notes_leave_as_it_arrives(rig, lead_s):
    output = rig.output
    output._lead_s = lead_s
    rig.player.set_clock(MidiClockFollower("daw"), False)
    rig.play(0.1)
    rig.hear(START)
    for pitch in (72, 74):
        rig.player.receive(CLOCK, came_s := rig.scheduler.now())
        rig.scheduler.advance()
        assert output.timed[-1] == (round(came_s + lead_s, 6), bytes([0x90, pitch, 80]))
        rig.hear(*[CLOCK] * 23)
