"""Where notes go."""

from typing import Protocol

from lifemusic.arrays import Array
from lifemusic.errors import LifeMusicError


class NoAudioError(LifeMusicError):
    """There is no audio device to play on."""


class Output:
    """Takes MIDI messages. This one drops them; a port or a speaker overrides what it needs."""

    name = "no sound"

    @property
    def lead_s(self) -> float:
        """How long before its time a message should be sent."""
        return 0.0

    def send(self, message: bytes, due_s: float) -> None:
        """Sound a message at a time on `perf_counter`. Only the player's thread calls this."""

    def trouble(self) -> str | None:
        """Say what is wrong with the device, and try to mend it. Called about once a second."""
        return None

    def close(self, linger: bool = False) -> None:
        """Let go of the device. With `linger`, first let the last notes ring out."""


class Renderer(Protocol):
    """Turns MIDI messages into stereo samples. One thread uses it at a time."""

    @property
    def silent(self) -> bool:
        """Whether nothing more will be heard until the next message."""

    def handle(self, message: bytes) -> None: ...

    def render(self, frames: Array) -> None:
        """Fill an array of float32, indexed [frame, side]."""

    def close(self) -> None: ...
