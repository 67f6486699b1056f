"""The parts of a score, and the staves and clefs that their notes need."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import NamedTuple

from lifemusic.music.clip import Clip, VoiceKey
from lifemusic.music.resolved_voice import ResolvedVoice

_MIDDLE_C, _HAND = 60, 12
_KEYBOARDS = (*range(-1, 8), *range(16, 22), 46)  # Pianos, organs, accordion and harp, by program.
_GUITARS, _GUITAR_PITCHES = range(24, 32), range(40, 82)
_BELOW_TREBLE, _ABOVE_BASS = 53, 67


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
_GUITAR_CLEF = Clef("G", 2, -1)
_MIDDLES = {clef: middle for middle, clef in _CLEFS.items()} | {_GUITAR_CLEF: 59}
_OCTAVE_CLEF_COST = 7  # An unusual clef must be this many semitones nearer.
_THREE_LEDGER_LINES = 17  # In semitones from the middle line.


def clef_for(pitches: Sequence[int], now: Clef, usual: Clef) -> Clef:
    """Return the clef for a bar of a part with one staff. It changes only to save ledger lines."""

    def reach(clef: Clef) -> int:
        return max(abs(pitch - _MIDDLES[clef]) for pitch in pitches)

    if not pitches or usual not in _CLEFS.values():
        return now
    best = min((usual, _CLEFS[71], _CLEFS[50]), key=reach)
    is_far = reach(now) > _THREE_LEDGER_LINES and reach(best) + 5 <= reach(now)
    return best if is_far or (best == usual and reach(best) < reach(now)) else now


@dataclass
class ScorePart:
    voice: ResolvedVoice
    pitches: Counter[int] = field(default_factory=Counter)
    chords: Counter[bool] = field(default_factory=Counter)
    """How many are wider than a hand, and how many are not."""
    bars: Counter[bool] = field(default_factory=Counter)
    """How many fit neither the treble nor the bass staff, and how many fit one."""
    may_be_one_hand: bool = False
    """Whether it is one of a tune's several keyboard tracks."""

    @property
    def _needs_two_staves(self) -> bool:
        if self.may_be_one_hand:
            return self.chords[True] > self.chords.total() / 10
        needs_two_hands = self.voice.program in _KEYBOARDS and self.chords[True] > 0
        return needs_two_hands or self.bars[True] > self.bars.total() / 5

    @property
    def staves(self) -> list[Staff]:
        """The part's staves, from the top down."""
        if self.voice.drums:
            return [Staff(Clef("percussion", 2), range(128))]
        low, high = min(self.pitches, default=71), max(self.pitches, default=71)
        if self.voice.program in _GUITARS and low in _GUITAR_PITCHES and high in _GUITAR_PITCHES:
            return [Staff(_GUITAR_CLEF, range(128))]
        if not self._needs_two_staves:
            return [self._staff(range(128))]
        split = _MIDDLE_C if low < _MIDDLE_C - 5 and high > _MIDDLE_C + 5 else (low + high + 1) // 2
        split = next(
            (c for c in (split, split - 1, split + 1, split - 2, split + 2) if c % 12 == 0), split
        )
        return [self._staff(range(split, 128)), self._staff(range(split))]

    def _staff(self, pitches: range) -> Staff:
        counts = {pitch: count for pitch, count in self.pitches.items() if pitch in pitches}
        mean = fmean(counts, list(counts.values())) if counts else 71
        middle = min(
            _CLEFS, key=lambda n: abs(n - mean) + _OCTAVE_CLEF_COST * abs(_CLEFS[n].octaves)
        )
        return Staff(_CLEFS[middle], pitches)


def score_parts(clips: Iterable[Clip]) -> dict[VoiceKey, ScorePart]:
    found: dict[VoiceKey, ScorePart] = {}
    for clip in clips:
        parts = [found.setdefault(key, ScorePart(voice)) for key, voice in clip.voices.items()]
        chords, bars = defaultdict(list), defaultdict(list)
        for note in clip.notes:
            parts[note.voice].pitches[note.pitch] += 1
            chords[note.voice, note.tick].append(note.pitch)
            bars[note.voice, note.tick - clip.context.ticks_into_bar(note.tick)].append(note.pitch)
        for (index, _), pitches in chords.items():
            parts[index].chords[max(pitches) - min(pitches) > _HAND] += 1
        for (index, _), pitches in bars.items():
            parts[index].bars[min(pitches) < _BELOW_TREBLE and max(pitches) > _ABOVE_BASS] += 1
    hands = [p for p in found.values() if p.voice.tracks and p.voice.program in _KEYBOARDS]
    for part in hands:
        part.may_be_one_hand = len(hands) > 1
    return found
