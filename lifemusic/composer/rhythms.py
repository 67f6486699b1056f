"""Rhythms for a bar of a tune, made up for any meter. A rhythm is the steps that start a note."""

from itertools import pairwise

import numpy as np

from lifemusic.composer.chance import noise
from lifemusic.runtime.arrays import Array
from lifemusic.theory.timing import Meter

Rhythm = tuple[int, ...]
_ODDS = np.array([0.5, 1.1, 1.4, 100])  # Of a note at each strength, against the others.
_DRAWN, _KEPT = 64, 9


def strengths(meter: Meter, step_ticks: int) -> Array:
    """Return the metrical weight of each step of a bar."""
    return np.array([meter.weight(n * step_ticks) for n in range(meter.bar_ticks // step_ticks)])


def rhythms(
    strength: Array, notes: float, syncopated: bool, seed: int, name: str, closes: bool = False
) -> dict[Rhythm, float]:
    """Return a few rhythms of about so many notes, each with a cost. The favourite costs 0.

    One that `closes` a phrase has its last note on a beat in the first half, and holds it.
    """
    odds, weights = _ODDS[strength] ** (0.4 if syncopated else 1), strength.tolist()
    odds[0] = _ODDS[-1]
    chances = odds * max(notes - 1, 0.3) / max(odds[1:].sum(), 1)
    drawn = noise(seed, name, _DRAWN, len(strength)) < chances
    drawn[:, 0] = True
    last = max(step for step in range(len(weights) // 2 + 1) if weights[step])
    if closes:
        drawn[:, last] |= drawn[:, 1:last].any(axis=1)
        drawn[:, last + 1 :] = False
    found = dict.fromkeys(tuple(np.flatnonzero(each).tolist()) for each in drawn)

    def cost(rhythm: Rhythm) -> float:
        spans = list(pairwise([*rhythm, len(weights)]))
        lengths = len({b - a for a, b in spans[: -1 if closes else None]})
        across = sum(max(weights[a:b]) > weights[a] and not weights[a] for a, b in spans)
        rough = abs(across - 1) if syncopated else 4 * across
        return abs(len(rhythm) - notes) + rough + 1.2 * max(lengths - 2, 0)

    whims = 2 * noise(seed, f"{name} order", len(found))
    ranked = sorted(zip(whims + list(map(cost, found)), found, strict=True))[:_KEPT]
    return {
        rhythm: 2.5 * (each - ranked[0][0]) + 2 * (each > ranked[0][0]) for each, rhythm in ranked
    }
