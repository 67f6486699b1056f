"""Status messages and errors for the user."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from lifemusic.runtime import log

_WARNING_S = 5


class Notice(NamedTuple):
    text: str
    error: bool = False
    time_s: float = 0.0


class Notices:
    """The latest message, for a view to show. Any thread may use it."""

    def __init__(self, now: Callable[[], float], wake: Callable[[], object]) -> None:
        self._now, self._wake = now, wake
        self.latest, self._warning = Notice(""), ""

    def say(self, text: str, error: bool = False) -> None:
        warning, self._warning = self._warning, ""
        if warning and self.age_s < _WARNING_S:
            text = f"{text}; {warning}" if text else warning
        self.latest = Notice(text, error, self._now())
        self._wake()

    def warn(self, text: str) -> None:
        """Show a warning. If another message follows soon, both are shown."""
        self.say(text)
        self._warning = self.latest.text

    def report(self, error: BaseException) -> None:
        self.say(log.explained(error), error=True)

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Report an error in the block, and go on."""
        try:
            yield
        except Exception as error:
            self.report(error)

    @property
    def age_s(self) -> float:
        return self._now() - self.latest.time_s
