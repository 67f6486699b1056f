"""Isotropic rules: their circuits and machine code, and both engines against the oracle."""

import copy
import gc
import operator
import pickle
import random
import weakref
from concurrent.futures import ThreadPoolExecutor

import pytest

from lifemusic.life import circuit, hensel, steppers
from lifemusic.life.geometry import Rect
from lifemusic.life.rule import parse_rule
from lifemusic.life.soup import soup
from lifemusic.life.universe import Universe, cells_of, tiles_of
from lifemusic.life.world import World, world_of
from tests import oracle
from tests.life.test_engines import on_hashlife, on_tiles

SHAPES = sorted(set(oracle.SHAPE_NAMES.values()))
LIFE = {s for s in SHAPES if s[0] == "3"}, {s for s in SHAPES if s[0] in "23"}
STEPS = {"N": (0, 1), "E": (1, 0), "S": (0, -1), "W": (-1, 0)}


def random_rule(chance):
    """Return births and survivals: those of Life, with a few shapes changed or with many."""
    changes = chance.choice([2, 5, 25])
    births, survivals = (half ^ set(chance.sample(SHAPES, changes)) for half in LIFE)
    return sorted(births - {"0"}), sorted(survivals)


def spelling(births, survivals):
    def half(names):
        counts = sorted({name[0] for name in names})
        return "".join(n + "".join(s[1:] for s in names if s[0] == n) for n in counts)

    return f"B{half(births)}/S{half(survivals)}"


def expected(cells, generations, shapes, wrap=None, held=frozenset()):
    rule = {"births": shapes[0], "survivals": shapes[1], "wrap": wrap}
    return sorted(oracle.advance(cells, generations, held, oracle.isotropic_step, **rule))


def test_every_shape_is_the_oracles():
    def offset(name):
        return tuple(map(sum, zip(*(STEPS[letter] for letter in name), strict=True)))

    assert len(SHAPES) == 51
    for name in SHAPES:
        rings = hensel.rings(hensel.parsed(name))
        found = {
            frozenset(offset(way) for bit, way in enumerate(hensel.COMPASS) if ring >> bit & 1)
            for ring in rings
        }
        assert found == {live for live, each in oracle.SHAPE_NAMES.items() if each == name}


@pytest.mark.parametrize("shape", SHAPES)
def test_a_circuit_can_tell_each_shape_from_all_others(shape):
    operations = {"and_not": lambda a, b: a & ~b}
    mask, known = hensel.parsed(shape), set(circuit.INPUTS)
    gates, result = circuit.of_rule(0, mask)
    for output, operation, left, right in gates:
        assert {left, right} <= known
        assert output == (operations.get(operation) or getattr(operator, operation))(left, right)
        known.add(output)
    assert {result, result ^ circuit.ALWAYS} & known
    assert result == sum(1 << 256 + ring for ring in hensel.rings(mask))


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(16))
def test_a_random_rule_equals_the_oracle_everywhere(seed):
    chance = random.Random(seed)
    shapes = random_rule(chance)
    rule = parse_rule(spelling(*shapes))
    x, y = (chance.choice([0, 32, -64, 2**40]) - 6 for _ in "xy")
    tiles, generations = soup(Rect(x, y, 12, 12), seed), chance.randint(1, 24)
    cells = cells_of(tiles)
    want = expected(cells, generations, shapes)
    assert cells_of(on_tiles(tiles, rule, generations)) == want
    assert cells_of(on_hashlife(tiles, rule, generations).tiles()) == want

    held = set(cells[::5])
    world = world_of(Universe(tiles, rule=rule).pinned(tiles_of(held)))
    assert world.advance(9).cells() == expected(cells, 9, shapes, held=held)

    sides = [1, 2, 3, 5, 63, 64, 65, 130]
    for wrap in ((sides[seed % 8], chance.randint(1, 9)), (chance.randint(1, 9), sides[seed % 8])):
        cells = cells_of(soup(Rect(0, 0, *wrap), seed))
        world = World(cells, rule=str(rule), wrap=wrap)
        assert world.advance(5).cells() == expected(cells, 5, shapes, wrap)

    tiles = soup(Rect(-70, -9, 100, 80), seed)
    assert on_hashlife(tiles, rule, 333).tiles().same(on_tiles(tiles, rule, 333))


def test_a_glider_goes_far_under_tlife():
    glider, far = [(1, 3), (2, 1), (2, 3), (3, 2), (3, 3)], 10**18 // 4
    want = sorted((x + far, y + far) for x, y in glider)
    assert World(glider, rule="tlife").advance(10**18).cells() == want


def test_threads_that_ask_at_once_share_one_compilation():
    rules = [parse_rule(f"B3/S23{shape}") for shape in ("4z", "5y") * 4]
    with ThreadPoolExecutor(8) as pool:
        assert len(set(pool.map(lambda rule: rule.code, rules))) == 2


def test_machine_code_lasts_as_long_as_its_rule_and_no_longer():
    rule, tiles = parse_rule("B36i/S23"), soup(Rect(0, 0, 20, 20), 1)
    before = on_tiles(tiles, rule, 9)
    code = weakref.ref(steppers.of_rule(rule.births, rule.survivals))
    steppers.of_rule.cache_clear()
    gc.collect()
    assert parse_rule("B36i/S23").code == rule.code
    assert on_tiles(tiles, rule, 9).same(before)
    steppers.of_rule.cache_clear()
    del rule
    gc.collect()
    assert code() is None


def test_a_pickle_holds_no_machine_code():
    world = World(cells_of(soup(Rect(0, 0, 9, 9), 1)), rule="B2-a/S12:T30,20")
    later = world.advance(3)
    assert b"steppers" not in pickle.dumps(later)
    assert pickle.loads(pickle.dumps(world)).advance(3) == copy.deepcopy(later)
