"""Ableton Link: one tempo, bar phase, start and stop for all the programs on a network.

Link is polled, as its callbacks can hang the process at exit. It counts beats, which are quarter
notes, and whole microseconds on a clock of its own.
"""

import math
import time
from collections import deque
from collections.abc import Iterable
from importlib import import_module
from typing import Any

from lifemusic.errors import InputError
from lifemusic.playback.clocks.clock import Clock
from lifemusic.theory.timing import QUARTER, Context, TempoMap

_POLL_S = 0.01
_JOINING_S = 1.0  # To find the peers. Until then, we cannot tell whether the tempo is ours to set.
_JUST_STARTED_S = 0.25  # A peer that started this recently is met at its own bar line.
_STEADY_S = 0.0002  # Reading both clocks takes longer only if the thread was interrupted.
_DELIVERY_S = 0.05


def _new_link(bpm: float) -> Any:
    """Return a Link that is not on the network yet."""
    try:
        return import_module("link").Link(bpm)
    except (ImportError, AttributeError):
        raise InputError(
            "Ableton Link is not installed; add it with: pip install LinkPython-extern"
        ) from None


class LinkClock(Clock):
    kind, label = "link", "Ableton Link"
    leader = label
    flag = "--link"
    help = "share tempo, bars, start and stop by Ableton Link"

    def __init__(self, source: str | None = None, options: Iterable[str] = ()) -> None:
        super().__init__(source, options)
        self._bpm = self._written_bpm = Context().bpm  # The session's, and the music's own.
        self._link = _new_link(self._bpm)
        self._offset_s, self._joined_s, self._polled_s = 0.0, math.inf, 0.0
        self._playing = self._started_by_us = False
        self._requests: deque[bool] = deque(maxlen=1)
        self._offer: tuple[float, bool] | None = None
        self._written: TempoMap | None = None
        self._start_tick, self._once = 0, False
        self._launch: tuple[Context, float] | None = None  # Waiting for `_joined_s`.
        self._origin_tick, self._quantum = 0.0, 4.0  # The tick at beat 0, and a bar in beats.
        self._map: TempoMap | None = None  # From the latest poll. None until a start is placed.

    def open(self) -> None:
        self._link.startStopSyncEnabled = self._link.enabled = True

    def close(self) -> None:
        self.share_stop(insist=False)
        if self._link.numPeers():
            time.sleep(_DELIVERY_S)
        self._link.enabled = False

    @property
    def waiting(self) -> bool:
        return self.tick(self._polled_s + _POLL_S) < self._start_tick

    @property
    def waiting_for(self) -> str:
        return "Waiting for Link's next bar." if self._map else "Looking for Link peers."

    @property
    def remark(self) -> str | None:
        if (peers := self.peers) is None:
            return None
        return f"{self.label}: {peers or 'no'} peer{'' if peers == 1 else 's'}"

    def take_request(self) -> bool | None:
        return self._requests.pop() if self._requests else None

    def bpm(self, tick: float) -> float:
        return self._bpm

    def seconds(self, tick: int) -> float | None:
        return self._map.seconds(tick) if self._map else None

    def tick(self, time_s: float) -> float:
        placed = self._map
        return placed.tick(time_s) if placed else self._start_tick - 1

    def start(self, tick: int, quantised: bool) -> int:
        self._start_tick, self._once = tick, quantised
        self._map = self._written = self._launch = None
        return tick

    def begin(self, tick: int, context: Context, time_s: float) -> None:
        self._launch = context, time_s

    def set_tempo(self, bpm: float, tick: int, time_s: float) -> None:
        written = self._written or TempoMap.starting(tick, 0, bpm)
        self._written = written.since(self.tick(self._polled_s)).changed(tick, bpm)

    def offer_tempo(self, bpm: float, insist: bool) -> None:
        self._offer = bpm, insist

    def share_stop(self, insist: bool) -> None:
        if insist or self._started_by_us:
            state = self._link.captureSessionState()
            state.setIsPlaying(False, self._micros(self.now()))
            self._link.commitSessionState(state)
            self._playing = self._started_by_us = False

    def stop(self, tick: int) -> None:
        self._written = self._launch = None

    def poll(self, now_s: float) -> float:
        before_s, micros, after_s = self.now(), self._link.clock().micros(), self.now()
        if after_s - before_s < _STEADY_S or self._joined_s == math.inf:
            self._offset_s = micros / 1e6 - (before_s + after_s) / 2
        self._joined_s = min(self._joined_s, now_s + _JOINING_S)
        self._polled_s = now_s
        if (playing := self._link.captureSessionState().isPlaying()) != self._playing:
            self._playing, self._started_by_us = playing, False
            self._requests.append(playing)
        if now_s >= self._joined_s:
            self.peers = self._link.numPeers()
            self._lead(now_s)
        state = self._link.captureSessionState()
        self._bpm = state.tempo()
        if self._written and not self._launch:
            beat = state.beatAtTime(self._micros(now_s), self._quantum)
            self._map = TempoMap.starting(self._origin_tick + beat * QUARTER, now_s, self._bpm)
        return now_s + _POLL_S

    def _lead(self, now_s: float) -> None:
        """Send our start and tempo changes to the session, and the first tempo if it is empty."""
        if self._offer:
            (bpm, insist), self._offer = self._offer, None
            if insist or not self.peers:
                self._share_tempo(bpm, now_s)
        if self._written is None:
            return
        if self._launch:
            (context, soonest_s), self._launch = self._launch, None
            self._written_bpm = self._written.bpm(self._start_tick)
            if not self.peers:
                self._share_tempo(self._written_bpm, now_s)
            self._place_start(context, max(soonest_s, now_s + _POLL_S))
        elif (bpm := self._written.bpm(self.tick(now_s))) != self._written_bpm:
            self._written_bpm = bpm
            self._share_tempo(bpm, now_s)

    def _place_start(self, context: Context, time_s: float) -> None:
        """Start where our bar and the session's agree. One generation waits only for a beat."""
        unit = QUARTER if self._once else context.meter.bar_ticks
        into = context.ticks_into_bar(self._start_tick) % unit
        self._origin_tick, self._quantum = self._start_tick - into, unit / QUARTER
        state, micros = self._link.captureSessionState(), self._micros(time_s)
        if not self._once and not self._playing:
            state.setIsPlaying(True, micros)
            self._playing = self._started_by_us = True
        elif not self._once and state.timeForIsPlaying() > micros - _JUST_STARTED_S * 1e6:
            micros = state.timeForIsPlaying()
        state.requestBeatAtTime(into / QUARTER, micros, self._quantum)
        self._link.commitSessionState(state)

    def _share_tempo(self, bpm: float, time_s: float) -> None:
        state = self._link.captureSessionState()
        state.setTempo(bpm, self._micros(time_s))
        self._link.commitSessionState(state)

    def _micros(self, time_s: float) -> int:
        return round((time_s + self._offset_s) * 1e6)
