"""Work that runs beside the main thread, which polls for its results."""

import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any, TypeVar

from lifemusic.errors import Cancelled
from lifemusic.life.world import Progress
from lifemusic.runtime.scheduler import Scheduler

Result = TypeVar("Result")


@dataclass(eq=False)
class Job:
    """A piece of work on a worker, with its progress and its callback."""

    title: str
    """What to show while it runs. A job with none is not shown, and the user cannot cancel it."""
    then: Callable[[Any], object]
    started_s: float
    fraction: float = 0.0
    cancelled: threading.Event = field(default_factory=threading.Event)

    def report(self, fraction: float) -> None:
        if self.cancelled.is_set():
            raise Cancelled
        self.fraction = fraction


class Worker:
    """One worker thread, which does its jobs in order."""

    def __init__(
        self, name: str, scheduler: Scheduler, wake: Callable[[], object], low_priority: bool = True
    ) -> None:
        self._pool = scheduler.executor(name, low_priority)
        self._now, self._wake = scheduler.now, wake
        self._jobs: deque[tuple[Job, Future[Any]]] = deque()

    @property
    def jobs(self) -> list[Job]:
        return [job for job, _ in self._jobs if not job.cancelled.is_set()]

    def submit(
        self, work: Callable[[Progress], Result], then: Callable[[Result], object], title: str = ""
    ) -> Job:
        job = Job(title, then, self._now())

        def run() -> Result:
            job.report(0)
            return work(job.report)

        future = self._pool.submit(run)
        future.add_done_callback(lambda _: self._wake())
        self._jobs.append((job, future))
        return job

    def poll(self) -> None:
        """Call `then` for each finished job. A job's error is raised here."""
        while self._jobs and self._jobs[0][1].done():
            job, future = self._jobs.popleft()
            if job.cancelled.is_set():
                continue
            if not isinstance(error := future.exception(), Exception | None):
                raise RuntimeError(f"a worker was ended by {error!r}") from error
            job.then(future.result())

    def cancel(self, hidden_too: bool = False) -> None:
        for job in self.jobs:
            if job.title or hidden_too:
                job.cancelled.set()

    def close(self, wait: bool) -> None:
        self._pool.shutdown(wait)


class Workers:
    """The studio's workers. Each kind of job has its own, so as not to wait for another kind."""

    def __init__(self, scheduler: Scheduler, wake: Callable[[], object]) -> None:
        self.all: list[Worker] = []

        def worker(name: str, low_priority: bool = True) -> Worker:
            self.all.append(Worker(name, scheduler, wake, low_priority))
            return self.all[-1]

        self.engine, self.edits = worker("engine"), worker("edits")
        self.forecast, self.files = worker("forecast"), worker("files")
        self.exports, self.search = worker("exports"), worker("search")
        self.outline = worker("outline")
        self.saving, self.recovery = worker("saving", low_priority=False), worker("recovery")
        # The audio threads are started from this one, and would inherit a low priority.
        self.devices = worker("devices", low_priority=False)

    @property
    def shown(self) -> Job | None:
        """The job whose progress is shown, and which the user can cancel."""
        busy = (worker for worker in self.all if worker._jobs)  # A frame asks a dozen times.
        return next((job for worker in busy for job in worker.jobs if job.title), None)
