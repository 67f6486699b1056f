"""Whether a song is its drawing's own: python -m benchmarks.drawings [STROKES [STYLE ...]]"""

import sys
from collections import Counter
from statistics import mean, median

import numpy as np

import lifemusic
from benchmarks.common import verdict
from benchmarks.strokes import contour, scatter, stroke, with_one_more
from benchmarks.tunes import BANDS, WITH_TUNES, figures, is_inside, tune_of
from lifemusic.theory.timing import parse_meter

_SAMPLES = 64


def fit(line, tune, bar_ticks):
    """Return a line's best correlation with a tune's first two, four or eight bars.

    The tune's height at any time is the pitch of the last note to have begun.
    """
    along = (np.arange(_SAMPLES) + 0.5) / _SAMPLES
    heights = np.interp(along * len(line) - 0.5, np.arange(len(line)), line)
    ticks, pitches = np.array([(note.tick - tune[0].tick, note.pitch) for note in tune]).T
    heard = (pitches[ticks.searchsorted(along * n * bar_ticks, "right") - 1] for n in (2, 4, 8))
    return max(np.corrcoef(heights, each)[0, 1] if each.std() else 0 for each in heard)


def first_section(tune):
    """Return when each note of the tune's first section starts, and its pitch."""
    end = next((n for n, note in enumerate(tune) if note.section != tune[0].section), len(tune))
    return {(note.tick - tune[0].tick, note.pitch) for note in tune[:end]}


def height(tune, letter):
    return mean(note.pitch for note in tune if note.section.startswith(letter))


def measured(style, count):
    """Return each figure of a style, by name."""
    cells = [stroke(number) for number in range(count)]
    songs, changed = (
        [lifemusic.compose(lifemusic.World(each), style=style) for each in strokes]
        for strokes in (cells, map(with_one_more, cells, range(count)))
    )
    tunes, bar = list(map(tune_of, songs)), parse_meter(songs[0].meter).bar_ticks
    fits = np.array([[fit(contour(each), tune, bar) for each in cells] for tune in tunes])
    own = fits.diagonal()
    kept = [
        len(first_section(tune) & first_section(tune_of(song))) / len(first_section(tune))
        for tune, song in zip(tunes, changed, strict=True)
    ]
    plans, later = ([(s.form, s.key, s.bpm) for s in each] for each in (songs, changed))
    shares = [max(Counter(each).values()) / count for each in zip(*plans, strict=True)]
    found = [figures(tune, bar) for tune in tunes]
    blobs = (lifemusic.World(scatter(number)) for number in range(count // 2))
    of_blobs = [figures(tune_of(lifemusic.compose(each, style=style)), bar) for each in blobs]
    return {
        "correlation": median(own),
        "own line": (own[:, None] > fits).sum() / (count * (count - 1)),
        "notes kept": mean(kept),
        "same plan": mean(a == b for a, b in zip(plans, later, strict=True)),
        **dict(zip(("form", "key", "tempo"), shares, strict=True)),
        "inside bands": mean(map(is_inside, found)),
        "inside bands, from scattered cells": mean(map(is_inside, of_blobs)),
        "first note": max(tune[0].start_s for tune in tunes),
        "chorus higher": mean(height(tune, "B") > height(tune, "A") for tune in tunes),
        "medians": {name: median(each[name] for each in found) for name in BANDS},
    }


def report(style, count):
    found = measured(style, count)
    print(f"{style}:", ", ".join(f"{name} {x:.2f}" for name, x in found["medians"].items()))
    verdict("a correlation of 0.8", f"{found['correlation']:.2f}", found["correlation"] >= 0.8)
    for name, least in {
        "own line": 0.8,
        "notes kept": 0.7,
        "same plan": 0.7,
        "inside bands": 0.8,
        "inside bands, from scattered cells": 0.8,
        "chorus higher": 0.95,
    }.items():
        verdict(f"{name}: {least:.0%}", f"{found[name]:.0%}", found[name] >= least)
    for name in ("form", "key", "tempo"):
        verdict(f"commonest {name}: 40% at most", f"{found[name]:.0%}", found[name] <= 0.4)
    verdict("the line within 6 s", f"{found['first note']:.1f} s", found["first note"] <= 6)


if __name__ == "__main__":
    for name in sys.argv[2:] or WITH_TUNES:
        report(name, int(sys.argv[1]) if sys.argv[1:] else 100)
