"""Measures of the styles, and rendering beside FluidSynth: python -m benchmarks.music"""

import subprocess
import tempfile
import time
from itertools import pairwise
from pathlib import Path
from statistics import median

import numpy as np

import lifemusic
from benchmarks.common import verdict
from lifemusic.editing.styles import STYLES
from lifemusic.formats.sources import Options, open_source
from lifemusic.theory import timing
from tests.helpers import clips, wav_frames
from tests.parts import FONT, ROOT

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


def timed(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def measure_rendering(folder):
    piece = open_source("random", Options(seed=1, style="ensemble")).piece
    notes, sound = folder / "a.mid", folder / "a.wav"
    lifemusic.export(piece, notes, generations=64)
    command = ["fluidsynth", "-niq", "-r", "44100", "-F", folder / "peer.wav", FONT, notes]
    ours = min(timed(lambda: lifemusic.export(piece, sound, generations=64)) for _ in range(4))
    peer = min(timed(lambda: subprocess.run(command, check=True)) for _ in range(3))
    frames, rate = wav_frames(sound)
    figure = f"{len(frames) / rate:.0f} s of ensemble in {ours:.2f} s against {peer:.2f} s"
    verdict("rendering as fast as fluidsynth", f"{figure}, {peer / ours:.1f} times", ours <= peer)
    verdict(
        "without clipping", f"a peak of {np.abs(frames).max():.2f}", np.abs(frames).max() < 0.99
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        measure_rendering(Path(scratch))
    measure_tunes()
    for style in (name for name, each in STYLES.items() if not each.voices[0].role):
        measure_style(style)
