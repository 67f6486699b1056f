"""This code beside an earlier release, in one run: python -m benchmarks.release [COMMIT [WORD ...]]

Each workload runs in fresh processes, in turn under both, and the least time of each counts. Words
pick the workloads that have them in their names.
"""

import os
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

from benchmarks.common import verdict

ROOT = Path(__file__).parents[1]
ROUNDS = 7
SETUP = f"""
import math, subprocess, sys, time
import numpy as np
from lifemusic import *
def run(line): subprocess.run([sys.executable, "-m", "lifemusic", *line.split()], check=True)
cells = np.argwhere(np.random.default_rng(1).random((1024, 1024)) < 0.35)
soup, acorn = World(cells), load("acorn")
line = World((x, round(7 + 5 * math.sin(x / 4))) for x in range(30))
song = load_piece({str(ROOT / "examples" / "waltz-song.toml")!r})
tune = load_piece({str(ROOT / "tests" / "samples" / "melody-over-chords.mid")!r})
"""
WORKLOADS = {
    "a soup of 1024²": "soup.advance(2000)",
    "an isotropic soup": "World(cells, rule='B3/S2-i34q').advance(500)",
    "HashLife": "World(cells[(cells < 512).all(axis=1)]).advance(2**30)",
    "classic .mid": "export(acorn, 'x.mid', generations=2000)",
    "ensemble .mid": "export(style('ensemble', acorn), 'x.mid', generations=300)",
    "pop .mid": "export(style('pop', acorn), 'x.mid', generations=100)",
    "a song's .wav": "export(song, 'x.wav')",
    "a song's score": "export(song, 'x.musicxml')",
    "a video": "export(acorn, 'x.mp4', generations=3)",
    "starting": "run('show glider')",
    "discover": "run(f'discover --tries 2000 --seed 1 -o found{time.time_ns()}')",
}
COMPOSING = {
    "composing a line": "compose(line)",
    "composing on a tune": "compose(tune)",
    "the compose command": "run('compose glider -o x.mid')",
}
REDO = "compose(made, redo='B')"


def seconds(source, statement, scratch, prepare=""):
    """Time a statement's second run, under the code in a folder."""
    timed = f"start = time.perf_counter(); {statement}; print(time.perf_counter() - start)"
    code = "\n".join([SETUP, prepare, statement, timed])
    # Both keep their bytecode, as an installed package does.
    environment = os.environ | {"PYTHONPATH": str(source), "PYTHONDONTWRITEBYTECODE": ""}
    command = [sys.executable, "-c", code]
    done = subprocess.run(command, cwd=scratch, env=environment, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(done.stderr)
    return float(done.stdout.splitlines()[-1])


def compare(release, scratch, words):
    for name, statement in (WORKLOADS | COMPOSING).items():
        if words and not any(word in name for word in words):
            continue
        pairs = [
            [seconds(each, statement, scratch) for each in (ROOT, release)] for _ in range(ROUNDS)
        ]
        now, then = map(min, zip(*pairs, strict=True))
        most = 1.5 if name in COMPOSING else 1.1
        figure = f"{now:.3f} s against {then:.3f}, {now / then:.2f} times"
        verdict(f"{name}, at most {most} times", figure, now <= most * then)
        if name == "composing a line":
            redo = min(seconds(ROOT, REDO, scratch, "made = compose(line)") for _ in range(ROUNDS))
            figure = f"{redo:.3f} s, {redo / then:.2f} times"
            verdict(
                "redoing a section, at most a quarter of that release's song",
                figure,
                redo <= then / 4,
            )


@contextmanager
def unpacked(commit="73dfce0"):
    """Yield a folder that holds the package as it was at a commit."""
    with tempfile.TemporaryDirectory() as folder:
        archive = ["git", "archive", commit, "lifemusic"]
        packed = subprocess.run(archive, cwd=ROOT, check=True, capture_output=True).stdout
        subprocess.run(["tar", "-x", "-C", folder], input=packed, check=True)
        yield folder


if __name__ == "__main__":
    with unpacked(*sys.argv[1:2]) as folder, tempfile.TemporaryDirectory() as work:
        compare(folder, work, sys.argv[2:])
