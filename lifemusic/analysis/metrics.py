"""Metrics of how a run of variations would sound, and the score that ranks them."""

from collections import deque
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from lifemusic.music.clip import Clip
from lifemusic.music.note import Chord
from lifemusic.runtime.arrays import Array

GENERATIONS = 256

_BEST_DENSITY = 1.5
_BEST_FAMILIARITY = 0.4


class SeedMetrics(NamedTuple):
    """The metrics of some seeds. Each field has an entry for each seed."""

    distinct: Array
    """How many different variations are heard."""
    density: Array
    """Notes a step."""
    consonance: Array
    """The share of chords that hold no second."""
    familiarity: Array
    """The share of chords that stood in the same column one or two generations before."""

    @property
    def score(self) -> Array:
        """The score, from 0 to 1. Repetition costs most; the other three metrics weigh alike."""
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
    return _metrics(counts, hashes), hashes


def as_played(clips: Iterable[Clip]) -> tuple[SeedMetrics, Array]:
    """Measure the first voice's chords one by one. `measured` is the fast form of this."""
    steps = chords = notes = clashing = familiar = 0
    hashes: list[int] = []
    earlier: deque[dict[tuple[int, int], Chord]] = deque(maxlen=2)
    for clip in clips:
        lap = [step for step in clip.parts[0].steps if step.playhead.lap == 0]
        now = {step.playhead[:2]: step.chord for step in lap if step.chord}
        steps, chords = steps + max(len(lap), 1), chords + len(now)
        for place, chord in now.items():
            notes += len(chord)
            clashing += any(high - low <= 2 for low, high in pairwise(chord))
            familiar += any(each.get(place) == chord for each in earlier)
        hashes.append(hash(tuple(step.chord for step in lap)) % 2**64 if now else 0)
        earlier.append(now)
    counts, variations = [[steps, chords, notes, clashing, familiar]], np.array([hashes], np.uint64)
    return _metrics(np.array(counts), variations), variations


def _metrics(counts: Array, hashes: Array) -> SeedMetrics:
    steps, chords, notes, clashing, familiar = counts.T
    ordered = np.sort(hashes, axis=1)
    distinct = (np.diff(ordered, axis=1) != 0).sum(axis=1) + (ordered[:, 0] != 0)
    chords = np.maximum(chords, 1)
    return SeedMetrics(distinct, notes / steps, 1 - clashing / chords, familiar / chords)
