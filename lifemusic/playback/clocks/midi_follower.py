"""Following an external MIDI clock: its pulses, Start, Stop, Continue and Song Position."""

import math
from collections import deque
from collections.abc import Iterable
from typing import NamedTuple

from lifemusic.midi import messages, ports
from lifemusic.playback.clocks.clock import Clock, Interruption, Option
from lifemusic.theory import timing

START_ON_PULSE = Option(
    "start-on-pulse", "Start with no Start", "with --clock-in, play on a clock that sends no Start"
)
_BEAT = timing.QUARTER // timing.PULSE
_TRANSPORT = (messages.START, messages.CONTINUE, messages.STOP, messages.SONG_POSITION)
_TIMEOUT_S = 1.2  # Several pulses at the slowest tempo.


class _Pulse(NamedTuple):
    """The latest pulse. It is one value, so that any thread may read it."""

    number: int
    time_s: float | None
    """None while the position is held until the next pulse."""
    period_s: float


class MidiClockFollower(Clock):
    """A clock that counts incoming pulses. Their tempo only places the ticks between two."""

    kind, label, offers = "midi", "MIDI clock", (START_ON_PULSE,)
    flag = "--clock-in PORT"
    help = "follow the clock that comes from a port"

    def __init__(self, source: str | None = None, options: Iterable[str] = ()) -> None:
        super().__init__(source, options)
        self.input_port, self.leader = source, f"the clock of {source}"
        self._origin_tick = 0  # The tick at song position 0.
        self._running = self._quantised = False
        self._next_pulse = 0
        self._has_transport = False  # Whether the leader has ever sent more than pulses.
        self._arrivals: deque[float] = deque(maxlen=25)
        self._last = _Pulse(0, None, 0.5 / 24)

    @classmethod
    def targets(cls, midi_api: str | None) -> list[str | None]:
        return [*ports.names(midi_api, inputs=True)]

    @property
    def waiting(self) -> bool:
        return bool(self.problem) or not self._running

    @property
    def waiting_for(self) -> str:
        return self.remark or super().waiting_for

    @property
    def remark(self) -> str | None:
        if self._has_transport or self._running or len(self._arrivals) < _BEAT:
            return None
        return (
            f"Waiting for Start: {self.source} sends only pulses. "
            f"Press play there, or use --{START_ON_PULSE.name}"
        )

    @property
    def deadline_s(self) -> float:
        last_s = self._last.time_s
        return math.inf if last_s is None else last_s + _TIMEOUT_S

    def time_out(self) -> None:
        self.problem = f"{self.leader} has gone; playing goes on when it is back"
        self._hold()

    @property
    def _next_tick(self) -> int:
        return self._origin_tick + self._next_pulse * timing.PULSE

    def bpm(self, tick: float) -> float:
        return 60 / (24 * self._last.period_s)

    def seconds(self, tick: int) -> float | None:
        number, last_s, period_s = self._last
        pulses = (tick - self._origin_tick) / timing.PULSE - number
        return None if last_s is None or pulses >= 1 else last_s + pulses * period_s

    def tick(self, time_s: float) -> float:
        number, last_s, period_s = self._last
        pulses = -0.01 if last_s is None else min((time_s - last_s) / period_s, 0.99)
        return self._origin_tick + (number + pulses) * timing.PULSE

    def start(self, tick: int, quantised: bool) -> int:
        self._origin_tick, self._quantised = tick, quantised
        if self._running and not self._has_transport:  # With no song position, start on a beat.
            self._next_pulse = -(-self._next_pulse % _BEAT)
            self._hold()
        elif quantised:
            self._origin_tick -= timing.rounded_up(self._next_tick - tick, timing.QUARTER)
        return max(tick, self._next_tick)

    def receive(self, message: bytes, time_s: float) -> Interruption | None:
        kind = messages.kind(message)
        if kind in (messages.CLOCK, messages.START, messages.STOP):
            self.problem = None
        self._has_transport = self._has_transport or kind in _TRANSPORT
        if kind == messages.CLOCK:
            self._pulse(time_s)
        elif kind in (messages.START, messages.CONTINUE, messages.STOP):
            self._running = kind != messages.STOP
        if kind == messages.STOP:
            self._hold()
            return Interruption()
        if kind == messages.START:
            return self._locate(0)
        if kind == messages.SONG_POSITION and len(message) == 3:
            return self._locate(messages.song_position_pulses(message))
        return None

    def _hold(self) -> None:
        self._last = _Pulse(self._next_pulse, None, self._last.period_s)

    def _locate(self, pulse: int) -> Interruption | None:
        moved, self._next_pulse = pulse - self._next_pulse, pulse
        self._hold()
        if self._quantised:  # One generation plays on, wherever the leader goes.
            self._origin_tick -= moved * timing.PULSE
            return None
        return Interruption(self._next_tick) if moved else None

    def _pulse(self, time_s: float) -> None:
        number, last_s, period_s = self._last
        if self._arrivals and not 0 <= time_s - self._arrivals[-1] < 0.3:
            self._arrivals.clear()
        if not self._arrivals and START_ON_PULSE.name in self.options:
            self._running = True  # After a Stop, only once the pulses have ceased and come again.
        self._arrivals.append(time_s)
        if len(self._arrivals) > 1:
            period_s = max((time_s - self._arrivals[0]) / (len(self._arrivals) - 1), 1e-3)
        if self._running:
            number, last_s = self._next_pulse, time_s
            self._next_pulse += 1
        self._last = _Pulse(number, last_s, period_s)
