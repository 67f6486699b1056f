"""The changes to a piece that leave its cells alone. A style or a key waits for a bar line."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from lifemusic.editing import advice, arrangement, styles
from lifemusic.editing.changes import with_settings, with_song_settings, with_voice_settings
from lifemusic.errors import one_of
from lifemusic.piece.piece import PIECE_SETTINGS, Piece, tune_voices
from lifemusic.piece.section import voice_ids
from lifemusic.piece.voice import Voice
from lifemusic.studio import sketch
from lifemusic.studio.document import Document
from lifemusic.studio.inbox import Inbox
from lifemusic.studio.launcher import Launcher
from lifemusic.studio.notices import Notices
from lifemusic.studio.transport import Transport


class SettingsEditor:
    """Edits settings, on the main thread. Changes in a row with one `gesture` are undone as one."""

    def __init__(
        self,
        document: Document,
        transport: Transport,
        inbox: Inbox,
        launcher: Launcher,
        notices: Notices,
    ) -> None:
        self._document, self._transport, self._inbox = document, transport, inbox
        self._launcher, self._notices = launcher, notices
        self._style = ""  # The last one that was asked for.
        self._own: dict[str, Any] = {}  # The last tempo and key that were set.
        self._known: tuple[Piece | None, str | None] = None, None  # A piece and its style.
        self.whole_song = False
        """Whether a change is made to every section, and not just to what is on the grid."""

    @property
    def _edits_all(self) -> bool:
        document = self._document
        return self.whole_song and bool(document.song.sections) and not document.on_drawing

    def _change(
        self,
        change: Callable[[Piece], Piece],
        gesture: object = None,
        of_song: Callable[[Piece], Piece] | None = None,
        choose: Callable[[Piece], Piece] | None = None,
    ) -> None:
        """`of_song` changes the whole song, where making `change` to each section would not do.

        `choose` then makes the change last to a composed song's next take.
        """

        def apply() -> None:
            document = self._document
            if self._edits_all:
                song = document.song
                song = (
                    of_song(song)
                    if of_song
                    else arrangement.everywhere(song, lambda each, _: change(each))
                )
            elif (piece := change(document.piece)) != document.piece:
                song = document.song_with(piece)
            else:
                song = document.song
            if (
                choose
                and sketch.is_composed(song)
                and (new := choose(song)).choices != song.choices
            ):
                song = new
            if song is not document.song:
                document.set_song(song, document.section, gesture)
                self._transport.revise()

        self._inbox.apply(apply)

    def set_piece(self, gesture: object = None, **changes: Any) -> None:
        if "key" in changes:
            changes["key"] = PIECE_SETTINGS["key"].check(changes["key"] or "") or None
            key = changes["key"] or "the written key"
            self._launcher.at_next_bar("key", key, lambda: self._set_piece(gesture, changes))
        else:
            self._set_piece(gesture, changes)

    def _set_piece(self, gesture: object, changes: Mapping[str, Any]) -> None:
        def choose(song: Piece) -> Piece:
            if self._document.on_drawing:
                return sketch.choosing_settings(song, sketch.sketch_of(song), changes)
            return sketch.choosing_settings(song, song, changes) if self._edits_all else song

        self._change(
            lambda piece: with_settings(piece, changes),
            gesture,
            lambda song: with_song_settings(song, self._document.section, changes),
            choose,
        )
        if "bpm" in changes:
            self._transport.offer_tempo()
        self._own |= {
            key: getattr(self._document.piece, key) for key in changes.keys() & {"bpm", "key"}
        }
        self._advise(advice.idle_piece_settings(self._document.piece, changes))

    def _change_voice(
        self, selected: int, change: Callable[[Piece, int], Piece], gesture: object = None
    ) -> None:
        def changed(piece: Piece) -> Piece:
            return change(piece, selected) if selected < len(piece.voices) else piece

        def throughout(song: Piece) -> Piece:
            shown = voice_ids(song.sections.get(self._document.section or ""), song.voices)
            if selected >= len(shown):
                return song
            voice = shown[selected]
            return arrangement.everywhere(
                song, lambda piece, ids: change(piece, ids.index(voice)) if voice in ids else piece
            )

        self._change(changed, gesture, throughout)

    def set_voice(self, gesture: object = None, **changes: Any) -> None:
        """Change the selected voice."""
        self.set_voice_at(self._document.voice.index, gesture, **changes)

    def set_voice_at(self, index: int, gesture: object = None, **changes: Any) -> None:
        self._change_voice(index, lambda piece, i: with_voice_settings(piece, i, changes), gesture)
        if index < len(self._document.piece.voices):
            self._advise(advice.idle_settings(self._document.piece, index, changes))
        if self._document.on_drawing and (style := self._document.song.choices.get("style")):
            self._notices.say(
                f"A new song has {style}'s own voices; to change them, choose that style here first"
            )

    def _advise(self, remarks: Iterable[str]) -> None:
        if text := "; ".join(remarks):
            self._notices.say(text)

    def set_style(self, name: str) -> None:
        """Switch styles at the next bar line. A tempo or key that the user set stays."""
        self._style = name = one_of("style", name, styles.STYLES)

        def change(piece: Piece) -> Piece:
            own = [
                key for key, value in self._own.items() if value and getattr(piece, key) == value
            ]
            return styles.switched(piece, name, own)

        def choose(song: Piece) -> Piece:
            if self._document.on_drawing:  # It has the style in its own voices.
                return sketch.with_choices(song, {"style": None})
            self._notices.say(f"Press Make a song for a whole one in the {name} style")
            return sketch.with_choices(song, {"style": name})

        make = partial(self._change, change, choose=choose)
        self._launcher.at_next_bar("style", name, make, afresh=True)

    @property
    def style(self) -> str | None:
        """The style of what is on the grid. A composed section has that of its song."""
        piece, song = self._document.piece, self._document.song
        if self._known[0] is not piece:
            is_card = self._document.section and sketch.is_composed(song)
            self._known = piece, sketch.composed_style(song) if is_card else styles.style_of(piece)
        return self._known[1]

    def next_style(self) -> None:
        names = list(styles.STYLES)
        now = self._style if self._launcher.is_waiting("style") else self.style
        self.set_style(names[(names.index(now) + 1) % len(names)] if now else names[0])

    def add_voice(self) -> None:
        x, y, width, _ = self._document.voice.strip
        low = Voice(x=x, y=y, last_column=width - 1, instrument="pluck", octave=3, max_notes=1)
        self._change(lambda piece: replace(piece, voices=(*piece.voices, low)))
        self._inbox.apply(lambda: self._document.select_voice(len(self._document.piece.voices) - 1))

    def remove_voice(self) -> None:
        def removed(piece: Piece, index: int) -> Piece:
            others = [voice for i, voice in enumerate(piece.voices) if i != index]
            if others and index in tune_voices(piece)[1:]:  # Or the first would take its notes.
                others[0] = replace(others[0], track=others[0].track or 1)
            return piece if self._edits_all and not others else replace(piece, voices=others)

        self._change_voice(self._document.voice.index, removed)
