"""LinkHut, Ableton's own Link peer, and the private network that it and our Link must run in."""

import os
import pty
import socket
import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from typing import NamedTuple

import pytest

from tests.parts import need, running, until

_LOOPBACK_UP = ("sh", "-c", 'ip link set lo up && exec "$@"', "sh")


def private_network():
    """Return the words that run a command where there is only loopback, or skip."""
    need("unshare", "ip", "LinkHut", "jackd")
    for flags in ("-n", "-rn"):
        words = ["unshare", flags, *_LOOPBACK_UP]
        if subprocess.run([*words, "true"], capture_output=True).returncode == 0:
            return words
    return pytest.skip("`unshare -n` was refused, and Link runs only in a private network")


class Status(NamedTuple):
    peers: int
    bpm: float
    playing: bool


class LinkHut:
    def __init__(self, terminal):
        self._terminal, self.status = terminal, None
        self.seen = []

    def press(self, keys):
        """Space plays and stops, and w and e lower and raise the tempo by 1."""
        os.write(self._terminal, keys.encode())

    def read(self):
        rest = ""
        with suppress(OSError):
            while chunk := os.read(self._terminal, 4096):
                *lines, rest = (rest + chunk.decode()).split("\r")
                for line in lines:
                    if len(cells := line.split("|")) > 5 and cells[1].strip().isdigit():
                        self.status = Status(int(cells[1]), float(cells[4]), "playing" in cells[3])
                        self.seen.append(self.status)


@contextmanager
def link_hut():
    """Run it with Link and its start and stop on. It needs a JACK server."""
    assert [name for _, name in socket.if_nameindex()] == ["lo"], "the network is not private"
    ours, its = pty.openpty()
    hut = LinkHut(ours)
    try:
        with running("LinkHut", stdin=its, stdout=its) as process:
            threading.Thread(target=hut.read, daemon=True).start()
            until(lambda: hut.status)
            hut.press("as")
            time.sleep(1)  # Of two sessions, the older keeps its tempo, if by half a second.
            try:
                yield hut
            finally:
                hut.press("q")  # JACK waits for a client that is killed.
                process.wait(30)
    finally:
        os.close(its)
        os.close(ours)
