"""A MIDI port as an output."""

import time

from lifemusic.midi.ports import _FLUSH_S, _Connection, _rtmidi
from lifemusic.playback.outputs.output import Output


class Port(Output):
    """An output port, or with no name a virtual one for others to connect to."""

    def __init__(self, name: str | None, api: str | None = None) -> None:
        self._connection = _Connection(name, api, inputs=False)
        self.name = self._connection.name
        self._programs: dict[int, bytes] = {}

    def send(self, message: bytes, due_s: float) -> None:
        connection = self._connection
        with connection.lock:
            if len(message) == 2:
                self._programs[message[0]] = message
            if connection.client:
                try:
                    connection.client.send_message(message)
                except _rtmidi().RtMidiError:
                    connection.lost = not connection.virtual

    def trouble(self) -> str | None:
        def choose_instruments_again() -> None:
            for message in self._programs.values():
                self._connection.client.send_message(message)

        return self._connection.trouble(choose_instruments_again)

    def close(self, linger: bool = False) -> None:
        time.sleep(_FLUSH_S)
        self._connection.close()
