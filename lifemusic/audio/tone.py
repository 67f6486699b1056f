"""The tone of the whole mix: no rumble, a little less mud, and more presence and air."""

from typing import Any

import numpy as np

from lifemusic.runtime.arrays import Array
from lifemusic.runtime.jit import filter_kernel

# One-pole shelves in a row, each with its corner in Hz and its gain below that.
_SHELVES = ((4000, 0.8), (500, 0.72), (140, 1.45), (22, 0))
_GAIN = np.float32(1.6)
_OFFSET = np.float32(1e-10)  # It keeps the filters clear of denormal numbers, which are slow.

STATE = np.dtype([("poles", "f4", 4), ("gains", "f4", 4), ("lows", "f4", (2, 4))], align=True)


def prepare(state: Any, rate: int) -> None:
    corners_hz, gains = np.array(_SHELVES).T
    state["poles"] = np.exp(-2 * np.pi * corners_hz / rate)
    state["gains"] = (gains - 1) * (1 - state["poles"])


@filter_kernel
def apply(frames: Array, state: Any) -> None:
    """Filter `frames` in place."""
    poles, gains, lows = state.poles, state.gains, state.lows
    for side in range(2):
        a, b, c, d = lows[side, 0], lows[side, 1], lows[side, 2], lows[side, 3]
        for t in range(len(frames)):
            sample = _GAIN * frames[t, side] + _OFFSET
            a = poles[0] * a + sample
            sample += gains[0] * a
            b = poles[1] * b + sample
            sample += gains[1] * b
            c = poles[2] * c + sample
            sample += gains[2] * c
            d = poles[3] * d + sample
            frames[t, side] = sample + gains[3] * d
        lows[side, 0], lows[side, 1], lows[side, 2], lows[side, 3] = a, b, c, d
