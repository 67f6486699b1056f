"""What the user is working on: a piece, the generation and voice on show, and undo."""

from collections import deque
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from lifemusic.life.geometry import Rect
from lifemusic.life.world import World, universe_of
from lifemusic.music import timeline
from lifemusic.music.follow import apply_follow
from lifemusic.music.piece import Piece
from lifemusic.music.play_state import PlayState
from lifemusic.music.resolved_voice import ResolvedVoice, resolved_voices

_MOST_ANCHORS = 1024
_MOST_KEPT = 256
_MOST_BYTES = 128 << 20  # For the generations to step back to, and as much for undo.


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
    def edits(self) -> timeline.Edits:
        return {state.world.generation: state.world for state in self.anchors}


class Change(NamedTuple):
    snapshot: Snapshot
    cells: bool
    """Whether it changed the world. If not, undoing it leaves the generation as it is."""


def _size(state: PlayState) -> int:
    return universe_of(state.world).body.nbytes


def _followed_strip(piece: Piece) -> Rect | None:
    return resolved_voices(piece)[0].strip if piece.follow else None


class Document:
    """Only the main thread uses it."""

    def __init__(self, piece: Piece) -> None:
        self.snapshot = self._opened(piece)
        self._saved: Piece | None = piece
        self._visited: deque[PlayState] = deque(maxlen=_MOST_KEPT)
        self._undo: deque[Change] = deque(maxlen=_MOST_KEPT)
        self._redo: list[Change] = []
        self._gesture: object = None
        self._voice_index = 0

    @property
    def piece(self) -> Piece:
        return self.snapshot.piece

    @property
    def state(self) -> PlayState:
        return self.snapshot.state

    @property
    def world(self) -> World:
        return self.snapshot.state.world

    @property
    def origin(self) -> Origin:
        return self.snapshot.origin

    @property
    def voice(self) -> ResolvedVoice:
        """The selected voice, whose settings and keys are shown."""
        voices = resolved_voices(self.piece)
        return voices[min(self._voice_index, len(voices) - 1)]

    def select_voice(self, index: int) -> None:
        self._voice_index = index

    @staticmethod
    def _opened(piece: Piece) -> Snapshot:
        state = timeline.initial_state(piece)
        return Snapshot(piece, state, (state,), Origin())

    @property
    def unsaved(self) -> bool:
        return self.snapshot.piece is not self._saved

    @property
    def cells_unsaved(self) -> bool:
        return self._saved is None or self.piece.world is not self._saved.world

    @property
    def can_undo(self) -> bool:
        return bool(self._undo)

    @property
    def can_redo(self) -> bool:
        return bool(self._redo)

    def mark_saved(self, piece: Piece | None) -> None:
        """Mark a piece as being in a file, or with None, mark all as unsaved."""
        self._saved = piece

    def mark_cells_saved(self, world: World) -> None:
        """Mark a starting world as being in a file. The piece is saved if only that had changed."""
        if self._saved:
            saved = replace(self._saved, world=world)
            self._saved = self.piece if saved == self.piece else saved

    def nearest(self, generation: int) -> PlayState:
        """Return the latest known state that a generation can be computed from."""
        known = (*self._visited, *self.snapshot.anchors, self.snapshot.state)
        earlier = [state for state in known if state.world.generation <= generation]
        return max(reversed(earlier), key=lambda state: state.world.generation)

    def open(self, piece: Piece, same_settings: bool = False) -> None:
        """With `same_settings` only the cells are new, so unsaved settings stay unsaved."""
        self._change(self._opened(piece), cells=True)
        self._voice_index = 0
        if same_settings:
            self.mark_cells_saved(piece.world)
        else:
            self._saved = piece

    def show(self, state: PlayState, keep_edits: bool = False) -> None:
        """Go to another generation. Going back past an edit takes it back, which can be undone."""
        piece, now, anchors, origin = self.snapshot
        generation = state.world.generation
        kept = tuple(each for each in anchors if each.world.generation <= generation)
        if len(kept) < len(anchors) and not keep_edits:
            self._change(
                Snapshot(replace(piece, world=kept[-1].world), state, kept, origin), cells=True
            )
            return
        self._visited.append(now)
        while self._visited and self._visited[-1].world.generation >= generation:
            self._visited.pop()
        while len(self._visited) * _size(now) > _MOST_BYTES:
            self._visited.popleft()
        self.snapshot = Snapshot(piece, state, anchors, origin)

    def edit(self, world: World, gesture: object = None, afresh: bool = False) -> None:
        """Change the cells on show. Changes in a row with the same `gesture` are undone as one."""
        piece, state, anchors, origin = self.snapshot
        state, origin = (
            replace(state, world=world),
            Origin(source=origin.source) if afresh else origin,
        )
        earlier = [each for each in anchors if each.world.generation < world.generation]
        most = max(min(_MOST_ANCHORS, _MOST_BYTES // max(_size(state), 1)), 2)
        if len(earlier) >= most:
            del earlier[1 : 2 - most or None]
            self._visited.clear()  # They would show edits that can no longer be saved.
        self._change(
            Snapshot(replace(piece, world=world), state, (*earlier, state), origin), True, gesture
        )

    def set_settings(self, piece: Piece, gesture: object = None) -> None:
        """Change anything but the cells."""
        self._change(self._with_settings(piece), False, gesture)

    def _with_settings(self, piece: Piece) -> Snapshot:
        old, state, anchors, origin = self.snapshot
        piece = piece if piece.world is old.world else replace(piece, world=old.world)
        if _followed_strip(piece) != _followed_strip(old):  # Following is not idempotent.
            state, anchors = (
                apply_follow(piece, state),
                tuple(apply_follow(piece, a) for a in anchors),
            )
        return Snapshot(piece, state, anchors, origin)

    def undo(self) -> None:
        if self._undo:
            self._redo.append(self._restore(self._undo.pop()))

    def redo(self) -> None:
        if self._redo:
            self._undo.append(self._restore(self._redo.pop()))

    def _restore(self, change: Change) -> Change:
        undone = Change(self.snapshot, change.cells)
        self.snapshot = (
            change.snapshot if change.cells else self._with_settings(change.snapshot.piece)
        )
        self._gesture = None
        self._visited.clear()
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
        is_later_edit = snapshot.anchors[-1] is snapshot.state and snapshot.state.world.generation
        if not (cells and is_later_edit):  # Only such an edit leaves earlier generations valid.
            self._visited.clear()
