"""What every pattern format is read into."""

from typing import NamedTuple

from lifemusic.life.rule import CONWAY, Rule
from lifemusic.life.universe import Universe


class Pattern(NamedTuple):
    """Cells on the plane, and the rule that their file asks for.

    The two are kept apart so that the cells can be moved before a torus folds them.
    """

    cells: Universe
    rule: Rule = CONWAY


def golly_corner(wrap: tuple[int, int]) -> tuple[int, int]:
    """Return the lower-left corner of Golly's torus, which is centred on the origin."""
    return -(wrap[0] // 2), -((wrap[1] - 1) // 2)
