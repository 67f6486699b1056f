"""Steps a small world with NumPy alone, while the tile engine is being compiled.

A cell is one integer: its row times `_ROW` plus its column, counted from a corner below and left of
all that the world can reach. Each live cell gives every neighbour one bit, and itself a ninth. So
the sum at a cell is the shape of its neighbourhood, and the rule's table says whether it lives.
"""

from functools import lru_cache

import numpy as np

from lifemusic.life import hensel
from lifemusic.life.geometry import Rect
from lifemusic.life.rule import Rule
from lifemusic.life.tiles import Tiles
from lifemusic.runtime.arrays import Array

_MOST_CELLS, _MOST_GENERATIONS = 10_000, 1000
_ROW = 1 << 31
_ORIGIN = Rect(0, 0, 1, 1)
_DX = np.array([("E" in way) - ("W" in way) for way in (*hensel.COMPASS, "")])[:, None]
_DY = np.array([("N" in way) - ("S" in way) for way in (*hensel.COMPASS, "")])[:, None]
_BITS = 1 << np.arange(9)


def suits(tiles: Tiles, rule: Rule, generations: int) -> bool:
    """Return whether a job is small enough to be done here."""
    if generations > _MOST_GENERATIONS or tiles.population > _MOST_CELLS:
        return False
    bounds = tiles.bounds or _ORIGIN
    return max(rule.wrap or (bounds.width, bounds.height)) < _ROW // 2


@lru_cache(8)
def _table(births: int, survivals: int) -> Array:
    lives = np.zeros(512, bool)
    lives[[*hensel.rings(births), *(256 + ring for ring in hensel.rings(survivals))]] = True
    return lives


def _stepped(cells: Array, rule: Rule) -> Array:
    y, x = np.divmod(cells, _ROW)
    x, y = x - _DX, y - _DY
    if rule.wrap:
        x, y = x % rule.wrap[0], y % rule.wrap[1]
    near, index = np.unique((y * _ROW + x).ravel(), return_inverse=True)
    shapes = np.bincount(index, _BITS.repeat(len(cells))).astype(np.int64)
    return near[_table(rule.births, rule.survivals)[shapes]]


def advance(
    tiles: Tiles, rule: Rule, generations: int, held: Tiles, history: tuple[Array, Array]
) -> tuple[Tiles, int]:
    """Return the later cells and the generations done, which are fewer if the world grows large.

    `history` is the keys of some tiles, and frames that get their lowest rows in each generation.
    """
    reach = _ORIGIN if rule.wrap else (tiles.bounds or _ORIGIN).grown(generations)
    left, bottom = reach.x, reach.y

    def numbered(some: Tiles) -> Array:
        batches = [(y - bottom) * _ROW + (x - left) for x, y in some.cells()]
        return np.concatenate([np.zeros(0, np.int64), *batches])

    def tiled(cells: Array) -> Tiles:
        return Tiles.from_cells(cells % _ROW + left, cells // _ROW + bottom)

    lived, kept = [numbered(tiles)], numbered(held)
    while len(lived) <= generations and len(lived[-1]) <= _MOST_CELLS:
        cells = _stepped(lived[-1], rule)
        lived.append(np.union1d(cells, kept) if len(kept) else cells)
    watched, frames = history
    for frame, cells in zip(frames, lived, strict=False):
        now = tiled(cells)
        wanted, found = np.nonzero((watched[:, None] == now.keys).all(axis=2))
        frame[wanted] = now.bits[found, : frame.shape[1]]
    return tiled(lived[-1]), len(lived) - 1
