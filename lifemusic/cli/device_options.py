"""The outputs, inputs and clock that the parsed arguments name."""

from argparse import Namespace

from lifemusic.cli.arguments import WINDOW
from lifemusic.errors import InputError, within
from lifemusic.playback.clocks.clock import Clock, InternalClock
from lifemusic.playback.clocks.table import CLOCKS
from lifemusic.playback.devices import DeviceConfig
from lifemusic.playback.outputs.output import OutputSpec, Silent
from lifemusic.playback.outputs.table import OUTPUTS, chosen_output, output_named


def device_config(args: Namespace) -> DeviceConfig:
    given, in_window = vars(args), args.command == WINDOW
    output = chosen_output({kind: given.get(kind.__name__) for kind in OUTPUTS}, args.midi_api)
    output.kind.check(output)
    routes = _routes(args.route or [], args.midi_api)
    if routes and output.kind is Silent and not in_window:
        raise InputError("--silent only animates; to silence one voice, use --route VOICE=silent")
    clock = chosen_clock(args)
    return DeviceConfig(output, clock, args.send_clock, args.midi_in, routes, remembers=in_window)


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
