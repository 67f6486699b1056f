"""Whether kernels are being compiled, for code that must not import numba to find out."""

from collections.abc import Callable

MESSAGE = "compiling for this machine; each part does this once, for some seconds"

happened = False
"""Whether this process has had to compile anything."""
cacheable = True
synth_fraction: float | None = None
announce: Callable[[str], None] | None = None


def started() -> None:
    """Record that a kernel is being compiled, and announce it the first time."""
    global happened
    if not happened:
        happened = True
        if announce:
            announce(
                MESSAGE if cacheable else "compiling; set NUMBA_CACHE_DIR to a writable folder"
            )


def progress() -> float | None:
    """Return how much of the built-in synth is compiled, from 0 to 1, or None at other times."""
    return synth_fraction
