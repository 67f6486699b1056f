"""Endless encoders: what each kind sends for a click, and telling them from ordinary knobs."""

from collections.abc import Callable, Sequence
from itertools import pairwise

_RESTS = (0, 16, 64)  # Some send one of these between clicks.

ENCODERS: dict[str, Callable[[int], int]] = {
    "1/127": lambda value: value if value < 64 else value - 128,
    "65/63": lambda value: value - 64,
    "1/65": lambda value: value if value < 64 else 64 - value,
    "17/15": lambda value: value - 16,
    "127/0": lambda value: 1 if value else -1,
    "127/1": lambda value: -value if value < 64 else 128 - value,
    "63/65": lambda value: 64 - value,
    "65/1": lambda value: -value if value < 64 else value - 64,
}
"""The clicks that a value stands for, by what is sent for one up and one down."""

# One that is turned fast sends several clicks at once. The other kinds differ only in direction.
_SENT = {
    "1/127": {*range(1, 16), *range(113, 128)},
    "65/63": {*range(49, 80)} - {64},
    "1/65": {*range(1, 16), *range(65, 80)},
    "17/15": {*range(9, 24)} - {16},
    "127/0": {0, 127},
}


def clicks(mode: str, values: Sequence[float]) -> int:
    """Return how far some values turn an encoder, upwards."""
    rests = (64,) if mode == "127/0" else (0, 64)
    return sum(ENCODERS[mode](round(value)) for value in values if value not in rests)


def could_send(values: Sequence[float]) -> bool:
    """Whether some kind of encoder sends all these values."""
    return any(set(values) <= sent | {*_RESTS} for sent in _SENT.values())


def _kind_of(values: Sequence[float]) -> str | None:
    """Return the kind that sends these values, and if several do, with the fewest clicks."""
    kinds = [kind for kind, sent in _SENT.items() if set(values) <= sent]
    return min(kinds, key=lambda kind: sum(abs(clicks(kind, [v])) for v in values), default=None)


def _without_rests(values: Sequence[float]) -> list[float]:
    """Leave out every other value, if those are all the same rest."""
    for first in (0, 1):
        rests, others = {*values[first::2]}, list(values[1 - first :: 2])
        is_rest = len(rests) == 1 and rests < {*_RESTS} and not {*rests, 64} & {*others}
        if is_rest and others[1:]:
            return list(values) if {*values} == {0, 127} else others
    return list(values)


def guessed(values: Sequence[float]) -> str | None:
    """Return the kind of encoder, or None for a knob, which seldom repeats a value or leaps."""
    sent = _without_rests(values)
    if {*sent} == {0}:  # A knob at its end may send that again.
        return "127/0" if sent[2:] else None
    is_odd = any(a == b or abs(a - b) > 32 for a, b in pairwise(sent))
    # A knob that goes 63, 64, 65 has not come back to rest.
    is_both_ways = {*sent} in ({63, 65}, {15, 17}) and (sent == values or values[-1] in _RESTS)
    kind = _kind_of(sent) if is_odd or is_both_ways else None
    # A fader's sweep may repeat a value. An encoder that speeds up starts with one click.
    is_sweep = len({*sent}) > 3 and sorted(sent) in (sent, sent[::-1])
    return None if kind and is_sweep and abs(clicks(kind, sent[:1])) > 1 else kind


def is_ambiguous(values: Sequence[float]) -> bool:
    """Whether an encoder has sent only 127, which is down for one kind and up for another."""
    return {*values} - {64} == {127} and values.count(127) > 1


def corrected(mode: str, taught: Sequence[float], values: Sequence[float]) -> str:
    """Return an encoder's kind, after values from a direction that it was not taught."""
    sent = _without_rests(taught)
    rests = {*taught} - {*sent}
    new = [value for value in values if value not in rests]
    if {*new} <= _SENT[mode]:
        return mode
    both = [*sent, *new]
    return _kind_of(both) or _kind_of([each for each in both if each not in _RESTS]) or mode
