"""A thread pool that shares jobs among the cores, and leaves one free while music plays."""

import os
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import TypeVar

from lifemusic.runtime import priority

Result = TypeVar("Result")

_playing: set[object] = set()
_pool = ThreadPoolExecutor(256, "engine", priority.lower_priority)  # Each starts when needed.


def keep_one_free(player: object, playing: bool) -> None:
    """Record whether a player is playing. This never blocks, so the player's thread may call it."""
    if playing:
        _playing.add(player)
    else:
        _playing.discard(player)


def count() -> int:
    """Return how many cores this process may run on."""
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1


def usable() -> int:
    """Return how many threads may compute at once just now."""
    return max(count() - bool(_playing), 1)


def shared(
    jobs: Sequence[Callable[[], Result]], threads: int, pause: Callable[[], None]
) -> list[Result]:
    """Return the results of jobs, run on this thread and on pool threads of low priority.

    On a busy machine a pool thread may be kept off its core for long. This thread then runs that
    job too, so a job must be safe to run twice. `pause` is called between jobs, and may raise.
    """
    waiting = deque(range(len(jobs)))
    results: dict[int, Result] = {}
    ended = threading.Condition()

    def do_next() -> bool:
        try:
            number = waiting.popleft()
        except IndexError:
            return False
        results[number] = jobs[number]()
        return True

    def work() -> None:
        # A job that fails here is done again by the caller, who then gets the error.
        while do_next():
            with ended:
                ended.notify()

    try:
        with suppress(RuntimeError):  # No thread can start, as when Python is closing.
            for _ in range(min(threads, len(jobs)) - 1):
                _pool.submit(work)
        start_s, own = time.perf_counter(), 0
        while do_next():
            own += 1
            pause()
        with ended:
            job_s = (time.perf_counter() - start_s) / max(own, 1)
            ended.wait_for(lambda: len(results) == len(jobs), job_s)
        for number, job in enumerate(jobs):
            if number not in results:
                results[number] = job()
                pause()
        return [results[number] for number in range(len(jobs))]
    finally:
        waiting.clear()
