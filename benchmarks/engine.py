"""The engine beside bgolly and lifelib: python -m benchmarks.engine --help

Each figure is `advance` plus population from an empty cache, in a fresh process, the best of
three. Ours is taken on one core and on all. The peers use one.
"""

import argparse
import math
import os
import re
import subprocess
import tempfile
import time
import timeit
import tracemalloc
from functools import partial
from itertools import product
from pathlib import Path
from statistics import geometric_mean, median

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
IRREGULAR = {  # These are slow to hash, and are left out of the means.
    "Life/Puffers/line-puffer-unstable.rle": 2**14,
    "Life/Methuselahs/ark1.rle": 2**16,
}
SOUPS = {"soup-1024.rle": (1024, 1000), "soup-256.rle": (256, 2**16)}
SIDES = (1024, 3238, 10240)
PEERS = ("golly", "lifelib")
TRIALS = 3
PATIENCE_S = 8  # After this Golly's HashLife is stopped, and QuickLife has as long as it needs.


def prepare(one_core):
    if one_core:
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    warmup.load_engines()


def ours(path, generations, one_core=False):
    """Return seconds, population, peak memory, and the seconds that loading took."""
    prepare(one_core)
    runs.load_kernels()
    hashlife.forget()
    start = time.perf_counter()
    world = lifemusic.load(Path(path))
    loaded = time.perf_counter()
    population = world.advance(generations).population
    seconds = time.perf_counter() - loaded
    return seconds, population, memory_mb("VmHWM"), loaded - start


def scaled(one_core):
    """Return the seconds that each of three soups takes, and the most memory that it allocates.

    They take turns, and a small one is repeated to make up the area of the largest. So all are
    timed for as long, and a moment's luck favours none.
    """
    prepare(one_core)
    jobs = [partial(soup_world(side).advance, 1000) for side in SIDES]
    repeats = [round((SIDES[-1] / side) ** 2) for side in SIDES]
    rounds = [
        [timeit.timeit(job, number=n) / n for job, n in zip(jobs, repeats, strict=True)]
        for _ in range(7)
    ]
    found = []
    for job, times in zip(jobs, zip(*rounds, strict=True), strict=True):
        tracemalloc.start()
        job()
        found.append((median(times), tracemalloc.get_traced_memory()[1] / 2**20))
        tracemalloc.stop()
    return found


def lifelibs(path, generations):
    import lifelib

    pattern = lifelib.load_rules("b3s23").lifetree(n_layers=1, memory=1024).load(path)
    start = time.perf_counter()
    population = pattern[generations].population
    return time.perf_counter() - start, population


def bgollys(path, generations, algorithm, patience_s):
    """bgolly stamps each line with the time, so its start-up and loading can be left out."""
    steps = ["-m", str(generations), "-i", str(generations)]
    command = ["bgolly", "-a", algorithm, "-M", "1024", "-b", *steps, path]
    timeout = patience_s if patience_s < math.inf else None
    try:
        printed = subprocess.run(command, capture_output=True, text=True, timeout=timeout).stdout
    except subprocess.TimeoutExpired:
        return math.inf, None
    stamps = re.findall(r"([\d.e-]+) pop ([\d,]+)", printed)
    if not stamps:  # QuickLife does not read macrocell.
        return math.inf, None
    return float(stamps[-1][0]) - float(stamps[0][0]), int(stamps[-1][1].replace(",", ""))


def best(measure, *arguments):
    first = measure(*arguments)
    return min([first, *(measure(*arguments) for _ in range(TRIALS - 1) if first[0] < math.inf)])


def quick_and_hashed(path, generations):
    """Return the best run of each of Golly's two algorithms."""
    hashed = best(bgollys, path, generations, "HashLife", PATIENCE_S)
    return best(bgollys, path, generations, "QuickLife", 2 * hashed[0] + 1), hashed


def measured(path, generations, peers, folder):
    """Print a row of the table, and return its seconds by column, with our peak memory."""
    found = {
        "one core": best(in_fresh_process, ours, str(path), generations, True),
        "all cores": best(in_fresh_process, ours, str(path), generations),
    }
    if "golly" in peers:
        found["Quick"], found["Hash"] = quick_and_hashed(path, generations)
    if "lifelib" in peers:
        lifemusic.save(lifemusic.load(path), folder / "plain.mc")  # lifelib reads this best.
        found["lifelib"] = best(in_fresh_process, lifelibs, str(folder / "plain.mc"), generations)
    assert len({each[1] for each in found.values()} - {None}) == 1, "the populations differ"
    row = {column: each[0] for column, each in found.items()}
    times = "".join(f"{seconds:10.4f}" for seconds in row.values())
    print(f"{path.name[:31]:32}{generations:12,}{times}", flush=True)
    if "golly" in peers:
        row["golly"] = min(row["Quick"], row["Hash"])
    return row | {"MB": found["all cores"][2]}


