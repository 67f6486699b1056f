"""A soft-knee limiter, the last stage of the built-in synth and of SoundFont rendering."""

import math
from typing import Any

import numpy as np

from lifemusic.runtime.arrays import Array
from lifemusic.runtime.jit import sound_kernel

_KNEE, _CEILING = 0.6, 0.95
_QUIET, _QUIET_S = 1e-4, 0.1  # A sound has died away when it has been below this for so long.

STATE = np.dtype([("rate", float), ("gain", float), ("tail_frames", float)], align=True)
"""`tail_frames` counts down while the signal is quiet, and passes 0 once it has died away."""


def prepare(state: Any, rate: int) -> None:
    state["rate"], state["gain"] = rate, 1


@sound_kernel
def apply(frames: Array, state: Any) -> None:
    """Turn loud passages down in place, so that nothing clips."""
    gain, rate, peak = state.gain, state.rate, 0.0
    for t in range(len(frames)):
        size = max(abs(frames[t, 0]), abs(frames[t, 1]))
        gain += (1 - gain) * 3 / rate
        if size * gain > _KNEE:
            headroom = _CEILING - _KNEE
            gain = min(gain, (_KNEE + headroom * math.tanh((size - _KNEE) / headroom)) / size)
        frames[t, 0] *= gain
        frames[t, 1] *= gain
        peak = max(peak, size)
    state.gain = gain
    state.tail_frames -= len(frames)
    if peak >= _QUIET:
        state.tail_frames = _QUIET_S * rate
