"""Instruments that are struck: pianos, bars and bells."""

import numpy as np

from lifemusic.audio.instruments import noises
from lifemusic.audio.instruments.layers import (
    Layer,
    frequency,
    harmonics,
    highpass,
    lowpass,
    modes,
    pair,
    scatter,
    spread,
    unit,
)
from lifemusic.audio.instruments.noises import noise
from lifemusic.runtime.arrays import Array

_BOARD_HZ = 82 * 1.17 ** (np.arange(20) + 0.4 * scatter(3, 20))
_BOARD_LEVELS = unit(highpass(_BOARD_HZ, 110) * lowpass(_BOARD_HZ, 900, 1.5))
_FIRST_UNDAMPED = 90


def _strings(pitch: int) -> Array:
    """Return the modes of a piano's key.

    Its strings start in step, and so lose their energy quickly. What is left rings on, and beats.
    """
    hz = frequency(pitch)
    n = harmonics(hz, 44, min(4000 + 10 * hz, 12000))
    stiffness = max(3e-4 * 2 ** ((pitch - 60) / 9), 1e-4)
    partials = hz * n * np.sqrt((1 + stiffness * n * n) / (1 + stiffness))
    hammer_point = (0.1 + np.abs(np.sin(np.pi * n / 8.2))) ** 0.7
    board = highpass(partials, 105) * 10 ** (0.2 * scatter(pitch, len(n)) * (n > 1))
    felt = lowpass(partials, 3800, 2.4) * n ** -min(max(0.8 + (pitch - 54) / 52, 0.8), 1.8)
    level = hammer_point * board * felt
    if pitch > 54:  # Above the bass, the fundamental is the strongest partial.
        level[1:] = np.minimum(level[1:], 0.6 * level[0])
    level, bite = unit(level), 0.75 * np.log1p((partials - hz) / 700)
    rate = ((hz / 262) ** 0.7 + (hz / 1100) ** 2) * (1 + 0.05 * (n - 1)) + (partials / 3800) ** 2
    rate *= 1 + 0.25 * scatter(pitch + 1, len(n)) * (n > 1)
    phase = np.pi * scatter(pitch + 2, len(n))
    rows = [modes(partials, 0.72 * level, 0.5 / rate, bite, phase)]
    for count, cents, part, decay_s in ((22, 0.9, 0.18, 2.5), (8, -1.2, 0.09, 1.9)):
        tuning = 1 + cents / 1731 * (1 + 0.6 * scatter(pitch + count, len(n)))
        rows.append(modes(partials * tuning, part * level, decay_s / rate, bite, phase)[:count])
    return np.vstack(rows)


def piano(pitch: int) -> list[Layer]:
    """Strings, the hammer's knock on the soundboard, and the ring of the case and other strings."""
    high = min(max((pitch - 40) / 56, 0), 1)
    damper_s = 0.085 - 0.025 * high if pitch < _FIRST_UNDAMPED else 0.16
    knock = _BOARD_LEVELS * (1 + 0.6 * scatter(pitch, 20)), 0.06 * (200 / _BOARD_HZ) ** 0.5
    ring = noise(noises.CASE, 0.018 + 0.018 * high, 0.2, attack_s=0.004, release_s=0.16)
    layers = [
        *spread(_strings(pitch), 0.75, attack_s=0.006, release_s=damper_s, vary=0.04),
        Layer(modes(_BOARD_HZ, *knock), level=0.11 + 0.13 * high, release_s=0.2, vary=0.2),
        noise(noises.SCRAPE, 0.05 + 0.04 * high, 0.018, bite=0.8),
        *pair(ring, 0.8),
    ]
    place = min(max((pitch - 72) / 130, -0.2), 0.2)  # As the player hears the keyboard.
    return [layer._replace(pan=layer.pan + place) for layer in layers]