def compare(jobs, peers, folder):
    columns = ["one core", "all cores"]
    columns += ["Quick", "Hash"] * ("golly" in peers) + ["lifelib"] * ("lifelib" in peers)
    print(f"{'pattern':32}{'generations':>12}" + "".join(f"{each:>10}" for each in columns))
    rows = {path.name: measured(path, generations, peers, folder) for path, generations in jobs}
    apart = [Path(name).name for name in IRREGULAR]
    for cores, peer in product(columns[:2], peers):
        ratios = {name: row[peer] / row[cores] for name, row in rows.items()}
        if usual := [ratio for name, ratio in ratios.items() if name not in apart]:
            mean, target = geometric_mean(usual), 6 if peer == "golly" else 3
            figure = f"{mean:.1f} times, over {len(usual)} patterns"
            verdict(f"{cores}, {target} times {peer}", figure, mean >= target)
        if peer == "golly":
            worst = min(ratios, key=ratios.get)
            figure = f"{ratios[worst]:.1f} times on {worst}"
            verdict(f"{cores}, 2 times golly on each", figure, ratios[worst] >= 2)
    if large := rows.get("soup-1024.rle"):
        verdict("under 300 MB on the large soup", f"{large['MB']:.0f} MB", large["MB"] < 300)


def saved(world, path):
    lifemusic.save(world, path)
    return path


def scaling(folder):
    small = saved(world_of(Universe(soup(Rect(0, 0, 100, 100), 1, 0.2))), folder / "small.rle")
    seconds, _, peak, _ = best(in_fresh_process, ours, str(small), 10)
    print(f"2,000 cells for 10 generations: {seconds * 1000:.2f} ms, {peak:.0f} MB")
    for cores in ("one core", "all cores"):
        costs = []
        found = in_fresh_process(scaled, cores == "one core")
        for side, (seconds, added) in zip(SIDES, found, strict=True):
            print(f"{cores}, {side}² for 1,000 generations: {seconds:.3f} s, {added:.1f} MB")
            costs.append(seconds / side**2)
        ratio = costs[-1] / costs[0]
        target = f"{cores}, a cell costs at most 1.3 times as much in 100 times the area"
        verdict(target, f"{ratio:.2f} times", ratio <= 1.3)


def loading(folder):
    world = soup_world(4096)
    for name in ("big.rle", "big.cells", "big.mc"):
        path = saved(world, folder / name)
        seconds = min(in_fresh_process(ours, str(path), 0)[3] for _ in range(TRIALS))
        size_mb = path.stat().st_size / 1e6
        print(f"loading {name}, {size_mb:.1f} MB, a soup of 4096²: {seconds:.2f} s")


def main(folder):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "files", nargs="*", metavar="FILE POWER", help="time these for 2**POWER generations"
    )
    parser.add_argument(
        "--only", nargs="+", metavar="WORD", help="parts of patterns' names, scaling or loading"
    )
    parser.add_argument("--skip", nargs="+", default=[], choices=PEERS, help="peers to leave out")
    options = parser.parse_args()
    if len(options.files) % 2 or not all(map(str.isdecimal, options.files[1::2])):
        parser.error("give each file with a power, such as: acorn.rle 12")

    def wanted(name):
        return any(word in name for word in options.only) if options.only else not options.files

    pairs = zip(options.files[::2], options.files[1::2], strict=True)
    jobs = [(Path(path), 2 ** int(power)) for path, power in pairs]
    for name, (side, generations) in SOUPS.items():
        if wanted(name):
            jobs.append((saved(soup_world(side), folder / name), generations))
    jobs += [(GOLLY / name, g) for name, g in (NAMED | IRREGULAR).items() if wanted(name)]
    parts = [part for part in (scaling, loading) if wanted(part.__name__)]
    if not jobs and not parts:
        parser.error(f"--only matches none of: {', '.join([*SOUPS, *NAMED, *IRREGULAR])}")
    if jobs:
        compare(jobs, [peer for peer in PEERS if peer not in options.skip], folder)
    for part in parts:
        part(folder)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
