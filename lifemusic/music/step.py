"""A step: what one voice reads in one column."""

from collections.abc import Sequence
from typing import NamedTuple

from lifemusic.music.note import Chord
from lifemusic.music.playhead import Playhead
from lifemusic.piece.theme import Stroke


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
    strokes: tuple[Stroke, ...] = ()
    """If there are any, they take the place of `length` and `levels`."""

    def struck(self, strokes: Sequence[Stroke]) -> "Step":
        """Return the step that plays just these."""
        return self._replace(
            chord=tuple(sorted({stroke.pitch for stroke in strokes})),
            rows=tuple(sorted({stroke.row for stroke in strokes})),
            length=max([1, *(round(stroke.length) for stroke in strokes)]),
            strokes=tuple(strokes),
        )
