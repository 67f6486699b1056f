"""The audio device's callback. It never takes the GIL, so busy Python cannot make it miss a period.

It is given only the device's address, so all that it needs lies in one block of words with the
device. The frames come from a source: a compiled function of the type `shared_words.SOURCE`.
"""

from typing import Any

import numba
import numpy as np
from numba import types

from lifemusic.audio import frame_clock
from lifemusic.runtime.jit import callback
from lifemusic.runtime.native import call, load_acquire, perf_counter_ns, pointer, store_release

DEVICE_WORDS = 1 << 13
RATE, PLAYED, PERIOD, FUNCTION, STATE, SOUNDING, DROPOUTS, FADE_END, CLOCK = range(
    DEVICE_WORDS, DEVICE_WORDS + 9
)
WORDS = CLOCK + frame_clock.SIZE
FADE_S = 1 / 30
_SUSPENDED_S = 0.3  # To lose more is no dropout: the process or the machine stood still.


def _feed(device: Any, output: Any, _: Any, count: int) -> None:
    block = numba.carray(device, WORDS, np.int64)
    frames = numba.carray(output, (count, 2), np.float32)
    clock = numba.carray(pointer(block.ctypes.data + 8 * CLOCK), frame_clock.SIZE, np.float64)
    first, rate = block[PLAYED], block[RATE]
    block[PERIOD] = max(block[PERIOD], count)
    now_s, played_s = perf_counter_ns() / 1e9, (first + count) / rate
    lost_s = frame_clock.observe(clock, now_s, played_s, block[PERIOD] / rate)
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


feed = callback(
    types.void(types.voidptr, types.voidptr, types.voidptr, types.uint32), _feed, frame_clock
)
