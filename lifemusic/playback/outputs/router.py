"""Several outputs as one: each voice goes to its own, and they all sound together.

The player sends as early as the slowest output needs. What is for a quicker one is held back, and
a thread of the router's passes it on when its time comes.
"""

import threading
import time
from collections import deque
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress

from lifemusic.midi import messages
from lifemusic.midi.events import ChannelState
from lifemusic.playback.outputs.output import Output
from lifemusic.runtime import log
from lifemusic.runtime.scheduler import Scheduler
from lifemusic.text import name_key

_SIXTEENTH = 6  # In pulses. Song Position can point to nothing finer.


class Lane:
    """An output with its delayed messages and its MIDI state. The router's lock guards it."""

    def __init__(self, output: Output, latency_ms: Callable[[Output], int]) -> None:
        self.output, self._latency_ms = output, latency_ms
        self.waiting: deque[tuple[bytes, float]] = deque()
        self.keys: set[tuple[int, int]] = set()
        """The channel and pitch of each note that is on, or will be once nothing waits."""
        self.channels: set[int] = set()
        """Those that it has used since their last All Notes Off."""
        self.state = ChannelState()
        self.started = False
        """Whether it has been sent Start or Continue, and no Stop since."""

    @property
    def lead_s(self) -> float:
        return self.output.lead_s + self._latency_ms(self.output) / 1000

    def _deliver(self, message: bytes, due_s: float) -> None:
        self.output.send(message, due_s - self._latency_ms(self.output) / 1000)

    def send(self, message: bytes, due_s: float, hold: bool) -> None:
        """Send a message, or with `hold` queue it for `send_due`. Messages keep their order."""
        kind, channel = messages.kind(message), messages.channel(message)
        if kind == messages.NOTE_ON:
            self.keys.add((channel, message[1]))
        if kind in (messages.NOTE_ON, messages.PROGRAM):
            self.channels.add(channel)
        if hold or self.waiting:
            self.waiting.append((message, due_s))
        else:
            self._deliver(message, due_s)
        self.state.update(message)
        if kind == messages.NOTE_OFF:
            self.keys.discard((channel, message[1]))
        elif kind in (messages.START, messages.CONTINUE, messages.STOP):
            self.started = kind != messages.STOP
        elif messages.is_all_notes_off(message):
            self.channels.discard(channel)
            self.state.forget(channel)
            self.keys = {key for key in self.keys if key[0] != channel}

    def send_due(self, now_s: float) -> float:
        """Send the queued messages that are due. Returns when the next one is."""
        while self.waiting:
            if (send_s := self.waiting[0][1] - self.lead_s) > now_s:
                return send_s
            self._deliver(*self.waiting.popleft())
        return float("inf")

    def release(self, due_s: float) -> None:
        """End its notes and its clock without waiting. A failed message does not stop the rest."""
        skipped = (messages.NOTE_ON, messages.CLOCK)
        last = [message for message, _ in self.waiting if messages.kind(message) not in skipped]
        last += [messages.note_off(*key) for key in sorted(self.keys)]
        for channel in sorted(self.channels):
            last += self.state.silencing(channel)
        last += [bytes([messages.STOP])] * self.started
        self.waiting.clear()
        self.keys, self.channels, self.state, self.started = set(), set(), ChannelState(), False
        for message in last:
            with suppress(Exception):
                self._deliver(message, due_s)


def names_voice(word: str, index: int, name: str) -> bool:
    """Return whether a route's word is a voice's name, in any case, or its number from 1."""
    return name_key(word) in (name_key(name), str(index + 1))


def routed(routes: Mapping[str, Output], index: int, name: str) -> Output | None:
    """Return where a voice goes. Of two routes that name it, the later counts."""
    return next((routes[w] for w in reversed([*routes]) if names_voice(w, index, name)), None)


