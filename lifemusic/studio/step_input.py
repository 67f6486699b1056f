"""Step input: keys of a MIDI keyboard sound at once, and become cells or notes of a tune."""

from collections import deque
from functools import partial
from typing import NamedTuple

from lifemusic.life.geometry import Cell
from lifemusic.life.universe import tiles_of
from lifemusic.midi import messages
from lifemusic.midi.events import Key
from lifemusic.music.note import Note
from lifemusic.music.part import Part
from lifemusic.music.resolved_voice import resolved_voices
from lifemusic.piece.theme import ThemeNote
from lifemusic.playback.lookahead import Mode
from lifemusic.playback.player import Player
from lifemusic.playback.sequencer import Position
from lifemusic.studio.document import Document
from lifemusic.studio.inbox import Edit, Inbox
from lifemusic.studio.note_editor import NoteEditor
from lifemusic.studio.transport import Transport

_MOST_AT_ONCE = 256


def _nearest_row(pitches: tuple[int, ...], pitch: int, any_octave: bool) -> int:
    while any_octave and pitch < min(pitches) - 1:
        pitch += 12
    while any_octave and pitch > max(pitches) + 1:
        pitch -= 12
    return min(range(len(pitches)), key=lambda row: abs(pitches[row] - pitch))


class _Held(NamedTuple):
    """A note for a section's tune. It is written when its key is up, as then it has a length."""

    section: str
    note: ThemeNote
    tick: float | None
    step_ticks: int
    gesture: object


class StepInput:
    """Enters each key in the playhead's column, or while stopped, each chord in the next column.

    A song's sections change only while it is `recording`.
    The input's thread sounds a key, from values that the main thread replaces and never alters.
    Only the cell waits for the main thread.
    """

    def __init__(
        self,
        document: Document,
        transport: Transport,
        inbox: Inbox,
        notes: NoteEditor,
        player: Player,
    ) -> None:
        self._document, self._transport = document, transport
        self._inbox, self._notes, self._player = inbox, notes, player
        self._down: dict[Key, Key] = {}  # Each key that is down, and what it sounds as.
        self._column = 0
        self._cells: deque[Cell] = deque(maxlen=1 << 15)
        self._held: dict[Key, _Held] = {}
        self._pedalled: dict[Key, _Held] | None = None  # By what they sound as.
        self._posted = False
        self._recording: object = None  # Another each time that it is turned on.

    @property
    def recording(self) -> bool:
        return self._recording is not None

    def set_recording(self, on: bool) -> None:
        self._recording, self._column = object() if on else None, 0

    def receive(self, message: bytes) -> None:
        """Take a note-on, a note-off or a move of the pedal, on the input's thread."""
        if messages.kind(message) == messages.CONTROL:
            self._pedal(bool(message[2]))
            return
        key, was_down = (messages.channel(message), message[1]), bool(self._down)
        self._lift(key)
        if messages.kind(message) == messages.NOTE_ON:
            self._press(key, message[2])
        elif was_down and not (self._down or self._transport.playing or self._transport.armed):
            self._column += 1

    def _pedal(self, is_down: bool) -> None:
        for sounded in list(self._pedalled or ()):
            self._damp(sounded)
        self._pedalled = {} if is_down else None
        self._player.pedal(is_down)

    def _damp(self, sounded: Key) -> None:
        """Write a note again, as long as the pedal has made it."""
        if (held := (self._pedalled or {}).pop(sounded, None)) and self._player.is_pedal_down:
            self._write(held)

    def _press(self, key: Key, velocity: int) -> None:
        snapshot, voice = self._document.snapshot, self._document.voice
        (piece, state, *_), section = snapshot, snapshot.section
        to_tune = section and self.recording and self._notes.strip
        if to_tune and not voice.tracks:
            voice = resolved_voices(piece)[0]
        heard, context = self._player.position(), state.context(piece)
        pitches = voice.row_pitches(context, int(heard.tick) if heard else state.tick)
        row = _nearest_row(pitches, key[1], any_octave=not voice.drums)
        self._down[key] = voice.channel, pitches[row]
        self._damp(self._down[key])
        if voice.settings.volume:
            note = Note(0, 0, voice.channel, pitches[row], velocity, voice.program, voice.index)
            self._player.audition(note, voice, context, held=True)
        if not (self.recording if section else self._transport.playing is not Mode.SONG):
            return
        column, strip = self._column % voice.strip.width, state.strip(voice)
        if heard and voice.index < len(heard.clip.parts):
            part = heard.clip.parts[voice.index]
            step = part.step_at(self._nearest(heard, part) if section else heard.tick)
            column = step.playhead.column if step else 0
        cell, gesture = (strip.x + column, strip.y + row), self._pass(heard) if section else None
        if section and to_tune:
            written = ThemeNote(*cell, velocity=velocity, track=min(voice.tracks, default=1))
            tick = heard.tick if heard else None
            self._held[key] = _Held(section, written, tick, voice.step_ticks, gesture)
        else:
            self._cells.append(cell)
            self._post(gesture)

    def _nearest(self, heard: Position, part: Part) -> float:
        """Return a tick in the nearest step. Just before a loop's end, that is its first."""
        tick, place = heard.tick + part.voice.step_ticks / 2, heard.clip.placement
        wraps = place and self._transport.loops_section and tick >= place.end_tick
        return part.tick if wraps else tick

    def _pass(self, heard: Position | None) -> object:
        """Return the gesture of a recording: one for each time round a loop, or else for all."""
        place = heard.clip.placement if heard and self._transport.loops_section else None
        if not (heard and place):
            return self._recording, None
        is_early = self._nearest(heard, heard.clip.parts[0]) < heard.tick
        return self._recording, place.number, place.end_tick if is_early else place.tick

    def _lift(self, key: Key) -> None:
        """Release a key. Keys on one row share a note, which lasts until the last is up."""
        if (sounded := self._down.pop(key, None)) and sounded not in self._down.values():
            self._player.release(*sounded)
        if held := self._held.pop(key, None):
            self._write(held)
            if sounded and held.tick is not None and self._pedalled is not None:
                self._pedalled[sounded] = held

    def _write(self, held: _Held) -> None:
        heard = self._player.position()
        ticks = heard.tick - held.tick if heard and held.tick is not None else 0
        note = held.note._replace(length=float(max(round(ticks / held.step_ticks), 1)))
        self._inbox.post(partial(self._notes.record, held.section, note, held.gesture))

    def _post(self, gesture: object) -> None:
        """Queue one edit for all the keys that arrive before its turn."""
        if not self._posted:
            self._posted = True
            self._inbox.post(partial(self._enter, gesture))

    def _enter(self, gesture: object) -> None:
        self._posted = False
        cells = {self._cells.popleft() for _ in range(min(len(self._cells), _MOST_AT_ONCE))}
        if self._cells:
            self._post(gesture)
        on_card = self._document.section is not None
        if cells and (on_card if gesture else not on_card):  # The grid may have changed since.
            tiles = tiles_of(cells)
            self._inbox.apply(Edit(lambda universe: universe.edited(tiles), gesture, plays_on=True))
