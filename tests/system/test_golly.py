"""Every file that Debian's golly package installs, with bgolly as the oracle."""

import re
import subprocess
from pathlib import Path

import pytest

import lifemusic
from lifemusic.life.geometry import Rect
from lifemusic.life.universe import tiles_of
from lifemusic.life.world import universe_of, with_cells
from tests.parts import missing, need

PATTERNS = Path("/usr/share/golly/Patterns")
FILES = [
    path
    for folder in ("Life", "Life-Like", "HashLife")
    for path in sorted((PATTERNS / folder).rglob("*.*"))
]
NAMED = (
    r"non-totalistic|B0|Generations|one-dimensional|Klein|cross-surface|sphere|torus|unknown rule"
)


@pytest.fixture(autouse=True)
def _golly():
    need("bgolly")
    if not FILES:
        missing("Golly's patterns: apt install golly")


def bgolly_populations(path, generations, step, *more):
    command = ["bgolly", "-m", str(generations), "-i", str(step), *more, str(path)]
    printed = subprocess.run(command, capture_output=True, text=True).stdout.replace(",", "")
    return {int(g): int(p) for g, p in re.findall(r"(?m)^(\d+): (\d+)$", printed)}


@pytest.mark.filterwarnings("ignore::lifemusic.errors.LifeMusicWarning")
@pytest.mark.parametrize("path", FILES or [None], ids=lambda path: path and path.name)
def test_a_file_agrees_with_bgolly_or_is_refused_by_name(path):
    try:
        world = lifemusic.load(path)
    except lifemusic.LifeMusicError as error:
        kind = {".zip": "zip archive", ".lua": "not RLE", ".mcl": "MCell"}.get(path.suffix, NAMED)
        assert re.search(kind, str(error))
        return
    if world.wrap:  # Some of these mark dead cells, which bgolly counts. It gets our copy.
        lifemusic.save(world, path := "copy.rle")
    algorithm = ("-a", "QuickLife" if world.wrap else "HashLife")
    populations = bgolly_populations(path, 64, 64, *algorithm)
    assert (world.population, world.advance(64).population) == (populations[0], populations[64])


@pytest.mark.parametrize("name", ["a.rle", "a.mc"])
@pytest.mark.parametrize("wrap", [None, (31, 20), (8, 9)])
def test_bgolly_reads_what_we_write(name, wrap):
    world = lifemusic.World(lifemusic.load("acorn").cells(), rule="HighLife", wrap=wrap).advance(9)
    lifemusic.save(world, name)
    populations = bgolly_populations(name, 30, 1, "-a", "HashLife")
    assert populations == {n: world.advance(n).population for n in range(31)}


def test_a_breeder_past_64_bits_can_be_read_edited_and_stepped():
    world = lifemusic.load(PATTERNS / "Life/Breeders/rake-breeder.rle").advance(2**40)
    assert world.population == 2_518_595_458_584_176_093_722
    universe = universe_of(world)
    assert universe.density(universe.bounds, 34)[1].sum() == pytest.approx(world.population)
    x, y = universe.bounds.x - 10**6, 0
    edited = with_cells(world, tiles_of([(x, y), (x + 1, y), (x + 2, y)])).advance()
    assert edited.population == world.advance().population + 3
    assert universe_of(edited).grid(Rect(x + 1, y - 1, 1, 3)).all()
