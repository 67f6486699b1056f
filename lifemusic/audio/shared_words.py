"""Python's end of the counters that it shares with the audio device's thread."""

import numpy as np

from lifemusic.runtime.arrays import Array
from lifemusic.runtime.atomics import load_acquire, store_release
from lifemusic.runtime.jit import brief_kernel


@brief_kernel
def acquire(words: Array, index: int) -> int:
    return load_acquire(words, index)


@brief_kernel
def release(words: Array, index: int, value: int) -> None:
    store_release(words, index, value)


def load_kernels() -> None:
    words = np.zeros(1, np.int64)
    release(words, 0, acquire(words, 0))
