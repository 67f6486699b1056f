"""`Pattern`, the result of reading any pattern file, and helpers that the formats share."""

import warnings
from typing import NamedTuple

from lifemusic.errors import LifeMusicWarning
from lifemusic.life.geometry import Cell
from lifemusic.life.rule import CONWAY, Rule
from lifemusic.life.universe import Universe

BOUNDARY_STATE = 6
"""In History and Super, the one state that is more than a mark: it kills its neighbours."""


class Pattern(NamedTuple):
    """Cells on the plane, and the rule that their file asks for.

    The two are kept apart so that the cells can be moved before a torus folds them.
    """

    cells: Universe
    rule: Rule = CONWAY
    place: Cell | None = None
    """Where the file puts the lower-left corner, if it says so and the cells are not there."""


def from_place(cells: Universe, rule: Rule) -> Pattern:
    """Return cells moved to (0, 0) from the place that their file names."""
    x, y, _, _ = cells.bounds or (0, 0, 0, 0)
    return Pattern(cells.at(0, 0), rule, (x, y) if x or y else None)


def lost_to_wrap(flat: Universe, folded: Universe) -> list[str]:
    """Return a remark if folding cells onto a torus has put some on top of others."""
    before, after = flat.body.population, folded.body.population
    if not (flat.bounds and folded.rule.wrap) or after == before:
        return []
    return [
        "wrapping at {}x{} puts cells on top of others, ".format(*folded.rule.wrap)
        + f"which leaves {after:,} of {before:,}; "
        f"a wrap of {flat.bounds.width}x{flat.bounds.height} or more keeps them all"
    ]


def warn_of_boundary() -> None:
    warnings.warn("boundary cells (state 6) are read as ordinary dead cells", LifeMusicWarning, 3)


def golly_corner(wrap: tuple[int, int]) -> tuple[int, int]:
    """Return the lower-left corner of Golly's torus, which is centred on the origin."""
    return -(wrap[0] // 2), -((wrap[1] - 1) // 2)
