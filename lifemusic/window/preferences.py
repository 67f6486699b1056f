"""window.toml: whether the window opens as the Studio, and how large its controls are."""

from dataclasses import dataclass
from pathlib import Path

import platformdirs

from lifemusic.errors import InputError, LifeMusicError, check_keys
from lifemusic.formats import files, toml_text
from lifemusic.window.screen import SIZES


@dataclass(frozen=True)
class Preferences:
    studio: bool = False
    size: int | None = None
    """With None, it goes by the screen."""


def path() -> Path:
    return platformdirs.user_config_path("lifemusic", appauthor=False) / "window.toml"


def load() -> Preferences:
    """Read the file. A missing one gives the defaults, and a damaged one raises an error."""
    if not path().exists():
        return Preferences()
    try:
        table = toml_text.parsed(files.exact_text(files.read_bytes(path())))
        check_keys(table, ["studio", "size"])
        found = Preferences(**table)
        if not isinstance(found.studio, bool):
            raise InputError("studio must be true or false")
        if found.size not in (None, *SIZES):
            raise InputError(f"size must be one of {', '.join(map(str, SIZES))}")
    except (LifeMusicError, ValueError) as error:
        raise InputError(f"{path()} cannot be used ({error}); mend it, or delete it") from None
    return found


def save(chosen: Preferences) -> None:
    text = toml_text.table_text("# How lifemusic's window was left.", vars(chosen))
    files.write_bytes(path(), text.encode())
