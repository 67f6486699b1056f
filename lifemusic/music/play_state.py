"""A place in a piece to play from."""

from dataclasses import dataclass
from typing import NamedTuple

from lifemusic.life.geometry import Cell, Rect
from lifemusic.life.world import World, universe_of
from lifemusic.music.note import Chord, Note
from lifemusic.music.resolved_voice import ResolvedVoice
from lifemusic.music.step import Playhead
from lifemusic.piece.piece import Piece, meter_of, named_key
from lifemusic.runtime.arrays import Array
from lifemusic.theory.timing import Context


class Resume(NamedTuple):
    """The step that the first voice had reached when something changed."""

    tick: int
    playhead: Playhead


@dataclass(frozen=True, eq=False)
class PlayState:
    """A generation, the tick that it starts on, and what the music remembers by then."""

    world: World
    previous: World | None = None
    """The generation before. With none, every cell counts as newborn."""
    tick: int = 0
    origin_tick: int = 0
    """The bar line that bars are counted from."""
    resume: Resume | None = None
    """If set, the generation starts whenever it must to bring that playhead to that tick."""
    shift: Cell = (0, 0)
    """How far `follow` has moved the strips."""
    last_chords: tuple[Chord, ...] = ()
    ringing: tuple[Note, ...] = ()
    """Earlier notes that still sound."""
    recent: tuple[int, ...] = ()
    """Hashes of the first voice's last few variations, for `revive`."""
    quiet_ticks: int = 0
    """How long the first voice has been silent."""
    planted: tuple[Cell, ...] = ()
    """Cells that are alive only for a note of a section's tune. Other voices do not read them."""

    def context(self, piece: Piece) -> Context:
        return Context(piece.bpm, meter_of(piece), self.origin_tick, named_key(piece))

    def strip(self, voice: ResolvedVoice) -> Rect:
        return voice.strip.moved(*self.shift)

    def cells(self, rect: Rect, births: bool = True) -> tuple[Array, Array]:
        """Return the live cells of a rectangle, and those of them that are newborn."""
        alive = universe_of(self.world).grid(rect)
        if self.previous is None or not births:
            return alive, alive
        return alive, alive & ~universe_of(self.previous).grid(rect)
