"""Composed tunes beside those that people wrote: python -m benchmarks.tunes [DOODLES]

Each band holds the middle 95% of two sets of melodies: 126 in steady 4/4 from POP909 (Wang and
others, Music X Lab, 2020), and 1,031 from the Nottingham Music Database (Eric Foxley; cleaned by
Jukedeck). The middle figure is the mean of their two medians.
"""

import random
import sys
import time
from collections import Counter
from itertools import combinations, groupby, pairwise
from statistics import median

import lifemusic
from benchmarks.common import verdict
from lifemusic.editing.styles import STYLES
from lifemusic.music.song import Song
from lifemusic.theory.key import parse_key
from lifemusic.theory.timing import parse_meter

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


def doodle(number):
    """Scattered cells or a scribbled line, from 3 to 16 cells a side."""
    rng = random.Random(number)
    side, x, y = rng.randint(3, 16), rng.randint(0, 20), rng.randint(0, 6)
    if number % 2:
        cells = {
            (x + rng.randrange(side), y + rng.randrange(side)) for _ in range(side * side // 2)
        }
        return lifemusic.World(cells)
    cells = [(x, y)]
    for _ in range(2 * side):
        cells.append((cells[-1][0] + rng.choice((0, 1, 1)), cells[-1][1] + rng.choice((-1, 0, 1))))
    return lifemusic.World(set(cells))


def tune_of(song):
    return [note for note in lifemusic.notes(song) if note.voice == "melody"]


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


def runs(tune):
    pitches = [note.pitch for note in tune]
    return {tuple(pitches[start : start + 8]) for start in range(len(pitches) - 7)}


def groove(song):
    """Count the bars with drums and their first-beat kicks, and chord changes and their roots."""
    counts = Counter()
    for clip in Song(song).clips():
        for part in clip.parts:
            notes = [note for note in clip.notes if note.voice == part.voice.index]
            if part.voice.drums:
                counts["bars"] += len({clip.context.bar(note.tick) for note in notes})
                on_one = (
                    n for n in notes if n.pitch == 36 and not clip.context.ticks_into_bar(n.tick)
                )
                counts["kicks"] += len(list(on_one))
            elif part.voice.is_bass and notes and notes[0].end_tick - notes[0].tick < 1920:
                harmony, played = part.voice.tuning.harmony, {n.tick: n.pitch % 12 for n in notes}
                for tick in range(clip.state.tick, clip.end_tick, 120):
                    if not harmony.ticks_into_chord(clip.context, tick):
                        chord = harmony.chords[harmony.index_at(clip.context, tick)]
                        counts["changes"] += 1
                        counts["roots"] += played.get(tick) in {chord.root, chord.bass} - {None}
    return counts


def measure(style, count):
    songs, slowest = [], 0.0
    for number in range(count):
        start = time.perf_counter()
        songs.append(lifemusic.compose(doodle(number), style=style))
        slowest = max(slowest, time.perf_counter() - start)
    tunes = [tune_of(song) for song in songs]
    found = [figures(tune, parse_meter(STYLES[style].meter).bar_ticks) for tune in tunes]
    medians = {name: median(each[name] for each in found) for name in BANDS}
    print(f"{style}:", ", ".join(f"{name} {value:.2f}" for name, value in medians.items()))
    inside = sum(map(is_inside, found))
    verdict("80% inside every band", f"{inside} of {count}", inside >= 0.8 * count)
    verdict(
        "a commonest gap of at most 75%",
        f"{medians['commonest gap']:.0%}",
        medians["commonest gap"] <= 0.75,
    )
    home = sum(tune[-1].pitch % 12 == parse_key(STYLES[style].key).tonic for tune in tunes)
    off = max(abs(tune[-1].end_s / 150 - 1) for tune in tunes)
    verdict(
        "on the tonic, and on time",
        f"{home} of {count}, within {off:.0%}",
        home == count and off <= 0.2,
    )
    shared = max(len(a & b) / min(len(a), len(b)) for a, b in combinations(map(runs, tunes), 2))
    verdict("at most a tenth of runs shared", f"{shared:.1%}", shared <= 0.1)
    verdict("composed within two seconds", f"at most {slowest:.2f} s", slowest < 2)
    if style == "pop":
        total = sum(map(groove, songs), Counter())
        kicks, roots = total["kicks"] / total["bars"], total["roots"] / total["changes"]
        verdict(
            "kick on one, root at a change",
            f"{kicks:.0%} and {roots:.0%}",
            min(kicks, roots) >= 0.9,
        )


if __name__ == "__main__":
    lifemusic.compose(doodle(0))
    for name in WITH_TUNES:
        measure(name, int(sys.argv[1]) if sys.argv[1:] else 100)
