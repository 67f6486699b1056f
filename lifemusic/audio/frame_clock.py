"""The mapping from `perf_counter` to an audio device's frames."""

from collections import deque


class FrameClock:
    """Says which frame the device takes at a time on `perf_counter`.

    The count of frames jumps a period at a time, so the truth is the upper edge of what is seen.
    The answer drifts toward that edge too slowly to be heard, and jumps only after a fault.
    """

    _DRIFT = 3e-4
    _FAULT_S = 0.03
    _STALL_S = 0.3  # More than any period.

    def __init__(self, rate: int) -> None:
        self._rate = rate
        self._seen: deque[tuple[float, float]] = deque(maxlen=128)
        self._offset_s = 0.0

    def observe(self, now_s: float, played: int, steady: bool) -> None:
        """`steady` is for while notes are sounding."""
        step = self._DRIFT * (now_s - self._seen[-1][0]) if self._seen else 0
        offset_s = played / self._rate - now_s
        if offset_s < self._offset_s - self._STALL_S:  # The device stood still: the edge has moved.
            self._seen.clear()
        self._seen.append((now_s, offset_s))
        error = max(offset for _, offset in self._seen) - self._offset_s
        calm = steady and abs(error) < self._FAULT_S
        self._offset_s += min(max(error, -step), step) if calm else error

    def frame(self, time_s: float) -> int:
        return round((time_s + self._offset_s) * self._rate)
