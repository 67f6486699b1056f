"""A melody: the most singable path through the live cells, phrase by phrase.

The path is the cheapest by dynamic programming (Viterbi), over whole-number costs, so it is the
same on every machine. A column that it skips lengthens the note before. phrase.py has the costs.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from lifemusic.music.part import Reading
from lifemusic.music.playhead import Route
from lifemusic.music.resolved_voice import ResolvedVoice
from lifemusic.music.roles import phrase
from lifemusic.music.step import Step
from lifemusic.runtime.arrays import Array
from lifemusic.theory.timing import Context

_MOST_STEPS = 32
MOST_ROWS = 32
"""How many rows a melody reads, unless its pattern is wide."""
_BLOCKED = 1 << 24
SILENT = 1000
"""The cost of a phrase with no cells."""


class Path(NamedTuple):
    cost: int
    notes: tuple[tuple[int, int], ...]
    """The index of each note's step in the route, and its row."""


def steps(reading: Reading) -> tuple[Step, ...]:
    voice, cells, route, context, *_ = reading
    result = [Step(tick, playhead, (), ()) for tick, playhead in route]
    for span in _phrases(voice, route, context):
        (path,) = _best(voice, cells[None], route, span, context)
        # The last note stops a step early, for a breath.
        ends = [*(index for index, _ in path.notes[1:]), span.stop - 1]
        for (index, row), end in zip(path.notes, ends, strict=False):
            tick, longest = route[index][0], max(context.meter.bar_ticks // voice.step_ticks, 1)
            result[index] = result[index]._replace(
                chord=(voice.row_pitches(context, tick)[row],),
                rows=(row,),
                length=min(max(end - index, 1), longest),
                levels=(phrase.level(context, tick, row, voice),),
            )
    return tuple(result)


def best_paths(voice: ResolvedVoice, grids: Array, route: Route, context: Context) -> list[Path]:
    """Return the melody of each of many strips, indexed [strip, y, x], at once."""
    parts = [_best(voice, grids, route, span, context) for span in _phrases(voice, route, context)]
    return [
        Path(sum(path.cost for path in paths), tuple(n for path in paths for n in path.notes))
        for paths in zip(*parts, strict=True)
    ]


def _phrases(voice: ResolvedVoice, route: Route, context: Context) -> Iterator[range]:
    """Return the steps of each phrase. A long generation is cut every two bars or so."""
    size = len(route)
    if size > _MOST_STEPS:
        size = min(max(2 * context.meter.bar_ticks // voice.step_ticks, 8), _MOST_STEPS)
    return (range(start, min(start + size, len(route))) for start in range(0, len(route), size))


def _best(
    voice: ResolvedVoice, grids: Array, route: Route, span: range, context: Context
) -> list[Path]:
    height = voice.strip.height if voice.pattern == "wide" else MOST_ROWS
    costs = phrase.costs(voice, context, route[span.start][0], len(span), height)
    columns = [route[index][1].column for index in span]
    alive = grids[:, :height, columns].transpose(0, 2, 1)  # Indexed [strip, step, row].
    count, _, rows = alive.shape
    total, before = np.zeros(alive.shape, np.int32), np.full(alive.shape, -1, np.int32)
    for step in range(len(span)):
        best = np.broadcast_to(costs.first[step], (count, rows))
        if step:
            ways = (total[:, :step, :, None] + costs.move[step, :step]).reshape(count, -1, rows)
            cheapest = ways.min(axis=1)
            before[:, step] = np.where(cheapest < best, ways.argmin(axis=1), -1)
            best = np.minimum(best, cheapest)
        total[:, step] = np.where(alive[:, step], best + costs.note[step], _BLOCKED)
    totals, links = (total + costs.last).reshape(count, -1), before.reshape(count, -1).tolist()
    paths = []
    for strip, at in enumerate(totals.argmin(axis=1).tolist()):
        cost, notes = int(totals[strip, at]), []
        while at >= 0 and cost < _BLOCKED // 2:
            notes.append((span.start + at // rows, at % rows))
            at = links[strip][at]
        paths.append(Path(cost if notes else SILENT, tuple(reversed(notes))))
    return paths
