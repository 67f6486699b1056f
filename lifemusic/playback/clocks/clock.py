"""A clock maps ticks to seconds while music plays. Here are the interface and the internal one."""

import math
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from typing import ClassVar, NamedTuple

from lifemusic.theory.timing import PULSE, Context, TempoMap, tick_seconds

_KEPT_S = 5  # What is heard lags what is sent, so the recent past is still asked about.


class Interruption(NamedTuple):
    """The clock has stopped, or has jumped to a tick. Either way, sounding notes are released."""

    jump_tick: int | None = None


class ClockSpec(NamedTuple):
    """A clock in plain values, which can be stored. `table.clock_from` builds it again."""

    kind: str = "internal"
    source: str | None = None
    options: tuple[str, ...] = ()


class Option(NamedTuple):
    """Something that a kind of clock can be asked to do. Its flag is its name after `--`."""

    name: str
    label: str
    help: str


KEEP_PULSING = Option(
    "keep-pulsing", "Pulse while stopped", "with --send-clock, go on pulsing while stopped"
)


class Clock(ABC):
    """A source of musical time. The player opens and closes it, and its thread calls the methods.

    Any thread may read `tick`, the attributes and the properties.
    """

    kind: ClassVar[str]
    """Its name in a `ClockSpec`."""
    label: ClassVar[str]
    """Its name in the window's menu."""
    offers: ClassVar[tuple[Option, ...]] = ()
    flag: ClassVar[str] = ""
    """The option that asks for it, with the name of its value if it takes one."""
    help: ClassVar[str] = ""

    input_port: str | None = None
    """The MIDI port whose system messages `receive` is given."""
    leader: str | None = None
    """The name of the external clock that it follows, if any. Such a clock may jump."""
    problem: str | None = None
    """The leader's current fault, if any."""
    peers: int | None = None
    """How many others share its tempo, start and stop. None until it shares them."""
    idle_pulse_s: float | None = None
    """The time between pulses, if the clock that is sent goes on while stopped."""

    def __init__(self, source: str | None = None, options: Iterable[str] = ()) -> None:
        """`source` is the value of its flag, and `options` are names from `offers`."""
        self.source, self.options = source, tuple(sorted(options))
        self.now: Callable[[], float] = time.perf_counter
        """Returns the player's time in seconds. The player sets it."""

    @classmethod
    def targets(cls, midi_api: str | None) -> list[str | None]:
        """Return the sources that the menu offers. None stands for the kind itself."""
        return [None]

    @property
    def spec(self) -> ClockSpec:
        return ClockSpec(self.kind, self.source, self.options)

    def with_options(self, options: Iterable[str]) -> "Clock":
        """Return a clock like this with other options. One that can, changes and returns itself."""
        return type(self)(self.source, options)

    def open(self) -> None:
        """Connect to whatever keeps the time. Any thread may call this and `close`."""

    def close(self) -> None:
        """Disconnect. It may be called more than once."""

    @property
    def waiting(self) -> bool:
        """Whether it stands still until its leader starts."""
        return False

    @property
    def waiting_for(self) -> str:
        """What to tell the user while it is `waiting`."""
        return "Waiting for the clock to start."

    @property
    def remark(self) -> str | None:
        """A status message, which is shown whenever it changes."""
        return None

    @property
    def deadline_s(self) -> float:
        """When `time_out` is to be called, unless the leader is heard from first."""
        return math.inf

    def time_out(self) -> None:
        """Called when the leader has stopped sending. The sequencer then releases all notes."""

    @abstractmethod
    def bpm(self, tick: float) -> float: ...

    @abstractmethod
    def seconds(self, tick: int) -> float | None:
        """Return when a tick is due, or None if that is not known yet."""

    @abstractmethod
    def tick(self, time_s: float) -> float: ...

    @abstractmethod
    def start(self, tick: int, quantised: bool) -> int:
        """Get ready to play from a tick. Returns the first tick that is still to come.

        Under a leader, `tick` maps to its song position 0, or to its next beat if `quantised`.
        """

    def begin(self, tick: int, context: Context, time_s: float) -> None:
        """Start time at `time_s` or later, now that the first clip is ready."""
        self.wait_for(tick, time_s)

    def take_over(self, tick: int, context: Context, time_s: float) -> None:
        """In place of `begin`, go on from another clock, which had a tick at a time."""
        self.wait_for(tick, time_s)

    def stop(self, tick: int) -> None:
        """Called when the music has ended at a tick, or is about to start again."""

    def poll(self, now_s: float) -> float:
        """Poll a leader that sends no messages. Returns when to poll again."""
        return math.inf

    def take_request(self) -> bool | None:
        """Return, once, whether a peer has started or stopped. The main thread calls this."""
        return None

    def offer_tempo(self, bpm: float, insist: bool) -> None:
        """Take the piece's tempo while stopped. Peers keep theirs, unless we `insist`."""

    def share_stop(self) -> None:
        """Stop the peers, as the user has stopped."""

    def set_tempo(self, bpm: float, tick: int, time_s: float) -> None:
        """Take a tempo from a tick on, or from a time if that is later. A follower ignores it."""

    def wait_for(self, tick: int, time_s: float) -> None:
        """Delay a tick, and all after it, until a time. A follower ignores this."""

    def receive(self, message: bytes, time_s: float) -> Interruption | None:
        """Take a system message from `input_port`."""
        return None


class InternalClock(Clock):
    kind, label, offers = "internal", "Internal", (KEEP_PULSING,)

    def __init__(self, source: str | None = None, options: Iterable[str] = ()) -> None:
        super().__init__(source, options)
        self._map = TempoMap.starting(0, 0, Context().bpm)
        self._start_tick: int | None = 0  # Set until time has started.

    def stop(self, tick: int) -> None:
        self.offer_tempo(self.bpm(tick), insist=False)

    def offer_tempo(self, bpm: float, insist: bool) -> None:
        if KEEP_PULSING.name in self.options:
            self.idle_pulse_s = PULSE * tick_seconds(bpm)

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
