"""The stepper that stands in for the tile engine on a first start, against the oracle."""

import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lifemusic
from lifemusic.life import cell_stepper, tile_kernel
from lifemusic.life.geometry import Rect
from lifemusic.life.soup import soup
from lifemusic.life.universe import Universe, cells_of, tiles_of
from lifemusic.life.world import World, world_of
from lifemusic.runtime import compiling
from tests import oracle
from tests.life.test_engines import GLIDER, R_PENTOMINO, doodles, expected, rules
from tests.life.test_isotropic import random_rule, spelling


def pending(work, kernel=None):
    """Do some work as on a first start. With no `kernel`, to call the tile engine's is an error."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(compiling, "engine_pending", True)
        patch.setattr(tile_kernel, "run", kernel)
        return work()


@given(doodles(), rules, st.integers(1, 20), st.data())
@settings(max_examples=60)
def test_it_equals_the_oracle_with_held_cells_and_on_a_torus(cells, rule, generations, data):
    rule = rule.wrapped(data.draw(st.none() | st.tuples(st.integers(1, 70), st.integers(1, 70))))
    if rule.wrap:
        cells = {(x % rule.wrap[0], y % rule.wrap[1]) for x, y in cells}
    held = {cell for cell in sorted(cells)[:3] if data.draw(st.booleans())}
    world = world_of(Universe(tiles_of(cells), rule=rule).pinned(tiles_of(held)))
    assert pending(lambda: world.advance(generations)).cells() == expected(
        cells, generations, rule, held
    )


@pytest.mark.parametrize("seed", range(6))
def test_it_equals_the_oracle_under_an_isotropic_rule(seed):
    births, survivals = random_rule(random.Random(seed))
    cells = cells_of(soup(Rect(-6, -6, 12, 12), seed))
    world = World(cells, rule=spelling(births, survivals))
    want = oracle.advance(cells, 12, step=oracle.isotropic_step, births=births, survivals=survivals)
    assert pending(lambda: world.advance(12)).cells() == sorted(want)


@pytest.mark.parametrize("most_cells", [10_000, 100])
def test_it_records_what_the_engine_does_and_hands_over_a_world_that_grows(most_cells, monkeypatch):
    monkeypatch.setattr(cell_stepper, "_MOST_CELLS", most_cells)
    universe, rects = Universe(tiles_of(R_PENTOMINO)), [Rect(-70, -9, 90, 15), Rect(0, 0, 40, 70)]
    want, end = universe.recorded(rects, 300)
    kernel = tile_kernel.run if most_cells == 100 else None
    got, our_end = pending(lambda: universe.recorded(rects, 300), kernel)
    assert our_end.same(end) and all(map(np.array_equal, got, want))


def test_cells_far_apart_are_left_to_the_engine():
    cells = [*GLIDER, *((x + 2**31, y - 1) for x, y in GLIDER)]
    world = pending(lambda: World(cells).advance(9), tile_kernel.run)
    assert world.cells() == sorted(oracle.advance(cells, 9))


def test_a_song_is_the_same_on_a_first_start():
    world = lifemusic.load("pulsar")
    assert pending(lambda: lifemusic.compose(world)) == lifemusic.compose(world)
