"""A scheduler with no threads, whose clock moves only when it is told to."""

import math
from collections import deque
from concurrent.futures import Executor, Future

from lifemusic.runtime.scheduler import Scheduler


class ManualLoop:
    def __init__(self, step, on_error):
        self._step, self._on_error, self.wake_s, self.closed = step, on_error, math.inf, False

    def wake(self):
        self.wake_s = -math.inf

    def run(self):
        self.wake_s = math.inf
        try:
            wake_s = self._step()
            self.wake_s = min(self.wake_s, wake_s)
        except Exception as error:
            self._on_error(error)

    def close(self, timeout_s=None):
        self.run()
        self.closed = True


class InlineExecutor(Executor):
    def __init__(self):
        self.jobs, self.paused = deque(), False

    def submit(self, work):
        self.jobs.append((work, future := Future()))
        return future

    def run(self):
        while self.jobs:
            work, future = self.jobs.popleft()
            try:
                future.set_result(work())
            except Exception as error:
                future.set_exception(error)

    def shutdown(self, wait=True):
        if wait:
            self.run()


class ManualScheduler(Scheduler):
    def __init__(self):
        self.now_s, self._loops, self.executors = 0.0, [], {}

    def now(self):
        return self.now_s

    def loop(self, name, step, on_error, realtime=False):
        self._loops.append(ManualLoop(step, on_error))
        return self._loops[-1]

    def executor(self, name, low_priority):
        self.executors[name] = InlineExecutor()
        return self.executors[name]

    def advance(self, seconds=0.0):
        """Run every loop at each time that it asks for, and then the jobs that are not paused."""
        end_s = self.now_s + seconds
        while due := [each for each in self._loops if each.wake_s <= end_s and not each.closed]:
            loop = min(due, key=lambda each: each.wake_s)
            self.now_s = max(self.now_s + 1e-9, loop.wake_s)
            loop.run()
        self.now_s = max(self.now_s, end_s)
        for executor in self.executors.values():
            if not executor.paused:
                executor.run()
