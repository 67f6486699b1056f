"""The mixer: each voice's level, mute and solo. Solo is for listening, and is not saved."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from lifemusic.editing import arrangement
from lifemusic.piece.piece import Piece
from lifemusic.piece.section import Section, voice_indices
from lifemusic.piece.voice import VOICE_SETTINGS, Voice, voice_name
from lifemusic.playback.player import Player
from lifemusic.studio.document import Document
from lifemusic.studio.inbox import Inbox
from lifemusic.studio.settings_editor import SettingsEditor
from lifemusic.studio.transport import Transport


class _Fade(NamedTuple):
    """A run of changes to one level. Each scales the song as it was, so no rounding adds up."""

    voice: int
    before: Piece
    after: Piece


class Mixer:
    """Only the main thread uses it. While a section is on the grid, it mixes the whole song."""

    def __init__(
        self,
        document: Document,
        transport: Transport,
        inbox: Inbox,
        settings: SettingsEditor,
        player: Player,
    ) -> None:
        self._document, self._transport, self._inbox = document, transport, inbox
        self._settings, self._player = settings, player
        self._solo: dict[int, str] = {}
        self._fade: _Fade | None = None

    def _in_song(self, index: int) -> int | None:
        """Return which of the song's own voices is one of the section on the grid."""
        document = self._document
        shown, own = document.piece.voices, document.song.voices
        return arrangement.same_voice(shown, index, own) if document.section else None

    @property
    def voices(self) -> list[Voice]:
        """A level is the song's, so it stays put as sections come and go."""
        return [self.voice(index) for index in range(len(self._document.piece.voices))]

    def voice(self, index: int) -> Voice:
        shown, own = self._document.piece.voices[index], self._in_song(index)
        level = shown.volume if own is None else self._document.song.voices[own].volume
        return shown if level == shown.volume else replace(shown, volume=level)

    def set_level(self, index: int, volume: int, gesture: object = None) -> None:
        volume = VOICE_SETTINGS["volume"].check(volume)
        if (own := self._in_song(index)) is None:
            self._settings.set_voice_at(index, gesture, volume=volume)
            return

        def change(song: Piece) -> Piece:
            fade = self._fade
            before = fade.before if fade and fade.voice == own and fade.after is song else song
            self._fade = _Fade(own, before, _at_level(before, own, volume))
            return self._fade.after

        self._change(change, gesture)

    def set_mute(self, index: int, on: bool) -> None:
        """A voice that only its section leaves out is brought in there."""
        own = self._in_song(index)
        if own is None or not (on or self._document.song.voices[own].mute):
            self._settings.set_voice_at(index, mute=on)
        else:
            self._change(lambda song: _with_voice(song, own, lambda v: replace(v, mute=on)))

    def _change(self, change: Callable[[Piece], Piece], gesture: object = None) -> None:
        def apply() -> None:
            self._document.set_song(change(self._document.song), self._document.section, gesture)
            self._transport.revise()

        self._inbox.apply(apply)

    def is_solo(self, index: int) -> bool:
        return index in self._solo

    def set_solo(self, index: int, on: bool) -> None:
        self._solo.pop(index, None)
        if on:
            self._solo[index] = voice_name(self._document.piece.voices[index])
        self._player.solo(frozenset(self._solo))

    def update(self) -> None:
        """A solo ends with its voice, or it would silence all the others."""
        voices = self._document.piece.voices
        for index, name in list(self._solo.items()):
            if index >= len(voices) or voice_name(voices[index]) != name:
                self.set_solo(index, False)


def _with_voice(song: Piece, index: int, change: Callable[[Voice], Voice]) -> Piece:
    """Change a song's voice, and its namesake in each section that lists voices of its own."""

    def changed(voices: Sequence[Voice]) -> list[Voice]:
        same = arrangement.same_voice(song.voices, index, voices)
        return [change(voice) if i == same else voice for i, voice in enumerate(voices)]

    sections = {
        name: replace(each, voices=changed(each.voices))
        if isinstance(each.voices, Sequence)
        else each
        for name, each in song.sections.items()
    }
    return replace(song, voices=changed(song.voices), sections=sections)


def _at_level(song: Piece, index: int, volume: int) -> Piece:
    """Return a song whose sections are still louder or softer by the same ratio."""
    old = song.voices[index].volume

    def scaled(level: int) -> int:
        return min(round(level * volume / old), 127) if old else volume

    def section(each: Section) -> Section:
        if not isinstance(each.voices, Mapping):
            return each
        changes = {name: dict(own) for name, own in each.voices.items()}
        for name, own in changes.items():
            if index in voice_indices(song.voices, name) and isinstance(own.get("volume"), int):
                own["volume"] = scaled(own["volume"])
        return replace(each, voices=changes)

    song = _with_voice(song, index, lambda voice: replace(voice, volume=scaled(voice.volume)))
    return replace(song, sections={name: section(each) for name, each in song.sections.items()})
