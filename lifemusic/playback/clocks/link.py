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
from lifemusic.playback.clocks.clock import Clock, Option
from lifemusic.theory.timing import QUARTER, Context, TempoMap

_POLL_S = 0.01
_JOINING_S = 1.0  # To find the peers. Until then, we cannot tell whether the tempo is ours to set.
_JUST_STARTED_S = 0.25  # A peer that started this recently is met at its own bar line.
_STEADY_S = 0.0002  # Reading both clocks takes longer only if the thread was interrupted.
_DELIVERY_S = 0.05
_DRIFT_BARS = 2  # Music that was playing already has this long to reach the peers' bar line.

TEMPO_ONLY = Option("tempo-only", "Tempo only", "with --link, share no start and stop")
SEND_TEMPO = Option(
    "send-tempo", "Send written tempo", "with --link, let the piece's tempos change the peers'"
)


def _new_link(bpm: float) -> Any:
    """Return a Link that is not on the network yet."""
    try:
        return import_module("link").Link(bpm)
    except (ImportError, AttributeError):
        raise InputError(
            "Ableton Link is not installed; add it with: pip install LinkPython-extern"
        ) from None


class LinkClock(Clock):
    kind, label, offers = "link", "Ableton Link", (TEMPO_ONLY, SEND_TEMPO)
    leader = label
    flag = "--link"
    help = "share tempo, bars, start and stop by Ableton Link"

    def __init__(self, source: str | None = None, options: Iterable[str] = ()) -> None:
        super().__init__(source, options)
        self._bpm = self._written_bpm = Context().bpm  # The session's, and the music's own.
        self._link = _new_link(self._bpm)
        self._offset_s, self._joined_s, self._polled_s = 0.0, math.inf, 0.0
        self._playing = False
        self._requests: deque[bool] = deque(maxlen=1)
        self._offer: tuple[float, bool] | None = None
        self._written: TempoMap | None = None
        self._start_tick, self._once = 0, False
        self._launch: tuple[Context, float] | None = None  # A start, and how much notice it needs.
        self._origin_tick, self._quantum = 0.0, 4.0  # The tick at beat 0, and a bar in beats.
        self._map: TempoMap | None = None  # From the latest poll. None until a start is placed.
        self._drift, self._in_step_tick = 0.0, 0.0  # Slower than the peers by a share, to a tick.

    def with_options(self, options: Iterable[str]) -> Clock:
        """Stay in the session. A new Link could count this one as a peer for some seconds."""
        before, self.options = self.options, tuple(sorted(options))
        if SEND_TEMPO.name not in before and SEND_TEMPO.name in self.options:
            self._written_bpm = 0  # So that it is sent now.
        return self

    def open(self) -> None:
        self._share_start_and_stop()
        self._link.enabled = True

    def _share_start_and_stop(self) -> None:
        self._link.startStopSyncEnabled = TEMPO_ONLY.name not in self.options

    def close(self) -> None:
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
        self._drift = 0.0
        return tick

    def begin(self, tick: int, context: Context, time_s: float) -> None:
        self._launch = context, time_s - self.now()

    def take_over(self, tick: int, context: Context, time_s: float) -> None:
        self._launch, self._bpm = (context, 0), context.bpm
        self._map = TempoMap.starting(tick, time_s, context.bpm)
        # Link must know that we play, to report a peer's stop. Joining is not to start the peers.
        self._link.startStopSyncEnabled = False
        self._set_playing(not self._once)

    def set_tempo(self, bpm: float, tick: int, time_s: float) -> None:
        written = self._written or TempoMap.starting(tick, 0, bpm)
        self._written = written.since(self.tick(self._polled_s)).changed(tick, bpm)

    def offer_tempo(self, bpm: float, insist: bool) -> None:
        self._offer = bpm, insist

    def share_stop(self) -> None:
        self._set_playing(False)

    def _set_playing(self, playing: bool) -> None:
        state, self._playing = self._link.captureSessionState(), playing
        state.setIsPlaying(playing, self._link.clock().micros())
        self._link.commitSessionState(state)

    def stop(self, tick: int) -> None:
        self._written = self._launch = None

    def poll(self, now_s: float) -> float:
        before_s, micros, after_s = self.now(), self._link.clock().micros(), self.now()
        if after_s - before_s < _STEADY_S or self._joined_s == math.inf:
            self._offset_s = micros / 1e6 - (before_s + after_s) / 2
        self._joined_s = min(self._joined_s, now_s + _JOINING_S)
        self._polled_s = now_s
        if (playing := self._link.captureSessionState().isPlaying()) != self._playing:
            self._playing = playing
            self._requests.append(playing)
        if now_s >= self._joined_s:
            self._share_start_and_stop()
            peers = self._link.numPeers()
            self._lead(now_s, peers)
            self._follow(now_s)
            self.peers = peers
        return now_s + _POLL_S

    def _session_tick(self, time_s: float) -> float:
        state = self._link.captureSessionState()
        beat: float = state.beatAtTime(self._micros(time_s), self._quantum)
        return self._origin_tick + beat * QUARTER

    def _follow(self, now_s: float) -> None:
        self._bpm = bpm = self._link.captureSessionState().tempo()
        if self._written:
            tick = self._session_tick(now_s)
            if ahead := self._drift * max(self._in_step_tick - tick, 0):
                drifting = TempoMap.starting(tick + ahead, now_s, bpm * (1 - self._drift))
                self._map = drifting.changed(self._in_step_tick, bpm)
            else:
                self._map = TempoMap.starting(tick, now_s, bpm)

    def _lead(self, now_s: float, peers: int) -> None:
        """Send our start and the user's tempo. Peers get a written tempo only if that was asked."""
        sends_written = not peers or SEND_TEMPO.name in self.options
        if self._offer:
            (bpm, insist), self._offer = self._offer, None
            if insist or sends_written:
                self._share_tempo(bpm, now_s)
        if self._written is None:
            return
        bpm = self._written.bpm(max(self.tick(now_s), self._start_tick))
        if sends_written and (self._launch or bpm != self._written_bpm):
            self._share_tempo(bpm, now_s)
        self._written_bpm = bpm
        if self._launch:
            (context, notice_s), self._launch = self._launch, None
            unit = QUARTER if self._once else context.meter.bar_ticks
            self._origin_tick = self._start_tick - context.ticks_into_bar(self._start_tick) % unit
            self._quantum = unit / QUARTER
            if self._map:
                self._fall_in_step(now_s, peers)
            else:
                self._place_start(now_s + max(notice_s, _POLL_S))

    def _fall_in_step(self, now_s: float, peers: int) -> None:
        """Let music that is playing drift to the peers' nearest bar line, with no gap or jump."""
        tick, unit = self.tick(now_s), self._quantum * QUARTER
        if not peers:
            state, beat = self._link.captureSessionState(), (tick - self._origin_tick) / QUARTER
            state.requestBeatAtTime(beat, self._micros(now_s), self._quantum)
            self._link.commitSessionState(state)
        self._origin_tick += round((tick - self._session_tick(now_s)) / unit) * unit
        theirs, span = self._session_tick(now_s), _DRIFT_BARS * unit
        self._drift, self._in_step_tick = (tick - theirs) / span, theirs + span

    def _place_start(self, time_s: float) -> None:
        """Start where our bar and the session's agree. One generation waits only for a beat."""
        into = self._start_tick - self._origin_tick
        state, micros = self._link.captureSessionState(), self._micros(time_s)
        if not self._once and not self._playing:
            state.setIsPlaying(True, micros)
            self._playing = True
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
