"""The commands that play: in the window, or without one, on the devices that are named."""

import os
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import closing, contextmanager

from lifemusic.cli import commands, signals, start
from lifemusic.cli.arguments import WINDOW
from lifemusic.cli.messages import progress, say
from lifemusic.control import map_file
from lifemusic.control.osc import OscServer
from lifemusic.control.remote import Remote
from lifemusic.errors import InputError, NoAudioError, within
from lifemusic.formats.patterns import library
from lifemusic.music import timeline
from lifemusic.piece.piece import Piece
from lifemusic.playback import warmup
from lifemusic.playback.clocks.clock import Clock, InternalClock
from lifemusic.playback.clocks.table import CLOCKS
from lifemusic.playback.devices import DeviceConfig, Devices
from lifemusic.playback.outputs.latency import Latencies, parse_latency
from lifemusic.playback.outputs.output import Output, OutputSpec, Silent
from lifemusic.playback.outputs.table import OUTPUTS, chosen_output, output_named
from lifemusic.runtime import compiling
from lifemusic.runtime.native_stderr import silence_native_stderr
from lifemusic.runtime.scheduler import Scheduler
from lifemusic.studio.devices.connections import NO_SOUND
from lifemusic.studio.studio import Studio
from lifemusic.terminal import views

Controls = tuple[map_file.KnobMap, OscServer | None]


@contextmanager
def _controls(args: Namespace, may_learn: bool) -> Iterator[Controls]:
    """Load the knob map and open the OSC server, so that a mistake is found before any sound."""
    knob_map = map_file.load(args.map, not may_learn) if args.map else map_file.remembered()
    if knob_map.problem and (may_learn or args.midi_in is not None):
        say(f"your knobs and pads are not in use: {knob_map.problem}")
    if args.osc is None:
        yield knob_map, None
        return
    with closing(OscServer(args.osc)) as osc:
        yield knob_map, osc


def _remote(
    piece: Piece, config: DeviceConfig, output: Output, args: Namespace, controls: Controls
) -> Remote:
    devices = Devices(config, output, Scheduler())
    studio = Studio(piece, devices)
    remote = Remote(studio, *controls)
    devices.on_control = remote.knobs.receive
    if piece.form:
        studio.transport.first_place = start.checked_first(piece, args)
    else:
        studio.transport.last_generation = timeline.last_generation(
            args.first or 0, args.generations
        )
    return remote


def _silence(config: DeviceConfig) -> Output:
    return OutputSpec(Silent, midi_api=config.output.midi_api).open()


def _opened(output: OutputSpec) -> Output:
    """Open an output, with a bar while it waits for the built-in synth to be compiled."""
    warmup.start()
    with progress("compiling the built-in synth") as report:
        compiling.on_wait = report
        try:
            return output.open()
        finally:
            compiling.on_wait = None


def play(args: Namespace) -> None:
    _play(start.opened(args).piece, args)


def _play(piece: Piece, args: Namespace) -> None:
    config, first = device_config(args), start.checked_first(piece, args)
    if args.map and args.midi_in is None:
        say("--map has no effect without --midi-in, which names the controller's port")
    if config.output.kind is Silent and args.osc is None:
        if config.clock.leader or args.midi_in is not None:
            raise InputError("--silent only animates; leave out --clock-in, --link and --midi-in")
        views.animate(start.clips(piece, args, args.generations or min(10**18 - first + 1, 10**18)))
        return
    with silence_native_stderr(), _controls(args, may_learn=False) as controls:
        try:
            output, status = _opened(config.output), ""
        except NoAudioError:
            if not views.in_terminal():
                raise
            say(NO_SOUND)
            output, status = _silence(config), "No audio device: playing silently."
        if config.clock.leader:
            status = f"Following {config.clock.leader}."
        remote = _remote(piece, config, output, args, controls)
        with closing(remote.studio) as studio:
            if piece.form:  # Or a control's change would last only until the next section.
                studio.settings.whole_song = True
            else:
                studio.document.show(start.first_state(piece, first))
            warmup.warm_up()  # Its message must come before the terminal view does.
            views.perform(remote, say, lambda bpm: status or f"{bpm:g} bpm, to {output.name}.")
            studio.close(linger=True)


