"""The system's JACK library, and what it can tell that RtMidi cannot: who is connected to whom,
and whether the server is still there. Calls to it release the GIL."""

import ctypes
import os
import sys
from contextlib import suppress
from ctypes import POINTER, c_char_p, c_int, c_ulong, c_void_p
from functools import cache
from itertools import takewhile
from pathlib import Path
from typing import Any

_NO_START_SERVER, _IS_INPUT, _IS_OUTPUT = 1, 1, 2
_MIDI = b"8 bit raw midi"
_SIGNATURES: dict[str, tuple[Any, ...]] = {
    "jack_client_open": (c_void_p, c_char_p, c_int, c_void_p),
    "jack_activate": (c_int, c_void_p),
    "jack_client_close": (c_int, c_void_p),
    "jack_on_shutdown": (None, c_void_p, c_void_p, c_void_p),
    "jack_get_ports": (POINTER(c_char_p), c_void_p, c_char_p, c_char_p, c_ulong),
    "jack_port_by_name": (c_void_p, c_void_p, c_char_p),
    "jack_port_get_all_connections": (POINTER(c_char_p), c_void_p, c_void_p),
    "jack_get_client_name": (c_char_p, c_void_p),
    "jack_get_uuid_for_client_name": (c_void_p, c_void_p, c_char_p),
    "jack_free": (None, c_void_p),
}
_left_to_libjack: list["Server"] = []


@cache
def library() -> ctypes.CDLL | None:
    """Load libjack so that RtMidi, if it is imported later, calls it too.

    RtMidi's wheels bundle a libjack of their own, and a server refuses any but its own version.
    """
    if sys.platform != "linux":
        return None
    try:
        shared = ctypes.CDLL("libjack.so.0")
    except OSError:
        return None
    jack = _private_copy(shared, ctypes.RTLD_LOCAL) or shared
    if not _private_copy(shared, ctypes.RTLD_GLOBAL):  # RtMidi's.
        ctypes.CDLL("libjack.so.0", ctypes.RTLD_GLOBAL)
    for name, (result, *arguments) in _SIGNATURES.items():
        function = getattr(jack, name)
        function.restype, function.argtypes = result, arguments
    return jack


def _private_copy(shared: ctypes.CDLL, mode: int) -> ctypes.CDLL | None:
    """Load a separate copy of libjack. Within one copy, the first client to open after a server
    has ended frees all the others, the audio device's too."""
    libc, found = ctypes.CDLL(None), (c_char_p * 4)()  # A Dl_info, which starts with the path.
    with suppress(OSError, AttributeError):
        if sys.platform == "linux" and libc.dladdr(shared.jack_client_open, found):
            file = os.memfd_create("libjack")  # Left open: the loader knows it by its number.
            path = Path(f"/proc/self/fd/{file}")
            path.write_bytes(Path(os.fsdecode(found[0] or b"")).read_bytes())
            copy = ctypes.CDLL(str(path), mode)
            copy.jack_set_error_function(libc.strlen)  # Takes each complaint, and prints nothing.
            return copy
    return None


class Server:
    """One run of a JACK server, seen by a client that has no ports."""

    def __init__(self, jack: ctypes.CDLL, client_name: str) -> None:
        self._jack, self._ended = jack, ctypes.c_int64()
        self._client = jack.jack_client_open(client_name.encode(), _NO_START_SERVER, None)
        if not self._client:
            raise ConnectionError("no JACK server is running")
        # C's time() notes the end. A Python callback would wait for the GIL, which RtMidi holds
        # while it waits for JACK.
        jack.jack_on_shutdown(self._client, ctypes.CDLL(None).time, ctypes.byref(self._ended))
        self._can_be_asked = self._answers()

    @property
    def gone(self) -> bool:
        """Whether the server has ended. Any thread may read this."""
        return bool(self._ended.value)

    def ping(self) -> None:
        """Query the server to update `gone`, as libjack does not always tell every client."""
        if self._can_be_asked and not (self.gone or self._answers()):
            self._ended.value = 1

    def _answers(self) -> bool:
        name = self._jack.jack_get_client_name(self._client)
        uuid = self._jack.jack_get_uuid_for_client_name(self._client, name)
        self._jack.jack_free(uuid)
        return bool(uuid)

    def ports(self, sources: bool) -> list[str]:
        flags = _IS_OUTPUT if sources else _IS_INPUT
        return self._names(self._jack.jack_get_ports(self._client, None, _MIDI, flags))

    def named(self, label: str) -> set[str]:
        """Return the ports of any client that have this label."""
        return {name for name in self.ports(True) + self.ports(False) if name.endswith(f":{label}")}

    def peers(self, name: str) -> set[str]:
        """Return the ports that are connected to this one."""
        if port := self._jack.jack_port_by_name(self._client, name.encode()):
            return set(self._names(self._jack.jack_port_get_all_connections(self._client, port)))
        return set()

    def _names(self, array: Any) -> list[str]:
        if not array:
            return []
        names = [name.decode(errors="replace") for name in takewhile(bool, array)]
        self._jack.jack_free(array)
        return names

    def close(self) -> None:
        if self.gone:
            _left_to_libjack.append(self)  # It frees the client, and may yet write to `_ended`.
        else:
            # Closing kills the thread that reads the server's notifications. If that is busy, it
            # dies holding a lock, and libjack hangs for good (jack2's issue 395). An activation is
            # queued behind the notifications, so it waits until they have all been handled.
            self._jack.jack_activate(self._client)
            self._jack.jack_client_close(self._client)
