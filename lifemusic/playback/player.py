"""The player: a sequencer on a real-time thread, fed by a lookahead."""

import atexit
import math
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from lifemusic.music.clip import Clip
from lifemusic.music.note import Note
from lifemusic.music.resolved_voice import ResolvedVoice
from lifemusic.playback.clocks.clock import Clock
from lifemusic.playback.lookahead import Lookahead, Mode, PlayRequest
from lifemusic.playback.outputs.output import Output
from lifemusic.playback.sequencer import Position, Sequencer
from lifemusic.runtime import cores, halting, priority
from lifemusic.runtime.scheduler import Scheduler
from lifemusic.theory.timing import Context

Command = Callable[[float], object]
"""Runs on the player's thread, and is told the time."""

_RELEASE_S, _DELIVERY_S = 1.0, 0.1


class Player:
    """Runs the sequencer on a thread of its own. Other threads post it commands, or only read.

    No method but `paused` and `close` blocks its caller.
    """

    def __init__(
        self, output: Output, clock: Clock, scheduler: Scheduler, send_clock: bool = False
    ) -> None:
        clock.now = scheduler.now
        clock.open()
        self.output, self.clock, self.send_clock = output, clock, send_clock
        self._scheduler, self._now = scheduler, scheduler.now
        self.error: BaseException | None = None
        """Why playing stopped, if it was not meant to."""
        self._sequencer = sequencer = Sequencer(output, clock, send_clock)
        self.capture = sequencer.capture
        self._commands: deque[Command] = deque()
        self._done = self._playing = threading.Event()  # The callers' latest, and the thread's.
        self._done.set()
        self._ended = False
        self._closer = scheduler.executor("closing", low_priority=False)
        self.lookahead = self._new_lookahead()
        priority.shorten_switch_interval(self)
        self._loop = scheduler.loop("player", self._step, self._fail, realtime=True)
        self._loop.wake()  # A clock may need polling from the first.
        atexit.register(self.close)
        halting.pauses[self] = self.paused

    def _new_lookahead(self) -> Lookahead:
        sequencer, seekable = self._sequencer, self.clock.input_port is not None
        return Lookahead(
            self._scheduler, lambda: sequencer.cursor, self._feed, self._lookahead_failed, seekable
        )

    @property
    def playing(self) -> bool:
        return not self._done.is_set()

    def position(self) -> Position | None:
        return self._sequencer.position(self._now())

    def play(self, request: PlayRequest) -> int:
        """Start playing a request. Returns the request's revision."""
        self.lookahead.request(None)
        self._done = done = threading.Event()

        def start(now_s: float) -> None:
            self._playing.set()
            self._playing = done
            tick, origin_tick = request.cue or (request.start.tick, None)
            self._sequencer.start(tick, now_s, request.mode is Mode.ONCE, origin_tick)

        self._post(start)
        return self.lookahead.request(request, afresh=True)

    def revise(self, request: PlayRequest) -> int:
        """Replace the music without stopping. Returns the request's revision."""
        return self.lookahead.request(request)

    def stop(self) -> None:
        self.lookahead.request(None)
        self._post(self._sequencer.stop)
        self._done = threading.Event()
        self._done.set()

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Release every note, wait until that is delivered, and play on after the block."""
        released, resumed = threading.Event(), threading.Event()

        def hold(now_s: float) -> None:
            try:
                self._sequencer.pause(now_s)
            finally:
                released.set()
            resumed.wait()
            self._sequencer.resume(self._now())

        try:
            self._post(hold)
            released.wait(0 if self._ended else _RELEASE_S)
            time.sleep(self.output.lead_s + _DELIVERY_S)
            yield
        finally:
            resumed.set()

    def audition(
        self, note: Note, voice: ResolvedVoice, context: Context, held: bool = False
    ) -> None:
        self._post(lambda now_s: self._sequencer.audition(note, voice, context, now_s, held))

    def release(self, channel: int, pitch: int) -> None:
        self._post(lambda now_s: self._sequencer.release((channel, pitch), now_s))

    @property
    def is_pedal_down(self) -> bool:
        """Whether the keyboard's pedal holds notes. A stop lifts it."""
        return self._sequencer.auditions.is_pedal_down

    def pedal(self, is_down: bool) -> None:
        self._post(lambda now_s: self._sequencer.pedal(is_down, now_s))

    def solo(self, voices: frozenset[int]) -> None:
        self._post(lambda now_s: self._sequencer.solo(voices, now_s))

    @property
    def volume(self) -> float:
        """The master volume, from 0 to 1."""
        return self._sequencer.volume

    def set_volume(self, volume: float) -> None:
        self._sequencer.volume = min(max(volume, 0), 1)

    def set_clock(self, clock: Clock, send_clock: bool) -> bool:
        """Keep time by a clock from now on, and close the one before.

        Returns whether music plays on. To send or follow MIDI clock, it has to start again.
        """
        clock.now = self._now
        clock.open()
        old, old_lookahead = self.clock, self.lookahead
        plays_on = not (send_clock or clock.input_port or old.input_port or clock is old)
        self.clock, self.send_clock = clock, send_clock
        if not plays_on:
            self.stop()
            self.lookahead = self._new_lookahead()
            self.lookahead.on_clip = old_lookahead.on_clip

        released = threading.Event()

        def switch(now_s: float) -> None:
            try:
                if plays_on:
                    self._sequencer.hand_over(clock, now_s)
                else:
                    self._sequencer.set_clock(clock, send_clock, now_s)
            finally:
                released.set()

        def close_old() -> None:
            released.wait()
            try:
                if not plays_on:
                    old_lookahead.close()
                if old is not self.clock:
                    old.close()
            except Exception as error:
                self.error = error

        self._post(switch)
        self._closer.submit(close_old)
        return plays_on

    def offer_tempo(self, bpm: float, insist: bool) -> None:
        self._post(lambda _: self._sequencer.clock.offer_tempo(bpm, insist))

    def share_stop(self) -> None:
        self._post(lambda _: self._sequencer.clock.share_stop())

    def receive(self, message: bytes, time_s: float) -> None:
        """Take a message for the clock, with the time that it came."""

        def follow(_: float) -> None:
            if self._sequencer.receive(message, time_s):
                self._sequencer.expect(self.lookahead.seek(self._sequencer.cursor))

        self._post(follow)

    def close(self, linger: bool = False) -> None:
        """Release every note, end the threads and close the output."""
        self.stop()
        self._loop.close()
        self._ended = True
        self.clock.close()
        self.output.close(linger)
        halting.pauses.pop(self, None)
        self._closer.shutdown()
        self.lookahead.close()
        priority.restore_switch_interval(self)
        atexit.unregister(self.close)

    def _post(self, command: Command) -> None:
        self._commands.append(command)
        self._loop.wake()

    def _feed(self, clip: Clip, revision: int, final: bool, since: int) -> None:
        self._post(lambda now_s: self._sequencer.feed(clip, revision, final, now_s, since))

    def _lookahead_failed(self, error: BaseException) -> None:
        """Handle an error in the lookahead: play the clips that have been fed, and stop."""
        self.error = error
        self._post(lambda _: self._sequencer.finish())

    def _fail(self, error: BaseException) -> None:
        self.error = error
        self.lookahead.request(None)
        with suppress(Exception):
            self._sequencer.stop(self._now())
        self._playing.set()

    def _step(self) -> float:
        while True:
            try:
                if self._commands:
                    self._commands.popleft()(self._now())
                wake_s = self._sequencer.run(self._now())
            except Exception as error:  # Later commands still count: one may be the last stop.
                self._fail(error)
                wake_s = math.inf
            cores.keep_one_free(self, self._sequencer.active)
            if not self._sequencer.active:
                self._playing.set()
            if not self._commands:
                return wake_s
