"""Reading a drawing: its upper outline, and a second line under that if it has one."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import cycle, product
from typing import NamedTuple

import numpy as np

from lifemusic.errors import InputError
from lifemusic.life.universe import Universe
from lifemusic.runtime.arrays import Array

_LARGEST = 512  # A side, in cells. A larger pattern is looked at in blocks.
_MOTIF_WIDTH, _MOTIF_HEIGHT, _CARRIED_WIDTH = 4, 16, 20
_SEQUENCE = (1, 2, 3, 1, 0)  # The rows by which a motif that Life does not change is repeated.
_THIN = 8  # A drawing of lines has at most this many cells to a column.
_SPECK = 2
_MOST_RESTS = 0.5


class Outline(NamedTuple):
    """A height for each column, in rows, with NaN in a gap. Its first and last are no gaps."""

    top: Array
    lower: Array | None = None


def outline_of(universe: Universe) -> Outline:
    if (bounds := universe.bounds) is None:
        raise InputError("there are no cells to compose from; draw a few first")
    floor = bounds.y if abs(bounds.y) <= _MOTIF_HEIGHT else 0
    if bounds.width <= _MOTIF_WIDTH and bounds.height <= _MOTIF_HEIGHT:
        return _trimmed(_carried_on(universe) + floor, None)
    level = ((max(bounds.width, bounds.height) - 1) // _LARGEST).bit_length()
    cells = universe.density(bounds, level)[1] > 0
    if cells.sum() > _THIN * cells.shape[1]:
        return _trimmed(_top(cells) + floor, None)
    upper, lower = _lines(cells)
    return _trimmed(_top(upper) + floor, _top(lower) + floor if lower.any() else None)


def _top(cells: Array) -> Array:
    return np.where(cells.any(axis=0), len(cells) - 1 - cells[::-1].argmax(axis=0), np.nan)


def _carried_on(universe: Universe) -> Array:
    """Return a small pattern and its next generations, one after another, as one line.

    An outline would be nearly flat, so a column's height is that of its top plus its bottom.
    """
    first = now = universe.under(universe.rule.wrapped(None)).at(0, 0)
    tops, seen, lifts = list[Array](), list[Universe](), cycle(_SEQUENCE)
    while sum(map(len, tops)) < _CARRIED_WIDTH:
        if now.bounds is None or any(map(now.same, seen)):
            now = first.moved(0, next(lifts))
        assert now.bounds
        cells = now.grid(now.bounds)
        tops.append(_top(cells) + len(cells) - 1 - _top(cells[::-1]) + 2 * now.bounds.y)
        seen.append(now)
        now = replace(now, period=None).advanced(1, lambda _: None)
    return np.concatenate(tops)


def _lines(cells: Array) -> tuple[Array, Array]:
    """Return the cells of the upper line, and those of any long line that lies under it."""
    upper, lower = np.zeros_like(cells), np.zeros_like(cells)
    groups = sorted(_groups(cells), key=len, reverse=True)
    tops = _top(cells)
    for group in groups:
        y, x = np.array(group).T
        columns = np.unique(x)
        is_under = len(np.unique(x[y == tops[x]])) < len(columns) / 2
        if is_under and len(columns) >= max(cells.shape[1] / 4, _MOTIF_WIDTH):
            lower[y, x] = True
        elif len(group) > _SPECK or len(groups[0]) <= 2 * _SPECK or not upper[:, x].any():
            upper[y, x] = True  # But not a speck beside a line.
    return (upper, lower) if upper.any() else (cells, np.zeros_like(cells))


def _groups(cells: Array) -> Iterator[list[tuple[int, int]]]:
    """Yield the connected components of a grid, as rows and columns."""
    left = dict.fromkeys((y, x) for y, x in np.argwhere(cells).tolist())
    while left:
        group = [left.popitem()[0]]
        for y, x in group:
            for near in product((y - 1, y, y + 1), (x - 1, x, x + 1)):
                if near in left:
                    del left[near]
                    group.append(near)
        yield group


def _trimmed(top: Array, lower: Array | None) -> Outline:
    """Drop the gaps at the ends, and shorten the others alike if they are most of the line."""
    drawn = np.flatnonzero(~np.isnan(top))
    gaps = np.diff(drawn) - 1
    share = min(_MOST_RESTS / (1 - _MOST_RESTS) * len(drawn) / max(gaps.sum(), 1), 1)
    lengths = [*(1 + np.round(gaps * share).astype(int)), 1]
    kept = np.concatenate([np.arange(x, x + n) for x, n in zip(drawn, lengths, strict=True)])
    has_lower = lower is not None and not np.isnan(lower[kept]).all()
    return Outline(top[kept], lower[kept] if lower is not None and has_lower else None)


def filled(heights: Array) -> Array:
    """Return a line with its gaps bridged."""
    drawn = np.flatnonzero(~np.isnan(heights))
    return np.interp(np.arange(len(heights)), drawn, heights[drawn])


def stretched(heights: Array, columns: int) -> Array:
    """Return a line as wide as some columns, with its gaps."""
    places = (np.arange(columns) + 0.5) * len(heights) / columns
    line = np.interp(places - 0.5, np.arange(len(heights)), filled(heights))
    is_gap = np.isnan(heights[places.astype(int)])
    is_gap[[0, -1]] = np.isnan(heights[[0, -1]])
    return np.where(is_gap, np.nan, line)
