"""Lines and turned patterns, for drawing and stamping."""

from lifemusic import limits
from lifemusic.life.geometry import Cell
from lifemusic.life.tiles import Tiles
from lifemusic.life.universe import Universe


def line(start: Cell, end: Cell) -> list[Cell]:
    """Return the cells from one to another, with no gaps."""
    dx, dy = end[0] - start[0], end[1] - start[1]
    steps = max(abs(dx), abs(dy), 1)

    def along(distance: int, i: int) -> int:
        return (2 * i * distance + steps) // (2 * steps)

    return [(start[0] + along(dx, i), start[1] + along(dy, i)) for i in range(steps + 1)]


def turned(universe: Universe, flip: bool = False) -> Universe:
    """Return a pattern a quarter turn clockwise, or mirrored left to right."""
    limits.check_listed(universe.body.population, "a pattern this large cannot be turned")
    batches = universe.at(0, 0).placed().cells()
    parts = [Tiles.from_cells(-x, y) if flip else Tiles.from_cells(y, -x) for x, y in batches]
    return Universe(Tiles.union(parts)).at(0, 0)
