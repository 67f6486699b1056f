"""The parts of a score, and the staves and clefs that their notes need."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from lifemusic.music.clip import Clip, VoiceKey
from lifemusic.music.resolved_voice import ResolvedVoice

_MIDDLE_C, _HAND = 60, 12
_KEYBOARDS = (*range(-1, 8), *range(16, 21))  # Pianos and organs, by program.


class Clef(NamedTuple):
    sign: str
    line: int
    octaves: int = 0


class Staff(NamedTuple):
    clef: Clef
    pitches: range


_CLEFS = {  # By the pitch of the middle line.
    71: Clef("G", 2),
    50: Clef("F", 4),
    83: Clef("G", 2, 1),
    38: Clef("F", 4, -1),
    95: Clef("G", 2, 2),
}
_OCTAVE_CLEF_COST = 7  # An unusual clef must be this many semitones nearer.


@dataclass
class ScorePart:
    voice: ResolvedVoice
    pitches: Counter[int] = field(default_factory=Counter)
    needs_two_hands: bool = False

    @property
    def staves(self) -> list[Staff]:
        """From the top down."""
        if self.voice.drums:
            return [Staff(Clef("percussion", 2), range(128))]
        low, high = min(self.pitches, default=71), max(self.pitches, default=71)
        is_wide = high - low > 30 and low < 53 and high > 67
        if not (is_wide or (self.needs_two_hands and self.voice.program in _KEYBOARDS)):
            return [self._staff(range(128))]
        split = _MIDDLE_C if low < _MIDDLE_C - 5 and high > _MIDDLE_C + 5 else (low + high + 1) // 2
        split = next(
            (c for c in (split, split - 1, split + 1, split - 2, split + 2) if c % 12 == 0), split
        )
        return [self._staff(range(split, 128)), self._staff(range(split))]

    def _staff(self, pitches: range) -> Staff:
        counts = {pitch: count for pitch, count in self.pitches.items() if pitch in pitches} or {
            71: 1
        }
        mean = sum(pitch * count for pitch, count in counts.items()) / sum(counts.values())
        middle = min(
            _CLEFS, key=lambda n: abs(n - mean) + _OCTAVE_CLEF_COST * abs(_CLEFS[n].octaves)
        )
        return Staff(_CLEFS[middle], pitches)


def score_parts(clips: Iterable[Clip]) -> dict[VoiceKey, ScorePart]:
    found: dict[VoiceKey, ScorePart] = {}
    for clip in clips:
        parts = [found.setdefault(key, ScorePart(voice)) for key, voice in clip.voices.items()]
        in_order = sorted((note.voice, note.tick, note.pitch) for note in clip.notes)
        for (index, _), chord in groupby(in_order, key=lambda each: each[:2]):
            pitches = [each[2] for each in chord]
            parts[index].pitches.update(pitches)
            parts[index].needs_two_hands |= pitches[-1] - pitches[0] > _HAND
    return found
