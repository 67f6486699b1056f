"""Telling Python and Linux which threads keep time. Other systems are left to their defaults.

When all cores are busy, a thread that wakes waits some milliseconds for its turn unless it asks.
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


class _Switching:
    """While anything plays, a thread that wakes waits only 0.2 ms, not 5, for the GIL."""

    def __init__(self) -> None:
        self._lock, self._usual_s = threading.Lock(), sys.getswitchinterval()
        self._askers: set[object] = set()

    def quicken(self, asker: object) -> None:
        with self._lock:
            if not self._askers:
                self._usual_s = sys.getswitchinterval()
                sys.setswitchinterval(min(self._usual_s, 0.0002))
            self._askers.add(asker)

    def relax(self, asker: object) -> None:
        with self._lock:
            if self._askers == {asker}:
                sys.setswitchinterval(self._usual_s)
            self._askers.discard(asker)


switching = _Switching()


def set_realtime() -> None:
    """Ask for real-time scheduling, which needs the right to it. Failing that, ask for short turns,
    which anyone may have, and which since Linux 6.12 let a thread cut in."""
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
    """Let this thread's long work wait for the window and the player."""
    if sys.platform == "linux":
        with suppress(OSError):
            os.nice(10)  # On Linux this is the calling thread's alone.
