"""The long loops that instruments share: noises, cymbals, and tones whose harmonics are blurred."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from lifemusic.audio.instruments.layers import TOP_HZ, Layer, curve, frequency, highpass, lowpass
from lifemusic.runtime.arrays import Array

_RATE, _FRAMES = 48000, 1 << 15
_RANDOM = np.random.default_rng(1)
_TURNS = np.exp(2j * np.pi * _RANDOM.random(_FRAMES // 2 + 1)).astype(np.complex64)
_HZ = np.maximum(np.fft.rfftfreq(_FRAMES, 1 / _RATE), 1).astype(np.float32)


def _loop(levels: Array, frames: int = _FRAMES) -> Array:
    """Return noise with a spectrum, at the power of a sine wave."""
    wave = np.fft.irfft(levels.astype(np.float32) * _TURNS, frames)
    return wave / np.float32(wave.std() * 2**0.5)


def _band(low_hz: float, high_hz: float, order: float = 2, ring: float = 0) -> Array:
    """Return a band of noise. With `ring`, a few hundred resonances stand out of it."""
    levels = highpass(_HZ, low_hz, 3) * lowpass(_HZ, high_hz, order) * (_HZ < 18000)
    if ring:
        levels *= 1 + ring * np.exp(-np.minimum(250 * _RANDOM.random(len(_HZ), np.float32), 20))
    return _loop(levels)


def _steps(frames: int) -> Array:
    """Return a console's noise: one random bit, held for some frames."""
    return np.repeat(_RANDOM.choice(np.array([-0.7, 0.7], "f4"), _FRAMES // frames), frames)


THUD = _band(50, 350)
WOOD = _band(170, 1900, 3, ring=6)
CASE = _band(130, 1900, 5, ring=14)
SCRAPE = _band(700, 3800)
CLAP = _band(950, 1700)
WIRES = _band(1100, 8000)
SAND = _band(5000, 10000)
GONG = _band(450, 3500, ring=40)
CYMBAL = _band(3000, 9000, ring=24)
SIZZLE = _band(7500, 14000, ring=14)
FINE_BITS, BITS, COARSE_BITS = _steps(1), _steps(4), _steps(16)


def noise(loop: Array, level: float, decay_s: float, speed: float = 1, **settings: Any) -> Layer:
    """Return a layer of noise. A lower `speed` makes it darker."""
    return Layer(loop, speed * _RATE / _FRAMES, level, decay_s=decay_s, **{"vary": 0.15} | settings)


class Blurred:
    """A tone with a band of noise for each harmonic, as many players make, or breath in a pipe.

    There is a loop for each octave. It has four frames to a cycle of its highest partial or more.
    """

    def __init__(
        self, cents: float, between: float, slope: float, body: Mapping[int, float]
    ) -> None:
        """`between` is the level of noise between harmonics, which fall as a power, `slope`."""
        self._loops = {}
        bins = np.arange(1, _FRAMES // 2 + 1, dtype=np.float32)
        for root in range(36, 121, 12):
            cycles = round(frequency(root) * _FRAMES / 2 / (TOP_HZ / 2**0.5))
            ratio = bins / cycles
            n = np.maximum(np.rint(ratio), 1)
            width = np.maximum(n * cycles * cents / 1731, 0.6)
            peaks = np.exp(-np.minimum(((bins - n * cycles) / width) ** 2 / 4, 30))
            levels = peaks / np.sqrt(width) + between / cycles**0.5 * highpass(ratio, 1)
            levels *= n**-slope * curve(ratio * frequency(root), body)
            self._loops[root] = _loop(np.append(0, levels), 2 * _FRAMES), cycles

    def layer(self, pitch: int, level: float, **settings: Any) -> Layer:
        loop, cycles = self._loops[min(max(12 * round(pitch / 12), 36), 120)]
        return Layer(loop, frequency(pitch) / cycles, level, **settings)
