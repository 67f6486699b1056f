"""The interface of a stream, which plays timed messages on the audio device, each to the sample."""

from abc import ABC, abstractmethod
from collections import deque
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from lifemusic.audio.device import Device

_TROUBLE_COUNT, _TROUBLE_S = 3, 10.0
_SAME_FAULT_S = 0.1


class Trouble:
    """Tells a machine that cannot keep up from one that stalled once."""

    def __init__(self) -> None:
        self._faults: deque[float] = deque(maxlen=_TROUBLE_COUNT)

    def recurs(self, now_s: float) -> bool:
        """Note a fault. Says whether there have been too many lately, and then counts anew."""
        faults = self._faults
        if not faults or now_s > faults[-1] + _SAME_FAULT_S:
            faults.append(now_s)
        if len(faults) < _TROUBLE_COUNT or now_s > faults[0] + _TROUBLE_S:
            return False
        faults.clear()
        return True


class Stream(ABC):
    """It takes charge of the device, and lasts as long as that does."""

    def __init__(self, device: "Device") -> None:
        self.device = device
        self._trouble, self._known_dropouts, self._closed = Trouble(), 0, False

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
        """One thread at a time may call this. It never waits."""

    def adapt(self, now_s: float) -> None:
        """Lengthen the device's buffer if dropouts recur. Called a few times a second."""
        before, self._known_dropouts = self._known_dropouts, self.device.dropouts
        if self._known_dropouts > before and self._trouble.recurs(now_s):
            self.device.grow()

    def close(self) -> None:
        if not self._closed:
            self._closed = True
            self.device.close()
