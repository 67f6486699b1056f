"""A compressor and a limiter, the last stage of the built-in synth and of SoundFont rendering.

Together they are one gain curve for both sides, and the only stage that is not linear. They do not
look ahead, so they delay nothing. A wave can peak between samples only where it is steep, so the
limiter counts each sample's step from the last as part of its size, and its ceiling leaves room.
"""

import math
from typing import Any

import numpy as np

from lifemusic.runtime.arrays import Array
from lifemusic.runtime.jit import filter_kernel

# The compressor's gain falls from 1 to its least, halfway at this power: a ratio of 1.6:1 at most.
_LEAST_GAIN, _HALFWAY = 0.45, 0.11
_POWER_S, _ATTACK_S, _RELEASE_S = 0.015, 0.01, 0.25
_KNEE, _CEILING, _PEAK_S = 0.56, 0.74, 0.04
_QUIET, _QUIET_S = 1e-4, 0.1  # A sound has died away when it has been below this for so long.

_FIELDS = ("rate", "limits", "left", "right", "power", "level", "peak", "held", "tail_frames")
STATE = np.dtype([(name, float) for name in _FIELDS], align=True)
"""`tail_frames` counts down while the signal is quiet, and passes 0 once it has died away."""


def prepare(state: Any, rate: int, limits: bool = True) -> None:
    """Unless it `limits`, it only counts the tail. A stem gets its gain from the mix."""
    state["rate"], state["limits"] = rate, limits


@filter_kernel
def apply(frames: Array, state: Any) -> None:
    """Turn loud passages down in place, and keep the true peak under -1 dB."""
    if not state.limits:
        state.tail_frames -= len(frames)
        for t in range(len(frames)):
            if max(abs(frames[t, 0]), abs(frames[t, 1])) >= _QUIET:
                state.tail_frames = _QUIET_S * state.rate
                break
        return
    left, right, power, level = state.left, state.right, state.power, state.level
    peak, held, rate, heard_at = state.peak, state.held, state.rate, -1
    smooth, fall = 1 / (_POWER_S * rate), 1 / (_PEAK_S * rate)
    attack, release = 1 / (_ATTACK_S * rate), 1 / (_RELEASE_S * rate)
    for t in range(len(frames)):
        left_step, right_step = frames[t, 0] - left, frames[t, 1] - right
        left, right = np.float64(frames[t, 0]), np.float64(frames[t, 1])
        # The tiny offset keeps all that follows clear of denormal numbers, which are slow.
        left_power, right_power = left * left + 1e-20, right * right
        power = (1 - smooth) * power + smooth * (left_power + right_power)
        level = max((1 - attack) * level + attack * power, (1 - release) * level + release * power)
        gain = _LEAST_GAIN + (1 - _LEAST_GAIN) * _HALFWAY / (_HALFWAY + level)

        square = max(left_power + left_step * left_step, right_power + right_step * right_step)
        if square >= _QUIET * _QUIET:
            heard_at = t
        square *= gain * gain
        # A release in two stages starts slowly, so that the gain does not follow a low wave.
        peak = max(square, (1 - fall) * peak)
        held = max(square, (1 - fall) * held + fall * peak)
        if held > _KNEE * _KNEE:
            size, room = math.sqrt(held), _CEILING - _KNEE
            over = size - _KNEE
            gain *= (_KNEE + room * over / math.sqrt(over * over + room * room)) / size
        frames[t, 0], frames[t, 1] = gain * left, gain * right
    state.left, state.right, state.power, state.level = left, right, power, level
    state.peak, state.held = peak, held
    if heard_at >= 0:
        state.tail_frames = _QUIET_S * rate + heard_at + 1
    state.tail_frames -= len(frames)
