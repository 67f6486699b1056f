"""The formats that show or list each cell: plaintext, Life 1.05 and Life 1.06."""

import re

import numpy as np

from lifemusic import limits
from lifemusic.formats.files import check_size, error_at, quoted
from lifemusic.formats.patterns import runs
from lifemusic.formats.patterns.pattern import Pattern, from_place
from lifemusic.life import memory
from lifemusic.life.rule import CONWAY, Rule, parse_rule
from lifemusic.life.universe import Universe, tiles_of

_AS_RLE = bytes.maketrans(b". Oo*\n", b"bbooo$")
_COMMENT = re.compile(rb"(?m)^[ \t]*+[!#].*\n?")
_NOT_A_ROW = re.compile(rb"(?m)^(?![ \t]*+[!#])[.Oo* \t]*+([^\n])")
_NOT_A_PAIR = re.compile(
    rb"(?m)^(?![ \t]*+(?:#.*|[-+]?\d{1,19}[ \t,]+[-+]?\d{1,19}[ \t]*+)?$)([^\n]*)"
)
_RULE = re.compile(rb"(?m)^[ \t]*+#R[ \t]+(\S.*)")
_BLOCK = re.compile(rb"(?m)^[ \t]*+#P(?![a-zA-Z])(.*)")


def read_plaintext(text: bytes) -> Pattern:
    _check_rows(text)
    rule = re.search(rb"(?im)^[ \t]*+[!#][ \t]*rule[ \t]*[:=][ \t]*(\S.*)", text)
    drawn = _COMMENT.sub(b"", text)
    # Where dots mark the dead cells, spaces only indent or separate.
    data = drawn.translate(_AS_RLE, b" \t" if b"." in drawn else b"\t")
    return Pattern(Universe(runs.decode([(data, 0, 0)])).at(0, 0), _rule(rule))


def read_life_105(text: bytes) -> Pattern:
    _check_rows(text)
    rule = _rule(_RULE.search(text))
    memory.require(1000 * text.count(b"#P"))
    blocks, x, y, start = [], 0, 0, 0
    for mark in [*_BLOCK.finditer(text), None]:
        drawn = _COMMENT.sub(b"", text[start : mark.start() if mark else None])
        blocks.append((re.sub(rb"\$+", b"$", drawn.translate(_AS_RLE, b" \t")).lstrip(b"$"), x, -y))
        if mark:
            place = re.fullmatch(rb"\s*(?:([-+]?\d{1,40})[\s,]+([-+]?\d{1,40})\s*)?", mark[1])
            if place is None:
                raise error_at(text, mark.start(), "#P must be followed by an x and a y")
            x, y = (limits.COORDINATE.check(int(each or 0)) for each in place.groups())
            start = mark.end()
    cells = Universe(runs.decode(blocks))
    return from_place(cells, rule) if blocks[1:] else Pattern(cells.at(0, 0), rule)


def read_life_106(text: bytes) -> Pattern:
    if wrong := _NOT_A_PAIR.search(text):
        problem = f"{quoted(wrong[1])} is not a cell; Life 1.06 has an x and a y on each line"
        raise error_at(text, wrong.start(), problem)
    numbers = _COMMENT.sub(b"", text).replace(b",", b" ").strip()
    pairs = np.fromstring(numbers, np.int64, sep=" ").reshape(-1, 2)
    return from_place(Universe(tiles_of(pairs * np.array([1, -1]))), _rule(_RULE.search(text)))


def _check_rows(text: bytes) -> None:
    if wrong := _NOT_A_ROW.search(text):
        problem = f"{quoted(wrong[1])} is not a cell; use . for dead, and O or * for alive"
        raise error_at(text, wrong.start(), problem)


def _rule(line: re.Match[bytes] | None) -> Rule:
    return parse_rule(line[1].decode(errors="replace")) if line else CONWAY


def write(universe: Universe) -> bytes:
    header = b"!Saved by lifemusic\n"
    if universe.rule != CONWAY:
        header += f"!Rule: {universe.rule}\n".encode()
    return header + rows(universe)


def rows(universe: Universe) -> bytes:
    if universe.bounds is None:
        return b".\n"
    limits.check_listed(universe.body.population, "save as macrocell (.mc)")
    _, _, width, height = universe.bounds
    check_size((width + 1) * height + 1000, "save as .rle or .mc")
    text = np.full((height, width + 1), ord("."), np.uint8)
    text[:, -1] = ord("\n")
    for x, y in universe.placed().cells():
        text[universe.bounds.top - y, x - universe.bounds.x] = ord("O")
    return text.tobytes()
