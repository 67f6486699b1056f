"""The errors that a user can cause. Each message is one line: the cause, then the remedy."""

import difflib
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from os.path import commonprefix

from lifemusic.text import printable


class LifeMusicError(Exception):
    """The base class of every error that a user can cause."""

    def __str__(self) -> str:
        return printable(super().__str__())


class InputError(LifeMusicError, ValueError):
    """An argument or a file is wrong, or past a limit."""


class NoAudioError(LifeMusicError):
    """There is no audio device to play on."""


class LifeMusicWarning(UserWarning):
    """A warning that the result may not be what was meant, as when a file seems cut short."""


class Cancelled(Exception):
    """Raised from a progress callback to stop the work that called it."""


def suggestion(word: str, known: Iterable[str]) -> str:
    """Return ' (did you mean X?)' for the known word nearest to `word`, or '' if none is near."""
    words, word = list(known), word.lower()
    near = difflib.get_close_matches(word, words, cutoff=0.7)
    near.sort(key=lambda each: -len(commonprefix([word, each])))
    near = near or [each for each in words if len(word) > 2 and word in each]
    return f" (did you mean {near[0]}?)" if near else ""


def one_of(what: str, word: str, known: Iterable[str]) -> str:
    """Return `word` in the lower case that `known` uses, or refuse it and list the choices."""
    words = list(known)
    tidy = str(word).strip().lower().replace("_", "-").replace(" ", "-")
    if tidy not in words:
        raise InputError(
            f"unknown {what} {word!r}{suggestion(tidy, words)}; choose from {', '.join(words)}"
        )
    return tidy


@contextmanager
def within(place: str) -> Iterator[None]:
    """Prefix the message of any InputError in the block with where the mistake is."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def check_keys(table: object, known: Collection[str]) -> None:
    if not isinstance(table, Mapping):
        raise InputError(f"this must be a table of keys such as {next(iter(known))}")
    for key in map(str, table):
        if key not in known:
            raise InputError(
                f"unknown key {key[:40]!r}{suggestion(key, known)}; the keys are {', '.join(known)}"
            )
