"""The stream for a SoundFont: a thread renders ahead of the device, into a ring buffer."""

import threading
import time
from collections import deque
from collections.abc import Callable
from pathlib import Path

import numba
import numpy as np

from lifemusic.audio import rendering, shared_words
from lifemusic.audio.device import Device
from lifemusic.audio.stream import Stream
from lifemusic.runtime import priority
from lifemusic.runtime.jit import callback
from lifemusic.runtime.native import load_acquire, pointer
from lifemusic.runtime.scheduler import OnError, start_thread

_AHEAD_S = 0.06  # How far rendering runs ahead of the device: the longest stall that goes unheard.
_MARGIN_S = 0.015  # How late the player may be before a note is.
_SLEEP_S = 0.008

_FRAMES = 1 << 16
_WRITTEN = _FRAMES  # It follows the ring, where a frame is two float32, and so one word.


def _copy(state: int, output: int, first: int, count: int) -> int:
    words = numba.carray(pointer(state), _FRAMES + 1, np.int64)
    frames = numba.carray(pointer(output), count, np.int64)
    ready = min(load_acquire(words, _WRITTEN) - first, count)
    for i in range(ready):
        frames[i] = words[(first + i) % _FRAMES]
    return int(ready > 0)


_source = callback(shared_words.SOURCE, _copy)


class RingStream(Stream):
    def __init__(
        self, device: Device, soundfont: Path, remark: Callable[[str], object], on_error: OnError
    ) -> None:
        super().__init__(device)
        self._renderer = rendering.renderer(soundfont, device.rate, remark)
        self._words = np.zeros(_FRAMES + 1, np.int64)
        self._ring = self._words[:_FRAMES].view(np.float32).reshape(-1, 2)
        self._events: deque[tuple[int, bytes]] = deque()
        self._wake, self._ending, self._idle = threading.Event(), False, True
        self.underruns = 0
        """How often the ring ran dry while something sounded."""
        device.play(_source, self._words, self)
        self._thread = start_thread("render", self._run, on_error)

    @property
    def _ahead(self) -> int:
        frames = max(round(_AHEAD_S * self.device.rate), 2 * self.device.period)
        return min(frames, _FRAMES // 2)

    @property
    def lead_s(self) -> float:
        return self.device.latency_s + self._ahead / self.device.rate + _MARGIN_S

    @property
    def sounding(self) -> bool:
        return bool(self._events) or not self._idle

    def send(self, message: bytes, due_s: float) -> None:
        self._events.append((self.device.frame(due_s), message))
        self._wake.set()

    def _run(self) -> None:
        priority.set_realtime()
        written = 0
        while True:
            self._wake.clear()
            if self._ending:
                return
            played = self.device.played
            if written < played and not self._idle:
                self.underruns += 1
            self._idle = not self._events and self._renderer.silent
            if self._idle:
                self._wake.wait()
                continue
            written = max(written, played)
            frames = np.zeros((max(played + self._ahead - written, 0), 2), np.float32)
            rendering.fill(frames, written, self._renderer, self._events)
            self._ring[(written + np.arange(len(frames))) % _FRAMES] = frames
            written += len(frames)
            shared_words.release(self._words, _WRITTEN, written)
            time.sleep(_SLEEP_S)

    def close(self) -> None:
        super().close()
        self._ending = True
        self._wake.set()
        self._thread.join()
        self._renderer.close()
