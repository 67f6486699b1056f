"""The synth's speed, memory and compiling: python -m benchmarks.rendering [STYLE ...]"""

import os
import subprocess
import sys
import tempfile
import wave
from pathlib import Path

import numpy as np

import lifemusic
from benchmarks.common import in_fresh_process, memory_mb, verdict
from benchmarks.release import ROOT, unpacked
from benchmarks.sound import FLUID_R3
from benchmarks.strokes import stroke
from benchmarks.tunes import WITH_TUNES
from tests.parts import FONT

ROUNDS = 3
FIRST_SOUND = """
import importlib.util, time, numba, numpy as np
from lifemusic.audio import rendering
numba.njit(lambda: 0)()
start = time.process_time()
synth = rendering.renderer(None, 44100)
synth.handle(bytes([0x90, 60, 80]))
synth.render(np.zeros((64, 2), np.float32))
print(time.process_time() - start)
from lifemusic.audio import device_kernel, stream
if importlib.util.find_spec("lifemusic.audio.live_stream"):  # Only in 73dfce0.
    from lifemusic.audio import live_stream
print(time.process_time() - start)
"""


def song(style, **choices):
    return lifemusic.compose(lifemusic.World(stroke(0)), style=style, **choices)


def timed(work, *arguments):
    """Return processor time, a child's included. Both synths render on one thread."""
    start = sum(os.times()[:4])
    work(*arguments)
    return sum(os.times()[:4]) - start


def fluidsynth(font, notes):
    sound = notes.with_name("peer.wav")
    subprocess.run(["fluidsynth", "-niq", "-r", "44100", "-F", sound, font, notes], check=True)


def measure_speed(style, folder):
    """Export a song, in turn with fluidsynth on its .mid. The quicker SoundFont is the peer."""
    piece, notes, sound = song(style), folder / "a.mid", folder / "a.wav"
    lifemusic.export(piece, notes)
    fonts = [font for font in (FONT, FLUID_R3) if font.exists()]
    rounds = [
        [timed(lifemusic.export, piece, sound), *(timed(fluidsynth, font, notes) for font in fonts)]
        for _ in range(ROUNDS)
    ]
    ours, *peers = map(min, zip(*rounds, strict=True))
    with wave.open(str(sound)) as file:
        figure = f"{file.getnframes() / file.getframerate():.0f} s in {ours:.2f} s"
    for font, peer in zip(fonts, peers, strict=True):
        figure += f"; {peer / ours:.1f} times with {font.name}"
    verdict(f"{style} twice as fast as fluidsynth", figure, min(peers) >= 2 * ours)


def peak_memory_mb(minutes, path):
    lifemusic.export(song("pop", minutes=minutes), path)
    return memory_mb("VmHWM")


def compile_seconds(source):
    """Return the processor time until an export can sound, and the speaker, with an empty cache."""
    with tempfile.TemporaryDirectory() as empty:
        environment = os.environ | {"PYTHONPATH": str(source), "NUMBA_CACHE_DIR": empty}
        command = [sys.executable, "-c", FIRST_SOUND]
        return [*map(float, subprocess.check_output(command, cwd=empty, env=environment).split())]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for name in sys.argv[1:] or WITH_TUNES:
            measure_speed(name, Path(scratch))
        short, long = (in_fresh_process(peak_memory_mb, n, f"{scratch}/a.wav") for n in (1, 10))
    figure = f"{short:.0f} MB for one minute, {long:.0f} MB for ten"
    verdict("memory flat with length", figure, long <= 1.1 * short)
    with unpacked() as release:
        pairs = [[compile_seconds(each) for each in (ROOT, release)] for _ in range(ROUNDS)]
    for use, now, then in zip(("an export", "the speaker"), *np.min(pairs, axis=0), strict=True):
        figure = f"{now:.2f} s against {then:.2f} s"
        verdict(f"compiling for {use} no longer than 73dfce0", figure, now <= then)
