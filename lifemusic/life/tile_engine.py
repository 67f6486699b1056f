"""The tile engine: steps every generation, at a cost that follows the active area.

A large and busy world is cut into regions, which advance up to 64 generations each on their own.
So a region stays in the cache for all of those, and threads meet only once in that time.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from lifemusic.life import cell_stepper, memory, regions
from lifemusic.life.regions import Region
from lifemusic.life.rule import CONWAY, Rule
from lifemusic.life.tiles import EMPTY, SIDE, TILE_BYTES, Tiles
from lifemusic.runtime import compiling, cores
from lifemusic.runtime.arrays import Array, aligned_zeros

BUDGET = 1_000_000  # Tile steps between chances to report and cancel: some tens of milliseconds.
_WORKING_BYTES = 3 * TILE_BYTES + 160  # For each tile: two buffers, the result and the links.
_REGION_TILES = 800  # About as many as stay in a core's cache.
_THREAD_TILES = 200  # The fewest active tiles that are worth a thread. Other rules need half.
_NO_HISTORY = np.zeros((0, 2), np.int64), np.zeros((0, 0, 0), np.uint64)


class Batch(NamedTuple):
    """The result of one run of the kernel over some generations. Work counts tile steps."""

    tiles: Tiles
    generations: int
    work: int
    work_per_generation: int

    @classmethod
    def at_start(cls, tiles: Tiles) -> "Batch":
        """Return a batch of no generations, in which all tiles count as active."""
        return cls(tiles, 0, 0, tiles.tile_count)


def fits(tile_count: int) -> bool:
    """Return whether this many tiles, and the empty ones around them, fit in the memory limit."""
    return 2 * tile_count * _WORKING_BYTES <= memory.limit_bytes()


def run_batch(
    tiles: Tiles,
    rule: Rule,
    generations: int,
    budget: int,
    held: Tiles = EMPTY,
    seen: Tiles = EMPTY,
    history: tuple[Array, Array] = _NO_HISTORY,
    region: Region | None = None,
) -> Batch:
    """Advance by at least one generation and at most `generations`, on this thread.

    With a `region`, only its tiles are taken, and the last generation drops its margin.
    """
    if compiling.engine_pending and not region and cell_stepper.suits(tiles, rule, generations):
        tiles, done = cell_stepper.advance(tiles, rule, generations, held, history)
        return Batch(tiles, done, done * tiles.tile_count, tiles.tile_count)
    from lifemusic.life import tile_kernel

    taken = region.tiles if region else np.arange(tiles.tile_count)
    count = len(taken) + 1
    most = memory.limit_bytes() // _WORKING_BYTES
    fence = left, bottom, right, top = region.fence if region else regions.EVERYWHERE
    fenced = (right - left + 1) * (top - bottom + 1)
    room = min(2 * count + min(8 + generations, 200), fenced + 1, most)
    _free_idle_store(room)
    held_rows = (
        np.concatenate((np.zeros((1, 2), np.int64), held.keys)),
        np.concatenate((np.zeros((1, SIDE), np.uint64), held.bits)),
    )
    while room >= count:
        keys = np.empty((room, 2), np.int64)
        keys[1:count] = tiles.keys.take(taken, axis=0)
        buffers = aligned_zeros((2, room, SIDE), np.uint64)
        store = (
            keys,
            buffers,
            np.zeros((room, tile_kernel.LINK_COLUMNS), np.int64),
            np.zeros(2 << room.bit_length(), np.int32),
            np.empty((2, room), np.int64),
            np.zeros(SIDE, np.uint64),
        )
        done, alive, work, pace = tile_kernel.run(
            (np.ascontiguousarray(tiles.bits), taken),
            store,
            (rule.code, *(rule.wrap or (0, 0))),
            tile_kernel.plan(rule),
            fence,
            held_rows,
            (np.ascontiguousarray(seen.keys), seen.bits),
            history,
            generations,
            max(budget, 8 * count),
        )
        if done:
            keys, bits = keys[:alive], buffers[1 - done % 2, :alive]
            kept = np.arange(alive)
            if region and done == generations:
                kept = kept[region.owns(keys)]
            return Batch(Tiles(keys.take(kept, axis=0), bits.take(kept, axis=0)), done, work, pace)
        if room == most:
            break
        room = min(2 * room, most)
    raise memory.MemoryLimitError


def _free_idle_store(room: int) -> None:
    """Drop HashLife's idle store before a large job, as both count toward the same limit."""
    if room * _WORKING_BYTES > memory.limit_bytes() // 16:
        from lifemusic.life import hashlife

        hashlife.forget()


def next_batch(
    last: Batch,
    rule: Rule,
    generations: int,
    budget: int,
    pause: Callable[[], None],
    held: Tiles = EMPTY,
    seen: Tiles = EMPTY,
) -> Batch:
    """Return the next batch, by regions if that pays. `pause` is called often, and may raise."""
    tiles, pace = last.tiles, last.work_per_generation
    is_conway = (rule.births, rule.survivals) == (CONWAY.births, CONWAY.survivals)
    shares = pace * (1 if is_conway else 2) // _THREAD_TILES
    threads = min(cores.usable(), shares) if shares > 1 else 1
    # Regions are set up anew for each batch, which pays only where much is going on.
    busy = pace * min(generations, SIDE) >= 8 * tiles.tile_count
    if not busy or (threads == 1 and pace < 2 * _REGION_TILES) or not fits(tiles.tile_count):
        return run_batch(tiles, rule, generations, budget, held, seen)
    _free_idle_store(2 * tiles.tile_count)
    generations = min(generations, SIDE)
    count = threads * -(-tiles.tile_count // (threads * _REGION_TILES))
    jobs = [
        partial(_run_region, tiles, rule, generations, held, region)
        for region in regions.divided(tiles.keys, count, rule.wrap)
    ]
    parts, _, works, paces = zip(*cores.shared(jobs, threads, pause), strict=True)
    keys, bits = np.concatenate([p.keys for p in parts]), np.concatenate([p.bits for p in parts])
    return Batch(Tiles(keys, bits), generations, sum(works), sum(paces))


def _run_region(tiles: Tiles, rule: Rule, generations: int, held: Tiles, region: Region) -> Batch:
    done = work = pace = 0
    while done < generations:
        tiles, more, spent, pace = run_batch(
            tiles, rule, generations - done, BUDGET, held, region=region
        )
        done, work = done + more, work + spent
        region = region._replace(tiles=np.arange(tiles.tile_count))
    return Batch(tiles, done, work, pace)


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
    batch = Batch.at_start(tiles)

    def pause() -> None:
        report(generations - left)

    while left:
        step = left if period else min(left, interval - since)
        batch = next_batch(batch, rule, step, BUDGET, pause, held, EMPTY if period else seen)
        tiles, done = batch.tiles, batch.generations
        left -= done
        since += done
        if period is None and tiles.same(seen):
            period = since
            left %= period
        elif since == interval:
            seen, since, interval = tiles, 0, 2 * interval
        pause()
    return tiles, period
