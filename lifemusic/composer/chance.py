"""The composer's random numbers. Each use names its own stream, so one never shifts another."""

import math
import zlib

from lifemusic.life.soup import random_words
from lifemusic.runtime.arrays import Array


def stream(*names: object) -> int:
    """Return the seed of the stream that some numbers and words name."""
    return zlib.crc32(repr(names).encode())


def noise(seed: int, name: str, *shape: int) -> Array:
    """Return an array of numbers from 0 to 1."""
    return (random_words(stream(seed, name), math.prod(shape)) / 2.0**64).reshape(shape)
