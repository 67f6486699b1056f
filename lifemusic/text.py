"""Decoding, comparing and escaping names from files and devices, which may hold any character."""

import re
import unicodedata

# Controls, line separators, the marks that turn the direction of text, and lone surrogates.
_UNSAFE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_DEVICE = re.compile(r"(?i)(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[0-9¹²³])(?= *(\.|$))")
_NAME_BYTES = 120  # Two such names and a suffix fit in the usual limit of 255.


def printable(text: str) -> str:
    """Return text as one line that is safe for a terminal, with control characters escaped."""
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text)


def normalised(text: str) -> str:
    """Return text with one spelling for each accented letter, and with single, plain spaces."""
    return " ".join(unicodedata.normalize("NFC", re.sub("[\u200b\ufeff]", "", text)).split())


def name_key(name: str) -> str:
    """Return what all ways to type a name have in common, in either case."""
    return normalised(normalised(name).casefold())


def decoded(data: bytes) -> str:
    """Decode bytes as UTF-8, or else as Latin-1."""
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data.decode("latin-1")


def file_name(text: str) -> str:
    """Return text as a file's name, with no suffix, that is valid on Windows, macOS and Linux.

    It is never empty or hidden, and cannot be taken for an option or for a device such as NUL.
    Different texts may give the same name.
    """
    words = re.sub(r'[<>:"/\\|?*]', " ", _UNSAFE.sub(" ", text)).split()
    start = " ".join(words).lstrip(".-~ ").encode()[:_NAME_BYTES]
    name = start.decode(errors="ignore").rstrip(". ") or "untitled"
    return f"_{name}" if _DEVICE.match(name) else name
