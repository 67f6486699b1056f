"""Reading the messages, names, tempos and signatures of a standard MIDI file.

mido refuses a whole file for a fault in an event that we never use, such as a key of eight sharps,
or for a chunk of an unknown kind. Real files have both, so this steps over them.
"""

import struct
from collections.abc import Iterator

from lifemusic.errors import InputError
from lifemusic.midi import messages

NAME, PORT, TEMPO, TIME_SIGNATURE, KEY, END = 0x03, 0x21, 0x51, 0x58, 0x59, 0x2F
META, SYSTEM_EXCLUSIVE, _ESCAPE = 0xFF, 0xF0, 0xF7
_ONE_DATA_BYTE = (0xC0, 0xD0)

Event = tuple[int, int, bytes]
"""A time in the file's ticks, and a meta event's kind and data, or 0 and a channel's message.

`SYSTEM_EXCLUSIVE` counts as a kind."""


def is_midi(data: bytes) -> bool:
    return data.startswith(b"MThd") or (data.startswith(b"RIFF") and data[8:12] == b"RMID")


def _damaged(cause: str) -> InputError:
    return InputError(f"this MIDI file is damaged ({cause}); export it again")


def read(data: bytes) -> tuple[int, bool, list[Iterator[Event]]]:
    """Return the division of time, whether the tracks are separate sequences, and their events."""
    tracks: list[Iterator[Event]] = []
    at, division = max(data.find(b"MThd"), 0), 0
    separate = False
    while at + 8 <= len(data) and len(tracks) < 2**16:
        kind, size = struct.unpack_from(">4sI", data, at)
        body, at = data[at + 8 : at + 8 + size], at + 8 + size
        if kind == b"MThd" and not division:
            division = int.from_bytes(body[4:6], signed=True)
            separate = body[:2] == b"\0\2"
        elif kind == b"MTrk":
            tracks.append(_events(body))
        elif not kind.isalnum():
            break
    if not tracks or not (division & 0xFF if division < 0 else division):
        raise _damaged("it has no resolution or no track")
    return division, separate, tracks


def _events(track: bytes) -> Iterator[Event]:
    at = time = status = 0

    def number() -> int:
        nonlocal at
        value = 0
        for at in range(at + 1, at + 5):  # noqa: B020
            value = value << 7 | track[at - 1] & 0x7F
            if track[at - 1] < 0x80:
                break
        return value

    try:
        while at < len(track):
            time += number()
            first = track[at]
            at += first >= 0x80
            if first in (META, SYSTEM_EXCLUSIVE, _ESCAPE):
                kind = track[at] if first == META else first
                at += first == META
                size = number()
                if kind in (NAME, PORT, TEMPO, TIME_SIGNATURE, KEY, END, SYSTEM_EXCLUSIVE):
                    yield time, kind, track[at : at + size]
                if kind == END:
                    return
                at += size
                continue
            status = first if first >= 0x80 else status
            if not 0x80 <= status < 0xF0:
                raise _damaged("a track holds something that is no event")
            if status & 0xF0 in (messages.NOTE_ON, messages.NOTE_OFF) or at + 1 < len(track):
                yield time, 0, bytes((status, min(track[at], 127), track[at + 1]))
            at += 1 if status & 0xF0 in _ONE_DATA_BYTE else 2
    except IndexError:
        raise _damaged("it is cut short") from None
