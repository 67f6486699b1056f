"""From parsed arguments to outputs and inputs."""

from argparse import Namespace

from lifemusic.cli.clock_options import chosen_clock
from lifemusic.playback.devices import DeviceConfig
from lifemusic.playback.outputs.table import OUTPUTS, chosen_output


def device_config(args: Namespace) -> DeviceConfig:
    given = vars(args)
    output = chosen_output({kind: given.get(kind.__name__) for kind in OUTPUTS}, args.midi_api)
    output.kind.check(output)
    return DeviceConfig(output, chosen_clock(args), args.send_clock, args.midi_in)
