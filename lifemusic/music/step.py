"""A step: what one voice reads in one column."""

from typing import NamedTuple

from lifemusic.music.note import Chord
from lifemusic.music.playhead import Playhead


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
