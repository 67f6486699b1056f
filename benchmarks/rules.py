"""Discovery's measures under each rule that the window lists: python -m benchmarks.rules

Rules given after it are measured too. The seeds are not those that the rules were chosen on.
"""

import sys

import numpy as np

from benchmarks.common import verdict
from lifemusic import Piece, World
from lifemusic.analysis import metrics
from lifemusic.analysis.discover import Search
from lifemusic.life.geometry import Rect
from lifemusic.life.rule import FOR_MUSIC, NAMED
from lifemusic.life.world import universe_of
from lifemusic.music.resolved_voice import resolved_voices

SEEDS = 300


def measured(rule):
    """Return the median of each measure, the mean score, and the median last population."""
    piece = Piece(World(rule=rule))
    search, pitches = Search(piece, seed=2, top=1), resolved_voices(piece)[0].tuning.rows[0]
    words, populations = [], []
    for index in range(SEEDS):
        seed = universe_of(search.piece(index).world)
        (cells,), last = seed.recorded([Rect(0, 0, 64, 15)], metrics.GENERATIONS - 1)
        words.append(np.packbits(cells, axis=2, bitorder="little").view("<u8")[:, :, 0])
        populations.append(last.body.population)
    found, _ = metrics.measured(np.stack(words, axis=1), 40, True, pitches)
    return [*np.median(found, axis=1), found.score.mean(), np.median(populations)]


if __name__ == "__main__":
    rows = {rule: measured(rule) for rule in [*NAMED, *sys.argv[1:]]}
    scores = {rule: row[-2] for rule, row in rows.items()}
    columns = (*metrics.SeedMetrics._fields, "score", "population")
    print(f"{'rule':20}" + "".join(f"{column:>12}" for column in columns))
    for rule in sorted(rows, key=scores.get, reverse=True):
        print(f"{rule[:20]:20}" + "".join(f"{value:12.2f}" for value in rows[rule]))
    ratio = min(map(scores.get, FOR_MUSIC)) / scores["Life"]
    verdict("each rule for music scores twice Life's", f"at least {ratio:.1f} times", ratio >= 2)
