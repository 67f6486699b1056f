"""OSC over UDP: messages in on a thread of their own, and the values that change back out.

python-osc reads the values and writes the messages. Its own reading of a packet is not used, as it
logs an unknown type, makes up a missing float, and hangs on a bundle with a negative size.
"""

import errno
import re
import select
import socket
import threading
import time
from collections import Counter
from collections.abc import Callable, Hashable
from contextlib import ExitStack, suppress
from typing import Any

from pythonosc.osc_message_builder import OscMessageBuilder
from pythonosc.parsing import osc_types

from lifemusic.control import addresses
from lifemusic.control.control import Control
from lifemusic.control.requests import Requests
from lifemusic.errors import InputError, LifeMusicError, within
from lifemusic.limits import Limit
from lifemusic.piece.section import DEFAULT
from lifemusic.runtime.scheduler import OnError, start_thread
from lifemusic.studio.studio import Studio
from lifemusic.text import printable
from lifemusic.values import whole

REPLY = "/reply"
"""The address that asks for replies on another port of the sender's host."""

Peer = tuple[Any, ...]

_PORT = Limit("the port", 1, 65535)
_POLL_S, _ANSWER_S = 0.1, 0.05
_READ_S, _REST = 0.004, 3  # After reading for so long, it rests so many times as long as it worked.
_FLOOD, _KEPT_IN_FLOOD = 256, 2
_MOST_PEERS, _MOST_UNKNOWN = 8, 100

_BUNDLE, _BUNDLE_HEAD = b"#bundle\0", 16
_CONSTANTS = {"T": True, "F": False, "N": None}
_READERS: dict[str, tuple[Callable[[bytes, int], tuple[Any, int]], int]] = {
    "i": (osc_types.get_int, 4),
    "h": (osc_types.get_int64, 8),
    "f": (osc_types.get_float, 4),
    "d": (osc_types.get_double, 8),
    "s": (osc_types.get_string, 4),
}
"""For each type tag, its reader and the least bytes that it takes."""
_LONGEST_MESSAGE, _DEEPEST = 1024, 8
_BAD = "a packet could not be read; send OSC 1.0 with numbers, text or booleans"


def _bound(place: str) -> list[socket.socket]:
    """Return the sockets for [HOST:]PORT. A sender's localhost may be 127.0.0.1 or ::1."""
    match = re.fullmatch(r"(?:\[?(.*?)\]?:)?([0-9]{1,9})", place.strip())
    if not match:
        raise InputError(f"{place[:60]!r} is not a port; write it like 9000 or 0.0.0.0:9000")
    host, port = match[1] or "localhost", _PORT.check(int(match[2]))
    hosts = ("127.0.0.1", "::1") if host.lower() == "localhost" else (host,)
    with ExitStack() as opened:
        sockets: list[socket.socket] = []
        for host in hosts:
            try:
                sockets.append(opened.enter_context(_socket(host, port)))
            except OSError as error:
                if not sockets or error.errno == errno.EADDRINUSE:  # Or else IPv6 is turned off.
                    shown = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
                    raise LifeMusicError(
                        f"cannot listen for OSC on {shown} ({error.strerror}); choose another"
                    ) from None
        opened.pop_all()
    return sockets


def _socket(host: str, port: int) -> socket.socket:
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_DGRAM)
    except (OSError, ValueError):
        raise InputError(f"{host[:60]!r} is not a known host; give one of this machine") from None
    family, kind, _, _, address = min(found, key=lambda each: each[0] != socket.AF_INET)
    udp = socket.socket(family, kind)
    try:
        udp.bind(address)
    except OSError:
        udp.close()
        raise
    with suppress(OSError):
        udp.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1 << 20)
    udp.setblocking(False)
    return udp


