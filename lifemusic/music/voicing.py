"""Voicing: choosing which notes of a column's chord to keep."""

from collections.abc import Callable

from lifemusic.music.note import Chord
from lifemusic.music.resolved_voice import ResolvedVoice
from lifemusic.music.step import Step
from lifemusic.music.tuning import LOWEST_PLAYABLE
from lifemusic.theory.drums import HAT, KICK, SNARE
from lifemusic.theory.timing import Context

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


def theme_step(voice: ResolvedVoice, step: Step, context: Context, before: Chord) -> Step:
    """Give a step's live rows the theme's notes, or notes that take after those."""
    if not (voice.theme and step.rows):
        return step
    pitches = voice.row_pitches(context, step.tick)
    notes = (note for y in step.rows for note in voice.theme.at(step.playhead.column, y))
    own_notes = [voice.sounded(note, pitches) for note in notes if note.track in voice.tracks]
    step = step.with_notes(own_notes)
    if (chord := voiced(step.chord, before, voice, context, step.tick)) == step.chord:
        return step
    return step.with_notes([own for own in own_notes if own.pitch in chord])


def _voice_leading_cost(
    before: Chord, voice: ResolvedVoice, context: Context, tick: int
) -> Callable[[int], float]:
    pitches = voice.row_pitches(context, tick)
    before = before or ((min(pitches) + max(pitches)) // 2,)
    is_melody = voice.settings.max_notes == 1 and not voice.settings.tie
    repeat_cost = _REPEAT_COST if is_melody else 0
    harmony, new_chord = voice.tuning.harmony, False
    if harmony and len(harmony.chords) > 1:
        new_chord = harmony.ticks_into_chord(context, tick) < voice.step_ticks

    def cost(pitch: int) -> float:
        move = min(abs(pitch - other) for other in before) or repeat_cost
        return move - _ROOT_PULL if new_chord and (pitch - pitches[0]) % 12 == 0 else move

    return cost


def _backbeat(drums: Chord, most: int, context: Context, tick: int) -> Chord:
    """Prefer the kick on strong beats and the snare on weak ones, never both at once."""
    pulse, between = context.meter.pulse_at(context.ticks_into_bar(tick))
    weak = context.meter.is_backbeat(pulse)
    liked = (HAT, KICK) if between else (SNARE, HAT) if weak else (KICK, HAT)
    kept = sorted(drums, key=lambda drum: liked.index(drum) if drum in liked else len(liked))
    if KICK in kept and SNARE in kept:
        kept.remove(max(KICK, SNARE, key=kept.index))
    return tuple(sorted(kept[:most]))


def over_slash_bass(
    chord: Chord, voice: ResolvedVoice, context: Context, tick: int, last_tick: int | None
) -> Chord:
    """Put a slash chord's bass in place of the lowest note. `last_tick` is the voice's last chord.

    A bass instrument stays on it. Any other voice plays it once, as the chord comes in.
    """
    harmony = voice.tuning.harmony
    if not (chord and harmony and voice.carries_bass):
        return chord
    bass = harmony.chords[harmony.index_at(context, tick)].bass
    since = tick - harmony.ticks_into_chord(context, tick)
    if bass is None or (last_tick is not None and last_tick >= since and not voice.is_bass):
        return chord
    bottom = voice.row_pitches(context, tick)[0]
    low = bottom - (bottom - bass) % 12
    low += 12 if low < min(LOWEST_PLAYABLE, bottom) else 0
    return (low, *(pitch for pitch in chord[1:] if pitch > low))
