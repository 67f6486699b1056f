"""Cells as a quadtree in which equal squares are shared: the form for worlds too large to list.

A leaf is 32×32 cells, as 32 words laid out like a tile's. `levels[0]` holds squares of 64 cells a
side, `levels[1]` of 128, and so on. Each row names its four quarters (south-west, south-east,
north-west, north-east) by their rows in the level below. Row 0 of every level is the empty square,
and no other row is empty. The last row of the last level is the root, centred on the origin.

A tree owns its arrays and never changes them. HashLife copies a tree into its store and copies the
result out, so any thread can read a tree while the store grows and collects garbage.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lifemusic.life import memory
from lifemusic.life.geometry import Rect
from lifemusic.life.tiles import EMPTY, LEVEL, SIDE, TILE_BYTES, Patch, Tiles, unpacked, within
from lifemusic.runtime.arrays import Array, unique_pairs

LEAF_SIDE = 32
_EAST, _NORTH = np.array([0, 1, 0, 1]), np.array([0, 0, 1, 1])
_ONES = np.ones(4, np.int64)
_PRIME = 2**127 - 1
_BASES = (0x6A09E667F3BCC908B2FB1366EA957D3E, 0x3B67AE8584CAA73B25742D7078B83B89)


@dataclass(frozen=True, eq=False)
class Tree:
    """An immutable set of cells, stored as a quadtree."""

    leaves: Array
    levels: tuple[Array, ...]

    @classmethod
    def from_tiles(cls, tiles: Tiles) -> "Tree":
        empty = np.zeros((1, 4), np.int32)
        return cls(np.zeros((1, LEAF_SIDE), np.uint32), (empty, empty)).edited(tiles, EMPTY)

    @classmethod
    def gathered(
        cls, root: int, level: int, quarters: Callable[[int, Array], Array], leaves: Array
    ) -> "Tree":
        """Copy out the squares that a root reaches. `quarters(level, ids)` gives their rows."""
        ids, levels = np.unique([0, root]), []
        for each in range(level, LEVEL - 1, -1):
            ids, rows = np.unique(quarters(each, ids), return_inverse=True)
            levels.append(rows.reshape(-1, 4).astype(np.int32))
        return cls(leaves[ids], tuple(reversed(levels)))

    @property
    def level(self) -> int:
        """The root has 2**level cells a side."""
        return LEVEL + len(self.levels) - 1

    @property
    def nbytes(self) -> int:
        return self.leaves.nbytes + sum(2 * level.nbytes for level in self.levels)

    @cached_property
    def _populations(self) -> list[Array]:
        counts, result = np.bitwise_count(self.leaves).sum(axis=1, dtype=np.int64), []
        for each, level in enumerate(self.levels, LEVEL):
            if each > 30 and counts.dtype != object and counts.max() >= 2**60:
                counts = counts.astype(object)
            counts = counts.take(level) @ _ONES
            result.append(counts)
        return result

    @property
    def population(self) -> int:
        return int(self._populations[-1][-1])

    @cached_property
    def tile_count(self) -> int:
        """How many tiles these cells would take; approximate when they are very many."""
        counts = np.minimum(np.arange(len(self.levels[0]), dtype=np.float64), 1)
        for level in self.levels[1:]:
            counts = counts[level].sum(axis=1)
        return int(counts[-1])

    @cached_property
    def bounds(self) -> Rect | None:
        if len(self.levels[-1]) == 1:
            return None
        return Rect.spanning(*(self._end(axis, far) for far in (0, 1) for axis in (0, 1)))

    def _end(self, axis: int, far: int) -> int:
        """Return the lowest or highest x or y, following only the squares along that edge."""
        half = (_EAST, _NORTH)[axis]
        ids, position = np.array([len(self.levels[-1]) - 1]), 0
        for level in reversed(self.levels):
            quarters = level[ids]
            side = far if quarters[:, half == far].any() else 1 - far
            ids, position = np.unique(quarters[:, half == side]), 2 * position + side
        cells = unpacked(np.bitwise_or.reduce(self.leaves[ids])).reshape(LEAF_SIDE, LEAF_SIDE)
        offset = int(np.flatnonzero(cells.any(axis=axis))[-far])
        return position * LEAF_SIDE + offset - (1 << self.level - 1)

    def _squares(self, level: int, rect: Rect | None) -> tuple[Array, Array, Array]:
        """Return the row, x and y of the live squares of a level that lie in `rect`, all three
        counted in such squares. The level is below the root's."""
        ids, x, y = self.levels[-1][-1], _EAST - 1, _NORTH - 1
        for each in range(self.level - 1, level - 1, -1):
            keep = ids != 0
            if rect:
                keep &= within(x, y, rect.blocks(each - level))
            ids, x, y = ids[keep], x[keep], y[keep]
            if each > level:
                ids = self.levels[each - LEVEL][ids].ravel()
                x, y = (2 * x[:, None] + _EAST).ravel(), (2 * y[:, None] + _NORTH).ravel()
        return ids, x, y

    def _tile_bits(self, ids: Array) -> Array:
        quarters = self.leaves[self.levels[0][ids]].reshape(-1, 2, 2, LEAF_SIDE)
        return np.ascontiguousarray(quarters.swapaxes(2, 3)).view("<u8").reshape(-1, SIDE)

    def tiles(self) -> Tiles:
        memory.require(2 * self.tile_count * TILE_BYTES)
        ids, x, y = self._squares(LEVEL, None)
        return Tiles(np.column_stack((x, y)), self._tile_bits(ids))

    def patch(self, tiles: Rect) -> Patch:
        """Return the tiles within a rectangle that is counted in tiles."""
        ids, x, y = self._squares(LEVEL, tiles)
        distinct, index = np.unique(ids, return_inverse=True)
        return Patch(np.column_stack((x, y)), index, self._tile_bits(distinct))

    def large_counts(self, blocks: Rect, level: int) -> Array:
        """Return the population of each block, as [y, x]. Blocks are larger than a tile."""
        if level >= self.level:
            return self._grown(level + 1).large_counts(blocks, level)
        ids, x, y = self._squares(level, blocks)
        grid = np.zeros((blocks.height, blocks.width), np.float64)
        if len(ids):
            grid[y - blocks.y, x - blocks.x] = self._populations[level - LEVEL].astype(float)[ids]
        return grid

    def _grown(self, level: int) -> "Tree":
        """Return the same cells under a root of at least this level."""
        levels = list(self.levels)
        for _ in range(level - self.level):
            corners = np.fliplr(np.diag(levels[-1][-1]))
            levels[-1], root = _appended(levels[-1][:1], corners)
            levels.append(_appended(levels[-1][:1], root[None, :])[0])
        return Tree(self.leaves, tuple(levels))

    def edited(self, born: Tiles, killed: Tiles) -> "Tree":
        """Return these cells without `killed`, and then with `born`, copying only their paths."""
        every = np.concatenate((born.keys, killed.keys))
        if not len(every):
            return self
        tree = self._grown(LEVEL + 1 + int(max(every.max(), ~every.min())).bit_length())
        keys, index = unique_pairs(*(every + (1 << tree.level - LEVEL - 1)).T)

        paths = []  # For each level from the bottom: each square's parent, and its place there.
        for _ in tree.levels[1:]:
            place = (keys[:, 0] & 1) + 2 * (keys[:, 1] & 1)
            keys, parent = unique_pairs(*(keys >> 1).T)
            paths.append((parent, place))
        ids, old_rows = np.array([len(tree.levels[-1]) - 1]), []
        for level, (parent, place) in zip(tree.levels[:0:-1], paths[::-1], strict=True):
            old_rows.append(level[ids])
            ids = old_rows[-1][parent, place]

        bits = tree._tile_bits(ids)
        bits[index[born.tile_count :]] &= ~killed.bits
        bits[index[: born.tile_count]] |= born.bits
        quarters = bits.view("<u4").reshape(-1, 2, LEAF_SIDE, 2).swapaxes(2, 3)
        leaves, ids = _appended(tree.leaves, quarters.reshape(-1, LEAF_SIDE))
        rows, levels = ids.reshape(-1, 4), []
        for level, (parent, place) in zip(tree.levels, paths, strict=False):
            level, ids = _appended(level, rows)
            levels.append(level)
            rows = old_rows.pop()
            rows[parent, place] = ids
        return Tree(leaves, (*levels, _appended(rows[:1] * 0, rows)[0]))

    def fingerprint(self, dx: int, dy: int) -> int:
        """Return the sum of a**x * b**y over the cells, moved by (dx, dy), modulo a large prime.

        Equal cells give equal sums however the two trees cut them into squares.
        """
        a, b = _BASES
        xs, ys = (
            np.array([pow(base, n, _PRIME) for n in range(LEAF_SIDE)], object) for base in _BASES
        )
        rows, index = np.unique(self.leaves, return_inverse=True)
        sums = unpacked(rows[:, None]).astype(object).dot(xs)[index.reshape(-1, LEAF_SIDE)].dot(ys)
        for each, level in enumerate(self.levels, LEVEL - 1):
            east, north = pow(a, 1 << each, _PRIME), pow(b, 1 << each, _PRIME)
            sums = sums[level].dot(np.array([1, east, north, east * north], object)) % _PRIME
        half = 1 << self.level - 1
        return int(sums[-1]) * pow(a, dx - half, _PRIME) * pow(b, dy - half, _PRIME) % _PRIME


def _appended(table: Array, rows: Array) -> tuple[Array, Array]:
    """Return `table` with the rows that are not empty added, and the number of every row."""
    live = rows.any(axis=1)
    ids = (len(table) - 1 + np.cumsum(live)) * live
    return np.concatenate((table, rows[live].astype(table.dtype))), ids.astype(np.int32)
