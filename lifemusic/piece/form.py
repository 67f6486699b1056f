"""A song's form: the order of its sections, as in `intro A*2 B A' (A B)*2 end`.

A name with spaces stands in double quotes.
"""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from lifemusic import limits
from lifemusic.errors import InputError

_NAME = r"\w[\w.-]{0,39}"
_SPACED_NAME = r"\w(?:[\w. -]{0,38}[\w.-])?"
_PRIMES = str.maketrans({"\u2019": "'", "\u2032": "'", "\u2033": "''", "×": "*"})
_TOKEN = re.compile(
    rf"\*\s*([0-9]{{1,9}})|({_NAME}|\"{_SPACED_NAME}\")('{{0,99}})(?![\w.'-])|([()])|([^\s,|]\S*)"
)


class Entry(NamedTuple):
    """One place in a form. Each prime plays the section's generations one later."""

    name: str
    primes: int = 0

    def __str__(self) -> str:
        return self.name + "'" * self.primes


def check_name(name: object) -> str:
    if not isinstance(name, str) or not re.fullmatch(_SPACED_NAME, name) or "  " in name:
        raise InputError(
            f"{name!r:.50} cannot name a section; use up to 40 letters, digits and -, like verse-2"
        )
    return name


@lru_cache(64)
def entries(form: str) -> tuple[Entry, ...]:
    """Return a form with its repeats written out."""
    found: list[Entry] = []
    opened: list[int] = []
    last: int | None = None  # Where what a * would repeat begins.
    for match in _TOKEN.finditer(form.translate(_PRIMES)):
        times, name, primes, bracket, _ = match.groups()
        if name:
            last = len(found)
            found.append(Entry(name.strip('"'), len(primes)))
        elif bracket == "(":
            opened.append(len(found))
            last = None
        elif bracket and opened:
            last = opened.pop()
        elif times and int(times) and last is not None:
            limits.FORM.check(last + (len(found) - last) * int(times))
            found[last:], last = found[last:] * int(times), None
        else:
            raise InputError(
                f"the form cannot hold {match[0][:40]!r} there; write it like A*2 B A'"
            )
        limits.FORM.check(len(found))
    if opened:
        raise InputError("the form has a ( that is never closed; write a repeat like (A B)*2")
    return tuple(found)


def spelled(places: Iterable[Entry]) -> str:
    return " ".join(str(Entry(f'"{name}"' if " " in name else name, n)) for name, n in places)


def tidied(form: str) -> str:
    return " ".join(form.translate(_PRIMES).split()) if entries(form) else ""
