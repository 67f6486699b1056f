"""One mapped knob, endless encoder or pad: from the values that it sends to its control's."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from lifemusic.control.map_file import ABSOLUTE, ENCODERS, TOGGLE, Assignment
from lifemusic.control.requests import Change
from lifemusic.piece.settings import Number
from lifemusic.studio.studio import Studio

# An encoder that is turned fast sends several steps at once, so each value is the start of a range.
_NEAR_1, _NEAR_63, _NEAR_65, _NEAR_127 = range(1, 16), range(49, 64), range(65, 80), range(113, 128)
_RANGES = (_NEAR_1, _NEAR_63, _NEAR_65, _NEAR_127)

_MOVING_S = 0.5
_NEAR = 1.5  # Of a knob's 127 steps.


def _clicks(mode: str, value: int) -> int:
    """Return the signed number of clicks that a CC value stands for."""
    if mode == "65/63":
        return value - 64
    if value < 64:
        return value
    return value - 128 if mode == "1/127" else 64 - value


def encoder_could_send(value: int) -> bool:
    """Whether some kind of encoder sends this value."""
    return value in (0, 64) or any(value in each for each in _RANGES)


def mode_of(values: Sequence[int]) -> str:
    """Guess a knob's mode from its values. An absolute one never repeats a value, or leaps."""
    near_1, near_63, near_65, near_127 = (any(v in each for v in values) for each in _RANGES)
    repeats = any(a == b and a not in (0, 64) for a, b in pairwise(values))
    leaps = (near_1 and (near_65 or near_127)) or {63, 65} == set(values)
    if not (all(map(encoder_could_send, values)) and (repeats or leaps)):
        return ABSOLUTE
    if near_1 and near_65:
        return "1/65"
    return "65/63" if near_63 or near_65 else "1/127"


def is_really_1_65(mode: str, value: int) -> bool:
    """Whether a value shows that an encoder, learnt from one direction, is of the 1/65 kind."""
    return (mode == "1/127" and value in _NEAR_65) or (mode == "65/63" and value in _NEAR_1)


def _index(positions: Sequence[Any], value: Any) -> int | None:
    """Return the position of a value, or of a number the nearest."""
    if value in positions:
        return positions.index(value)
    if not isinstance(value, int | float):
        return None
    distances = [math.inf if each is None else abs(each - value) for each in positions]
    return distances.index(min(distances))


class Knob:
    """An assignment with its state: the last value received and sent, and its pick-up."""

    def __init__(self, assignment: Assignment, last: int | None = None) -> None:
        self.assignment, self._last = assignment, last
        self._control, self._fixed = assignment.target
        self.wanted: int | None = None
        """The position, from 0 to 127, at which it will pick up. None once it has."""
        self._sent: Any = None
        self._sent_s = -math.inf

    def moved(self, studio: Studio, values: list[int]) -> list[Change]:
        """Return the changes for the values that have come since the last call."""
        control, fixed, mode = self._control, self._fixed, self.assignment.mode
        is_cc = self.assignment.source.kind == "cc"
        if self.assignment.is_turned:
            changes = self._turned(studio, values)
        elif mode in ENCODERS and control.is_nudge:
            steps = sum(_clicks(mode, value) for value in values)
            assert isinstance(control.takes, Number)
            amount = control.takes.limit.clamp(steps * (fixed or control.takes.default))
            changes = [amount] if amount else []
        elif control.is_switch and is_cc and mode != TOGGLE and fixed is None:
            changes = [values[-1] >= 64]
        else:
            changes = [each for value in self._presses(values) for each in self._hit(studio, value)]
        self._last = values[-1]
        return [Change(control, each) for each in changes]

    def _presses(self, values: list[int]) -> list[int]:
        if self.assignment.source.kind != "cc":
            return values
        before = [self._last or 0, *values]  # Some buttons send 127 each time, and no release.
        return [
            v for v, last in zip(values, before, strict=False) if last < 64 <= v or last == v == 127
        ]

    def _hit(self, studio: Studio, velocity: int) -> list[Any]:
        control, fixed = self._control, self._fixed
        if fixed is not None:
            return [fixed]
        if control.is_button or control.is_nudge:
            return [control.pressed]
        if not (positions := control.positions(studio, self.assignment.span)):
            return []
        if isinstance(control.takes, Number) and control.takes.slider:
            return self._send(studio, positions[round(velocity * (len(positions) - 1) / 127)])
        index = _index(positions, self._value(studio))
        return self._send(studio, positions[0 if index is None else (index + 1) % len(positions)])

    def _value(self, studio: Studio) -> Any:
        """Return the control's value, or the one last sent while that may still be waiting."""
        control = self._control
        kind = {"/section": "launch"}.get(control.address, control.address[1:])
        waits = self._sent_s > -math.inf and studio.launcher.is_waiting(kind)
        now_s = studio.inbox.idle_s if control.queued else studio.now()
        if waits or now_s < self._sent_s + _MOVING_S or not control.get:
            return self._sent
        value = control.get(studio)
        inherited = control.takes and control.takes.inherited
        return inherited if value is None and inherited else value

    def _send(self, studio: Studio, value: Any) -> list[Any]:
        self._sent, self._sent_s = value, studio.now()
        return [value]

    def _turned(self, studio: Studio, values: list[int]) -> list[Any]:
        if not (positions := self._control.positions(studio, self.assignment.span)):
            return []
        now = self._value(studio)
        if self.assignment.mode in ENCODERS:
            steps = sum(_clicks(self.assignment.mode, value) for value in values)
            value = self._stepped(now, steps, positions)
        elif self._picks_up(now, values, positions):
            value = positions[round(values[-1] * (len(positions) - 1) / 127)]
        else:
            return []
        changes = self._send(studio, value)
        return [] if value == now else changes

    def _stepped(self, now: Any, steps: int, positions: Sequence[Any]) -> Any:
        """Return the value some clicks away. With no range, it may pass the slider's ends."""
        takes, span = self._control.takes, self.assignment.span
        if isinstance(takes, Number) and takes.slider and not span and now is not None:
            return takes.check(takes.limit.clamp(round(float(now + steps * takes.slider[2]), 6)))
        return positions[min(max((_index(positions, now) or 0) + steps, 0), len(positions) - 1)]

    def _picks_up(self, now: Any, values: list[int], positions: Sequence[Any]) -> bool:
        """Whether the knob has reached its control's value. Until then it is ignored."""
        index, last = _index(positions, now), len(positions) - 1
        self.wanted = None
        if index is None or not last or (self._sent_s > -math.inf and now == self._sent):
            return True
        passed = values if self._last is None else [self._last, *values]
        place, reach = 127 * index / last, max(_NEAR, 127 / last / 2)
        if not min(passed) - reach <= place <= max(passed) + reach:
            self.wanted, self._sent_s = round(place), -math.inf
        return self.wanted is None
