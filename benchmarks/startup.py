"""Start-up with cached kernels, beside a bare script: python -m benchmarks.startup"""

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


def seconds(*command):
    start = time.perf_counter()
    subprocess.run([sys.executable, *command], check=True, capture_output=True)
    return time.perf_counter() - start


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        script = Path(scratch, "bare.py")
        script.write_text(BARE)
        show = ("-m", "lifemusic", "show")
        commands = [(script,), (*show, "glider"), (*show, "gosper-glider-gun", "--from", "1e12")]
        trials = [[seconds(*command) for command in commands] for _ in range(12)][1:]
    bare, ours, far = map(median, zip(*trials, strict=True))
    figure = f"{ours:.2f} s against {bare:.2f} s, {ours / bare:.2f} times"
    verdict("show glider within 2 times a bare numba script", figure, ours <= 2 * bare)
    print(f"show gosper-glider-gun --from 1e12: {far:.2f} s")
