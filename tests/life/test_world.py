"""Reading and editing worlds, in both of their forms, and the rules they run under."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lifemusic.errors import InputError
from lifemusic.life.geometry import Rect
from lifemusic.life.rule import parse_rule
from lifemusic.life.soup import random_words, soup
from lifemusic.life.tiles import Tiles
from lifemusic.life.tree import Tree
from lifemusic.life.universe import Universe, cells_of, tiles_of
from lifemusic.life.world import World, world_of

spots = st.integers(-140, 140)
cell_sets = st.sets(st.tuples(spots, spots), max_size=40)
rects = st.builds(Rect, spots, spots, st.integers(1, 150), st.integers(1, 150))


@st.composite
def layouts(draw):
    """A set of cells, and a layout of them as tiles or a tree with its origin anywhere."""
    cells, x, y = draw(cell_sets), draw(spots), draw(spots)
    tiles = tiles_of(cells).shifted(-x, -y)
    return cells, Universe(Tree.from_tiles(tiles) if draw(st.booleans()) else tiles, x, y)


@given(layouts(), rects)
def test_a_rectangle_is_read_in_place(example, rect):
    cells, universe = example
    read = {(rect.x + x, rect.y + y) for y, x in np.argwhere(universe.grid(rect)).tolist()}
    assert read == {cell for cell in cells if rect.holds(*cell)}


@given(layouts(), rects, st.integers(0, 12))
def test_density_counts_each_block(example, rect, level):
    cells, universe = example
    covered, counts = universe.density(rect, level)
    want = np.zeros(counts.shape)
    for x, y in cells:
        if covered.holds(x, y):
            want[y - covered.y >> level, x - covered.x >> level] += 1
    assert covered.joined(rect) == covered
    assert (counts == want).all()


@pytest.mark.slow
@given(layouts(), cell_sets, cell_sets)
def test_edits_make_a_new_layout(example, born, killed):
    cells, universe = example
    killed |= set(sorted(cells)[::2])
    edited = universe.edited(tiles_of(born), tiles_of(killed))
    assert cells_of(edited.placed()) == sorted(cells - killed | born)
    assert edited.body.population == len(cells - killed | born)
    assert cells_of(universe.placed()) == sorted(cells)


@pytest.mark.slow
@given(layouts())
def test_bounds_and_equality_do_not_depend_on_the_form(example):
    cells, universe = example
    xs, ys = [x for x, _ in cells], [y for _, y in cells]
    assert universe.bounds == (Rect.spanning(min(xs), min(ys), max(xs), max(ys)) if cells else None)
    as_tree = Universe(Tree.from_tiles(tiles_of(cells)))
    assert world_of(universe) == World(cells) == world_of(as_tree)
    assert universe.same(as_tree)
    assert hash(world_of(universe)) == hash(World(cells))


def test_trees_with_the_same_bounds_and_population_can_differ():
    one, other = (
        Universe(Tree.from_tiles(tiles_of([(0, 0), (99, 99), middle])))
        for middle in ((5, 6), (6, 5))
    )
    assert not one.same(other)


@given(st.integers(0, 99))
def test_runs_cover_the_cells(seed):
    tiles = soup(Rect(-100, -3, 200, 6), seed, 0.9)
    x, y, length = tiles.runs()
    assert Tiles.from_runs(x, y, length).same(tiles)
    assert length.sum() == tiles.population


def test_the_random_stream_is_splitmix64():
    assert random_words(1234567, 2).tolist() == [6457827717110365317, 3203168211198807973]


@pytest.mark.parametrize("cells", ["glider", [(1, 2, 3)], [(0.5, 1)], [(10**19, 0)], [(1,), 2], 7])
def test_bad_cells_are_refused(cells):
    with pytest.raises(InputError):
        World(cells)


@pytest.mark.parametrize("generations", [-1, 0.5, "3", 10**18 + 1])
def test_bad_jumps_are_refused(generations):
    with pytest.raises(InputError):
        World().advance(generations)


@pytest.mark.parametrize(
    ("spelling", "notation"),
    [
        *[(each, "B3/S23") for each in ("b3/s23", "23/3", "s23/b3", "B3S23", "Life", "")],
        ("HighLife", "B36/S23"),
        ("day & night", "B3678/S34678"),
        ("Day-and-Night", "B3678/S34678"),
        ("/2", "B2/S"),
        ("B2/S", "B2/S"),
        ("B/S23", "B/S23"),
        ("B3/S23:T30,20", "B3/S23:T30,20"),
    ],
)
def test_rules_are_read_however_they_are_spelt(spelling, notation):
    assert str(parse_rule(spelling)) == notation


@pytest.mark.parametrize(
    ("spelling", "named"),
    [
        ("/2/3", "Generations"),
        ("B2/S34H", "hexagonal"),
        ("B2/S013V", "von Neumann"),
        ("B03/S23", "B0"),
        ("B3/S23:K30*,20", "Klein"),
        ("B3/S23:T30+7,20", "shifted"),
        ("hilife", "did you mean highlife"),
        ("b" + "1" * 150 + "x", "unknown"),
    ],
)
def test_other_rules_are_refused_by_name(spelling, named):
    with pytest.raises(InputError, match=named):
        parse_rule(spelling)
