"""Measures of the styles: python -m benchmarks.music"""

from itertools import pairwise
from statistics import median

import numpy as np

from benchmarks.common import verdict
from lifemusic.editing.styles import STYLES
from lifemusic.formats.sources import Options, open_source
from lifemusic.theory import timing
from tests.helpers import clips
from tests.parts import ROOT

SEEDS, GENERATIONS = 100, 256


def longest_silence(notes, end_tick):
    longest = sounded = 0
    for note in notes:
        longest, sounded = max(longest, note.tick - sounded), max(sounded, note.end_tick)
    return max(longest, end_tick - sounded) / timing.WHOLE


def distinct(played):
    return len({tuple(each.parts[0].chords) for each in played})


def measure_style(name):
    seconds, chords, silences, variety = np.zeros(8), np.zeros(8), [], []
    for seed in range(SEEDS):
        played = clips(open_source("random", Options(seed=seed, style=name)).piece, GENERATIONS)
        for each in played:
            for voice, part in enumerate(each.parts):
                heard = [step.chord for step in part.steps if step.chord and not part.voice.drums]
                chords[voice] += len(heard)
                seconds[voice] += sum(any(b - a <= 2 for a, b in pairwise(c)) for c in heard)
        lead = [note for each in played for note in each.notes if note.voice == 0]
        silences.append(longest_silence(lead, played[-1].end_tick))
        variety.append(distinct(played))
    share = (seconds / np.maximum(chords, 1)).max()
    figure = (
        f"seconds in {share:.0%} of the worst voice's chords, the first voice silent for at most "
        f"{max(silences):.2f} bars, a median of {median(variety):.0f} variations"
    )
    if name == "classic":
        print(f"       classic: {figure}")
    else:
        verdict(name, figure, share <= 0.05 and max(silences) <= 2 and median(variety) >= 200)


def measure_tunes():
    lines = (ROOT / "tests" / "samples" / "tunes.txt").read_text().splitlines()[1:]
    plain, held = (
        [
            distinct(clips(open_source(None, Options(line.split(": ")[1], hold=hold)).piece, 64))
            for line in lines
        ]
        for hold in (False, True)
    )
    figure = f"at least {min(held)} over {len(held)} tunes; without, a median of {median(plain)}"
    verdict("48 variations in 64 generations with --hold", figure, min(held) >= 48)


if __name__ == "__main__":
    measure_tunes()
    for style in (name for name, each in STYLES.items() if not each.voices[0].role):
        measure_style(style)
