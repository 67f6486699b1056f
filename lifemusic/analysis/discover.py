"""The search for seeds that sound good.

A seed is 8×8 random cells in the middle of the first strip. A batch of seeds runs far apart in one
world, so that Python has little to do for each. Where a piece does more than read its strip, the
best are then played through in full and measured again.
"""

from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace

import numpy as np

from lifemusic import limits
from lifemusic.analysis import metrics
from lifemusic.analysis.metrics import GENERATIONS, SeedMetrics
from lifemusic.life import tile_engine
from lifemusic.life.soup import random_words
from lifemusic.life.tiles import EMPTY, SIDE, Tiles
from lifemusic.life.universe import Universe
from lifemusic.life.world import Progress, universe_of, world_of
from lifemusic.music import timeline
from lifemusic.music.resolved_voice import resolved_voices
from lifemusic.piece.piece import Piece
from lifemusic.piece.settings import Effect, has
from lifemusic.runtime import cores
from lifemusic.runtime.arrays import Array

_SEED_SIDE = 8
_BATCH = 128
_TILES_APART = 16  # Further than two seeds can grow.
_ALIKE = 0.25  # The share of their variations that two finds may have in common.


@dataclass(frozen=True)
class Find:
    """A seed that the search kept: its index in the random stream, its score and its metrics."""

    index: int
    score: float
    metrics: tuple[float, ...]
    """The fields of `SeedMetrics`, in order."""
    variations: frozenset[int]


class Search:
    """A search with a piece's voices and rule. The finds depend only on those and `seed`."""

    def __init__(self, piece: Piece, seed: int, top: int) -> None:
        self._piece = replace(piece, seed=seed, theme=())
        self._voice, self._rule = resolved_voices(self._piece)[0], universe_of(piece.world).rule
        self._top = limits.TOP.check(top)
        self._kept = 4 * top + 12
        self._finds: list[Find] = []
        self.tried = 0
        self.as_heard = self._strip_is_the_music
        """Whether the finds have been measured by their notes, and not only by their cells."""

    def run(self, tries: int, progress: Progress, workers: int | None = None) -> None:
        """Try some seeds. If this is interrupted, `best` still returns the best so far."""
        limits.TRIES.check(tries)
        workers = workers or cores.usable()
        share = 1 if self._strip_is_the_music else 0.5
        size = 1 if self._rule.wrap else _BATCH
        running: deque[Future[list[Find]]] = deque()
        with ThreadPoolExecutor(workers, "discover") as pool:
            while self.tried < tries:
                while len(running) < 2 * workers and self.tried + size * len(running) < tries:
                    start = self.tried + size * len(running)
                    running.append(pool.submit(self._batch, start, min(size, tries - start)))
                self._finds = _ranked(self._finds + running.popleft().result())[: self._kept]
                self.tried = min(self.tried + size, tries)
                progress(share * self.tried / tries)
        if not self._strip_is_the_music:
            self._play_through(lambda fraction: progress(share + share * fraction))

    def best(self) -> list[Find]:
        return _unlike(self._finds, self._top)

    def piece(self, index: int) -> Piece:
        strip = self._voice.strip
        cells = Universe(Tiles.of(np.zeros((1, 2), np.int64), self._seeds(index, 1)))
        return replace(self._piece, world=world_of(cells.moved(strip.x, strip.y).under(self._rule)))

    @property
    def _strip_is_the_music(self) -> bool:
        """Whether the cells of one tile are enough to measure the first voice."""
        voice, pitches = self._voice, self._voice.tuning.rows[0]
        if has(Effect.STEERS, self._piece) or has(Effect.RESHAPES, voice.settings):
            return False
        fits_a_tile = not self._rule.wrap and max(voice.strip[2:]) <= SIDE
        return fits_a_tile and not voice.drums and len(set(pitches)) == len(pitches)

    def _seeds(self, start: int, count: int) -> Array:
        """Return a tile for each seed. The tile's lower-left corner stands for the strip's."""
        x, y = (max(min(side, SIDE) - _SEED_SIDE, 0) // 2 for side in self._voice.strip[2:])
        rows = random_words(self._piece.seed, count, start).view(np.uint8).reshape(count, -1)
        tiles = np.zeros((count, SIDE), np.uint64)
        tiles[:, y : y + _SEED_SIDE] = rows.astype(np.uint64) << np.uint64(x)
        return tiles

    def _batch(self, start: int, count: int) -> list[Find]:
        width, rows = (min(side, SIDE) for side in self._voice.strip[2:])
        keys = np.column_stack((np.arange(count) * _TILES_APART, np.zeros(count, np.int64)))
        seeds = Universe(Tiles.of(keys, self._seeds(start, count))).under(self._rule).body.tiles()
        history, _ = tile_engine.recorded(seeds, self._rule, EMPTY, keys, rows, GENERATIONS - 1)
        pitches = self._voice.tuning.rows[0][:rows]
        found, hashes = metrics.measured(history, width, self._voice.trims, pitches)
        bar = self._finds[-1].score if len(self._finds) == self._kept else 0
        return [
            _find(start + i, found, hashes, i) for i in np.flatnonzero(found.score >= bar).tolist()
        ]

    def _play_through(self, progress: Progress) -> None:
        finalists, heard = _unlike(self._finds, 2 * self._top + 2), []
        for done, find in enumerate(finalists):
            progress(done / len(finalists))
            piece = self.piece(find.index)
            # Only the first voice is measured, and the others matter only for where revive seeds.
            piece = piece if piece.revive else replace(piece, voices=piece.voices[:1])
            clips = timeline.clips(piece, timeline.initial_state(piece), GENERATIONS)
            heard.append(_find(find.index, *metrics.as_played(clips), 0))
        self._finds, self.as_heard = _ranked(heard), True


def _find(index: int, found: SeedMetrics, hashes: Array, row: int) -> Find:
    values = tuple(float(column[row]) for column in found)
    return Find(index, float(found.score[row]), values, frozenset(hashes[row].tolist()) - {0})


def _ranked(finds: list[Find]) -> list[Find]:
    return sorted(finds, key=lambda find: (-find.score, find.index))


def _unlike(finds: list[Find], most: int) -> list[Find]:
    """Return the best finds that share few variations with each other."""
    kept: list[Find] = []
    for find in finds:
        shared = (len(find.variations & other.variations) for other in kept)
        if len(kept) < most and all(count < _ALIKE * len(find.variations) for count in shared):
            kept.append(find)
    return kept
