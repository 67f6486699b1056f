"""Synthesizers, and the voices of a games console. Their waves hold only harmonics that fit."""

import numpy as np

from lifemusic.audio.instruments.layers import (
    Layer,
    cycle,
    frequency,
    harmonics,
    highpass,
    lowpass,
    pair,
    scatter,
    unit,
)


def pad(pitch: int) -> list[Layer]:
    """Filtered sawtooth waves. The outer two swell later and drift, but leave the root steady."""
    hz = frequency(pitch)
    n = harmonics(hz, 60)
    turns = np.exp(3j * scatter(pitch, len(n)))
    warm = cycle(unit(lowpass(hz * n, 800 + hz, 3) / n) * turns)
    bright = cycle(unit(lowpass(hz * n, 1800 + hz, 4) * highpass(n, 2.2, 3) / n) * turns)
    middle = Layer(warm, hz, 0.85, attack_s=0.09, release_s=0.2)
    outer = middle._replace(source=bright, level=0.6, attack_s=0.16, bite=0.3)
    return [middle, *pair(outer._replace(vibrato_hz=0.6, vibrato_cents=4), 0.9, cents=9)]


def lead(pitch: int) -> list[Layer]:
    """A square wave whose filter closes a little, with a faint copy to each side."""
    hz = frequency(pitch)
    n = harmonics(hz)
    square = unit(n % 2 / n)
    mellow = square * lowpass(hz * (n - 1), 4500)
    tone = Layer(cycle(mellow), hz, attack_s=0.004, release_s=0.03, vibrato_hz=5.6, vibrato_cents=9)
    edge = tone._replace(source=cycle(square - mellow), decay_s=0.15, sustain=0.3, bite=1)
    return [tone, edge, *pair(tone._replace(level=0.22), 0.9, cents=7)]


def saw(pitch: int) -> list[Layer]:
    """Three sawtooth waves. The detuned two have a weak root, which would cancel the third's."""
    hz = frequency(pitch)
    n = harmonics(hz)
    levels = unit(lowpass(hz * n, 7500) / n)
    tone = Layer(cycle(levels), hz, attack_s=0.004, decay_s=0.25, sustain=0.75, release_s=0.045)
    return [tone, *pair(tone._replace(source=cycle(levels * highpass(n, 1.4))), 0.8, cents=11)]


def synth_bass(pitch: int) -> list[Layer]:
    """A sawtooth wave through a resonant filter that closes, as three stages that fade in turn."""
    hz = frequency(pitch)
    n = harmonics(hz, top_hz=8000)
    closed, half, wide = (
        0.85 / n / np.abs(1 - (hz * n / top) ** 2 + 0.7j * hz * n / top)
        for top in (330 + 2 * hz, 900 + 3 * hz, 2300 + 4 * hz)
    )
    tone = Layer(cycle(closed), hz, attack_s=0.003, decay_s=0.5, sustain=0.6, release_s=0.02)
    return [
        tone,
        tone._replace(source=cycle(half - closed), decay_s=0.2, sustain=0.12, bite=0.4, pan=-0.2),
        tone._replace(source=cycle(wide - half), decay_s=0.06, sustain=0, bite=1, pan=0.2),
    ]


def pulse(pitch: int) -> list[Layer]:
    """A pulse that is high for a quarter of its cycle, and a faint echo to each side."""
    hz = frequency(pitch)
    n = harmonics(hz)
    wave = cycle(1j * unit(np.sin(np.pi * n / 4) / n * lowpass(hz * n, 11000)))
    tone = Layer(wave, hz, decay_s=0.12, sustain=0.7, release_s=0.012)
    tone = tone._replace(vibrato_hz=6.2, vibrato_cents=12)
    return [tone, *pair(tone._replace(level=0.16, delay_s=0.02, release_s=0.03), 1, cents=5)]


_STAIRS = np.fft.rfft(np.repeat(np.abs(np.arange(32) - 15.5), 64))[1:]


def triangle_bass(pitch: int) -> list[Layer]:
    """A triangle wave in 16 steps, which buzz, and a little square wave for small speakers."""
    hz = frequency(pitch)
    n = harmonics(hz)
    levels = _STAIRS[: len(n)] / abs(_STAIRS[0]) + 0.25j * (n % 2) / n * lowpass(hz * n, 1200)
    return [Layer(cycle(levels), hz, attack_s=0.002, release_s=0.01)]
