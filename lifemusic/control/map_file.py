"""The MIDI map: which knob or pad reaches which address, and its TOML file."""

import os
import re
import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import platformdirs

from lifemusic.control import addresses
from lifemusic.control.control import Control
from lifemusic.control.encoders import ENCODERS
from lifemusic.control.sources import KINDS, Source
from lifemusic.errors import InputError, check_keys, one_of, within
from lifemusic.formats import files, toml_text
from lifemusic.limits import Limit
from lifemusic.piece.settings import Number
from lifemusic.text import decoded
from lifemusic.values import whole

ABSOLUTE, TOGGLE = "absolute", "toggle"
MODES = (ABSOLUTE, TOGGLE, *ENCODERS)
_KEYS = ("address", *KINDS, "channel", "mode", "range", "value")
_HEADING = "# lifemusic's knobs and pads. `lifemusic controls` lists the addresses.\n"


class Target(NamedTuple):
    """The control that a knob or pad reaches."""

    control: Control
    value: Any = None
    """The one value that a pad sets, such as a style's name."""

    def __str__(self) -> str:
        return self.control.address + ("" if self.value is None else f" {self.value}")


def target_of(action: str, value: Any = None) -> Target | None:
    """Return the control that does the same as an action with a value, if there is one."""
    if action in ("toggle_mute", "toggle_solo"):
        return Target(addresses.find(f"/voice/{value + 1}/{action.removeprefix('toggle_')}"))
    control = addresses.OF_ACTION.get(action)
    return Target(control, value) if control else None


class Assignment(NamedTuple):
    """One entry of the map."""

    source: Source
    target: Target
    mode: str = ABSOLUTE
    span: tuple[float, float] | None = None
    """The values at a knob's left and right ends, where they are not the usual ones."""

    @property
    def is_turned(self) -> bool:
        """Whether it is a knob that goes through a control's values."""
        control, value = self.target
        has_values = control.get is not None and not control.is_button and value is None
        return has_values and not self.source.is_pad and self.mode != TOGGLE


@dataclass
class KnobMap:
    assignments: list[Assignment] = field(default_factory=list)
    path: Path | None = None
    """The file that MIDI learn saves to, if any."""
    problem: str = ""
    """Why the remembered file is not in use."""


def remembered() -> KnobMap:
    """Return the user's own map. An unreadable one gives an empty map that is never saved."""
    try:
        return load(platformdirs.user_config_path("lifemusic", appauthor=False) / "map.toml")
    except InputError as error:
        return KnobMap(problem=str(error))


def load(path: Path, must_exist: bool = False) -> KnobMap:
    if not (must_exist or os.path.exists(path)):
        return KnobMap([], path)
    with within(str(path)):
        try:
            table = toml_text.parsed(_plain(files.read_bytes(path)))
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            raise InputError(f"this is not TOML ({error}); mend it or delete it") from None
        check_keys(table, ["control"])
        if not isinstance(entries := table.get("control", []), list):
            raise InputError("start each knob or pad with [[control]], in double brackets")
        assignments = []
        for number, entry in enumerate(entries, 1):
            with within(f"control {number}"):
                assignments.append(_assignment(entry))
        return KnobMap(assignments, path)


def _plain(data: bytes) -> bytes:
    """Return a file with plain spaces and line ends, whatever pasting or an editor left in it."""
    try:
        lines = files.plain_text(data).split(b"\n")
    except InputError:
        raise InputError("this is not a text file; save the map as plain text") from None
    return "\n".join(re.sub(r"\s", " ", decoded(line)) for line in lines).encode()


def _assignment(entry: Any) -> Assignment:
    check_keys(entry, _KEYS)
    kinds = [kind for kind in KINDS if kind in entry]
    if len(kinds) != 1 or "address" not in entry:
        raise InputError(f"give an address, and one of {', '.join(KINDS)}")
    if entry["address"] == addresses.CELL:
        raise InputError("a knob or a pad cannot reach /cell; use OSC")
    control = addresses.of_fader(entry["address"]) or addresses.find(entry["address"])
    kind, channel = kinds[0], entry.get("channel")
    if channel is not None:
        channel = Limit("the channel", 1, 16).check(whole(channel, "the channel"))
    source = Source(kind, Limit(kind, 0, KINDS[kind]).check(whole(entry[kind], kind)), channel)
    value = control.checked(entry["value"]) if "value" in entry else None
    span = entry.get("range")
    if span is not None:
        if not (isinstance(control.takes, Number) and isinstance(span, list) and len(span) == 2):
            raise InputError("a range is for a number, and is written like [80, 140]")
        span = control.takes.check(span[0]), control.takes.check(span[1])
    mode = one_of("mode", entry.get("mode", "1/127" if kind == "nrpn_steps" else ABSOLUTE), MODES)
    return Assignment(source, Target(control, value), mode, span)


def save(assignments: list[Assignment], path: Path) -> None:
    tables = (
        toml_text.table_text(
            "\n[[control]]",
            {
                "address": target.control.address,
                "value": target.value,
                source.kind: source.number,
                "channel": source.channel,
                "mode": None if mode == ABSOLUTE else mode,
                "range": span,
            },
        )
        for source, target, mode, span in assignments
    )
    files.write_bytes(path, "".join([_HEADING, *tables]).encode())
