"""A world's cells with their position and rule, and the operations that read and edit them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from lifemusic import limits
from lifemusic.errors import InputError
from lifemusic.life import engine, tile_engine
from lifemusic.life.engine import Body
from lifemusic.life.geometry import Cell, Rect
from lifemusic.life.rule import CONWAY, Rule
from lifemusic.life.tiles import EMPTY, LEVEL, SIDE, Tiles, unpacked
from lifemusic.life.tree import Tree
from lifemusic.runtime.arrays import Array
from lifemusic.values import native


@dataclass(frozen=True, eq=False)
class Universe:
    """Tiles or a tree, with its own origin at (x, y), so that moving a huge pattern is free.

    On a torus the body is tiles within the torus, and its origin is (0, 0).
    """

    body: Body = EMPTY
    x: int = 0
    y: int = 0
    rule: Rule = CONWAY
    held: Tiles = EMPTY
    """The cells that stay alive whatever the rule says, relative to the body's origin."""
    period: int | None = None
    """A number of generations after which these very cells return, once that is known."""

    @property
    def bounds(self) -> Rect | None:
        bounds = self.body.bounds
        return bounds and bounds.moved(self.x, self.y)

    def grid(self, rect: Rect) -> Array:
        """Return which cells of a rectangle are alive, as booleans indexed [y, x]."""
        inner = rect.moved(-self.x, -self.y)
        return self.body.patch(inner.blocks(LEVEL)).counts(inner, 0).view(bool)

    def density(self, rect: Rect, level: int) -> tuple[Rect, Array]:
        """Count the cells in blocks of 2**level a side that cover `rect`.

        Returns the cells that those blocks cover, and the counts indexed [y, x].
        """
        blocks = rect.moved(-self.x, -self.y).blocks(level)
        if level <= LEVEL:
            counts = self.body.patch(blocks.blocks(LEVEL - level)).counts(blocks, level)
        else:
            counts = self.body.large_counts(blocks, level)
        return blocks.cells(level).moved(self.x, self.y), counts

    def placed(self) -> Tiles:
        """Return the cells as tiles in the world's own coordinates."""
        return self.body.tiles().shifted(self.x, self.y)

    def holding(self) -> "Universe":
        """Return a universe of the held cells alone."""
        return Universe(self.held, self.x, self.y)

    def advanced(self, generations: int, report: Callable[[int], None]) -> "Universe":
        if self.rule.wrap or self.held.tile_count:
            tiles, period = tile_engine.advance_to_cycle(
                self.body.tiles(), self.rule, self.held, generations, self.period, report
            )
            return Universe(tiles, self.x, self.y, self.rule, self.held, period)
        body = engine.advance(self.body, self.rule, generations, report)
        return Universe(body, self.x, self.y, self.rule)

    def recorded(self, rects: Sequence[Rect], generations: int) -> tuple[list[Array], "Universe"]:
        """Advance by one generation or more, and record some rectangles on the way.

        Returns each one's cells as booleans indexed [generation, y, x], from now to the end, and
        the universe at the end.
        """
        inner = [rect.moved(-self.x, -self.y) for rect in rects]
        blocks = [rect.blocks(LEVEL) for rect in inner]
        keys = [np.mgrid[b.y : b.top + 1, b.x : b.right + 1][::-1].reshape(2, -1).T for b in blocks]
        frames, tiles = tile_engine.recorded(
            self.body.tiles(), self.rule, self.held, np.concatenate(keys), SIDE, generations
        )
        histories = []
        for rect, block in zip(inner, blocks, strict=True):
            own, frames = np.split(frames, [block.width * block.height], axis=1)
            words = own.reshape(-1, block.height, block.width, SIDE).swapaxes(2, 3)
            x, y = rect.x % SIDE, rect.y % SIDE
            rows = words.reshape(generations + 1, -1, block.width)[:, y : y + rect.height]
            histories.append(unpacked(rows.copy())[:, :, x : x + rect.width].view(bool))
        return histories, replace(self, body=tiles)

    def cropped(self, rect: Rect) -> "Universe":
        """Return this without the tiles that lie wholly outside a rectangle."""
        blocks = rect.moved(-self.x, -self.y).blocks(LEVEL)
        body, held = (
            Tiles(patch.keys, patch.bits[patch.which])
            for patch in (self.body.patch(blocks), self.held.patch(blocks))
        )
        return replace(self, body=body, held=held, period=None)

    def edited(self, born: Tiles = EMPTY, killed: Tiles = EMPTY) -> "Universe":
        """Return this without `killed`, and then with `born`. A killed cell is no longer held."""
        born, killed = self._inward(born), self._inward(killed)
        held = self.held.edited(EMPTY, killed) if self.held.tile_count else EMPTY
        return replace(self, body=self.body.edited(born, killed), held=held, period=None)

    def pinned(self, pinned: Tiles = EMPTY, freed: Tiles = EMPTY) -> "Universe":
        """Return this with more cells held, and so alive, and others no longer held."""
        pinned = self._inward(pinned)
        held = self.held.edited(pinned, self._inward(freed))
        return replace(self, body=self.body.edited(pinned, EMPTY), held=held, period=None)

    def _inward(self, tiles: Tiles) -> Tiles:
        if self.rule.wrap:
            return tiles.folded(*self.rule.wrap)
        return tiles.shifted(-self.x, -self.y) if tiles.tile_count else tiles

    def under(self, rule: Rule) -> "Universe":
        """Return the same cells under another rule, folded onto its torus if it has one."""
        if rule.wrap is None:
            return replace(self, rule=rule, period=None)
        limits.check_listed(self.body.population, "a pattern this large cannot be wrapped")
        body, held = (each.placed().folded(*rule.wrap) for each in (self, self.holding()))
        return Universe(body, rule=rule, held=held)

    def moved(self, dx: int, dy: int) -> "Universe":
        moved = replace(self, x=self.x + dx, y=self.y + dy)
        if bounds := moved.bounds:
            for coordinate in (bounds.x, bounds.y, bounds.right, bounds.top):
                limits.COORDINATE.check(coordinate)
        return moved.under(self.rule)

    def at(self, x: int, y: int) -> "Universe":
        """Return this moved so that the lower-left corner of its cells is at (x, y)."""
        bounds = self.bounds
        return self.moved(x - bounds.x, y - bounds.y) if bounds else self

    def same(self, other: "Universe") -> bool:
        """Return whether the cells, held cells and rule are equal, however they are stored."""
        if self is other:
            return True
        if (self.rule, self.body.population) != (other.rule, other.body.population):
            return False
        dx, dy = self.x - other.x, self.y - other.y
        if self.bounds != other.bounds or not self.held.shifted(dx, dy).same(other.held):
            return False
        if isinstance(self.body, Tree) and isinstance(other.body, Tree):
            return self.body.fingerprint(dx, dy) == other.body.fingerprint(0, 0)
        return self.body.tiles().shifted(dx, dy).same(other.body.tiles())


