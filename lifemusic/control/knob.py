"""One mapped knob, endless encoder or pad: from the values that it sends to its control's."""

import math
from collections.abc import Sequence
from typing import Any

from lifemusic.control.control import index_of
from lifemusic.control.encoders import ENCODERS, clicks
from lifemusic.control.map_file import TOGGLE, Assignment
from lifemusic.control.requests import Change
from lifemusic.piece.settings import Number
from lifemusic.studio.studio import Studio

_MOVING_S = 0.5
_NEAR = 1.5  # Of a knob's 127 steps.


class Knob:
    """An assignment with its state: the last value received and sent, and its pick-up."""

    def __init__(self, assignment: Assignment, last: float | None = None) -> None:
        self.assignment, self._last = assignment, last
        self._control, self._fixed = assignment.target
        self.wanted: int | None = None
        """The position, from 0 to 127, at which it will pick up. None once it has."""
        self._sent: Any = None
        self._sent_s = -math.inf

    def moved(self, studio: Studio, values: list[float]) -> list[Change]:
        """Return the changes for the values that have come since the last call."""
        control, fixed, mode = self._control, self._fixed, self.assignment.mode
        is_pad = self.assignment.source.is_pad
        if self.assignment.is_turned:
            changes = self._turned(studio, values)
        elif mode in ENCODERS and control.is_nudge:
            steps = clicks(mode, values)
            assert isinstance(control.takes, Number)
            amount = control.takes.limit.clamp(steps * (fixed or control.takes.default))
            changes = [amount] if amount else []
        elif control.is_switch and not is_pad and mode != TOGGLE and fixed is None:
            changes = [values[-1] >= 64]
        else:
            changes = [each for value in self._presses(values) for each in self._hit(studio, value)]
        self._last = values[-1]
        return [Change(control, each) for each in changes]

    def _presses(self, values: list[float]) -> list[float]:
        if self.assignment.source.is_pad:
            return values
        before = [self._last or 0, *values]  # Some buttons send 127 each time, and no release.
        return [
            v for v, last in zip(values, before, strict=False) if last < 64 <= v or last == v == 127
        ]

    def _hit(self, studio: Studio, velocity: float) -> list[Any]:
        control, fixed = self._control, self._fixed
        if fixed is not None:
            return [fixed]
        if control.is_button or control.is_nudge:
            return [control.pressed]
        if not (positions := control.positions(studio, self.assignment.span)):
            return []
        if isinstance(control.takes, Number) and control.takes.slider:
            return self._send(studio, positions[round(velocity * (len(positions) - 1) / 127)])
        index = index_of(positions, self._value(studio))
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

    def _turned(self, studio: Studio, values: list[float]) -> list[Any]:
        if not (positions := self._control.positions(studio, self.assignment.span)):
            return []
        now = self._value(studio)
        if self.assignment.mode in ENCODERS:
            steps = clicks(self.assignment.mode, values)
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
        return positions[min(max((index_of(positions, now) or 0) + steps, 0), len(positions) - 1)]

    def _picks_up(self, now: Any, values: list[float], positions: Sequence[Any]) -> bool:
        """Whether the knob has reached its control's value. Until then it is ignored."""
        index, last = index_of(positions, now), len(positions) - 1
        self.wanted = None
        if index is None or not last or (self._sent_s > -math.inf and now == self._sent):
            return True
        passed = values if self._last is None else [self._last, *values]
        place, reach = 127 * index / last, max(_NEAR, 127 / last / 2)
        if not min(passed) - reach <= place <= max(passed) + reach:
            self.wanted, self._sent_s = round(place), -math.inf
        return self.wanted is None
