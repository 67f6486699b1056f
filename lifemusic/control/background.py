"""`Playback`: music that plays in the background of a Python program."""

import atexit
import math
import threading
import time
from functools import partial
from types import TracebackType
from typing import Any

from lifemusic.audio import rendering
from lifemusic.control import addresses
from lifemusic.control.remote import Remote
from lifemusic.control.requests import Change, Requests
from lifemusic.errors import Cancelled, LifeMusicError
from lifemusic.music import timeline
from lifemusic.piece.piece import Piece
from lifemusic.playback import warmup
from lifemusic.playback.devices import DeviceConfig, Devices
from lifemusic.playback.lookahead import Mode
from lifemusic.playback.outputs.output import OutputSpec
from lifemusic.runtime.scheduler import Scheduler, start_thread
from lifemusic.studio.studio import Studio
from lifemusic.values import native, seconds

_FRAME_S = 0.02
_SLICE_S = 0.05


def _wait(event: threading.Event, timeout_s: float | None = None) -> bool:
    """Wait for an event in slices, as on Windows Ctrl-C does not interrupt a wait."""
    end_s = math.inf if timeout_s is None else time.monotonic() + timeout_s
    while not event.wait(min(end_s - time.monotonic(), _SLICE_S)):
        if time.monotonic() >= end_s:
            return False
    return True


def _devices(spec: OutputSpec) -> Devices:
    return Devices(DeviceConfig(spec), spec.open(), Scheduler())


class _EmbeddedStudio(Studio):
    """A Studio inside the user's program, whose garbage collector it leaves alone."""

    def _warmed(self, _: None) -> None:
        self.warm = True

    def update(self) -> None:
        """Update, with the output's remarks given as Python warnings."""
        if remark := self.player.output.take_remark():
            rendering.warn(remark)
        super().update()


class Playback:
    """Music that is playing in the background. `lifemusic.play` makes these.

    As a context manager it stops on the way out. It also stops when the program ends.
    """

    def __init__(self, piece: Piece, first: int, last: int, spec: OutputSpec) -> None:
        """Play from generation `first` to `last`, or a song from place `first` in its form."""
        self._stopping, self._ended = threading.Event(), threading.Event()
        self._error: BaseException | None = None
        # A port opens at once, so a wrong name is refused here. The synth may have to be compiled.
        self._devices = _devices(spec) if spec.kind.is_port else None
        self._studio: Studio | None = None
        self._requests, self._acted = Requests(), False
        self._song = self._playing = piece
        atexit.register(self._close)
        start_thread("playback", partial(self._run, piece, first, last, spec), self._fail)

    @property
    def playing(self) -> bool:
        return not (self._ended.is_set() or self._stopping.is_set())

    def stop(self) -> None:
        """Release every note and close the output. This returns at once."""
        self._stopping.set()
        if self._devices:
            self._devices.player.stop()

    def set(self, address: str, *value: Any) -> None:
        """Change a setting or run an action, as in `set("/bpm", 96)`. This returns at once.

        `lifemusic controls` lists the addresses. After the music's end it does nothing.
        """
        is_cell = isinstance(address, str) and address == addresses.CELL
        if is_cell and len(value) == 1 and isinstance(native(value[0]), list | tuple):
            value = tuple(value[0])
        self._requests.send(address, value, self._check_change)

    def _check_change(self, change: Change) -> None:
        """Refuse a missing voice or section, unless an earlier action may yet add it."""
        control = change.control
        if not self._acted:
            addresses.check_voice(control, self._playing)
            if control.address == "/section" and isinstance(change.value, str):
                addresses.launched_place(self._song, change.value)
        self._acted |= control.is_action and control.address not in ("/play", "/stop")

    def wait(self, timeout: float | None = None) -> bool:
        """Wait for the end, for at most `timeout` seconds, and return whether it came.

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

    def _perform(self, remote: Remote) -> None:
        """Update the remote until the music ends, and turn notices into warnings or an error."""
        studio, error, notice = remote.studio, None, remote.studio.notices.latest
        problem: str | None = None
        while not (remote.finished or self._stopping.is_set()):
            error = studio.player.error or error
            remote.update()
            document = studio.document
            self._song = document.song
            self._playing = document.song if document.on_drawing else document.piece
            before, problem = problem, studio.connections.problem
            if notice is not (notice := studio.notices.latest):
                if notice.error and (remote.finished or not remote.used):
                    error = error or LifeMusicError(notice.text)
                elif notice.error:
                    rendering.warn(notice.text)
            if problem and problem != before and not error:
                rendering.warn(problem)
            self._stopping.wait(0 if remote.finished else _FRAME_S)
        self._error = error

    def _run(self, piece: Piece, first: int, last: int, spec: OutputSpec) -> None:
        try:
            self._devices = devices = self._devices or _devices(spec)
            warmup.load_engines()
            state = None if piece.form else timeline.state_at(piece, first, self._check)
            self._studio = studio = _EmbeddedStudio(piece, devices)
            if state:
                studio.document.show(state)
                studio.transport.last_generation = last
                studio.play(Mode.ON)
            else:
                studio.settings.whole_song = True
                studio.play_song(first)
            self._perform(Remote(studio, requests=self._requests, say=rendering.warn))
        except Cancelled:
            pass
        except Exception as error:
            self._error = error
        finally:
            if opened := self._studio or self._devices:
                opened.close(linger=not self._stopping.is_set())
            atexit.unregister(self._close)
            self._ended.set()
