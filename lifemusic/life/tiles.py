"""Cells as sparse tiles: the form that most worlds are in, and that all are read through.

A tile is 64×64 cells, as 64 words. Word r is row r from the bottom, and its bit c is column c from
the left. `keys[i]` is the (x, y) of tile i, counted in tiles. No tile is empty, their order means
nothing, and the arrays are never changed once they are made.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from lifemusic.life import memory
from lifemusic.life.geometry import Rect
from lifemusic.runtime.arrays import Array, unique_pairs

LEVEL = 6
SIDE = 1 << LEVEL
TILE_BYTES = SIDE * 8
_FULL = np.uint64(2**64 - 1)
_BATCH = 1024  # Tiles unpacked at a time, to bound the scratch memory.


class Patch(NamedTuple):
    """Tiles that may share their contents: the one at `keys[i]` is `bits[which[i]]`."""

    keys: Array
    which: Array
    bits: Array

    def counts(self, blocks: Rect, level: int) -> Array:
        """Return the population of each block, as [y, x]. Blocks are no larger than a tile."""
        per_side = SIDE >> level
        tiles = blocks.blocks(LEVEL - level)
        each = _block_counts(self.bits, level)
        grid = np.zeros((tiles.height, per_side, tiles.width, per_side), each.dtype)
        if len(self.keys):
            grid[self.keys[:, 1] - tiles.y, :, self.keys[:, 0] - tiles.x, :] = each[self.which]
        x, y = blocks.x % per_side, blocks.y % per_side
        flat = grid.reshape(tiles.height * per_side, tiles.width * per_side)
        return flat[y : y + blocks.height, x : x + blocks.width]


@dataclass(frozen=True, eq=False)
class Tiles:
    """An immutable set of cells, stored as the tiles that are not empty."""

    keys: Array
    bits: Array

    @classmethod
    def of(cls, keys: Array, bits: Array) -> "Tiles":
        """Make tiles from arrays with distinct keys, leaving out the empty ones."""
        live = bits.any(axis=1)
        return cls(keys[live], bits[live])

    @classmethod
    def from_cells(cls, x: Array, y: Array) -> "Tiles":
        return cls._from_words(x >> LEVEL, y, np.uint64(1) << (x & 63).astype(np.uint64))

    @classmethod
    def from_runs(cls, x: Array, y: Array, length: Array) -> "Tiles":
        """Make tiles from horizontal runs of cells, each from (x, y) rightward."""
        last = x + length - 1
        words = (last >> LEVEL) - (x >> LEVEL) + 1
        column = np.repeat((x >> LEVEL) + words - np.cumsum(words), words) + np.arange(words.sum())
        low = np.maximum(np.repeat(x, words) - (column << LEVEL), 0).astype(np.uint64)
        high = np.maximum((column << LEVEL) + 63 - np.repeat(last, words), 0).astype(np.uint64)
        return cls._from_words(column, np.repeat(y, words), (_FULL << low) & (_FULL >> high))

    @classmethod
    def from_grid(cls, grid: Array) -> "Tiles":
        """Make tiles from booleans indexed [y, x], with [0, 0] at the origin."""
        rows, columns = (-(-side // SIDE) for side in grid.shape)
        packed = np.zeros((rows * SIDE, columns * 8), np.uint8)
        packed[: len(grid), : -(-grid.shape[1] // 8)] = np.packbits(grid, 1, bitorder="little")
        bits = packed.view("<u8").reshape(rows, SIDE, columns).transpose(0, 2, 1)
        y, x = np.divmod(np.arange(rows * columns), max(columns, 1))
        return cls.of(np.column_stack((x, y)), bits.reshape(-1, SIDE))

    @classmethod
    def filling(cls, rect: Rect) -> "Tiles":
        return cls.from_grid(np.ones((rect.height, rect.width), bool)).shifted(rect.x, rect.y)

    @classmethod
    def _from_words(cls, column: Array, y: Array, words: Array) -> "Tiles":
        keys, index = unique_pairs(column, y >> LEVEL)
        memory.require(len(keys) * TILE_BYTES)
        bits = np.zeros((len(keys), SIDE), np.uint64)
        np.bitwise_or.at(bits.reshape(-1), index * SIDE + (y & 63), words)
        return cls(keys, bits)

    @classmethod
    def union(cls, parts: Sequence["Tiles"]) -> "Tiles":
        if len(parts) < 2:
            return parts[0] if parts else EMPTY
        keys, bits, rows = _shared_keys(parts)
        for part, index in zip(parts, rows, strict=True):
            bits[index] |= part.bits
        return cls(keys, bits)

    @property
    def tile_count(self) -> int:
        return len(self.keys)

    @property
    def nbytes(self) -> int:
        return self.keys.nbytes + self.bits.nbytes

    @cached_property
    def population(self) -> int:
        return int(np.bitwise_count(self.bits).sum())

    @cached_property
    def bounds(self) -> Rect | None:
        if not self.tile_count:
            return None
        ends = []
        for end, pick in ((np.min, 0), (np.max, -1)):
            x, y = (int(end(self.keys[:, axis])) for axis in (0, 1))
            columns = np.bitwise_or.reduce(self.bits[self.keys[:, 0] == x], axis=None)
            rows = self.bits[self.keys[:, 1] == y].any(axis=0)
            ends.append(x * SIDE + int(np.flatnonzero(unpacked(np.array([columns])))[pick]))
            ends.append(y * SIDE + int(np.flatnonzero(rows)[pick]))
        return Rect.spanning(*ends)

    def tiles(self) -> "Tiles":
        return self

    def patch(self, tiles: Rect) -> Patch:
        """Return the tiles within a rectangle that is counted in tiles."""
        inside = within(self.keys[:, 0], self.keys[:, 1], tiles)
        keys = self.keys[inside]
        return Patch(keys, np.arange(len(keys)), self.bits[inside])

    def large_counts(self, blocks: Rect, level: int) -> Array:
        """Return the population of each block, as [y, x]. Blocks are larger than a tile."""
        x, y = (self.keys >> min(level - LEVEL, 63)).T
        inside = within(x, y, blocks)
        grid = np.zeros((blocks.height, blocks.width), np.float64)
        if inside.any():
            counts = np.bitwise_count(self.bits).sum(axis=1, dtype=np.float64)[inside]
            np.add.at(grid, (y[inside] - blocks.y, x[inside] - blocks.x), counts)
        return grid

    def edited(self, born: "Tiles", killed: "Tiles") -> "Tiles":
        """Return these cells without `killed`, and then with `born`."""
        keys, bits, (own, on, off) = _shared_keys((self, born, killed))
        bits[own] = self.bits
        bits[off] &= ~killed.bits
        bits[on] |= born.bits
        return Tiles.of(keys, bits)

    def shifted(self, dx: int, dy: int) -> "Tiles":
        (tiles_x, x), (tiles_y, y) = divmod(dx, SIDE), divmod(dy, SIDE)
        moved = Tiles(self.keys + np.array([tiles_x, tiles_y]), self.bits)
        if x:
            east = Tiles.of(moved.keys + np.array([1, 0]), moved.bits >> np.uint64(SIDE - x))
            moved = Tiles.union((Tiles.of(moved.keys, moved.bits << np.uint64(x)), east))
        if y:
            rolled, spilt = np.roll(moved.bits, y, axis=1), np.arange(SIDE) < y
            north = Tiles.of(moved.keys + np.array([0, 1]), rolled * spilt)
            moved = Tiles.union((Tiles.of(moved.keys, rolled * ~spilt), north))
        return moved

    def folded(self, width: int, height: int) -> "Tiles":
        """Return the cells taken modulo the size of a torus."""
        torus = Rect(0, 0, width, height)
        if self.bounds is None or torus.joined(self.bounds) == torus:
            return self
        return Tiles.union([Tiles.from_cells(x % width, y % height) for x, y in self.cells()])

    def cells(self) -> Iterator[tuple[Array, Array]]:
        """Yield the x and y of the live cells, in batches and in no order."""
        for start in range(0, self.tile_count, _BATCH):
            bits = self.bits[start : start + _BATCH].reshape(-1)
            words = np.flatnonzero(bits)
            places = np.flatnonzero(unpacked(bits[words]).view(bool))
            word = words[places >> LEVEL]
            keys = self.keys[start + (word >> LEVEL)]
            yield keys[:, 0] * SIDE + (places & 63), keys[:, 1] * SIDE + (word & 63)

    def runs(self) -> tuple[Array, Array, Array]:
        """Return the x, y and length of the longest runs: top row first, left to right."""
        ends = []
        for beside in (self.bits << np.uint64(1), self.bits >> np.uint64(1)):
            batches = list(Tiles(self.keys, self.bits & ~beside).cells())
            x, y = np.concatenate([np.zeros((2, 0), np.int64), *map(np.array, batches)], axis=1)
            order = np.lexsort((x, -y))
            ends.append((x[order], y[order]))
        (first, y), (last, _) = ends
        gap = np.ones(len(y) + 1, bool)
        gap[1:-1] = (first[1:] != last[:-1] + 1) | (y[1:] != y[:-1])
        return first[gap[:-1]], y[gap[:-1]], last[gap[1:]] - first[gap[:-1]] + 1

    def same(self, other: "Tiles") -> bool:
        if self.tile_count != other.tile_count:
            return False
        mine, theirs = np.lexsort(self.keys.T), np.lexsort(other.keys.T)
        return np.array_equal(self.keys[mine], other.keys[theirs]) and np.array_equal(
            self.bits[mine], other.bits[theirs]
        )


EMPTY = Tiles(np.zeros((0, 2), np.int64), np.zeros((0, SIDE), np.uint64))


def unpacked(words: Array) -> Array:
    """Return the bits of each word along the last axis, lowest first."""
    return np.unpackbits(words.view(np.uint8), axis=-1, bitorder="little")


def within(x: Array, y: Array, rect: Rect) -> Array:
    return (x >= rect.x) & (x <= rect.right) & (y >= rect.y) & (y <= rect.top)


def _shared_keys(parts: Sequence[Tiles]) -> tuple[Array, Array, list[Array]]:
    """Return the keys of all parts, empty tiles for them, and where each part's tiles go."""
    every = np.concatenate([part.keys for part in parts])
    keys, index = unique_pairs(every[:, 0], every[:, 1])
    memory.require(len(keys) * TILE_BYTES)
    starts = np.cumsum([part.tile_count for part in parts[:-1]])
    return keys, np.zeros((len(keys), SIDE), np.uint64), np.split(index, starts)


def _block_counts(bits: Array, level: int) -> Array:
    """Return the population of each block of each tile, as [tile, y, x]."""
    side, per_side = 1 << level, SIDE >> level
    if level == 0:
        return unpacked(bits).reshape(-1, SIDE, SIDE)
    if level >= 3:
        rows = np.bitwise_count(bits.view(f"<u{side // 8}"))
    else:
        masks = np.array([(1 << side) - 1 << at for at in range(0, 8, side)], np.uint8)
        rows = np.stack([np.bitwise_count(bits.view(np.uint8) & mask) for mask in masks], axis=-1)
    return rows.reshape(-1, per_side, side, per_side).sum(axis=2, dtype=np.uint16)
