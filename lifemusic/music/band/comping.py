"""Comping: chords that are pushed, strummed or broken in the groove's rhythms."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

from lifemusic.music.band.bars import Bars, Hit
from lifemusic.music.note import Chord
from lifemusic.music.part import Reading
from lifemusic.music.roles.beats import in_range
from lifemusic.music.step import Step
from lifemusic.theory.chords import ChordSymbol

_LEVELS = {"X": 104, "x": 92, "u": 76}
_LOWEST = 45  # Lower notes are the bass's.
_STRUM_TICKS = 9  # From one string to the next.


def steps(reading: Reading) -> tuple[Step, ...]:
    bars = Bars(reading)
    return bars.steps(_broken(bars) if reading.voice.pattern == "broken" else _struck(bars))


@lru_cache(512)
def voicing(chord: ChordSymbol, lowest: int) -> Chord:
    """Return the inversion nearest to a pitch that has no semitone, and no second at the bottom."""
    has_ninth = len(chord.intervals) > 3 and chord.intervals[1] <= 2  # The bass has its root.
    classes = {(chord.root + each) % 12 for each in chord.voiced if each or not has_ninth}

    def stacked(floor: int) -> Chord:
        return tuple(sorted({in_range(floor + (each - floor) % 12) for each in classes}))

    def cost(floor: int) -> int:
        gaps = [high - low for low, high in pairwise(stacked(floor))]
        return max(lowest - floor, 2 * (floor - lowest)) + 9 * gaps.count(1) + 4 * (gaps[:1] == [2])

    return stacked(min(range(lowest - 5, lowest + 6), key=cost))


def _struck(bars: Bars) -> Iterator[Hit]:
    is_strummed = bars.voice.pattern == "strummed"
    for tick, end_tick, letter, chord in bars.strikes(bars.voice.groove.chords, "X"):
        pitches = voicing(chord, bars.voice.tuning.lowest)
        if letter == "u":
            pitches = pitches[:-4:-1] if is_strummed else pitches[1:]
        elif (is_strummed or letter == "X") and pitches[-1] - 12 >= _LOWEST and len(pitches) < 4:
            pitches = (pitches[-1] - 12, *pitches)
        level = _LEVELS[letter] * bars.shape(tick)
        for place, pitch in enumerate(pitches):
            late, voiced = _STRUM_TICKS * place * is_strummed, 1 if pitch == max(pitches) else 0.92
            yield Hit(tick + late, end_tick - tick - late, pitch, level * voiced)


@lru_cache(512)
def _ladder(chord: ChordSymbol, lowest: int) -> Chord:
    """Return five notes to break a chord over: its bass, and four that end an octave up."""
    tones = [p for p in range(lowest - 60, lowest + 14) if (p - chord.root) % 12 in chord.voiced]
    upper, bass = tones[-4:], chord.root if chord.bass is None else chord.bass
    bottom = upper[0] - 3 - (upper[0] - 3 - bass) % 12
    return bottom if bottom >= _LOWEST else tones[-5], *upper


def _broken(bars: Bars) -> Iterator[Hit]:
    """A note rings for the gate, as under a pedal, but not into the next chord."""
    strikes = bars.strikes(bars.voice.groove.broken, "0")
    gate, lowest = bars.voice.settings.gate, bars.voice.tuning.lowest
    for n, (tick, end_tick, letter, chord) in enumerate(strikes):
        ladder, place, row = _ladder(chord, lowest), int(letter), bars.top_row(tick)
        # Off the beat, a column whose cells lie high or low turns the figure that way.
        is_off_beat = bars.context.ticks_into_bar(tick) not in bars.meter.pulses
        neighbours = {strikes[n - 1].letter, strikes[(n + 1) % len(strikes)].letter}
        is_low = row is not None and row < bars.voice.strip.height // 2
        turns = is_off_beat and is_low and place > 1 and str(place - 1) not in neighbours
        later = (each.tick for each in strikes[n:] if each.chord != chord)
        room = next(later, strikes[-1].end_tick) - tick
        level = (100 if not place else 80 if is_off_beat else 90) * bars.shape(tick)
        pitch = ladder[place - turns]
        yield Hit(tick, min(end_tick - tick, room / gate), pitch, level, row if turns else None)
