"""Real MIDI ports, which notice when their device goes, and reconnect when it is back.

This uses RtMidi directly. mido makes a new client for every listing, which holds the GIL for long
enough to delay notes, and a port that was unplugged can only be noticed by listing.
"""

import atexit
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from lifemusic.errors import LifeMusicError, one_of
from lifemusic.midi import messages, port_names
from lifemusic.midi.client import Client, DriverError, running
from lifemusic.midi.events import ChannelState
from lifemusic.midi.port_thread import NoAnswerError, thread
from lifemusic.music.mix import DEFAULTS
from lifemusic.runtime import log, priority
from lifemusic.runtime.scheduler import start_thread

VIRTUAL = f"{port_names.CLIENT} (virtual port)"
APIS = {"alsa": "alsa", "jack": "jack", "coremidi": "core", "winmm": "winmm"}

_open: list["Connection"] = []

_READ_S = 0.001
_BATCH = 64  # The most messages between two sleeps, so that a flood leaves time for all else.


def has_virtual_ports() -> bool:
    return sys.platform != "win32"


@contextmanager
def _clients(api: str | None, inputs: bool) -> Iterator[list[Client]]:
    """Open a client for each running MIDI system, and close those still in the list after."""
    clients = running([APIS[one_of("MIDI system", api, APIS)]] if api else [*APIS.values()], inputs)
    try:
        yield clients
    finally:
        for client in clients:
            client.close()


def _offered(clients: list[Client]) -> dict[str, tuple[Client, int]]:
    return {
        name: (client, number)
        for client in clients
        for name, number in client.ports().items()
        if not port_names.is_our_input(name)
    }


def names(api: str | None = None, inputs: bool = False) -> list[str]:
    def listed() -> list[str]:
        with _clients(api, inputs) as clients:
            return [*_offered(clients)]

    return thread.call(listed)


class Connection:
    """An open MIDI port. Any thread may make, read and close it; the port thread does the rest."""

    def __init__(self, wanted: str | None, api: str | None, inputs: bool) -> None:
        """Open the port that matches `wanted`, or a virtual port if that is None."""
        self.name = VIRTUAL
        self.problem: str | None = None
        self._inputs, self._virtual = inputs, wanted is None
        self._up = False
        self._namesakes: set[str] = set()  # Other devices of this name, not to be taken for ours.
        self._peers: set[str] = set()
        thread.call(lambda: self._start(wanted, api))

    def close(self) -> None:
        with suppress(NoAnswerError):
            thread.call(self._close)

    def _reconnected(self) -> None:
        """Called when a lost port has been opened again, before it is used."""

    def _joined(self) -> None:
        """Called when another program has connected to the virtual port."""

    def _start(self, wanted: str | None, api: str | None) -> None:
        if wanted is None and not has_virtual_ports():
            raise LifeMusicError(
                "Windows has no virtual ports; make one with loopMIDI and name it with --port"
            )
        with _clients(api, self._inputs) as clients:
            if wanted is not None:
                ports = _offered(clients)
                self.name = port_names.matching(wanted, ports)
                self._client, number = ports[self.name]
                self._note_namesakes(self._client.ports())
            elif clients:
                self._client, number = clients[0], 0
            else:
                linux = sys.platform == "linux"
                advice = "start ALSA's sequencer or JACK" if linux else "leave out --midi-api"
                raise LifeMusicError(f"no MIDI system is running; {advice}")
            self._open_port(number)
            clients.remove(self._client)
        self._up = True
        _open.append(self)
        thread.checks.append(self._check)

    def _open_port(self, number: int) -> None:
        try:
            self._client.open(self.name, None if self._virtual else number)
        except DriverError as error:
            self._client.close_port()
            raise LifeMusicError(f"cannot open the port {self.name}{self._why(error)}") from None

    def _why(self, error: DriverError) -> str:
        ours = {(each.name, each._inputs) for each in _open if each._up}
        if self._virtual or self._client.system not in ("winmm", "alsa"):
            return f" ({error}); try another"
        if (self.name, self._inputs) in ours:
            return ": lifemusic has it open already; go on with that, or choose another"
        return ": another program, such as a DAW, may hold it; turn it off there, or choose another"

    def _close(self) -> None:
        if self in _open:
            _open.remove(self)
            thread.checks.remove(self._check)
            self._up = False
            self._client.close()

    def _check(self) -> None:
        try:
            if not self._client.ping():
                self.problem = f"JACK is gone; {self.name} is used again when it is back"
                self._rejoin()
            if not self._client.dead:
                self.problem = self._check_virtual() if self._virtual else self._check_named()
        except Exception as error:
            self.problem = log.explained(error)

    def _rejoin(self) -> None:
        self._up = False
        if any(each._client.dead for each in _open[: _open.index(self)]):
            return  # JACK numbers our clients in turn, so the same order keeps the same names.
        if clients := running([self._client.system], self._inputs):
            self._client = clients[0]

    def _check_virtual(self) -> str | None:
        problem = self.problem
        if not self._up:
            self._open_port(0)
            self._up = True
            problem = f"JACK has restarted; connect to {self.name} again" if self._peers else None
            self._peers = set()
        before, self._peers = self._peers, self._client.peers() or set()
        if self._peers - before:
            self._joined()
        return None if self._peers else problem

    def _check_named(self) -> str | None:
        client, ports = self._client, self._client.ports()
        if self._up and self.name in ports and client.reaches(self.name, ports[self.name]):
            self._note_namesakes(ports)
            return None
        self._up = False
        client.close_port()
        same = port_names.namesakes(self.name, ports, client.system)
        if not (same := [name for name in same if name not in self._namesakes]):
            return f"the port {self.name} is gone; it is used again when it is back"
        self.name = self.name if self.name in same else same[0]
        self._open_port(ports[self.name])
        if not client.reaches(self.name, ports[self.name]):
            return f"the port {self.name} takes no connection yet; it is used again when it does"
        self._reconnected()
        self._up = True
        return None

    def _note_namesakes(self, ports: dict[str, int]) -> None:
        same = port_names.namesakes(self.name, ports, self._client.system)
        self._namesakes = set(same) - {self.name}


