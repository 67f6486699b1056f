"""Notes in a piece file, a line each: a section's tune, and the [theme], which may be cells."""

from collections.abc import Iterable, Mapping
from typing import Any

from lifemusic import limits
from lifemusic.errors import InputError, check_keys, one_of, within
from lifemusic.formats import piece_worlds
from lifemusic.life.universe import Universe, cells_of, tiles_of
from lifemusic.piece.theme import (
    CHANGE_LIMITS,
    TEMPO,
    TRACK,
    Theme,
    ThemeChange,
    ThemeNote,
    checked_note,
)
from lifemusic.values import parse_real, parse_whole


def read(piece: Mapping[str, Any]) -> Theme:
    table = piece.get("theme")
    if not (isinstance(table, dict) and "notes" in table):
        cells = piece_worlds.read_cells(piece, "theme").cells
        limits.check_listed(cells.body.population, "hold fewer cells")
        return Theme(cells_of(cells.placed()))
    with within("[theme]"):
        check_keys(table, ("notes", "changes"))
        changes = map(_change, _lines(table.get("changes", ""), "changes", "change"))
        return Theme(notes=read_notes(table["notes"], "notes"), changes=changes)


def read_notes(text: Any, key: str) -> list[ThemeNote]:
    return [_note(line) for line in _lines(text, key, "note")]


def _lines(text: Any, key: str, thing: str) -> list[str]:
    if not isinstance(text, str):
        raise InputError(f"{key} must be text in quotes, with a line for each {thing}")
    return [line for line in text.splitlines() if line.strip()]


def _change(line: str) -> ThemeChange:
    with within(f"the change {line.strip()[:40]!r}"):
        if len(words := line.split()) != 4:
            raise InputError("write x, kind, track and value, as in 8 pedal 1 0")
        x, kind = parse_real(words[0]), one_of("kind", words[1], CHANGE_LIMITS)
        track, value = TRACK.check(parse_whole(words[2])), words[3]
        if kind == TEMPO and track != 1:
            raise InputError("all tracks share the tempo; give it track 1")
        number = CHANGE_LIMITS[kind].check((parse_real if kind == TEMPO else parse_whole)(value))
        return ThemeChange(limits.COORDINATE.check(x), kind, track, number)


def _note(line: str) -> ThemeNote:
    with within(f"the note {line.strip()[:40]!r}"):
        if len(words := line.split()) not in (6, 7):
            raise InputError("write x, y, offset, length, velocity, track and any accidental")
        return checked_note(
            [parse_real(word) if i in (2, 3) else parse_whole(word) for i, word in enumerate(words)]
        )


def notes_text(key: str, notes: Iterable[ThemeNote]) -> str:
    return _rows_text(key, ThemeNote._fields, notes)


def _rows_text(key: str, fields: Iterable[str], rows: Iterable[tuple[Any, ...]]) -> str:
    lines = (
        " ".join(str(each).removesuffix(".0") for each in row if each is not None) + "\n"
        for row in rows
    )
    return f"# {', '.join(fields)}\n{key} = '''\n{''.join(lines)}'''\n"


def table_text(theme: Theme, prefix: str) -> str:
    if not theme.notes:
        return piece_worlds.cells_table(f"{prefix}theme", Universe(tiles_of(theme)))
    changes = _rows_text("changes", ThemeChange._fields, theme.changes) if theme.changes else ""
    return f"[{prefix}theme]\n{notes_text('notes', theme.notes)}{changes}"
