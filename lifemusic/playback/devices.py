"""The player with all that is connected to it: an output, a clock, and perhaps a keyboard."""

from collections.abc import Callable
from dataclasses import dataclass, field

from lifemusic.errors import InputError
from lifemusic.midi import messages, ports
from lifemusic.playback.clocks.clock import Clock
from lifemusic.playback.clocks.internal import InternalClock
from lifemusic.playback.outputs.output import Output, OutputSpec
from lifemusic.playback.player import Player
from lifemusic.runtime.scheduler import Scheduler


@dataclass(frozen=True)
class DeviceConfig:
    output: OutputSpec
    clock: Clock = field(default_factory=InternalClock)
    send_clock: bool = False
    midi_in: str | None = None

    def __post_init__(self) -> None:
        if self.send_clock and self.clock.leader:
            raise InputError("a clock cannot be both sent and followed; choose one")
        if self.send_clock and not self.output.kind.is_port:
            raise InputError("a clock is sent to a MIDI port; add --port or --virtual")


class Devices:
    def __init__(self, config: DeviceConfig, output: Output, scheduler: Scheduler) -> None:
        """Takes charge of `output`, which may stand in for the one asked for, and opens inputs."""
        self.config, self.scheduler = config, scheduler
        self.on_key: Callable[[bytes], object] = lambda message: None
        """Given each note-on and note-off that comes in, on the input's thread."""
        self.on_control: Callable[[bytes], bool] = lambda message: False
        """Given each channel message first, on the same thread. One that it takes is no key."""
        self.player = Player(output, config.clock, scheduler, config.send_clock)
        self._inputs: list[ports.Input] = []
        try:
            self._open_inputs()
        except BaseException:
            self.close()
            raise

    def _open_inputs(self) -> None:
        """A port that gives both clock and keys is opened once, as Windows allows no more."""
        clock, keys = self.config.clock.input_port, self.config.midi_in
        api = self.config.output.midi_api
        if clock is not None and keys is not None:
            known = ports.names(api, inputs=True)
            if ports.matching(clock, known) == ports.matching(keys, known):
                self._inputs.append(ports.Input(clock, api, self._receive_both))
                return
        for name, receive in ((clock, self._receive_clock), (keys, self._receive_key)):
            if name is not None:
                self._inputs.append(ports.Input(name, api, receive))

    def _receive_both(self, message: bytes) -> None:
        self._receive_clock(message)
        self._receive_key(message)

    def _receive_clock(self, message: bytes) -> None:
        if messages.kind(message) >= messages.SONG_POSITION:
            self.player.receive(message, self.scheduler.now())

    def _receive_key(self, message: bytes) -> None:
        if messages.kind(message) >= 0xF0 or self.on_control(message):
            return
        if messages.kind(message) in (messages.NOTE_ON, messages.NOTE_OFF):
            self.on_key(message)

    def poll_and_reconnect(self) -> str | None:
        problems = [each.poll_and_reconnect() for each in self._inputs]
        problems.insert(0, self.player.output.poll_and_reconnect())
        return next(filter(None, problems), None)

    def close(self, linger: bool = False) -> None:
        try:
            self.player.close(linger)
        finally:
            for each in self._inputs:
                each.close()
