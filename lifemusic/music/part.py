"""A part is what one voice plays in one generation. A `Reading` is all that it is made from."""

from bisect import bisect_right
from dataclasses import dataclass
from typing import NamedTuple

from lifemusic.life.geometry import Rect
from lifemusic.music.note import Chord
from lifemusic.music.playhead import Route
from lifemusic.music.resolved_voice import ResolvedVoice
from lifemusic.music.step import Step
from lifemusic.piece.form import Entry
from lifemusic.piece.piece import Piece
from lifemusic.piece.section import VoiceId
from lifemusic.runtime.arrays import Array
from lifemusic.theory.chords import ChordSymbol
from lifemusic.theory.timing import Context


@dataclass(frozen=True, eq=False)
class Part:
    voice: ResolvedVoice
    strip: Rect
    """Where the voice's strip is now: `follow` moves it."""
    tick: int
    end_tick: int
    steps: tuple[Step, ...]
    born: Array
    """The newborn cells of the strip, where the voice tells them apart."""

    @property
    def chords(self) -> list[Chord]:
        """The chords in the order that they are played, without the repeats."""
        return [step.chord for step in self.steps if step.playhead.lap == 0]

    def step_at(self, tick: float) -> Step | None:
        """Return the last step that has begun by a tick."""
        index = bisect_right(self.steps, tick, key=lambda step: step.tick)
        return self.steps[index - 1] if index else None


class Transition(NamedTuple):
    """How a section leads into what follows."""

    kind: str
    tick: int
    chord: ChordSymbol | None
    """The chord that follows."""


class Placement(NamedTuple):
    """One place in a song's form, on the timeline."""

    number: int
    """Counted from 0."""
    entry: Entry
    piece: Piece
    """The endless piece that has the section's world and settings."""
    tick: int
    end_tick: int
    voice_ids: tuple[VoiceId, ...]
    transition: Transition | None = None


class Reading(NamedTuple):
    """What the mapping or a role is given, to turn into steps."""

    voice: ResolvedVoice
    cells: Array
    """The strip's cells that sound, indexed [y, x]."""
    route: Route
    context: Context
    before: Chord
    """The last chord that the voice played."""
    earlier: tuple[Part, ...]
    """The parts of the voices that come before it in the piece. The first is the tune."""
    placement: Placement | None
    """In a song, its section."""
