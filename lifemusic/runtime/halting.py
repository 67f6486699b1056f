"""What must be done before the process stands still, or ends without unwinding."""

import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from typing import Generic, TypeVar

Hook = TypeVar("Hook")


class Hooks(Generic[Hook]):
    """Any thread may use it, and so may a signal handler: it takes no lock."""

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
"""Each lets go of something, such as notes or the terminal, and takes it back on the way out."""
rescues = Hooks[Callable[[], object]]()
"""Each saves what would be lost if its `finally` block never ran."""


@contextmanager
def paused() -> Iterator[None]:
    with ExitStack() as stack:
        for pause in pauses:
            with suppress(Exception):
                stack.enter_context(pause())
        yield


def rescue() -> None:
    for each in rescues:
        with suppress(Exception):
            each()


def pause_for_good(timeout_s: float) -> None:
    """Let go of everything, as the process is about to end."""
    done = threading.Event()

    def hold() -> None:
        with paused():
            done.set()
            threading.Event().wait()

    if list(pauses):
        threading.Thread(target=hold, name="halting", daemon=True).start()
        done.wait(timeout_s)
