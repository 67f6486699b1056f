"""NumPy helpers: aligned allocation and distinct pairs."""

import math
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

Array: TypeAlias = NDArray[Any]
_HUGE_PAGE = 1 << 21


def aligned_zeros(shape: tuple[int, ...], dtype: DTypeLike) -> Array:
    """Return zeros that start on a cache line, so that no vector load straddles two."""
    return _aligned(np.zeros, shape, dtype, 64)


def in_huge_pages(shape: tuple[int, ...], dtype: DTypeLike) -> Array:
    """Return an uninitialised array for random access. A large one is aligned to huge pages."""
    is_large = math.prod(shape) * np.dtype(dtype).itemsize >= _HUGE_PAGE // 4
    return _aligned(np.empty, shape, dtype, _HUGE_PAGE if is_large else 64)


def _aligned(
    make: Callable[..., Array], shape: tuple[int, ...], dtype: DTypeLike, unit: int
) -> Array:
    size = math.prod(shape) * np.dtype(dtype).itemsize
    raw = make(-(-size // unit) * unit + 2 * unit, np.uint8)
    start = -raw.__array_interface__["data"][0] % unit
    return raw[start : start + size].view(dtype).reshape(shape)


def unique_pairs(x: Array, y: Array) -> tuple[Array, Array]:
    """Return the distinct (x, y) pairs, sorted by y and then x, and the row of each input pair."""
    if len(x) == 0:
        return np.zeros((0, 2), np.int64), np.zeros(0, np.int64)
    left, bottom = int(x.min()), int(y.min())
    width, height = int(x.max()) - left + 1, int(y.max()) - bottom + 1
    if width * height <= 4 * len(x):  # Dense enough to count off on a grid, with no sorting.
        place = (y - bottom) * width + (x - left)
        used = np.zeros(width * height, bool)
        used[place] = True
        rows, columns = np.divmod(np.flatnonzero(used), width)
        return np.column_stack((columns + left, rows + bottom)), (np.cumsum(used) - 1)[place]
    order = np.lexsort((x, y))
    x, y = x[order], y[order]
    first = np.concatenate(([True], (x[1:] != x[:-1]) | (y[1:] != y[:-1])))
    index = np.empty(len(x), np.int64)
    index[order] = np.cumsum(first) - 1
    return np.column_stack((x[first], y[first])), index