class OscServer:
    def __init__(self, place: str) -> None:
        """Bind to the UDP port [HOST:]PORT. Nothing is read until `start`."""
        with within("--osc"):
            self._sockets = {udp.family: udp for udp in _bound(place)}
        self._lock, self._closing = threading.Lock(), threading.Event()
        self._thread: threading.Thread | None = None
        self._senders: dict[Peer, None] = {}
        self._listeners: dict[Peer, None] = {}  # Those that asked, so a sender never evicts one.
        self._asked: set[str] = set()
        self._faders: dict[str, Control] = {}  # Those in use, which are answered too.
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
        for udp in self._sockets.values():
            udp.close()

    def _run(self) -> None:
        while not self._closing.is_set():
            for udp in select.select([*self._sockets.values()], [], [], _POLL_S)[0]:
                began_s = time.perf_counter()
                for data, peer in _thinned(self._read(udp, began_s + _READ_S)):
                    self._take(data, peer)
                self._closing.wait(min(_REST * (time.perf_counter() - began_s), _POLL_S))

    def _read(self, udp: socket.socket, deadline_s: float) -> list[tuple[bytes, Peer]]:
        found: list[tuple[bytes, Peer]] = []
        with suppress(OSError):  # Nothing is left, or on Windows an answer has bounced.
            while not found or time.perf_counter() < deadline_s:
                packet, peer = udp.recvfrom(1 << 16)
                try:
                    found += [(each, peer) for each in messages(packet)]
                except InputError as error:
                    self._report("packet", f"OSC: {error}")
                    break
        return found

    def _take(self, data: bytes, peer: Peer) -> None:
        address = "packet"
        try:
            address, values = decoded(data)
            faded = addresses.of_fader(address)
            control = faded or addresses.CONTROLS.get(address)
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
                self._faders |= {address: faded} if faded else {}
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
            udp = self._socket_of(peer)
            if port == udp.getsockname()[1] and _is_own(peer[0], udp.family):
                raise InputError("that is the port that lifemusic listens on; choose another")
        with self._lock:
            _remember(self._listeners, (peer[0], port, *peer[2:]))
            self._asked |= addresses.CONTROLS.keys() | self._faders.keys()
        self._wake()

    def _socket_of(self, peer: Peer) -> socket.socket:
        return self._sockets[socket.AF_INET6 if peer[2:] else socket.AF_INET]

    def answer(self, studio: Studio) -> None:
        """Send the values that have changed or were asked for. Only the main thread calls this."""
        if self._sent and (studio.now() < self._sent_s or not (self._senders or self._listeners)):
            return
        with self._lock:
            asked, self._asked, peers = self._asked, set(), self._senders | self._listeners
            faders = dict(self._faders)
        before, self._sent_s = self._sent, studio.now() + _ANSWER_S
        self._sent = {
            address: control.get(studio)
            for address, control in addresses.CONTROLS.items()
            if control.get and control.exists(studio)
        }
        for address, control in faders.items():
            if control.address in self._sent:
                share = control.share_of(studio, self._sent[control.address])
                self._sent |= {} if share is None else {address: share}
        for address, value in self._sent.items():
            if address in asked or (before and before.get(address, self) != value):
                packet = encoded(address, value)
                for peer in peers:
                    with suppress(OSError):
                        self._socket_of(peer).sendto(packet, peer)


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


def _thinned(received: list[tuple[bytes, Peer]]) -> list[tuple[bytes, Peer]]:
    """Cut a flood down to each address's last few messages and all cells, before decoding."""
    if len(received) <= _FLOOD:
        return received
    seen, kept, cell = Counter[bytes](), [], addresses.CELL.encode()
    for message in reversed(received):
        seen[address := message[0].partition(b"\0")[0]] += 1
        if seen[address] <= _KEPT_IN_FLOOD or address == cell:
            kept.append(message)
    return kept[::-1]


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
    """Return a message's address and values. Spare arguments, of any type, are not read."""
    try:
        address, index = osc_types.get_string(data, 0)
        tags, index = osc_types.get_string(data, index) if any(data[index:]) else (",", index)
        if not tags.startswith(","):
            raise InputError(_BAD)
        values: list[Any] = []
        for tag in tags[1:][: 3 if address == addresses.CELL else 1]:
            if tag in _CONSTANTS:
                values.append(_CONSTANTS[tag])
                continue
            read, least_bytes = _READERS[tag]
            if index + least_bytes > len(data):
                raise InputError(_BAD)
            value, index = read(data, index)
            # Single precision makes 0.33 into 0.33000001.
            values.append(float(f"{value:.7g}") if tag == "f" else value)
    except (osc_types.ParseError, KeyError, ValueError):
        raise InputError(_BAD) from None
    return address, values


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
