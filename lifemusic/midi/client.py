"""A client of one MIDI system, through RtMidi: python-rtmidi if installed, or else supriya-midi."""

import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from lifemusic.errors import LifeMusicError
from lifemusic.midi import jack, wiring
from lifemusic.midi.port_names import CLIENT, INPUT_LABEL
from lifemusic.runtime import priority
from lifemusic.runtime.native_stderr import silence_native_stderr

_QUEUE = 8192  # Messages that an input keeps until they are read.
_reported = threading.local()

_SETTLING_S = 0.2  # JACK makes a connection at the start of its next period.
_ENDING_S = 1.0
_on_jack: set["Client"] = set()
_abandoned: list[Any] = []


class DriverError(Exception):
    """RtMidi reported an error or a warning."""


def _note_error(kind: object, text: str, data: object) -> None:
    """RtMidi's error callback. If it raised, supriya-midi would report no later error."""
    _reported.text = text


def checked(function: Callable[..., Any], *arguments: object) -> Any:
    """Call a method of a client, and raise what RtMidi reported meanwhile."""
    _reported.text = None
    result = function(*arguments)
    if _reported.text:
        raise DriverError(_reported.text)
    return result


class Binding:
    """One interface to python-rtmidi and supriya-midi."""

    def __init__(self) -> None:
        jack.library()
        try:
            import rtmidi as module
        except ImportError as first:
            try:
                import supriya_midi as module
            except ImportError as second:
                raise LifeMusicError(_how_to_install(first, second)) from None
            self.is_supriya, numbers = True, module.get_compiled_apis()
        else:
            self.is_supriya, numbers = False, module.get_compiled_api()
        self._module = module
        self._threads: dict[int, set[int]] = {}  # libjack's, by the id of a client.
        self.systems: dict[str, Any] = {module.get_api_name(each): each for each in numbers}

    def client(self, system: str, name: str, inputs: bool) -> Any:
        module, number = self._module, self.systems[system]
        others = priority.native_threads()
        try:
            client = module.MidiIn(number, name, _QUEUE) if inputs else module.MidiOut(number, name)
        except (module.RtMidiError, RuntimeError) as error:
            raise DriverError(str(error)) from None
        if system == "jack":
            self._threads[id(client)] = priority.native_threads() - others
        client.set_error_callback(_note_error)
        if inputs:
            client.ignore_types(timing=False)
        return client

    def delete(self, client: Any) -> None:
        """Delete a client whose port has been closed.

        On JACK, RtMidi frees an output's ring buffer before it stops the process callback. One that
        began before the port was closed, and then lost its core, would read freed memory. The
        callback never sleeps, so it is over once its thread does, and later ones return at once.
        """
        priority.wait_until_asleep(self._threads.pop(id(client), set()), _ENDING_S)
        with silence_native_stderr():
            client.delete()

    def port_name(self, client: Any, number: int) -> str:
        """Return a port's name, or '' if the port has just left or its name is not text."""
        try:
            # RtMidi gives UTF-8 everywhere, which python-rtmidi has to be told.
            return client.get_port_name(number, *([] if self.is_supriya else ["utf-8"])) or ""
        except UnicodeError:
            return ""


def _how_to_install(*errors: ImportError) -> str:
    if any("libasound" in str(error) for error in errors):
        return "MIDI ports need ALSA's library; install it (apt install libasound2)"
    for error in errors:
        if not isinstance(error, ModuleNotFoundError):
            return f"the MIDI library cannot be loaded ({error}); install lifemusic again"
    return "MIDI ports need python-rtmidi or supriya-midi; in lifemusic's folder run: pip install ."


class Client:
    """A client with one port. Only `send` and `read` are for any thread."""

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

    def ping(self) -> bool:
        """Check that the JACK server answers. Returns whether the client is still alive."""
        if self._server:
            self._server.ping()
        return not self.dead

    def ports(self) -> dict[str, int]:
        """Return the index of each port that it could connect to, by name."""
        if self._server:
            names = self._server.ports(sources=self._inputs)
        else:
            count = self._rtmidi.get_port_count()
            names = [self._binding.port_name(self._rtmidi, number) for number in range(count)]
        return {name: number for number, name in enumerate(names) if name}

    def open(self, name: str, number: int | None) -> None:
        """Connect to a listed port, or with no `number` open a virtual one."""
        self.close_port()
        label = INPUT_LABEL if self._inputs else CLIENT
        before = self._wiring.named(label) if self._wiring else set()
        try:
            with silence_native_stderr():
                self._is_open = True  # The bindings take it for open even if this fails.
                if number is None:
                    checked(self._rtmidi.open_virtual_port, label)
                    return
                checked(self._rtmidi.open_port, number, label)
        finally:
            if self._wiring and len(new := self._wiring.named(label) - before) == 1:
                self._own_port = self._own_port or new.pop()
        if self.system == "core":
            self._endpoint = wiring.core_endpoint(number, self._inputs)
        deadline_s = time.monotonic() + _SETTLING_S
        while not (self.dead or self.reaches(name, number)) and time.monotonic() < deadline_s:
            time.sleep(0.005)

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
                self._binding.delete(rtmidi)
        if self._server:
            self._server.close()
        self._server = self._wiring = None
        _on_jack.discard(self)


def _clear_dead() -> None:
    """Release the clients of a JACK server that has ended, before libjack frees them.

    It waits first: libjack can crash or hang if a client closes or opens while a server is ending.
    """
    if not all(client.ping() for client in _on_jack):
        time.sleep(_ENDING_S)
        for client in [each for each in _on_jack if not each.ping()]:
            client._release()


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
