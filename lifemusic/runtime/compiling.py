"""Lets a program say that kernels are being compiled, without importing numba to find out."""

from collections.abc import Callable

MESSAGE = "compiling for this machine; each part does this once, for some seconds"

happened = False
"""Whether this process has had to compile anything."""
cacheable = True
announce: Callable[[str], None] | None = None


def started() -> None:
    global happened
    if not happened:
        happened = True
        if announce:
            announce(
                MESSAGE if cacheable else "compiling; set NUMBA_CACHE_DIR to a writable folder"
            )
