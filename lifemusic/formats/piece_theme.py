"""Notes in a piece file, a line each: a section's tune, and the [theme], which may be cells."""

from collections.abc import Iterable, Mapping
from typing import Any

from lifemusic import limits
from lifemusic.errors import InputError, check_keys, within
from lifemusic.formats import piece_worlds
from lifemusic.life.universe import Universe, cells_of, tiles_of
from lifemusic.piece.theme import Theme, ThemeNote, checked_note
from lifemusic.values import parse_real, parse_whole

_HEADING = "# " + ", ".join(ThemeNote._fields)


def read(piece: Mapping[str, Any]) -> Theme:
    table = piece.get("theme")
    if not (isinstance(table, dict) and "notes" in table):
        cells = piece_worlds.read_cells(piece, "theme").cells
        limits.check_listed(cells.body.population, "hold fewer cells")
        return Theme(cells_of(cells.placed()))
    with within("[theme]"):
        check_keys(table, ("notes",))
        return Theme(notes=read_notes(table["notes"], "notes"))


def read_notes(text: Any, key: str) -> list[ThemeNote]:
    if not isinstance(text, str):
        raise InputError(f"{key} must be text in quotes, with a line for each note")
    return [_note(line) for line in text.splitlines() if line.strip()]


def _note(line: str) -> ThemeNote:
    with within(f"the note {line.strip()[:40]!r}"):
        if len(words := line.split()) not in (6, 7):
            raise InputError("write x, y, offset, length, velocity, track and any accidental")
        return checked_note(
            [parse_real(word) if i in (2, 3) else parse_whole(word) for i, word in enumerate(words)]
        )


def notes_text(key: str, notes: Iterable[ThemeNote]) -> str:
    lines = (
        " ".join(str(each).removesuffix(".0") for each in note if each is not None) + "\n"
        for note in notes
    )
    return f"{_HEADING}\n{key} = '''\n{''.join(lines)}'''\n"


def table_text(theme: Theme, prefix: str) -> str:
    if not theme.notes:
        return piece_worlds.cells_table(f"{prefix}theme", Universe(tiles_of(theme)))
    return f"[{prefix}theme]\n{notes_text('notes', theme.notes)}"
