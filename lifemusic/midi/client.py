"""A client of one MIDI system, with one port. Only `send` and `read` are for any thread."""

import os
import threading
import time
from contextlib import suppress
from typing import Any

from lifemusic.midi import jack, wiring
from lifemusic.midi.binding import Binding, DriverError, checked
from lifemusic.midi.port_names import CLIENT, INPUT_LABEL
from lifemusic.runtime.native_stderr import silence_native_stderr

_SETTLING_S = 0.2  # JACK makes a connection at the start of its next period.
_ENDING_S = 1.0
_on_jack: set["Client"] = set()
_abandoned: list[Any] = []


class Client:
    def __init__(self, binding: Binding, system: str, inputs: bool) -> None:
        """Connect to a MIDI system. Raises `DriverError` if it is not running."""
        self.system, self._binding, self._inputs = system, binding, inputs
        self._in_use, self._is_open = threading.Lock(), False
        self._own_port: str | None = None
        self._endpoint: int | None = None
        self._rtmidi: Any = None
        self._server = _jack_server() if system == "jack" else None
        self._wiring = wiring.AlsaSequencer() if system == "alsa" else self._server
        try:
            with silence_native_stderr():
                self._rtmidi = binding.client(system, CLIENT, inputs)
                checked(self._rtmidi.get_port_count)  # supriya-midi misses JACK only now.
        except DriverError:
            self.close()
            raise
        if self._server:
            _on_jack.add(self)

    @property
    def dead(self) -> bool:
        """Whether it is closed or has lost its JACK server."""
        server = self._server
        return self._rtmidi is None or bool(server and server.gone)

    def ping(self) -> None:
        """Check that the JACK server answers, which updates `dead`."""
        if self._server:
            self._server.ping()

    def ports(self) -> dict[str, int]:
        """Return the index of each port that it could connect to, by name."""
        if self._server:
            names = self._server.ports(sources=self._inputs)
        else:
            count = self._rtmidi.get_port_count()
            names = [self._binding.port_name(self._rtmidi, number) for number in range(count)]
        return {name: number for number, name in enumerate(names) if name}

    def open(self, name: str, number: int) -> None:
        self._open(self._rtmidi.open_port, number)
        if self.system == "core":
            self._endpoint = wiring.core_endpoint(number, self._inputs)
        deadline_s = time.monotonic() + _SETTLING_S
        while not (self.dead or self.reaches(name, number)) and time.monotonic() < deadline_s:
            time.sleep(0.005)

    def open_virtual(self) -> None:
        self._open(self._rtmidi.open_virtual_port)

    def _open(self, method: Any, *arguments: object) -> None:
        self.close_port()
        label = INPUT_LABEL if self._inputs else CLIENT
        before = self._wiring.named(label) if self._wiring else set()
        try:
            with silence_native_stderr():
                self._is_open = True  # The bindings take it for open even if this fails.
                checked(method, *arguments, label)
        finally:
            if self._wiring and len(new := self._wiring.named(label) - before) == 1:
                self._own_port = self._own_port or new.pop()

    def peers(self) -> set[str] | None:
        """Return the ports that ours is connected to, if the system tells."""
        return self._wiring.peers(self._own_port) if self._wiring and self._own_port else None

    def reaches(self, name: str, number: int) -> bool:
        """Return whether the connection to a listed port still holds, as far as can be told."""
        if self.system == "core":
            return self._endpoint == wiring.core_endpoint(number, self._inputs)
        peers = self.peers()
        return peers is None or (name.split()[-1] if self.system == "alsa" else name) in peers

    def send(self, message: bytes) -> None:
        self._use("send_message", message)

    def read(self) -> bytes | None:
        """Return the next message that has come in."""
        event = self._use("get_message")
        return bytes(event[0]) if event else None

    def _use(self, method: str, *arguments: object) -> Any:
        """Call RtMidi, unless the port is busy, closed or has no server, where it could hang."""
        if not self._in_use.acquire(blocking=False):
            return None
        try:
            if self._is_open and not self.dead:
                return checked(getattr(self._rtmidi, method), *arguments)
            return None
        finally:
            self._in_use.release()

    def close_port(self) -> None:
        with self._in_use:
            was_open, self._is_open = self._is_open, False
        if was_open and not self.dead:
            with silence_native_stderr():
                self._rtmidi.close_port()

    def close(self) -> None:
        _clear_dead()
        self._release()

    def _release(self) -> None:
        self.close_port()
        with self._in_use:
            dead, rtmidi, self._rtmidi = self.dead, self._rtmidi, None
        if rtmidi is not None:
            if dead and not self._binding.is_supriya:
                _abandoned.append(rtmidi)  # Deleting it would hold the GIL for a second.
            else:
                with silence_native_stderr():
                    rtmidi.delete()
        if self._server:
            self._server.close()
        self._server = self._wiring = None
        _on_jack.discard(self)


def _clear_dead() -> None:
    """Release the clients of a JACK server that has ended, before libjack frees them.

    It waits first: libjack can crash or hang if a client closes or opens while a server is ending.
    """
    if _dead():
        time.sleep(_ENDING_S)
        for client in _dead():
            client._release()


def _dead() -> list[Client]:
    for client in _on_jack:
        client.ping()
    return [client for client in _on_jack if client.dead]


def _jack_server() -> jack.Server | None:
    if not (library := jack.library()):
        return None
    _clear_dead()
    try:
        return jack.Server(library, f"{CLIENT}-watch-{os.getpid()}")
    except ConnectionError as error:
        raise DriverError(str(error)) from None


def running(systems: list[str], inputs: bool) -> list[Client]:
    """Return a client for each of these systems that is running."""
    binding, clients = Binding(), []
    for system in systems:
        if system in binding.systems:
            with suppress(DriverError):
                clients.append(Client(binding, system, inputs))
    return clients
