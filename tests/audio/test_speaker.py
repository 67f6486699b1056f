"""The speaker on a device that stalls without a word, and the ring that it writes to."""

import threading
import time

import numba
import numpy as np
import pytest

from lifemusic.audio import device, rendering
from lifemusic.audio.frame_clock import FrameClock
from lifemusic.errors import InputError, NoAudioError
from lifemusic.midi import messages
from lifemusic.playback.outputs import speaker
from lifemusic.playback.outputs.output import OutputSpec
from tests.parts import until


class Card:
    """Stands for a sound card, for the devices opened on it, and for their renderers."""

    rate, period, capacity, backend, running, silent = 48000, 480, 1 << 16, "alsa", True, True

    def __init__(self):
        self.plugged, self.asked, self.heard = True, [], []
        self.answering, self.error = threading.Event(), None
        self.answering.set()

    def open(self, backend):
        self.asked.append(backend)
        self.answering.wait()
        if not self.plugged:
            raise NoAudioError("none")
        return self

    def renderer(self, *_):
        if self.error:
            raise self.error
        self.heard = []
        return self

    @property
    def played(self):
        return round(time.perf_counter() * self.rate) if self.plugged else 0

    def handle(self, message):
        self.heard.append(message)

    def ignore(self, *_):
        pass

    write = render = close = ignore


@pytest.fixture
def card(monkeypatch):
    card = Card()
    monkeypatch.setattr(device, "Device", card.open)
    monkeypatch.setattr(rendering, "renderer", card.renderer)
    monkeypatch.setattr(speaker, "_LOOK_S", 0.005)
    monkeypatch.setattr(speaker, "_RETRY_S", 0.005)
    return card


def test_a_lost_device_is_opened_again_in_the_background_with_its_instruments(card):
    output = OutputSpec(speaker.Speaker).open()
    output.send(messages.program_change(1, 14), time.perf_counter())
    card.answering.clear()
    card.plugged = False
    until(lambda: card.asked[1:])
    assert "is gone" in output.poll_and_reconnect()  # It answers while the opening hangs.
    output.send(messages.program_change(2, 33), time.perf_counter())
    output.send(messages.note_on(2, 40, 90), time.perf_counter())
    card.plugged, card.error = True, InputError("cannot read a.sf2")
    card.answering.set()
    until(lambda: "cannot read a.sf2" in output.poll_and_reconnect())
    card.error = None
    until(lambda: not output.poll_and_reconnect())
    output.send(note := messages.note_on(1, 72, 90), time.perf_counter())
    until(lambda: note in card.heard)
    output.close()
    assert card.heard == [messages.program_change(1, 14), messages.program_change(2, 33), note]
    assert set(card.asked[1:]) == {"alsa"}


def test_the_frame_clock_forgets_the_time_for_which_the_device_stood_still():
    clock = FrameClock(1000)
    clock.observe(1, 1000, steady=False)
    clock.observe(61, 1010, steady=True)
    assert clock.frame(61) == 1010


def test_both_ends_of_the_ring_acquire_and_release():
    def code(function, *arguments):
        compiled = numba.njit(function)
        compiled(*arguments)
        return compiled.inspect_llvm(compiled.signatures[0]).splitlines()

    def orders(lines):
        atomic = [line for line in lines if "load atomic i64" in line or "store atomic i64" in line]
        return {word for word in ("acquire", "release") if any(word in line for line in atomic)}

    block = np.zeros(device._WORDS, np.int64)
    feed = numba.cfunc(device._callback._sig)(device._feed).inspect_llvm().splitlines()
    assert orders(feed) == {"acquire", "release"}
    assert orders(code(device._read_played.py_func, block)) == {"acquire"}
    assert orders(code(device._set_written.py_func, block, 1)) == {"release"}
