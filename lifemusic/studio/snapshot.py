"""The state of the document at one moment, and the undo history of those."""

from collections import deque
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from lifemusic.life.world import universe_of
from lifemusic.music import timeline
from lifemusic.music.play_state import PlayState
from lifemusic.piece.piece import Piece

MOST_KEPT = 256
MOST_BYTES = 128 << 20  # For the generations to step back to, and as much for undo.


@dataclass(eq=False)
class Origin:
    """What the snapshots of one opened piece or one take share. Undo brings back an earlier one."""

    name: str = "untitled"
    source: Path | None = None
    """The file that was opened, which an export must not replace."""
    piece_path: Path | None = None
    """The file that the piece is kept in, which a save replaces without asking."""
    first: Piece | None = None
    """The song as it was opened or composed."""
    latest: Piece | None = None
    """The song as it was last edited or left. Undo does not change it."""


class Snapshot(NamedTuple):
    """The song, and the piece and generation of it that are on the grid."""

    piece: Piece
    """The endless piece on the grid. Its world is that of the last anchor."""
    state: PlayState
    anchors: tuple[PlayState, ...]
    """Generation 0 and each edited one. All others can be computed from these."""
    origin: Origin
    song: Piece
    """All that is saved. With no sections, it is `piece` itself."""
    section: str | None = None
    """The section that is on the grid. With None that is the sketch."""
    primes: int = 0
    """The number of primes on that section's card: 2 for A''."""

    @property
    def edits(self) -> timeline.Edits:
        return {state.world.generation: state.world for state in self.anchors}


class Change(NamedTuple):
    """One step of undo."""

    before: Snapshot
    cells: bool
    """Whether it changed the world. If not, undoing it leaves the generation as it is."""


def size_of(state: PlayState) -> int:
    return universe_of(state.world).body.nbytes


class History:
    """The undo and redo stacks, limited in steps and in memory."""

    def __init__(self) -> None:
        self.undo: deque[Change] = deque(maxlen=MOST_KEPT)
        self.redo: deque[Change] = deque()
        self.gesture: object = None

    def add(self, change: Change, gesture: object) -> None:
        """Push a step of undo, unless it continues the last one's gesture."""
        if gesture is None or gesture != self.gesture:
            self.undo.append(change)
            while len(self.undo) > 1 and self._bytes() > MOST_BYTES:
                self.undo.popleft()
        self.gesture = gesture
        self.redo.clear()

    def _bytes(self) -> int:
        return sum(size_of(each.before.state) for each in self.undo if each.cells)
