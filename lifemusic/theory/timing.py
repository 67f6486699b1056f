"""Musical time, in whole ticks: note values, meters, and the tempo map from ticks to seconds."""

import re
from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import accumulate
from typing import NamedTuple

from lifemusic.errors import InputError
from lifemusic.theory.key import Key

QUARTER = 480
WHOLE = 4 * QUARTER
PULSE = QUARTER // 24
"""One pulse of MIDI clock."""
OFF_BEAT, WEAK, STRONG, DOWNBEAT = range(4)

STEPS = {
    f"1/{part}{mark}": WHOLE * sixths // (6 * part)
    for part in (1, 2, 4, 8, 16, 32)
    for mark, sixths in ((".", 9), ("", 6), ("t", 4))
}
"""The length of each step in ticks. A dot makes it half as long again, and a t marks a triplet."""
_OTHER_STEPS = {"1": "1/1"} | {f"1/{3 * 2**n}": f"1/{2 ** (n + 1)}t" for n in range(5)}
_OTHER_STEPS |= {
    name: f"1/{2**n}." for n in range(6) for name in (f"3/{2 ** (n + 1)}", f"1/{2**n}d")
}


def step_name(text: str) -> str:
    """Return a step as `STEPS` spells it. 1/12 is 1/8t, and 3/16 and 1/8d are 1/8 with a dot."""
    name = text.strip().lower()
    name = _OTHER_STEPS.get(name, name)
    if name not in STEPS:
        raise InputError(
            f"unknown step {text!r}; use 1/1, 1/2 ... 1/32, a triplet such as 1/8t, "
            "or a dotted step such as 1/4."
        )
    return name


def tick_seconds(bpm: float) -> float:
    return 60 / (bpm * QUARTER)


def rounded_up(tick: int, unit: int) -> int:
    return -(-tick // unit) * unit


@dataclass(frozen=True)
class Meter:
    """A time signature, with its beats in groups: 6/8 is two groups of three."""

    groups: tuple[int, ...] = (1, 1, 1, 1)
    unit: int = 4

    def __str__(self) -> str:
        usual = self.groups == _usual_groups(self.beats, self.unit)
        return f"{self.beats if usual else '+'.join(map(str, self.groups))}/{self.unit}"

    @cached_property
    def beats(self) -> int:
        return sum(self.groups)

    @cached_property
    def beat_ticks(self) -> int:
        return WHOLE // self.unit

    @cached_property
    def bar_ticks(self) -> int:
        return self.beats * self.beat_ticks

    @cached_property
    def pulses(self) -> tuple[int, ...]:
        """Where in the bar each group starts: the beats that a foot taps."""
        return tuple(accumulate((n * self.beat_ticks for n in self.groups[:-1]), initial=0))

    def pulse_at(self, into_bar: int) -> tuple[int, int]:
        """Return which pulse a place in the bar belongs to, and how many ticks after it that is."""
        index = bisect_right(self.pulses, into_bar) - 1
        return index, into_bar - self.pulses[index]

    def is_backbeat(self, pulse: int) -> bool:
        """Return whether a pulse is weak: two and four, or two and three of a waltz."""
        return pulse % 2 == 1 or (pulse == 2 and self.groups == (1, 1, 1))

    def weight(self, into_bar: int) -> int:
        """Return the metrical weight of a place in the bar, from `OFF_BEAT` to `DOWNBEAT`."""
        pulse, late = self.pulse_at(into_bar)
        if late:
            return OFF_BEAT
        if pulse == 0:
            return DOWNBEAT
        is_jig = len(self.groups) == 2 and self.groups[0] == 3  # Both of its beats are strong.
        return WEAK if self.is_backbeat(pulse) and not is_jig else STRONG


COMMON_TIME = Meter()
METERS = ("2/4", "3/4", "4/4", "5/4", "2/2", "6/8", "7/8", "9/8", "12/8")
_SIGNS = dict.fromkeys(("c", "𝄴", "common", "commontime"), "4/4")
_SIGNS |= dict.fromkeys(("c|", "c/", "¢", "₵", "𝄵", "cut", "cuttime", "cutc", "allabreve"), "2/2")


def _usual_groups(beats: int, unit: int) -> tuple[int, ...]:
    if unit < 8 or beats < 4:
        return (1,) * beats
    if beats % 3 == 0:
        return (3,) * (beats // 3)
    return (2,) * (beats // 2 - 1) + (2 + beats % 2,)


@lru_cache(256)
def parse_meter(text: str) -> Meter:
    """Read 3/4, 2+2+3/8, C or cut."""
    tidy = re.sub(r"[\s()]", "", text[:200])
    tidy = _SIGNS.get(re.sub("[-_]", "", tidy.lower()), tidy)
    match = re.fullmatch(r"([1-9][0-9]?(?:\+[1-9][0-9]?)*)/(2|4|8|16)", tidy)
    groups = tuple(map(int, match[1].split("+"))) if match else ()
    if match is None or sum(groups) > 32:
        raise InputError(
            f"{text[:40]!r} is not a meter; write 1 to 32 beats over 2, 4, 8 or 16, "
            "like 3/4 or 2+2+3/8"
        )
    unit = int(match[2])
    return Meter(groups if groups[1:] else _usual_groups(groups[0], unit), unit)


class Context(NamedTuple):
    """The musical context of a clip. Bars, chords, swing and loops count from `origin_tick`."""

    bpm: float = 120
    """Quarter notes a minute."""
    meter: Meter = COMMON_TIME
    origin_tick: int = 0
    key: Key | None = None
    """The key signature, if the piece names one."""

    def bar(self, tick: int) -> int:
        """Return the bar that a tick is in, counted from 0."""
        return (tick - self.origin_tick) // self.meter.bar_ticks

    def ticks_into_bar(self, tick: int) -> int:
        return (tick - self.origin_tick) % self.meter.bar_ticks

    def bar_and_beat(self, tick: int) -> tuple[int, int]:
        """Return a place as a DAW shows it, counted from 1."""
        return self.bar(tick) + 1, self.ticks_into_bar(tick) // self.meter.beat_ticks + 1

    def swung(self, tick: int, amount: float, unit: int) -> int:
        """Return when a tick sounds if the second of each pair of units is late by part of one.

        Pairs count from the bar line, or in a grouped meter from each pulse.
        """
        meter, into = self.meter, self.ticks_into_bar(tick)
        room = meter.bar_ticks
        if len(meter.groups) < meter.beats:
            pulse, into = meter.pulse_at(into)
            room = meter.groups[pulse] * meter.beat_ticks
        into_pair = into % (2 * unit)
        if into - into_pair + 2 * unit > room:
            return tick
        return tick + round(amount * (unit - abs(unit - into_pair)))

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
        earlier = self.points[: bisect_left(self.points, tick, key=lambda point: point.tick)]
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
