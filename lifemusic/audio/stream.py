"""The interface of a stream, which plays timed messages on the audio device, each to the sample."""

from abc import ABC, abstractmethod
from collections import deque
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from lifemusic.audio.device import Device

_MOST_FAULTS, _WINDOW_S = 3, 10.0
_SAME_FAULT_S = 0.1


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

    def __init__(self, device: "Device") -> None:
        self.device = device
        self._faults, self._known_dropouts, self._closed = FaultCounter(), 0, False

    @property
    def dropouts(self) -> int:
        return self.device.dropouts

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
        if not self._closed:
            self._closed = True
            self.device.close()
