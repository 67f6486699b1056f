"""The search beside a plain NumPy loop with the same scoring: python -m benchmarks.discover"""

import time
from statistics import median

import numpy as np

from benchmarks.common import verdict
from lifemusic import Piece, World
from lifemusic.analysis.discover import Search
from lifemusic.analysis.metrics import GENERATIONS, SeedMetrics
from lifemusic.life.geometry import Rect
from lifemusic.life.world import universe_of
from lifemusic.music.resolved_voice import resolved_voices
from lifemusic.runtime import cores
from tests.helpers import clips

TRIES, PLAIN_TRIES, MARGIN = 10_000, 200, 44
CLASSIC = Piece(World())
KEYS = np.array(resolved_voices(CLASSIC)[0].tuning.rows[0])
SECONDS = np.isin(np.abs(KEYS[:, None] - KEYS), (1, 2)).astype(np.uint8)


def plain_measures(world):
    """Run one seed in a box with room around the strip, and measure it as the search does."""
    grid = universe_of(world).grid(Rect(0, 0, 40, 15).grown(MARGIN)).astype(np.uint8)
    history = []
    for _ in range(GENERATIONS):
        history.append(grid[MARGIN:-MARGIN, MARGIN:-MARGIN].copy())
        rows = grid[:-2] + grid[1:-1] + grid[2:]
        total = rows[:, :-2] + rows[:, 1:-1] + rows[:, 2:]
        grid[1:-1, 1:-1] = (total == 3) | ((total == 4) & grid[1:-1, 1:-1])
    cells = np.array(history).transpose(0, 2, 1)
    chords = cells @ (1 << np.arange(15))
    variations = [np.trim_zeros(each) for each in chords]
    familiar = np.zeros(chords.shape, bool)
    for back in (1, 2):
        familiar[back:] |= (chords[back:] == chords[:-back]) & (chords[back:] != 0)
    sounding = max(np.count_nonzero(chords), 1)
    return SeedMetrics(
        len({each.tobytes() for each in variations if len(each)}),
        cells.sum() / sum(max(len(each), 1) for each in variations),
        1 - ((cells @ SECONDS) * cells).any(axis=2).sum() / sounding,
        familiar.sum() / sounding,
    )


def searched(workers):
    search, start = Search(CLASSIC, seed=1, top=10), time.perf_counter()
    search.run(TRIES, lambda fraction: None, workers)
    return search, TRIES / (time.perf_counter() - start)


if __name__ == "__main__":
    searched(1)
    (search, on_one), (_, on_all) = searched(1), searched(cores.count())
    worlds = [search.piece(index).world for index in range(PLAIN_TRIES)]
    start = time.perf_counter()
    plain = [plain_measures(world) for world in worlds]
    peer = PLAIN_TRIES / (time.perf_counter() - start)
    figure = f"{on_all:,.0f} a second ({on_one:,.0f} on one core) against {peer:.0f}"
    verdict("30 times a NumPy loop", f"{figure}, {on_all / peer:.0f} times", on_all >= 30 * peer)

    best = search.best()
    differences = [abs(plain_measures(search.piece(f.index).world).score - f.score) for f in best]
    assert median(differences) < 1e-9, "the two do not score alike"
    played = [clips(search.piece(find.index), GENERATIONS) for find in best]
    fewest = min(len({tuple(each.parts[0].chords) for each in run}) for run in played)
    figure = f"at least {fewest}; the median seed gives {median(m.distinct for m in plain):.0f}"
    verdict("250 variations from each of the top 10", figure, fewest >= 250 and len(best) == 10)
