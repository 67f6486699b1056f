"""A control: a setting or an action with an address, and the values that it takes."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from lifemusic.errors import InputError
from lifemusic.piece.section import DEFAULT
from lifemusic.piece.settings import Number, Setting, Switch, Text, Whole
from lifemusic.studio.studio import Studio
from lifemusic.values import native, real

FLIP = object()
"""The value that toggles a switch."""
_LONGEST_TEXT = 256
_WORDS = {"on": True, "true": True, "1": True, "off": False, "false": False, "0": False}


class Share(NamedTuple):
    """A place among a control's positions, from 0 to 1."""

    share: float


def index_of(positions: Sequence[Any], value: Any) -> int | None:
    """Return the position of a value, or of a number the nearest."""
    if value in positions:
        return positions.index(value)
    if not isinstance(value, int | float):
        return None
    distances = [math.inf if each is None else abs(each - value) for each in positions]
    return distances.index(min(distances))


def is_on(value: Any) -> bool:
    """Read a switch as controllers send it: as a boolean, a number or a word."""
    value = native(value)
    value = _WORDS.get(value.strip().lower(), value) if isinstance(value, str) else value
    if isinstance(value, int) or (isinstance(value, float) and math.isfinite(value)):
        return value >= 0.5
    raise InputError(f"it takes 1 or 0, not {value!r:.40}")


@dataclass(frozen=True, eq=False)
class Control:
    address: str
    help: str
    put: Callable[[Studio, Any, object], object]
    """Takes the studio, a checked value and a gesture. Only the main thread calls it."""
    takes: Setting | None = None
    """Its kind of value. A button has none."""
    get: Callable[[Studio], Any] | None = None
    voice: int | None = None
    """The index of the voice that it belongs to."""
    is_action: bool = False
    """Whether every message counts, in order. For a setting, only the latest does."""
    queued: bool = True
    """Whether it waits behind a slow edit."""
    resets: bool = False
    """Whether it has a default to go back to."""
    choices: Callable[[Studio], Sequence[Any]] | None = None
    """Returns its choices, if they depend on the piece."""

    @property
    def is_switch(self) -> bool:
        return isinstance(self.takes, Switch)

    @property
    def is_button(self) -> bool:
        """Whether it is a button or a switch."""
        return self.takes is None or self.is_switch

    @property
    def is_nudge(self) -> bool:
        """Whether its value is an amount to change something by."""
        return self.takes is not None and self.get is None

    @property
    def pressed(self) -> Any:
        """The value of a bare press, for a button, a switch or a nudge."""
        return True if self.takes is None else FLIP if self.is_switch else self.takes.default

    def exists(self, studio: Studio) -> bool:
        return self.voice is None or self.voice < len(studio.document.piece.voices)

    def checked(self, value: Any) -> Any:
        """Return a value from outside in its usual form, or refuse it. Any thread may call this."""
        takes, value = self.takes, native(value)
        if isinstance(value, str) and len(value) > _LONGEST_TEXT:
            raise InputError(f"the text is over {_LONGEST_TEXT} characters long; shorten it")
        if takes and self.resets and (value is None or value == DEFAULT):
            return takes.default
        if takes is None or self.is_switch:
            return is_on(value)
        if isinstance(value, str):
            return takes.parse(value)
        if isinstance(value, float) and isinstance(takes, Whole | Text):
            value = round(real(value, takes.key))  # A fader sends fractions for everything.
        return takes.check(value)

    def positions(self, studio: Studio, span: tuple[float, float] | None = None) -> Sequence[Any]:
        """Return the values that a knob passes through, from left to right."""
        takes = self.takes
        if self.choices:
            return self.choices(studio)
        if takes is None or self.is_switch:
            return False, True
        if not isinstance(takes, Number) or (takes.choices and not span):
            return [*([None] if takes.unset else []), *takes.choices]
        first = max(takes.limit.low, -64)
        low, high, step = takes.slider or (first, min(first + 127, takes.limit.high), 1)
        low, high = span or (low, high)
        count = min(max(round(abs(high - low) / step), 1), 1000)
        values = (round(low + (high - low) * n / count, 6) for n in range(count + 1))
        return [round(each) if isinstance(takes, Whole) else each for each in values]

    def at(self, studio: Studio, share: float) -> Any:
        """Return the value for a fader's place."""
        if not (positions := self.positions(studio)):
            raise InputError("it has no range or choices for a fader; send it a value")
        return positions[round(share * (len(positions) - 1))]

    def share_of(self, studio: Studio, value: Any) -> float | None:
        """Return a fader's place for a value, if it has one."""
        index = index_of(positions := self.positions(studio), value)
        return None if index is None else index / max(len(positions) - 1, 1)

    @property
    def range_text(self) -> str:
        takes = self.takes
        if takes is None or self.is_switch:
            return "0 or 1" if takes else ""
        if isinstance(takes, Number):
            return f"{takes.limit.low:g} to {takes.limit.high:g}".replace("e+", "e")
        choices = list(map(str, takes.choices))
        return ", ".join(choices[:3]) + (", ..." if choices[3:] else "") or "text"
