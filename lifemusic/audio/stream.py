"""Streams, which play timed messages on the audio device, each to the sample."""

from abc import ABC, abstractmethod
from collections import deque

from lifemusic.audio import chain
from lifemusic.audio.device import Device
from lifemusic.audio.synth import Synth
from lifemusic.midi import messages

_MOST_FAULTS, _WINDOW_S = 3, 10.0
_SAME_FAULT_S = 0.1

# The margin is how late the player may be before a note is.
_LEAST_MARGIN_S, _MOST_MARGIN_S, _MARGIN_STEP = 0.004, 0.04, 1.5
_CALM_S = 30.0


class FaultCounter:
    """Counts recent dropouts or late notes, to tell an overload from a single stall."""

    def __init__(self) -> None:
        self._faults: deque[float] = deque(maxlen=_MOST_FAULTS)

    def recurs(self, now_s: float) -> bool:
        """Count a fault. Returns whether that makes three in ten seconds, and then resets."""
        faults = self._faults
        if not faults or now_s > faults[-1] + _SAME_FAULT_S:
            faults.append(now_s)
        if len(faults) < _MOST_FAULTS or now_s > faults[0] + _WINDOW_S:
            return False
        faults.clear()
        return True


class Stream(ABC):
    """Plays MIDI messages on a device, which it owns and closes."""

    def __init__(self, device: Device) -> None:
        self.device = device
        self._faults, self._known_dropouts = FaultCounter(), 0

    @property
    @abstractmethod
    def lead_s(self) -> float:
        """How long before it is to be heard a message should be sent."""

    @property
    @abstractmethod
    def sounding(self) -> bool: ...

    @abstractmethod
    def send(self, message: bytes, due_s: float) -> None:
        """Queue a message to be heard at a time. It never blocks, and is for one thread."""

    def adapt(self, now_s: float) -> None:
        """Lengthen the device's buffer if dropouts recur. Called a few times a second."""
        before, self._known_dropouts = self._known_dropouts, self.device.dropouts
        if self._known_dropouts > before and self._faults.recurs(now_s):
            self.device.grow()

    def close(self) -> None:
        self.device.close()


class LiveStream(Stream):
    """The built-in synth, played inside the device's callback, so that a key sounds at once.

    Its safety margin grows while notes come late, and shrinks afterwards.
    """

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
        return not self._synth.silent

    def send(self, message: bytes, due_s: float) -> None:
        self._synth.handle(message, frame := self.device.frame(due_s))
        if messages.kind(message) != messages.NOTE_ON:
            return
        if frame < self.device.played:
            self._last_late_s = due_s
            if self._lateness.recurs(due_s):
                self._margin_s = min(self._margin_s * _MARGIN_STEP, _MOST_MARGIN_S)
        elif due_s > self._last_late_s + _CALM_S:
            self._last_late_s = due_s
            self._margin_s = max(self._margin_s / _MARGIN_STEP, _LEAST_MARGIN_S)
