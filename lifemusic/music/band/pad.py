"""A pad: open chords whose common notes are held on, and that swell with each phrase."""

import math
from itertools import pairwise

from lifemusic.music.band.bars import PHRASE_BARS, Bars, Hit
from lifemusic.music.band.comping import voicing
from lifemusic.music.note import Chord
from lifemusic.music.part import Reading
from lifemusic.music.step import Step
from lifemusic.theory.chords import ChordSymbol
from lifemusic.theory.grooves import EIGHTH


def open_voicing(chord: ChordSymbol, lowest: int) -> Chord:
    """Return a close voicing with its second note from the top an octave down (drop 2)."""
    close = voicing(chord, lowest)
    return (close[-2] - 12, *close[:-2], close[-1]) if close[1:] and close[-2] >= 61 else close


def steps(reading: Reading) -> tuple[Step, ...]:
    bars, hits = Bars(reading), list[Hit]()
    phrase = PHRASE_BARS * bars.meter.bar_ticks
    breaths = [tick for tick in bars.lines if (tick - bars.context.origin_tick) % phrase == 0]
    end = min(bars.stop_tick + EIGHTH, bars.end_tick)
    starts = sorted(tick for tick in {bars.tick, *bars.changes, *breaths} if tick < end)
    held: dict[int, int] = {}  # Each pitch's place among the hits.
    for tick, until in pairwise([*starts, end]):
        # The higher the column's cells reach, the higher the inversion.
        row = bars.top_row(tick)
        lift = 4 * (row or 0) // bars.voice.strip.height
        pitches = open_voicing(bars.chord(tick), bars.voice.tuning.lowest + lift)
        held = {pitch: held[pitch] for pitch in pitches if pitch in held and tick not in breaths}
        for pitch in pitches:
            if pitch in held:
                hit = hits[held[pitch]]
                hits[held[pitch]] = hit._replace(ticks=until - hit.tick)
            else:
                held[pitch], is_top = len(hits), pitch == pitches[-1]
                hits.append(
                    Hit(tick, until - tick, pitch, 92 + 8 * is_top, row if is_top else None)
                )

    def swell(tick: int) -> float:
        along = (tick - bars.context.origin_tick) % phrase / phrase
        leads_on = bars.transition and tick >= bars.end_tick - phrase / 2
        return 0.74 + 0.26 * (along if leads_on else math.sin(math.pi * along) / 2 + along / 4)

    return bars.steps(hits, {tick: swell(tick) for tick in range(bars.tick, end, EIGHTH)})
