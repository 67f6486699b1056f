"""What the user is working on: a piece, the generation on show, the way back, and undo."""

from collections import deque
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from lifemusic.life.world import World, layout_of
from lifemusic.music import course
from lifemusic.music.passage import Cue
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


class State(NamedTuple):
    piece: Piece
    """Its world is that of the last anchor, so it gives the music from the last edit on."""
    cue: Cue
    anchors: tuple[Cue, ...]
    """Generation 0 and each edited one. All others can be computed from these."""
    origin: Origin

    @property
    def edits(self) -> dict[int, World]:
        return {cue.world.generation: cue.world for cue in self.anchors}


class Change(NamedTuple):
    state: State
    cells: bool
    """Whether it changed the world. If not, undoing it leaves the generation as it is."""


def _size(cue: Cue) -> int:
    return layout_of(cue.world).body.nbytes


class Document:
    """Only the main thread uses it."""

    def __init__(self, piece: Piece) -> None:
        self.state = self._opened(piece)
        self._saved: Piece | None = piece
        self._trail: deque[Cue] = deque(maxlen=_MOST_KEPT)
        self._undo: deque[Change] = deque(maxlen=_MOST_KEPT)
        self._redo: list[Change] = []
        self._gesture: object = None

    @staticmethod
    def _opened(piece: Piece) -> State:
        cue = course.opening(piece)
        return State(piece, cue, (cue,), Origin())

    @property
    def unsaved(self) -> bool:
        return self.state.piece is not self._saved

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

    def nearest(self, generation: int) -> Cue:
        """Return the latest known cue that a generation can be computed from."""
        known = (*self._trail, *self.state.anchors, self.state.cue)
        earlier = [cue for cue in known if cue.world.generation <= generation]
        return max(reversed(earlier), key=lambda cue: cue.world.generation)

    def open(self, piece: Piece) -> None:
        self._change(self._opened(piece), cells=True)
        self._saved = piece

    def show(self, cue: Cue, keep_edits: bool = False) -> None:
        """Go to another generation. Going back past an edit takes it back, which can be undone."""
        piece, now, anchors, origin = self.state
        generation = cue.world.generation
        cue = replace(cue, playhead=None) if cue.playhead else cue
        kept = tuple(each for each in anchors if each.world.generation <= generation)
        if len(kept) < len(anchors) and not keep_edits:
            self._change(State(replace(piece, world=kept[-1].world), cue, kept, origin), cells=True)
            return
        self._trail.append(now)
        while self._trail and self._trail[-1].world.generation >= generation:
            self._trail.pop()
        while len(self._trail) * _size(now) > _MOST_BYTES:
            self._trail.popleft()
        self.state = State(piece, cue, anchors, origin)

    def edit(self, world: World, gesture: object = None) -> None:
        """Change the cells on show. Changes in a row with the same `gesture` are undone as one."""
        piece, cue, anchors, origin = self.state
        cue = replace(cue, world=world)
        earlier = [each for each in anchors if each.world.generation < world.generation]
        del earlier[1 : 1 - _MOST_ANCHORS]
        self._change(
            State(replace(piece, world=world), cue, (*earlier, cue), origin), True, gesture
        )

    def arrange(self, piece: Piece, gesture: object = None) -> None:
        """Change anything but the cells."""
        self._change(self._arranged(piece), False, gesture)

    def _arranged(self, piece: Piece) -> State:
        old, cue, anchors, origin = self.state
        piece = piece if piece.world is old.world else replace(piece, world=old.world)
        return State(piece, course.placed(piece, cue), anchors, origin)

    def undo(self) -> None:
        if self._undo:
            self._redo.append(self._restore(self._undo.pop()))

    def redo(self) -> None:
        if self._redo:
            self._undo.append(self._restore(self._redo.pop()))

    def _restore(self, change: Change) -> Change:
        undone = Change(self.state, change.cells)
        self.state = change.state if change.cells else self._arranged(change.state.piece)
        self._gesture = None
        self._trail.clear()
        return undone

    def _change(self, state: State, cells: bool, gesture: object = None) -> None:
        if gesture is None or gesture != self._gesture:
            self._undo.append(Change(self.state, cells))
            while (
                len(self._undo) > 1
                and sum(_size(each.state.cue) for each in self._undo if each.cells) > _MOST_BYTES
            ):
                self._undo.popleft()
        self.state, self._gesture = state, gesture
        self._redo.clear()
        if not cells or state.cue.world.generation == 0 or state.anchors[-1] is not state.cue:
            self._trail.clear()
