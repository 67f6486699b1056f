"""What the user is working on: a piece or a song, the part of it that is on the grid, and undo.

A change to the sketch, which in a composed song is its drawing, leaves the sections sounding as
they did. A change while a section is on the grid is a change to that section.
"""

from collections import deque
from dataclasses import replace

from lifemusic.editing import arrangement
from lifemusic.errors import InputError
from lifemusic.life.geometry import Rect
from lifemusic.life.world import World, universe_of, world_of
from lifemusic.music import timeline
from lifemusic.music.follow import apply_follow
from lifemusic.music.play_state import PlayState
from lifemusic.music.resolved_voice import ResolvedVoice, resolved_voices
from lifemusic.music.song import Song, section_piece
from lifemusic.piece.form import Entry
from lifemusic.piece.piece import Piece
from lifemusic.studio.sketch import is_composed, sketch_of, with_sketch
from lifemusic.studio.snapshot import (
    MOST_BYTES,
    MOST_KEPT,
    Change,
    History,
    Origin,
    Snapshot,
    size_of,
)

_MOST_ANCHORS = 1024


def _followed_strip(piece: Piece) -> Rect | None:
    return resolved_voices(piece)[0].strip if piece.follow else None


def _sketch_of(song: Piece, origin: Origin) -> Snapshot:
    piece = sketch_of(song)
    state = timeline.initial_state(piece)
    return Snapshot(piece, state, (state,), origin, song)


def _opening(song: Piece, origin: Origin, place: int = 0) -> Snapshot:
    """Return a composed song at generation 0 of one of its sections, and any other's sketch."""
    if not is_composed(song):
        return _sketch_of(song, origin)
    entries = arrangement.entries_of(song)
    entry = entries[min(place, len(entries) - 1)]
    piece = section_piece(song, song.sections[entry.name])
    state = timeline.initial_state(piece)
    return Snapshot(piece, state, (state,), origin, song, *entry)


