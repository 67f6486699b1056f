"""Decoding and encoding of RLE's cell data, such as 3o$2bo$bo. Other formats are converted to it.

The two loops run as plain Python for small patterns, so that opening one never waits for numba, and
compiled for large ones.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import accumulate
from typing import Any

import numpy as np

from lifemusic import limits
from lifemusic.errors import InputError
from lifemusic.formats.files import check_size
from lifemusic.life import memory
from lifemusic.life.engine import Body
from lifemusic.life.tiles import LEVEL, SIDE, TILE_BYTES, Patch, Tiles
from lifemusic.runtime.arrays import Array

Block = tuple[bytes, int, int]  # Data made of digits, b, o and $, and the x and y of its top left.

_WORTH_COMPILING = 200_000
_BATCH = 1 << 17
_TILES_AT_ONCE = 512
_REMEDY = "save as macrocell (.mc)"
_FARTHEST = 2 * 10**18
_DEAD, _ALIVE, _ROW, _ZERO, _NINE, _NEWLINE = b"bo$09\n"
_LINE_LENGTH = 70


@cache
def _compiled(function: Callable[..., Any]) -> Callable[..., Any]:
    from lifemusic.runtime.jit import kernel

    return kernel(function)


def _scan(data: Any, at: int, x: int, row: int, runs: Array) -> tuple[int, int, int, int]:
    """Fill the columns of `runs` with x, row and length. Returns where it stopped, and how many it
    found, or -1 if the data goes too far."""
    found = count = 0
    while at < len(data) and found < runs.shape[1]:
        symbol = data[at]
        at += 1
        if _ZERO <= symbol <= _NINE:
            if count > _FARTHEST // 10:
                return at, x, row, -1
            count = 10 * count + (symbol - _ZERO)
            continue
        count = max(count, 1)
        if symbol == _ROW:
            x, row = 0, row + count
        else:
            if symbol == _ALIVE:
                runs[0, found], runs[1, found], runs[2, found] = x, row, count
                found += 1
            x += count
        if x > _FARTHEST + 1 or row > _FARTHEST + 1:
            return at, x, row, -1
        count = 0
    return at, x, row, found


def _batches(blocks: Sequence[Block]) -> Iterator[Array]:
    """Yield the runs of all blocks, as rows of x, y and length."""
    large = sum(len(data) for data, _, _ in blocks) > _WORTH_COMPILING
    scan = _compiled(_scan) if large else _scan
    gathered, size = [], 0
    for data, left, top in blocks:
        at = x = row = 0
        while at < len(data):
            runs = np.empty((3, min(len(data), _BATCH)), np.int64)
            at, x, row, found = scan(
                np.frombuffer(data, np.uint8) if large else data, at, x, row, runs
            )
            if found < 0:
                raise InputError("a count goes past the limit of 10^18 for a coordinate; mend it")
            runs = runs[:, :found]
            runs[0], runs[1] = left + runs[0], top - runs[1]
            gathered.append(runs)
            size += found
            if size >= _BATCH:
                yield np.concatenate(gathered, axis=1)
                gathered, size = [], 0
    if size:
        yield np.concatenate(gathered, axis=1)


def decode(blocks: Sequence[Block]) -> Tiles:
    """Return the cells of some blocks. They are counted first, to refuse too many in time."""
    for cells in accumulate(runs[2].sum(dtype=np.float64) for runs in _batches(blocks)):
        limits.check_listed(int(cells), "use a macrocell file")
    parts = []
    for runs in _batches(blocks):
        parts.append(Tiles.from_runs(*runs))
        memory.require(2 * sum(part.nbytes for part in parts))
    return Tiles.union(parts)


def _emit(xs: Array, rows: Array, lengths: Array, text: Array, cursor: Array) -> int:
    """Add runs to lines of text. Returns its length, or more than fits if it does not.

    `cursor` keeps the length, the start of the line, the x and the row from one call to the next.
    """
    size, line_start, x, row = cursor[0], cursor[1], cursor[2], cursor[3]
    for i in range(len(xs)):
        if rows[i] != row:
            x = 0
        for count, symbol in ((rows[i] - row, _ROW), (xs[i] - x, _DEAD), (lengths[i], _ALIVE)):
            if count == 0:
                continue
            digits, rest = 0, count if count > 1 else 0
            while rest:
                digits, rest = digits + 1, rest // 10
            if size + digits + 2 > len(text):
                return len(text) + 1
            if size + digits + 2 - line_start > _LINE_LENGTH:
                text[size] = _NEWLINE
                size = line_start = size + 1
            for place in range(digits):
                text[size + digits - 1 - place] = _ZERO + count // 10**place % 10
            text[size + digits] = symbol
            size += digits + 1
        x, row = xs[i] + lengths[i], rows[i]
    cursor[0], cursor[1], cursor[2], cursor[3] = size, line_start, x, row
    return int(size)


def encode(body: Body) -> bytes:
    """Return the data for the smallest rectangle that holds the cells.

    They are unpacked a few rows of tiles at a time, and not at all if they cannot fit in a file.
    """
    if body.bounds is None:
        return b""
    check_size(body.tile_count // 2, _REMEDY)
    memory.require(128 * body.tile_count)
    patch, left = body.patch(body.bounds.blocks(LEVEL)), body.bounds.x
    order = np.argsort(-patch.keys[:, 1])
    patch = Patch(patch.keys[order], patch.which[order], patch.bits)
    bands = np.flatnonzero(np.r_[True, patch.keys[1:, 1] != patch.keys[:-1, 1]])
    least = _least_size(patch, bands, left)
    check_size(least, _REMEDY)

    text, cursor = (
        np.empty(min(64 * body.population, limits.FILE_BYTES), np.uint8),
        np.zeros(4, np.int64),
    )
    is_large = least > _WORTH_COMPILING // 5 or body.tile_count > _TILES_AT_ONCE
    emit = _compiled(_emit) if is_large else _emit
    cuts = bands[np.unique(bands // _TILES_AT_ONCE, return_index=True)[1][1:]]
    for keys, which in zip(np.split(patch.keys, cuts), np.split(patch.which, cuts), strict=True):
        memory.require(2 * len(keys) * TILE_BYTES)
        x, y, length = Tiles(keys, patch.bits[which]).runs()
        check_size(emit(x - left, body.bounds.top - y, length, text, cursor) + 1000, _REMEDY)
    return text[: cursor[0]].tobytes()


def _least_size(patch: Patch, bands: Array, left: int) -> int:
    """Return a lower bound on the data's size. `bands` is where each row of tiles starts.

    A run that starts within a tile takes two letters, and a row takes the digits of its indent.
    """
    starts = np.bitwise_count((patch.bits >> np.uint64(1)) & ~patch.bits).sum(
        axis=1, dtype=np.int64
    )
    rows = np.maximum.reduceat(np.count_nonzero(patch.bits, axis=1)[patch.which], bands)
    indents = np.minimum.reduceat(patch.keys[:, 0], bands) * SIDE - left
    digits = np.searchsorted(np.r_[2, 10 ** np.arange(1, 19, dtype=np.int64)], indents, "right")
    return int(2 * starts[patch.which].sum() - 1 + (rows * digits).sum())


def load_kernels() -> None:
    none = np.zeros(0, np.int64)
    _compiled(_scan)(np.frombuffer(b"", np.uint8), 0, 0, 0, np.zeros((3, 0), np.int64))
    _compiled(_emit)(none, none, none, np.zeros(0, np.uint8), np.zeros(4, np.int64))
