"""A renderer that plays on the audio device, placing each message to the sample."""

import threading
import time
from collections import deque
from collections.abc import Callable
from pathlib import Path

import numpy as np

from lifemusic.audio import rendering
from lifemusic.audio.device import Device
from lifemusic.audio.frame_clock import FrameClock
from lifemusic.runtime import priority
from lifemusic.runtime.scheduler import OnError, start_thread

_AHEAD_S = 0.06  # How far rendering runs ahead of the device: the longest stall that goes unheard.
_MARGIN_S = 0.015  # How late the player may be before a note is.
_NAP_S, _IDLE_S = 0.008, 0.2


class Stream:
    """It takes charge of the device, and lasts as long as that does."""

    def __init__(
        self,
        device: Device,
        soundfont: Path | None,
        remark: Callable[[str], object],
        on_error: OnError,
    ) -> None:
        self.device, self.dropouts = device, 0
        try:
            self._renderer = rendering.renderer(soundfont, device.rate, remark)
        except BaseException:
            device.close()
            raise
        self._clock = FrameClock(device.rate)
        for _ in range(25):
            time.sleep(0.002)
            self._clock.observe(time.perf_counter(), device.played, steady=False)
        self._inbox: deque[tuple[float, bytes]] = deque(maxlen=1 << 16)
        self._events: deque[tuple[int, bytes]] = deque(maxlen=1 << 16)
        self._wake, self._closing, self._idle = threading.Event(), False, True
        self._thread = start_thread("render", self._run, on_error)

    @property
    def _ahead(self) -> int:
        frames = max(round(_AHEAD_S * self.device.rate), 2 * self.device.period)
        return min(frames, self.device.capacity // 2)

    @property
    def lead_s(self) -> float:
        return self._ahead / self.device.rate + _MARGIN_S

    @property
    def sounding(self) -> bool:
        return (bool(self._inbox) or not self._idle) and self._thread.is_alive()

    def send(self, message: bytes, due_s: float) -> None:
        self._inbox.append((due_s, message))
        if self._idle:
            self._wake.set()

    def _run(self) -> None:
        priority.set_realtime()
        written = 0
        while not self._closing:
            played = self.device.played
            self._clock.observe(time.perf_counter(), played, steady=not self._idle)
            while self._inbox:
                due_s, message = self._inbox.popleft()
                self._events.append((self._clock.frame(due_s), message))
            if written < played and not self._idle:
                self.dropouts += 1
            self._idle = not self._events and self._renderer.silent
            if self._idle:
                if not self._inbox:
                    self._wake.wait(_IDLE_S)
                self._wake.clear()
                continue
            written = max(written, played)
            written += self._render(written, played + self._ahead - written)
            time.sleep(_NAP_S)
        if not self._idle:
            self._render(max(written, self.device.played), self.device.rate // 30, fade=True)
            time.sleep(self.lead_s + 1 / 30)

    def _render(self, first: int, count: int, fade: bool = False) -> int:
        frames = np.zeros((max(count, 0), 2), np.float32)
        rendering.fill(frames, first, self._renderer, self._events)
        if fade:
            frames *= np.linspace(1, 0, count, dtype=np.float32)[:, None]
        self.device.write(first, frames)
        return len(frames)

    def close(self) -> None:
        if not self._closing:
            self._closing = True
            self._wake.set()
            self._thread.join()
            self.device.close()
            self._renderer.close()
