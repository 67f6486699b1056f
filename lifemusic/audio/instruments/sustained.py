"""Instruments that are bowed or blown."""

import math
from typing import Any

import numpy as np

from lifemusic.audio.instruments import noises
from lifemusic.audio.instruments.layers import (
    Layer,
    curve,
    cycle,
    frequency,
    harmonics,
    pair,
    scatter,
    unit,
)
from lifemusic.audio.instruments.noises import Blurred, noise
from lifemusic.runtime.arrays import Array

_VIOLIN = {190: -9, 280: 2, 360: -4, 480: 4, 700: -3, 1000: 1, 1450: -5, 2400: 5, 3400: 3}
_VIOLIN |= {4800: -5, 8000: -14, 16000: -32}
_SECTION = {40: -8, 110: 0, 450: 2, 800: -1, 1400: -3, 2500: 1, 4000: -3, 7000: -10, 12000: -22}
_BOWS = Blurred(cents=9, between=0.14, slope=1.0, body=_SECTION)
_BREATH = Blurred(cents=30, between=0.7, slope=0.8, body={200: -6, 2000: 0, 5000: -4, 12000: -16})


def _tone(hz: float, levels: Array, bite: float, **settings: Any) -> list[Layer]:
    """Return a wave in three layers: its fundamental, and its other harmonics dealt to two sides.

    Those speak later, follow velocity more, and swell in turn as vibrato moves them across the
    body's resonances.
    """
    n = np.arange(len(levels))
    levels = unit(levels) * np.exp(1j * np.pi * scatter(5, len(n)))
    low = Layer(cycle(levels[:1]), hz, **settings)
    upper = low._replace(bite=bite, attack_s=1.4 * low.attack_s, vary=0.1)
    left, right = (cycle(levels * ((n + 1) // 2 % 2 == side) * (n > 0)) for side in (0, 1))
    return [
        low,
        upper._replace(source=left, pan=-0.35, tremolo=-1.5 * low.tremolo),
        upper._replace(source=right, pan=0.35, tremolo=2.5 * low.tremolo),
    ]


def strings(pitch: int) -> list[Layer]:
    """A section: many players to each side, and a leader who holds the pitch in the middle."""
    hz = frequency(pitch)
    n = harmonics(hz, 24)
    leader = cycle(unit(curve(hz * n, _SECTION) / n**1.3) * np.exp(3j * scatter(pitch, len(n))))
    shape: dict[str, Any] = {"release_s": 0.13, "vibrato_hz": 5.4}
    section = _BOWS.layer(pitch, 0.85, attack_s=0.13, bite=0.15, vibrato_cents=5, **shape)
    return [Layer(leader, hz, 0.55, attack_s=0.08, vibrato_cents=8, **shape), *pair(section, 0.85)]


def violin(pitch: int) -> list[Layer]:
    hz = frequency(pitch)
    n = harmonics(hz, 60)
    levels = curve(hz * n, _VIOLIN) / n * 10 ** (0.2 * scatter(pitch, len(n)) * (n > 1))
    shape: dict[str, Any] = {"attack_s": 0.04, "release_s": 0.06, "vibrato_hz": 5.8}
    return [
        *_tone(hz, levels, 0.4, vibrato_cents=16, tremolo=0.1, bend_cents=-14, **shape),
        _BOWS.layer(pitch, 0.13, vibrato_cents=16, pan=0.4, **shape),
        noise(noises.SCRAPE, 0.08, 0.05, sustain=0.3, attack_s=0.01, pan=-0.4),
    ]


def flute(pitch: int) -> list[Layer]:
    """Low notes are rich and high ones pure. Each starts with a puff, and has breath in it."""
    hz = frequency(pitch)
    n = harmonics(hz, 12)
    levels = n ** -min(max(1.5 + (pitch - 60) / 20, 1.4), 3) * np.where(n < 4, 1.25, 0.8)
    levels[0] = 1
    shape: dict[str, Any] = {"release_s": 0.045, "vibrato_hz": 5.1, "tremolo": 0.09}
    breath = _BREATH.layer(pitch, 0.13, attack_s=0.012, decay_s=0.05, sustain=0.27, **shape)
    return [
        *_tone(hz, levels, 0.7, attack_s=0.032, vibrato_cents=9, bend_cents=-12, **shape),
        *pair(breath._replace(bite=-0.2, vary=0.2), 0.7),
    ]


def clarinet(pitch: int) -> list[Layer]:
    """A closed pipe, which has hardly any even harmonics below the cutoff of its holes."""
    hz = frequency(pitch)
    n = harmonics(hz, 40, 11000)
    even = np.clip((hz * n / 2400) ** 2, 0.04, 0.8)
    levels = np.where(n % 2, 1, even) / n**0.7
    levels *= curve(hz * n, {1500: 0, 2200: -5, 3200: -7, 5000: -21, 11000: -42})
    shape: dict[str, Any] = {"release_s": 0.04, "vibrato_hz": 4.9, "tremolo": 0.025}
    return [
        *_tone(hz, levels, 0.7, attack_s=0.025, vibrato_cents=4, bend_cents=-8, **shape),
        *pair(_BREATH.layer(pitch, 0.04, attack_s=0.01, decay_s=0.05, sustain=0.3, **shape), 0.7),
    ]


def accordion(pitch: int) -> list[Layer]:
    """Three reeds to a key, one true and two tuned to beat against it, and air from the bellows."""
    hz = frequency(pitch)
    n = harmonics(hz, 80)
    levels = curve(hz * n, {100: -5, 500: 0, 1500: 3, 3000: 0, 6000: -8, 16000: -28}) / n**0.9
    levels *= np.where(n % 2, 1, 0.65) * 10 ** (0.15 * scatter(pitch, len(n)) * (n > 1))
    wave = cycle(unit(levels) * np.exp(3j * scatter(9, len(n))))
    reed = Layer(wave, hz, 0.85, attack_s=0.028, release_s=0.035, bend_cents=-6)
    beating = reed._replace(level=0.5, attack_s=0.045, bite=0.3, vary=0.1)
    return [
        reed,
        *pair(beating, 0.7, cents=9 * (440 / hz) ** 0.4),
        noise(noises.SCRAPE, 0.01, math.inf, attack_s=0.015, release_s=0.035),
    ]
