"""The changes to a piece that leave its cells alone. Each is heard at once."""

from dataclasses import replace
from typing import Any

from lifemusic.music import styles
from lifemusic.music.piece import Piece, with_voice
from lifemusic.music.voice import Voice
from lifemusic.studio.document import Document
from lifemusic.studio.transport import Transport


class SettingsEditor:
    """Only the main thread uses it. Changes in a row with the same `gesture` are undone as one."""

    def __init__(self, document: Document, transport: Transport) -> None:
        self._document, self._transport = document, transport

    def _put(self, piece: Piece, gesture: object = None) -> None:
        if piece != self._document.piece:
            self._document.set_settings(piece, gesture)
            self._transport.revise()

    def set_piece(self, gesture: object = None, **changes: Any) -> None:
        self._put(replace(self._document.piece, **changes), gesture)

    def set_voice(self, gesture: object = None, **changes: Any) -> None:
        self._put(with_voice(self._document.piece, self._document.voice.index, **changes), gesture)

    def set_style(self, name: str) -> None:
        self._put(styles.restyled(self._document.piece, name))

    def next_style(self) -> None:
        names, now = list(styles.STYLES), styles.style_of(self._document.piece)
        self.set_style(names[(names.index(now) + 1) % len(names)] if now else names[0])

    def add_voice(self) -> None:
        (x, y, width, _), voices = self._document.voice.strip, self._document.piece.voices
        low = Voice(x=x, y=y, last_column=width - 1, instrument="pluck", octave=3, max_notes=1)
        self.set_piece(voices=(*voices, low))
        self._document.select_voice(len(voices))

    def remove_voice(self) -> None:
        voices = list(self._document.piece.voices)
        del voices[self._document.voice.index]
        self.set_piece(voices=voices)
