"""The engine beside bgolly and lifelib: python -m benchmarks.engine [PATTERN POWER]...

Each figure is `advance` plus population from an empty cache, in a fresh process, the best of
three. With arguments it times those files for 2**POWER generations in place of the usual list.
"""

import math
import re
import subprocess
import sys
import tempfile
import time
import tracemalloc
from pathlib import Path
from statistics import geometric_mean

import lifemusic
from benchmarks.common import in_fresh_process, memory_mb, soup_world, verdict
from lifemusic.formats.patterns import runs
from lifemusic.life import hashlife
from lifemusic.life.geometry import Rect
from lifemusic.life.soup import soup
from lifemusic.life.universe import Universe
from lifemusic.life.world import world_of
from lifemusic.playback import warmup

GOLLY = Path("/usr/share/golly/Patterns")
NAMED = {
    "Life/Methuselahs/lidka-predecessor.rle": 2**20,
    "Life/Breeders/rake-breeder.rle": 2**24,
    "Life/Miscellaneous/twinprimes.rle": 2**18,
    "Life/Signal-Circuitry/Turing-Machine-3-state.rle": 2**20,
    "HashLife/metapixel-galaxy.mc.gz": 2**16,
}
TRIALS = 3


def ours(path, generations):
    """Return seconds, population, peak memory, and the seconds that loading took."""
    warmup.load_engines()
    runs.load_kernels()
    hashlife.forget()
    start = time.perf_counter()
    world = lifemusic.load(Path(path))
    loaded = time.perf_counter()
    population = world.advance(generations).population
    seconds = time.perf_counter() - loaded
    return seconds, population, memory_mb("VmHWM"), loaded - start


def scaled(side):
    """Return the seconds that a soup takes, and the most memory that is allocated meanwhile."""
    warmup.load_engines()
    world, start = soup_world(side), time.perf_counter()
    tracemalloc.start()
    world.advance(1000)
    return time.perf_counter() - start, tracemalloc.get_traced_memory()[1] / 2**20


def lifelibs(path, generations):
    import lifelib

    pattern = lifelib.load_rules("b3s23").lifetree(n_layers=1, memory=1024).load(path)
    start = time.perf_counter()
    population = pattern[generations].population
    return time.perf_counter() - start, population


def bgollys(path, generations, algorithm, patience_s=None):
    """bgolly stamps each line with the time, so its start-up and loading can be left out."""
    steps = ["-m", str(generations), "-i", str(generations)]
    command = ["bgolly", "-a", algorithm, "-M", "1024", "-b", *steps, path]
    try:
        printed = subprocess.run(command, capture_output=True, text=True, timeout=patience_s).stdout
    except subprocess.TimeoutExpired:
        return math.inf, None
    stamps = re.findall(r"([\d.e-]+) pop ([\d,]+)", printed)
    if not stamps:  # QuickLife does not read macrocell.
        return math.inf, None
    return float(stamps[-1][0]) - float(stamps[0][0]), int(stamps[-1][1].replace(",", ""))


def best(measure, *arguments):
    first = measure(*arguments)
    return min([first, *(measure(*arguments) for _ in range(TRIALS - 1) if first[0] < math.inf)])


def compare(jobs, folder):
    print(f"{'pattern':32}{'generations':>12}{'ours':>9}{'Quick':>9}{'Hash':>9}{'lifelib':>9}")
    rows = []
    for path, generations in jobs:
        mine = best(in_fresh_process, ours, str(path), generations)
        hashed = best(bgollys, path, generations, "HashLife")
        quick = best(bgollys, path, generations, "QuickLife", 2 * hashed[0] + 1)
        lifemusic.save(lifemusic.load(path), folder / "plain.mc")  # lifelib reads this best.
        peer = best(in_fresh_process, lifelibs, str(folder / "plain.mc"), generations)
        assert {hashed[1], quick[1], peer[1]} - {None} == {mine[1]}, "the populations differ"
        rows.append((mine, quick[0], hashed[0], peer[0]))
        times = "".join(f"{each:9.3f}" for each in (mine[0], *rows[-1][1:]))
        print(f"{path.name[:31]:32}{generations:12,}{times}", flush=True)
    golly = [min(quick, hashed) / mine[0] for mine, quick, hashed, _ in rows]
    lifelib = geometric_mean(peer / mine[0] for mine, _, _, peer in rows)
    verdict("3 times Golly", f"{geometric_mean(golly):.1f} times", geometric_mean(golly) >= 3)
    verdict("slower on none", f"at least {min(golly):.1f} times", min(golly) >= 1)
    verdict("level with lifelib", f"{lifelib:.1f} times", lifelib >= 1)
    return rows


def saved(world, path):
    lifemusic.save(world, path)
    return path


def main(folder):
    if sys.argv[1:]:
        pairs = zip(sys.argv[1::2], sys.argv[2::2], strict=True)
        compare([(Path(path), 2 ** int(power)) for path, power in pairs], folder)
        return
    jobs = [
        (saved(soup_world(n), folder / f"soup-{n}.rle"), g) for n, g in ((1024, 1000), (256, 2**16))
    ]
    mine, quick, _, _ = compare(jobs + [(GOLLY / name, g) for name, g in NAMED.items()], folder)[0]
    verdict(
        "2 times QuickLife on the large soup", f"{quick / mine[0]:.1f} times", quick >= 2 * mine[0]
    )
    verdict("under 300 MB on it", f"{mine[2]:.0f} MB", mine[2] < 300)

    small = saved(world_of(Universe(soup(Rect(0, 0, 100, 100), 1, 0.2))), folder / "small.rle")
    seconds, _, peak, _ = best(in_fresh_process, ours, str(small), 10)
    print(f"2,000 cells for 10 generations: {seconds * 1000:.2f} ms, {peak:.0f} MB")
    for side in (1024, 3238, 10240):
        seconds, added = best(in_fresh_process, scaled, side)
        print(f"a soup of {side}² for 1,000 generations: {seconds:.3f} s, {added:.1f} MB")
    for name in ("big.rle", "big.cells", "big.mc"):
        path = saved(soup_world(4096), folder / name)
        seconds = min(in_fresh_process(ours, str(path), 0)[3] for _ in range(TRIALS))
        print(
            f"loading {name}, {path.stat().st_size / 1e6:.1f} MB, a soup of 4096²: {seconds:.2f} s"
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
