"""A theme: the cells of a tune, and what a cell alone cannot say about each of its notes."""

from collections.abc import Iterable
from functools import cached_property, lru_cache
from typing import Any, NamedTuple, Self

import numpy as np

from lifemusic import limits
from lifemusic.errors import InputError, within
from lifemusic.life.geometry import Cell, Rect
from lifemusic.limits import Limit
from lifemusic.runtime.arrays import Array
from lifemusic.values import native, pair, real, whole

AS_PLAYED = 80
"""The volume at which a voice gives each note its own velocity."""
SHARED_SETTINGS = (
    *("x", "y", "last_column", "rows", "step", "swing", "trim", "repeats", "direction"),
    *("scale", "root", "octave", "octaves", "chords"),
)
"""What a voice that plays a track of the theme takes from the first voice."""


class ThemeNote(NamedTuple):
    """A note of a theme, timed in steps. One cell may have several."""

    x: int
    y: int
    offset: float = 0.0
    """How long after its column it starts."""
    length: float = 1.0
    velocity: int = AS_PLAYED
    track: int = 1
    accidental: int | None = None
    """Semitones from its row's note in the major scale, or from its row's drum. None follows the
    voice's scale."""


PEDAL, SWELL, TEMPO = "pedal", "expression", "tempo"
UNCHANGED = {PEDAL: 0.0, SWELL: 127.0, TEMPO: 1.0}
"""The kinds of change, each with its value before the first."""


class ThemeChange(NamedTuple):
    """A value that holds from a place in a theme on, in every generation."""

    x: float
    """A column, and a part of its step."""
    kind: str
    track: int
    value: float
    """1 or 0 for the pedal, controller 11's value, or a factor of the piece's tempo."""


CHANGE_LIMITS = {
    PEDAL: Limit("the pedal", 0, 1),
    SWELL: Limit("the expression", 0, 127),
    TEMPO: Limit("the factor of the tempo", 0.01, 100),
}
TRACK = Limit("the track", 1, 16)
_LIMITS = (
    limits.COORDINATE,
    limits.COORDINATE,
    Limit("the offset, in steps,", -1, 1),
    Limit("the length, in steps,", 0.0001, 10**6),
    Limit("the velocity", 1, 127),
    TRACK,
    Limit("the accidental", -127, 127),
)


def checked_note(given: Any) -> ThemeNote:
    """Return a note from its first two or more numbers, or refuse them."""
    numbers = native(given)
    if not isinstance(numbers, list | tuple) or not 2 <= len(numbers) <= len(_LIMITS):
        raise InputError("write x, y, offset, length, velocity, track and any accidental")
    checked: list[Any] = [
        limit.check((real if name in ("offset", "length") else whole)(number, name))
        for name, limit, number in zip(ThemeNote._fields, _LIMITS, numbers, strict=False)
        if not (name == "accidental" and number is None)
    ]
    return ThemeNote(*checked)


class Notes(tuple[ThemeNote, ...]):
    """Notes that have been checked, in order."""

    def __new__(cls, given: Iterable[Any] = ()) -> Self:
        if type(given) is cls:
            return given
        if isinstance(given, str) or not isinstance(given, Iterable):
            raise InputError("a tune is a list of notes, each as (x, y, offset, length)")
        with within("a note of the tune"):
            return super().__new__(cls, sorted(map(checked_note, given), key=lambda n: n[:-1]))


class Theme(tuple[Cell, ...]):
    """A tune's cells and notes. With no `notes`, each cell is a plain note of one step."""

    notes: tuple[ThemeNote, ...]
    changes: tuple[ThemeChange, ...]
    """Its pedal, swells and tempos. Those at one place keep their order."""

    def __new__(
        cls,
        cells: Iterable[Cell] = (),
        notes: Iterable[ThemeNote] = (),
        changes: Iterable[ThemeChange] = (),
    ) -> Self:
        own = tuple(sorted(notes, key=lambda note: note[:-1]))
        self = super().__new__(cls, sorted({(note.x, note.y) for note in own} or cells))
        self.notes = own
        self.changes = tuple(sorted(changes, key=lambda change: change[:-1])) if own else ()
        return self

    @cached_property
    def _hash(self) -> int:
        return super().__hash__()

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        if self is other:
            return True
        if isinstance(other, Theme) and (self.notes, self.changes) != (other.notes, other.changes):
            return False
        return super().__eq__(other) is True

    def __ne__(self, other: object) -> bool:
        return not self == other

    def moved(self, dx: int, dy: int) -> "Theme":
        notes = (note._replace(x=note.x + dx, y=note.y + dy) for note in self.notes)
        changes = (each._replace(x=round(each.x + dx, 4)) for each in self.changes)
        return Theme(((x + dx, y + dy) for x, y in self), notes, changes) if dx or dy else self


def checked_theme(cells: Iterable[Cell]) -> Theme:
    if isinstance(cells, Theme):
        return cells
    if not isinstance(native(cells), Iterable):
        raise InputError("a theme is a list of (x, y) cells; leave it out to have none")
    return Theme(pair(cell, "a cell of the theme") for cell in cells)


class ThemeMap:
    """A theme's notes as they lie in a strip. Any other cell takes after the nearest of them."""

    def __init__(self, notes: Iterable[ThemeNote], strip: Rect) -> None:
        self.notes = [note._replace(x=note.x - strip.x, y=note.y - strip.y) for note in notes]
        self._at: dict[Cell, list[ThemeNote]] = {}
        index = np.full((strip.height, strip.width), -1, np.int32)
        for number, note in reversed(list(enumerate(self.notes))):
            self._at.setdefault((note.x, note.y), []).insert(0, note)
            index[note.y, note.x] = number
        self._nearest = _nearest(index)
        self._places = np.array([(note.y, note.x) for note in self.notes])
        self._tracks = np.array([note.track for note in self.notes])

    def at(self, x: int, y: int) -> list[ThemeNote]:
        """Return the notes that a live cell plays. A new one has no accidental."""
        if own := self._at.get((x, y)):
            return own
        return [self.notes[self._nearest[y, x]]._replace(x=x, y=y, accidental=None)]

    def cells_of(self, tracks: frozenset[int], new_too: bool) -> Array:
        """Return the cells of some tracks' notes, and perhaps those that take after them."""
        own = np.isin(self._tracks, list(tracks))
        cells: Array = own[self._nearest] & new_too
        cells[tuple(self._places[own].T)] = True
        return cells


@lru_cache(16)
def theme_map(theme: Theme, strip: Rect) -> ThemeMap | None:
    inside = [note for note in theme.notes if strip.holds(note.x, note.y)]
    return ThemeMap(inside, strip) if inside else None


def _nearest(index: Array) -> Array:
    """Fill a grid with the nearest of its numbers that are not negative. Earlier columns win."""
    height, width = index.shape
    x, y = np.arange(width), np.arange(height)[:, None]
    best, least = np.zeros_like(index), np.full(index.shape, np.iinfo(np.int64).max)
    for row in np.flatnonzero((index >= 0).any(axis=1)):
        filled = np.flatnonzero(index[row] >= 0)
        column = filled[np.searchsorted((filled[:-1] + filled[1:]) / 2, x)]
        distance = 2 * ((x - column) ** 2 + (y - row) ** 2) + (column > x)
        best, least = (
            np.where(distance < least, index[row, column], best),
            np.minimum(least, distance),
        )
    return best
