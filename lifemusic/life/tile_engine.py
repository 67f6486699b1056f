"""The tile engine: steps every generation, at a cost that follows the active area."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from lifemusic.life import memory
from lifemusic.life.rule import Rule
from lifemusic.life.tiles import EMPTY, SIDE, TILE_BYTES, Tiles
from lifemusic.runtime.arrays import Array, aligned_zeros

BUDGET = 1_000_000  # Tile steps between chances to report and cancel: some tens of milliseconds.
_WORKING_BYTES = 3 * TILE_BYTES + 160  # For each tile: two buffers, the result and the links.
_NO_HISTORY = np.zeros((0, 2), np.int64), np.zeros((0, 0, 0), np.uint64)


class Batch(NamedTuple):
    """What one call of the kernel did. Work is counted in tile steps."""

    tiles: Tiles
    generations: int
    work: int
    work_per_generation: int


def fits(tile_count: int) -> bool:
    """Say whether this many tiles, and the empty ones around them, fit in the memory limit."""
    return 2 * tile_count * _WORKING_BYTES <= memory.limit_bytes()


def run_batch(
    tiles: Tiles,
    rule: Rule,
    generations: int,
    budget: int,
    held: Tiles = EMPTY,
    seen: Tiles = EMPTY,
    history: tuple[Array, Array] = _NO_HISTORY,
) -> Batch:
    """Advance by at least one generation and at most `generations`."""
    from lifemusic.life import hashlife, tile_kernel

    count = tiles.tile_count + 1
    most = memory.limit_bytes() // _WORKING_BYTES
    room = min(2 * count + min(8 + generations, 200), most)
    if room > most // 16:  # HashLife's idle store counts toward the same limit.
        hashlife.forget()
    held_rows = (
        np.concatenate((np.zeros((1, 2), np.int64), held.keys)),
        np.concatenate((np.zeros((1, SIDE), np.uint64), held.bits)),
    )
    while room >= count:
        keys = np.empty((room, 2), np.int64)
        buffers = aligned_zeros((2, room, SIDE), np.uint64)
        keys[1:count], buffers[0, 1:count] = tiles.keys, tiles.bits
        done, used, work, pace = tile_kernel.run(
            keys,
            buffers,
            count,
            np.zeros((room, tile_kernel.LINK_COLUMNS), np.int64),
            np.zeros(2 << room.bit_length(), np.int32),
            np.empty((2, room), np.int64),
            (rule.code, *(rule.wrap or (0, 0))),
            held_rows,
            (np.ascontiguousarray(seen.keys), seen.bits),
            history,
            generations,
            max(budget, 8 * count),
        )
        if done:
            return Batch(Tiles.of(keys[1:used], buffers[done % 2, 1:used]), done, work, pace)
        if room == most:
            break
        room = min(2 * room, most)
    raise memory.MemoryLimitError


def recorded(
    tiles: Tiles, rule: Rule, held: Tiles, watched: Array, rows: int, generations: int
) -> tuple[Array, Tiles]:
    """Advance, keeping the lowest rows of the tiles whose keys are watched.

    Returns those rows as [generation, tile, row], from now to the end, and the last cells.
    """
    frames, done = np.zeros((generations + 1, len(watched), rows), np.uint64), 0
    while done < generations:
        history = np.ascontiguousarray(watched), frames[done:]
        tiles, more, _, _ = run_batch(
            tiles, rule, generations - done, BUDGET, held, history=history
        )
        done += more
    return frames, tiles


def advance_to_cycle(
    tiles: Tiles,
    rule: Rule,
    held: Tiles,
    generations: int,
    period: int | None,
    report: Callable[[int], None],
) -> tuple[Tiles, int | None]:
    """Advance a world that HashLife cannot run, skipping whole cycles once one is found.

    Returns the tiles, and their period if it is known. This is Brent's method: each generation is
    compared with a saved one, which is replaced at intervals that double.
    """
    left = generations % period if period else generations
    seen, since, interval = tiles, 0, 256
    while left:
        step = left if period else min(left, interval - since)
        tiles, done, _, _ = run_batch(tiles, rule, step, BUDGET, held, EMPTY if period else seen)
        left -= done
        since += done
        if period is None and tiles.same(seen):
            period = since
            left %= period
        elif since == interval:
            seen, since, interval = tiles, 0, 2 * interval
        report(generations - left)
    return tiles, period
