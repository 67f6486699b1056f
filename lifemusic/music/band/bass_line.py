"""A bass line in the groove. It plays with the kick, and walks to the next chord."""

from collections.abc import Iterator

from lifemusic.music.band.bars import Bars, Hit, Strike
from lifemusic.music.part import Reading
from lifemusic.music.roles.bass import nearest_chord_tone, root_note
from lifemusic.music.step import Step
from lifemusic.music.tuning import LOWEST_PLAYABLE
from lifemusic.theory.chords import ChordSymbol
from lifemusic.theory.grooves import EIGHTH


def steps(reading: Reading) -> tuple[Step, ...]:
    bars = Bars(reading)
    strikes, hits = list(bass_strikes(bars)), []
    pickup = list(_pickup(bars))
    until = pickup[0].tick if pickup else bars.end_tick
    for before, strike, after in zip([None, *strikes], strikes, [*strikes[1:], None], strict=False):
        is_new = before is None or before.chord != strike.chord
        pitch, row = _pitch(bars, strike, is_new), None
        is_short = strike.end_tick - strike.tick <= 2 * EIGHTH
        leads_on = after and after.chord != strike.chord and is_short and not is_new
        if after and leads_on and len(rows := bars.rows(strike.tick)) % 2:
            pitch, row = _neighbours(bars, strike.chord, after.chord, pitch, 1)[0], rows[0]
        level = (100 if strike.letter.isupper() else 88) * bars.shape(strike.tick)
        if strike.tick < until:
            ticks = min(strike.end_tick, until) - strike.tick
            hits.append(Hit(strike.tick, ticks, pitch, level, row))
    return bars.steps(hits + pickup)


def bass_strikes(bars: Bars) -> Iterator[Strike]:
    """Yield the bass's notes, which are held through a kick that plays alone."""
    held = None
    for strike in bars.strikes(bars.voice.groove.bass, "R"):
        if strike.letter == "K" and held and held.chord == strike.chord:
            held = held._replace(end_tick=strike.end_tick)
            continue
        if held:
            yield held
        held = strike
    if held:
        yield held


def _pitch(bars: Bars, strike: Strike, is_new_chord: bool) -> int:
    root, letter = root_note(bars.voice, strike.chord), strike.letter.upper()
    if is_new_chord or letter in "RK":
        return root
    if letter == "O":
        return root + 12
    fifth = nearest_chord_tone(strike.chord, root + 7)
    return fifth - 12 if fifth - 12 >= max(bars.voice.tuning.lowest - 7, LOWEST_PLAYABLE) else fifth


def _neighbours(
    bars: Bars, chord: ChordSymbol, next_chord: ChordSymbol, start: int, count: int
) -> list[int]:
    """Return some notes of the scale that lead by step to the next root, from the nearer side."""
    tuning, target = bars.voice.tuning, root_note(bars.voice, next_chord)
    scale = {(tuning.lowest + each) % 12 for each in tuning.scale.intervals}
    foreign = chord.classes - scale
    usable = chord.classes | {n for n in scale if not {(n + 1) % 12, (n - 1) % 12} & foreign}
    way = 1 if start > target or target - 2 * count < LOWEST_PLAYABLE else -1
    away = (target + way * distance for distance in range(1, 12 * count + 1))
    return [pitch for pitch in away if pitch % 12 in usable][:count][::-1]


def _pickup(bars: Bars) -> Iterator[Hit]:
    """Yield a walk into the next section, which leaves the last chord its own root."""
    if not (bars.transition and bars.transition.kind == "pickup" and bars.transition.chord):
        return
    end = bars.transition.tick
    free = (end - max([bars.lines[-1], *bars.changes])) // EIGHTH - 1
    count, chord = min(3, free), bars.chord(end - 1)
    walk = _neighbours(bars, chord, bars.transition.chord, 0, max(count, 0))
    for n, pitch in enumerate(walk):
        yield Hit(end - (count - n) * EIGHTH, EIGHTH, pitch, 88 + 5 * n)
