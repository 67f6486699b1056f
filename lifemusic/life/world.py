"""The world: the live cells of one generation, as an immutable value."""

from collections.abc import Callable, Iterable

from lifemusic import limits
from lifemusic.errors import InputError
from lifemusic.life import thumbnail
from lifemusic.life.geometry import Cell
from lifemusic.life.rule import parse_rule
from lifemusic.life.tiles import EMPTY, Tiles
from lifemusic.life.universe import Universe, cells_of, tiles_of
from lifemusic.values import pair, whole

Progress = Callable[[float], object]
"""A callback that is often given the fraction of a job that is done. It may raise to cancel."""


class World:
    """The live cells of one generation on an unbounded plane, with y growing upward.

    `rule` is a notation or a common name. `wrap`, a width and a height, makes the world a torus.
    A world never changes, and any thread may use it.
    """

    __slots__ = ("_generation", "_universe")

    def __init__(
        self,
        cells: Iterable[Cell] = (),
        *,
        rule: str = "B3/S23",
        wrap: tuple[int, int] | None = None,
    ) -> None:
        if not isinstance(rule, str):
            raise InputError(f"a rule is text such as B3/S23, not {rule!r:.40}")
        parsed = parse_rule(rule)
        if wrap is not None:
            parsed = parsed.wrapped(pair(wrap, "wrap"))
        self._universe = Universe(tiles_of(cells)).under(parsed)
        self._generation = 0

    @property
    def generation(self) -> int:
        return self._generation

    @property
    def population(self) -> int:
        """The exact number of live cells."""
        return self._universe.body.population

    @property
    def rule(self) -> str:
        """The rule in B/S notation, as Golly spells it."""
        return self._universe.rule.notation

    @property
    def wrap(self) -> tuple[int, int] | None:
        """The width and height of the torus, or None on the plane."""
        return self._universe.rule.wrap

    def cells(self) -> list[Cell]:
        """Return the (x, y) of every live cell, sorted."""
        limits.check_listed(self.population, "use population, or save as macrocell")
        return cells_of(self._universe.placed())

    def advance(self, generations: int = 1, *, progress: Progress | None = None) -> "World":
        """Return the world some generations later.

        `progress` is called often with the fraction done, and may raise to cancel.
        """
        generations = whole(generations, "the number of generations")
        if progress and not callable(progress):
            raise InputError(f"progress must be a function of one number, not {progress!r:.40}")
        if generations < 0:
            raise InputError("a world cannot go backward; advance an earlier one instead")
        generation = limits.GENERATION.check(self._generation + generations)
        if generations == 0:
            return self

        def report(done: int) -> None:
            if progress:
                progress(done / generations)

        return world_of(self._universe.advanced(generations, report), generation)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, World):
            return NotImplemented
        return self._generation == other._generation and self._universe.same(other._universe)

    def __hash__(self) -> int:
        return hash((self._generation, self.population, self._universe.bounds))

    def _repr_png_(self) -> bytes:
        """Return the picture that a notebook displays."""
        return thumbnail.png(self._universe)

    def __repr__(self) -> str:
        return f"<World: generation {self._generation}, population {self.population}>"


# The rest of the package reaches a world's cells through these, so that the public class stays
# as small as it is.


def universe_of(world: World) -> Universe:
    return world._universe


def world_of(universe: Universe, generation: int = 0) -> World:
    world = World.__new__(World)
    world._universe, world._generation = universe, generation
    return world


def with_cells(world: World, born: Tiles = EMPTY, killed: Tiles = EMPTY) -> World:
    """Return the same generation without `killed`, and then with `born`."""
    return world_of(universe_of(world).edited(born, killed), world.generation)
