"""Isotropic rules beside bgolly: python -m benchmarks.isotropic

Each figure is `advance` plus population from an empty cache, in a fresh process, the best of
three. Compiling the rule is timed apart, as bgolly's start-up is left out too.
"""

import tempfile
import time
from pathlib import Path
from statistics import geometric_mean

import lifemusic
from benchmarks import engine
from benchmarks.common import in_fresh_process, soup_world, verdict
from benchmarks.engine import GOLLY, best, saved
from lifemusic.life.rule import parse_rule
from lifemusic.life.world import universe_of, world_of
from lifemusic.playback import warmup

# The last has shapes of nearly every number of neighbours, and so a large circuit.
SOUPS = {
    "tlife": ("B3/S2-i34q", 1024, 1000),
    "just-friends": ("B2-a/S12", 1024, 1000),
    "intricate": ("B2ein3cijn4cnrwy5cnq6e/S1c2-ai3acny4anqy5c6ek8", 1024, 1000),
}
FILES = {
    "Non-Totalistic/Sierpinski-builder.rle": 2**20,
    "Non-Totalistic/horiship-guns.rle": 2**20,
    "Non-Totalistic/infinite-binary-ruler-generator.rle": 2**20,
    "Non-Totalistic/intergalactic-cruise-ship-factory.rle": 2**20,
    "Non-Totalistic/JustFriends/p8256c4dirtyrake.rle": 2**20,
}


def ours(path, generations, one_core):
    """Return seconds, population, and the seconds that compiling the rule took."""
    warmup.load_engines()
    rule, start = universe_of(lifemusic.load(Path(path))).rule, time.perf_counter()
    assert rule.code < 0
    compiling_s = time.perf_counter() - start
    return *engine.ours(path, generations, one_core)[:2], compiling_s


def main(folder):
    jobs = [(GOLLY / name, generations) for name, generations in FILES.items()]
    for name, (rule, side, generations) in SOUPS.items():
        world = world_of(universe_of(soup_world(side)).under(parse_rule(rule)))
        jobs.append((saved(world, folder / f"{name}-soup-{side}.rle"), generations))
    columns = ("compile", "one core", "all cores", "Quick", "Hash")
    print(f"{'pattern':32}{'generations':>12}" + "".join(f"{each:>10}" for each in columns))
    ratios = {"one core": [], "all cores": []}
    for path, generations in jobs:
        one, every = (
            best(in_fresh_process, ours, str(path), generations, n) for n in (True, False)
        )
        quick, hashed = engine.quick_and_hashed(path, generations)
        assert len({one[1], every[1], hashed[1], quick[1]} - {None}) == 1, "the populations differ"
        for cores, found in zip(ratios, (one, every), strict=True):
            ratios[cores].append(min(quick[0], hashed[0]) / found[0])
        times = "".join(f"{each:10.4f}" for each in (one[2], one[0], every[0], quick[0], hashed[0]))
        print(f"{path.name[:31]:32}{generations:12,}{times}", flush=True)
    for cores, found in ratios.items():
        mean = geometric_mean(found)
        figure = f"{mean:.1f} times, and at least {min(found):.1f}"
        verdict(f"{cores}, 2 times Golly", figure, mean >= 2)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
