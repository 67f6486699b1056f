"""OSC packets as bytes. python-osc reads and writes the messages.

They are checked first, as it logs an unknown type, makes up a missing float, and hangs on a bundle
with a negative size.
"""

from typing import Any

from pythonosc.osc_message import OscMessage, ParseError
from pythonosc.osc_message_builder import OscMessageBuilder
from pythonosc.parsing import osc_types

from lifemusic.errors import InputError
from lifemusic.piece.section import DEFAULT
from lifemusic.text import printable

_BUNDLE, _BUNDLE_HEAD = b"#bundle\0", 16
_LEAST_BYTES = {"i": 4, "f": 4, "s": 4, "h": 8, "d": 8, "T": 0, "F": 0, "N": 0}
_LONGEST_MESSAGE, _DEEPEST = 1024, 8
_BAD = "a packet could not be read; send OSC 1.0 with numbers, text or booleans"


def messages(packet: bytes, depth: int = 0) -> list[bytes]:
    """Return a packet's messages in order. A bundle's time tag is not waited for."""
    if packet.startswith(b"/") and not len(packet) % 4 and len(packet) <= _LONGEST_MESSAGE:
        return [packet]
    if not packet.startswith(_BUNDLE) or len(packet) < _BUNDLE_HEAD or depth > _DEEPEST:
        raise InputError(_BAD)
    found, end = [], _BUNDLE_HEAD
    while end < len(packet):
        start = end + 4
        end = start + int.from_bytes(packet[end:start])
        if end > len(packet):
            raise InputError(_BAD)
        found += messages(packet[start:end], depth + 1)
    return found


def decoded(data: bytes) -> tuple[str, list[Any]]:
    try:
        _, index = osc_types.get_string(data, 0)
        tags, index = osc_types.get_string(data, index) if data[index:] else (",", index)
        if index + sum(_LEAST_BYTES[tag] for tag in tags[1:]) > len(data):
            raise InputError(_BAD)
        message = OscMessage(data)
    except (ParseError, osc_types.ParseError, KeyError, ValueError):
        raise InputError(_BAD) from None
    values = zip(tags[1:], message.params, strict=True)
    # Single precision makes 0.33 into 0.33000001.
    return message.address, [float(f"{v:.7g}") if tag == "f" else v for tag, v in values]


def encoded(address: str, value: Any) -> bytes:
    """Return a message with one value. A switch is 1 or 0, which every controller understands."""
    builder = OscMessageBuilder(address)
    if value is None or isinstance(value, str):
        builder.add_arg(DEFAULT if value is None else printable(value))
    elif isinstance(value, int):
        builder.add_arg(int(value), "i" if abs(value) < 2**31 else "h")
    else:
        builder.add_arg(float(value))
    return builder.build().dgram
