"""The drum kits. Each has the drums of `theory.drums.KIT`, which stand in for the others."""

from typing import Any

import numpy as np

from lifemusic.audio.instruments.layers import Layer, cycle, modes, pair, scatter, unit
from lifemusic.audio.instruments.noises import (
    BITS,
    CLAP,
    COARSE_BITS,
    CYMBAL,
    FINE_BITS,
    GONG,
    SAND,
    SCRAPE,
    SIZZLE,
    THUD,
    WIRES,
    WOOD,
    noise,
)
from lifemusic.runtime.arrays import Array

Kit = dict[int, list[Layer]]

HATS = (42, 44, 46)
PANS = {37: -0.1, 39: 0.1, 42: 0.25, 46: 0.25, 45: -0.3, 47: -0.05, 50: 0.2, 49: -0.25, 51: 0.3}
PANS |= {54: -0.3, 56: 0.2, 70: -0.35, 75: 0.3}
TUNING = {
    35: -2,  # kick
    41: -6,  # toms
    43: -3,
    48: 2,
    60: 15,  # bongos
    61: 10,
    62: 7,  # congas
    63: 5,
    64: 7,
    65: 12,  # timbales
    66: 8,
    67: 8,  # agogos
    68: 3,
    76: -12,  # wood blocks
    77: -17,
    78: 17,  # cuicas
    79: 9,
    86: -5,  # surdos
    87: -7,
}
"""The semitones by which a drum outside the kit sounds above its stand-in."""

_N = np.arange(1, 12)
_SINE, _DRIVEN = cycle(np.ones(1)), cycle(np.array([1, 0.16, 0.13, 0.04, 0.03]))
_SQUARE, _TRIANGLE = cycle(_N % 2 / _N), cycle(1j * (_N % 2) / _N**2)
_SKIN = np.array([1.59, 2.14, 2.3, 2.65, 2.92, 3.16, 3.5, 4.06, 4.6])  # A round membrane's modes.


def _drop(
    wave: Array, hz: float, decay_s: float, cents: float, bend_s: float, **more: Any
) -> Layer:
    """Return a tone that starts sharp, as a skin does while the blow stretches it."""
    return Layer(
        wave, hz, decay_s=decay_s, bend_cents=cents, bend_s=bend_s, detune_cents=14, vary=0.04
    )._replace(**more)


def _ring(hz: Any, levels: Any, decay_s: Any, level: float = 1) -> Layer:
    rows = modes(np.array(hz, float), levels, decay_s)
    return Layer(rows, level=level, attack_s=0, vary=0.15, detune_cents=12)


def _skin(hz: float, level: float, decay_s: float) -> Layer:
    return _ring(hz * _SKIN, unit(1 / _SKIN), decay_s * 1.6 / _SKIN, level)._replace(bite=0.4)


def _metal(low_hz: float, high_hz: float, count: int, level: float, decay_s: float) -> Layer:
    hz = np.geomspace(low_hz, high_hz, count) * (1 + 0.04 * scatter(low_hz, count))
    return _ring(hz, count**-0.5, decay_s * (1 + 0.5 * scatter(high_hz, count)), level)


def _hit(loop: Array, level: float, decay_s: float, speed: float = 1, **more: Any) -> Layer:
    return noise(loop, level, decay_s, speed, **{"attack_s": 0, "release_s": 0.012} | more)


def _wide(loop: Array, level: float, decay_s: float, speed: float = 1, **more: Any) -> list[Layer]:
    return pair(_hit(loop, level, decay_s, speed, **more), 0.4)


def _tom(hz: float) -> list[Layer]:
    head = _drop(_SINE, hz, 0.19 * (100 / hz) ** 0.4, 420, 0.05)
    return [head, _skin(hz, 0.5, 0.08), _hit(SCRAPE, 0.3, 0.01, bite=0.6), *_wide(WOOD, 0.14, 0.07)]


def _clap(decay_s: float, speed: float = 1) -> list[Layer]:
    """Three hands that come early, and then the rest with the room."""
    hands = [
        _hit(CLAP, 1, 0.004, speed, delay_s=delay_s, phase=9 * delay_s, pan=pan, vary=0.3)
        for delay_s, pan in ((0, 0), (0.009, -0.3), (0.019, 0.3))
    ]
    last = _wide(CLAP, 0.9, decay_s, speed, delay_s=0.027, phase=0.5)
    return [*hands, *last, _hit(WIRES, 0.2, decay_s, speed, delay_s=0.027)]


