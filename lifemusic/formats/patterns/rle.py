"""RLE pattern files. The reader accepts the variants that other programs and pasting produce."""

import re
import warnings

from lifemusic import limits
from lifemusic.errors import InputError, LifeMusicWarning
from lifemusic.formats.files import error_at, quoted
from lifemusic.formats.patterns import runs
from lifemusic.formats.patterns.pattern import Pattern, from_place, golly_corner, warn_of_boundary
from lifemusic.life.rule import parse_rule, states_in_file
from lifemusic.life.universe import Universe

HEADER = re.compile(
    rb"(?im)^[ \t]*+(?:"
    # Pasting can join the cells to the header's line.
    rb"x *= *\d+ *, *y *= *\d+(?: *, *rule *= *\S+)?(?= +[\dbo$ ]*+!)"
    rb"|[xy][ \t]*=[ \t]*-?\d+[ \t]*(?:[,;xy].*|$)"
    rb"|rule[ \t]*=[ \t]*\S*/.*)"
)
COMMENT = re.compile(rb"(?m)^[ \t]*+#.*")

_RULE = re.compile(rb"(?i)rule\s*=\s*(.*?)[\s,]*(?:,\s*[a-z]+\s*=.*|\s#.*)?$")
_OLD_RULE = re.compile(rb"(?m)^[ \t]*+#[rR][ \t]+((?:[bBsS]?|[bBsS]?\d[-\w]*)/\S*)[ \t]*$")
_POSITION = re.compile(rb"(?im)^[ \t]*+#CXRLE\b.*?Pos\s*=\s*([-+]?\d{1,40})\s*,\s*([-+]?\d{1,40})")
_OLD_POSITION = re.compile(rb"(?m)^[ \t]*+#[PR][ \t]+([-+]?\d{1,17})[ \t]+([-+]?\d{1,17})[ \t]*$")
_SPACE = b" \t\n\f\v"

# The dead and the live letters of each way to write cells.
_TWO_STATES = b"b.", b"oAxyz"
_CAPITALS = b"B", b"O"
_MARKED = {7: (b"b.BDF", b"oACE"), 26: (b"b.BDFHJLNPRTVX", b"oACEGIKMOQSUW")}


def is_bare(data: bytes) -> bool:
    """Return whether text with no header or comments is RLE cell data, and not prose."""
    data, end, _ = data.partition(b"!")
    data = data.strip()
    if b"$" in data:
        line = data[:200].split(b"\n")[0]
        return bool(re.fullmatch(rb"[\dbo$.ABOxyz \t]+", line) and re.search(rb"[oAOxyz]", data))
    if re.fullmatch(rb"[\dbo\n]*+", data):
        return bool(end or re.search(rb"\d[bo]", data))
    return False


def read(text: bytes, start: int = 0) -> Pattern:
    """Read the cells that follow the header, or those from `start` on if there is none."""
    header = HEADER.search(text)
    start = header.end() if header else start
    spelling = _RULE.search(header[0][:400]) if header else None
    spelling = spelling or _OLD_RULE.search(text)
    named = spelling[1].decode(errors="replace").strip("\"'") if spelling else ""
    rule = parse_rule(named)

    body = text[start:]
    body, end, _ = (COMMENT.sub(b"", body) if b"#" in body else body).partition(b"!")
    dead, alive = _TWO_STATES
    if (states := states_in_file(named)) in _MARKED:
        dead, alive = _MARKED[states]
        body = body.replace(b"pA", b"A") if states > 25 else body  # State 25 takes two letters.
    elif b"O" in body and not re.search(rb"[a-zA]", body):
        dead, alive = _CAPITALS
    lines_before = b"\n" * text.count(b"\n", 0, start)
    if wrong := body.translate(None, b"0123456789$" + _SPACE + dead + alive)[:1]:
        problem = f"{quoted(wrong)} is not a cell; RLE here has b, o, $ and counts, then !"
        raise error_at(lines_before + body, len(lines_before) + body.index(wrong), problem)
    data = body.translate(
        bytes.maketrans(dead + alive, b"b" * len(dead) + b"o" * len(alive)), _SPACE
    )
    if not end:
        if not data or data[-1:].isdigit():
            raise error_at(
                text, len(text.rstrip()), "the cells are cut short; fetch the file again"
            )
        warnings.warn("the RLE has no closing !, so it may be cut short", LifeMusicWarning, 2)
    if b"F" in body:
        warn_of_boundary()

    cells = Universe(runs.decode([(data, 0, 0)]))
    if position := _POSITION.search(text, 0, start):
        x, y = (limits.COORDINATE.check(int(each)) for each in position.groups())
        return Pattern(cells.moved(x, -y), rule)
    if position := _OLD_POSITION.search(text, 0, start):
        return from_place(Universe(cells.body, int(position[1]), -int(position[2])), rule)
    return Pattern(cells.at(0, 0), rule)


def write(universe: Universe) -> bytes:
    """Return RLE that records the position, so that the world sounds the same when opened."""
    limits.check_listed(universe.body.population, "save as macrocell (.mc)")
    rule = universe.rule
    if rule.wrap:
        x, y = golly_corner(rule.wrap)
        universe = Universe(universe.placed().shifted(-x, -y).folded(*rule.wrap), x, y)
    x, y, width, height = universe.bounds or (0, 1, 0, 0)
    if max(abs(x), abs(y), abs(x + width - 1), abs(y + height - 1)) > limits.COORDINATE.high:
        raise InputError("cells lie past the limit of 10^18 for a coordinate; save an earlier one")
    header = f"#CXRLE Pos={x},{1 - y - height}\nx = {width}, y = {height}, rule = {rule}\n"
    return header.encode() + runs.encode(universe.body) + b"!\n"
