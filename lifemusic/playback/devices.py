"""The player with all that is plugged into it: an output, and perhaps a clock and a keyboard."""

import queue
from collections.abc import Callable
from dataclasses import dataclass, field

from lifemusic.errors import InputError
from lifemusic.midi import messages, ports
from lifemusic.playback.clocks import MidiClockFollower
from lifemusic.playback.outputs.output import Output
from lifemusic.playback.outputs.table import OutputSpec
from lifemusic.playback.player import Player


@dataclass(frozen=True)
class DeviceConfig:
    output: OutputSpec = field(default_factory=OutputSpec)
    send_clock: bool = False
    clock_in: str | None = None
    midi_in: str | None = None

    def __post_init__(self) -> None:
        if self.send_clock and self.clock_in is not None:
            raise InputError("a clock cannot be both sent and followed; choose one")
        if self.send_clock and not self.output.is_port:
            raise InputError("a clock is sent to a MIDI port; add --port or --virtual")


class Devices:
    def __init__(self, config: DeviceConfig, output: Output) -> None:
        """Takes charge of `output`, and opens the inputs."""
        self.config = config
        self.keyboard: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        """The note-ons and note-offs that have come in."""
        self.on_key: Callable[[], object] = lambda: None
        self.player = Player(output, config.send_clock, follow=config.clock_in is not None)
        self._inputs: list[ports.Input] = []
        try:
            for name, receive in (
                (config.clock_in, self._hear_clock),
                (config.midi_in, self._hear_key),
            ):
                if name is not None:
                    self._inputs.append(ports.Input(name, config.output.midi_api, receive))
        except BaseException:
            self.close()
            raise

    def _hear_clock(self, message: bytes, time_s: float) -> None:
        if messages.kind(message) >= messages.SONG_POSITION:
            self.player.hear_clock(message, time_s)

    def _hear_key(self, message: bytes, _: float) -> None:
        if messages.kind(message) in (messages.NOTE_ON, messages.NOTE_OFF):
            self.keyboard.put(message)
            self.on_key()

    @property
    def waiting(self) -> bool:
        """Whether another's clock is followed, and stands still."""
        return isinstance(self.player.clock, MidiClockFollower) and not self.player.clock.running

    def trouble(self) -> str | None:
        found = [self.player.output.trouble(), *(each.trouble() for each in self._inputs)]
        return next(filter(None, found), None)

    def close(self, linger: bool = False) -> None:
        try:
            self.player.close(linger)
        finally:
            for each in self._inputs:
                each.close()
