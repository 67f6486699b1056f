"""The MIDI inputs: one for keys and knobs, and one for a clock."""

from collections.abc import Callable
from functools import partial

from lifemusic.midi import messages, ports

Receiver = Callable[[bytes], object]


class Inputs:
    """The open input ports. One that serves both uses is opened once, as Windows allows no more.

    Choosing a port may block, and is for one thread at a time. If it fails, nothing has changed.
    """

    def __init__(self, api: str | None, on_channel: Receiver, on_clock: Receiver) -> None:
        self._api = api
        self._receivers = {"keys": on_channel, "clock": on_clock}
        self._uses: dict[ports.Input, set[str]] = {}  # Replaced and never resized, for readers.

    @property
    def keyboard(self) -> ports.Input | None:
        return next((port for port, uses in self._uses.items() if "keys" in uses), None)

    def use_for_keys(self, name: str | None) -> None:
        self._use("keys", name)

    def use_for_clock(self, name: str | None) -> None:
        self._use("clock", name)

    def _use(self, use: str, name: str | None) -> None:
        chosen = None if name is None else self._opened(name)
        for port, uses in self._uses.items():
            if port is chosen:
                uses.add(use)
            else:
                uses.discard(use)
        unused = [port for port, uses in self._uses.items() if not uses]
        self._uses = {port: uses for port, uses in self._uses.items() if uses}
        for port in unused:
            port.close()

    def _opened(self, wanted: str) -> ports.Input:
        name = ports.matching(wanted, ports.names(self._api, inputs=True))
        if port := next((each for each in self._uses if each.name == name), None):
            return port
        uses: set[str] = set()
        port = ports.Input(name, self._api, partial(self._receive, uses))
        self._uses = self._uses | {port: uses}
        return port

    def _receive(self, uses: set[str], message: bytes) -> None:
        kind = messages.kind(message)
        use = "keys" if kind < 0xF0 else "clock" if kind >= messages.SONG_POSITION else ""
        if use in uses:
            self._receivers[use](message)

    def poll_and_reconnect(self) -> str | None:
        problems = [port.poll_and_reconnect() for port in self._uses]
        return next(filter(None, problems), None)

    def close(self) -> None:
        for port in self._uses:
            port.close()
