"""Sending MIDI clock: Start, 24 pulses a quarter note, and Stop."""

import math
from collections.abc import Callable

from lifemusic.midi import messages
from lifemusic.theory import timing

_SIXTEENTH = timing.QUARTER // 4
_AFTER_START_S = 0.002  # A follower needs a moment between Start and the first pulse.


class ClockSender:
    """Sends MIDI clock, on the player's thread. Before `start`, only `idle` sends anything."""

    def __init__(self, send: Callable[[bytes, float], object]) -> None:
        self._send = send
        self._start_tick: int | None = None
        self.next_tick = math.inf
        """When the next pulse is due."""
        self._last_s = -math.inf

    def idle(self, period_s: float | None, soonest_s: float) -> float:
        """While stopped, go on pulsing if there is a period. Returns when the next is due."""
        if period_s is None or self._start_tick is not None:
            return math.inf
        if (due_s := self._last_s + period_s) <= soonest_s:
            self.pulse(due_s if soonest_s - due_s < period_s else soonest_s)
        return self._last_s + period_s

    def start(
        self, tick: int, due_s: float, idle_period_s: float | None, origin_tick: int | None = None
    ) -> float | None:
        """Send Start, or Continue if the music began at an earlier `origin_tick`.

        After idle pulses, returns the time of the next one in step with them.
        """
        if self._start_tick is not None:
            return None
        self.next_tick = self._start_tick = tick
        if origin_tick is not None and origin_tick < tick:
            self._start_tick = origin_tick
            self.resume(due_s)
        else:
            self._send(bytes([messages.START]), due_s)
        return idle_period_s and max(self._last_s + idle_period_s, due_s + _AFTER_START_S)

    def pulse(self, due_s: float) -> None:
        self._send(bytes([messages.CLOCK]), due_s)
        self._last_s = due_s
        self.next_tick += timing.PULSE

    def pause(self, due_s: float) -> None:
        if self._start_tick is not None:
            self._send(bytes([messages.STOP]), due_s)

    def resume(self, due_s: float) -> None:
        """Send Song Position and Continue, and pulse again from the next sixteenth."""
        if self._start_tick is not None:
            sixteenths = math.ceil((self.next_tick - self._start_tick) / _SIXTEENTH)
            self.next_tick = self._start_tick + sixteenths * _SIXTEENTH
            self._send(messages.song_position(sixteenths), due_s)
            self._send(bytes([messages.CONTINUE]), due_s)

    def stop(self, due_s: float) -> None:
        try:
            self.pause(due_s)
        finally:
            self._start_tick, self.next_tick = None, math.inf
