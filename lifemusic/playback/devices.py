"""The player with all that is connected to it: outputs, a clock, and perhaps a keyboard."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field

from lifemusic.errors import InputError, within
from lifemusic.midi import messages
from lifemusic.playback.clocks.clock import Clock
from lifemusic.playback.clocks.internal import InternalClock
from lifemusic.playback.inputs import Inputs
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

    def __post_init__(self) -> None:
        if self.send_clock and self.clock.leader:
            raise InputError("a clock cannot be both sent and followed; choose one")
        outputs = self.output, *self.routes.values()
        if self.send_clock and not any(each.kind.is_port for each in outputs):
            raise InputError("a clock is sent to a MIDI port; add --port or --virtual")


class Devices:
    """The open player, outputs and inputs.

    The `set` methods may block, and are for one thread. If one fails, nothing has changed.
    """

    def __init__(self, config: DeviceConfig, output: Output, scheduler: Scheduler) -> None:
        """Open the inputs and the routes to ports. Other routes are slow, and left to `set_route`.

        It owns `output`, which may be a substitute for the one in `config`.
        """
        self.config, self.scheduler = config, scheduler
        self.on_key: Callable[[bytes], object] = lambda message: None
        """Given each note-on and note-off that comes in, on the input's thread."""
        self.on_control: Callable[[bytes], bool] = lambda message: False
        """Given each channel message first, on the same thread. One that it takes is no key."""
        self._keys_down: set[tuple[int, int]] = set()
        self.router = Router(output, scheduler)
        self.inputs = Inputs(config.output.midi_api, self._receive_key, self._receive_clock)
        try:
            self.player = Player(self.router, config.clock, scheduler, config.send_clock)
        except BaseException:
            self.router.close()
            raise
        try:
            for voice, spec in config.routes.items():
                if spec.kind.is_port:
                    with within(f"--route {voice}"):
                        self.set_route(voice, spec)
            self.inputs.use_for_clock(config.clock.input_port)
            self.set_keyboard(config.midi_in)
        except BaseException:
            self.close()
            raise

    def set_output(self, spec: OutputSpec) -> None:
        """Choose where the voices with no route go."""
        output, routes = self._opened(spec), self.router.routes
        same = {voice: output for voice, each in routes.items() if each.is_for(output.spec)}
        self.router.assign(output, {**routes, **same})

    def set_route(self, voice: str, spec: OutputSpec, replacing: Collection[str] = ()) -> None:
        """Add a route, which counts before all earlier ones, and remove those of `replacing`."""
        output = self._opened(spec)
        self.router.assign(self.router.main, self._without([voice, *replacing]) | {voice: output})

    def remove_routes(self, voices: Collection[str]) -> None:
        self.router.assign(self.router.main, self._without(voices))

    def _without(self, voices: Collection[str]) -> dict[str, Output]:
        return {voice: each for voice, each in self.router.routes.items() if voice not in voices}

    def _opened(self, spec: OutputSpec) -> Output:
        """Return the open output for a spec, or else open it. A failed synth is opened anew."""
        spec = spec.kind.in_full(spec)
        for output in self.router.outputs:
            if output.is_for(spec) and (output.is_port or not output.poll_and_reconnect()):
                return output
        return spec.open()

    def set_keyboard(self, name: str | None) -> None:
        before = self.inputs.keyboard
        self.inputs.use_for_keys(name)
        if before and self.inputs.keyboard is not before:
            self._release_keys()

    def _release_keys(self) -> None:
        """Pass on a note-off for each key that is down, as its keyboard has gone."""
        down, self._keys_down = self._keys_down, set()
        for key in sorted(down):
            self.on_key(messages.note_off(*key))

    def _receive_clock(self, message: bytes) -> None:
        self.player.receive(message, self.scheduler.now())

    def _receive_key(self, message: bytes) -> None:
        kind = messages.kind(message)
        if not self.on_control(message) and kind in (messages.NOTE_ON, messages.NOTE_OFF):
            note = self._keys_down.add if kind == messages.NOTE_ON else self._keys_down.discard
            note((messages.channel(message), message[1]))
            self.on_key(message)

    def poll_and_reconnect(self) -> str | None:
        if (keyboard := self.inputs.keyboard) and keyboard.problem:
            self._release_keys()
        problems = self.router.poll_and_reconnect(), self.inputs.poll_and_reconnect()
        return next(filter(None, problems), None)

    def close(self, linger: bool = False) -> None:
        try:
            self.player.close(linger)
        finally:
            self.inputs.close()
