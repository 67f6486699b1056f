"""Chooses between tiles and HashLife, and changes over when the choice turns out wrong.

Both engines count their work in steps of one tile, so the choice needs no clock and is the same on
every run. Tiles go first, as their cost can be foretold. When much work remains HashLife gets a
trial, and may fall behind tiles by a share of that work before it loses its turn.
"""

import math
from collections.abc import Callable

from lifemusic.life import memory, tile_engine
from lifemusic.life.rule import Rule
from lifemusic.life.tiles import Tiles
from lifemusic.life.tree import Tree

Body = Tiles | Tree

_SHORT_JUMP = 2048  # Generations within which HashLife seldom learns enough to win.
_SMALL_JOB = 50_000  # Work that is over before a change of engine would pay.
_SMALL_STEP = 20_000  # Work after which HashLife's next step may be much longer.
_FIRST_TURN = 5_000
_TRIAL_SHARE = 0.1
_FEW_TILES = 4096  # A tree of more tiles than this is not unpacked for a short step.
_COLLECTIONS_PER_STEP = 4  # More than this, and a step is forgetting what it needs.


def advance(body: Body, rule: Rule, generations: int, report: Callable[[int], None]) -> Body:
    """Return the cells some generations later. `report` is told how many are done, often."""
    done, turn = 0, _FIRST_TURN
    pace = math.inf  # The work of one generation on tiles.
    tiles_next = isinstance(body, Tiles) or (
        generations < _SHORT_JUMP and body.tile_count < _FEW_TILES
    )

    def pause() -> None:
        report(done)

    def by_tiles() -> None:
        nonlocal body, done, pace
        work, batch = 0, tile_engine.Batch.at_start(body.tiles())
        end, outgrown = generations, 4 * pace
        while done < end:
            budget = tile_engine.BUDGET
            if generations - done > _SHORT_JUMP:
                budget = min(budget, turn, _FIRST_TURN + work)
            batch = tile_engine.next_batch(batch, rule, end - done, budget, pause)
            body, done, pace = batch.tiles, done + batch.generations, batch.work_per_generation
            work += batch.work
            pause()
            left = generations - done
            # HashLife lost by the pace of tiles at the time. If that is far off, it tries again.
            is_over = work >= turn or pace > outgrown
            if is_over and left > _SHORT_JUMP and left * pace > _SMALL_JOB:
                # HashLife learns nothing from very short steps, so those are done here if cheap.
                end = done + (left % 32 if left % 32 * pace <= turn else 0)

    while done < generations:
        if tiles_next and tile_engine.fits(body.tile_count):
            try:
                by_tiles()
            except memory.MemoryLimitError:
                pace = math.inf
        else:
            pace = math.inf
        if done < generations:
            body, done, loss = by_hashlife(body, rule, done, generations, pace, report)
            tiles_next, turn = True, max(2 * turn, 4 * loss)
    return body


def by_hashlife(
    body: Body, rule: Rule, done: int, generations: int, pace: float, report: Callable[[int], None]
) -> tuple[Tree, int, int]:
    """Go on from generation `done` to the end, or until tiles at `pace` would be well ahead.

    Returns the cells, their generation, and the work that was spent. Steps are powers of two. They
    double as the store learns, and take the low bits of the distance while the world is young.
    """
    from lifemusic.life import hashlife

    with hashlife.borrowed(rule) as store:
        store.pause = lambda: report(done)
        store.load(body if isinstance(body, Tree) else Tree.from_tiles(body))
        first, start = done, store.work
        grace = _TRIAL_SHARE * (generations - done)
        exponent = 6
        while done < generations and store.work - start <= (grace + done - first) * pace:
            left = generations - done
            step = min(exponent, (left & -left).bit_length() - 1)
            before, work = store.collections, store.work
            enough = before + (_COLLECTIONS_PER_STEP if step > 4 else math.inf)
            if store.step(step, lambda enough=enough: store.collections > enough):  # type: ignore[misc]
                done += 1 << step
                if store.collections == before:
                    exponent = max(exponent, step + (3 if store.work - work < _SMALL_STEP else 1))
            else:
                exponent = max(step - 2, 4)
        return store.tree(), done, store.work - start
