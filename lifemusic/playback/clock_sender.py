"""Sending MIDI clock: Start, 24 pulses a quarter note, and Stop."""

import math
from collections.abc import Callable

from lifemusic.midi import messages
from lifemusic.music import timing

_SIXTEENTH = timing.QUARTER // 4


class ClockSender:
    """Only the player's thread uses it. Until `start` is called, it sends nothing."""

    def __init__(self, send: Callable[[bytes, float], object]) -> None:
        self._send = send
        self._start_tick: int | None = None
        self.next_tick = math.inf
        """When the next pulse is due."""

    def start(self, tick: int, due_s: float) -> None:
        self.next_tick = self._start_tick = tick
        self._send(bytes([messages.START]), due_s)

    def pulse(self, due_s: float) -> None:
        self._send(bytes([messages.CLOCK]), due_s)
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
