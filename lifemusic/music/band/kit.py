"""Drums in the groove: the bass's rhythm on the kick, a crash to start, and a fill to lead on."""

from collections.abc import Iterator

from lifemusic.music.band.bars import PHRASE_BARS, Bars, Hit
from lifemusic.music.part import Reading
from lifemusic.music.step import Step
from lifemusic.theory.drums import CRASH, HAT, KICK, SNARE
from lifemusic.theory.grooves import DRUM_LETTERS, EIGHTH, SIXTEENTH, figures

_OPEN_HAT, _RIDE, _TAMBOURINE = 46, 51, 54
_FILL = (SNARE, 50, 47, 45)  # From the top of the kit down.
_SILENT, _FULLEST = 0.25, 0.9  # Energies
_BUSY = 4  # Live cells in a column that make a ghost note.


def steps(reading: Reading) -> tuple[Step, ...]:
    bars, energy = Bars(reading), reading.voice.energy
    # A quiet section keeps its first phrase free of drums, and the quietest has only its fill.
    enters = bars.context.origin_tick + (not bars.energy) * PHRASE_BARS * bars.meter.bar_ticks
    enters = enters if energy >= _SILENT else bars.end_tick
    kicks = bars.strikes(reading.voice.groove.bass, "R")
    hits = [
        Hit(tick, SIXTEENTH, KICK, 100 if bars.context.ticks_into_bar(tick) else 110)
        for tick, _, letter, _ in kicks
        if letter.isupper() and tick >= enters
    ]
    fills = [*_fills(bars, enters)]
    filled = {(tick, tick + ticks) for tick, ticks, *_ in fills}
    for hit in _hands(bars):
        if enters <= hit.tick < bars.stop_tick and not any(a <= hit.tick < b for a, b in filled):
            hits.append(hit)
    if enters <= bars.stop_tick < bars.end_tick:
        hits.append(Hit(bars.stop_tick, SIXTEENTH, SNARE, 110))
    phrases = PHRASE_BARS * (1 if energy >= _FULLEST else 2)
    for tick in bars.lines if energy >= _SILENT else ():
        if bars.context.bar(tick) % phrases == 0:
            hits = [hit for hit in hits if hit.tick != tick or hit.pitch not in (HAT, _RIDE)]
            hits.append(Hit(tick, SIXTEENTH, CRASH, 36 + 44 * energy))
    shaped = (hit._replace(level=hit.level * bars.shape(hit.tick)) for hit in hits)
    return bars.steps([*shaped, *(hit._replace(ticks=SIXTEENTH) for hit in fills)])


def _hands(bars: Bars) -> Iterator[Hit]:
    """Yield the groove but for the kick, with the ghost notes that the cells add."""
    groove, meter = bars.voice.groove, bars.meter
    for bar in bars.lines:
        played = [
            (into, *DRUM_LETTERS[letter])
            for figure in figures(groove.drums[bars.energy], meter)
            for into, letter in figure.items()
            if letter != "."
        ]
        if bars.voice.energy >= _FULLEST and all(drum != _TAMBOURINE for _, drum, _ in played):
            weak = (into for n, into in enumerate(meter.pulses) if meter.is_backbeat(n))
            played += [(into, _TAMBOURINE, 56) for into in weak]
        yield from (Hit(bar + into, SIXTEENTH, drum, level) for into, drum, level in played)
        if groove.ghost and bars.energy:
            taken = {into for into, drum, _ in played if drum in (groove.ghost, _OPEN_HAT)}
            free = (bar + n - SIXTEENTH for n in meter.pulses[1:] if n - SIXTEENTH not in taken)
            tick = max(free, key=lambda each: len(bars.rows(each)), default=None)
            if tick is not None and len(rows := bars.rows(tick)) >= _BUSY:
                yield Hit(tick, SIXTEENTH, groove.ghost, 42, rows[0])


def _fills(bars: Bars, enters: int) -> Iterator[Hit]:
    """Yield a short fill at the end of each full phrase, and a longer one into the next section."""
    meter, kind = bars.meter, bars.transition and bars.transition.kind
    for bar in bars.lines:
        if bar == bars.lines[-1] and kind:
            is_long = kind == "fill" and len(meter.pulses) > 2 and bars.voice.energy >= _SILENT
            if kind != "stop":
                yield from _fill(bars, bar, meter.pulses[-1 - is_long], kind == "fill")
        elif bars.energy == 2 and bar >= enters and (bars.context.bar(bar) + 1) % PHRASE_BARS == 0:
            yield from _fill(bars, bar, meter.pulses[-1], False)


def _fill(bars: Bars, bar: int, start: int, on_toms: bool) -> Iterator[Hit]:
    """It grows louder, and goes down the toms. A busy column gets a second stroke."""
    ticks = range(bar + start, bar + bars.meter.bar_ticks, EIGHTH)
    for n, tick in enumerate(ticks):
        rows, along = bars.rows(tick), n / max(len(ticks) - 1, 1)
        drum = _FILL[round(along * (len(_FILL) - 1))] if on_toms else SNARE
        level = (62 + 30 * along) * (0.85 + 0.3 * bars.voice.energy)
        yield Hit(tick, EIGHTH, drum, level, rows[-1] if rows else None)
        if len(rows) >= 3 or (rows and along > 0.5):
            yield Hit(tick + SIXTEENTH, SIXTEENTH, drum, 0.86 * level, rows[0])
