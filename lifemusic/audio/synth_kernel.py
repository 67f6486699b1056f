"""The built-in synth's voices, one for each sounding note, and their mix to stereo.

A mode is a complex number z that is multiplied by w every frame. With the powers of w in a table,
the next 64 frames are Im(z * w**t), which have no dependencies and so vectorise.
"""

import math
from typing import Any

import numpy as np

from lifemusic.audio import instruments
from lifemusic.runtime.arrays import Array
from lifemusic.runtime.jit import sound_kernel

BLOCK = 64
_MOST_MODES = 16

# The columns of `voices`. Times are in frames, and a voice with no LEVEL is free.
LEVEL, AGE, ATTACK, RELEASE, RELEASED_AT, MODES, LEFT, RIGHT, NOISE, NOISE_FALL, BAND = range(11)
KEY, VOICE_COLUMNS = 11, 12
NO_KEY = 0  # KEY when no note-off is awaited.
HELD = 1e15  # RELEASED_AT while the key is down.

# An event is a row of `voices` followed by these columns. With no LEVEL, it releases its KEY.
FRAME, PHASE, FIRST_MODE = range(VOICE_COLUMNS, VOICE_COLUMNS + 3)
EVENT_COLUMNS = FIRST_MODE + 3 * _MOST_MODES

_INAUDIBLE = 2e-5
_VOICES = 256

STATE = np.dtype(
    [
        ("powers", np.float32, (_VOICES, _MOST_MODES, 2, BLOCK)),
        ("wave", np.float32, (3, BLOCK)),  # One voice, and the left and right of the mix.
        ("z", np.float32, (_VOICES, _MOST_MODES, 2)),
        ("noise", np.float32, (len(instruments.NOISE_BANDS_HZ), instruments.NOISE_FRAMES)),
        ("voices", float, (_VOICES, VOICE_COLUMNS)),
        ("rate", float),
        ("sounding", np.int64),  # How many voices.
    ],
    align=True,
)


def prepare(state: Any, rate: int) -> None:
    state["rate"], state["noise"] = rate, instruments.noise(rate)


@sound_kernel
def _start_modes(event: Array, rate: float, z: Array, powers: Array) -> int:
    """Set up one voice's modes, and return how many are low enough to play."""
    count, level, phase = 0, event[LEVEL], event[PHASE]
    for i in range(int(event[MODES])):
        mode = event[FIRST_MODE + 3 * i :]
        if mode[0] < 0.45 * rate:
            turn, fall = 2 * math.pi * mode[0] / rate, math.exp(-1 / (mode[2] * rate))
            w, power = complex(fall * math.cos(turn), fall * math.sin(turn)), complex(1, 0)
            for t in range(BLOCK):
                power *= w
                powers[count, 0, t], powers[count, 1, t] = power.real, power.imag
            z[count, 0] = level * mode[1] * math.cos(phase)
            z[count, 1] = level * mode[1] * math.sin(phase)
            count += 1
    return count


@sound_kernel
def handle(event: Array, state: Any) -> None:
    """Release a key's voices, or start a note in the quietest voice."""
    voices, quietest = state.voices, 0
    for v in range(len(voices)):
        if not event[LEVEL] and voices[v, KEY] == event[KEY]:
            voices[v, RELEASED_AT], voices[v, KEY] = voices[v, AGE], NO_KEY
        if voices[v, LEVEL] < voices[quietest, LEVEL]:
            quietest = v
    if event[LEVEL]:
        for column in range(VOICE_COLUMNS):
            voices[quietest, column] = event[column]
        voices[quietest, MODES] = _start_modes(
            event, state.rate, state.z[quietest], state.powers[quietest]
        )


@sound_kernel
def mix(frames: Array, state: Any) -> None:
    """Fill `frames` with the sum of all voices."""
    voices, z, powers, noise, wave = state.voices, state.z, state.powers, state.noise, state.wave
    for start in range(0, len(frames), BLOCK):
        size, sounding = min(BLOCK, len(frames) - start), 0
        for t in range(BLOCK):
            wave[1, t] = wave[2, t] = 0
        for v in range(len(voices)):
            voice = voices[v]
            if voice[LEVEL] == 0:
                continue
            for t in range(BLOCK):
                wave[0, t] = 0
            level = hiss = voice[NOISE]
            if hiss > _INAUDIBLE:
                band, at = noise[int(voice[BAND])], int(voice[AGE]) + 977 * v
                for t in range(size):
                    wave[0, t] = hiss * band[(at + t) & (len(band) - 1)]
                    hiss *= voice[NOISE_FALL]
                voice[NOISE] = hiss
            for m in range(int(voice[MODES])):
                x, y = z[v, m, 0], z[v, m, 1]
                if abs(x) + abs(y) > _INAUDIBLE:
                    cosines, sines = powers[v, m, 0], powers[v, m, 1]
                    for t in range(BLOCK):
                        wave[0, t] += x * sines[t] + y * cosines[t]
                    z[v, m, 0] = x * cosines[size - 1] - y * sines[size - 1]
                    z[v, m, 1] = x * sines[size - 1] + y * cosines[size - 1]
                    level += abs(x) + abs(y)

            one, zero = np.float32(1), np.float32(0)
            rise, fall = np.float32(1 / voice[ATTACK]), np.float32(1 / voice[RELEASE])
            risen = np.float32(voice[AGE]) * rise
            fallen = np.float32(voice[AGE] - voice[RELEASED_AT]) * fall
            left, right = np.float32(voice[LEFT]), np.float32(voice[RIGHT])
            for t in range(BLOCK):
                up = min(risen + np.float32(t + 1) * rise, one)
                down = min(max(one - fallen - np.float32(t) * fall, zero), one)
                sample = wave[0, t] * up * up * (one + one + one - up - up) * down * down * down
                wave[1, t] += left * sample
                wave[2, t] += right * sample
            voice[AGE] += size
            level *= min(max(1 - float(fallen), 0.0), 1.0) ** 3
            voice[LEVEL] = level if level > _INAUDIBLE else 0
            sounding += level > _INAUDIBLE
        for t in range(size):
            frames[start + t, 0], frames[start + t, 1] = wave[1, t], wave[2, t]
        state.sounding = sounding
