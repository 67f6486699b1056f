"""The built-in synth, played inside the audio device's callback, so that a key sounds at once."""

from lifemusic.audio import chain
from lifemusic.audio.device import Device
from lifemusic.audio.stream import FaultCounter, Stream
from lifemusic.audio.synth import Synth
from lifemusic.midi import messages

# The margin is how late the player may be before a note is.
_LEAST_MARGIN_S, _MOST_MARGIN_S, _MARGIN_STEP = 0.004, 0.04, 1.5
_CALM_S = 30.0


class LiveStream(Stream):
    """A stream whose safety margin grows while notes come late, and shrinks afterwards."""

    def __init__(self, device: Device) -> None:
        super().__init__(device)
        self._synth = Synth(device.rate)
        self._margin_s, self._lateness, self._last_late_s = _LEAST_MARGIN_S, FaultCounter(), 0.0
        device.play(chain.source, self._synth.state, self)

    @property
    def lead_s(self) -> float:
        return self.device.latency_s + self._margin_s

    @property
    def sounding(self) -> bool:
        return not (self._synth.silent or self._closed)

    def send(self, message: bytes, due_s: float) -> None:
        self._synth.handle(message, frame := self.device.frame(due_s))
        if messages.kind(message) == messages.NOTE_ON:
            self._fit_margin(frame < self.device.played, due_s)

    def _fit_margin(self, late: bool, time_s: float) -> None:
        if late:
            self._last_late_s = time_s
            if self._lateness.recurs(time_s):
                self._margin_s = min(self._margin_s * _MARGIN_STEP, _MOST_MARGIN_S)
        elif time_s > self._last_late_s + _CALM_S:
            self._last_late_s = time_s
            self._margin_s = max(self._margin_s / _MARGIN_STEP, _LEAST_MARGIN_S)
