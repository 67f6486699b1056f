"""The changes to a piece that leave its cells alone. Each is heard at once."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

from lifemusic.music import advice, arrangement, styles
from lifemusic.music.changes import with_settings, with_voice_settings
from lifemusic.music.piece import Piece
from lifemusic.music.voice import Voice
from lifemusic.studio.document import Document
from lifemusic.studio.inbox import Inbox
from lifemusic.studio.notices import Notices
from lifemusic.studio.transport import Transport


class SettingsEditor:
    """Only the main thread uses it. Changes in a row with the same `gesture` are undone as one."""

    def __init__(
        self, document: Document, transport: Transport, inbox: Inbox, notices: Notices
    ) -> None:
        self._document, self._transport, self._inbox = document, transport, inbox
        self._notices = notices
        self.whole_song = False
        """Whether a change is made to every section, and not just to what is on the grid."""

    def _change(self, change: Callable[[Piece], Piece], gesture: object = None) -> None:
        def apply() -> None:
            document = self._document
            if self.whole_song and document.song.sections:
                document.set_song(
                    arrangement.everywhere(document.song, change), document.section, gesture
                )
            elif (piece := change(document.piece)) != document.piece:
                document.set_settings(piece, gesture)
            else:
                return
            self._transport.revise()

        self._inbox.apply(apply)

    def set_piece(self, gesture: object = None, **changes: Any) -> None:
        self._change(lambda piece: with_settings(piece, changes), gesture)
        self._advise(advice.idle_piece_settings(self._document.piece, changes))

    def set_voice(self, gesture: object = None, **changes: Any) -> None:
        index = self._document.voice.index

        def change(piece: Piece) -> Piece:
            return (
                with_voice_settings(piece, index, changes) if index < len(piece.voices) else piece
            )

        self._change(change, gesture)
        self._advise(
            advice.idle_settings(self._document.piece, self._document.voice.index, changes)
        )

    def _advise(self, remarks: Iterable[str]) -> None:
        if text := "; ".join(remarks):
            self._notices.say(text)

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
