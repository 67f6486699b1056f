"""From parsed arguments to a clock."""

from argparse import Namespace

from lifemusic.errors import InputError
from lifemusic.playback.clocks.clock import Clock
from lifemusic.playback.clocks.internal import InternalClock
from lifemusic.playback.clocks.table import CLOCKS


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
