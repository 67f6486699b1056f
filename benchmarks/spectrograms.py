"""Instruments beside FluidR3's: python -m benchmarks.spectrograms FILE.png [INSTRUMENT ...]

Each row has ours on the left. An instrument plays three pitches, and the middle one softly and
loudly. A kit plays each of its drums. Both pictures span the 80 dB below their own peak.
"""

import sys
from collections import deque
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from lifemusic.audio import rendering
from lifemusic.midi import messages
from lifemusic.piece.voice import KITS, PROGRAMS
from lifemusic.theory.drums import DRUM_CHANNEL, KIT

FLUID_R3 = Path("/usr/share/sounds/sf2/FluidR3_GM.sf2")
RATE, WINDOW, SECONDS = 48000, 2048, 7.5


def played(name):
    """Return a dry phrase, as frames and messages."""
    if name in KITS:
        channel, notes = DRUM_CHANNEL, [(drum, 100) for drum in KIT]
    else:
        low, step = (33, 7) if "bass" in name else (60, 12)
        channel, middle = 1, low + step
        notes = [(low, 80), (middle, 80), (middle + step, 80), (middle, 40), (middle, 120)]
    program, frames = (PROGRAMS | KITS)[name], round(7 * RATE / len(notes))
    events = [(0, messages.program_change(channel, program))]
    events.append((0, messages.control_change(channel, 91, 0)))
    for n, (pitch, velocity) in enumerate(notes):
        events.append((n * frames, messages.note_on(channel, pitch, velocity)))
        events.append((round((n + 0.75) * frames), messages.note_off(channel, pitch)))
    return deque(events)


def spectrogram(name, soundfont):
    source = rendering.renderer(soundfont, RATE)
    rendering.fill(frames := np.zeros((round(SECONDS * RATE), 2), "f4"), 0, source, played(name))
    source.close()
    windows = np.lib.stride_tricks.sliding_window_view(frames, WINDOW, axis=0)[:: WINDOW // 4]
    power = (np.abs(np.fft.rfft(windows * np.blackman(WINDOW))) ** 2).sum(axis=1)
    return 10 * np.log10(power.T / power.max() + 1e-12)


def picture(names):
    figure = Figure((18, 2.6 * len(names)), layout="constrained")
    for row, name in zip(figure.subplots(len(names), 2, squeeze=False), names, strict=True):
        top_khz = 18 if name in KITS else 4 if "bass" in name else 11
        for axes, soundfont in zip(row, (None, FLUID_R3), strict=True):
            shown = {"extent": (0, SECONDS, 0, RATE / 2000), "origin": "lower", "aspect": "auto"}
            axes.imshow(spectrogram(name, soundfont), "magma", vmin=-80, vmax=0, **shown)
            axes.set(ylim=(0, top_khz), ylabel=f"{'FluidR3' if soundfont else name}, kHz")
    return figure


if __name__ == "__main__":
    picture(sys.argv[2:] or [*PROGRAMS, *KITS]).savefig(sys.argv[1])
