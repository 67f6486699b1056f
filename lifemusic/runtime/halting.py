"""Hooks that run before the process is suspended, or exits without unwinding."""

import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from typing import Generic, TypeVar

Hook = TypeVar("Hook")


class Hooks(Generic[Hook]):
    """An ordered set of callbacks. It takes no lock, so any thread or signal handler may use it."""

    def __init__(self) -> None:
        self._hooks: dict[Hook, None] = {}

    def add(self, hook: Hook) -> None:
        self._hooks[hook] = None

    def discard(self, hook: Hook) -> None:
        self._hooks.pop(hook, None)

    @contextmanager
    def holding(self, hook: Hook) -> Iterator[None]:
        self.add(hook)
        try:
            yield
        finally:
            self.discard(hook)

    def __iter__(self) -> Iterator[Hook]:
        return iter(self._hooks.copy())


pauses = Hooks[Callable[[], AbstractContextManager[object]]]()
"""Context managers that release notes or the terminal on entry, and take them back on exit."""
rescues = Hooks[Callable[[], object]]()
"""Functions that save work when the process must exit without running `finally` blocks."""


@contextmanager
def paused() -> Iterator[None]:
    """Enter every pause hook for the length of the block."""
    with ExitStack() as stack:
        for pause in pauses:
            with suppress(Exception):
                stack.enter_context(pause())
        yield


def rescue() -> None:
    """Run every rescue hook."""
    for each in rescues:
        with suppress(Exception):
            each()


def pause_for_good(timeout_s: float) -> None:
    """Enter every pause hook and never leave it, as the process is about to exit."""
    done = threading.Event()

    def hold() -> None:
        with paused():
            done.set()
            threading.Event().wait()

    if list(pauses):
        threading.Thread(target=hold, name="halting", daemon=True).start()
        done.wait(timeout_s)
