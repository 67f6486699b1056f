"""The pace of automatic evolving, in generations a second."""

import math
from collections import deque

RATES = (1, 2, 4, 8, 15, 30, 60, 150, 500, math.inf)
"""Generations a second at speeds 1 to 10."""
_BATCH_S = 0.014


class EvolveRate:
    def __init__(self) -> None:
        self.speed = 4
        self._since_s = 0.0
        self._batch = 1  # As many generations as can be computed between two frames.
        self._done: deque[tuple[float, int]] = deque(maxlen=30)

    def start(self) -> None:
        self._since_s = -math.inf
        self._done.clear()

    def take(self, now_s: float) -> int:
        """Return how many generations are due. What the engine is too slow for is dropped."""
        rate = RATES[self.speed - 1]
        owed = (now_s - self._since_s) * rate if rate < math.inf else math.inf
        if owed > self._batch + 1 or owed > 1 + rate / 4:
            self._since_s = now_s
            return self._batch if rate == math.inf else min(self._batch, math.ceil(rate / 60))
        self._since_s += int(owed) / rate
        return int(owed)

    def done(self, generations: int, took_s: float, now_s: float) -> None:
        """Record how long a batch took, and size the next to fit a frame."""
        self._batch = min(max(int(generations * _BATCH_S / max(took_s, 1e-6)), 1), 2 * self._batch)
        self._batch = min(self._batch, 1024)
        self._done.append((now_s, generations))

    def set_speed(self, speed: int) -> None:
        self.speed = speed
        self._done.clear()

    @property
    def rate(self) -> float:
        """Generations a second: as measured if that falls short of the speed, or has no bound."""
        wanted = RATES[self.speed - 1]
        if len(self._done) < 3:
            return wanted
        (first_s, first), (last_s, _) = self._done[0], self._done[-1]
        measured = (sum(count for _, count in self._done) - first) / max(last_s - first_s, 1e-6)
        return wanted if measured > 0.9 * wanted else measured
