"""One bar of one staff as note values, ties, triplets and beams. Ticks count from the bar line."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from lifemusic.formats.scores.written import Written
from lifemusic.theory import timing
from lifemusic.theory.timing import Meter

VALUES = {
    timing.WHOLE >> n: name
    for n, name in enumerate(("whole", "half", "quarter", "eighth", "16th", "32nd", "64th"))
}
_FINEST, _FINEST_TRIPLET = 30, 40
_SIXTEENTH = 3 * _FINEST_TRIPLET

Span = tuple[int, int]


@dataclass
class Symbol:
    """A chord, or with no notes a rest."""

    tick: int
    ticks: int
    notes: Sequence[Written]
    """Its notes. Those that start before it or end after it are tied."""
    value: int
    """The ticks of its plain note value."""
    dotted: bool = False
    triplet: Span | None = None
    beams: Sequence[str] = ()


def symbols(notes: Sequence[Written], meter: Meter, breaks: Sequence[int] = ()) -> list[Symbol]:
    """Return symbols that fill a bar. A rest is broken at each of `breaks`."""
    bar, notes = meter.bar_ticks, _on_one_grid(notes, meter.bar_ticks)
    edges = {tick for note in notes for tick in note[:2] if 0 < tick < bar}
    edges |= {
        t for t in breaks if t % _SIXTEENTH == 0 and not any(n.tick < t < n.end_tick for n in notes)
    }
    triplets = [each for span in _beat_spans(meter) for each in _triplets(span, edges)]
    found = []
    for start, end in pairwise(sorted({0, bar, *edges, *(t for span in triplets for t in span)})):
        chord = [note for note in notes if note.tick <= start < note.end_tick]
        triplet = next((span for span in triplets if span[0] <= start < span[1]), None)
        values = _in_triplet(end - start) if triplet else _plain(start, end, meter, bool(chord))
        for value, dotted in values:
            ticks = value * (3 if dotted else 2) // (3 if triplet else 2)
            found.append(Symbol(start, ticks, chord, value, dotted, triplet))
            start += ticks
    _beam(found, meter)
    return found


def _on_one_grid(notes: Sequence[Written], bar: int) -> list[Written]:
    """Snap notes so that each sixteenth is divided either into triplets or evenly."""
    ticks = (tick for note in notes for tick in note[:2] if 0 < tick < bar)
    thirds = {t // _SIXTEENTH for t in ticks if t % _FINEST and t % _FINEST_TRIPLET == 0}

    found, ends = [], dict[int, int]()
    for note in sorted(notes):
        first, last = (_FINEST_TRIPLET if t // _SIXTEENTH in thirds else _FINEST for t in note[:2])
        start = note.tick - note.tick % first if note.tick > 0 else note.tick
        start = max(start, ends.get(note.pitch, start))
        end = ends[note.pitch] = timing.rounded_up(note.end_tick, last)
        found += [note._replace(tick=start, end_tick=end)] if start < end else []
    return found


def _beat_spans(meter: Meter) -> Iterator[Span]:
    """Yield the stretches that one triplet may fill: plain values within a pulse or a bar."""
    is_grouped = len(meter.groups) < meter.beats
    for start, end in pairwise([*(meter.pulses if is_grouped else [0]), meter.bar_ticks]):
        while start < end:
            ticks = next(value for value in VALUES if value <= end - start)
            yield start, start + ticks
            start += ticks


def _triplets(span: Span, edges: set[int]) -> Iterator[Span]:
    start, end = span
    inside, ticks = {edge - start for edge in edges if start < edge < end}, end - start
    if all(each % _FINEST == 0 for each in inside):
        return
    parts = 6 if 2 * _SIXTEENTH <= ticks <= timing.QUARTER and ticks // 2 not in inside else 3
    if all(each * parts % ticks == 0 for each in inside):
        yield span
    else:
        yield from _triplets((start, start + ticks // 2), edges)
        yield from _triplets((start + ticks // 2, end), edges)


def _in_triplet(ticks: int) -> Iterator[tuple[int, bool]]:
    left = ticks * 3 // 2
    while left:
        value = next(each for each in VALUES if each <= left)
        yield value, False
        left -= value


def _plain(start: int, end: int, meter: Meter, is_note: bool) -> Iterator[tuple[int, bool]]:
    """Yield the longest note values that do not hide the meter's beats."""
    is_grouped, lines = len(meter.groups) < meter.beats, [*meter.pulses, meter.bar_ticks]
    while start < end:
        into, room, stops = start, end - start, set()
        if is_grouped:
            pulse, into = meter.pulse_at(start)
            stops = {line - start for line in lines if start < line <= end and not into}
            room = min(end, lines[pulse + 1]) - start
        value, dotted = next(
            (value, dotted)
            for value in VALUES
            for dotted, ticks in ((True, value * 3 // 2), (False, value))
            if ticks in stops or (ticks <= room and _may_start(into, value, dotted, is_note))
        )
        yield value, dotted
        start += value * (3 if dotted else 2) // 2


def _may_start(into: int, value: int, dotted: bool, is_note: bool) -> bool:
    """Return whether a value may start here. Only notes are dotted or syncopated, not rests."""
    place = into % (2 * value)
    if dotted:
        return is_note and value > _FINEST and place in (0, value // 2)
    return place in (0, value) or (is_note and place == value // 2)


def _beam(found: Sequence[Symbol], meter: Meter) -> None:
    def flags(symbol: Symbol) -> int:
        return max((timing.QUARTER // symbol.value).bit_length() - 1, 0) if symbol.notes else 0

    def group(symbol: Symbol) -> object:
        is_one_pulse = meter.unit >= 8 and meter.beats < 4
        return flags(symbol) > 0 and (is_one_pulse or 1 + meter.pulse_at(symbol.tick)[0])

    for is_beamed, run in groupby(found, group):
        counts = [0, *map(flags, notes := list(run)), 0]
        for index, symbol in enumerate(notes if is_beamed and notes[1:] else ()):
            before, own, after = counts[index : index + 3]
            hook = "backward hook" if index else "forward hook"
            kinds = {(True, True): "continue", (True, False): "end", (False, True): "begin"}
            symbol.beams = [kinds.get((before > n, after > n), hook) for n in range(own)]
