"""The mixer: each voice's faders, mute and solo. Solo is for listening, and is never kept."""

from dataclasses import replace

from lifemusic.limits import Limit
from lifemusic.piece.settings import Number
from lifemusic.piece.voice import VOICE_SETTINGS, Voice, voice_name
from lifemusic.playback.player import Player
from lifemusic.studio.document import Document
from lifemusic.studio.performance import Performance
from lifemusic.studio.written_mix import WrittenMix


def _amount(key: str, text: str, low: float, high: float, step: float) -> Number:
    limit = Limit(f"the change of {key}", low, high)
    return replace(Number(text, limit, slider=(low, high, step)), key=key, default=0.0)


AMOUNTS = {
    "level": _amount("level", "Add so many dB to its level in every section", -30, 12, 0.5),
    "pan": _amount("pan", "Move it left or right of its place in every section", -1, 1, 0.05),
    "reverb": _amount("reverb", "Give it less or more reverb in every section", -1, 1, 0.05),
}
"""The faders that lie over a song. At 0, each leaves it as it is written."""


class Mixer:
    """With a section on the grid, the faders lie over the song. Otherwise they edit the piece."""

    def __init__(
        self, document: Document, performance: Performance, written: WrittenMix, player: Player
    ) -> None:
        self._document, self._performance, self._player = document, performance, player
        self.written = written
        self._solo: dict[int, str] = {}

    @property
    def over_song(self) -> bool:
        return self._document.section is not None

    def voice(self, index: int) -> Voice:
        """Return a voice on the grid, muted if its mute is on."""
        voice, mute = self._document.piece.voices[index], self.is_muted(index)
        return voice if voice.mute == mute else replace(voice, mute=mute)

    def address(self, index: int, key: str) -> str:
        """Return the address that does what a voice's fader, mute or solo does now."""
        return f"/{'mixer' if self.over_song else 'voice'}/{index + 1}/{key}"

    def span(self, key: str) -> tuple[float, float, float]:
        """Return the lowest value, the highest and the step that a fader has now."""
        setting = (AMOUNTS if self.over_song else VOICE_SETTINGS)[key]
        assert isinstance(setting, Number) and setting.slider
        return setting.slider

    def fader(self, index: int, key: str) -> float:
        """Return where a voice's fader of level, pan or reverb stands."""
        return self.amount(index, key) if self.over_song else self.written.fader(index, key)

    def set_fader(self, index: int, key: str, value: float | None, gesture: object = None) -> None:
        """Move a fader, or with None take it back."""
        if self.over_song:
            self.set_amount(index, key, value or 0)
        else:
            self.written.set_fader(index, key, value, gesture)

    def amount(self, index: int, key: str) -> float:
        return self._performance.get(index, key) or 0.0

    def set_amount(self, index: int, key: str, amount: float) -> None:
        self._performance.put(index, key, round(AMOUNTS[key].check(amount), 6) or None)

    def is_muted(self, index: int) -> bool:
        """Return whether a voice's mute is on. One that only rests in this section is not muted."""
        over = self._performance.get(index, "mute") if self._document.hears_layer else None
        return self.written.is_muted(index) if over is None else bool(over)

    def set_muted(self, index: int, on: bool) -> None:
        """Mute a voice or bring it back, and leave the song as it is."""
        over = self._performance.get(index, "mute")
        if over is not None and over != on:
            self._performance.put(index, "mute", None)
        elif over is None and on != self.written.is_muted(index):
            self._performance.put(index, "mute", on)

    def toggle_mute(self, index: int) -> None:
        is_over = self._document.hears_layer and self._performance.get(index, "mute") is not None
        if self.over_song or is_over:
            self.set_muted(index, not self.is_muted(index))
        else:
            self.written.set_mute(index, not self.is_muted(index))

    def is_solo(self, index: int) -> bool:
        return index in self._solo

    @property
    def has_solo(self) -> bool:
        return bool(self._solo)

    def end_solos(self) -> None:
        for index in list(self._solo):
            self.set_solo(index, False)

    def set_solo(self, index: int, on: bool) -> None:
        self._solo.pop(index, None)
        if on:
            self._solo[index] = voice_name(self._document.piece.voices[index])
        self._player.solo(frozenset(self._solo))

    def update(self) -> None:
        """End the solo of a voice that has gone, which would silence all the others."""
        voices = self._document.piece.voices
        for index, name in list(self._solo.items()):
            if index >= len(voices) or voice_name(voices[index]) != name:
                self.set_solo(index, False)