def _crash(decay_s: float, speed: float = 1) -> list[Layer]:
    return [
        _hit(WIRES, 0.7, 0.04, speed, bite=0.4),
        *_wide(GONG, 0.5, 1.1 * decay_s, speed),
        *_wide(CYMBAL, 1, decay_s, speed, attack_s=0.015),
        _hit(SIZZLE, 0.5, 0.5 * decay_s, speed, attack_s=0.04, bite=0.4),
    ]


def _ride(speed: float = 1) -> list[Layer]:
    return [
        _hit(SAND, 0.9, 0.012, speed, bite=0.4),
        _metal(2600 * speed, 9500 * speed, 18, 0.6, 0.25),
        _hit(GONG, 0.16, 0.7, speed),
        *_wide(CYMBAL, 0.36, 0.55, speed),
    ]


def _tambourine(speed: float = 1) -> list[Layer]:
    jingles = _metal(4800 * speed, 13000 * speed, 16, 0.8, 0.07)
    again = jingles._replace(delay_s=0.022, level=0.4, pan=0.2)
    return [jingles, again, *_wide(SIZZLE, 0.8, 0.06, speed), _hit(WOOD, 0.15, 0.01)]


ACOUSTIC: Kit = {
    36: [
        _drop(_DRIVEN, 54, 0.085, 2000, 0.014),
        _skin(66, 0.3, 0.04),
        _hit(THUD, 0.25, 0.04),
        _hit(SCRAPE, 0.36, 0.007, bite=0.7),
        *_wide(WOOD, 0.045, 0.06),
    ],
    37: [
        _ring((440, 790, 1240, 1730, 2550), (0.6, 0.5, 0.5, 0.6, 0.3), 0.014),
        _hit(WIRES, 0.6, 0.005, bite=0.5),
        *_wide(WOOD, 0.2, 0.035),
    ],
    38: [
        _drop(_SINE, 188, 0.045, 500, 0.012),
        _skin(188, 0.6, 0.055),
        _hit(SCRAPE, 0.7, 0.018, bite=0.6),
        *_wide(WIRES, 0.6, 0.07, attack_s=0.002),
        *_wide(WOOD, 0.14, 0.1),
    ],
    39: _clap(0.045),
    42: [*_wide(SIZZLE, 0.8, 0.028), _hit(CYMBAL, 0.7, 0.018, bite=0.4), _hit(GONG, 0.2, 0.012)],
    46: [*_wide(SIZZLE, 0.8, 0.22), _hit(CYMBAL, 0.7, 0.26, bite=0.4), _hit(GONG, 0.17, 0.15)],
    45: _tom(98),
    47: _tom(131),
    50: _tom(175),
    49: _crash(0.55),
    51: _ride(),
    54: _tambourine(),
    56: [
        _ring((562, 845, 1370, 1690, 2480, 3310), (1, 0.7, 0.3, 0.4, 0.2, 0.12), 0.06),
        *_wide(GONG, 0.5, 0.012),
    ],
    70: [*_wide(SAND, 1, 0.03, attack_s=0.016), _hit(SAND, 0.3, 0.02, delay_s=0.04, phase=0.5)],
    75: [
        _ring((2480, 3900, 6100), (1, 0.12, 0.08), (0.022, 0.01, 0.006)),
        _hit(SCRAPE, 0.3, 0.003),
    ],
}

