"""A part that moves with the tune: a harmony under it, or a doubling an octave away."""

from lifemusic.music.band.bars import Bars, Hit
from lifemusic.music.part import Reading
from lifemusic.music.step import Step
from lifemusic.music.tuning import fitted
from lifemusic.theory.grooves import EIGHTH

_INTERVALS = (4, 3, 9, 8, 5, 7)  # Under the tune: thirds, then sixths, then what is left.


def steps(reading: Reading) -> tuple[Step, ...]:
    bars, hits = Bars(reading), []
    for note in bars.tune():
        is_on_beat = bars.context.ticks_into_bar(note.tick) in bars.meter.pulses
        is_main = is_on_beat or note.ticks > EIGHTH
        if reading.voice.pattern == "thirds":
            pitch = _under(bars, note, is_main)
        else:
            pitch = note.pitch + (12 if reading.voice.pattern == "octave-up" else -12)
        # At low energy it only sketches the tune, by its main notes.
        if pitch is not None and (is_main or bars.energy):
            hits.append(note._replace(pitch=pitch))
    return bars.steps(hits)


def _under(bars: Bars, note: Hit, is_main: bool) -> int | None:
    """Return a note of the chord under one of the chord, and a third under a passing note."""
    chord, tuning = bars.chord(note.tick), bars.voice.tuning
    scale = fitted(tuple(tuning.lowest + each for each in tuning.scale.intervals), chord)
    passes = not is_main or (note.pitch % 12 not in chord.classes and note.ticks <= EIGHTH)
    wanted = (chord.classes, {pitch % 12 for pitch in scale}) if passes else (chord.classes,)
    choices = (
        note.pitch - interval
        for intervals in ((_INTERVALS[:2], _INTERVALS[2:]))
        for classes in wanted
        for interval in intervals
        if (note.pitch - interval) % 12 in classes
    )
    return next(choices, None)
