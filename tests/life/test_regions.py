"""Large worlds are cut into regions and shared among threads, which must not show in the result."""

import threading

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lifemusic.life import regions, tile_engine
from lifemusic.life.geometry import Rect
from lifemusic.life.rule import CONWAY, Rule
from lifemusic.life.soup import soup
from lifemusic.life.tiles import EMPTY
from lifemusic.life.universe import Universe
from lifemusic.life.world import world_of
from lifemusic.runtime import cores

SEEDS = Rule(0b100, 0)  # B2/S spreads at a cell a generation, so it needs the whole margin.


def undivided(tiles, rule, generations, held=EMPTY):
    while generations:
        tiles, done, _, _ = tile_engine.run_batch(tiles, rule, generations, 10**9, held)
        generations -= done
    return tiles


def in_regions(tiles, rule, generations, threads, held=EMPTY):
    """Advance with regions so small that a small world has many."""
    batch, counts, shared = tile_engine.Batch.at_start(tiles), [], cores.shared
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tile_engine, "_REGION_TILES", 4)
        patch.setattr(tile_engine, "_THREAD_TILES", 2)
        patch.setattr(cores, "usable", lambda: threads)
        patch.setattr(cores, "shared", lambda j, *rest: counts.append(len(j)) or shared(j, *rest))
        while generations:
            batch = tile_engine.next_batch(batch, rule, generations, 10**9, lambda: None, held)
            generations -= batch.generations
    assert max(counts) > 1
    return batch.tiles


@given(
    st.integers(0, 999),
    st.sampled_from([CONWAY, SEEDS]),
    st.none() | st.tuples(st.integers(300, 450), st.integers(300, 450)),
    st.integers(9, 200),
    st.integers(1, 7),
    st.booleans(),
)
@settings(max_examples=40)
def test_any_number_of_threads_gives_the_same_cells(seed, rule, wrap, generations, threads, holds):
    tiles, rule = soup(Rect(0, 0, *(wrap or (400, 300))), seed, 0.2), rule.wrapped(wrap)
    held = soup(Rect(0, 0, 300, 300), seed, 0.001) if holds else EMPTY
    want = undivided(tiles, rule, generations, held)
    assert in_regions(tiles, rule, generations, threads, held).same(want)


@pytest.mark.parametrize("side", [384, 385, 447])
def test_the_fastest_signal_crosses_the_seam_of_a_torus(side):
    rule, tiles = SEEDS.wrapped((side, side)), soup(Rect(0, 0, side, side), 5, 0.004)
    assert in_regions(tiles, rule, 128, 3).same(undivided(tiles, rule, 128))


@given(st.sets(st.tuples(st.integers(-9, 9), st.integers(-9, 9)), min_size=1), st.integers(1, 9))
def test_every_place_belongs_to_one_region(keys, count):
    parts = regions.divided(np.array(sorted(keys)), count, None)
    places = np.array([(x, y) for x in range(-12, 13) for y in range(-12, 13)])
    assert len(parts) <= count
    assert (sum(part.owns(places).astype(int) for part in parts) == 1).all()


def threads_that_step(monkeypatch, side):
    seen, run_batch = set(), tile_engine.run_batch

    def noting(*arguments, **named):
        seen.add(threading.current_thread())
        return run_batch(*arguments, **named)

    monkeypatch.setattr(tile_engine, "run_batch", noting)
    world_of(Universe(soup(Rect(0, 0, side, side), 1))).advance(640)
    return len(seen)


@pytest.mark.parametrize(("side", "playing", "shares"), [(2048, 0, 1), (2048, 1, 0), (256, 0, 0)])
def test_a_large_soup_takes_the_second_of_two_cores_unless_music_plays(
    monkeypatch, side, playing, shares
):
    monkeypatch.setattr(cores, "count", lambda: 2)
    monkeypatch.setattr(cores, "_playing", {"a player"} if playing else set())
    assert (threads_that_step(monkeypatch, side) > 1) == bool(shares)
