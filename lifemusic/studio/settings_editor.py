"""The changes to a piece that leave its cells alone. Each is heard at once."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from lifemusic.music import styles
from lifemusic.music.piece import Piece, with_voice
from lifemusic.music.voice import Voice
from lifemusic.studio.document import Document
from lifemusic.studio.inbox import Inbox
from lifemusic.studio.transport import Transport


class SettingsEditor:
    """Only the main thread uses it. Changes in a row with the same `gesture` are undone as one."""

    def __init__(self, document: Document, transport: Transport, inbox: Inbox) -> None:
        self._document, self._transport, self._inbox = document, transport, inbox

    def _change(self, change: Callable[[Piece], Piece], gesture: object = None) -> None:
        def apply() -> None:
            if (piece := change(self._document.piece)) != self._document.piece:
                self._document.set_settings(piece, gesture)
                self._transport.revise()

        self._inbox.apply(apply)

    def set_piece(self, gesture: object = None, **changes: Any) -> None:
        self._change(lambda piece: replace(piece, **changes), gesture)

    def set_voice(self, gesture: object = None, **changes: Any) -> None:
        self._change(
            lambda piece: with_voice(piece, self._document.voice.index, **changes), gesture
        )

    def set_style(self, name: str) -> None:
        self._change(lambda piece: styles.restyled(piece, name))

    def next_style(self) -> None:
        names, now = list(styles.STYLES), styles.style_of(self._document.piece)
        self.set_style(names[(names.index(now) + 1) % len(names)] if now else names[0])

    def add_voice(self) -> None:
        x, y, width, _ = self._document.voice.strip
        low = Voice(x=x, y=y, last_column=width - 1, instrument="pluck", octave=3, max_notes=1)
        self._change(lambda piece: replace(piece, voices=(*piece.voices, low)))
        self._inbox.apply(lambda: self._document.select_voice(len(self._document.piece.voices) - 1))

    def remove_voice(self) -> None:
        index = self._document.voice.index
        self._change(
            lambda piece: replace(
                piece, voices=[v for i, v in enumerate(piece.voices) if i != index]
            )
        )
