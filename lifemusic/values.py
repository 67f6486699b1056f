"""Parsing of typed numbers, and type checks of the values that programs and files pass."""

import math
import numbers
import operator
import re
import threading
from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import Any, TypeVar

from lifemusic.errors import InputError

Value = TypeVar("Value")

_TOO_LARGE = 10**40


def parse_whole(text: str) -> int:
    """Read 1000000, 1_000_000, 1,000,000, 1e6, 10^6 or 2^20, exactly."""
    tidy = text.strip().lower().replace("_", "").replace("**", "^").replace("−", "-")
    if re.fullmatch(r"[-+]?[0-9]{1,3}(,[0-9]{3})+", tidy):
        tidy = tidy.replace(",", "")
    if power := re.fullmatch(r"([0-9]{1,40})\^([0-9]{1,40})", tidy):
        return min(int(power[1]) ** min(int(power[2]), 200), _TOO_LARGE)
    if match := re.fullmatch(r"([-+]?[0-9]{1,60}(?:\.[0-9]{1,60})?)(?:e\+?([0-9]{1,40}))?", tidy):
        value = Fraction(match[1]) * 10 ** min(int(match[2] or 0), 200)
        if value.denominator == 1:
            return max(min(int(value), _TOO_LARGE), -_TOO_LARGE)
    raise InputError(f'{text[:40]!r} is not a whole number; write it like 1000, 1e6 or "2^20"')


def parse_real(text: str) -> float:
    """Read 0.5, or 50%."""
    try:
        value = float(text.strip().removesuffix("%")) / (100 if text.strip().endswith("%") else 1)
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise InputError(f"{text[:40]!r} is not a number; write it like 120 or 0.5")
    return value


def parse_point(text: str) -> tuple[int, int]:
    parts = text.strip().strip("()").split(",")
    if len(parts) != 2:
        raise InputError(f"{text[:40]!r} is not a place; write x and y like 3,-2")
    return parse_whole(parts[0]), parse_whole(parts[1])


def native(value: Any) -> Any:
    """Return a NumPy number, boolean or array as Python's own, and anything else as it is."""
    is_numpy = type(value).__module__ == "numpy" and hasattr(value, "tolist")
    return value.tolist() if is_numpy else value


def pair(value: Any, what: str) -> tuple[int, int]:
    value = native(value)
    if not isinstance(value, list | tuple) or len(value) != 2:
        raise InputError(f"{what} must be two numbers, such as [40, 15]")
    return strictly_whole(value[0], what), strictly_whole(value[1], what)


def whole(value: Any, what: str) -> int:
    """Return an integer of any kind as a Python int, and a float only if it is whole."""
    value = native(value)
    if isinstance(value, float) and value.is_integer():
        return int(value)
    try:
        return operator.index(value)
    except TypeError:
        raise InputError(f"{what} must be a whole number, not {value!r:.40}") from None


def strictly_whole(value: Any, what: str) -> int:
    """Return what `whole` does, but refuse true and false, which are for switches."""
    if isinstance(native(value), bool):
        raise InputError(f"{what} must be a whole number, not {str(value).lower()}")
    return whole(value, what)


def real(value: Any, what: str) -> float:
    is_number = isinstance(value, numbers.Real) and not isinstance(value, bool)
    if not (is_number and -1e30 <= value < 1e30):
        raise InputError(f"{what} must be a number, not {value!r:.40}")
    return float(value)


def seconds(timeout: Any) -> float | None:
    """Return a timeout in seconds. None means no limit, as does one too long for the system."""
    timeout = native(timeout)
    if timeout is None or (isinstance(timeout, int | float) and timeout > threading.TIMEOUT_MAX):
        return None
    return real(int(timeout) if isinstance(timeout, bool) else timeout, "the timeout")


def switch(value: Any, what: str) -> bool:
    value = native(value)
    if not isinstance(value, bool):
        raise InputError(f"{what} must be true or false, not {value!r:.40}")
    return value


class FrozenMap(Mapping[str, Value]):
    """A mapping that cannot change, so that a frozen dataclass that holds it can be hashed."""

    def __init__(self, items: Mapping[str, Value] | None = None) -> None:
        self._items = dict(items or {})

    def __getitem__(self, key: str) -> Value:
        return self._items[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._items)

    def __len__(self) -> int:
        return len(self._items)

    def __or__(self, other: Mapping[str, Value]) -> dict[str, Value]:
        return {**self, **other}

    def __hash__(self) -> int:
        return hash(frozenset(self._items))

    def __repr__(self) -> str:
        return repr(self._items)
