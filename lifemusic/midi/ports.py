"""Real MIDI ports.

This uses python-rtmidi directly. mido makes a new client for every listing, which holds the GIL for
long enough to delay notes, and a port that was unplugged can only be noticed by listing.
"""

import re
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from lifemusic.errors import InputError, LifeMusicError, one_of
from lifemusic.runtime.native_stderr import silence_native_stderr

CLIENT = "lifemusic"
VIRTUAL = f"{CLIENT} (virtual port)"
APIS = {"alsa": "alsa", "jack": "jack", "coremidi": "core", "winmm": "winmm"}

_lock = threading.RLock()  # Opening, closing and listing are not thread-safe.
_FLUSH_S = 0.05  # JACK delivers once a period, and drops what is waiting when a port closes.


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


class _Connection:
    """An open port that notices when its device goes, and takes it up again when it is back."""

    def __init__(self, wanted: str | None, api: str | None, inputs: bool) -> None:
        self.lock, self.virtual, self.lost = threading.Lock(), wanted is None, False
        self._label = f"{CLIENT} in" if inputs else CLIENT
        with _clients(api, inputs) as clients:
            self.name, self.client = (
                self._virtual(clients) if wanted is None else self._named(wanted, clients)
            )
            clients.remove(self.client)

    def _named(self, wanted: str, clients: list[Any]) -> tuple[str, Any]:
        ports = {name: (each, n) for each in clients for n, name in enumerate(each.get_ports())}
        name = matching(wanted, list(ports))
        client, number = ports[name]
        return name, client.open_port(number, self._label)

    def _virtual(self, clients: list[Any]) -> tuple[str, Any]:
        if not clients:
            raise LifeMusicError("no MIDI system is running; start ALSA's sequencer or JACK")
        try:
            return VIRTUAL, clients[0].open_virtual_port(self._label)
        except NotImplementedError:
            raise LifeMusicError(
                "this system has no virtual ports; make one with loopMIDI and name it with --port"
            ) from None

    def trouble(self, on_return: Callable[[], None]) -> str | None:
        if self.virtual or not _lock.acquire(blocking=False):
            return self._message()
        try:
            if self.client:
                self._look(on_return)
        finally:
            _lock.release()
        return self._message()

    def _look(self, on_return: Callable[[], None]) -> None:
        known = self.client.get_ports()
        same = [name for name in known if _stable(name) == _stable(self.name)]
        if not same:
            self.lost = True
        elif self.lost or self.name not in same:
            with self.lock, silence_native_stderr(), suppress(_rtmidi().RtMidiError):
                self.lost, self.name = True, self.name if self.name in same else same[0]
                self.client.close_port()
                self.client.open_port(known.index(self.name), self._label)
                on_return()
                self.lost = False

    def _message(self) -> str | None:
        return (
            f"the port {self.name} is gone; it is used again when it is back" if self.lost else None
        )

    def close(self) -> None:
        with _lock, self.lock, silence_native_stderr():
            if self.client:
                self.client.close_port()
                self.client.delete()
            self.client = None


class Input:
    """An input port. `receive` is called on the driver's thread, with each message and its time."""

    def __init__(self, name: str, api: str | None, receive: Callable[[bytes, float], None]) -> None:
        self._connection, self._receive = _Connection(name, api, inputs=True), receive
        self._listen()

    def _listen(self) -> None:
        self._connection.client.ignore_types(timing=False)
        self._connection.client.set_callback(
            lambda event, _: self._receive(bytes(event[0]), time.perf_counter())
        )

    def trouble(self) -> str | None:
        return self._connection.trouble(self._listen)

    def close(self) -> None:
        self._connection.close()
