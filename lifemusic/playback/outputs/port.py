"""MIDI ports as outputs."""

import time

from lifemusic.midi import ports
from lifemusic.playback.outputs.output import Output, OutputSpec

_FLUSH_S = 0.05  # JACK delivers once a period, and drops what is waiting when a port closes.


class Port(Output):
    flag = "--port NAME"
    help = "a MIDI port's name, or a unique part of it"
    is_port = True

    def __init__(self, spec: OutputSpec) -> None:
        super().__init__(spec)
        self._connection = ports.Output(spec.target, spec.midi_api)
        self.name = self._connection.name

    @classmethod
    def targets(cls, midi_api: str | None) -> list[str | None]:
        return [*ports.names(midi_api)]

    def send(self, message: bytes, due_s: float) -> None:
        self._connection.send(message)

    def poll_and_reconnect(self) -> str | None:
        self.name = self._connection.name
        return self._connection.problem

    def close(self, linger: bool = False) -> None:
        time.sleep(_FLUSH_S)
        self._connection.close()


class VirtualPort(Port):
    label = ports.VIRTUAL
    flag = "--virtual"
    help = f"open a port named {ports.CLIENT}"

    @classmethod
    def targets(cls, midi_api: str | None) -> list[str | None]:
        return [None] if ports.has_virtual_ports() else []
