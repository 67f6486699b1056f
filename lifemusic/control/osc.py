"""OSC over UDP: messages in on a thread of their own, and the values that change back out."""

import re
import selectors
import socket
import threading
import time
from collections import Counter
from collections.abc import Callable, Hashable
from contextlib import suppress
from typing import Any

from lifemusic.control import addresses, osc_packets
from lifemusic.control.requests import Requests
from lifemusic.errors import InputError, LifeMusicError, within
from lifemusic.limits import Limit
from lifemusic.runtime.scheduler import OnError, start_thread
from lifemusic.studio.studio import Studio
from lifemusic.values import whole

REPLY = "/reply"
"""The address that asks for replies on another port of the sender's host."""

Peer = tuple[Any, ...]

_PORT = Limit("the port", 1, 65535)
_POLL_S, _ANSWER_S = 0.1, 0.05
_READ_S, _REST = 0.004, 3  # After reading for so long, it rests so many times as long as it worked.
_FLOOD, _KEPT_IN_FLOOD = 256, 2
_MOST_PEERS, _MOST_UNKNOWN = 8, 100


def _bound(place: str) -> socket.socket:
    match = re.fullmatch(r"(?:\[?(.*?)\]?:)?([0-9]{1,9})", place.strip())
    if not match:
        raise InputError(f"{place[:60]!r} is not a port; write it like 9000 or 0.0.0.0:9000")
    host, port = match[1] or "127.0.0.1", _PORT.check(int(match[2]))
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_DGRAM)
    except (OSError, ValueError):
        raise InputError(f"{host[:60]!r} is not a known host; give one of this machine") from None
    family, kind, _, _, address = min(found, key=lambda each: each[0] != socket.AF_INET)
    udp = socket.socket(family, kind)
    try:
        udp.bind(address)
    except OSError as error:
        udp.close()
        raise LifeMusicError(
            f"cannot listen for OSC on {host}:{port} ({error.strerror}); choose another"
        ) from None
    with suppress(OSError):
        udp.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1 << 20)
    udp.setblocking(False)
    return udp


class OscServer:
    def __init__(self, place: str) -> None:
        """Bind a UDP socket to [HOST:]PORT. Nothing is read until `start`."""
        with within("--osc"):
            self._socket = _bound(place)
        self._lock, self._closing = threading.Lock(), threading.Event()
        self._thread: threading.Thread | None = None
        self._senders: dict[Peer, None] = {}
        self._listeners: dict[Peer, None] = {}  # Those that asked, so a sender never evicts one.
        self._asked: set[str] = set()
        self._unknown: set[str] = set()
        self._sent: dict[str, Any] = {}
        self._sent_s = 0.0

    def start(
        self,
        requests: Requests,
        report: Callable[[Hashable, str], object],
        fail: OnError,
        wake: Callable[[], object],
    ) -> None:
        self._requests, self._report, self._wake = requests, report, wake
        self._thread = start_thread("osc", self._run, fail)

    def close(self) -> None:
        self._closing.set()
        if self._thread:
            self._thread.join()
        self._socket.close()

    def _run(self) -> None:
        with selectors.DefaultSelector() as selector:
            selector.register(self._socket, selectors.EVENT_READ)
            while not self._closing.is_set():
                if selector.select(_POLL_S):
                    began_s = time.perf_counter()
                    for data, peer in _thinned(self._read(began_s + _READ_S)):
                        self._take(data, peer)
                    self._closing.wait(min(_REST * (time.perf_counter() - began_s), _POLL_S))

    def _read(self, deadline_s: float) -> list[tuple[bytes, Peer]]:
        found: list[tuple[bytes, Peer]] = []
        with suppress(OSError):  # Nothing is left, or on Windows an answer has bounced.
            while not found or time.perf_counter() < deadline_s:
                packet, peer = self._socket.recvfrom(1 << 16)
                try:
                    found += [(each, peer) for each in osc_packets.messages(packet)]
                except InputError as error:
                    self._report("packet", f"OSC: {error}")
                    break
        return found

    def _take(self, data: bytes, peer: Peer) -> None:
        address = "packet"
        try:
            address, values = osc_packets.decoded(data)
            control = addresses.CONTROLS.get(address)
            if address == REPLY:
                self._listen(peer, values)
                return
            if not control and address != addresses.CELL:  # Looking for a near one is slow.
                if address[:40] in self._unknown or len(self._unknown) >= _MOST_UNKNOWN:
                    return
                self._unknown.add(address[:40])
            is_question = bool(control and control.get and not (values or control.is_button))
            with self._lock:
                _remember(self._senders, peer)
                self._asked |= {address} if is_question else set()
            if is_question:
                self._wake()
            else:
                self._requests.send(address, values)
        except LifeMusicError as error:
            self._report(address[:40], f"OSC: {error}")

    def _listen(self, peer: Peer, values: list[Any]) -> None:
        with within(REPLY):
            port = _PORT.check(whole(values[0], "the port")) if values else peer[1]
            if port == self._socket.getsockname()[1] and _is_own(peer[0], self._socket.family):
                raise InputError("that is the port that lifemusic listens on; choose another")
        with self._lock:
            _remember(self._listeners, (peer[0], port, *peer[2:]))
            self._asked |= addresses.CONTROLS.keys()
        self._wake()

    def answer(self, studio: Studio) -> None:
        """Send the values that have changed or were asked for. Only the main thread calls this."""
        if self._sent and (studio.now() < self._sent_s or not (self._senders or self._listeners)):
            return
        with self._lock:
            asked, self._asked, peers = self._asked, set(), self._senders | self._listeners
        before, self._sent_s = self._sent, studio.now() + _ANSWER_S
        self._sent = {
            address: control.get(studio)
            for address, control in addresses.CONTROLS.items()
            if control.get and control.exists(studio)
        }
        for address, value in self._sent.items():
            if address in asked or (before and before.get(address, self) != value):
                packet = osc_packets.encoded(address, value)
                for peer in peers:
                    with suppress(OSError):
                        self._socket.sendto(packet, peer)


def _is_own(host: str, family: int) -> bool:
    """Whether a host is this machine, as only then can a socket be bound to it."""
    with suppress(OSError), socket.socket(family, socket.SOCK_DGRAM) as probe:
        probe.bind((host, 0))
        return True
    return False


def _remember(peers: dict[Peer, None], peer: Peer) -> None:
    peers.pop(peer, None)
    peers[peer] = None
    if len(peers) > _MOST_PEERS:
        del peers[next(iter(peers))]


def _thinned(messages: list[tuple[bytes, Peer]]) -> list[tuple[bytes, Peer]]:
    """Cut a flood down to each address's last few messages and all cells, before decoding."""
    if len(messages) <= _FLOOD:
        return messages
    seen, kept, cell = Counter[bytes](), [], addresses.CELL.encode()
    for message in reversed(messages):
        seen[address := message[0].partition(b"\0")[0]] += 1
        if seen[address] <= _KEPT_IN_FLOOD or address == cell:
            kept.append(message)
    return kept[::-1]
