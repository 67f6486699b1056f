"""The one thread that lists, opens, checks and closes ports.

These are not thread-safe, and CoreMIDI tells only the thread that made its first client when a
port comes or goes. So the thread lasts as long as the process.
"""

import queue
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from typing import Any, TypeVar

from lifemusic.errors import LifeMusicError

T = TypeVar("T")

_CHECK_S = 0.25
_TIMEOUT_S = 15.0


class NoAnswerError(LifeMusicError):
    """The port thread is stuck in a driver."""


class PortThread:
    def __init__(self) -> None:
        self.checks: list[Callable[[], None]] = []
        """Called a few times a second. They must not raise, and only jobs may change the list."""
        self._jobs: queue.SimpleQueue[tuple[Callable[[], Any], Future[Any]]] = queue.SimpleQueue()
        self._starting, self._stuck = threading.Lock(), False
        self._thread = threading.Thread(target=self._run, name="ports", daemon=True)

    def call(self, job: Callable[[], T]) -> T:
        """Run a job on the port thread, and wait for what it returns or raises."""
        with self._starting:
            if not self._thread.is_alive():
                self._thread.start()
        result: Future[T] = Future()
        self._jobs.put((job, result))
        if not wait([result], 0 if self._stuck else _TIMEOUT_S).done:
            self._stuck = True
            raise NoAnswerError("the MIDI system does not answer; restart it, and lifemusic too")
        return result.result()

    def _run(self) -> None:
        due_s = 0.0
        while True:
            self._stuck = False
            with suppress(queue.Empty):
                wait_s = max(due_s - time.monotonic(), 0) if self.checks else None
                self._do(*self._jobs.get(timeout=wait_s))
            if time.monotonic() >= due_s:
                for check in self.checks:
                    check()
                due_s = time.monotonic() + _CHECK_S

    def _do(self, job: Callable[[], T], result: Future[T]) -> None:
        try:
            result.set_result(job())
        except BaseException as error:
            result.set_exception(error)


thread = PortThread()
