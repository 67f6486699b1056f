"""The built-in instruments. Each sound is a few decaying sine waves, and perhaps some noise."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from lifemusic.runtime.arrays import Array
from lifemusic.theory.drums import stand_in

NOISE_BANDS_HZ = ((150, 2500), (1200, 9000), (6500, 16000))
NOISE_FRAMES = 1 << 16
_DULL, _SNAPPY, _BRIGHT = range(3)


class Timbre(NamedTuple):
    """The parameters of one note's sound. A decay is the seconds in which a level falls to 1/e."""

    modes: Array
    """Rows of frequency in Hz, level and decay."""
    attack_s: float
    release_s: float
    """How long it takes to fade when its key is let go. A drum has 0, and rings on."""
    noise: tuple[int, float, float] = (0, 0.0, 0.01)
    """The band, its level and its decay."""
    pan: float = 0.0
    """From -1, left, to 1."""


def _modes(hz: Array | Sequence[float], *columns: Array | Sequence[float] | float) -> Array:
    return np.column_stack(np.broadcast_arrays(np.asarray(hz, float), *columns))


def _keys(hz: float, force: float) -> Timbre:
    """A piano: stretched partials, and a slightly sharp second string that sustains."""
    n, decay = np.arange(1, 13), 1.5 * (262 / hz) ** 0.6
    stretched = hz * n * np.sqrt(1 + 2e-4 * (hz / 262) ** 0.8 * (n**2 - 1))
    level = n**-1.1 * np.exp(-(n - 1) * hz / (700 + 2400 * force**2))
    prompt = _modes(stretched, 0.72 * level, 0.45 * decay / (1 + 0.22 * (n - 1)))
    after = _modes(stretched[:4] * 1.0004, 0.28 * level[:4], 2.2 * decay / np.sqrt(n[:4]))
    return Timbre(np.vstack((prompt, after)), 0.004, 0.22, (_DULL, 0.02 * force, 0.012))


def _bell(hz: float, force: float) -> Timbre:
    ratios = np.array([1, 1.001, 2, 3, 4.16, 5.43, 6.8])
    level = np.array([0.6, 0.2, 0.3, 0.16, 0.12, 0.06, 0.03]) * (0.5 + 0.6 * force) ** (ratios / 3)
    return Timbre(_modes(hz * ratios, level, 1.7 * (523 / hz) ** 0.4 / ratios**0.9), 0.003, 1.8)


def _mallet(hz: float, force: float) -> Timbre:
    decay = 0.42 * (523 / hz) ** 0.5 / np.array([1, 2, 4, 12])
    level = [1.2, 0.05, 0.4 * force, 0.14 * force**2]
    modes = _modes(hz * np.array([1, 2, 4, 9.9]), level, decay)
    return Timbre(modes, 0.002, 0.5, (_DULL, 0.05 * force, 0.005))


def _pluck(hz: float, force: float) -> Timbre:
    """A string plucked near a fifth of its length."""
    n = np.arange(1, 15)
    level = np.abs(np.sin(0.58 * n)) * n**-1.6 * np.exp(-(n - 1) * hz / (1800 + 5000 * force))
    decay = 0.85 * (262 / hz) ** 0.5 / (1 + 0.3 * (n - 1) ** 1.3)
    return Timbre(_modes(hz * n, 1.7 * level, decay), 0.002, 0.35, (_SNAPPY, 0.015 * force, 0.004))


def _pad(hz: float, force: float) -> Timbre:
    n = np.arange(1, 7)
    level = 0.42 * n**-1.3 * np.exp(-(n - 1) * hz / (1200 + 1800 * force))
    sides = [_modes(hz * n[:5] * detune, 0.3 * level[:5], 40.0) for detune in (0.9968, 1.0037)]
    return Timbre(np.vstack((_modes(hz * n, level, 40.0), *sides)), 0.22, 0.9)


def _bass(hz: float, force: float) -> Timbre:
    n = np.arange(1, 9)
    level = 1.15 * n**-1.0 * np.exp(-(n - 1) * (0.62 - 0.4 * force))
    return Timbre(_modes(hz * n, level, 1.3 / n**0.9), 0.006, 0.1)


def _flute(hz: float, force: float) -> Timbre:
    """A flute: a few sustained harmonics, a slow beating, and breath noise."""
    level = 0.5 * np.array([1, 0.22 + 0.2 * force, 0.12 * force + 0.04, 0.05 * force, 0.015])
    modes = np.vstack((_modes(hz * np.arange(1, 6), level, 12.0), _modes([hz + 4.6], 0.05, 12.0)))
    return Timbre(modes, 0.035, 0.14, (_SNAPPY, 0.02 * force, 0.07))


