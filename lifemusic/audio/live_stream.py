"""The built-in synth, played inside the audio device's callback, so that a key sounds at once."""

import numpy as np

from lifemusic.audio import live_kernel as lk
from lifemusic.audio import shared_words, synth
from lifemusic.audio import synth_kernel as sk
from lifemusic.audio.device import Device
from lifemusic.audio.stream import Stream, Trouble

# The margin is how late the player may be before a note is.
_LEAST_MARGIN_S, _MOST_MARGIN_S, _MARGIN_STEP = 0.004, 0.04, 1.5
_CALM_S = 30.0
_KEYS = 16 * 128


class LiveStream(Stream):
    """Its margin grows while notes keep coming late, and shrinks again when they have ceased to."""

    def __init__(self, device: Device) -> None:
        super().__init__(device)
        self._arrays, self._events = synth.new_arrays(device.rate), synth.Events(device.rate)
        self._queue, self._gain = np.zeros((lk.QUEUE_EVENTS, sk.EVENT_COLUMNS)), np.ones(1)
        self._sent, self._down = 0, set[float]()
        self._margin_s, self._lateness, self._last_late_s = _LEAST_MARGIN_S, Trouble(), 0.0
        self._words = words = np.zeros(lk.WORDS, np.int64)
        words[lk.RATE] = words[lk.QUIET_FRAMES] = device.rate
        words[lk.BANDS], words[lk.NOISE_FRAMES] = self._arrays.noise.shape
        words[lk.QUEUE :] = [each.ctypes.data for each in (self._queue, self._gain, *self._arrays)]
        device.play(lk.source, words, self)

    @property
    def lead_s(self) -> float:
        return self.device.latency_s + self._margin_s

    @property
    def _waiting(self) -> int:
        return self._sent - shared_words.acquire(self._words, lk.TAKEN)

    @property
    def sounding(self) -> bool:
        ringing = self._waiting or self._words[lk.QUIET_FRAMES] < sk.QUIET_S * self.device.rate
        return bool(ringing) and not self._closed

    def send(self, message: bytes, due_s: float) -> None:
        """A full queue drops note-ons alone: it keeps room for a note-off for every key."""
        if (event := self._events.of(message)) is None:
            return
        event[sk.FRAME] = frame = self.device.frame(due_s)
        if event[sk.LEVEL]:
            if self._waiting >= lk.QUEUE_EVENTS - _KEYS:
                return
            self._down.add(event[sk.KEY])
            self._fit_margin(frame < self.device.played, due_s)
        elif event[sk.KEY] in self._down:
            self._down.remove(event[sk.KEY])
        else:
            return
        self._queue[self._sent % lk.QUEUE_EVENTS] = event
        self._sent += 1
        shared_words.release(self._words, lk.SENT, self._sent)

    def _fit_margin(self, late: bool, time_s: float) -> None:
        if late:
            self._last_late_s = time_s
            if self._lateness.recurs(time_s):
                self._margin_s = min(self._margin_s * _MARGIN_STEP, _MOST_MARGIN_S)
        elif time_s > self._last_late_s + _CALM_S:
            self._last_late_s = time_s
            self._margin_s = max(self._margin_s / _MARGIN_STEP, _LEAST_MARGIN_S)
