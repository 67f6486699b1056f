"""A counter-line: short answers on live cells, where the tune rests or holds a long note."""

from collections.abc import Iterator
from itertools import groupby, pairwise

from lifemusic.music.band.bars import Bars, Hit
from lifemusic.music.part import Reading
from lifemusic.music.step import Step
from lifemusic.theory.grooves import EIGHTH

_MOVES = (6, 0, 0, 1.5, 1.5, 3, 12, 4, 8, 8)  # The cost of each number of semitones.
_WIDE, _SKIPPED, _OUTSIDE, _TURN = 14, 5, 7, 0.8
_MOST_NOTES = 6


def steps(reading: Reading) -> tuple[Step, ...]:
    bars = Bars(reading)
    return bars.steps(hit for held, ticks in _gaps(bars) for hit in _answer(bars, held, ticks))


def _gaps(bars: Bars) -> Iterator[tuple[int, range]]:
    """Yield the longest gap in each two bars: the tune's pitch there, and the free ticks."""
    tune, unit = list(bars.tune()), max(bars.voice.step_ticks, EIGHTH)
    least = max(bars.meter.bar_ticks // 2, 3 * unit)
    gaps = []
    for note, end in zip(tune, [*(each.tick for each in tune[1:]), bars.end_tick], strict=False):
        start = max(note.tick + unit * (1 + (end - note.tick > 4 * unit)), end - _MOST_NOTES * unit)
        start += (bars.context.origin_tick - start) % unit
        if end - note.tick >= least:
            gaps.append((note.pitch, range(start, end, unit)))
    for _, some in groupby(gaps, lambda gap: bars.context.bar(gap[1].start) // 2):
        yield max(reversed(list(some)), key=lambda gap: len(gap[1]))


def _answer(bars: Bars, held: int, ticks: range) -> Iterator[Hit]:
    """Yield the smoothest path through the cells, each in any octave, clear of the tune's note."""
    floor = 12 * (bars.voice.settings.octave + 1)
    aim = max(held - 7, floor + 10)  # Over the chords, and under the tune if there is room.
    paths: dict[int | None, tuple[float, list[Hit]]] = {None: (0, [])}  # By their last pitch.
    for tick in ticks:
        pitches, chord = bars.voice.row_pitches(bars.context, tick), bars.chord(tick)
        is_exposed = tick == ticks[-1] or bars.context.ticks_into_bar(tick) in bars.meter.pulses
        earlier = list(paths.values())
        paths = {last: (cost + _SKIPPED, path) for last, (cost, path) in paths.items()}
        for row in bars.rows(tick):
            for pitch in range(floor + pitches[row] % 12, floor + 24, 12):
                if abs(pitch - held) < 3 or (pitch - held) % 12 in (1, 6, 11):
                    continue
                is_outside = pitch % 12 not in chord.classes
                own = is_outside * (_OUTSIDE if is_exposed else 1) + abs(pitch - aim) / 5
                for cost, path in earlier:
                    total = cost + own + _move(bars, path, pitch)
                    if pitch not in paths or total < paths[pitch][0]:
                        paths[pitch] = total, [*path, Hit(tick, 0, pitch, 0, row)]
    path = min(paths.values(), key=lambda each: each[0])[1]
    for n, (tick, end) in enumerate(pairwise([*(hit.tick for hit in path), ticks.stop])):
        is_outside = path[n].pitch % 12 not in bars.chord(end - 1).classes
        length = ticks.step if is_outside else end - tick
        yield path[n]._replace(ticks=length, level=(88 + 4 * n) * bars.shape(tick))


def _move(bars: Bars, path: list[Hit], pitch: int) -> float:
    if not path:
        return 0
    last, move = path[-1], pitch - path[-1].pitch
    is_unresolved = last.pitch % 12 not in bars.chord(last.tick).classes and not 0 < abs(move) <= 2
    turns = len(path) > 1 and move * (last.pitch - path[-2].pitch) < 0
    size = _MOVES[abs(move)] if abs(move) < len(_MOVES) else _WIDE
    return size + _OUTSIDE * is_unresolved + _TURN * turns
