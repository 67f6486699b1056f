"""Playing for Python programs: it starts and stops without making the caller wait."""

import atexit
import math
import threading
import time
from functools import partial
from types import TracebackType

from lifemusic.audio import rendering
from lifemusic.errors import Cancelled
from lifemusic.music import timeline
from lifemusic.music.piece import Piece
from lifemusic.playback import warmup
from lifemusic.playback.clocks.internal import InternalClock
from lifemusic.playback.lookahead import Mode, PlayRequest
from lifemusic.playback.outputs.output import OutputSpec
from lifemusic.playback.player import Player
from lifemusic.runtime.scheduler import Scheduler, start_thread
from lifemusic.values import seconds

_POLL_S = 0.25
_SLICE_S = 0.05


def _wait(event: threading.Event, timeout_s: float | None = None) -> bool:
    """Wait in slices, as on Windows Ctrl-C does not interrupt a wait."""
    end_s = math.inf if timeout_s is None else time.monotonic() + timeout_s
    while not event.wait(min(end_s - time.monotonic(), _SLICE_S)):
        if time.monotonic() >= end_s:
            return False
    return True


def _player(spec: OutputSpec) -> Player:
    return Player(spec.open(), InternalClock(), Scheduler())


class Playback:
    """Music that is playing in the background. `lifemusic.play` makes these.

    As a context manager it stops on the way out. It also stops when the program ends.
    """

    def __init__(self, piece: Piece, first: int, last: int, spec: OutputSpec) -> None:
        """`first` and `last` are generations. Of a song, `first` is a place in its form."""
        self._stopping, self._ended = threading.Event(), threading.Event()
        self._error: BaseException | None = None
        # A port opens at once, so a wrong name is refused here. The synth may have to be compiled.
        self._player = _player(spec) if spec.kind.is_port else None
        atexit.register(self._close)
        start_thread("playback", partial(self._run, piece, first, last, spec), self._fail)

    @property
    def playing(self) -> bool:
        return not (self._ended.is_set() or self._stopping.is_set())

    def stop(self) -> None:
        """Release every note and close the output. This returns at once."""
        self._stopping.set()
        if self._player:
            self._player.stop()

    def wait(self, timeout: float | None = None) -> bool:
        """Wait for the end, for at most `timeout` seconds, and say whether it came.

        Raises the error that ended the music, if one did.
        """
        ended = _wait(self._ended, seconds(timeout))
        if self._error:
            raise self._error
        return ended

    def __enter__(self) -> "Playback":
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: object, traceback: TracebackType | None
    ) -> None:
        self._close()
        if kind is None:
            self.wait()

    def _close(self) -> None:
        self.stop()
        _wait(self._ended)

    def _check(self, _: float) -> None:
        if self._stopping.is_set():
            raise Cancelled

    def _fail(self, error: BaseException) -> None:
        self._error = error
        self._ended.set()

    def _watch(self, player: Player) -> None:
        """Until the music ends, keep the output connected, and pass on what it has to say."""
        problem, ended = None, False
        while not (ended or self._stopping.is_set()):
            ended = player.wait(_POLL_S)
            before, problem = problem, player.output.poll_and_reconnect()
            if problem and problem != before and not player.error:
                rendering.warn(problem)
            if remark := player.output.take_remark():
                rendering.warn(remark)

    def _run(self, piece: Piece, first: int, last: int, spec: OutputSpec) -> None:
        try:
            self._player = player = self._player or _player(spec)
            warmup.load_engines()
            if piece.form:
                request = PlayRequest.of_song(piece, first)
            else:
                request = PlayRequest(
                    piece, timeline.state_at(piece, first, self._check), Mode.ON, last
                )
            if not self._stopping.is_set():
                player.play(request)
            self._watch(player)
            self._error = player.error
        except Cancelled:
            pass
        except Exception as error:
            self._error = error
        finally:
            if self._player:
                self._player.close(linger=not self._stopping.is_set())
            atexit.unregister(self._close)
            self._ended.set()
