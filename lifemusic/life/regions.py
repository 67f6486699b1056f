"""Cuts tiles into regions that can advance on their own.

Nothing travels faster than a cell a generation. So with a margin of one tile around it, a region
comes out exactly right for 64 generations, however the world was cut.
"""

from typing import NamedTuple

import numpy as np

from lifemusic.life.tiles import SIDE
from lifemusic.runtime.arrays import Array

Box = tuple[int, int, int, int]  # The left, bottom, right and top tiles.
_SAMPLE = 1024  # Tiles that are enough to place a cut by.
_FAR = 2**61
EVERYWHERE: Box = (-_FAR, -_FAR, _FAR, _FAR)


class Region(NamedTuple):
    """A part of the world that advances on its own."""

    box: Box
    """The tiles that the region computes. The boxes of all regions cover the plane once."""
    fence: Box
    """The box with its margin. No tile outside it is stepped."""
    tiles: Array
    """The indices of the tiles in the box or its margin."""

    def owns(self, keys: Array) -> Array:
        left, bottom, right, top = self.box
        x, y = keys.T
        return (x >= left) & (x <= right) & (y >= bottom) & (y <= top)


def divided(keys: Array, count: int, wrap: tuple[int, int] | None) -> list[Region]:
    """Return at most `count` regions, with about as many tiles in each."""
    axes = np.ascontiguousarray(keys.T)
    sizes = [-(-side // SIDE) for side in wrap or (0, 0)]
    # The last tile of a torus may be too narrow to be a margin on its own.
    margins = [2 if side % SIDE else 1 for side in wrap or (0, 0)]

    def part(
        box: Box, tiles: Array, at: Array, axis: int, low: int, high: int
    ) -> tuple[Box, Array]:
        start, span = low - margins[axis], high - low + 2 * margins[axis]
        offsets = (at - start) % sizes[axis] if wrap else at - start
        box = (box[0], low, box[2], high) if axis else (low, box[1], high, box[3])
        return box, tiles[(offsets >= 0) & (offsets <= span)]

    def cut(box: Box, tiles: Array, count: int) -> list[Region]:
        if count > 1 and len(tiles):
            sample = axes.take(tiles[:: len(tiles) // _SAMPLE | 1], axis=1)
            sample.sort()
            size = sample.shape[1]
            axis = int(np.argmax(sample[:, ~(size // 8)] - sample[:, size // 8]))
            at, low, high = axes[axis].take(tiles), box[axis], box[axis + 2]
            middle = int(sample[axis, size * (count // 2) // count])
            if low < middle <= high:
                first = cut(*part(box, tiles, at, axis, low, middle - 1), count // 2)
                return first + cut(*part(box, tiles, at, axis, middle, high), count - count // 2)
        fence = EVERYWHERE if wrap else (box[0] - 1, box[1] - 1, box[2] + 1, box[3] + 1)
        return [Region(box, fence, tiles)]

    whole = (0, 0, sizes[0] - 1, sizes[1] - 1) if wrap else EVERYWHERE
    return cut(whole, np.arange(len(keys)), count)
