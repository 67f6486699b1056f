"""Random cells from a seed.

The stream is SplitMix64, written out here so that a seed gives the same cells on every machine and
in every release, whatever NumPy's own generators do.
"""

import numpy as np

from lifemusic import limits
from lifemusic.life.geometry import Rect
from lifemusic.life.tiles import Tiles
from lifemusic.runtime.arrays import Array

DENSITY = 0.35
DEFAULT_DIAMETER = 20


def random_words(seed: int, count: int, start: int = 0) -> Array:
    """Return words start..start+count-1 of the stream of a seed."""
    words = np.arange(start + 1, start + count + 1, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    words += np.uint64(seed % 2**64)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        words ^= words >> np.uint64(shift)
        words *= np.uint64(factor)
    return words ^ words >> np.uint64(31)


def soup(rect: Rect, seed: int, density: float = DENSITY) -> Tiles:
    """Fill a rectangle at random, row by row from its lower-left corner."""
    grid = np.empty(rect.width * rect.height, bool)
    for start in range(0, len(grid), 2**18):
        part = grid[start : start + 2**18]
        part[:] = random_words(seed, len(part), start) < int(density * 2**64)
    return Tiles.from_grid(grid.reshape(rect.height, rect.width)).shifted(rect.x, rect.y)


def square(diameter: int) -> Rect:
    """Return what a random fill covers: x and y in -diameter..diameter."""
    return Rect(0, 0, 1, 1).grown(limits.DIAMETER.check(diameter))
