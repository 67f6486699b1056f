"""The mapping between ticks and seconds: from our own tempo, or from another's MIDI clock.

The player's thread changes these. Each keeps its state in one tuple, so any thread may read them.
"""

from collections import deque

from lifemusic.music import timing


class InternalClock:
    """All times come from one origin, so errors never add up."""

    def __init__(self, bpm: float = 120) -> None:
        self._origin = 0.0, 0.0, bpm  # A tick, its time, and the tempo from there.

    @property
    def bpm(self) -> float:
        return self._origin[2]

    def seconds(self, tick: int) -> float | None:
        origin_tick, origin_s, bpm = self._origin
        return origin_s + (tick - origin_tick) * timing.tick_seconds(bpm)

    def tick(self, time_s: float) -> float:
        origin_tick, origin_s, bpm = self._origin
        return origin_tick + (time_s - origin_s) / timing.tick_seconds(bpm)

    def place(self, tick: int, time_s: float) -> None:
        self._origin = tick, time_s, self.bpm

    def change(self, bpm: float, time_s: float) -> None:
        if bpm != self.bpm:
            self._origin = self.tick(time_s), time_s, bpm


class MidiClockFollower:
    """The position is the count of pulses. The tempo is only used to place ticks between two."""

    def __init__(self) -> None:
        self.origin_tick = 0
        """The tick at the start of the other's song."""
        self.running = False
        self._count = 0
        self._arrivals: deque[float] = deque(maxlen=25)
        self._last: tuple[int, float | None, float] = 0, None, 0.5 / 24  # Count, time and period.

    @property
    def bpm(self) -> float:
        return 60 / (24 * self._last[2])

    @property
    def next_tick(self) -> int:
        return self.origin_tick + self._count * timing.PULSE

    def locate(self, pulses: int) -> None:
        self._count = pulses
        self.pause()

    def pause(self) -> None:
        """Hold the position until the next pulse that counts."""
        self._last = self._count, None, self._last[2]

    def pulse(self, time_s: float) -> None:
        count, last_s, period = self._last
        if self._arrivals and not 0 <= time_s - self._arrivals[-1] < 0.3:
            self._arrivals.clear()
        self._arrivals.append(time_s)
        if len(self._arrivals) > 1:
            period = max((time_s - self._arrivals[0]) / (len(self._arrivals) - 1), 1e-3)
        if self.running:
            count, last_s = self._count, time_s
            self._count += 1
        self._last = count, last_s, period

    def seconds(self, tick: int) -> float | None:
        """Return None for a tick whose pulse has not come."""
        count, last_s, period = self._last
        pulses = (tick - self.origin_tick) / timing.PULSE - count
        return None if last_s is None or pulses >= 1 else last_s + pulses * period

    def tick(self, time_s: float) -> float:
        count, last_s, period = self._last
        pulses = -0.01 if last_s is None else min((time_s - last_s) / period, 0.99)
        return self.origin_tick + (count + pulses) * timing.PULSE
