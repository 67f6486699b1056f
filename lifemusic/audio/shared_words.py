"""What Python shares with the audio callback: the type of a source, and atomic counters."""

import numpy as np
from numba import types

from lifemusic.runtime.arrays import Array
from lifemusic.runtime.jit import brief_kernel
from lifemusic.runtime.native import load_acquire, store_release

SOURCE = types.int64(types.int64, types.int64, types.int64, types.int64)
"""A C function that makes sound. It takes the address of its state, that of the silent frames to
fill, the number of the first and their count. It returns whether it is sounding."""


@brief_kernel
def acquire(words: Array, index: int) -> int:
    return load_acquire(words, index)


@brief_kernel
def release(words: Array, index: int, value: int) -> None:
    store_release(words, index, value)


def load_kernels() -> None:
    words = np.zeros(1, np.int64)
    release(words, 0, acquire(words, 0))
