"""Choosing which notes of a chord to keep."""

from collections.abc import Callable

from lifemusic.music import timing
from lifemusic.music.pitch import HAT, KICK, SNARE
from lifemusic.music.resolved_voice import ResolvedVoice
from lifemusic.music.variation import Chord

_SECONDS = (1, 2)
_MINOR_NINTH = 13
_REPEAT_COST = 2.5  # A melody would rather move by a step than stand still.
_ROOT_PULL = 7  # A new chord's root is worth a leap of a fifth.


def thinned(chord: Chord, before: Chord, resolved: ResolvedVoice, tick: int) -> Chord:
    """Keep at most `max_notes`: those nearest the chord before, and never two a second apart."""
    most = resolved.voice.max_notes
    if most is None or len(chord) < 2:
        return chord
    if resolved.drums:
        return _groove(chord, most, tick)
    kept: list[int] = []
    for pitch in sorted(chord, key=_effort(before, resolved, tick)):
        if all(abs(pitch - other) not in (*_SECONDS, _MINOR_NINTH) for other in kept):
            kept.append(pitch)
    return tuple(sorted(kept[:most]))


def _effort(before: Chord, resolved: ResolvedVoice, tick: int) -> Callable[[int], float]:
    keys = resolved.row_pitches(tick)
    before = before or ((min(keys) + max(keys)) // 2,)
    melody = resolved.voice.max_notes == 1 and not resolved.voice.tie
    new_chord = len(resolved.pitches_by_bar) > 1 and tick % timing.BAR < resolved.step_ticks

    def effort(pitch: int) -> float:
        move = min(abs(pitch - other) for other in before)
        is_root = new_chord and (pitch - keys[0]) % 12 == 0
        return (move or _REPEAT_COST * melody) - _ROOT_PULL * is_root

    return effort


def _groove(drums: Chord, most: int, tick: int) -> Chord:
    """Prefer the kick on beats one and three and the snare on two and four, never both at once."""
    beat, between = divmod(tick, timing.BEAT)
    liked = (HAT, KICK) if between else (SNARE, HAT) if beat % 2 else (KICK, HAT)
    kept = sorted(drums, key=lambda drum: liked.index(drum) if drum in liked else len(liked))
    if KICK in kept and SNARE in kept:
        kept.remove(max(KICK, SNARE, key=kept.index))
    return tuple(sorted(kept[:most]))
