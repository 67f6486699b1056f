"""Voicing: choosing which notes of a column's chord to keep."""

from collections.abc import Callable

from lifemusic.music.drums import HAT, KICK, SNARE
from lifemusic.music.note import Chord
from lifemusic.music.resolved_voice import ResolvedVoice
from lifemusic.music.timing import Context

_CLASHES = (1, 2, 13)  # Seconds and the minor ninth.
_REPEAT_COST = 2.5  # A melody would rather move by a step than stand still.
_ROOT_PULL = 7  # A new chord's root is worth a leap of a fifth.


def voiced(chord: Chord, before: Chord, voice: ResolvedVoice, context: Context, tick: int) -> Chord:
    """Keep at most `max_notes`: those nearest the chord before, and never two a second apart."""
    most = voice.settings.max_notes
    if most is None or len(chord) < 2:
        return chord
    if voice.drums:
        return _backbeat(chord, most, context, tick)
    kept: list[int] = []
    for pitch in sorted(chord, key=_voice_leading_cost(before, voice, context, tick)):
        if all(abs(pitch - other) not in _CLASHES for other in kept):
            kept.append(pitch)
    return tuple(sorted(kept[:most]))


def _voice_leading_cost(
    before: Chord, voice: ResolvedVoice, context: Context, tick: int
) -> Callable[[int], float]:
    pitches = voice.row_pitches(context, tick)
    before = before or ((min(pitches) + max(pitches)) // 2,)
    is_melody = voice.settings.max_notes == 1 and not voice.settings.tie
    repeat_cost = _REPEAT_COST if is_melody else 0
    new_chord = len(voice.pitches_by_bar) > 1 and context.ticks_into_bar(tick) < voice.step_ticks

    def cost(pitch: int) -> float:
        move = min(abs(pitch - other) for other in before) or repeat_cost
        return move - _ROOT_PULL if new_chord and (pitch - pitches[0]) % 12 == 0 else move

    return cost


def _backbeat(drums: Chord, most: int, context: Context, tick: int) -> Chord:
    """Prefer the kick on beats one and three and the snare on two and four, never both at once."""
    beat, between = divmod(context.ticks_into_bar(tick), context.meter.beat_ticks)
    liked = (HAT, KICK) if between else (SNARE, HAT) if beat % 2 else (KICK, HAT)
    kept = sorted(drums, key=lambda drum: liked.index(drum) if drum in liked else len(liked))
    if KICK in kept and SNARE in kept:
        kept.remove(max(KICK, SNARE, key=kept.index))
    return tuple(sorted(kept[:most]))
