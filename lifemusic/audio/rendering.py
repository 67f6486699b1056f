"""Renderers, which turn MIDI messages into audio frames."""

import warnings
from collections import deque
from collections.abc import Callable
from pathlib import Path
from typing import Protocol

from lifemusic.errors import LifeMusicWarning
from lifemusic.runtime.arrays import Array

Events = deque[tuple[int, bytes]]
"""MIDI messages in order, each after the number of its frame."""


class Renderer(Protocol):
    """Turns MIDI messages into stereo samples. One thread uses it at a time."""

    @property
    def silent(self) -> bool:
        """Whether nothing more will be heard until the next message."""

    def handle(self, message: bytes) -> None: ...

    def render(self, frames: Array) -> None:
        """Fill a contiguous array of float32, indexed [frame, side]."""

    def close(self) -> None: ...


def warn(remark: str) -> None:
    warnings.warn(remark, LifeMusicWarning, stacklevel=2)


def renderer(
    soundfont: Path | None, rate: int, remark: Callable[[str], object] = warn, limits: bool = True
) -> Renderer:
    """Open a SoundFont, or else the built-in synth. `remark` is told of missing presets."""
    if soundfont:
        from lifemusic.audio.soundfont import SoundFont

        return SoundFont(soundfont, rate, remark, limits)
    from lifemusic.audio.synth import Synth

    return Synth(rate, limits)


def fill(frames: Array, first: int, source: Renderer, events: Events) -> None:
    """Render from frame number `first` on, taking each event at its frame, or at once if late."""
    done = 0
    while events and events[0][0] < first + len(frames):
        frame, message = events.popleft()
        if frame - first > done:
            source.render(frames[done : frame - first])
            done = frame - first
        source.handle(message)
    source.render(frames[done:])
