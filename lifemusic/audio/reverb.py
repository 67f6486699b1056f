"""A small-room reverb: a feedback delay network of eight damped lines."""

from typing import Any

import numpy as np

from lifemusic.runtime.arrays import Array
from lifemusic.runtime.jit import sound_kernel

_DELAYS_S = (0.0233, 0.0297, 0.0371, 0.0411, 0.0479, 0.0563, 0.0617, 0.0727)
_FRAMES = 1 << 14
_FEEDBACK, _DAMPING, _WET = 0.8, 0.45, 0.05

STATE = np.dtype(
    [
        ("lines", np.float32, (_FRAMES, 8)),
        ("delays", np.int64, 8),
        ("echoes", float, 8),
        ("frame", np.int64),
        ("wet", float),
    ],
    align=True,
)


def prepare(state: Any, rate: int) -> None:
    state["delays"], state["wet"] = np.array(_DELAYS_S) * rate, _WET


@sound_kernel
def apply(frames: Array, state: Any) -> None:
    """Add the reverb to `frames` in place."""
    lines, delays, echoes = state.lines, state.delays, state.echoes
    now, wet = state.frame, state.wet
    for t in range(len(frames)):
        total = left = right = 0.0
        for i in range(8):
            heard = lines[(now + t - delays[i]) & (_FRAMES - 1), i]
            echoes[i] += _DAMPING * (heard - echoes[i])
            total += echoes[i]
            left += echoes[i] * (1 - (i & 2))
            right += echoes[i] * (1 - 2 * (i & 1))
        for i in range(8):
            # The tiny offset keeps the lines clear of denormal numbers, which are slow.
            fed = frames[t, i & 1] * (1 - (i >> 1 & 2)) + 1e-12
            lines[(now + t) & (_FRAMES - 1), i] = fed + _FEEDBACK * (echoes[i] - total / 4)
        frames[t, 0] += wet * left
        frames[t, 1] += wet * right
    state.frame += len(frames)
