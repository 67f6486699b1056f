"""Edits of the mix that is written in a piece: each voice's volume, faders and mute."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from lifemusic.music.mix import UNSET_VALUES, fader
from lifemusic.piece.piece import Piece, with_voice
from lifemusic.piece.section import DEFAULT, Section, voice_ids, voice_indices
from lifemusic.piece.settings import Number
from lifemusic.piece.voice import VOICE_SETTINGS, Voice
from lifemusic.studio.document import Document
from lifemusic.studio.inbox import Inbox
from lifemusic.studio.settings_editor import SettingsEditor
from lifemusic.studio.transport import Transport


class WrittenMix:
    """While a section is on the grid, these change the whole song."""

    def __init__(
        self, document: Document, transport: Transport, inbox: Inbox, settings: SettingsEditor
    ) -> None:
        self._document, self._transport, self._inbox = document, transport, inbox
        self._settings = settings
        # Each section's volume as a share of the song's, by voice. They outlast a fader at zero.
        self._ratios: dict[tuple[int, str], float] = {}
        # And how far its level, pan or reverb is from the song's. They outlast a fader's end.
        self._offsets: dict[tuple[int, str, str], float] = {}

    def _in_song(self, index: int) -> int | None:
        """Return which of the song's own voices is one of the section on the grid."""
        song, section = self._document.song, self._document.section
        voice = voice_ids(song.sections[section], song.voices)[index] if section else None
        return voice if isinstance(voice, int) else None

    def volume(self, index: int) -> int:
        return self._of_song(index).volume

    def is_muted(self, index: int) -> bool:
        """Return whether a voice is muted in the song, and not only in the section on the grid."""
        return self._of_song(index).mute and self._document.piece.voices[index].mute

    def _of_song(self, index: int) -> Voice:
        document, own = self._document, self._in_song(index)
        return document.piece.voices[index] if own is None else document.song.voices[own]

    def fader(self, index: int, key: str) -> float:
        """Return a voice's level, pan or reverb."""
        return fader(self._of_song(index), key)

    def set_fader(self, index: int, key: str, value: float | None, gesture: object = None) -> None:
        """Set a voice's level, pan or reverb, or with None unset it."""
        value = None if value is None else VOICE_SETTINGS[key].check(value)
        if (own := self._in_song(index)) is None:
            self._settings.set_voice_at(index, gesture, **{key: value})
        else:
            self._change(lambda song: self._with_fader(song, own, key, value), gesture)

    def _with_fader(self, song: Piece, index: int, key: str, value: float | None) -> Piece:
        """Return a song whose sections are still as far from it in one setting of the mix."""
        setting, unset, old = VOICE_SETTINGS[key], UNSET_VALUES[key], fader(song.voices[index], key)
        assert isinstance(setting, Number)
        new, limit = unset if value is None else value, setting.limit

        def moved(section: str, own: float | None) -> float | None:
            own, offset = unset if own is None else own, self._offsets.get((index, section, key))
            if offset is None or limit.clamp(round(old + offset, 6)) != own:
                offset = self._offsets[index, section, key] = own - old
            return limit.clamp(round(new + offset, 6)) if offset else value

        return _with_setting(song, index, key, value, moved)

    def set_volume(self, index: int, volume: int, gesture: object = None) -> None:
        """Set a voice's `volume`, which is the velocity of its notes."""
        volume = VOICE_SETTINGS["volume"].check(volume)
        if (own := self._in_song(index)) is None:
            self._settings.set_voice_at(index, gesture, volume=volume)
            return

        self._change(lambda song: self._at_volume(song, own, volume), gesture)

    def _at_volume(self, song: Piece, index: int, volume: int) -> Piece:
        """Return a song whose sections are still louder or softer by the same ratios."""
        old = song.voices[index].volume

        def scaled(section: str, level: int) -> int:
            ratio = self._ratios.get((index, section))
            if ratio is None or min(round(ratio * old), 127) != level:
                ratio = self._ratios[index, section] = level / old if old else 1
            return min(round(ratio * volume), 127)

        return _with_setting(song, index, "volume", volume, scaled)

    def set_mute(self, index: int, on: bool) -> None:
        """Mute or unmute a voice. One that only its section mutes is brought in there."""
        own = self._in_song(index)
        if own is None or not (on or self._document.song.voices[own].mute):
            self._settings.set_voice_at(index, mute=on)
        else:
            self._change(lambda song: _with_setting(song, own, "mute", on, lambda *_: on))

    def _change(self, change: Callable[[Piece], Piece], gesture: object = None) -> None:
        def apply() -> None:
            self._document.set_song(change(self._document.song), self._document.section, gesture)
            self._transport.revise()

        self._inbox.apply(apply)


def _with_setting(
    song: Piece, index: int, key: str, value: Any, in_section: Callable[[str, Any], Any]
) -> Piece:
    """Set a key of a song's voice. `in_section` changes it in each section that has its own."""

    def changed(name: str, section: Section) -> Section:
        if isinstance(section.voices, Mapping):
            changes = {word: dict(own) for word, own in section.voices.items()}
            for word, own in changes.items():
                if index in voice_indices(song.voices, word) and key in own:
                    if own[key] != DEFAULT:
                        own[key] = in_section(name, own[key])
                    elif key in UNSET_VALUES:
                        own[key] = in_section(name, None)
            return replace(section, voices=changes)
        if section.voices and index in (ids := voice_ids(section, song.voices)):
            voices, at = list(section.voices), ids.index(index)
            voices[at] = replace(voices[at], **{key: in_section(name, getattr(voices[at], key))})
            return replace(section, voices=voices)
        return section

    sections = {name: changed(name, section) for name, section in song.sections.items()}
    return replace(with_voice(song, index, **{key: value}), sections=sections)
