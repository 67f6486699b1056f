"""What a setting is. The settings themselves are the fields of `Voice` and `Piece`.

Each is declared once, with `setting`. Its checks, its flag, its row in the window's panel, its key
in a piece file and the shortcuts that it rules out all come from that declaration.
"""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, field, fields, replace
from enum import Flag, auto
from functools import cache
from typing import Any, TypeVar

from lifemusic import values
from lifemusic.errors import InputError
from lifemusic.limits import Limit

Default = TypeVar("Default")


class Effect(Flag):
    """What a setting does once it is off its default, for the code that takes shortcuts."""

    NONE = 0
    HISTORY = auto()
    """Notes depend on the tick or on earlier notes, so a jump plays through the way there."""
    BIRTHS = auto()
    """Notes depend on which cells are newborn, so the generation before is needed."""
    RESHAPES = auto()
    """The chords are not the strip's columns from left to right, so cells do not measure them."""
    STEERS = auto()
    """It adds cells or moves the strips, so the rule alone does not give later generations."""


@dataclass(frozen=True)
class Setting:
    """The declaration of a setting: its help, checks, flag and place in the panel."""

    help: str
    _: KW_ONLY
    effects: Effect = Effect.NONE
    flag: str | None = None
    """The name of its value as a flag, like "N" or "-d D"; "" for a switch, None for none."""
    page: str = ""
    """The page of the window's panel that shows it, if any does."""
    label: str = ""
    """Its name in the panel, where that is not its key."""
    panel_help: str = ""
    """Its tooltip, where `help` would not fit what the panel shows."""
    first: bool = False
    """Whether it heads its page."""
    choices: Iterable[Any] = ()
    """What the panel's menu offers."""
    unset: str = ""
    """What None is called, where the setting may be that."""
    inherited: str = ""
    """If None takes the first voice's value: what applies when that is None too."""
    since: int = 1
    """The first version of the piece file that has it."""
    newer: Mapping[int, str] = field(default_factory=dict, hash=False)
    """For a later version, a regular expression that finds the values that are new in it."""
    key: str = ""
    default: Any = None

    def check(self, value: Any) -> Any:
        """Return a value from a program or a file in its usual form, or refuse it."""
        raise NotImplementedError

    def parse(self, text: str) -> Any:
        """Return a value that was typed, or refuse it."""
        return self.check(text)


@dataclass(frozen=True)
class Switch(Setting):
    def check(self, value: Any) -> bool:
        return values.switch(value, self.key)


@dataclass(frozen=True)
class Number(Setting):
    limit: Limit
    _: KW_ONLY
    slider: tuple[float, float, float] | None = None
    """The lowest and highest of the usual values, and the step between them."""
    shown_plus: int = 0
    """What the panel adds to it, as musicians count from 1."""

    def check(self, value: Any) -> float:
        return self.limit.check(values.real(value, self.key))

    def parse(self, text: str) -> float:
        return self.check(values.parse_real(text))


@dataclass(frozen=True)
class Whole(Number):
    def check(self, value: Any) -> int:
        return self.limit.check(values.strictly_whole(value, self.key))

    def parse(self, text: str) -> int:
        return self.check(values.parse_whole(text))


@dataclass(frozen=True)
class Text(Setting):
    read: Callable[[str], object] = str
    """Returns the value that the text stands for, whose `str` is the usual spelling."""
    _: KW_ONLY
    other: str = ""
    """What may be typed besides the choices."""
    understood: Callable[[str], str] | None = None
    """Says how text would be read, for the window to show as it is typed."""
    numeric: type | tuple[type, ...] = ()
    """The type of number, or of list of numbers, that may stand for the text."""

    def check(self, value: Any) -> str:
        value = values.native(value)
        if isinstance(value, self.numeric) and not isinstance(value, bool):
            value = ",".join(map(str, value)) if isinstance(value, Iterable) else str(value)
        if not isinstance(value, str):
            raise InputError(f"{self.key} must be text in quotes, not {value!r:.40}")
        return str(self.read(value))


def setting(default: Default, declared: Setting) -> Default:
    """Return the dataclass field that holds a setting."""
    return field(default=default, metadata={"setting": declared})


@cache
def settings_of(owner: Any) -> dict[str, Setting]:
    """Return the table of a class's settings, by key."""
    return {
        each.name: replace(each.metadata["setting"], key=each.name, default=each.default)
        for each in fields(owner)
        if "setting" in each.metadata
    }


def _table(owner: Any) -> dict[str, Setting]:
    return settings_of(owner.__class__)


def check_all(owner: object) -> None:
    """Put each setting of a frozen dataclass in its usual form."""
    for key, declared in _table(owner).items():
        value = getattr(owner, key)
        if value is not None or declared.default is not None:
            object.__setattr__(owner, key, declared.check(value))


def changed(owner: object) -> dict[str, Any]:
    """Return the settings that are off their defaults."""
    table = _table(owner)
    return {key: getattr(owner, key) for key in table if getattr(owner, key) != table[key].default}


def version_needed(owner: object, given: Mapping[str, Any]) -> int:
    """Return the lowest version of the piece file that can hold some of a class's settings."""
    versions = [1]
    for key, value in given.items():
        declared = settings_of(owner)[key]
        versions += [declared.since]
        versions += [n for n, new in declared.newer.items() if re.search(new, str(value))]
    return max(versions)


def has(effect: Effect, *owners: object) -> bool:
    """Return whether any of some voices or pieces uses a setting that has all of these effects."""
    return any(
        effect in declared.effects and getattr(owner, key) not in (declared.default, "")
        for owner in owners
        for key, declared in _table(owner).items()
    )
