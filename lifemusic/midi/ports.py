"""Real MIDI ports.

This uses python-rtmidi directly. mido makes a new client for every listing, which holds the GIL for
long enough to delay notes, and a port that was unplugged can only be noticed by listing.
"""

import re
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from lifemusic.errors import InputError, LifeMusicError, one_of
from lifemusic.runtime.native_stderr import silence_native_stderr

CLIENT = "lifemusic"
VIRTUAL = f"{CLIENT} (virtual port)"
APIS = {"alsa": "alsa", "jack": "jack", "coremidi": "core", "winmm": "winmm"}

_lock = threading.RLock()  # Opening, closing and listing are not thread-safe.


def _rtmidi() -> Any:
    try:
        import rtmidi
    except ImportError:
        raise LifeMusicError(
            "MIDI ports need python-rtmidi; in lifemusic's folder run: pip install '.[ports]' "
            "(on Linux that takes a compiler and the ALSA headers)"
        ) from None
    return rtmidi


@contextmanager
def _clients(api: str | None, inputs: bool) -> Iterator[list[Any]]:
    """Lend a client for each MIDI system that is running. Take one from the list to keep it."""
    wanted = api and APIS[one_of("MIDI system", api, APIS)]
    rtmidi, clients = _rtmidi(), []
    with _lock, silence_native_stderr():
        for number in rtmidi.get_compiled_api():
            if wanted in (None, rtmidi.get_api_name(number)):
                with suppress(rtmidi.RtMidiError):
                    clients.append((rtmidi.MidiIn if inputs else rtmidi.MidiOut)(number, CLIENT))
        try:
            yield clients
        except rtmidi.RtMidiError as error:
            raise LifeMusicError(f"cannot open the MIDI port ({error}); try another") from None
        finally:
            for client in clients:
                client.delete()


def names(api: str | None = None, inputs: bool = False) -> list[str]:
    with _clients(api, inputs) as clients:
        return [name for client in clients for name in client.get_ports()]


def _stable(name: str) -> str:
    """Return a port's name without the numbers at its end, which change between runs."""
    return re.sub(r" \d+(:\d+)?$", "", name)


def matching(wanted: str, known: list[str]) -> str:
    """Return the port with this exact name, or the only one that it is part of."""
    found = [wanted] if wanted in known else [n for n in known if wanted.lower() in n.lower()]
    if len(found) == 1:
        return found[0]
    if found:
        raise InputError(f"{wanted!r} matches several ports; name one of: {', '.join(found)}")
    if known:
        raise InputError(f"no MIDI port matches {wanted!r}; name one of: {', '.join(known)}")
    raise InputError(
        f"no MIDI port matches {wanted!r}, and none was found; start a synth, ALSA or JACK first"
    )


class Connection:
    """An open port that notices when its device goes, and reconnects when it is back."""

    def __init__(self, wanted: str | None, api: str | None, inputs: bool) -> None:
        """With no name it is a virtual port, for others to connect to."""
        self._in_use, self._virtual, self._lost = threading.Lock(), wanted is None, False
        self._label = f"{CLIENT} in" if inputs else CLIENT
        with _clients(api, inputs) as clients:
            self.name, self.client = (
                self._open_virtual(clients) if wanted is None else self._open(wanted, clients)
            )
            clients.remove(self.client)

    def _open(self, wanted: str, clients: list[Any]) -> tuple[str, Any]:
        ports = {name: (each, n) for each in clients for n, name in enumerate(each.get_ports())}
        name = matching(wanted, list(ports))
        client, number = ports[name]
        return name, client.open_port(number, self._label)

    def _open_virtual(self, clients: list[Any]) -> tuple[str, Any]:
        if not clients:
            raise LifeMusicError("no MIDI system is running; start ALSA's sequencer or JACK")
        try:
            return VIRTUAL, clients[0].open_virtual_port(self._label)
        except NotImplementedError:
            raise LifeMusicError(
                "this system has no virtual ports; make one with loopMIDI and name it with --port"
            ) from None

    def send(self, message: bytes) -> None:
        """This never waits: while the port is being reopened or closed, messages are dropped."""
        if self._in_use.acquire(blocking=False):
            try:
                if self.client:
                    self.client.send_message(message)
            except _rtmidi().RtMidiError:
                self._lost = not self._virtual
            finally:
                self._in_use.release()

    def poll_and_reconnect(self, on_reconnect: Callable[[], None]) -> str | None:
        if not self._virtual and _lock.acquire(blocking=False):
            try:
                if self.client:
                    self._reconnect_if_needed(on_reconnect)
            finally:
                _lock.release()
        if self._lost:
            return f"the port {self.name} is gone; it is used again when it is back"
        return None

    def _reconnect_if_needed(self, on_reconnect: Callable[[], None]) -> None:
        known = self.client.get_ports()
        same = [name for name in known if _stable(name) == _stable(self.name)]
        if not same:
            self._lost = True
        elif self._lost or self.name not in same:
            with self._in_use, silence_native_stderr(), suppress(_rtmidi().RtMidiError):
                self._lost, self.name = True, self.name if self.name in same else same[0]
                self.client.close_port()
                self.client.open_port(known.index(self.name), self._label)
                on_reconnect()
                self._lost = False

    def close(self) -> None:
        with _lock, self._in_use, silence_native_stderr():
            if self.client:
                self.client.close_port()
                self.client.delete()
            self.client = None


class Input:
    """An input port. `receive` is called on the driver's thread, with each message."""

    def __init__(self, name: str, api: str | None, receive: Callable[[bytes], None]) -> None:
        self._connection, self._receive = Connection(name, api, inputs=True), receive
        self._listen()

    def _listen(self) -> None:
        self._connection.client.ignore_types(timing=False)
        self._connection.client.set_callback(lambda event, _: self._receive(bytes(event[0])))

    def poll_and_reconnect(self) -> str | None:
        return self._connection.poll_and_reconnect(self._listen)

    def close(self) -> None:
        self._connection.close()