class Router(Output):
    """An output that owns several others, and has the name and the spec of the main one."""

    def __init__(self, main: Output, scheduler: Scheduler) -> None:
        super().__init__(main.spec)
        self.main, self.name = main, main.name
        self.routes: Mapping[str, Output] = {}
        """By a voice's name or number. All other voices go to `main`."""
        self.latencies_ms: Mapping[str, int] = {}
        """By device: how much later it sounds than its output knows. Any thread may replace it."""
        # Replaced and never changed, so any thread may read it.
        self._lanes = {main: Lane(main, self.latency_ms)}
        self._voice = 0, ""
        self._state = ChannelState()
        self._pulses, self._running = 0, False  # Of the clock that is being sent.
        self._failure: str | None = None
        self._now, self._lock, self._closed = scheduler.now, threading.Lock(), False
        self._loop = scheduler.loop("router", self._send_due, self._fail, realtime=True)

    @property
    def outputs(self) -> list[Output]:
        return [*self._lanes]

    @property
    def lead_s(self) -> float:
        return max(lane.lead_s for lane in self._lanes.values())

    def latency_ms(self, output: Output) -> int:
        return self.latencies_ms.get(output.device or "", 0)

    def assign(self, main: Output, routes: Mapping[str, Output]) -> None:
        """Use these outputs from the next note on. Any one thread may call this, and it may block.

        A sounding note ends where it began. An output that is left out is released and closed.
        """
        used = dict.fromkeys([main, *routes.values()])
        with self._lock:
            if self._closed:
                unused = [output for output in used if output not in self._lanes]
            else:
                unused = [output for output in self._lanes if output not in used]
                for output in unused:
                    self._lanes[output].release(self._now() + self.lead_s)
                self._lanes = {
                    each: self._lanes.get(each) or Lane(each, self.latency_ms) for each in used
                }
                self.main, self.routes = main, dict(routes)
                self.spec, self.name = main.spec, main.name
        _close_all(unused, linger=False)

    def select_voice(self, index: int, name: str) -> None:
        self._voice = index, name

    def send(self, message: bytes, due_s: float) -> None:
        """Send a message to the outputs that it concerns, even if one of them fails."""
        failure = None
        with self._lock:
            lead_s = self.lead_s
            for lane, each in self._deliveries(message):
                try:
                    idle = not lane.waiting
                    lane.send(each, due_s, hold=lane.lead_s < lead_s)
                    if idle and lane.waiting:
                        self._loop.wake()
                except Exception as error:
                    failure = error
        if failure:
            raise failure

    def _deliveries(self, message: bytes) -> list[tuple[Lane, bytes]]:
        kind, channel = messages.kind(message), messages.channel(message)
        lanes = self._lanes.values()
        if kind >= messages.SONG_POSITION:
            return self._clock_deliveries(message)
        if kind == messages.NOTE_OFF:
            return [(lane, message) for lane in lanes if (channel, message[1]) in lane.keys]
        self._state.update(message)
        if messages.is_all_notes_off(message):
            self._state.forget(channel)
        if kind == messages.CONTROL:
            return [
                (lane, message)
                for lane in lanes
                if channel in lane.channels or (channel, message[1]) in lane.state.moved
            ]
        # An output that is new to the channel first gets the program and controllers in force.
        lane = self._lanes[routed(self.routes, *self._voice) or self.main]
        missed = [each for each in self._state.of(channel) if each not in lane.state]
        return [(lane, each) for each in dict.fromkeys([*missed, message])]

    def _clock_deliveries(self, message: bytes) -> list[tuple[Lane, bytes]]:
        """Address a clock message to every port. A newly added one joins on the next sixteenth."""
        kind = messages.kind(message)
        lanes = [lane for each, lane in self._lanes.items() if each.is_port or each is self.main]
        if kind == messages.SONG_POSITION:
            self._pulses = messages.song_position_pulses(message)
        elif kind != messages.CLOCK:
            self._running = kind != messages.STOP
            self._pulses = 0 if kind == messages.START else self._pulses
        elif self._running:
            sixteenths, within = divmod(self._pulses, _SIXTEENTH)
            self._pulses += 1
            joining = [messages.song_position(sixteenths), bytes([messages.CONTINUE]), message]
            late = [] if within else joining
            return [(lane, m) for lane in lanes for m in ([message] if lane.started else late)]
        return [(lane, message) for lane in lanes]

    def _send_due(self) -> float:
        with self._lock:
            return min(lane.send_due(self._now()) for lane in self._lanes.values())

    def _fail(self, error: BaseException) -> None:
        self._failure = log.explained(error)
        self._loop.wake()  # The message that failed is gone, and others still wait.

    def poll_and_reconnect(self) -> str | None:
        failure, self._failure = self._failure, None
        problems = [output.poll_and_reconnect() for output in self._lanes]
        self.name = self.main.name
        return "; ".join(dict.fromkeys(filter(None, problems))) or failure

    def take_remark(self) -> str | None:
        return "; ".join(filter(None, (output.take_remark() for output in self._lanes))) or None

    def close(self, linger: bool = False) -> None:
        with self._lock:
            closed, self._closed = self._closed, True
        try:
            if linger and any(lane.waiting for lane in self._lanes.values()):
                time.sleep(self.lead_s)
        finally:
            if not closed:
                self._loop.close()
                for lane in self._lanes.values():
                    lane.release(self._now() + self.lead_s)
            _close_all(self.outputs, linger)


def _close_all(outputs: list[Output], linger: bool) -> None:
    with ExitStack() as stack:
        for output in outputs:
            stack.callback(output.close, linger)
