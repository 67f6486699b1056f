"""Measures of how a run of variations would sound, and the score that ranks them."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from lifemusic.music.clip import Clip
from lifemusic.runtime.arrays import Array

GENERATIONS = 256
SIDE = 64
"""The most steps and rows of a variation that are measured."""

_BEST_DENSITY = 1.5
_BEST_FAMILIARITY = 0.4


class SeedMetrics(NamedTuple):
    """Each field has an entry for each candidate."""

    distinct: Array
    """How many different variations are heard."""
    density: Array
    """Notes a step."""
    consonance: Array
    """The share of chords that hold no second."""
    familiarity: Array
    """The share of chords that stood in the same step one or two generations before."""

    @property
    def score(self) -> Array:
        """From 0 to 1. Music that stops changing loses most; the other three weigh alike."""
        playable = np.minimum(self.density / _BEST_DENSITY, 1) / np.maximum(self.density / 2.5, 1)
        balanced = 1 - np.abs(self.familiarity - _BEST_FAMILIARITY) / (1 - _BEST_FAMILIARITY)
        lasting = self.distinct / GENERATIONS
        for _ in range(3):  # Plain products, as a power may round differently on another machine.
            lasting = lasting * lasting
        return lasting * (playable + self.consonance + balanced) / 3


def measured(
    history: Array, width: int, trim: bool, pitches: Sequence[int]
) -> tuple[SeedMetrics, Array]:
    """Measure words indexed [generation, candidate, row], where each row has a pitch.

    Also returns a hash of each candidate's variation in each generation.
    """
    from lifemusic.analysis import metrics_kernel

    clashes = [
        sum(1 << row for row, other in enumerate(pitches) if abs(other - pitch) in (1, 2))
        for pitch in pitches
    ]
    hashes = np.empty((history.shape[1], len(history)), np.uint64)
    counts = np.empty((history.shape[1], 5), np.int64)
    metrics_kernel.count(
        history & np.uint64(2**width - 1),
        width,
        trim,
        np.array(clashes, np.uint64),
        np.zeros((3, width), np.uint64),
        hashes,
        counts,
    )
    steps, chords, notes, clashing, familiar = counts.T
    ordered = np.sort(hashes, axis=1)
    distinct = (np.diff(ordered, axis=1) != 0).sum(axis=1) + (ordered[:, 0] != 0)
    chords = np.maximum(chords, 1)
    return SeedMetrics(distinct, notes / steps, 1 - clashing / chords, familiar / chords), hashes


def as_played(clips: Iterable[Clip]) -> tuple[SeedMetrics, Array]:
    """Measure the first voice's chords, as they come out of thinning, progressions and the rest."""
    variations = [clip.parts[0].chords[:SIDE] for clip in clips]
    pitches = sorted({pitch for chords in variations for chord in chords for pitch in chord})[:SIDE]
    history = np.zeros((len(variations), 1, len(pitches)), np.uint64)
    for frame, chords in zip(history, variations, strict=True):
        frame[0] = [sum(1 << x for x, c in enumerate(chords) if pitch in c) for pitch in pitches]
    lengths = {len(chords) for chords in variations}
    return measured(history, max(*lengths, 1), len(lengths) > 1, pitches)
