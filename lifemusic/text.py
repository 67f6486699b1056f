"""Decoding and escaping of names from files and devices, which may hold any character."""

import re

# Controls, line separators, the marks that turn the direction of text, and lone surrogates.
_UNSAFE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Return text as one line that is safe for a terminal, with control characters escaped."""
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text)


def decoded(data: bytes) -> str:
    """Decode bytes as UTF-8, or else as Latin-1."""
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data.decode("latin-1")
