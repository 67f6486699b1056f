"""Hides what ALSA, JACK and FluidSynth print to standard error."""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, suppress

_lock = threading.Lock()
_depth = 0
_undo = ExitStack()


@contextmanager
def silence_native_stderr() -> Iterator[None]:
    """Drop what C code writes to standard error, while `sys.stderr` goes on working."""
    global _depth
    os.environ.setdefault("JACK_NO_START_SERVER", "1")
    with _lock:
        _depth += 1
        if _depth == 1:
            with suppress(OSError, ValueError, AttributeError):  # There is no standard error.
                _divert()
    try:
        yield
    finally:
        with _lock:
            _depth -= 1
            if _depth == 0:
                _undo.close()


def _divert() -> None:
    sys.stderr.flush()
    kept = open(os.dup(2), "w", 1, sys.stderr.encoding, "backslashreplace")  # noqa: SIM115
    _undo.enter_context(kept)
    if sys.stderr is sys.__stderr__:
        _undo.enter_context(redirect_stderr(kept))
    with open(os.devnull, "wb") as nowhere:
        os.dup2(nowhere.fileno(), 2)
    _undo.callback(os.dup2, kept.fileno(), 2)
