"""The player with all that is connected to it: outputs, a clock, and perhaps a keyboard."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field

from lifemusic.errors import InputError, within
from lifemusic.midi import messages, port_names, ports
from lifemusic.playback.clocks.clock import Clock, InternalClock
from lifemusic.playback.outputs.latency import FlaggedLatencies, Latencies
from lifemusic.playback.outputs.output import Output, OutputSpec
from lifemusic.playback.outputs.router import Router
from lifemusic.playback.player import Player
from lifemusic.runtime.scheduler import Scheduler


@dataclass(frozen=True)
class DeviceConfig:
    """The outputs, clock and input that the command line asks for."""

    output: OutputSpec
    clock: Clock = field(default_factory=InternalClock)
    send_clock: bool = False
    midi_in: str | None = None
    routes: Mapping[str, OutputSpec] = field(default_factory=dict)
    """By a voice's name or number."""
    remembers: bool = False
    """Whether a window adds what was chosen in it before, and keeps what is chosen now."""
    latencies: Latencies = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.send_clock and self.clock.leader:
            raise InputError("a clock cannot be both sent and followed; choose one")
        outputs = self.output, *self.routes.values()
        if self.send_clock and not any(each.kind.is_port for each in outputs):
            raise InputError("a clock is sent to a MIDI port; add --port or --virtual")


class Devices:
    """The open player, outputs and inputs.

    Changing one may block, and is for one thread. If that fails, nothing has changed.
    """

    def __init__(self, config: DeviceConfig, output: Output, scheduler: Scheduler) -> None:
        """Open the inputs and the routes to ports. Other routes are slow, and left to the caller.

        It owns `output`, which may be a substitute for the one in `config`.
        """
        self.config, self.scheduler = config, scheduler
        self.on_key: Callable[[bytes], object] = lambda message: None
        """Given each note-on, note-off and move of the pedal, on the input's thread."""
        self.on_control: Callable[[bytes], bool] = lambda message: False
        """Given each channel message first, on the same thread. One that it takes is no key."""
        self._keys_down: set[tuple[int, int]] = set()
        self._is_pedal_down = False
        self.router = Router(output, scheduler)
        self.keyboard: ports.Input | None = None
        self._clock_input: ports.Input | None = None
        self.player = Player(self.router, config.clock, scheduler, config.send_clock)
        try:
            outputs = config.output, *config.routes.values()
            self._latencies = FlaggedLatencies(config.latencies, outputs)
            self._latencies.apply(self.router)
            for voice, spec in config.routes.items():
                if spec.kind.is_port:
                    with within(f"--route {voice}"):
                        self.change_routes({voice: spec})
            self.set_clock_input(config.clock.input_port)
            self.set_keyboard(config.midi_in)
        except BaseException:
            self.close()
            raise

    def set_output(self, spec: OutputSpec) -> None:
        """Choose where the voices with no route go."""
        output, routes = self._opened(spec), self.router.routes
        same = {voice: output for voice, each in routes.items() if each.is_for(output.spec)}
        self.router.assign(output, {**routes, **same})
        self._latencies.apply(self.router)

    def change_routes(self, added: Mapping[str, OutputSpec], removed: Collection[str] = ()) -> None:
        """Add routes, which count before all earlier ones, and remove others."""
        gone = {*added, *removed}
        kept = {voice: each for voice, each in self.router.routes.items() if voice not in gone}
        self.router.assign(self.router.main, kept | {v: self._opened(added[v]) for v in added})
        self._latencies.apply(self.router)

    def _opened(self, spec: OutputSpec) -> Output:
        """Return the open output for a spec, or else open it. A failed synth is opened anew."""
        spec = spec.kind.in_full(spec)
        for output in self.router.outputs:
            if output.is_for(spec) and (output.is_port or not output.poll_and_reconnect()):
                return output
        return spec.open()

    @property
    def _inputs(self) -> list[ports.Input]:
        """The open inputs. One that serves both uses is opened once, as Windows allows no more."""
        return [*dict.fromkeys(filter(None, (self.keyboard, self._clock_input)))]

    def _input(self, wanted: str) -> ports.Input:
        """Return the open input that a name matches, or else open it."""
        api = self.config.output.midi_api
        name = port_names.matching(wanted, ports.names(api, inputs=True))
        is_open = (port for port in self._inputs if port.name == name)
        return next(is_open, None) or ports.Input(name, api, self._receive)

    def set_keyboard(self, name: str | None) -> None:
        before, self.keyboard = self.keyboard, None if name is None else self._input(name)
        if before and before not in self._inputs:
            before.close()
        if before and before is not self.keyboard:
            self._release_keys()

    def set_clock_input(self, name: str | None) -> None:
        before, self._clock_input = self._clock_input, None if name is None else self._input(name)
        if before and before not in self._inputs:
            before.close()

    def _release_keys(self) -> None:
        """Pass on a note-off for each key that is down, and lift the pedal."""
        self._pedal(False)
        down, self._keys_down = self._keys_down, set()
        for key in sorted(down):
            self.on_key(messages.note_off(*key))

    def _pedal(self, is_down: bool) -> None:
        if is_down != self._is_pedal_down:
            self._is_pedal_down = is_down
            self.on_key(messages.control_change(1, messages.SUSTAIN, 127 * is_down))

    def _receive(self, port: ports.Input, message: bytes) -> None:
        kind = messages.kind(message)
        if port is self._clock_input and kind >= messages.SONG_POSITION:
            self.player.receive(message, self.scheduler.now())
        if port is not self.keyboard or kind >= 0xF0:
            return
        is_knob, number = self.on_control(message), message[1] if kind == messages.CONTROL else None
        if number == messages.SUSTAIN:  # It may have become a knob while it was down.
            self._pedal(message[2] >= 64 and not is_knob)
        elif number == messages.RESET_CONTROLLERS:
            self._pedal(False)
        elif number == messages.ALL_SOUND_OFF or messages.is_all_notes_off(message):
            self._release_keys()
        elif kind in (messages.NOTE_ON, messages.NOTE_OFF) and not is_knob:
            note = self._keys_down.add if kind == messages.NOTE_ON else self._keys_down.discard
            note((messages.channel(message), message[1]))
            self.on_key(message)

    def poll_and_reconnect(self) -> str | None:
        if (keyboard := self.keyboard) and keyboard.problem:
            self._release_keys()
        problems = self.router.poll_and_reconnect(), *(p.poll_and_reconnect() for p in self._inputs)
        return next(filter(None, problems), None)

    def close(self, linger: bool = False) -> None:
        try:
            self.player.close(linger)
        finally:
            for port in self._inputs:
                port.close()
