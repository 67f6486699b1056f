"""devices.toml: the devices that were last chosen in the window."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

import platformdirs

from lifemusic.errors import InputError, LifeMusicError, check_keys
from lifemusic.formats import files, toml_text
from lifemusic.playback.clocks.clock import ClockSpec

_HEADING = """\
# What was chosen in lifemusic's window. Flags win over it, and `lifemusic play` ignores it.
# An output is synth, virtual, silent, a SoundFont's path or a MIDI port's name.
"""


@dataclass(frozen=True)
class Remembered:
    """The contents of devices.toml, a field for each key."""

    output: str | None = None
    midi_in: str | None = None
    clock: str = ClockSpec().kind
    clock_in: str | None = None
    clock_options: tuple[str, ...] = ()
    send_clock: bool = False
    routes: Mapping[str, str] = field(default_factory=dict)


def path() -> Path:
    return platformdirs.user_config_path("lifemusic", appauthor=False) / "devices.toml"


def _check(key: str, value: Any) -> None:
    if key == "send_clock":
        fits, wanted = isinstance(value, bool), "true or false"
    elif key == "clock_options":
        fits, wanted = isinstance(value, list) and all(map(_is_name, value)), "a list of names"
    elif key == "routes":
        fits = isinstance(value, dict) and all(map(_is_name, [*value, *value.values()]))
        wanted = "a table of voices and outputs"
    else:
        fits, wanted = _is_name(value), "a name in quotes"
    if not fits:
        raise InputError(f"{key} must be {wanted}")


def _is_name(value: object) -> bool:
    return isinstance(value, str) and bool(value.strip())


def load() -> Remembered:
    """Read the file. A missing one gives the defaults, and a damaged one raises an error."""
    try:
        if not path().exists():
            return Remembered()
        table = toml_text.parsed(files.exact_text(files.read_bytes(path())))
        check_keys(table, [each.name for each in fields(Remembered)])
        for key, value in table.items():
            _check(key, value)
    except (LifeMusicError, OSError, RecursionError, ValueError) as error:
        raise InputError(
            f"{path()} cannot be used ({error}); mend it, or choose the devices again"
        ) from None
    table["clock_options"] = tuple(table.get("clock_options", ()))
    return Remembered(**table)


def update(change: Callable[[Remembered], Remembered]) -> None:
    """Apply a change to the file as it is now, so that another window's choices are kept."""
    try:
        before = load()
    except InputError:
        before = Remembered()
    table = {key: value or None for key, value in vars(change(before)).items()}
    routes = table.pop("routes")
    text = toml_text.table_text(_HEADING, table)
    if routes:
        spelled = {toml_text.key_text(voice): output for voice, output in routes.items()}
        text += toml_text.table_text("\n[routes]", spelled)
    try:
        files.write_bytes(path(), text.encode(errors="replace"))
    except LifeMusicError as error:
        raise LifeMusicError(f"this choice is in use, but is not remembered: {error}") from None
