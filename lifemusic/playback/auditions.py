"""The notes that are played by a click or a key, and the sustain pedal that holds them."""

from typing import NamedTuple

from lifemusic.midi.events import Key, SoundingNote
from lifemusic.theory import timing


class Audition(NamedTuple):
    start_s: float
    end_s: float
    bpm: float
    taken: SoundingNote
    """Its record in the take."""
    written_end_tick: int = 0
    """Where the music ends it, if the music has struck it again."""


class Auditions:
    """It sends nothing. A method that returns keys returns those that must now fall silent."""

    def __init__(self) -> None:
        self.sounding: dict[Key, Audition] = {}
        self.is_pedal_down = False
        self._pedalled: set[Key] = set()

    def is_pedalled(self, key: Key) -> bool:
        """Return whether only the pedal holds a key."""
        return key in self._pedalled

    def release(self, key: Key) -> list[Key]:
        if key in self.sounding and self.is_pedal_down:
            self._pedalled.add(key)
            return []
        return [key] if key in self.sounding else []

    def pedal(self, is_down: bool) -> list[Key]:
        self.is_pedal_down = is_down
        return [] if is_down else sorted(self._pedalled)

    def over(self, now_s: float) -> list[Key]:
        return [key for key, each in self.sounding.items() if each.end_s <= now_s]

    def end(self, key: Key, now_s: float) -> Audition | None:
        """Forget an audition, and set its real length in the take."""
        self._pedalled.discard(key)
        if audition := self.sounding.pop(key, None):
            seconds = min(now_s, audition.end_s) - audition.start_s
            ticks = round(seconds / timing.tick_seconds(audition.bpm))
            audition.taken.end_tick = audition.taken.note.tick + ticks
        return audition

    def end_all(self, now_s: float) -> None:
        self.is_pedal_down = False
        for key in list(self.sounding):
            self.end(key, now_s)
