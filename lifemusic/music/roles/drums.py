"""Drums: a steady pattern for the meter, with ghost notes and fills from the cells."""

from lifemusic.music.part import Reading
from lifemusic.music.resolved_voice import ResolvedVoice
from lifemusic.music.step import Step
from lifemusic.theory import timing
from lifemusic.theory.drums import CRASH, HAT, KICK, SNARE
from lifemusic.theory.timing import Context

_RIM, _CLAP, _OPEN_HAT, _SHAKER = 37, 39, 46, 70
_FILL = (45, 47, 50, SNARE)  # From the bottom of the strip up.
_PHRASE_BARS = 4
_BUSY = 4  # Live cells in a column that make a ghost note.
_EIGHTH = timing.QUARTER // 2


def steps(reading: Reading) -> tuple[Step, ...]:
    voice, cells, route, context, *_ = reading
    result, meter = [], context.meter
    for tick, playhead in route:
        live = cells[:, playhead.column].nonzero()[0].tolist()
        into_bar, bar = context.ticks_into_bar(tick), context.bar(tick)
        pulse, late = meter.pulse_at(into_bar)
        hits = _steady(voice, context, pulse, late)
        rows: tuple[int, ...] = ()
        # A fill takes the last pulse of a phrase, or the last two of every second one.
        fill_from = meter.pulses[
            -2 if (bar + 1) % (2 * _PHRASE_BARS) == 0 and meter.pulses[3:] else -1
        ]
        if (
            into_bar == 0
            and KICK in hits
            and bar % (2 * _PHRASE_BARS) == 0
            and voice.pattern != "light"
        ):
            hits = {KICK: hits[KICK], CRASH: 80}
        elif live and (bar + 1) % _PHRASE_BARS == 0 and into_bar >= max(fill_from, 1):
            rows = (live[-1],)
            drum = _FILL[live[-1] * len(_FILL) // voice.strip.height]
            kick = {KICK: hits[KICK]} if KICK in hits else {}
            hits = kick | {drum: (60 if voice.pattern == "light" else 90) - (15 if late else 0)}
        elif late and len(live) >= _BUSY:
            rows, is_low = (live[0],), live[0] < voice.strip.height // 4 and late % _EIGHTH == 0
            hits |= {KICK: 70} if is_low and voice.pattern == "backbeat" else {_ghost(voice): 32}
        drums = tuple(sorted(hits))
        result.append(Step(tick, playhead, drums, rows, levels=tuple(hits[each] for each in drums)))
    return tuple(result)


def _ghost(voice: ResolvedVoice) -> int:
    return SNARE if voice.pattern == "backbeat" else _RIM


def _steady(voice: ResolvedVoice, context: Context, pulse: int, late: int) -> dict[int, int]:
    """Return the drums of the pattern at a place in the bar, each with its level."""
    on_pulse, weak = late < voice.step_ticks, context.meter.is_backbeat(pulse)
    on_eighth = on_pulse or late % _EIGHTH == 0 or voice.step_ticks % 120 != 0
    if voice.pattern == "four-on-the-floor":
        if on_pulse:
            return {KICK: 112} | ({_CLAP: 92} if weak else {})
        return {_OPEN_HAT: 68} if on_eighth else {}
    time = _SHAKER if voice.pattern == "light" else HAT
    hits = {time: 76 if on_pulse else 56} if on_eighth else {}
    if on_pulse and weak:
        hits |= {_RIM: 70} if voice.pattern == "light" else {SNARE: 104}
    elif on_pulse:
        hits[KICK] = 108 if pulse == 0 else 94
    return hits
