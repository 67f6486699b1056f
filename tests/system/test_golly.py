"""Every file that Debian's golly package installs, with bgolly as the oracle."""

import random
import re
import subprocess
from pathlib import Path

import pytest

import lifemusic
from lifemusic.life.geometry import Rect
from lifemusic.life.rule import parse_rule
from lifemusic.life.soup import soup
from lifemusic.life.universe import cells_of, tiles_of
from lifemusic.life.world import universe_of, with_cells
from tests.life.test_isotropic import SHAPES, random_rule, spelling
from tests.parts import missing, need

PATTERNS = Path("/usr/share/golly/Patterns")
FILES = sorted(path for path in PATTERNS.rglob("*.*") if path.is_file())
# What each folder's files may be refused as. Those of any other folder must all run.
REFUSALS = {
    "Bounded-Grids": "Klein|cross-surface|sphere|shifted or endless torus",
    "Generations": "Generations",
    "HashLife": "one-dimensional",
    "Larger-than-Life": "Larger than Life",
    "Life-Like": "B0",
    "Loops": "self-replicating loop",
    "Margolus": "Margolus",
    "Other-Rules": "is a rule table;|lattice gas|turmite",
    "Patersons-Worms": "Paterson",
    "Banks": "Banks's",
    "Codd": "Codd's",
    "Devore": "Codd's",
    "JvN": "von Neumann's",
    "Turmites": "turmite",
    "WireWorld": "WireWorld rule|Rules table",
}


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
        kind = {".zip": "zip archive", ".lua": "not RLE"}.get(path.suffix)
        assert re.search(kind or REFUSALS[path.parent.name], str(error).replace(str(path), ""))
        return
    if world.wrap:  # Some of these mark dead cells, which bgolly counts. It gets our copy.
        lifemusic.save(world, path := "copy.rle")
    algorithm = ("-a", "QuickLife" if world.wrap else "HashLife")
    populations = bgolly_populations(path, 64, 64, *algorithm)
    assert (world.population, world.advance(64).population) == (populations[0], populations[64])


def test_each_of_gollys_rule_files_is_known_by_its_family():
    tables = sorted((PATTERNS.parent / "Rules").glob("*.rule"))
    names = {path.stem for path in tables} - {"Life", "LifeHistory", "Worm-shared"}
    assert len(names) > 40
    for name in names:
        with pytest.raises(lifemusic.LifeMusicError, match=r"' is (?!.*unknown)"):
            parse_rule(name)
    with pytest.raises(lifemusic.LifeMusicError, match="this is a rule table"):
        lifemusic.load(tables[0])


@pytest.mark.parametrize("seed", range(12))
def test_bgolly_gives_the_same_cells_and_spelling_for_a_random_rule(seed):
    typed = spelling(*random_rule(random.Random(seed)))
    world = lifemusic.World(cells_of(soup(Rect(0, 0, 70, 70), seed)), rule=typed)
    lifemusic.save(world, "ours.rle")
    Path("typed.rle").write_text(Path("ours.rle").read_text().replace(world.rule, typed))
    bgolly_populations("typed.rle", 40, 40, "-o", "theirs.rle")
    assert f"rule = {world.rule}\n" in Path("theirs.rle").read_text()
    ours, theirs = universe_of(world.advance(40)), universe_of(lifemusic.load("theirs.rle"))
    assert ours.at(0, 0).same(theirs.at(0, 0))


@pytest.mark.parametrize("count", "1234567")
def test_bgolly_spells_any_number_of_letters_as_we_do(count):
    shapes = [name for name in SHAPES if name[0] == count]
    for taken in range(len(shapes) + 1):
        typed = spelling([], shapes[:taken][::-1])
        Path("typed.rle").write_text(f"x = 1, y = 1, rule = {typed}\no!\n")
        bgolly_populations("typed.rle", 0, 1, "-o", "theirs.rle")
        assert f"rule = {parse_rule(typed)}\n" in Path("theirs.rle").read_text()


@pytest.mark.parametrize("rule", ["HighLife", "tlife"])
@pytest.mark.parametrize("name", ["a.rle", "a.mc"])
@pytest.mark.parametrize("wrap", [None, (31, 20), (8, 9)])
def test_bgolly_reads_what_we_write(name, wrap, rule):
    world = lifemusic.World(lifemusic.load("acorn").cells(), rule=rule, wrap=wrap).advance(9)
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
