"""What is being compiled, for code that must not import numba to find out."""

import threading
from collections.abc import Callable

MESSAGE = "compiling for this machine; each part does this once, for some seconds"

happened = False
"""Whether this process has had to compile anything, or to have it compiled."""
uncached: str | None = None
"""What to do about it, if kernels cannot be cached."""
announce: Callable[[str], None] | None = None
on_wait: Callable[[float], None] | None = None
"""Is given `progress()` often, on the thread that waits for the synth."""

# `playback/warmup.py` sets these, while another process compiles for this one.
engine_pending = False
synth_fraction: float | None = None
synth_settled = threading.Event()
synth_settled.set()


def started() -> None:
    """Record that a kernel is being compiled, and announce it the first time."""
    global happened
    if not happened:
        happened = True
        if announce:
            announce(f"compiling; {uncached}" if uncached else MESSAGE)


def progress() -> float | None:
    """Return how much of the built-in synth is compiled, from 0 to 1, or None at other times."""
    return synth_fraction


def wait_for_synth() -> None:
    """Wait for as long as another process is compiling the built-in synth."""
    while not synth_settled.wait(0.05):
        if on_wait and (fraction := progress()) is not None:
            on_wait(fraction)