@atexit.register
def _close_all() -> None:
    """Close every port at exit, or supriya-midi prints a report of leaks."""
    for connection in _open.copy():
        connection.close()


class Output(Connection):
    """An output port. A receiver that connects later is sent the programs and controllers again."""

    def __init__(self, name: str | None, api: str | None) -> None:
        self._state = ChannelState()
        self._channels: set[int] = set()
        self._resend_state = False
        super().__init__(name, api, inputs=False)

    def send(self, message: bytes) -> None:
        """Send a message without blocking, or drop it if the port is lost. For one thread only."""
        self._state.update(message)
        if messages.kind(message) == messages.NOTE_ON:
            self._channels.add(messages.channel(message))
        if not self._up:
            return
        try:
            if self._resend_state:
                self._resend_state = False
                for each in self._state:
                    self._client.send(each)
            self._client.send(message)
        except DriverError:
            if not self._virtual:
                self._up = False

    @property
    def is_mixed(self) -> bool:
        """Whether it has moved a controller of the mix off its default."""
        return bool(self._state.moved)

    def reset_mix(self) -> None:
        """Put those controllers back. What still rings is cut first, or it would jump in level."""
        moved = sorted(self._state.moved)
        for channel in dict(moved):
            self.send(messages.control_change(channel, messages.ALL_SOUND_OFF, 0))
        for channel, number in moved:
            self.send(messages.control_change(channel, number, DEFAULTS[number]))

    def _joined(self) -> None:
        self._resend_state = True

    def _reconnected(self) -> None:
        self._resend_state = True
        with suppress(DriverError):  # A synth that was only cut off has missed some note-offs.
            for channel in self._channels.copy():
                for message in self._state.silencing(channel):
                    self._client.send(message)


class Input(Connection):
    """An input port. `receive` is called with it and each message, on a thread of its own.

    That thread reads RtMidi's queue. With a callback instead, closing can crash the process, and
    JACK has to wait for the GIL.
    """

    def __init__(
        self, name: str, api: str | None, receive: Callable[["Input", bytes], None]
    ) -> None:
        self._receive, self._closing = receive, threading.Event()
        self._failure: str | None = None
        super().__init__(name, api, inputs=True)
        self._reader = start_thread("midi in", self._read, self._fail)

    def poll_and_reconnect(self) -> str | None:
        """Return the port's problem, if any. The port thread does the reconnecting."""
        failure, self._failure = self._failure, None
        return self.problem or failure

    def close(self) -> None:
        self._closing.set()
        self._reader.join()
        super().close()

    def _fail(self, error: BaseException) -> None:
        self._failure = log.explained(error)

    def _read(self) -> None:
        priority.set_realtime()
        while not self._closing.is_set():
            try:
                for _ in range(_BATCH):
                    if not (message := self._client.read()):
                        break
                    self._receive(self, message)
            except Exception as error:
                self._fail(error)
            time.sleep(_READ_S)
