"""What the benchmarks share."""

import json
import math
import subprocess
import sys
from pathlib import Path
from statistics import median
from typing import NamedTuple

from lifemusic.life.geometry import Rect
from lifemusic.life.soup import soup
from lifemusic.life.universe import Universe
from lifemusic.life.world import World, world_of


def soup_world(side: int, corner: int = 0) -> World:
    return world_of(Universe(soup(Rect(corner, corner, side, side), seed=1)))


def in_fresh_process(function, *arguments, **options):
    """Call a function of a benchmark module in a new process. Its values go as JSON."""
    module = Path(function.__code__.co_filename).stem
    call = f"{function.__name__}(*json.loads(sys.argv[1]))"
    code = f"import json, sys; from benchmarks.{module} import *; print(json.dumps({call}))"
    command = [sys.executable, "-c", code, json.dumps(arguments)]
    run = subprocess.run(command, capture_output=True, text=True, **options)
    if run.returncode:
        raise RuntimeError(run.stderr)
    return json.loads(run.stdout.splitlines()[-1])


def memory_mb(field: str) -> float:
    """Return VmRSS, the memory in use, or VmHWM, its peak."""
    lines = Path("/proc/self/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(field)) / 1024


def verdict(what: str, figure: str, met: bool) -> None:
    print(f"{'met   ' if met else 'MISSED'} {what}: {figure}", flush=True)


class Target(NamedTuple):
    """What is asked of a measure, and people's 5th, 50th and 95th percentiles of it."""

    people: tuple[float, ...] = ()
    least: float = -math.inf
    most: float = math.inf

    def __str__(self) -> str:
        ends = ("at least", self.least), ("at most", self.most)
        return " and ".join(f"{words} {end:g}" for words, end in ends if math.isfinite(end))


def report_medians(style: str, songs: list[dict], targets: dict[str, Target]) -> None:
    """Print the median of each measure of some songs, beside its target."""
    print(f"{style}, {len(songs)} songs:")
    for name, target in targets.items():
        values = [song[name] for song in songs]
        middle, people = median(values), ", ".join(map(str, target.people))
        figure = "{:g} ({:g} to {:g})".format(*(round(f(values), 2) for f in (median, min, max)))
        figure += f"; people {people}" if people else ""
        verdict(f"{name}, {target}", figure, target.least <= middle <= target.most)
