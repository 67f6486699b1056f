"""What the backing roles share: where each step falls in the bar and the harmony."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lifemusic.music.playhead import Route
from lifemusic.music.resolved_voice import ResolvedVoice
from lifemusic.music.step import Playhead, Step
from lifemusic.runtime.arrays import Array
from lifemusic.theory.chords import ChordSymbol
from lifemusic.theory.timing import Context


class Beat(NamedTuple):
    """One step of a route."""

    tick: int
    playhead: Playhead
    rows: list[int]
    """The live rows of its column, from the bottom."""
    pulse: int | None
    """Which pulse of the bar it falls on, if any."""
    chord: ChordSymbol
    new_chord: bool
    ticks_left: int
    """Until the next chord."""
    next_chord: ChordSymbol


def beats(voice: ResolvedVoice, cells: Array, route: Route, context: Context) -> Iterator[Beat]:
    harmony = voice.tuning.harmony
    assert harmony
    for tick, playhead in route:
        pulse, late = context.meter.pulse_at(context.ticks_into_bar(tick))
        index, into = harmony.index_at(context, tick), harmony.ticks_into_chord(context, tick)
        length = [*harmony.starts, harmony.ticks][index + 1] - harmony.starts[index]
        yield Beat(
            tick,
            playhead,
            cells[:, playhead.column].nonzero()[0].tolist(),
            pulse if late < voice.step_ticks else None,
            harmony.chords[index],
            into < voice.step_ticks,
            length - into,
            harmony.chords[(index + 1) % len(harmony.chords)],
        )


def legato(steps: Sequence[Step], longest: int) -> tuple[Step, ...]:
    """Let each chord last until the next, or for at most some steps."""
    result, length = [], 0
    for step in reversed(steps):
        length += 1
        result.append(step._replace(length=min(length, longest)) if step.chord else step)
        length = 0 if step.chord else length
    return tuple(reversed(result))


def in_range(pitch: int) -> int:
    return pitch % 12 if pitch < 0 else min(pitch, 127 - (127 - pitch) % 12)
