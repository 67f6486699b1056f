"""Thread priorities on Linux, and Python's GIL switch interval.

When all cores are busy, a thread of normal priority waits some milliseconds after it wakes.
"""

import ctypes
import os
import platform
import struct
import sys
import threading
from contextlib import suppress

_SCHED_SETATTR = {"x86_64": 314, "aarch64": 274}
_SHORTEST_SLICE_NS = 100_000
_REAL_TIME_PRIORITY = 5  # Below that of audio servers.

_lock = threading.Lock()
_usual_s: dict[object, float] = {}  # For each player, the switch interval from before any played.


def shorten_switch_interval(player: object) -> None:
    """Make the GIL's switch interval 0.2 ms in place of 5, until every player has restored it."""
    with _lock:
        _usual_s[player] = max(_usual_s.values(), default=sys.getswitchinterval())
        sys.setswitchinterval(min(_usual_s[player], 0.0002))


def restore_switch_interval(player: object) -> None:
    with _lock:
        if (usual_s := _usual_s.pop(player, None)) and not _usual_s:
            sys.setswitchinterval(usual_s)


def set_realtime() -> None:
    """Ask for SCHED_FIFO, which needs the right to it. Failing that, ask for a short time slice,
    which anyone may have, and which since Linux 6.12 lets a waking thread preempt others."""
    if sys.platform != "linux":
        return
    try:
        policy = os.SCHED_FIFO | os.SCHED_RESET_ON_FORK
        os.sched_setscheduler(0, policy, os.sched_param(_REAL_TIME_PRIORITY))
    except OSError:
        if call := _SCHED_SETATTR.get(platform.machine()):
            nice = os.getpriority(os.PRIO_PROCESS, threading.get_native_id())
            wish = struct.pack("IIQiIQQQ", 48, os.SCHED_OTHER, 0, nice, 0, _SHORTEST_SLICE_NS, 0, 0)
            ctypes.CDLL(None).syscall(call, 0, wish, 0)


def lower_priority() -> None:
    """Raise this thread's nice value, so that the window and the player come first."""
    if sys.platform == "linux":
        with suppress(OSError):
            os.nice(10)  # On Linux this is the calling thread's alone.
