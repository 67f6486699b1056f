"""Golly's macrocell format: a quadtree with one line a square. It is never expanded.

Squares are numbered from 1 in the order of their lines, 0 is empty, and the last is the root. A
line is either 8×8 cells, or a level and four earlier squares: NW, NE, SW, SE. At level 1 the four
are the states of cells.
"""

import re
import warnings
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from lifemusic.errors import InputError, LifeMusicWarning
from lifemusic.formats.files import check_size, quoted
from lifemusic.formats.patterns.pattern import (
    BOUNDARY_STATE,
    Pattern,
    golly_corner,
    warn_of_boundary,
)
from lifemusic.life import memory
from lifemusic.life.rule import parse_rule, states_in_file
from lifemusic.life.tiles import EMPTY, LEVEL
from lifemusic.life.tree import LEAF_SIDE, Tree
from lifemusic.life.universe import Universe
from lifemusic.runtime.arrays import Array

_SMALL = re.compile(rb"(?:[.*]{0,8}\$){0,7}[.*]{0,8}\$?")
_SQUARE = re.compile(rb"([1-9]\d{0,5})" + 4 * rb"[ \t]+(\d{1,10})")
_COUNT = re.compile(rb"\[M2\] \(lifemusic\)\n#C (\d{1,10}) squares\n")
_DIGITS = bytes.maketrans(b".*", b"01")
_DEEPEST = 62  # A larger root spans more than the limit for a coordinate.
_ROWS = [bytes(b".*"[n >> bit & 1] for bit in range(n.bit_length())) + b"$" for n in range(256)]


class _Squares:
    """The squares read so far. One no larger than a leaf is known by its cells, as the bits of an
    integer with 32 to a row. A larger one is known by its row in its level. Empty is always 0."""

    def __init__(self) -> None:
        self.leaves = {0: 0}
        self.levels: dict[int, list[tuple[int, ...]]] = defaultdict(lambda: [(0, 0, 0, 0)])

    def joined(self, level: int, quarters: Sequence[int]) -> int:
        """Return the square made of four: SW, SE, NW, NE."""
        if level < LEVEL:
            (sw, se, nw, ne), half = quarters, 1 << level - 1
            return sw | se << half | (nw | ne << half) << half * LEAF_SIDE
        if not any(quarters):
            return 0
        if level == LEVEL:
            quarters = [self.leaves.setdefault(each, len(self.leaves)) for each in quarters]
        self.levels[level].append(tuple(quarters))
        return len(self.levels[level]) - 1

    def tree(self, level: int, root: int) -> Tree:
        while level <= LEVEL:
            level, root = level + 1, self.joined(level + 1, (root, 0, 0, 0))
        while level > LEVEL + 1 and (closer := self._closer(level, root)) is not None:
            level, root = level - 1, closer
        if level > _DEEPEST:
            raise InputError("the cells lie further apart than the limit of 10^18 for a coordinate")
        rows = b"".join(each.to_bytes(4 * LEAF_SIDE, "little") for each in self.leaves)
        leaves = np.frombuffer(rows, "<u4").reshape(-1, LEAF_SIDE)
        return Tree.gathered(
            root, level, lambda each, ids: np.array(self.levels[each])[ids], leaves
        )

    def _closer(self, level: int, root: int) -> int | None:
        """Return a square half the size that holds all the root's cells, if there is one."""
        sixteenths = {
            (2 * (i & 1) + (j & 1), (i & 2) + (j >> 1)): part
            for i, quarter in enumerate(self.levels[level][root])
            for j, part in enumerate(self.levels[level - 1][quarter])
            if part
        }
        x, y = (min((place[axis] for place in sixteenths), default=0) for axis in (0, 1))
        quarters = [sixteenths.pop((x + (i & 1), y + (i >> 1)), 0) for i in range(4)]
        return None if sixteenths else self.joined(level - 1, quarters)


