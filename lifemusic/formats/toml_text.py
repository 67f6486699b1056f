"""Parsing TOML, and writing it as readable tables."""

import re
import tomllib
from collections.abc import Mapping
from typing import Any

from lifemusic.text import decoded


def parsed(text: bytes) -> dict[str, Any]:
    """Parse TOML. Lines are decoded singly, so a Latin-1 comment cannot garble a UTF-8 name."""
    return tomllib.loads("\n".join(map(decoded, text.split(b"\n"))))


def table_text(title: str, table: Mapping[str, Any]) -> str:
    """Return a title and the keys that are not None, a line each."""
    lines = (f"{key} = {_value_text(value)}\n" for key, value in table.items() if value is not None)
    return f"{title}\n" + "".join(lines)


def key_text(name: str) -> str:
    return name if re.fullmatch("[A-Za-z0-9_-]+", name) else _value_text(name)


def _value_text(value: Any) -> str:
    import tomli_w

    if isinstance(value, list | tuple):  # tomli-w would give each item a line of its own.
        return f"[{', '.join(map(_value_text, value))}]"
    is_whole = isinstance(value, float) and value.is_integer()
    line = tomli_w.dumps({"x": int(value) if is_whole else value})
    return "".join(map(_visible, line.removeprefix("x = ").removesuffix("\n")))


def _visible(letter: str) -> str:
    """Return an invisible character as its TOML escape, which no editor or terminal acts on."""
    if letter.isprintable() or "\ud800" <= letter <= "\udfff":  # TOML has no lone surrogates.
        return letter
    return f"\\u{ord(letter):04x}" if letter <= "\uffff" else f"\\U{ord(letter):08x}"
