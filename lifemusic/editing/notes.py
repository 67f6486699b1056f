"""Editing a section's tune, a note at a time. No other note changes."""

from collections.abc import Iterable
from dataclasses import replace

from lifemusic.editing.arrangement import with_section
from lifemusic.life.geometry import Cell
from lifemusic.piece.piece import Piece
from lifemusic.piece.section import Section
from lifemusic.piece.theme import AS_PLAYED, ThemeNote


def note_at(section: Section, cell: Cell) -> ThemeNote | None:
    """Return the note that starts on a cell, or is held across it."""
    x, y = cell
    notes = reversed(section.tune or ())
    return next((n for n in notes if n.y == y and 0 <= x - n.x < max(n.length - 0.25, 1)), None)


def new_note(section: Section, cell: Cell) -> ThemeNote:
    """Return a note of one step for a cell, as loud as the nearest."""
    near = min(section.tune or (), key=lambda note: abs(note.x - cell[0]), default=None)
    return ThemeNote(*cell, velocity=near.velocity if near else AS_PLAYED)


def moved_note(note: ThemeNote, cell: Cell) -> ThemeNote:
    """Return a note on another cell. In another row it loses its accidental."""
    x, y = cell
    return note._replace(x=x, y=y, accidental=note.accidental if y == note.y else None)


def with_notes(
    song: Piece, name: str, added: Iterable[ThemeNote] = (), removed: Iterable[ThemeNote] = ()
) -> Piece:
    """Return a song with some notes taken out of a section's tune, and others put in."""
    section, gone = song.sections[name], set(removed)
    kept = [note for note in section.tune or () if note not in gone]
    return with_section(song, name, replace(section, tune=[*kept, *added]))
