"""Time and threads. The player and the studio are handed a `Scheduler` for both.

The tests hand them one whose clock moves only when told to, and that has no threads.
"""

import math
import queue
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import suppress
from importlib import import_module

from lifemusic.runtime import priority

OnError = Callable[[BaseException], object]

_WINDOWS_TICK_S = 0.02
_CLOSE_ENOUGH_S = 0.0004


def _first_wait(wait_s: float) -> float:
    """Return how much of a wait can be spent on a queue with no risk of waking late."""
    if sys.platform == "win32":  # Waiting on a queue is coarse there, and sleeping is not.
        return wait_s - _WINDOWS_TICK_S
    if sys.platform == "darwin" and wait_s > _CLOSE_ENOUGH_S:
        return wait_s / 2  # A timer may be put off by a share of its length, to fire with others.
    return wait_s


def start_thread(name: str, work: Callable[[], object], on_error: OnError) -> threading.Thread:
    """Start a daemon thread that passes any exception to `on_error`."""

    def run() -> None:
        try:
            work()
        except BaseException as error:
            on_error(error)

    thread = threading.Thread(target=run, name=name, daemon=True)
    thread.start()
    return thread


class Scheduler:
    """The real clock and real threads."""

    def now(self) -> float:
        """Return the time in seconds, on a monotonic clock."""
        return time.perf_counter()

    def loop(
        self, name: str, step: Callable[[], float], on_error: OnError, realtime: bool = False
    ) -> "Loop":
        """Start a `Loop`. An error in `step` goes to `on_error`, and it then sleeps until woken."""
        return Loop(name, step, on_error, realtime)

    def executor(self, name: str, low_priority: bool) -> Executor:
        """Return an executor that runs jobs one at a time, in order."""
        return ThreadPoolExecutor(1, name, _start_worker, (low_priority,))


def _start_worker(low_priority: bool) -> None:
    if low_priority:
        priority.lower_priority()
    import_module("lifemusic.runtime.jit")  # Threads that import numba at once can deadlock.


class Loop:
    """A thread that calls a step function, which returns the time of its next call."""

    def __init__(
        self, name: str, step: Callable[[], float], on_error: OnError, realtime: bool
    ) -> None:
        self._step, self._on_error, self._realtime = step, on_error, realtime
        self._wakes: queue.SimpleQueue[None] = queue.SimpleQueue()
        self._closing = False
        self._thread = start_thread(name, self._run, on_error)

    def wake(self) -> None:
        """Call the step function soon. Any thread may ask."""
        if self._wakes.empty():
            self._wakes.put(None)

    def close(self, timeout_s: float | None = None) -> None:
        """Call the step function a last time, and wait for the thread to end."""
        self._closing = True
        self.wake()
        self._thread.join(timeout_s)

    def _run(self) -> None:
        if self._realtime:
            priority.set_realtime()
        wake_s, last = math.inf, False
        while not last:
            self._sleep(wake_s)
            last = self._closing
            try:
                wake_s = self._step()
            except BaseException as error:
                wake_s = math.inf
                self._on_error(error)

    def _sleep(self, wake_s: float) -> None:
        while (wait_s := wake_s - time.perf_counter()) < math.inf:
            first_s = _first_wait(wait_s)
            with suppress(queue.Empty):
                return self._wakes.get(timeout=max(first_s, 0))
            if wait_s <= 0:
                return None
            if first_s <= 0:
                time.sleep(min(wait_s, 0.002))
        return self._wakes.get()
