"""The audio device's callback. It never takes the GIL, so busy Python cannot make it miss a period.

It is given only the device's address, so all that it needs lies in one block of words with the
device. The frames come from a source: a compiled function of the type `shared_words.SOURCE`.
"""

from typing import Any

import numba
import numpy as np
from numba import types

from lifemusic.runtime.arrays import Array
from lifemusic.runtime.jit import callback, kernel
from lifemusic.runtime.native import call, load_acquire, perf_counter_ns, pointer, store_release

CLOCK_SIZE = 3
OFFSET, _BEST, STRETCH_END = range(CLOCK_SIZE)
_STRETCH_S, _STRETCH_PERIODS = 0.1, 4
_DRIFT = 3e-4
_NOISE_S, _FAULT_S = 0.0002, 0.002

DEVICE_WORDS = 1 << 13
RATE, PLAYED, PERIOD, FUNCTION, STATE, SOUNDING, DROPOUTS, FADE_END, CLOCK = range(
    DEVICE_WORDS, DEVICE_WORDS + 9
)
WORDS = CLOCK + CLOCK_SIZE
FADE_S = 1 / 30
_SUSPENDED_S = 0.3  # To lose more is no dropout: the process or the machine stood still.


@kernel
def observe(clock: Array, now_s: float, played_s: float, period_s: float) -> float:
    """Update the frame clock from one callback. Returns the seconds lost to a dropout, or 0.

    The clock's `OFFSET` is the playback position less the time on `perf_counter`, in seconds.
    A callback can come late but never early, so the earliest in a short stretch is the measure.
    The offset drifts toward that too slowly to be heard, and jumps only when time was lost.
    """
    seen_s, lost_s = played_s - now_s, 0.0
    fault_s, stretch_s = max(_FAULT_S, period_s / 2), max(_STRETCH_S, _STRETCH_PERIODS * period_s)
    if not clock[STRETCH_END] or seen_s > clock[OFFSET] + fault_s:
        clock[OFFSET] = clock[_BEST] = seen_s
        clock[STRETCH_END] = now_s + stretch_s
    elif now_s < clock[STRETCH_END]:
        clock[_BEST] = max(clock[_BEST], seen_s)
    else:
        error_s, step_s = max(clock[_BEST], seen_s) - clock[OFFSET], _DRIFT * stretch_s
        if error_s < -fault_s:
            clock[OFFSET] += error_s
            lost_s = -error_s
        elif abs(error_s) > _NOISE_S:
            clock[OFFSET] += min(max(error_s, -step_s), step_s)
        clock[_BEST], clock[STRETCH_END] = seen_s, now_s + stretch_s
    return lost_s


def _feed(device: Any, output: Any, _: Any, count: int) -> None:
    block = numba.carray(device, WORDS, np.int64)
    frames = numba.carray(output, (count, 2), np.float32)
    clock = numba.carray(pointer(block.ctypes.data + 8 * CLOCK), CLOCK_SIZE, np.float64)
    first, rate = block[PLAYED], block[RATE]
    block[PERIOD] = max(block[PERIOD], count)
    now_s, played_s = perf_counter_ns() / 1e9, (first + count) / rate
    lost_s = observe(clock, now_s, played_s, block[PERIOD] / rate)
    if block[SOUNDING] and lost_s and lost_s < _SUSPENDED_S:
        block[DROPOUTS] += 1
    frames[:] = 0
    function, fade_end = load_acquire(block, FUNCTION), block[FADE_END]
    if function:
        arguments = block[STATE], np.int64(frames.ctypes.data), first, np.int64(count)
        block[SOUNDING] = call(function, arguments)
    if fade_end:
        for t in range(count):
            gain = min(max((fade_end - first - t) / (FADE_S * rate), 0.0), 1.0)
            frames[t, 0] *= gain
            frames[t, 1] *= gain
    store_release(block, PLAYED, first + count)


feed = callback(types.void(types.voidptr, types.voidptr, types.voidptr, types.uint32), _feed)
