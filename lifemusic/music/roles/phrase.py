"""What makes a phrase singable, as costs. A note earns its place, and a bad move costs more."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from lifemusic.music.resolved_voice import ResolvedVoice
from lifemusic.runtime.arrays import Array
from lifemusic.theory.timing import OFF_BEAT, Context

_INTERVALS = np.array([1, 0, 0, 1, 1, 8, 60, 15, 42, 42, 70, 90, 50, 150], np.int32)
"""The cost of a move of each number of semitones. The last is for all that are wider."""
_EARNS = np.array([9, 16, 24, 32], np.int32)
_DISSONANCE = np.array([0, 9, 44, 60], np.int32)  # Of a note outside the chord.
_UNRESOLVED = 26  # Such a note is not left by step, or lasts.
_UNPREPARED = 8  # It is leapt to.
_SYNCOPATION = {"flowing": 26, "syncopated": 5, "wide": 26}
_REST = 7  # For each step by which a gap is over half a bar.
_OFF_CONTOUR = 1  # For each row from the arch.
_NO_CADENCE, _NO_TONIC = 60, 50


class Costs(NamedTuple):
    """A phrase's costs, by step and row. `move` is by [step, earlier step, earlier row, row]."""

    note: Array
    move: Array
    first: Array
    last: Array


def costs(voice: ResolvedVoice, context: Context, tick: int, steps: int, most_rows: int) -> Costs:
    """Return the costs of a phrase that starts at a tick. They repeat with the progression."""
    harmony = voice.tuning.harmony
    assert harmony
    cycle = math.lcm(harmony.ticks, 4 * steps * voice.step_ticks, context.meter.bar_ticks)
    plain = Context(meter=context.meter)
    return _costs(voice, plain, (tick - context.origin_tick) % cycle, steps, most_rows)


def _weight(context: Context, tick: int) -> int:
    return context.meter.weight(context.ticks_into_bar(tick))


def level(context: Context, tick: int, row: int, voice: ResolvedVoice) -> int:
    """Return a note's strength in percent: a little more on the beat, and as the line rises."""
    return 88 + 4 * _weight(context, tick) + 12 * row // voice.strip.height


@lru_cache(32)
def _costs(voice: ResolvedVoice, context: Context, start: int, steps: int, most_rows: int) -> Costs:
    harmony, span = voice.tuning.harmony, steps * voice.step_ticks
    assert harmony
    ticks = range(start, start + span, voice.step_ticks)
    chords = [harmony.chords[harmony.index_at(context, tick)].classes for tick in ticks]
    pitches = np.array([voice.row_pitches(context, tick)[:most_rows] for tick in ticks])
    weights = np.array([_weight(context, tick) for tick in ticks])
    # fits[a, b, row]: whether the note of a row at step a belongs to the chord at step b.
    fits = np.stack([np.isin(pitches % 12, list(chord)) for chord in chords], axis=1)
    at, rows = np.arange(steps), np.arange(pitches.shape[1])
    outside = ~fits[at, at]

    # Two phrases make an arch: the first climbs, and the second comes down again.
    along = (at + steps * (start // span % 2)) / (2 * steps)
    contour = np.rint(len(rows) * (0.3 + 0.4 * (1 - np.abs(2 * along - 0.9)))).astype(int)
    note = _DISSONANCE[weights, None] * outside - _EARNS[weights, None]
    note = note + _OFF_CONTOUR * np.abs(rows - contour[:, None])

    gap, half_bar = at[:, None] - at, max(context.meter.bar_ticks // voice.step_ticks // 2, 2)
    interval = np.abs(pitches[:, None, None, :] - pitches[None, :, :, None])
    move = _INTERVALS[np.minimum(interval, len(_INTERVALS) - 1)]
    by_step = (interval == 1) | (interval == 2)
    move = move + _UNRESOLVED * (
        outside[None, :, :, None] & ~(by_step & (gap <= 2)[..., None, None])
    )
    move = move + _UNPREPARED * (outside[:, None, None, :] & (interval > 2))
    # A note that is held over a stronger beat is a syncopation, and must suit the chord there.
    crossed = np.array([[weights[a + 1 : b].max(initial=-1) for a in at] for b in at])
    rhythm = _SYNCOPATION[voice.pattern or ""] * (crossed > weights)
    rhythm = rhythm + _REST * np.maximum(gap - half_bar, 0)
    held = (~fits[:, np.maximum(at - 1, 0)]).transpose(1, 0, 2) & ~outside & (gap > 1)[..., None]
    move = move + rhythm[..., None, None] + _UNRESOLVED * held[..., None]

    first = _REST * np.maximum(at - 1, 0)[:, None] + _UNRESOLVED * outside
    # A phrase ends on a long note of its last chord, on a beat; the last of all on the tonic.
    left, wanted = steps - at, min(half_bar + 1, steps)
    closes = (start + span) % (harmony.ticks if len(harmony.chords) > 1 else 4 * span) == 0
    wanted = wanted if not closes else min(half_bar + 2, steps)
    last = _NO_CADENCE * (outside | ~fits[:, -1]) + (_UNRESOLVED * (weights == OFF_BEAT))[:, None]
    last = (
        last
        + (_REST * np.maximum(left - 2 * half_bar, 0) + 12 * np.maximum(wanted - left, 0))[:, None]
    )
    if closes and voice.tuning.lowest % 12 in chords[-1]:
        last = last + _NO_TONIC * ((pitches - voice.tuning.lowest) % 12 != 0)
    return Costs(*(each.astype(np.int32) for each in (note, move, first, last)))
