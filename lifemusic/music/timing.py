"""Musical time, in whole ticks: note values, meters, and the tempo map from ticks to seconds."""

from bisect import bisect_right
from dataclasses import dataclass
from typing import NamedTuple

from lifemusic.errors import InputError

QUARTER = 480
WHOLE = 4 * QUARTER
PULSE = QUARTER // 24
"""One pulse of MIDI clock."""

STEPS = {
    f"1/{part}{mark}": WHOLE * thirds // (3 * part)
    for part in (1, 2, 4, 8, 16, 32)
    for mark, thirds in (("", 3), ("t", 2))
}
"""The length of each step in ticks. A t marks a triplet."""


def step_name(text: str) -> str:
    """Return a step as `STEPS` spells it. A triplet may also be typed as 1/12 and the like."""
    name = text.strip().lower()
    name = {f"1/{3 * 2**n}": f"1/{2 ** (n + 1)}t" for n in range(5)}.get(name, name)
    name = "1/1" if name == "1" else name
    if name not in STEPS:
        raise InputError(f"unknown step {text!r}; use 1/1, 1/2 ... 1/32, or a triplet such as 1/8t")
    return name


def tick_seconds(bpm: float) -> float:
    return 60 / (bpm * QUARTER)


def rounded_up(tick: int, unit: int) -> int:
    return -(-tick // unit) * unit


class Meter(NamedTuple):
    """A time signature."""

    beats: int = 4
    unit: int = 4

    @property
    def beat_ticks(self) -> int:
        return WHOLE // self.unit

    @property
    def bar_ticks(self) -> int:
        return self.beats * self.beat_ticks


COMMON_TIME = Meter()


class Context(NamedTuple):
    """The musical context of a clip. Bars, chords, swing and loops count from `origin_tick`."""

    bpm: float = 120
    """Quarter notes a minute."""
    meter: Meter = COMMON_TIME
    origin_tick: int = 0

    def bar(self, tick: int) -> int:
        """Return the bar that a tick is in, counted from 0."""
        return (tick - self.origin_tick) // self.meter.bar_ticks

    def ticks_into_bar(self, tick: int) -> int:
        return (tick - self.origin_tick) % self.meter.bar_ticks

    def next_bar_line(self, tick: int) -> int:
        """Return the first bar line at or after a tick."""
        return self.origin_tick + rounded_up(tick - self.origin_tick, self.meter.bar_ticks)


class TempoPoint(NamedTuple):
    tick: float
    time_s: float
    bpm: float


@dataclass(frozen=True)
class TempoMap:
    """Converts between ticks and seconds. Times come from the last change, so no error adds up."""

    points: tuple[TempoPoint, ...]

    @classmethod
    def starting(cls, tick: float, time_s: float, bpm: float) -> "TempoMap":
        return cls((TempoPoint(tick, time_s, bpm),))

    def _index(self, tick: float) -> int:
        return max(bisect_right(self.points, tick, key=lambda point: point.tick) - 1, 0)

    def bpm(self, tick: float) -> float:
        return self.points[self._index(tick)].bpm

    def seconds(self, tick: float) -> float:
        point = self.points[self._index(tick)]
        return point.time_s + (tick - point.tick) * tick_seconds(point.bpm)

    def tick(self, time_s: float) -> float:
        later = bisect_right(self.points, time_s, key=lambda point: point.time_s)
        point = self.points[max(later - 1, 0)]
        return point.tick + (time_s - point.time_s) / tick_seconds(point.bpm)

    def changed(self, tick: float, bpm: float) -> "TempoMap":
        """Return the map with one tempo from a tick on, in place of any later changes."""
        earlier = tuple(point for point in self.points if point.tick < tick)
        if earlier and earlier[-1].bpm == bpm:
            return TempoMap(earlier)
        return TempoMap((*earlier, TempoPoint(tick, self.seconds(tick), bpm)))

    def since(self, tick: float) -> "TempoMap":
        """Return the map without the changes that no longer matter at a tick."""
        return TempoMap(self.points[self._index(tick) :])

    def placed(self, tick: float, time_s: float) -> "TempoMap":
        """Return the map moved so that a tick falls at a time."""
        delay_s = time_s - self.seconds(tick)
        return TempoMap(tuple(each._replace(time_s=each.time_s + delay_s) for each in self.points))
