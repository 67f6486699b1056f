"""From any pattern to a small world that stays lively, and that is still made of that pattern."""

import zlib
from collections.abc import Iterator
from itertools import count

import numpy as np

from lifemusic.errors import InputError
from lifemusic.life.geometry import Rect
from lifemusic.life.soup import random_words
from lifemusic.life.tiles import Tiles
from lifemusic.life.universe import Universe
from lifemusic.music.follow import followed
from lifemusic.runtime.arrays import Array

GENERATIONS = 160
_ENOUGH = 100  # Different generations with enough cells for a tune.
_FEWEST_CELLS = 0.12
_ATTEMPTS = 240


def doodle_of(universe: Universe, strip: Rect) -> Array:
    """Return the pattern as it lies in a strip's frame: where it was drawn, if that is inside.

    One that is a little larger is folded in. Of a much larger one, a busy part is taken.
    """
    bounds = universe.bounds
    if bounds is None:
        raise InputError("there are no cells to compose from; draw a few first")
    if strip.joined(bounds) == strip:
        return universe.grid(strip)
    if bounds.width > 4 * strip.width or bounds.height > 4 * strip.height:
        return universe.grid(followed(universe, strip))
    grid, (y, x) = np.zeros((strip.height, strip.width), bool), universe.grid(bounds).nonzero()
    y, x = y + (strip.height - bounds.height) // 2, x + (strip.width - bounds.width) // 2
    grid[y % strip.height, x % strip.width] = True
    return grid


def dice(doodle: Array, seed: int) -> Iterator[int]:
    """Yield the numbers that every choice is drawn from. They depend on every cell."""
    start = zlib.crc32(np.packbits(doodle).tobytes()) << 31 ^ seed
    for batch in count():
        yield from (random_words(start, 256, 256 * batch) >> np.uint64(16)).tolist()


def lively_world(doodle: Array, like: Universe, rolls: Iterator[int]) -> tuple[Universe, Array]:
    """Return the doodle on a torus of its own size, and its generations as [generation, y, x].

    If it would soon die or settle there, turned copies of it are added around it. A crowded one is
    thinned. If nothing else helps, it is held alive.
    """
    height, width = doodle.shape
    rule, best = like.rule.wrapped((width, height)), None
    for attempt in range(_ATTEMPTS):
        cells = doodle.copy()
        for _ in range(min((attempt + 7) // 8 * max(6 // int(doodle.sum()), 1), 60)):
            copy = doodle[:: (-1) ** next(rolls), :: (-1) ** next(rolls)]
            cells |= np.roll(copy, (next(rolls) % height, next(rolls) % width), (0, 1))
        if cells.mean() > 0.55 and attempt:  # It would die of crowding.
            cells &= np.array([next(rolls) % 2 for _ in range(cells.size)], bool).reshape(
                cells.shape
            )
        world = Universe(Tiles.from_grid(cells)).under(rule)
        if attempt >= _ATTEMPTS - 8:
            world = world.pinned(Tiles.from_grid(doodle))
        (history,), _ = world.recorded([Rect(0, 0, width, height)], GENERATIONS - 1)
        full = history[history.mean(axis=(1, 2)) >= _FEWEST_CELLS]
        score = len({each.tobytes() for each in full}), int(history.any(axis=(1, 2)).sum())
        if best is None or score > best[0]:
            best = score, world, history
        if score[0] >= _ENOUGH - attempt // 4 or (attempt == 0 and score[0] >= _ENOUGH // 2):
            break
    assert best
    return best[1], best[2]