MACHINE: Kit = ACOUSTIC | {
    36: [
        _drop(_DRIVEN, 49, 0.14, 2500, 0.017, detune_cents=4),
        _drop(_SINE, 300, 0.006, 3000, 0.003, level=0.35),
        _hit(WIRES, 0.25, 0.004, bite=0.5),
    ],
    37: [_ring((455, 1667, 3330), (0.8, 1, 0.3), (0.012, 0.008, 0.005)), _hit(WIRES, 0.4, 0.003)],
    38: [
        _drop(_TRIANGLE, 180, 0.045, 900, 0.008),
        _drop(_SINE, 330, 0.03, 700, 0.008, level=0.5),
        *_wide(WIRES, 0.85, 0.065),
        _hit(SAND, 0.3, 0.04),
    ],
    39: _clap(0.07, 1.1),
    42: [*_wide(SIZZLE, 1, 0.02), _metal(6200, 12500, 12, 0.5, 0.018)],
    46: [*_wide(SIZZLE, 1, 0.13), _metal(6200, 12500, 12, 0.5, 0.12)._replace(release_s=0.012)],
    **{
        key: [_drop(_DRIVEN, hz, 0.15, 700, 0.045), _hit(SCRAPE, 0.16, 0.008)]
        for key, hz in ((45, 92), (47, 124), (50, 165))
    },
    49: [*_wide(CYMBAL, 1, 0.5), *_wide(SIZZLE, 0.9, 0.35), _hit(WIRES, 0.6, 0.06)],
    56: [
        _drop(_SQUARE, hz, 0.06, 0, 1, pan=pan, detune_cents=4)
        for hz, pan in ((540, -0.2), (800, 0.2))
    ],
}

SOFT: Kit = ACOUSTIC | {
    36: [
        _drop(_DRIVEN, 52, 0.1, 1500, 0.016, attack_s=0.003),
        _hit(THUD, 0.35, 0.045),
        _hit(WOOD, 0.2, 0.014, bite=0.5),
    ],
    37: [
        _ring((390, 720, 1130, 1580), (0.7, 0.6, 0.5, 0.4), 0.016),
        _hit(SCRAPE, 0.5, 0.007),
        *_wide(WOOD, 0.25, 0.045),
    ],
    38: [
        _drop(_SINE, 172, 0.04, 400, 0.012, level=0.8),
        _skin(172, 0.45, 0.04),
        *_wide(SCRAPE, 0.7, 0.07, attack_s=0.003),
        _hit(WIRES, 0.25, 0.1, 0.7),
        _hit(WOOD, 0.3, 0.05),
    ],
    39: _clap(0.05, 0.8),
    42: [*_wide(SIZZLE, 0.8, 0.026, 0.65, attack_s=0.002), _hit(SCRAPE, 0.3, 0.012, bite=0.4)],
    46: [*_wide(SIZZLE, 0.8, 0.17, 0.65, attack_s=0.003), _hit(GONG, 0.2, 0.12)],
    **{
        key: [_drop(_SINE, hz, 0.15, 300, 0.04), _skin(hz, 0.3, 0.05), *_wide(WOOD, 0.2, 0.04)]
        for key, hz in ((45, 92), (47, 124), (50, 165))
    },
    49: _crash(0.5, 0.7),
    51: _ride(0.75),
    54: _tambourine(0.75),
    70: _wide(SAND, 1, 0.035, 0.7, attack_s=0.02),
}

CHIP: Kit = {
    36: [_drop(_TRIANGLE, 52, 0.07, 2900, 0.018), _hit(COARSE_BITS, 0.35, 0.01)],
    37: [_drop(_SQUARE, 880, 0.012, 500, 0.004), _hit(BITS, 0.4, 0.005)],
    38: [_drop(_TRIANGLE, 170, 0.035, 1400, 0.012), _hit(BITS, 0.9, 0.055)],
    39: [_hit(BITS, 1, 0.006, 0.6), _hit(BITS, 1, 0.04, 0.6, delay_s=0.017, phase=0.5)],
    42: [_hit(FINE_BITS, 1, 0.014)],
    46: [_hit(FINE_BITS, 1, 0.1)],
    **{
        key: [_drop(_TRIANGLE, hz, 0.1, 1100, 0.05), _hit(BITS, 0.15, 0.008)]
        for key, hz in ((45, 92), (47, 124), (50, 165))
    },
    49: [_hit(BITS, 0.8, 0.25), _hit(FINE_BITS, 1, 0.35)],
    51: [_hit(FINE_BITS, 1, 0.16), _metal(3100, 9300, 5, 0.6, 0.14)],
    54: [_hit(FINE_BITS, 1, 0.04), _metal(5200, 11000, 5, 0.9, 0.05)],
    56: [_drop(_SQUARE, 587, 0.05, 700, 0.004)],
    70: [_hit(FINE_BITS, 1, 0.025, attack_s=0.012)],
    75: [_drop(_TRIANGLE, 1320, 0.018, 200, 0.004)],
}
