"""Both engines against the oracle, and the choice between them."""

import math
import os
import subprocess
import sys
import threading

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lifemusic.life import engine, hashlife, memory, tile_engine
from lifemusic.life.geometry import Rect
from lifemusic.life.rule import CONWAY, Rule
from lifemusic.life.soup import soup
from lifemusic.life.tiles import Tiles
from lifemusic.life.tree import Tree
from lifemusic.life.universe import Universe, cells_of, tiles_of
from lifemusic.life.world import World, universe_of, world_of
from tests import oracle

GLIDER = [(1, 3), (2, 1), (2, 3), (3, 2), (3, 3)]
R_PENTOMINO = [(1, 0), (0, 1), (1, 1), (1, 2), (2, 2)]

corners = st.sampled_from([0, -64, 64, 32, -4096, 2**40, -(10**18) + 1000])


@st.composite
def doodles(draw):
    """Cells around a corner where tiles and leaves meet."""
    x, y = draw(corners), draw(corners)
    near = st.integers(-5, 5)
    return {(x + dx, y + dy) for dx, dy in draw(st.sets(st.tuples(near, near), max_size=60))}


rules = st.just(CONWAY) | st.builds(Rule, st.integers(0, 255).map((2).__mul__), st.integers(0, 511))


def expected(cells, generations, rule, held=frozenset()):
    births, survivals = (
        [n for n in range(9) if mask >> n & 1] for mask in (rule.births, rule.survivals)
    )
    return sorted(
        oracle.advance(cells, generations, held, births=births, survivals=survivals, wrap=rule.wrap)
    )


def on_tiles(tiles, rule, generations):
    while generations:
        stint = tile_engine.run_batch(tiles, rule, generations, tile_engine.BUDGET)
        tiles, generations = stint.tiles, generations - stint.generations
    return tiles


def on_hashlife(body, rule, generations):
    return engine.by_hashlife(body, rule, 0, generations, math.inf, lambda done: None)[0]


@given(doodles(), rules, st.integers(1, 40))
@settings(max_examples=60)
def test_both_engines_equal_the_oracle(cells, rule, generations):
    want = expected(cells, generations, rule)
    assert cells_of(on_tiles(tiles_of(cells), rule, generations)) == want
    assert cells_of(on_hashlife(tiles_of(cells), rule, generations).tiles()) == want


@given(st.integers(0, 999), st.sampled_from([CONWAY, Rule(72, 12)]), st.integers(1, 3000))
@settings(max_examples=25)
def test_engines_agree_on_soups(seed, rule, generations):
    tiles = soup(Rect(-70, -9, 100, 80), seed)
    assert on_hashlife(tiles, rule, generations).tiles().same(on_tiles(tiles, rule, generations))


@pytest.mark.slow
@given(st.integers(0, 99), rules, st.integers(1, 140), st.integers(1, 70), st.integers(1, 12))
@settings(max_examples=60)
def test_a_torus_equals_the_oracle(seed, rule, width, height, generations):
    rule, cells = rule.wrapped((width, height)), cells_of(soup(Rect(0, 0, width, height), seed))
    world = World(cells, rule=str(rule))
    assert world.advance(generations).cells() == expected(cells, generations, rule)


@given(doodles(), rules, st.integers(1, 20), st.data())
@settings(max_examples=40)
def test_held_cells_equal_the_oracle(cells, rule, generations, data):
    held = {cell for cell in sorted(cells) if data.draw(st.booleans())}
    world = world_of(Universe(tiles_of(cells), rule=rule).pinned(tiles_of(held)))
    assert world.advance(generations).cells() == expected(cells, generations, rule, held)


@given(st.integers(0, 999), st.integers(0, 10**6), st.integers(0, 10**12))
@settings(max_examples=20)
def test_two_jumps_equal_one(seed, first, second):
    world = world_of(Universe(soup(Rect(-8, -8, 16, 16), seed)))
    assert world.advance(first).advance(second) == world.advance(first + second)


