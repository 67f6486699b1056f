"""Start-up beside a bare script, and a first run: python -m benchmarks.startup"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from benchmarks.common import verdict

BARE = """import numba

@numba.njit(cache=True)
def double(n):
    return 2 * n

double(1)
"""


SHOW = ("-m", "lifemusic", "show")


def seconds(*command, env=None):
    start = time.perf_counter()
    subprocess.run([sys.executable, *command], check=True, capture_output=True, env=env)
    return time.perf_counter() - start


def first_run(*command):
    with tempfile.TemporaryDirectory() as empty:
        return seconds(*command, env=os.environ | {"NUMBA_CACHE_DIR": empty})


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        script = Path(scratch, "bare.py")
        script.write_text(BARE)
        commands = [(script,), (*SHOW, "glider"), (*SHOW, "gosper-glider-gun", "--from", "1e12")]
        trials = [[seconds(*command) for command in commands] for _ in range(12)][1:]
    bare, ours, far = map(median, zip(*trials, strict=True))
    figure = f"{ours:.2f} s against {bare:.2f} s, {ours / bare:.2f} times"
    verdict("show glider within 2 times a bare numba script", figure, ours <= 2 * bare)
    print(f"show gosper-glider-gun --from 1e12: {far:.2f} s")

    commands = [(*SHOW, "glider"), ("-m", "lifemusic.playback.warmup")]
    first, every = (min(first_run(*command) for _ in range(3)) for command in commands)
    figure = f"{first:.1f} s against {every:.1f} s"
    verdict("a first show glider in half the time of compiling all", figure, first <= every / 2)
