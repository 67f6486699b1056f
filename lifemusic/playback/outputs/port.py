"""MIDI ports as outputs."""

import time
from dataclasses import replace

from lifemusic.midi import port_names, ports
from lifemusic.playback.outputs.output import Output, OutputSpec

_FLUSH_S = 0.05  # JACK delivers once a period, and drops what is waiting when a port closes.
_TAIL_S = 1.5


class Port(Output):
    flag = "--port NAME"
    help = "a MIDI port's name, or a unique part of it"
    is_port = True

    def __init__(self, spec: OutputSpec) -> None:
        super().__init__(spec)
        self._connection = ports.Output(spec.target, spec.midi_api)
        self.name = self._connection.name
        self.device = port_names.lasting(self.name)
        self.spec = spec if spec.target is None else replace(spec, target=self.name)

    @classmethod
    def targets(cls, midi_api: str | None) -> list[str | None]:
        return [*ports.names(midi_api)]

    @classmethod
    def in_full(cls, spec: OutputSpec) -> OutputSpec:
        if spec.target is None:
            return spec
        return replace(spec, target=port_names.matching(spec.target, ports.names(spec.midi_api)))

    def is_for(self, spec: OutputSpec) -> bool:
        return spec.kind is self.spec.kind and spec.target in (None, self._connection.name)

    def send(self, message: bytes, due_s: float) -> None:
        self._connection.send(message)

    def poll_and_reconnect(self) -> str | None:
        self.name = self._connection.name
        return self._connection.problem

    def close(self, linger: bool = False) -> None:
        """Leave the synth's mix at its defaults, which the next piece may count on."""
        try:
            if linger and self._connection.is_mixed:
                time.sleep(_TAIL_S)
        finally:
            self._connection.reset_mix()
            time.sleep(_FLUSH_S)
            self._connection.close()


class VirtualPort(Port):
    label = ports.VIRTUAL
    flag = "--virtual"
    help = f"open a port named {port_names.CLIENT}"

    @classmethod
    def targets(cls, midi_api: str | None) -> list[str | None]:
        return [None] if ports.has_virtual_ports() else []
