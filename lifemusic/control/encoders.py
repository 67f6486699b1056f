"""Endless encoders: reading their steps, and telling them from other knobs by what they send."""

from collections.abc import Sequence
from itertools import pairwise

from lifemusic.control.map_file import ABSOLUTE

# An encoder that is turned fast sends several steps at once, so each value is the start of a range.
_NEAR_1, _NEAR_63, _NEAR_65, _NEAR_127 = range(1, 16), range(49, 64), range(65, 80), range(113, 128)
_RANGES = (_NEAR_1, _NEAR_63, _NEAR_65, _NEAR_127)


def steps(mode: str, value: int) -> int:
    """Return the signed number of clicks that a CC value stands for."""
    if mode == "65/63":
        return value - 64
    if value < 64:
        return value
    return value - 128 if mode == "1/127" else 64 - value


def could_send(value: int) -> bool:
    """Whether some kind of encoder sends this value."""
    return value in (0, 64) or any(value in each for each in _RANGES)


def mode_of(values: Sequence[int]) -> str:
    """Guess a knob's mode from its values. An absolute one never repeats a value, or leaps."""
    near_1, near_63, near_65, near_127 = (any(v in each for v in values) for each in _RANGES)
    repeats = any(a == b and a not in (0, 64) for a, b in pairwise(values))
    leaps = (near_1 and (near_65 or near_127)) or {63, 65} == set(values)
    if not (all(map(could_send, values)) and (repeats or leaps)):
        return ABSOLUTE
    if near_1 and near_65:
        return "1/65"
    return "65/63" if near_63 or near_65 else "1/127"


def is_really_1_65(mode: str, value: int) -> bool:
    """Whether a value shows that an encoder, learnt from one direction, is of the 1/65 kind."""
    return (mode == "1/127" and value in _NEAR_65) or (mode == "65/63" and value in _NEAR_1)
