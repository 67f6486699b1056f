"""The layer: the master tempo and the mixer's settings, which lie over a song. This is pure."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from lifemusic import limits
from lifemusic.music.mix import UNSET_VALUES
from lifemusic.piece.piece import Piece
from lifemusic.piece.section import DEFAULT, Section, numbered_names, voice_ids, voice_indices
from lifemusic.piece.settings import Number
from lifemusic.piece.voice import VOICE_SETTINGS, Voice

Name = tuple[str, int]
"""A voice's name in the song, and how many before it share that. It outlasts a new take."""


def names_in(song: Piece, section: Section | None) -> list[Name]:
    """Return the name of each voice that plays a section, or of the song's own."""
    own = numbered_names(song.voices)
    return [
        own[each] if isinstance(each, int) else each for each in voice_ids(section, song.voices)
    ]


@dataclass(frozen=True)
class Layer:
    tempo: float = 1.0
    """What every tempo is multiplied by."""
    mix: Mapping[tuple[Name, str], float] = field(default_factory=dict)
    """By voice and setting: what is added to a level, pan or reverb, or what replaces a mute."""

    @property
    def neutral(self) -> bool:
        return self.tempo == 1 and not self.mix

    def over_song(self, song: Piece) -> Piece:
        """Return a song as it is heard, or any other piece."""
        if self.neutral:
            return song
        sections = {name: self._section(song, each) for name, each in song.sections.items()}
        voices = self._voices(song.voices, names_in(song, None))
        return replace(song, bpm=self.bpm(song.bpm), voices=voices, sections=sections)

    def over_section(self, piece: Piece, names: Sequence[Name]) -> Piece:
        """Return a section's endless piece as it is heard."""
        if self.neutral:
            return piece
        return replace(piece, bpm=self.bpm(piece.bpm), voices=self._voices(piece.voices, names))

    def bpm(self, written: float) -> float:
        return written if self.tempo == 1 else limits.BPM.clamp(round(written * self.tempo, 3))

    def _section(self, song: Piece, section: Section) -> Section:
        changes: dict[str, Any] = {
            key: self.bpm(bpm) for key in ("bpm", "end_bpm") if (bpm := getattr(section, key))
        }
        if self.mix and isinstance(section.voices, Mapping):
            changes["voices"] = self._own_changes(song, section.voices)
        elif self.mix and isinstance(section.voices, Sequence):
            changes["voices"] = self._voices(section.voices, names_in(song, section))
        is_same = all(getattr(section, key) == value for key, value in changes.items())
        return section if is_same else replace(section, **changes)

    def _own_changes(self, song: Piece, written: Mapping[str, Mapping[str, Any]]) -> object:
        """Return a section's changes to the song's voices, with the layer over those too."""
        changes, names = {word: dict(own) for word, own in written.items()}, names_in(song, None)
        for word, own in written.items():
            for index in (indices := voice_indices(song.voices, word)):
                if moved := self._moved(names[index], own):
                    changes.setdefault(str(index + 1) if indices[1:] else word, {}).update(moved)
        return changes

    def _voices(self, voices: Sequence[Voice], names: Sequence[Name]) -> tuple[Voice, ...]:
        moves = (self._moved(name, vars(voice)) for name, voice in zip(names, voices, strict=True))
        return tuple(replace(v, **new) if new else v for v, new in zip(voices, moves, strict=True))

    def _moved(self, name: Name, written: Mapping[str, Any]) -> dict[str, Any]:
        """Return those of a voice's written settings that the layer changes."""
        return {
            key: amount if key == "mute" else _added(key, written[key], amount)
            for (voice, key), amount in self.mix.items()
            if voice == name and key in written
        }


def _added(key: str, written: Any, amount: float) -> float:
    setting = VOICE_SETTINGS[key]
    assert isinstance(setting, Number)
    start = UNSET_VALUES[key] if written in (None, DEFAULT) else written
    return float(setting.limit.clamp(round(start + amount, 6)))
