"""What stems and loops cost beside a plain export: python -m benchmarks.stems [STYLE ...]"""

import sys
import tempfile
import time
import warnings
from dataclasses import replace
from pathlib import Path

import lifemusic
from benchmarks.common import in_fresh_process, memory_mb, verdict
from benchmarks.rendering import ROUNDS, song
from tests.parts import FONT


def seconds(piece, path, **options):
    start = time.perf_counter()
    lifemusic.export(piece, path, **options)
    return time.perf_counter() - start


def measure_speed(style, path, soundfont):
    piece, ways = song(style), ({}, {"stems": True}, {"loop": True})
    rounds = [
        [seconds(piece, path, soundfont=soundfont, **way) for way in ways] for _ in range(ROUNDS)
    ]
    mix, stems, loop = map(min, zip(*rounds, strict=True))
    what = f"{style} stems as {path.suffix} with {soundfont.name if soundfont else 'the synth'}"
    figure = f"{stems / mix:.1f} times {mix:.2f} s for {len(piece.voices)} voices"
    figure += f"; a loop takes {loop / mix:.1f} times"
    verdict(f"{what} in 3 times the mix's time", figure, stems <= 3 * mix)


def peak_memory_mb(minutes, path):
    """The music is one minute repeated, as each new pitch of an instrument takes memory once."""
    piece = song("pop", seconds=60, loop=True)
    lifemusic.export(replace(piece, form=f"({piece.form})*{minutes}"), path, loop=True, stems=True)
    return memory_mb("VmHWM")


if __name__ == "__main__":
    warnings.filterwarnings("ignore", ".* (only roughly|leave a gap)")
    with tempfile.TemporaryDirectory() as scratch:
        for name in sys.argv[1:] or ("pop", "waltz"):
            measure_speed(name, Path(scratch, "a.wav"), FONT)
            for suffix in (".wav", ".flac", ".ogg", ".mp3"):
                measure_speed(name, Path(scratch, "a" + suffix), None)
        short, long = (in_fresh_process(peak_memory_mb, n, f"{scratch}/a.wav") for n in (1, 5))
    figure = f"{short:.0f} MB for one minute, {long:.0f} MB for five"
    verdict("memory of looped stems flat with length", figure, long <= 1.1 * short)
