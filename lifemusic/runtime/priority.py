"""Thread priorities on Linux, and Python's GIL switch interval.

When all cores are busy, a thread of normal priority waits some milliseconds after it wakes, even
behind one with a high nice value. It preempts at once only a SCHED_IDLE thread or, since Linux
6.12, one with a longer time slice. Anyone may ask for either.
"""

import ctypes
import os
import platform
import struct
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from weakref import WeakSet

_SCHED_SETATTR = {"x86_64": 314, "aarch64": 274}
_RESET_ON_FORK = 1
_SHORTEST_SLICE_NS, _LONG_SLICE_NS = 100_000, 5_000_000  # The default is at most 3 ms.
_REAL_TIME_PRIORITY = 5  # Below that of audio servers.

_lock = threading.Lock()
_usual_s: dict[object, float] = {}  # For each player, the switch interval from before any played.
_background: WeakSet[threading.Thread] = WeakSet()
_yielded_to: set[object] = set()


def shorten_switch_interval(player: object) -> None:
    """Make the GIL's switch interval 0.2 ms in place of 5, until every player has restored it."""
    with _lock:
        _usual_s[player] = max(_usual_s.values(), default=sys.getswitchinterval())
        sys.setswitchinterval(min(_usual_s[player], 0.0002))


def restore_switch_interval(player: object) -> None:
    with _lock:
        if (usual_s := _usual_s.pop(player, None)) and not _usual_s:
            sys.setswitchinterval(usual_s)


def _schedule(thread_id: int | None, policy: int, slice_ns: int = 0) -> None:
    """Set a thread's policy and time slice, unless it is real-time or has ended."""
    if thread_id and (call := _SCHED_SETATTR.get(platform.machine())):
        with suppress(OSError):
            if not is_realtime(thread_id):
                nice = os.getpriority(os.PRIO_PROCESS, thread_id)
                wish = struct.pack("IIQiIQQQ", 48, policy, _RESET_ON_FORK, nice, 0, slice_ns, 0, 0)
                ctypes.CDLL(None).syscall(call, thread_id, wish, 0)


def is_realtime(thread_id: int) -> bool:
    with suppress(OSError):
        return os.sched_getparam(thread_id).sched_priority > 0
    return False


def native_threads() -> set[int]:
    """Return the ids of the threads that libraries have started. Only Linux lists them."""
    with suppress(OSError):
        every = set(map(int, os.listdir("/proc/self/task")))
        return every - {thread.native_id for thread in threading.enumerate()}
    return set()


def wait_until_asleep(thread_ids: set[int], timeout_s: float) -> None:
    """Wait until each of these threads has been seen asleep, and not just waiting for a core."""
    deadline_s = time.monotonic() + timeout_s
    for thread_id in thread_ids:
        stat = Path(f"/proc/self/task/{thread_id}/stat")
        with suppress(OSError):  # It has ended.
            while stat.read_bytes().rpartition(b") ")[2][:1] != b"S":
                if time.monotonic() > deadline_s:
                    return
                time.sleep(0.0005)


def shorten_slice(thread_id: int) -> None:
    _schedule(thread_id, os.SCHED_OTHER, _SHORTEST_SLICE_NS)


def set_realtime() -> None:
    """Ask for SCHED_FIFO, which needs the right to it. Failing that, ask for a short time slice."""
    if sys.platform != "linux":
        return
    try:
        policy = os.SCHED_FIFO | os.SCHED_RESET_ON_FORK
        os.sched_setscheduler(0, policy, os.sched_param(_REAL_TIME_PRIORITY))
    except OSError:
        shorten_slice(threading.get_native_id())


def lower_priority() -> None:
    """Raise this thread's nice value, so that the window and the player come first."""
    if sys.platform == "linux":
        with suppress(OSError):
            os.nice(10)  # On Linux this is the calling thread's alone.
        with _lock:
            _background.add(threading.current_thread())
            if _yielded_to:
                _schedule(threading.get_native_id(), os.SCHED_IDLE)


def yield_to(device: object) -> None:
    """Let a sound server of normal priority preempt the main thread and those of low priority.

    The latter then starve while other programs fill every core, and Linux does not let them back.
    So this is only for a device whose buffer cannot grow.
    """
    with _lock:
        _yielded_to.add(device)
        _schedule(threading.main_thread().native_id, os.SCHED_OTHER, _LONG_SLICE_NS)
        for thread in _background:
            if thread.is_alive():  # Or its id may be another's by now.
                _schedule(thread.native_id, os.SCHED_IDLE)


def stop_yielding_to(device: object) -> None:
    """Leave the threads that start from now on as they are."""
    _yielded_to.discard(device)
