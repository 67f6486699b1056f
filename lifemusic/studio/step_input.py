"""Step input: keys of a MIDI keyboard become cells."""

from collections import deque

from lifemusic.life.geometry import Cell
from lifemusic.life.universe import Universe, tiles_of
from lifemusic.midi import messages
from lifemusic.playback.lookahead import Mode
from lifemusic.studio.cell_editor import CellEditor
from lifemusic.studio.document import Document
from lifemusic.studio.inbox import Edit, Inbox
from lifemusic.studio.transport import Transport

_MOST_AT_ONCE = 512


class StepInput:
    """Each key goes into the playhead's column. While nothing plays, each chord takes the next."""

    def __init__(
        self, document: Document, transport: Transport, inbox: Inbox, editor: CellEditor
    ) -> None:
        self._document, self._transport = document, transport
        self._inbox, self._editor = inbox, editor
        self._keys_down: set[int] = set()
        self._column = 0
        self._messages: deque[bytes] = deque(maxlen=1 << 16)
        self._posted = False

    def receive(self, message: bytes) -> None:
        """Take a note-on or a note-off. Any thread may call this."""
        self._messages.append(message)
        self._post()

    def _post(self) -> None:
        """All the keys that have come by its turn make one edit, so a flood costs little."""
        if not self._posted:
            self._posted = True
            self._inbox.post(Edit(self._planted))

    def _planted(self, universe: Universe) -> Universe:
        self._posted, cells = False, dict[Cell, None]()
        for _ in range(min(len(self._messages), _MOST_AT_ONCE)):
            message = self._messages.popleft()
            if messages.kind(message) == messages.NOTE_ON:
                self._keys_down.add(message[1])
                cells[self._cell(message[1])] = None
            else:
                stopped = not (self._transport.playing or self._transport.armed)
                if stopped and self._keys_down == {message[1]}:
                    self._column += 1
                self._keys_down.discard(message[1])
        if self._messages:
            self._post()
        planting = (
            cells and self._transport.playing is not Mode.SONG
        )  # Keys only play along to one.
        for cell in {y: (x, y) for x, y in cells}.values():
            self._editor.audition(cell)
        return universe.edited(tiles_of(cells)) if planting else universe

    def _cell(self, pitch: int) -> Cell:
        voice, state, heard = self._document.voice, self._document.state, self._transport.position
        column = self._column % voice.strip.width
        if heard and voice.index < len(heard.clip.parts):
            step = heard.clip.parts[voice.index].step_at(heard.tick)
            column = step.playhead.column if step else 0
        pitches = voice.row_pitches(state.context(self._document.piece), self._transport.tick)
        while not voice.drums and pitch < min(pitches) - 1:
            pitch += 12
        while not voice.drums and pitch > max(pitches) + 1:
            pitch -= 12
        row = min(range(len(pitches)), key=lambda row: abs(pitches[row] - pitch))
        strip = state.strip(voice)
        return strip.x + column, strip.y + row
