"""How a tune measures beside those that people wrote.

Each band holds the middle 95% of two sets of melodies: 126 in steady 4/4 from POP909 (Wang and
others, Music X Lab, 2020), and 1,031 from the Nottingham Music Database (Eric Foxley; cleaned by
Jukedeck). The middle figure is the mean of their two medians.
"""

from collections import Counter
from dataclasses import replace
from itertools import groupby, pairwise
from statistics import median

import lifemusic
from lifemusic.editing.arrangement import with_voices
from lifemusic.editing.styles import STYLES

BANDS = {
    "steps": (0.26, 0.48, 0.75),
    "same pitch": (0, 0.16, 0.46),
    "leaps": (0, 0.02, 0.15),
    "range": (12, 17, 24),
    "commonest gap": (0.35, 0.65, 0.96),
    "bars that return": (0.18, 0.57, 0.8),
    "rhythms that return": (0.43, 0.74, 0.92),
    "last note": (1, 5, 18.82),
}
WITH_TUNES = [name for name, style in STYLES.items() if style.voices[0].role == "melody"]


def tune_of(song):
    """Return the first voice's notes as written, with no swing. The band changes none of them."""
    song = replace(song, swing=0)
    notes = lifemusic.notes(with_voices(song, [v for v in song.voices if v.role == "tune"]))
    return [note for note in notes if note.voice == "melody"]


def figures(tune, bar_ticks):
    """Measure the first 64 bars, but the last note of all."""
    opening = [note for note in tune if note.tick // bar_ticks < tune[0].tick // bar_ticks + 64]
    intervals = Counter(abs(b.pitch - a.pitch) for a, b in pairwise(opening))
    gaps = Counter(b.tick - a.tick for a, b in pairwise(opening))
    bars = [
        tuple((note.tick % bar_ticks, note.pitch) for note in notes)
        for _, notes in groupby(opening, lambda note: note.tick // bar_ticks)
    ]
    rhythms, moves = {tuple(tick for tick, _ in bar) for bar in bars}, len(opening) - 1
    lengths = [note.end_tick - note.tick for note in (*opening, tune[-1])]
    return {
        "steps": (intervals[1] + intervals[2]) / moves,
        "same pitch": intervals[0] / moves,
        "leaps": sum(count for size, count in intervals.items() if size > 7) / moves,
        "range": max(n.pitch for n in opening) - min(n.pitch for n in opening),
        "commonest gap": max(gaps.values()) / moves,
        "bars that return": 1 - len(set(bars)) / len(bars),
        "rhythms that return": 1 - len(rhythms) / len(bars),
        "last note": lengths[-1] / median(lengths[:-1]),
    }


def is_inside(found):
    return all(low <= found[name] <= high for name, (low, _, high) in BANDS.items())
