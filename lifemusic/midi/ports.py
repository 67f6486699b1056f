"""Real MIDI ports.

This uses RtMidi directly. mido makes a new client for every listing, which holds the GIL for long
enough to delay notes, and a port that was unplugged can only be noticed by listing.
"""

import threading
import time
from collections.abc import Callable
from contextlib import suppress

from lifemusic.midi import messages
from lifemusic.midi.binding import DriverError
from lifemusic.midi.channel_state import ChannelState
from lifemusic.midi.connection import APIS, VIRTUAL, Connection, has_virtual_ports, listed
from lifemusic.midi.port_names import CLIENT, foreign, found_again, matching
from lifemusic.midi.port_thread import thread
from lifemusic.runtime import log, priority
from lifemusic.runtime.scheduler import start_thread

__all__ = [
    "APIS",
    "CLIENT",
    "VIRTUAL",
    "Input",
    "Output",
    "foreign",
    "found_again",
    "has_virtual_ports",
    "matching",
    "names",
]

_READ_S = 0.001
_BATCH = 64  # The most messages between two sleeps, so that a flood leaves time for all else.


def names(api: str | None = None, inputs: bool = False) -> list[str]:
    return thread.call(lambda: listed(api, inputs))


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

    def _joined(self) -> None:
        self._resend_state = True

    def _reconnected(self) -> None:
        self._resend_state = True
        with suppress(DriverError):  # A synth that was only cut off has missed some note-offs.
            for channel in self._channels.copy():
                for message in self._state.silencing(channel):
                    self._client.send(message)


class Input(Connection):
    """An input port. `receive` is called with each message, on a thread of the input's own.

    That thread reads RtMidi's queue. With a callback instead, closing can crash the process, and
    JACK has to wait for the GIL.
    """

    def __init__(self, name: str, api: str | None, receive: Callable[[bytes], None]) -> None:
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
                    self._receive(message)
            except Exception as error:
                self._fail(error)
            time.sleep(_READ_S)