def electric_piano(pitch: int) -> list[Layer]:
    """A tine's short ping, and the harmonics that its pickup adds, which bark when hit hard."""
    hz = frequency(pitch)
    n, decay_s = harmonics(hz, 14, 7000), 1.5 * (262 / hz) ** 0.5
    level = unit(min(0.56 * (262 / hz) ** 0.25, 0.75) ** n * (1 + 0.25 * (n % 2 == 0)))
    tone = modes(hz * n, level, decay_s / n**0.75, 0.9 * np.log(n), 1.3 * n * n + pitch)
    tine = modes(hz * np.array([7.02, 13.9, 20.3]), (0.07, 0.025, 0.015), (0.11, 0.04, 0.02), 1)
    chorus = modes(hz * 1.0012 * n[:3], 0.16 * level[:3], 1.6 * decay_s, 0, pitch)
    rows = np.vstack((tone, tine, chorus))
    return [
        *spread(rows, 0.45, attack_s=0.002, vibrato_hz=4.2, tremolo=0.08, vary=0.05),
        noise(noises.WOOD, 0.06, 0.025),
    ]


def _bar(pitch: int, partials: list[tuple[float, float, float]], slope: float) -> Array:
    """Return modes from their ratios, and their levels and decays at C5."""
    hz, (ratio, level, decay_s) = frequency(pitch), np.array(partials).T
    level = level * lowpass(hz * (ratio - 1), 9000)
    return modes(hz * ratio, level, decay_s * (523 / hz) ** slope, 0.5 * np.log(ratio))


def marimba(pitch: int) -> list[Layer]:
    partials = [(1, 1, 0.27), (3.99, 0.36, 0.075), (9.9, 0.14, 0.025), (2, 0.035, 0.12)]
    partials += [(6.3, 0.05, 0.02), (17.2, 0.04, 0.01), (3, 0.02, 0.1)]
    return [
        *spread(_bar(pitch, partials, 0.7), 0.5, release_s=0.2, vary=0.1),
        *pair(noise(noises.WOOD, 0.17, 0.018, bite=0.4), 0.5),
    ]


def vibraphone(pitch: int) -> list[Layer]:
    partials = [(1, 1, 1.7), (4, 0.3, 0.5), (10.05, 0.11, 0.12), (2, 0.03, 0.9)]
    partials += [(17.8, 0.03, 0.04), (4.004, 0.08, 0.7), (6.7, 0.02, 0.06)]
    fans = {"vibrato_hz": 4.8, "tremolo": 0.25}
    return [
        *spread(_bar(pitch, partials, 0.5), 0.6, release_s=0.14, vary=0.08, **fans),
        *pair(noise(noises.WOOD, 0.08, 0.016, bite=0.4), 0.5),
    ]


def glockenspiel(pitch: int) -> list[Layer]:
    partials = [(1, 1, 1.3), (2.76, 0.42, 0.5), (5.4, 0.36, 0.25), (8.93, 0.22, 0.12)]
    partials += [(13.3, 0.12, 0.06), (1.0007, 0.12, 1.6), (3.6, 0.06, 0.08), (7.1, 0.06, 0.06)]
    return [
        *spread(_bar(pitch, partials, 0.4), 0.5, release_s=0.4, vary=0.12),
        noise(noises.WIRES, 0.16, 0.005, bite=0.6),
        noise(noises.WOOD, 0.06, 0.025),
    ]


def bell(pitch: int) -> list[Layer]:
    """A chime, tuned to its lowest partial. Partials come in pairs, which beat."""
    partials = [(1, 0.8, 1.7), (2, 0.46, 1.2), (3, 0.3, 0.85), (4.16, 0.28, 0.55)]
    partials += [(5.43, 0.2, 0.4), (6.8, 0.15, 0.26), (8.22, 0.1, 0.17), (9.7, 0.07, 0.12)]
    partials += [(11.3, 0.05, 0.08), (1.24 * 2, 0.05, 0.3)]
    rows = _bar(pitch, partials, 0.4)
    twins = rows * (1.0011, 0.35, 1.1, 1, 1)
    return [
        *spread(np.vstack((rows, twins)), 0.6, release_s=0.45, vary=0.12),
        *pair(noise(noises.GONG, 0.12, 0.035, bite=0.6, release_s=0.45), 0.6),
    ]
