"""What instruments are made of: layers, each a looped wave or a set of decaying sine waves."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from lifemusic.runtime.arrays import Array

TOP_HZ = 16000
"""No partial lies above this, so none folds back at any usual sample rate."""
_CYCLE_FRAMES, _MOST_HARMONICS = 2048, 200
_SCATTER = np.random.default_rng(0).uniform(-1, 1, 4096)


class Layer(NamedTuple):
    """A part of a note, at velocity 80. A decay or a release is the time to fall to 1/e."""

    source: Array
    """A loop whose length is a power of two, or rows of `modes`."""
    hz: float = 0.0
    """How often a loop goes round."""
    level: float = 1.0
    bite: float = 0.0
    """How much more than the rest of the note it grows with velocity, as a power of that."""
    pan: float = 0.0
    """From -1, left, to 1."""
    phase: float = 0.0
    """Where a loop starts, as a part of its length, from a place that each note picks anew."""
    delay_s: float = 0.0
    attack_s: float = 0.001
    decay_s: float = math.inf
    sustain: float = 0.0
    """The part of its level that does not decay."""
    release_s: float = 0.05
    bend_cents: float = 0.0
    """How sharp a loop starts. It settles in `bend_s`."""
    bend_s: float = 0.03
    vibrato_hz: float = 0.0
    """The speed of vibrato and tremolo, which set in once a note has been held a moment."""
    vibrato_cents: float = 0.0
    tremolo: float = 0.0
    vary: float = 0.0
    """The most by which its level, and that of each mode, differs from note to note."""
    detune_cents: float = 0.0
    """The same for its pitch."""


def frequency(pitch: float) -> float:
    return 440 * 2 ** ((pitch - 69) / 12)


def scatter(seed: float, count: int) -> Array:
    """Return numbers from -1 to 1, always the same for a seed."""
    return _SCATTER[int(seed * 131) % 3800 :][:count]


def lowpass(hz: Any, corner_hz: float, order: float = 2) -> Any:
    return (1 + (hz / corner_hz) ** 2) ** (-order / 2)


def highpass(hz: Any, corner_hz: float, order: float = 2) -> Any:
    return (1 + (corner_hz / hz) ** 2) ** (-order / 2)


def curve(hz: Array, db_at_hz: Mapping[int, float]) -> Array:
    """Return the gains of a body's response, which is given at a few frequencies."""
    return 10 ** (np.interp(hz, list(db_at_hz), list(db_at_hz.values())) / 20)


def unit(levels: Array) -> Array:
    """Scale the levels of partials to the power of one sine wave."""
    return levels / math.sqrt(levels @ levels)


def harmonics(hz: float, most: int = _MOST_HARMONICS, top_hz: float = TOP_HZ) -> Array:
    """Return the numbers of a pitch's harmonics."""
    return np.arange(1.0, max(min(most, int(top_hz / hz)), 1) + 1)


def cycle(levels: Array) -> Array:
    """Return one cycle of a wave, from the levels of its harmonics, which may be complex."""
    spectrum = np.zeros(_CYCLE_FRAMES // 2 + 1, np.complex64)
    spectrum[1 : len(levels) + 1] = -0.5j * _CYCLE_FRAMES * levels
    return np.fft.irfft(spectrum)


def modes(hz: Array, level: Any, decay_s: Any, bite: Any = 0.0, phase: Any = 0.0) -> Array:
    """Return a row for each decaying sine wave that is low enough."""
    rows = np.empty((len(hz), 5))
    for column, values in enumerate((hz, level, decay_s, bite, phase)):
        rows[:, column] = values
    return rows[hz < TOP_HZ]


def spread(rows: Array, width: float, **settings: Any) -> list[Layer]:
    """Deal modes to the middle, left and right, as a body sends each partial its own way."""
    parts = (rows[0::3], 0), (rows[1::3], -width), (rows[2::3], width)
    return [Layer(part, pan=pan, **settings) for part, pan in parts if len(part)]


def pair(layer: Layer, width: float, cents: float = 0) -> list[Layer]:
    """Return a loop twice, to the left and right, from different places and perhaps detuned."""
    return [
        layer._replace(
            hz=layer.hz * 2 ** (side * cents / 1200),
            level=layer.level / math.sqrt(2),
            pan=side * width,
            phase=layer.phase + 0.19 * side,
            vibrato_hz=layer.vibrato_hz * (1 + 0.13 * side),
        )
        for side in (-1, 1)
    ]