def test_a_glider_is_exactly_placed_at_the_last_generation():
    moved = 10**18 // 4
    want = sorted((x + moved, y + moved) for x, y in GLIDER)
    assert World(GLIDER).advance(10**18).cells() == want


def test_far_apart_gliders_cost_only_their_own_tiles():
    tiles = tiles_of(GLIDER + [(x + 10**9, y - 10**9) for x, y in GLIDER])
    stint = tile_engine.run_batch(tiles, CONWAY, 100, tile_engine.BUDGET)
    assert (stint.generations, stint.tiles.population) == (100, 10)
    assert stint.work <= 100 * 8


def test_settled_tiles_are_skipped():
    blinkers = [(x * 64 + 9 + i, 9) for x in range(500) for i in range(3)]
    stint = tile_engine.run_batch(tiles_of(blinkers), CONWAY, 10**6 + 1, tile_engine.BUDGET)
    assert stint.generations == 10**6 + 1
    assert stint.work <= 500 * 4
    assert cells_of(stint.tiles) == expected(blinkers, 1, CONWAY)


def test_a_far_jump_on_a_torus_uses_its_cycle():
    world = World(GLIDER, wrap=(40, 15))
    period = 4 * math.lcm(40, 15)
    assert world.advance(10**18).cells() == world.advance(10**18 % period).cells()
    assert world.advance(period).cells() == world.cells()


def test_results_are_the_same_through_many_collections():
    start = soup(Rect(0, 0, 440, 440), 7)
    want = [on_tiles(start, CONWAY, generations) for generations in (3000, 6000)]
    memory.set_max_memory(1)
    older = on_hashlife(start, CONWAY, 3000)
    newer = on_hashlife(older, CONWAY, 3000)
    with hashlife.borrowed(CONWAY) as store:
        assert store.collections > 10
        assert store.nbytes <= 2**20
    assert older.tiles().same(want[0])
    assert newer.tiles().same(want[1])


def test_a_job_that_cannot_fit_says_so():
    world = world_of(Universe(soup(Rect(0, 0, 4000, 4000), 1)))
    memory.set_max_memory(1)
    with pytest.raises(memory.MemoryLimitError, match="--max-memory"):
        world.advance(10)


def test_regular_patterns_go_to_hashlife_and_chaos_stays_on_tiles():
    assert isinstance(universe_of(World(R_PENTOMINO).advance(10**9)).body, Tree)
    chaos = world_of(Universe(soup(Rect(0, 0, 200, 200), 1), rule=Rule(0b10101000, 0b100101010)))
    assert isinstance(universe_of(chaos.advance(2000)).body, Tiles)


def test_a_cancelled_jump_leaves_the_world_and_the_engine_usable():
    world = world_of(Universe(soup(Rect(0, 0, 600, 600), 3)))
    before, told = world.cells(), []

    def cancel(fraction):
        told.append(fraction)
        if len(told) == 12:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        world.advance(10**15, progress=cancel)
    assert told == sorted(told)
    assert world.cells() == before
    assert World(R_PENTOMINO).advance(10**12).population == 116


def test_threads_may_advance_at_once():
    results = []
    threads = [
        threading.Thread(target=lambda: results.append(World(R_PENTOMINO).advance(10**9)))
        for _ in range(4)
    ]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert [world.population for world in results] == [116] * 4


@pytest.mark.slow
@pytest.mark.parametrize("lanes", [4, 8])
def test_kernels_stay_within_their_arrays_at_either_vector_width(tmp_path, lanes):
    checked = os.environ | {"NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": str(tmp_path)}
    files = [__file__, __file__.replace("engines", "isotropic")]
    code = (
        f"import pytest, lifemusic.life.vectors as v; v.lane_count = lambda: {lanes}; "
        f"raise SystemExit(pytest.main(['-qx', '-k', 'not vector_width', *{files!r}]))"
    )
    run = subprocess.run([sys.executable, "-c", code], env=checked, capture_output=True)
    assert run.returncode == 0, run.stdout.decode()
