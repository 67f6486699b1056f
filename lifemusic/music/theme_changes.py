"""A theme's pedal, swells and tempos, which take effect as the playhead passes their columns."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence

from lifemusic import limits
from lifemusic.music.note import Note
from lifemusic.music.part import Part
from lifemusic.piece.theme import PEDAL, TEMPO, UNCHANGED
from lifemusic.theory.timing import Context, tick_seconds


def passed(part: Part, kind: str, context: Context) -> list[tuple[int, float]]:
    """Return the tick and value of each change of one kind, from the part's first step on."""
    found: list[tuple[int, float]] = []
    for tick, value in _values(part, kind, context):
        if tick < part.end_tick and not (found and found[-1][1] == value):
            found.append((tick, value))
    return found


def _values(part: Part, kind: str, context: Context) -> Iterator[tuple[int, float]]:
    voice, lap = part.voice, 0
    changes = [each for each in voice.changes if each.kind == kind]
    places = [each.x - voice.strip.x for each in changes]
    for step in part.steps if changes else ():
        start, end = (voice.onset(context, step.tick + n * voice.step_ticks) for n in (0, 1))
        start, column = max(start, part.tick), step.playhead.column
        first = bisect_left(places, column)
        if kind == PEDAL and step.playhead.lap != lap:
            yield start, UNCHANGED[kind]
        lap = step.playhead.lap
        if places[first : first + 1] != [column]:
            yield start, changes[first - 1].value if first else UNCHANGED[kind]
        for index in range(first, bisect_left(places, column + 1)):
            yield start + round((places[index] - column) * (end - start)), changes[index].value


def tempos(lead: Part, context: Context) -> list[tuple[int, float]]:
    """Return the tick and bpm of each tempo of a generation."""
    factors = {lead.tick: 1.0} | dict(passed(lead, TEMPO, context))
    return [(tick, scaled_bpm(context.bpm, factor)) for tick, factor in factors.items()]


def scaled_bpm(bpm: float, factor: float) -> float:
    return bpm if factor == 1 else limits.BPM.clamp(round(bpm * factor, 3))


def seconds_of(bpms: Sequence[tuple[float, float]], end_tick: float) -> float:
    """Return the time from the first of some tempos to a tick."""
    ends = [*(tick for tick, _ in bpms[1:]), end_tick]
    spans = zip(bpms, ends, strict=True)
    return sum((end - tick) * tick_seconds(bpm) for (tick, bpm), end in spans)


def pedalled(notes: Iterable[Note], part: Part, context: Context) -> Iterable[Note]:
    """Return a part's notes, each ringing until the pedal lifts or the generation ends."""
    if not (pedal := passed(part, PEDAL, context)):
        return notes
    return (n._replace(end_tick=int(rings_until(n.end_tick, pedal, part.end_tick))) for n in notes)


def rings_until(release: float, pedal: Sequence[tuple[float, float]], end: float) -> float:
    """Return when a note stops. A pedal that goes down just as its key comes up misses it."""
    after = bisect_left(pedal, release, key=lambda change: change[0])
    if not (after and pedal[after - 1][1]):
        return release
    lifts = (pedal[n][0] for n in range(after, len(pedal)) if not pedal[n][1])
    return next(lifts, max(end, release))
