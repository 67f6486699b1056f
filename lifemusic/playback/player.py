"""The threaded player. No method but `wait` and `close` blocks its caller."""

import atexit
import math
import queue
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from lifemusic.music.clip import Clip
from lifemusic.music.part import Note
from lifemusic.playback.lookahead import Lookahead, Mode, PlayRequest
from lifemusic.playback.outputs.output import Output
from lifemusic.playback.sequencer import Position, Sequencer
from lifemusic.runtime import priority

# Waiting on a queue is coarse on Windows, where sleeping is not.
_COARSE_S = 0.02 if sys.platform == "win32" else 0.0


class Player:
    """The sequencer belongs to the player's thread. Others post it commands, or only read."""

    def __init__(self, output: Output, send_clock: bool = False, follow: bool = False) -> None:
        self.output = output
        self.error: Exception | None = None
        """Why playing stopped, if it was not meant to."""
        self.on_clip: Callable[[Clip], object] = lambda clip: None
        """Told of each passage ahead of its time, on the conductor's thread."""
        self._sequencer = sequencer = Sequencer(output, send_clock, follow)
        self.capture, self.clock = sequencer.capture, sequencer.clock
        self._commands: queue.SimpleQueue[Callable[[float], object] | None] = queue.SimpleQueue()
        self._done = self._playing = threading.Event()  # The callers' latest, and the thread's.
        self._done.set()
        self._lookahead = Lookahead(lambda: sequencer.cursor, self._feed, self._fail, follow)
        priority.switching.quicken(self)
        self._thread = threading.Thread(target=self._run, name="player", daemon=True)
        self._thread.start()
        atexit.register(self.close)

    @property
    def playing(self) -> bool:
        return not self._done.is_set()

    def position(self) -> Position | None:
        return self._sequencer.position(time.perf_counter())

    def play(self, request: PlayRequest) -> int:
        """Start afresh. Returns the order's revision."""
        self._lookahead.give(None)
        self._done = done = threading.Event()
        tick = (request.start.state if isinstance(request.start, Clip) else request.start).tick

        def start(now_s: float) -> None:
            self._playing.set()
            self._playing = done
            self._sequencer.start(tick, now_s, quantised=request.mode is Mode.ONCE)

        self._commands.put(start)
        return self.revise(request, afresh=True)

    def revise(self, request: PlayRequest, afresh: bool = False) -> int:
        """Go on without a break, but with other music. Returns the order's revision."""
        self._commands.put(lambda now_s: self._sequencer.set_tempo(request.piece.bpm, now_s))
        return self._lookahead.give(request, afresh)

    def stop(self) -> None:
        self._lookahead.give(None)
        self._commands.put(self._sequencer.stop)
        self._done = threading.Event()
        self._done.set()

    def audition(self, note: Note) -> None:
        self._commands.put(lambda now_s: self._sequencer.audition(note, now_s))

    def set_volume(self, volume: float) -> None:
        self._sequencer.keys.volume = volume

    def switch(self, output: Output) -> None:
        """Play to another output, and close this one."""
        old, self.output = self.output, output

        def switch(now_s: float) -> None:
            self._sequencer.switch(output, now_s)
            threading.Thread(target=old.close, name="closing").start()

        self._commands.put(switch)

    def hear_clock(self, message: bytes, time_s: float) -> None:
        def follow(_: float) -> None:
            if self._sequencer.hear_clock(message, time_s):
                self._sequencer.expect(self._lookahead.seek(self._sequencer.cursor))

        self._commands.put(follow)

    def wait(self, timeout_s: float | None = None) -> bool:
        """Say whether playing ended in time."""
        return self._done.wait(timeout_s)

    def close(self, linger: bool = False) -> None:
        """Release every note, end the threads and close the output."""
        self.stop()
        self._commands.put(None)
        self._thread.join()
        self.output.close(linger)
        self._lookahead.close()
        priority.switching.relax(self)
        atexit.unregister(self.close)

    def _feed(self, clip: Clip, revision: int, final: bool) -> None:
        self.on_clip(clip)
        self._commands.put(lambda now_s: self._sequencer.feed(clip, revision, final, now_s))

    def _fail(self, error: Exception) -> None:
        self.error = error
        self._commands.put(lambda _: self._sequencer.finish())

    def _next(self, wake_s: float) -> Callable[[float], object] | None:
        """Return the next command, or one that does nothing once it is time to wake."""
        wait_s = wake_s - time.perf_counter()
        try:
            return self._commands.get(
                timeout=None if wait_s == math.inf else max(wait_s - _COARSE_S, 0)
            )
        except queue.Empty:
            if (wait_s := wake_s - time.perf_counter()) > 0:
                time.sleep(min(wait_s, 0.002))
            return lambda _: None

    def _run(self) -> None:
        priority.set_realtime()
        wake_s = math.inf
        while command := self._next(wake_s):
            try:
                command(time.perf_counter())
                wake_s = self._sequencer.run(time.perf_counter())
            except Exception as error:
                self.error, wake_s = error, math.inf
                self._lookahead.give(None)
                with suppress(Exception):
                    self._sequencer.stop(time.perf_counter())
            if not self._sequencer.active:
                self._playing.set()
