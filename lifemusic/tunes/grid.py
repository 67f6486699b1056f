"""Finding the grid of a tune's onsets, and the pulse of one that ignores its file's tempo."""

from collections.abc import Sequence

import numpy as np

from lifemusic.runtime.arrays import Array
from lifemusic.theory import timing
from lifemusic.theory.timing import STEPS

_STEPS = ("1/4", "1/8", "1/8t", "1/16", "1/16t", "1/32")
FREE_STEP = "1/16"
"""For playing that follows no grid."""
_EXACT, _LOOSE = timing.QUARTER / 96, timing.QUARTER / 11  # How far from a step a note may be.
_MOST_ONSETS = 400


def fitting_step(onsets: Sequence[float], bar_ticks: int) -> str:
    """Return the longest step that nearly all onsets lie on, or else near, or else the best fit."""
    ticks = np.array(onsets, float)
    steps = [step for step in _STEPS if bar_ticks % STEPS[step] == 0]
    strays = max(len(ticks) // 10, min(len(ticks) // 6, 2))  # A triplet has two.
    errors = {step: np.abs((ticks / STEPS[step] + 0.5) % 1 - 0.5) * STEPS[step] for step in steps}
    exact = [step for step in steps if (errors[step] > _EXACT).sum() <= strays]
    # The finest steps lie near anything, so they count only when they fit exactly.
    usual = [step for step in steps if STEPS[step] >= STEPS[FREE_STEP]]
    near = [s for s in usual if (errors[s] > min(_LOOSE, STEPS[s] / 4)).sum() <= strays]
    fits = {s: _agreement(ticks, STEPS[s]).real - 10 / STEPS[s] for s in steps}
    best = max(fits, key=fits.__getitem__)
    return (exact or near or [best if fits[best] > 0.3 else FREE_STEP])[0]


def _agreement(ticks: Array, period: float) -> complex:
    """Return the onsets' mean on a circle of one period: of size 1 if all are in phase."""
    return complex(np.exp(2j * np.pi * ticks / period).mean())


def steady_pulse(onsets: Sequence[float]) -> tuple[float, float] | None:
    """If notes keep a steady pulse that is not their file's, return how to put it on a grid.

    That is a tick where the pulse falls, and the factor that makes it the nearest note value.
    """
    ticks = np.unique(onsets)
    gaps = np.diff(ticks)
    gaps = gaps[gaps > _LOOSE]
    if len(gaps) < 7 or max(abs(_agreement(ticks, STEPS[step])) for step in _STEPS) > 0.5:
        return None
    some, usual = ticks[:_MOST_ONSETS] - ticks[0], float(np.median(gaps))
    rates = np.linspace(0.8 / usual, 2.5 / usual, min(int(32 * some[-1] / usual), 20_000))
    strengths = np.abs(np.exp(2j * np.pi * rates[:, None] * some).mean(axis=1))
    slowest = rates[np.argmax(strengths >= 0.85 * strengths.max())]
    period = 1 / rates[np.argmax(np.where(rates < 1.1 * slowest, strengths, 0))]
    period, start = np.polyfit(np.rint(some / period), some + ticks[0], 1)
    strength = abs(_agreement(ticks, period))
    if strength < 0.75 or len(gaps) * strength**2 < 6.5:  # Few notes can agree by chance.
        return None
    value = min((960, 480, 240, 120, 60), key=lambda each: abs(np.log(each / period)))
    return float(start), float(value / period)
