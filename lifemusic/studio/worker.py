"""Work that runs beside the main thread, which polls for its results."""

import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any, TypeVar

from lifemusic.errors import Cancelled
from lifemusic.life.world import Progress
from lifemusic.runtime import priority

Result = TypeVar("Result")


@dataclass(eq=False)
class Job:
    title: str
    """What to show while it runs. A job with none is not shown, and the user cannot cancel it."""
    then: Callable[[Any], object]
    fraction: float = 0.0
    started_s: float = field(default_factory=time.perf_counter)
    cancelled: threading.Event = field(default_factory=threading.Event)

    def report(self, fraction: float) -> None:
        if self.cancelled.is_set():
            raise Cancelled
        self.fraction = fraction


def _start_worker(low_priority: bool) -> None:
    if low_priority:
        priority.lower_priority()
    import_module(
        "lifemusic.runtime.jit"
    )  # Threads that import parts of numba at once can deadlock.


class Worker:
    """One worker thread, which does its jobs in order. Only the main thread calls these methods."""

    def __init__(self, name: str, wake: Callable[[], object], low_priority: bool = True) -> None:
        self._pool = ThreadPoolExecutor(1, name, _start_worker, (low_priority,))
        self._wake = wake
        self._jobs: deque[tuple[Job, Future[Any]]] = deque()

    @property
    def jobs(self) -> list[Job]:
        return [job for job, _ in self._jobs if not job.cancelled.is_set()]

    @property
    def shown(self) -> Job | None:
        return next((job for job in self.jobs if job.title), None)

    def submit(
        self, work: Callable[[Progress], Result], then: Callable[[Result], object], title: str = ""
    ) -> None:
        job = Job(title, then)

        def run() -> Result:
            job.report(0)
            return work(job.report)

        future = self._pool.submit(run)
        future.add_done_callback(lambda _: self._wake())
        self._jobs.append((job, future))

    def poll(self) -> None:
        """Hand over the results that are ready. A job's error is raised here."""
        while self._jobs and self._jobs[0][1].done():
            job, future = self._jobs.popleft()
            if not job.cancelled.is_set():
                job.then(future.result())

    def cancel(self, hidden_too: bool = False) -> None:
        for job in self.jobs:
            if job.title or hidden_too:
                job.cancelled.set()

    def close(self, wait: bool) -> None:
        self._pool.shutdown(wait)
