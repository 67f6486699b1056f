"""Voices on several outputs, on the fake scheduler."""

import pytest

from lifemusic import Piece, Voice, World
from lifemusic.midi import messages
from lifemusic.music.play_state import PlayState
from lifemusic.playback.clocks.clock import InternalClock
from lifemusic.playback.lookahead import Mode, PlayRequest
from lifemusic.playback.outputs.router import Router
from lifemusic.playback.player import Player
from tests.helpers import Recorder, left_on, pitches
from tests.scheduler import ManualScheduler

CLOCK, START, CONTINUE, STOP = (bytes([n]) for n in (0xF8, 0xFA, 0xFB, 0xFC))
WORLD = World([(0, 0), (1, 1), (2, 2), (3, 3)])
LEAD, BASS = [72, 74, 76, 77], [48, 50, 52, 53]


def duet(**bass):
    voices = [Voice(name="lead", channel=1), Voice(name="Bass", root="C3", **bass)]
    return Piece(WORLD, voices=voices, bpm=120)


class Device(Recorder):
    """It also notes when each message would be heard, if it sounded `lead_s` after coming."""

    def __init__(self, scheduler, lead_s=0.0, is_port=True):
        super().__init__(lead_s=lead_s)
        self.is_port, self.heard, self.closed, self._now = is_port, [], False, scheduler.now

    def send(self, message, due_s):
        assert not self.closed
        super().send(message, due_s)
        self.heard.append((round(self._now() + self.lead_s, 4), message))

    def onsets(self):
        return [at for at, message in self.heard if messages.kind(message) == messages.NOTE_ON]

    def close(self, linger=False):
        self.closed = True


class Rig:
    def __init__(self):
        self.scheduler = ManualScheduler()
        self.synth = Device(self.scheduler, 0.075, is_port=False)
        self.a, self.b = Device(self.scheduler), Device(self.scheduler)
        self.router = Router(self.synth, self.scheduler)
        self.player = Player(self.router, InternalClock(), self.scheduler, send_clock=True)

    def play(self, piece, seconds):
        self.player.play(PlayRequest(piece, PlayState(WORLD), Mode.ONCE))
        self.scheduler.advance(seconds)


@pytest.fixture
def rig():
    yield (rig := Rig())
    rig.player.close()
    assert rig.player.error is None
    for device in (rig.synth, rig.a, rig.b):
        assert not left_on(device.messages)
        assert device.closed or not device.messages


@pytest.mark.parametrize("word", ["bass", "2"])
def test_a_port_and_the_synth_sound_together(rig, word):
    rig.router.assign(rig.synth, {word: rig.a})
    rig.play(duet(), 3)
    assert (pitches(rig.synth.messages), pitches(rig.a.messages)) == (LEAD, BASS)
    assert rig.a.onsets() == rig.synth.onsets()
    for device, channel in ((rig.synth, 1), (rig.a, 2)):
        offs = [each for each in device.messages if messages.is_all_notes_off(each)]
        assert offs == [messages.all_notes_off(channel)]


def test_voices_on_one_channel_each_get_its_program_and_their_own_note_offs(rig):
    rig.router.assign(rig.a, {"bass": rig.b})
    rig.play(duet(channel=1), 3)
    for device, tune in ((rig.a, LEAD), (rig.b, BASS)):
        sent = [each for each in device.messages if each[0] < 0xF0]
        notes = [(status, pitch) for pitch in tune for status in (0x90, 0x80)]
        assert [tuple(each[:2]) for each in sent[1:]] == [*notes, (0xB0, 123)]
        assert messages.kind(sent[0]) == messages.PROGRAM


def test_a_controller_follows_its_channel_to_a_new_route_and_the_pedal_is_lifted(rig):
    down, up = (messages.control_change(2, messages.SUSTAIN, value) for value in (127, 0))
    rig.router.assign(rig.synth, {"bass": rig.a})
    rig.play(duet(), 0.3)
    rig.router.send(down, rig.scheduler.now())
    rig.router.assign(rig.synth, {"bass": rig.b})
    rig.scheduler.advance(0.5)
    assert [each for each in rig.a.messages if messages.is_control_change(each)] == [down, up]
    assert rig.b.messages.index(down) < rig.b.messages.index(messages.note_on(2, 50, 80))
    assert down not in rig.synth.messages


def test_a_note_ends_where_it_began_when_its_route_changes(rig):
    rig.router.assign(rig.synth, {"bass": rig.a, "other": rig.a})
    rig.play(duet(), 0.7)
    rig.router.assign(rig.synth, {"bass": rig.b, "other": rig.a})
    assert left_on(rig.a.messages) == {(2, 50)}
    rig.scheduler.advance(0.5)
    assert (left_on(rig.a.messages), left_on(rig.b.messages)) == (set(), {(2, 52)})
    assert messages.PROGRAM in map(messages.kind, rig.b.messages)
    assert pitches(rig.synth.messages) == LEAD[:3]


@pytest.mark.parametrize("seconds", [0.02, 0.3, 0.53])
def test_an_output_that_is_left_out_is_released_stopped_and_closed(rig, seconds):
    rig.router.assign(rig.synth, {"bass": rig.a})
    rig.play(duet(), seconds)
    rig.router.assign(rig.synth, {})
    assert (left_on(rig.a.messages), rig.a.messages[-1], rig.a.closed) == (set(), STOP, True)
    rig.scheduler.advance(3)
    assert set(pitches(rig.synth.messages)) >= {*LEAD, *BASS[2:]}


def test_closing_does_not_leave_held_back_note_offs_unsent(rig):
    rig.router.assign(rig.synth, {"bass": rig.a})
    rig.play(duet(), 0.3)
    assert left_on(rig.a.messages)
    rig.player.close()
    assert (left_on(rig.a.messages), rig.a.messages[-1]) == (set(), STOP)


def test_every_port_gets_the_clock_and_a_late_one_joins_on_a_sixteenth(rig):
    rig.router.assign(rig.synth, {"bass": rig.a})
    rig.play(duet(), 0.3)
    rig.router.assign(rig.synth, {"bass": rig.a, "lead": rig.b})
    rig.scheduler.advance(3)
    first, late = ([each for each in d.heard if each[1][0] > 0xF0] for d in (rig.a, rig.b))
    assert [message for _, message in first] == [START, *[CLOCK] * 96, STOP]
    assert [message for _, message in late[:2]] == [messages.song_position(3), CONTINUE]
    assert late[2:] == first[1 + 18 :]


def test_a_failing_output_does_not_keep_the_others_from_being_released(rig):
    rig.router.assign(rig.synth, {"bass": rig.a})
    rig.play(duet(), 0.3)

    def fail(message, due_s):
        raise OSError("unplugged")

    rig.synth.send, rig.synth.timed = fail, []
    rig.scheduler.advance(1)
    assert (left_on(rig.a.messages), rig.a.messages[-1]) == (set(), STOP)
    assert "unplugged" in str(rig.player.error)
    rig.player.error = None


def test_the_problems_and_remarks_of_all_outputs_are_passed_on(rig):
    rig.router.assign(rig.synth, {"bass": rig.a, "lead": rig.b})
    rig.a.poll_and_reconnect, rig.b.poll_and_reconnect = lambda: "a is gone", lambda: "b is gone"
    rig.b.take_remark = lambda: "too many notes"
    assert rig.router.poll_and_reconnect() == "a is gone; b is gone"
    assert rig.router.take_remark() == "too many notes"
