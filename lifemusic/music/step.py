"""A step: what one voice reads in one column."""

from collections.abc import Sequence
from typing import NamedTuple

from lifemusic.music.note import Chord


class Playhead(NamedTuple):
    """A column of the strip, the way to the next one (1 or -1), and which repeat this is."""

    column: int
    heading: int
    lap: int = 0


class StepNote(NamedTuple):
    """A note that has a timing and a velocity of its own, as those of a tune do."""

    pitch: int
    row: int | None
    """That of its cell, if it has one."""
    offset: float
    """In steps, like its length."""
    length: float
    velocity: int


class Step(NamedTuple):
    tick: int
    """Before swing."""
    playhead: Playhead
    chord: Chord
    rows: tuple[int, ...]
    """The rows whose cells sound."""
    length: int = 1
    """How many steps its notes last, before the gate."""
    levels: tuple[int, ...] = ()
    """Each note's share of the voice's volume, in percent, where a role sets it."""
    own_notes: tuple[StepNote, ...] = ()
    """Notes with their own timing, which if there are any replace `length` and `levels`."""
    is_swung: bool = False
    """Whether the lengths of `own_notes` already allow for swing."""
    expression: tuple[tuple[float, int], ...] = ()
    """A swell: offsets in steps, and values of controller 11 that hold until the part's next."""

    def with_notes(self, own_notes: Sequence[StepNote]) -> "Step":
        """Return the step that plays just these."""
        return self._replace(
            chord=tuple(sorted({own.pitch for own in own_notes})),
            rows=tuple(sorted({own.row for own in own_notes if own.row is not None})),
            length=max([1, *(round(own.length) for own in own_notes)]),
            own_notes=tuple(own_notes),
        )