def read(text: bytes) -> Pattern:
    spelling = re.search(rb"(?m)^[ \t]*+#R[ \t]+(.*)", text)
    named = spelling[1].decode(errors="replace") if spelling else ""
    rule, states = parse_rule(named), states_in_file(named)
    memory.require(250 * text.count(b"\n"))
    squares, levels, known = _Squares(), [0], [0]
    used, has_boundary = bytearray(text.count(b"\n") + 2), False
    for number, line in enumerate(map(bytes.strip, text.split(b"\n")), 1):
        if not line or line.startswith((b"#", b"[M2]")):
            continue
        if match := _SQUARE.fullmatch(line):
            level, nw, ne, sw, se = map(int, match.groups())
            parts = sw, se, nw, ne
            if level == 1 and max(parts) < states:
                quarters = [state & 1 for state in parts]
                has_boundary |= BOUNDARY_STATE in parts
            elif level > 1 and all(n < len(known) and levels[n] in (0, level - 1) for n in parts):
                quarters = [known[n] for n in parts]
                used[nw] = used[ne] = used[sw] = used[se] = True
            else:
                wanted = "states of the rule" if level == 1 else "earlier squares of half its size"
                raise InputError(f"line {number}: a square must be made of {wanted}; mend the file")
            square = squares.joined(level, quarters)
        elif _SMALL.fullmatch(line):
            level, square = 3, 0
            for row, cells in enumerate(line.translate(_DIGITS).split(b"$")[:8]):
                square |= int(cells[::-1] or b"0", 2) << (7 - row) * LEAF_SIDE
        else:
            raise InputError(
                f"line {number}: {quoted(line)} is not a macrocell line; mend the file"
            )
        levels.append(level)
        known.append(square)
    if has_boundary:
        warn_of_boundary()
    if _seems_cut(text, used[1 : len(known)]):
        warnings.warn(
            "the macrocell file lacks its last squares, so it seems cut short; fetch it again",
            LifeMusicWarning,
            2,
        )
    body = squares.tree(levels[-1], known[-1]) if known[-1] else EMPTY
    return Pattern(Universe(body).at(0, 0), rule)


def _seems_cut(text: bytes, used: bytearray) -> bool:
    """Return whether the file has fewer squares than it declares, or squares that are unused."""
    if count := _COUNT.match(text):
        return len(used) < int(count[1])
    return not all(used[:-1]) and b"#FRAME" not in text  # Golly's timelines have a root a frame.


def write(universe: Universe) -> bytes:
    body = universe.body
    if universe.rule.wrap:
        body = body.tiles().shifted(*golly_corner(universe.rule.wrap))
    tree = body if isinstance(body, Tree) else Tree.from_tiles(body)
    lines = [b"[M2] (lifemusic)", f"#R {universe.rule}".encode()]
    if tree.population:
        root, levels = len(tree.levels[-1]) - 1, tree.levels
        lines += _lines(
            Tree.gathered(
                root, tree.level, lambda each, ids: levels[each - LEVEL][ids], tree.leaves
            )
        )
        lines.insert(1, b"#C %d squares" % (len(lines) - 2))
    text = b"\n".join([*lines, b""])
    check_size(len(text), "save an earlier generation")
    return text


def _lines(tree: Tree) -> list[bytes]:
    lines: list[bytes] = []

    def numbered(level: int, rows: Array) -> Array:
        """Write the distinct rows, and return the number of each. The first row is empty."""
        whole = np.ascontiguousarray(rows).view(f"V{rows.shape[1] * rows.itemsize}").ravel()
        _, first, index = np.unique(whole, return_index=True, return_inverse=True)
        check_size(8 * (len(lines) + len(first)), "save an earlier generation")
        numbers = np.where(index, index + len(lines), 0)
        for row in rows[first[1:]].tolist():
            if level == 3:
                lines.append(b"".join(_ROWS[cells] for cells in reversed(row)).rstrip(b"$") + b"$")
            else:
                lines.append(b"%d %d %d %d %d" % (level, *row[2:], *row[:2]))
        return numbers

    small = tree.leaves.view(np.uint8).reshape(-1, 4, 8, 4).transpose(0, 1, 3, 2)
    numbers = numbered(3, small.reshape(-1, 8)).reshape(-1, 2, 2, 2, 2).transpose(0, 1, 3, 2, 4)
    numbers = numbered(5, numbered(4, numbers.reshape(-1, 4)).reshape(-1, 4))
    for level, rows in enumerate(tree.levels, LEVEL):
        numbers = numbered(level, numbers[rows])
    return lines
