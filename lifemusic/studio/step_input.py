"""Step input: keys of a MIDI keyboard sound at once, and become cells."""

from collections import deque

from lifemusic.life.geometry import Cell
from lifemusic.life.universe import Universe, tiles_of
from lifemusic.midi import messages
from lifemusic.midi.events import Key
from lifemusic.music.note import Note
from lifemusic.playback.lookahead import Mode
from lifemusic.playback.player import Player
from lifemusic.studio.document import Document
from lifemusic.studio.inbox import Edit, Inbox
from lifemusic.studio.transport import Transport

_MOST_AT_ONCE = 256


def _nearest_row(pitches: tuple[int, ...], pitch: int, any_octave: bool) -> int:
    while any_octave and pitch < min(pitches) - 1:
        pitch += 12
    while any_octave and pitch > max(pitches) + 1:
        pitch -= 12
    return min(range(len(pitches)), key=lambda row: abs(pitches[row] - pitch))


class StepInput:
    """Enters each key in the playhead's column, or while stopped, each chord in the next column.

    The input's thread sounds a key, from values that the main thread replaces and never alters.
    Only the cell waits for the main thread.
    """

    def __init__(
        self, document: Document, transport: Transport, inbox: Inbox, player: Player
    ) -> None:
        self._document, self._transport = document, transport
        self._inbox, self._player = inbox, player
        self._down: dict[Key, Key] = {}  # Each key that is down, and what it sounds as.
        self._column = 0
        self._cells: deque[Cell] = deque(maxlen=1 << 15)
        self._posted = False

    def receive(self, message: bytes) -> None:
        """Take a note-on or a note-off, on the input's thread."""
        key, was_down = (messages.channel(message), message[1]), bool(self._down)
        self._lift(key)
        if messages.kind(message) == messages.NOTE_ON:
            self._press(key, message[2])
        elif was_down and not (self._down or self._transport.playing or self._transport.armed):
            self._column += 1

    def _press(self, key: Key, velocity: int) -> None:
        (piece, state, *_), voice = self._document.snapshot, self._document.voice
        heard, context = self._player.position(), state.context(piece)
        pitches = voice.row_pitches(context, int(heard.tick) if heard else state.tick)
        row = _nearest_row(pitches, key[1], any_octave=not voice.drums)
        self._down[key] = voice.channel, pitches[row]
        if voice.settings.volume:
            note = Note(0, 0, voice.channel, pitches[row], velocity, voice.program, voice.index)
            self._player.audition(note, voice, context, held=True)
        column, strip = self._column % voice.strip.width, state.strip(voice)
        if heard and voice.index < len(heard.clip.parts):
            step = heard.clip.parts[voice.index].step_at(heard.tick)
            column = step.playhead.column if step else 0
        self._cells.append((strip.x + column, strip.y + row))
        self._post()

    def _lift(self, key: Key) -> None:
        """Release a key. Keys on one row share a note, which lasts until the last is up."""
        if (sounded := self._down.pop(key, None)) and sounded not in self._down.values():
            self._player.release(*sounded)

    def _post(self) -> None:
        """Queue one edit for all the keys that arrive before its turn."""
        if not self._posted:
            self._posted = True
            self._inbox.post(Edit(self._planted))

    def _planted(self, universe: Universe) -> Universe:
        self._posted = False
        cells = {self._cells.popleft() for _ in range(min(len(self._cells), _MOST_AT_ONCE))}
        if self._cells:
            self._post()
        if not cells or self._transport.playing is Mode.SONG:  # Keys only play along to a song.
            return universe
        return universe.edited(tiles_of(cells))
