"""The speaker on a device that stalls without a word, and the ring that it writes to."""

import threading
import time

import numba
import numpy as np
import pytest

from lifemusic.audio import chain, device, rendering, ring_stream, shared_words
from lifemusic.errors import InputError, NoAudioError
from lifemusic.midi import messages
from lifemusic.playback.outputs import speaker
from lifemusic.playback.outputs.output import OutputSpec
from tests.parts import until


class Card:
    """Stands for a sound card, for the devices opened on it, and for their renderers."""

    rate, period, backend, running, silent = 48000, 480, "alsa", True, True
    name, latency_s, dropouts = "Card", 0.01, 0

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

    def frame(self, time_s):
        return round(time_s * self.rate)

    def handle(self, message):
        self.heard.append(message)

    def ignore(self, *_):
        pass

    play = render = close = ignore


@pytest.fixture
def card(monkeypatch):
    card = Card()
    monkeypatch.setattr(device, "Device", card.open)
    monkeypatch.setattr(rendering, "renderer", card.renderer)
    monkeypatch.setattr("lifemusic.audio.soundfont.check", card.ignore)
    monkeypatch.setattr(speaker, "_POLL_S", 0.005)
    monkeypatch.setattr(speaker, "_RETRY_S", 0.005)
    return card


def test_a_lost_device_is_opened_again_in_the_background_with_its_instruments(card):
    output = OutputSpec(speaker.SoundFontSpeaker, "a.sf2").open()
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


@pytest.mark.slow
def test_both_ends_of_the_ring_and_the_queue_acquire_and_release():
    def code(function, *arguments):
        compiled = numba.njit(function)
        compiled(*arguments)
        return compiled.inspect_llvm(compiled.signatures[0]).splitlines()

    def orders(lines):
        atomic = [line for line in lines if "load atomic i64" in line or "store atomic i64" in line]
        return {word for word in ("acquire", "release") if any(word in line for line in atomic)}

    def callback_code(function):
        return numba.cfunc(shared_words.SOURCE)(function).inspect_llvm().splitlines()

    words = np.zeros(1, np.int64)
    assert orders(callback_code(ring_stream._copy)) == {"acquire"}
    assert orders(callback_code(chain._render)) == {"acquire", "release"}
    assert orders(code(shared_words.acquire.py_func, words, 0)) == {"acquire"}
    assert orders(code(shared_words.release.py_func, words, 0, 1)) == {"release"}
