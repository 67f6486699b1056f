"""The connections between ports, on ALSA and CoreMIDI.

A synth that restarts comes back under the same name, so the list of ports does not show that the
connection to it is cut.
"""

import ctypes
import re
from contextlib import suppress
from functools import cache
from pathlib import Path

_ALSA_CLIENTS = Path("/proc/asound/seq/clients")
_CORE_MIDI = "/System/Library/Frameworks/CoreMIDI.framework/CoreMIDI"


class AlsaSequencer:
    """The kernel's table of ports. They go by their addresses, such as 128:0."""

    def named(self, label: str) -> set[str]:
        """Return the ports of any client that have this label."""
        return {address for address, (name, _) in self._table().items() if name == label}

    def peers(self, address: str) -> set[str]:
        """Return the ports that are connected to this one."""
        return self._table().get(address, ("", set()))[1]

    def _table(self) -> dict[str, tuple[str, set[str]]]:
        table: dict[str, tuple[str, set[str]]] = {}
        client = ""
        peers: set[str] = set()
        with suppress(OSError):
            for line in _ALSA_CLIENTS.read_text("utf-8", "replace").splitlines():
                if found := re.match(r"Client +(\d+) :", line):
                    client = found[1]
                elif found := re.match(r' +Port +(\d+) : "(.*)"', line):
                    peers = set()
                    table[f"{client}:{found[1]}"] = found[2], peers
                elif re.match(r" +Connect(ing To|ed From):", line):
                    peers.update(re.findall(r"\d+:\d+", line))
        return table


@cache
def _core_midi() -> ctypes.CDLL:
    return ctypes.CDLL(_CORE_MIDI)


def core_endpoint(number: int, source: bool) -> int:
    """Return CoreMIDI's handle for the port at a place in the list. A new port gets a new one."""
    core = _core_midi()
    return int((core.MIDIGetSource if source else core.MIDIGetDestination)(ctypes.c_ulong(number)))
