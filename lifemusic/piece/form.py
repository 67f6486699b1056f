"""A song's form: the order of its sections, as in `intro A*2 B A' (A B)*2 end`.

A name with spaces stands in double quotes.
"""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from lifemusic import limits
from lifemusic.errors import InputError
from lifemusic.text import normalised

_LONGEST_NAME = 40
_IN_WORDS = "_.- \u200c\u200d\u00b7\u05be\u05f3\u05f4\u0f0b\u30fb"
"""What a name may hold besides letters, marks and digits. Some scripts need joiners or dots."""
_NAME = r"\w(?:[\w.-]|[^\x00-\x7f])*+"
_SIGNS = str.maketrans(
    {"\u2019": "'", "\u2032": "'", "\u2033": "''", "×": "*", "\u201c": '"', "\u201d": '"'}
)
_TOKEN = re.compile(
    rf"\*\s*([0-9]{{1,9}})|({_NAME}|\"[^\"]++\")('{{0,99}})(?![\w.'-])|([()])|([^\s,|]\S*)"
)


class Entry(NamedTuple):
    """One place in a form. Each prime plays the section's generations one later."""

    name: str
    primes: int = 0

    def __str__(self) -> str:
        return self.name + "'" * self.primes


def check_name(name: object) -> str:
    """Return a section's name in its usual spelling, or refuse it."""
    usual = normalised(name) if isinstance(name, str) else ""
    letters = [each for each in usual if each not in _IN_WORDS]
    is_word = all(unicodedata.category(each)[0] in "LMN" for each in letters)
    if not (is_word and re.match(r"\w", usual) and len(usual) <= _LONGEST_NAME):
        raise InputError(
            f"{name!r:.50} cannot name a section; use up to 40 letters, digits and -, like verse-2"
        )
    return usual


@lru_cache(64)
def entries(form: str) -> tuple[Entry, ...]:
    """Return a form with its repeats written out."""
    found: list[Entry] = []
    opened: list[int] = []
    last: int | None = None  # Where what a * would repeat begins.
    for match in _TOKEN.finditer(_plain(form)):
        times, name, primes, bracket, _ = match.groups()
        if name:
            last = len(found)
            found.append(Entry(check_name(name.strip('"')), len(primes)))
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
    if not found and normalised(form):
        raise InputError(f"the form {form[:40]!r} names no section; write it like A*2 B A'")
    return tuple(found)


def _plain(form: str) -> str:
    return normalised(form).translate(_SIGNS)


def spelled(places: Iterable[Entry]) -> str:
    return " ".join(str(Entry(f'"{name}"' if " " in name else name, n)) for name, n in places)


def tidied(form: str) -> str:
    return _plain(form) if entries(form) else ""
