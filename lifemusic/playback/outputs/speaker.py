"""An output that renders to the audio device, placing each message to the sample."""

import threading
import time
from collections import deque
from pathlib import Path

import numpy as np

from lifemusic.audio import rendering
from lifemusic.audio.frame_clock import FrameClock
from lifemusic.errors import LifeMusicError
from lifemusic.playback.outputs.output import Output, OutputSpec
from lifemusic.runtime import log, priority
from lifemusic.runtime.scheduler import start_thread

_AHEAD_S = 0.06  # How far rendering runs ahead of the device: the longest stall that goes unheard.
_MARGIN_S = 0.015  # How late the player may be before a note is.
_NAP_S, _IDLE_S = 0.008, 0.2
_LONGEST_TAIL_S = 4


class Speaker(Output):
    label = "built-in synth"

    def __init__(self, spec: OutputSpec) -> None:
        from lifemusic.audio.device import Device

        super().__init__(spec)
        self.check(spec)
        self.name = spec.soundfont.name if spec.soundfont else self.label
        self.dropouts = 0
        self._failure: str | None = None
        self._device = Device()
        try:
            self._renderer = rendering.renderer(spec.soundfont, self._device.rate)
        except BaseException:
            self._device.close()
            raise
        self._clock = FrameClock(self._device.rate)
        for _ in range(25):
            time.sleep(0.002)
            self._clock.observe(time.perf_counter(), self._device.played, steady=False)
        self._inbox: deque[tuple[float, bytes]] = deque(maxlen=1 << 16)
        self._events: deque[tuple[int, bytes]] = deque(maxlen=1 << 16)
        self._wake, self._closing, self._idle = threading.Event(), False, True
        self._moved = time.perf_counter(), 0
        self._thread = start_thread("render", self._run, self._fail)

    @property
    def _ahead(self) -> int:
        frames = max(round(_AHEAD_S * self._device.rate), 2 * self._device.period)
        return min(frames, self._device.capacity // 2)

    @property
    def lead_s(self) -> float:
        return self._ahead / self._device.rate + _MARGIN_S

    def send(self, message: bytes, due_s: float) -> None:
        if self._failure:
            raise LifeMusicError(self._failure)
        self._inbox.append((due_s, message))
        if self._idle:
            self._wake.set()

    def poll_and_reconnect(self) -> str | None:
        if self._failure:
            return self._failure
        now, played = time.perf_counter(), self._device.played
        if played != self._moved[1]:
            self._moved = now, played
        stopped = now - self._moved[0] > 2
        return "the audio device has stopped; start it, and choose it again" if stopped else None

    def _fail(self, error: BaseException) -> None:
        self._inbox.clear()
        self._idle, self._failure = True, f"the sound has stopped: {log.explained(error)}"

    def _run(self) -> None:
        priority.set_realtime()
        written = 0
        while not self._closing:
            played = self._device.played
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
            self._render(max(written, self._device.played), self._device.rate // 30, fade=True)
            time.sleep(self.lead_s + 1 / 30)

    def _render(self, first: int, count: int, fade: bool = False) -> int:
        frames = np.zeros((max(count, 0), 2), np.float32)
        rendering.fill(frames, first, self._renderer, self._events)
        if fade:
            frames *= np.linspace(1, 0, count, dtype=np.float32)[:, None]
        self._device.write(first, frames)
        return len(frames)

    def close(self, linger: bool = False) -> None:
        deadline = time.perf_counter() + (_LONGEST_TAIL_S if linger else 0)
        try:
            while (self._inbox or not self._idle) and time.perf_counter() < deadline:
                time.sleep(0.02)
        finally:
            if not self._closing:
                self._closing = True
                self._wake.set()
                self._thread.join()
                self._device.close()
                self._renderer.close()


class SoundFontSpeaker(Speaker):
    label = "a SoundFont"
    flag = "--soundfont FILE"
    help = "sound an .sf2 or .sf3 through FluidSynth"
    suffixes = (".sf2", ".sf3")

    @classmethod
    def check(cls, spec: OutputSpec) -> None:
        from lifemusic.audio import soundfont

        soundfont.check(spec.soundfont or Path())