def tiles_of(cells: Iterable[Cell]) -> Tiles:
    """Return (x, y) pairs as tiles, refusing anything else."""
    if not isinstance(cells, np.ndarray) or cells.ndim == 0:
        cells = native(cells)
        if isinstance(cells, str) or not isinstance(cells, Iterable):
            raise InputError("cells must be (x, y) pairs; to open a name or a file, use load()")
        cells = list(islice(cells, limits.LISTED_CELLS + 1))
    limits.check_listed(len(cells), "load a macrocell file instead")
    if len(cells) == 0:
        return EMPTY
    try:
        pairs = np.asarray(cells)
        if pairs.ndim == 2 and pairs.dtype.kind in "fO":  # NumPy makes floats of mixed integers.
            pairs = np.asarray([[native(each) for each in cell] for cell in cells])
    except ValueError:
        pairs = np.zeros(0)
    if pairs.ndim != 2 or pairs.shape[1] != 2 or pairs.dtype.kind not in "iu":
        raise InputError("cells must be (x, y) pairs of whole numbers from -10^18 to 10^18")
    for extreme in (pairs.min(), pairs.max()):
        limits.COORDINATE.check(int(extreme))
    return Tiles.from_cells(*pairs.astype(np.int64).T)


def cells_of(tiles: Tiles) -> list[Cell]:
    """Return tiles as sorted (x, y) pairs."""
    if not tiles.tile_count:
        return []
    x, y = (np.concatenate(axis) for axis in zip(*tiles.cells(), strict=True))
    order = np.lexsort((y, x))
    return list(zip(x[order].tolist(), y[order].tolist(), strict=True))
