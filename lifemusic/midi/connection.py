"""An open port that notices when its device goes, and reconnects when it is back."""

import atexit
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from lifemusic.errors import LifeMusicError, one_of
from lifemusic.midi import port_names
from lifemusic.midi.binding import DriverError
from lifemusic.midi.client import Client, running
from lifemusic.midi.port_thread import NoAnswerError, thread
from lifemusic.runtime import log

VIRTUAL = f"{port_names.CLIENT} (virtual port)"
APIS = {"alsa": "alsa", "jack": "jack", "coremidi": "core", "winmm": "winmm"}

_open: list["Connection"] = []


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


def listed(api: str | None, inputs: bool) -> list[str]:
    """Return the names of the ports. Only the port thread may call this."""
    with _clients(api, inputs) as clients:
        return [*_offered(clients)]


class Connection:
    """An open MIDI port. Any thread may make, read and close it; the port thread does the rest."""

    def __init__(self, wanted: str | None, api: str | None, inputs: bool) -> None:
        """Open the port that matches `wanted`, or a virtual port if that is None."""
        self.name = VIRTUAL
        self.problem: str | None = None
        self._inputs, self._virtual = inputs, wanted is None
        self._up = False
        self._namesakes: set[str] = (
            set()
        )  # Other devices of the same name, not to be taken for ours.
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
            if self._virtual:
                self._client.open_virtual()
            else:
                self._client.open(self.name, number)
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
            self._client.ping()
            if self._client.dead:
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
        self._namesakes = {*port_names.namesakes(self.name, ports, self._client.system)} - {
            self.name
        }


@atexit.register
def _close_all() -> None:
    """Close every port at exit, or supriya-midi prints a report of leaks."""
    for connection in _open.copy():
        connection.close()