class Document:
    """The current `Snapshot`, with its undo history and the generations to step back to."""

    def __init__(self, song: Piece) -> None:
        self.snapshot = _opening(song, Origin(first=song))
        self._sketch = _sketch_of(song, self.origin)
        self._saved: Piece | None = song
        self._visited: deque[PlayState] = deque(maxlen=MOST_KEPT)
        self._history = History()
        self._voice_index = 0

    @property
    def piece(self) -> Piece:
        return self.snapshot.piece

    @property
    def song(self) -> Piece:
        return self.snapshot.song

    @property
    def section(self) -> str | None:
        return self.snapshot.section

    @property
    def entry(self) -> Entry | None:
        return Entry(self.section, self.snapshot.primes) if self.section else None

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

    @property
    def on_drawing(self) -> bool:
        """Whether the grid shows the drawing of a composed song."""
        return self.section is None and is_composed(self.song)

    @property
    def hears_layer(self) -> bool:
        """Whether the master tempo and the mixer act on the grid's piece: on all but a sketch."""
        return self.section is not None or not self.song.form

    def is_written(self, state: PlayState) -> bool:
        """Return whether a state is the one in which the section on the grid has its own tune."""
        section = self.song.sections.get(self.section or "")
        if section is None or section.tune is None or self.snapshot.primes:
            return False
        return state.world.generation == section.earliest

    def select_voice(self, index: int) -> None:
        self._voice_index = index

    # Saving.

    @property
    def unsaved(self) -> bool:
        return self.song is not self._saved

    @property
    def cells_unsaved(self) -> bool:
        return self._saved is None or sketch_of(self.song).world is not sketch_of(self._saved).world

    def mark_saved(self, song: Piece | None) -> None:
        """Mark a piece as being in a file, or with None, mark all as unsaved."""
        self._saved = song

    def mark_cells_saved(self, world: World) -> None:
        """Mark a starting world as being in a file. The piece is saved if only that had changed."""
        if self._saved and world is self.song.world:
            saved = replace(self._saved, world=world)
            self._saved = self.song if saved == self.song else saved

    def open(self, song: Piece, same_settings: bool = False) -> None:
        """Replace the song. With `same_settings` only its cells count as saved."""
        origin = self.origin if same_settings and song.sections else Origin(first=song)
        self._change((_sketch_of if same_settings else _opening)(song, origin), cells=True)
        self._voice_index = 0
        if same_settings:
            self.mark_cells_saved(self.piece.world)
        else:
            self._saved = song

    def open_take(self, song: Piece, origin: Origin, place: int) -> None:
        """Replace the song by one of its takes, with a place in its form on the grid."""
        if song is not self.song:
            self._change(_opening(song, origin, place), cells=True)
            self._voice_index = 0

    # What is on the grid.

    def nearest(self, generation: int) -> PlayState:
        """Return the latest known state that a generation can be computed from."""
        known = (*self._visited, *self.snapshot.anchors, self.state)
        earlier = [state for state in known if state.world.generation <= generation]
        return max(reversed(earlier), key=lambda state: state.world.generation)

    def show(self, state: PlayState, keep_edits: bool = False) -> None:
        """Go to another generation. Going back past an edit takes it back, which can be undone."""
        if self.entry and self.is_written(state) and not keep_edits:
            state = Song(self.song).earliest_state(self.entry)  # With its notes' cells alive.
        now, generation = self.snapshot, state.world.generation
        kept = tuple(each for each in now.anchors if each.world.generation <= generation)
        if len(kept) < len(now.anchors) and not keep_edits:
            self._change(self._with_world(kept[-1].world, state, kept), cells=True)
            return
        self._visited.append(now.state)
        while self._visited and self._visited[-1].world.generation >= generation:
            self._visited.pop()
        while len(self._visited) * size_of(now.state) > MOST_BYTES:
            self._visited.popleft()
        self.snapshot = now._replace(state=state)

    def show_section(self, entry: Entry, piece: Piece, state: PlayState) -> None:
        """Put a section on the grid, given its endless piece and one of its generations."""
        if self.section is None:
            self._sketch = self.snapshot
        anchors = (timeline.initial_state(piece),)
        self.snapshot = Snapshot(piece, state, anchors, self.origin, self.song, *entry)
        self._visited.clear()

    def show_sketch(self) -> None:
        if self.section is not None:
            self.snapshot = self._in_song(self._sketch_for(self.song), self.song)
            self._visited.clear()

    def _sketch_for(self, song: Piece) -> Snapshot:
        """Return the sketch at the generation where it was left, if it has not changed since."""
        sketch = self._sketch if self.section else self.snapshot
        return (
            sketch if sketch.piece.world is sketch_of(song).world else _sketch_of(song, self.origin)
        )

    # Changes. Those in a row with the same `gesture` are undone as one.

    def edit(self, world: World, gesture: object = None, clears: bool = False) -> None:
        """Change the cells on show. A section then starts from them."""
        now = self.snapshot
        if now.primes:
            raise InputError(
                f"{self.entry} takes its cells from {now.section}; "
                f"draw on {now.section}, or Keep these as a new section"
            )
        if now.section is not None:
            state = replace(now.state, world=world_of(universe_of(world)), planted=())
            section = arrangement.starting_from(now.song.sections[now.section], now.piece, state)
            song = arrangement.with_section(now.song, now.section, section)
            piece = replace(section_piece(song, section), world=state.world)
            self._change(
                now._replace(piece=piece, state=state, anchors=(state,), song=song), True, gesture
            )
            return
        state = replace(now.state, world=world)
        earlier = [each for each in now.anchors if each.world.generation < world.generation]
        most = max(min(_MOST_ANCHORS, MOST_BYTES // max(size_of(state), 1)), 2)
        if len(earlier) >= most:
            del earlier[1 : 2 - most or None]
            self._visited.clear()  # They would show edits that can no longer be saved.
        edited = self._with_world(world, state, (*earlier, state))
        if clears and not now.song.sections:
            edited = edited._replace(origin=Origin(source=now.origin.source))
        self._change(edited, True, gesture)

    def _with_world(
        self, world: World, state: PlayState, anchors: tuple[PlayState, ...]
    ) -> Snapshot:
        piece = replace(self.piece, world=world)
        return Snapshot(piece, state, anchors, self.origin, with_sketch(self.song, piece))

    def set_tune(self, song: Piece, gesture: object = None) -> None:
        """Change the notes of the section on the grid. Its cells are worked out afresh."""
        timed, entry = Song(song), Entry(self.section or "")
        piece, state = timed.section_piece(entry.name), timed.earliest_state(entry)
        anchors = (timeline.initial_state(piece),)
        self._change(Snapshot(piece, state, anchors, self.origin, song, *entry), True, gesture)

    def song_with(self, piece: Piece) -> Piece:
        """Return the song in which what is on the grid has a piece's settings."""
        if (name := self.section) is None:
            return with_sketch(self.song, piece)
        section = arrangement.sounding_like(self.song, self.song.sections[name], piece)
        return arrangement.with_section(self.song, name, section)

    def set_song(self, song: Piece, section: str | None, gesture: object = None) -> None:
        """Change anything but cells. `section` names the one on the grid, or None the sketch."""
        shown = self.snapshot._replace(section=section) if section else self._sketch_for(song)
        self._change(self._in_song(shown, song), False, gesture)

    def _in_song(self, shown: Snapshot, song: Piece) -> Snapshot:
        """Return the same generation of the same cells, with the settings that a song gives it."""
        piece, state, anchors = sketch_of(song), shown.state, shown.anchors
        if shown.section is not None:
            piece = section_piece(song, song.sections[shown.section])
            piece = replace(piece, world=shown.piece.world)
        if _followed_strip(piece) != _followed_strip(shown.piece):  # Following is not idempotent.
            state, *others = (apply_follow(piece, each) for each in (state, *anchors))
            anchors = tuple(others)
        return Snapshot(piece, state, anchors, self.origin, song, shown.section, shown.primes)

    def _change(self, snapshot: Snapshot, cells: bool, gesture: object = None) -> None:
        self._history.add(Change(self.snapshot, cells), gesture)
        self.origin.latest, snapshot.origin.latest = self.song, snapshot.song
        self.snapshot = snapshot
        is_later_edit = snapshot.anchors[-1] is snapshot.state and snapshot.state.world.generation
        if not (cells and is_later_edit):  # Only such an edit leaves earlier generations valid.
            self._visited.clear()

    # Undo.

    @property
    def can_undo(self) -> bool:
        return bool(self._history.undo)

    @property
    def can_redo(self) -> bool:
        return bool(self._history.redo)

    def undo(self) -> None:
        self._restore(self._history.undo, self._history.redo)

    def redo(self) -> None:
        self._restore(self._history.redo, self._history.undo)

    def _restore(self, source: deque[Change], sink: deque[Change]) -> None:
        if not source:
            return
        (before, cells), now = source.pop(), self.snapshot
        sink.append(Change(now, cells))
        if now.section is None:
            self._sketch = now
        same_grid = before.section == now.section and before.piece.world is now.piece.world
        self.snapshot = self._in_song(now, before.song) if same_grid and not cells else before
        self._history.gesture = None
        self._visited.clear()
