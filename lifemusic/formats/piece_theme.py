"""The [theme] of a piece file: its cells, or else its notes, a line each."""

from collections.abc import Mapping
from typing import Any

from lifemusic import limits
from lifemusic.errors import InputError, check_keys, within
from lifemusic.formats import piece_worlds
from lifemusic.life.universe import Universe, cells_of, tiles_of
from lifemusic.limits import Limit
from lifemusic.piece.theme import Theme, ThemeNote
from lifemusic.values import parse_real, parse_whole

_COLUMNS = (
    limits.COORDINATE,
    limits.COORDINATE,
    Limit("the offset, in steps,", -1, 1),
    Limit("the length, in steps,", 0.0001, 10**6),
    Limit("the velocity", 1, 127),
    Limit("the track", 1, 16),
    Limit("the accidental", -127, 127),
)
_HEADING = "# " + ", ".join(ThemeNote._fields)


def read(piece: Mapping[str, Any]) -> Theme:
    table = piece.get("theme")
    if not (isinstance(table, dict) and "notes" in table):
        cells = piece_worlds.read_cells(piece, "theme").cells
        limits.check_listed(cells.body.population, "hold fewer cells")
        return Theme(cells_of(cells.placed()))
    with within("[theme]"):
        check_keys(table, ("notes",))
        if not isinstance(table["notes"], str):
            raise InputError("notes must be text in quotes, with a line for each note")
        return Theme(notes=[_note(line) for line in table["notes"].splitlines() if line.strip()])


def _note(line: str) -> ThemeNote:
    words = line.split()
    with within(f"the note {line.strip()[:40]!r}"):
        if len(words) not in (6, 7):
            raise InputError("write x, y, offset, length, velocity, track and any accidental")
        values: list[Any] = [
            limit.check(parse_real(word) if column in (2, 3) else parse_whole(word))
            for column, (limit, word) in enumerate(zip(_COLUMNS, words, strict=False))
        ]
    return ThemeNote(*values)


def table_text(theme: Theme) -> str:
    if not theme.notes:
        return piece_worlds.cells_table("theme", Universe(tiles_of(theme)))
    lines = (
        " ".join(str(each).removesuffix(".0") for each in note if each is not None) + "\n"
        for note in theme.notes
    )
    return f"[theme]\n{_HEADING}\nnotes = '''\n{''.join(lines)}'''\n"
