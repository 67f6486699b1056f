"""Hooks that run before the process is suspended, or exits without unwinding."""

import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from typing import Any

# Hooks run in the order that they were added. Each is kept under its owner, and with no lock, so
# that any thread or signal handler may use them.
pauses: dict[object, Callable[[], AbstractContextManager[object]]] = {}
"""Context managers that release notes or the terminal on entry, and take them back on exit."""
rescues: dict[object, Callable[[], object]] = {}
"""Functions that save work when the process must exit without running `finally` blocks."""


@contextmanager
def holding(hooks: dict[object, Any], hook: object) -> Iterator[None]:
    """Keep a hook among some for the length of the block."""
    hooks[hook] = hook
    try:
        yield
    finally:
        del hooks[hook]


@contextmanager
def paused() -> Iterator[None]:
    """Enter every pause hook for the length of the block."""
    with ExitStack() as stack:
        for pause in list(pauses.values()):
            with suppress(Exception):
                stack.enter_context(pause())
        yield


def rescue() -> None:
    """Run every rescue hook."""
    for each in list(rescues.values()):
        with suppress(Exception):
            each()


def pause_for_good(timeout_s: float) -> None:
    """Enter every pause hook and never leave it, as the process is about to exit."""
    done = threading.Event()

    def hold() -> None:
        with paused():
            done.set()
            threading.Event().wait()

    if pauses:
        threading.Thread(target=hold, name="halting", daemon=True).start()
        done.wait(timeout_s)