def window(args: Namespace) -> None:
    bare = args.source is None and args.notes is None
    if bare:
        args.source = library.OPENING
    source, config = start.opened(args), device_config(args)
    first = start.checked_first(source.piece, args)
    with silence_native_stderr():
        if _has_display():
            from lifemusic.window import app

            signals.watch_x_server()
            warmup.start()
            with _controls(args, may_learn=True) as controls:
                output = config.output.open() if config.output.kind.is_port else _silence(config)
                remote = _remote(source.piece, config, output, args, controls)
                app.run(remote, source, first, config.output)
            return
    if views.in_terminal():
        say("there is no display for the window, so this plays in the terminal")
        _play(source.piece, args)
        return
    say("there is no display and no terminal, so here are the first variations")
    commands.print_variations(source.piece, args)
    say(
        f"to get them as MIDI files: lifemusic export {args.source if bare else 'SOURCE'} -o FOLDER"
    )


def _has_display() -> bool:
    if sys.platform == "linux" and not {"DISPLAY", "WAYLAND_DISPLAY"} & set(os.environ):
        return False
    from lifemusic.window import screen

    return screen.is_available()


def device_config(args: Namespace) -> DeviceConfig:
    """Return the outputs, inputs and clock that the parsed arguments name."""
    given, in_window = vars(args), args.command == WINDOW
    output = chosen_output({kind: given.get(kind.__name__) for kind in OUTPUTS}, args.midi_api)
    output.kind.check(output)
    routes = _routes(args.route or [], args.midi_api)
    if routes and output.kind is Silent and not in_window:
        raise InputError("--silent only animates; to silence one voice, use --route VOICE=silent")
    clock, latencies = chosen_clock(args), _latencies(args.latency or [], args.midi_api)
    return DeviceConfig(output, clock, args.send_clock, args.midi_in, routes, in_window, latencies)


def chosen_clock(args: Namespace) -> Clock:
    given = vars(args)
    kinds = [kind for kind in CLOCKS if given.get(kind.__name__) not in (None, False)]
    if kinds[1:]:
        raise InputError("only one clock can be followed; choose one")
    kind = kinds[0] if kinds else InternalClock
    options = [(each, option) for each in CLOCKS for option in each.offers if given[option.name]]
    for owner, option in options:
        if owner is not kind or not (owner.flag or args.send_clock):
            needed = owner.flag or "--send-clock, on lifemusic's own clock"
            raise InputError(f"--{option.name} goes with {needed}; add that, or leave it out")
    source = given.get(kind.__name__)
    return kind(source if isinstance(source, str) else None, [each.name for _, each in options])


def _latencies(texts: list[str], midi_api: str | None) -> Latencies:
    latencies: dict[OutputSpec | None, int] = {}
    for text in texts:
        name, _, number = (part.strip() for part in text.rpartition("="))
        with within("--latency"):
            latencies[output_named(name, midi_api) if name else None] = parse_latency(number)
    return latencies


def _routes(texts: list[str], midi_api: str | None) -> dict[str, OutputSpec]:
    routes = {}
    for text in texts:
        voice, _, target = (part.strip() for part in text.partition("="))
        if not (voice and target):
            raise InputError(
                f"--route {text!r} needs a voice and an output, such as drums=TR-8 or 2=synth"
            )
        if voice.casefold() in routes:
            raise InputError(f"--route names {voice} twice; a voice has one output")
        with within(f"--route {voice}"):
            routes[voice.casefold()] = spec = output_named(target, midi_api)
            spec.kind.check(spec)
    return routes
