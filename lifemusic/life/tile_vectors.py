"""Vector instructions for the tile kernel: stepping, copying and comparing tiles."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types

from lifemusic.life import vectors
from lifemusic.life.vectors import Bits, Memory, Row, Sum, added, shifted, with_sides
from lifemusic.runtime.arrays import Array
from lifemusic.runtime.native import I64, intrinsic

_TILE = ir.VectorType(I64, 64)


def interleaved_order() -> Array:
    """Return the word that holds each row of an interleaved tile."""
    return np.arange(64, dtype=np.uint8).reshape(-1, vectors.lane_count()).T.ravel()


@intrinsic()
def step_conway_tile(builder: Any, old: Any, new: Any, near: Any) -> None:
    """Step the middle one of the 3×3 tiles `near`, listed from the south-west, into `new`.

    The rule is Conway's, and the rows are interleaved.
    """
    old, new, lanes = Memory(builder, old, 64), Memory(builder, new, 64), vectors.lane_count()
    bands, kind = 64 // lanes, ir.VectorType(I64, lanes)

    def across(west: Bits, middle: Bits, east: Bits) -> Sum:
        return added(middle, middle << 1 | west >> 63, middle >> 1 | east << 63)

    def counts(band: int) -> Sum:
        return across(*(old.load(tile, band * lanes, kind) for tile in near[3:6]))

    def joined(band: Sum, order: range | list[int], tiles: list[Any], word: int) -> Sum:
        ones, twos = across(*(old.word(tile, I64(word)) for tile in tiles))
        return band[0].rows(order, ones), band[1].rows(order, twos)

    first, last = counts(0), counts(bands - 1)
    below, lower = joined(last, [lanes, *range(lanes - 1)], near[:3], 63), first
    for band in range(0, bands, 2):
        if band + 2 < bands:
            upper, above = counts(band + 1), counts(band + 2)
        else:
            upper, above = last, joined(first, range(1, lanes + 1), near[6:], 0)
        pair = {
            word: vectors.next_by_conway(old.load(near[4], word, kind), lower, upper, third)
            for word, third in ((band * lanes, below), ((band + 1) * lanes, above))
        }
        for word, after in pair.items():
            new.store(near[4], word, after)
        below, lower = upper, above


@intrinsic()
@vectors.or_stepper(0)
def step_any_tile(builder: Any, old: Any, new: Any, near: Any, edges: Any, rule: Any) -> None:
    """Step a tile under any rule. It may be cut by a torus's seam. Its rows are interleaved for an
    isotropic rule, and otherwise in order.

    `edges` is this tile's last column and row, its west neighbour's last column, and its south
    neighbour's last row.
    """
    old, new, lanes = Memory(builder, old, 64), Memory(builder, new, 64), vectors.lane_count()
    band = ir.VectorType(I64, lanes)
    last_x, last_y, west_last_x, south_last_y = (Bits(builder, each) for each in edges)

    def band_at(row: int) -> Row:
        return with_sides((old.load(tile, row, band) for tile in near[3:6]), last_x, west_last_x)

    def edge(tiles: list[Any], row: Any) -> Sum:
        ones, twos = added(
            *with_sides((old.word(tile, row) for tile in tiles), last_x, west_last_x)
        )
        return Bits(builder, band(None)) | ones, Bits(builder, band(None)) | twos

    lower, north = edge(near[:3], south_last_y.value), edge(near[6:], I64(0))
    cells = band_at(0)
    sums = added(*cells)
    for row in range(0, 64, lanes):
        coming = band_at(row + lanes) if row + lanes < 64 else cells
        upper = added(*coming) if row + lanes < 64 else north
        below, above = shifted(lower, sums, lanes - 1), shifted(sums, upper, 1)
        top = last_y.apply("sub", row)
        above = above[0].from_row(top, north[0]), above[1].from_row(top, north[1])
        after = vectors.next_by_rule(cells, below, above, Bits(builder, rule))
        after &= Bits(builder, I64(-1)) >> (last_x ^ 63)
        new.store(near[4], row, after.from_row(top.apply("add", 1), 0))
        lower, cells, sums = sums, coming, upper


@intrinsic()
def copy_tile(builder: Any, tiles: Any, tile: Any, copy: Any) -> None:
    """Copy a tile into an array of 64 words."""
    Memory(builder, copy, 64).store(I64(0), 0, Memory(builder, tiles, 64).load(tile, 0, _TILE))


@intrinsic(types.uint64)
def changed_columns(builder: Any, tiles: Any, tile: Any, copy: Any) -> Any:
    """Return the columns in which a tile differs from a copy."""
    after, before = Memory(builder, tiles, 64), Memory(builder, copy, 64)
    return (after.load(tile, 0, _TILE) ^ before.load(I64(0), 0, _TILE)).merged()
