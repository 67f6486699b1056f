"""The table of clocks. Each but the internal one has a flag."""

from lifemusic.errors import InputError, one_of
from lifemusic.playback.clocks.clock import Clock, ClockSpec, InternalClock
from lifemusic.playback.clocks.link import LinkClock
from lifemusic.playback.clocks.midi_follower import MidiClockFollower

CLOCKS: tuple[type[Clock], ...] = (InternalClock, MidiClockFollower, LinkClock)


def clock_from(spec: ClockSpec) -> Clock:
    """Build a clock, or refuse a description that fits none."""
    kinds = {each.kind: each for each in CLOCKS}
    kind = kinds[one_of("clock", spec.kind, kinds)]
    if " " in kind.flag and spec.source is None:
        raise InputError(f"{kind.label} needs a port; `lifemusic ports` lists them")
    for name in spec.options:
        if name not in (option.name for option in kind.offers):
            raise InputError(f"the clock {spec.kind!r} has no option {name!r}; leave it out")
    return kind(spec.source, spec.options)