def _lead(hz: float, force: float) -> Timbre:
    """A soft square wave, with a little of the even harmonics."""
    n = np.arange(1, 13)
    level = 0.46 * np.where(n % 2, 1, 0.25) / n * np.exp(-(n - 1) * hz / (1800 + 3600 * force))
    chorus = _modes(hz * n[:3:2] * 1.003, 0.2 * level[:3:2], 6.0)
    return Timbre(np.vstack((_modes(hz * n, level, 6.0 / n**0.5), chorus)), 0.008, 0.12)


PITCHED: dict[str, Callable[[float, float], Timbre]] = {
    "keys": _keys,
    "bell": _bell,
    "mallet": _mallet,
    "pluck": _pluck,
    "pad": _pad,
    "bass": _bass,
    "flute": _flute,
    "lead": _lead,
}


def _drum(
    modes: Sequence[tuple[float, ...]], noise: tuple[int, float, float], pan: float
) -> Timbre:
    return Timbre(np.array(modes, float).reshape(-1, 3), 0.001, 0, noise, pan)


def _tom(hz: float, pan: float) -> Timbre:
    return _drum([(hz, 1.1, 0.2), (1.5 * hz, 0.5, 0.07)], (_DULL, 0.12, 0.02), pan)


def _metal(level: float, decay: float) -> list[tuple[float, ...]]:
    return [(hz, level, decay) for hz in (3140, 4270, 5330, 6410, 7690, 9020)]


DRUMS = {
    36: _drum([(52, 1.9, 0.12), (88, 1.1, 0.04), (165, 0.6, 0.014)], (_DULL, 0.1, 0.005), 0),
    37: _drum([(470, 0.6, 0.014), (1660, 0.5, 0.008)], (_SNAPPY, 0.15, 0.005), -0.15),
    38: _drum([(185, 0.8, 0.05), (330, 0.4, 0.03)], (_SNAPPY, 0.36, 0.06), -0.05),
    39: _drum([(1100, 0.15, 0.015)], (_SNAPPY, 0.42, 0.04), 0.15),
    42: _drum(_metal(0.015, 0.015), (_BRIGHT, 0.2, 0.02), 0.3),
    45: _tom(98, -0.35),
    46: _drum(_metal(0.015, 0.12), (_BRIGHT, 0.15, 0.13), 0.3),
    47: _tom(131, -0.1),
    49: _drum(_metal(0.025, 0.3), (_BRIGHT, 0.2, 0.42), -0.4),
    50: _tom(175, 0.2),
    51: _drum(_metal(0.04, 0.35), (_BRIGHT, 0.05, 0.25), 0.45),
    54: _drum(_metal(0.06, 0.06), (_BRIGHT, 0.14, 0.06), -0.3),
    56: _drum([(562, 0.5, 0.08), (845, 0.4, 0.06), (1690, 0.12, 0.03)], (_DULL, 0.03, 0.004), 0.25),
    70: _drum([], (_BRIGHT, 0.14, 0.035), -0.45)._replace(attack_s=0.014),
    75: _drum([(2480, 0.7, 0.022)], (_SNAPPY, 0.02, 0.002), 0.4),
}
DRUM_TUNING = {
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


def family(program: int) -> str:
    """Return the instrument that stands in for a General MIDI program."""
    if program in (73, 80):
        return "flute" if program == 73 else "lead"
    if program in (11, 12, 13) or 112 <= program < 120:
        return "mallet"
    if program in (45, 46) or 24 <= program < 32 or 104 <= program < 109:
        return "pluck"
    return {0: "keys", 1: "bell", 4: "bass"}.get(program // 8, "pad")


def frequency(pitch: float) -> float:
    return 440 * 2 ** ((pitch - 69) / 12)


@lru_cache(4096)
def timbre(instrument: str, pitch: int, velocity: int) -> Timbre:
    """Return the timbre of a note. Velocity changes its brightness, and not its level."""
    if instrument not in PITCHED:
        drum = DRUMS[stand_in(pitch)]
        return drum._replace(modes=drum.modes * (2 ** (DRUM_TUNING.get(pitch, 0) / 12), 1, 1))
    sound = PITCHED[instrument](frequency(pitch), velocity / 127)
    return sound if instrument == "bass" else sound._replace(pan=max(-1, (pitch - 76) / 70))


def phase(pitch: int) -> float:
    """Return a pitch's starting phase. Pitches differ, so that a chord's peaks do not line up."""
    return 2.39996 * pitch


@lru_cache(4)
def noise(rate: int) -> Array:
    """Return a loop of noise for each band, at an RMS level of 1."""
    hz = np.maximum(np.fft.rfftfreq(NOISE_FRAMES, 1 / rate), 1)
    turns = np.exp(2j * np.pi * np.random.default_rng(0).random(len(hz)))
    bands = [
        np.fft.irfft(turns / (1 + (low / hz) ** 4 + (hz / high) ** 4))
        for low, high in NOISE_BANDS_HZ
    ]
    return np.array([band / band.std() for band in bands], np.float32)
