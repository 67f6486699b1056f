"""Between RLE's cell data, such as 3o$2bo$bo, and runs of cells. Other formats are read as this.

The two loops run as plain Python for small patterns, so that opening one never waits for numba,
and compiled for large ones.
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
from lifemusic.life.tiles import Runs, Tiles
from lifemusic.runtime.arrays import Array

Block = tuple[bytes, int, int]  # Data made of digits, b, o and $, and the x and y of its top left.

_WORTH_COMPILING = 200_000
_BATCH = 1 << 17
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
    """The first pass only counts, so that too many cells are refused before any is stored."""
    for cells in accumulate(runs[2].sum(dtype=np.float64) for runs in _batches(blocks)):
        limits.check_listed(int(cells), "use a macrocell file")
    parts = []
    for runs in _batches(blocks):
        parts.append(Tiles.from_runs(Runs(*runs)))
        memory.require(2 * sum(part.nbytes for part in parts))
    return Tiles.union(parts)


def _spell(xs: Array, rows: Array, lengths: Array, text: Array) -> int:
    """Write runs as lines of text. Returns its length, or more than fits if it does not."""
    size = line_start = x = row = 0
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
    return size


def encode(tiles: Tiles) -> bytes:
    """Return the data for the smallest rectangle that holds the cells."""
    if tiles.bounds is None:
        return b""
    x, y, length = tiles.runs()
    text = np.empty(min(64 * len(x), limits.FILE_BYTES), np.uint8)
    spell = _compiled(_spell) if len(x) > _WORTH_COMPILING // 10 else _spell
    size = spell(x - tiles.bounds.x, tiles.bounds.top - y, length, text)
    check_size(size + 1000, "save as macrocell (.mc)")
    return text[:size].tobytes()


def load_kernels() -> None:
    none = np.zeros(0, np.int64)
    _compiled(_scan)(np.frombuffer(b"", np.uint8), 0, 0, 0, np.zeros((3, 0), np.int64))
    _compiled(_spell)(none, none, none, np.zeros(0, np.uint8))
