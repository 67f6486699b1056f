"""From parsed arguments to a clock."""

from argparse import Namespace

from lifemusic.errors import InputError
from lifemusic.playback.clocks.clock import Clock
from lifemusic.playback.clocks.internal import InternalClock
from lifemusic.playback.clocks.table import CLOCKS


def chosen_clock(args: Namespace) -> Clock:
    sources = {kind: vars(args)[kind.__name__] for kind in CLOCKS if kind.flag}
    clocks = [
        kind(source if isinstance(source, str) else None)
        for kind, source in sources.items()
        if source not in (None, False)
    ]
    if clocks[1:]:
        raise InputError("only one clock can be followed; choose one")
    return clocks[0] if clocks else InternalClock()
