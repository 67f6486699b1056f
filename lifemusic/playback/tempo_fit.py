"""Finding the tempos of a take that followed an external clock, whose pulses arrive unevenly."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from lifemusic.theory import timing

_JITTER_S = 0.03


class Onset(NamedTuple):
    tick: int
    time_s: float


class _Span(NamedTuple):
    tick: int
    ticks: int
    seconds: float

    @property
    def bpm(self) -> float:
        return 60 * self.ticks / timing.QUARTER / self.seconds

    @property
    def uncertainty(self) -> float:
        """The relative error that jitter may put in its tempo."""
        return 2 * _JITTER_S / self.seconds


def steady_tempos(runs: Iterable[Sequence[Onset]]) -> list[tuple[int, float]]:
    """Return the tick and bpm of each tempo. A run is the onsets between two stops of the clock."""
    spans: list[_Span] = []
    for span in (each for run in runs for each in _straight_spans(run)):
        while (
            spans and abs(span.bpm / spans[-1].bpm - 1) <= span.uncertainty + spans[-1].uncertainty
        ):
            last = spans.pop()
            span = _Span(last.tick, last.ticks + span.ticks, last.seconds + span.seconds)
        spans.append(span)
    return [(span.tick, _rounded(span)) for span in spans]


def _straight_spans(run: Sequence[Onset]) -> Iterator[_Span]:
    """Cut a run wherever one tempo no longer explains every onset, to within the jitter."""
    first = last = run[0]
    low, high = 0.0, math.inf  # Seconds a tick.
    for onset in run:
        if onset.tick <= last.tick or onset.time_s <= last.time_s:
            continue
        ticks, seconds = onset.tick - first.tick, onset.time_s - first.time_s
        if (seconds - _JITTER_S) / ticks > high or (seconds + _JITTER_S) / ticks < low:
            yield _Span(first.tick, last.tick - first.tick, last.time_s - first.time_s)
            first, low, high = last, 0.0, math.inf
            ticks, seconds = onset.tick - first.tick, onset.time_s - first.time_s
        low, high = (
            max(low, (seconds - _JITTER_S) / ticks),
            min(high, (seconds + _JITTER_S) / ticks),
        )
        last = onset
    if last is not first:
        yield _Span(first.tick, last.tick - first.tick, last.time_s - first.time_s)


def _rounded(span: _Span) -> float:
    """Return a whole tempo where that fits, as it is most likely what the leader was set to."""
    whole = round(span.bpm)
    return whole if abs(whole / span.bpm - 1) <= span.uncertainty / 4 else round(span.bpm, 2)
