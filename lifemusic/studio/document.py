"""What the user is working on: a piece, the generation on show, the way back, and undo."""

from collections import deque
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from lifemusic.life.world import World, universe_of
from lifemusic.music import timeline
from lifemusic.music.clip import PlayState
from lifemusic.music.piece import Piece

_MOST_ANCHORS = 32
_MOST_KEPT = 256
_MOST_BYTES = 128 << 20  # For the trail, and as much for undo.


@dataclass(eq=False)
class Origin:
    """Where a piece came from. All its edits share one, so undoing an Open brings back the old."""

    name: str = "untitled"
    source: Path | None = None
    """The file that was opened, which an export must not replace."""
    piece_path: Path | None = None
    """The file that the piece is kept in, which a save replaces without asking."""


class Snapshot(NamedTuple):
    piece: Piece
    """Its world is that of the last anchor, so it gives the music from the last edit on."""
    state: PlayState
    anchors: tuple[PlayState, ...]
    """Generation 0 and each edited one. All others can be computed from these."""
    origin: Origin

    @property
    def edits(self) -> dict[int, World]:
        return {state.world.generation: state.world for state in self.anchors}


class Change(NamedTuple):
    snapshot: Snapshot
    cells: bool
    """Whether it changed the world. If not, undoing it leaves the generation as it is."""


def _size(state: PlayState) -> int:
    return universe_of(state.world).body.nbytes


class Document:
    """Only the main thread uses it."""

    def __init__(self, piece: Piece) -> None:
        self.snapshot = self._opened(piece)
        self._saved: Piece | None = piece
        self._trail: deque[PlayState] = deque(maxlen=_MOST_KEPT)
        self._undo: deque[Change] = deque(maxlen=_MOST_KEPT)
        self._redo: list[Change] = []
        self._gesture: object = None

    @staticmethod
    def _opened(piece: Piece) -> Snapshot:
        state = timeline.initial_state(piece)
        return Snapshot(piece, state, (state,), Origin())

    @property
    def unsaved(self) -> bool:
        return self.snapshot.piece is not self._saved

    @property
    def can_undo(self) -> bool:
        return bool(self._undo)

    @property
    def can_redo(self) -> bool:
        return bool(self._redo)

    def saved(self, piece: Piece | None) -> None:
        """Say which piece is safe in a file, if any is."""
        self._saved = piece

    def saved_cells(self, piece: Piece) -> None:
        """Say that only a piece's cells are safe, which is all there is if it sounds as it did."""
        if self._saved and replace(self._saved, world=piece.world) == piece:
            self._saved = piece

    def nearest(self, generation: int) -> PlayState:
        """Return the latest known cue that a generation can be computed from."""
        known = (*self._trail, *self.snapshot.anchors, self.snapshot.state)
        earlier = [state for state in known if state.world.generation <= generation]
        return max(reversed(earlier), key=lambda state: state.world.generation)

    def open(self, piece: Piece) -> None:
        self._change(self._opened(piece), cells=True)
        self._saved = piece

    def show(self, state: PlayState, keep_edits: bool = False) -> None:
        """Go to another generation. Going back past an edit takes it back, which can be undone."""
        piece, now, anchors, origin = self.snapshot
        generation = state.world.generation
        state = replace(state, playhead=None) if state.playhead else state
        kept = tuple(each for each in anchors if each.world.generation <= generation)
        if len(kept) < len(anchors) and not keep_edits:
            self._change(
                Snapshot(replace(piece, world=kept[-1].world), state, kept, origin), cells=True
            )
            return
        self._trail.append(now)
        while self._trail and self._trail[-1].world.generation >= generation:
            self._trail.pop()
        while len(self._trail) * _size(now) > _MOST_BYTES:
            self._trail.popleft()
        self.snapshot = Snapshot(piece, state, anchors, origin)

    def edit(self, world: World, gesture: object = None) -> None:
        """Change the cells on show. Changes in a row with the same `gesture` are undone as one."""
        piece, state, anchors, origin = self.snapshot
        state = replace(state, world=world)
        earlier = [each for each in anchors if each.world.generation < world.generation]
        del earlier[1 : 1 - _MOST_ANCHORS]
        self._change(
            Snapshot(replace(piece, world=world), state, (*earlier, state), origin), True, gesture
        )

    def set_settings(self, piece: Piece, gesture: object = None) -> None:
        """Change anything but the cells."""
        self._change(self._arranged(piece), False, gesture)

    def _arranged(self, piece: Piece) -> Snapshot:
        old, state, anchors, origin = self.snapshot
        piece = piece if piece.world is old.world else replace(piece, world=old.world)
        return Snapshot(piece, timeline.apply_follow(piece, state), anchors, origin)

    def undo(self) -> None:
        if self._undo:
            self._redo.append(self._restore(self._undo.pop()))

    def redo(self) -> None:
        if self._redo:
            self._undo.append(self._restore(self._redo.pop()))

    def _restore(self, change: Change) -> Change:
        undone = Change(self.snapshot, change.cells)
        self.snapshot = change.snapshot if change.cells else self._arranged(change.snapshot.piece)
        self._gesture = None
        self._trail.clear()
        return undone

    def _change(self, snapshot: Snapshot, cells: bool, gesture: object = None) -> None:
        if gesture is None or gesture != self._gesture:
            self._undo.append(Change(self.snapshot, cells))
            while (
                len(self._undo) > 1
                and sum(_size(each.snapshot.state) for each in self._undo if each.cells)
                > _MOST_BYTES
            ):
                self._undo.popleft()
        self.snapshot, self._gesture = snapshot, gesture
        self._redo.clear()
        if (
            not cells
            or snapshot.state.world.generation == 0
            or snapshot.anchors[-1] is not snapshot.state
        ):
            self._trail.clear()
