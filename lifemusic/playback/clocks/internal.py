"""The internal clock, which takes its tempo from the clips."""

from collections.abc import Iterable

from lifemusic.playback.clocks.clock import Clock, Option
from lifemusic.theory.timing import PULSE, Context, TempoMap, tick_seconds

KEEP_PULSING = Option(
    "keep-pulsing", "Pulse while stopped", "with --send-clock, go on pulsing while stopped"
)
_KEPT_S = 5  # What is heard lags what is sent, so the recent past is still asked about.


class InternalClock(Clock):
    kind, label, offers = "internal", "Internal", (KEEP_PULSING,)

    def __init__(self, source: str | None = None, options: Iterable[str] = ()) -> None:
        super().__init__(source, options)
        self._map = TempoMap.starting(0, 0, Context().bpm)
        self._start_tick: int | None = 0  # Set until time has started.
        self._idle_bpm: float | None = None

    @property
    def idle_pulse_s(self) -> float | None:
        bpm = self._idle_bpm
        return PULSE * tick_seconds(bpm) if bpm and KEEP_PULSING.name in self.options else None

    def stop(self, tick: int) -> None:
        self._idle_bpm = self.bpm(tick)

    def offer_tempo(self, bpm: float, insist: bool, time_s: float) -> None:
        self._idle_bpm = bpm

    def bpm(self, tick: float) -> float:
        return self._map.bpm(tick)

    def seconds(self, tick: int) -> float:
        return self._map.seconds(tick)

    def tick(self, time_s: float) -> float:
        return self._map.tick(time_s)

    def start(self, tick: int, quantised: bool) -> int:
        self._start_tick = tick
        return tick

    def set_tempo(self, bpm: float, tick: int, time_s: float) -> None:
        if self._start_tick is None:
            recent = self._map.since(self.tick(time_s - _KEPT_S))
            self._map = recent.changed(max(tick, self.tick(time_s)), bpm)
        elif tick > self._start_tick:
            self._map = self._map.changed(tick, bpm)
        else:
            self._map = TempoMap.starting(self._start_tick, time_s, bpm)

    def wait_for(self, tick: int, time_s: float) -> None:
        if self._start_tick is not None or self.tick(time_s) > tick + 1:
            self._map, self._start_tick = self._map.placed(tick, time_s), None
