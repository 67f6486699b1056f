"""The mapping from `perf_counter` to an audio device's frames, kept by the device's callback.

A callback can come late but never early, so the earliest in a short stretch is the measure. The
mapping drifts toward that too slowly to be heard, and jumps only when the device has lost time.
A clock is an array of `SIZE` floats, all in seconds.
"""

from lifemusic.runtime.arrays import Array
from lifemusic.runtime.jit import kernel

SIZE = 3
_OFFSET, _BEST, _STRETCH_END = range(SIZE)
_STRETCH_S, _STRETCH_PERIODS = 0.1, 4
_DRIFT = 3e-4
_NOISE_S, _FAULT_S = 0.0002, 0.002


@kernel
def observe(clock: Array, now_s: float, played_s: float, period_s: float) -> float:
    """Update the clock from one callback. Returns the seconds lost to a dropout, or 0."""
    seen_s, lost_s = played_s - now_s, 0.0
    fault_s, stretch_s = max(_FAULT_S, period_s / 2), max(_STRETCH_S, _STRETCH_PERIODS * period_s)
    if not clock[_STRETCH_END] or seen_s > clock[_OFFSET] + fault_s:
        clock[_OFFSET] = clock[_BEST] = seen_s
        clock[_STRETCH_END] = now_s + stretch_s
    elif now_s < clock[_STRETCH_END]:
        clock[_BEST] = max(clock[_BEST], seen_s)
    else:
        error_s, step_s = max(clock[_BEST], seen_s) - clock[_OFFSET], _DRIFT * stretch_s
        if error_s < -fault_s:
            clock[_OFFSET] += error_s
            lost_s = -error_s
        elif abs(error_s) > _NOISE_S:
            clock[_OFFSET] += min(max(error_s, -step_s), step_s)
        clock[_BEST], clock[_STRETCH_END] = seen_s, now_s + stretch_s
    return lost_s


def restart(clock: Array) -> None:
    """Let the next callback set the clock anew. Call it only while the device is stopped."""
    clock[_STRETCH_END] = 0


def played_s(clock: Array, time_s: float) -> float:
    """Return the device's playback position, in seconds, at a time on `perf_counter`."""
    return time_s + float(clock[_OFFSET])
