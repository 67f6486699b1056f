"""Mending the tune of the section on the grid. Only the note that is edited changes."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

from lifemusic.editing import notes
from lifemusic.life.geometry import Cell, Rect
from lifemusic.music.note import Note
from lifemusic.music.resolved_voice import resolved_voices
from lifemusic.piece.section import Section
from lifemusic.piece.theme import ThemeNote
from lifemusic.playback.player import Player
from lifemusic.studio.document import Document
from lifemusic.studio.inbox import Inbox
from lifemusic.studio.transport import Transport


@dataclass(eq=False)
class _Drag:
    """One press of the pointer on a tune, until its release."""

    name: str
    others: list[ThemeNote]
    start: Cell
    note: ThemeNote
    is_new: bool
    last: ThemeNote | None = None
    """The note as it was last written."""
    has_moved: bool = False


class NoteEditor:
    """Adds, moves and removes notes, in turn with the other edits. The music plays on."""

    def __init__(
        self, document: Document, transport: Transport, inbox: Inbox, player: Player
    ) -> None:
        self._document, self._transport = document, transport
        self._inbox, self._player = inbox, player
        self._drag: _Drag | None = None

    @property
    def strip(self) -> Rect | None:
        """Where the tune lies, if the grid shows one that can be edited."""
        document, voice = self._document, resolved_voices(self._document.piece)[0]
        is_tune = document.is_written(document.state) and voice.settings.role == "tune"
        return voice.strip if is_tune else None

    def press(self, cell: Cell) -> None:
        """Pick up the note on a cell, or add one there."""
        self._inbox.apply(partial(self._press, cell))

    def drag(self, cell: Cell) -> None:
        """Move the note that was picked up, or lengthen the one that was added."""
        self._inbox.apply(partial(self._move, cell))

    def release(self, clicked: bool = True) -> None:
        """End the gesture. A note that was only `clicked` is removed."""
        self._inbox.apply(partial(self._release, clicked))

    def put(self, cells: Mapping[Cell, bool], gesture: object) -> None:
        """Add or remove the notes on some cells of the strip."""
        song, name = self._document.song, self._document.section
        if name and (strip := self.strip):
            section = song.sections[name]
            found = {cell: notes.note_at(section, cell) for cell in cells if strip.holds(*cell)}
            added = [self._new(section, c) for c, note in found.items() if cells[c] and not note]
            removed = [note for cell, note in found.items() if note and not cells[cell]]
            if added or removed:
                self._document.set_tune(notes.with_notes(song, name, added, removed), gesture)
                self._transport.revise()

    def record(self, name: str, note: ThemeNote, gesture: object) -> None:
        """Add a note that was played, in place of any that starts on its cell."""
        document = self._document
        if section := document.song.sections.get(name):
            old = [each for each in section.tune or () if each[:2] == note[:2]]
            song = notes.with_notes(document.song, name, [note], old)
            if document.section == name:
                document.set_tune(song, gesture)
            else:  # The song has moved on while the key was down.
                document.set_song(song, document.section, gesture)
            self._transport.revise()

    def _new(self, section: Section, cell: Cell) -> ThemeNote:
        """Return a note for the selected voice, if that plays a track of the tune."""
        return notes.new_note(section, cell)._replace(
            track=min(self._document.voice.tracks, default=1)
        )

    def _press(self, cell: Cell) -> None:
        name, strip, self._drag = self._document.section, self.strip, None
        if not (name and strip and strip.holds(*cell)):
            return
        section = self._document.song.sections[name]
        found = notes.note_at(section, cell)
        others = [note for note in section.tune or () if note is not found]
        self._drag = drag = _Drag(name, others, cell, found or self._new(section, cell), not found)
        self._audition(drag.note)
        if found:
            drag.last = found
        else:
            self._write(drag, drag.note)

    def _move(self, cell: Cell) -> None:
        drag, strip = self._drag, self.strip
        if not (drag and drag.last and strip and drag.name == self._document.section):
            return
        drag.has_moved |= cell != drag.start
        x = min(max(drag.note.x + cell[0] - drag.start[0], strip.x), strip.right)
        y = min(max(cell[1], strip.y), strip.top)
        if drag.is_new:
            note = drag.note._replace(y=y, length=float(max(x - drag.note.x + 1, 1)))
        else:
            note = notes.moved_note(drag.note, (x, y))
        if note.y != drag.last.y:
            self._audition(note)
        if note != drag.last:
            self._write(drag, note)

    def _release(self, clicked: bool) -> None:
        drag, self._drag = self._drag, None
        is_click = clicked and drag and not (drag.is_new or drag.has_moved)
        if is_click and drag and drag.name == self._document.section:
            self._write(drag, None)

    def _write(self, drag: _Drag, note: ThemeNote | None) -> None:
        """Put a note, or none, in the place of the one that the gesture began with."""
        song, drag.last = self._document.song, note
        old, new = song.sections[drag.name].tune or (), [*drag.others, *filter(None, [note])]
        self._document.set_tune(notes.with_notes(song, drag.name, new, old), drag)
        self._transport.revise()

    def _audition(self, note: ThemeNote) -> None:
        piece, state = self._document.piece, self._document.state
        voices = resolved_voices(piece)
        voice = next((v for v in voices if note.track in v.tracks), voices[0])
        if velocity := voice.settings.volume:
            row = note._replace(y=note.y - voice.strip.y)
            pitch = voice.sounded(row, voice.tuning.rows[0]).pitch
            sound = Note(0, 0, voice.channel, pitch, velocity, voice.program, voice.index)
            self._player.audition(sound, voice, state.context(piece))
