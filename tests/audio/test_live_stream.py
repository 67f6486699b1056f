"""The built-in synth inside the device's callback, which these tests call themselves."""

import ctypes
from collections import deque

import numpy as np
import pytest

import lifemusic
from lifemusic.audio import chain, offline, rendering
from lifemusic.audio import device_kernel as dk
from lifemusic.audio.device import Device
from lifemusic.audio.stream import LiveStream
from lifemusic.midi import messages
from tests.parts import until
from tests.playback.test_sequencer import Bench

RATE = 48000


class Card:
    """A device that takes frames when told to. Its frame 0 is heard at time 0."""

    rate, latency_s, played, dropouts, grown = RATE, 0.003, 0, 0, 0

    def play(self, source, state, owner):
        self._fill = ctypes.CFUNCTYPE(ctypes.c_int64, *[ctypes.c_int64] * 4)(source.address)
        self._state = state

    def frame(self, time_s):
        return round(time_s * RATE)

    def grow(self):
        self.grown += 1

    def take(self, seconds, period=128):
        periods = np.zeros((round(seconds * RATE / period), period, 2), np.float32)
        for frames in periods:
            self._fill(self._state.ctypes.data, frames.ctypes.data, self.played, period)
            self.played += period
        return periods.reshape(-1, 2)


@pytest.fixture
def stream():
    return LiveStream(Card())


@pytest.mark.parametrize("period", [128, 441])
def test_it_plays_the_samples_of_an_export_each_on_its_frame(stream, period):
    events = [
        (1001, messages.program_change(2, 88)),
        (1001, messages.note_on(1, 72, 80)),
        (1002, messages.note_on(2, 60, 127)),
        (7777, messages.note_on(10, 38, 100)),
        (9000, messages.note_off(1, 72)),
        (20011, messages.note_off(2, 60)),
    ]
    for frame, message in events:
        stream.send(message, frame / RATE)
    heard = stream.device.take(1, period)
    rendering.fill(
        exported := np.zeros_like(heard), 0, rendering.renderer(None, RATE), deque(events)
    )
    assert np.flatnonzero(np.abs(heard[:, 0]) > 1e-8)[0] == 1001
    assert np.abs(heard - exported).max() < 1e-4 < 0.1 < np.abs(heard).max()
    assert stream.sounding
    stream.device.take(4)
    assert not stream.sounding
    assert not stream.device.take(6)[-RATE:].any()
    stream.send(messages.note_on(1, 72, 80), 11.5)
    assert np.abs(stream.device.take(1)).max() > 0.05


@pytest.mark.parametrize("period", [128, 441])
def test_a_piece_played_live_has_the_samples_of_its_export(stream, period):
    bench = Bench(lifemusic.style("ensemble", lifemusic.load("acorn")), 4).run()
    for time_s, message in bench.output.timed:
        stream.send(message, time_s)
    blocks = offline.blocks(rendering.renderer(None, RATE), bench.clips, RATE)
    exported = np.concatenate([block.copy() for block in blocks])
    heard = stream.device.take(len(exported) / RATE + 1, period)[: len(exported)]
    assert np.abs(heard - exported).max() < 1e-4 < 0.1 < np.abs(heard).max()


def test_a_flood_leaves_no_note_sounding(stream):
    stream.send(messages.program_change(1, 88), 0)
    for number in range(chain.QUEUE_EVENTS + 100):
        stream.send(messages.note_on(1, number % 128, 100), 0)
    for pitch in range(128):
        stream.send(messages.note_off(1, pitch), 0.1)
    assert np.abs(stream.device.take(4)).max() > 0.1
    assert not stream.sounding


def test_the_lead_grows_while_notes_come_late_and_shrinks_when_they_cease_to(stream):
    def chord(time_s, late):
        stream.device.played = round(time_s * RATE) + (1 if late else -1)
        for pitch in (60, 64, 67):
            stream.send(messages.note_on(1, pitch, 80), time_s)
        return stream.lead_s

    least = stream.lead_s
    assert [chord(time_s, late=True) for time_s in (1, 20, 40, 41)] == [least] * 4
    assert chord(42, late=True) == chord(50, late=False) > least
    assert chord(80, late=False) == pytest.approx(least)


def test_the_buffer_grows_when_dropouts_recur(stream):
    grown = []
    for now_s, dropouts in [(1, 1), (30, 2), (31, 2), (32, 3), (33, 4), (34, 5)]:
        stream.device.dropouts = dropouts
        stream.adapt(now_s)
        grown.append(stream.device.grown)
    assert grown == [0, 0, 0, 0, 1, 1]


def test_a_real_device_goes_on_with_its_notes_after_growing():
    stream = LiveStream(device := Device("null"))
    try:
        stream.send(messages.program_change(1, 88), 0)
        stream.send(messages.note_on(1, 60, 80), 0)
        before_s = stream.lead_s
        device.grow()
        played = device.played
        until(lambda: device.played > played)
        assert stream.lead_s > before_s
        assert stream.sounding
    finally:
        stream.close()


@pytest.mark.slow
def test_the_frame_clock_follows_a_fast_card_whose_callbacks_come_late():
    clock, rng, errors, lost_s = np.zeros(dk.CLOCK_SIZE), np.random.default_rng(0), [], 0
    for played_s in np.arange(1, 40000) * 128 / RATE:
        true_s = 7 + played_s / 1.0001
        late_s = rng.choice([0, 0.00005, 0.004], p=[0.5, 0.4, 0.1])
        lost_s += dk.observe(clock, true_s + late_s, played_s, 128 / RATE)
        errors.append(true_s + clock[dk.OFFSET] - played_s)
    assert (lost_s, np.abs(errors[10:]).max() < 0.0003) == (0, True)


@pytest.mark.parametrize("stood_s", [0.003, 60])
def test_the_frame_clock_forgets_the_time_that_the_device_has_lost(stood_s):
    clock, lost_s = np.zeros(dk.CLOCK_SIZE), 0
    for played_s in np.arange(1, 1001) / 1000:
        lost_s += dk.observe(clock, played_s + stood_s * (played_s > 0.5), played_s, 0.001)
    assert lost_s == pytest.approx(stood_s)
    assert 1 + stood_s + clock[dk.OFFSET] == pytest.approx(1)
