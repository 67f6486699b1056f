"""The kernels of the built-in synth.

A mode is a complex number z that is multiplied by w every frame. With the powers of w in a table,
the next 64 frames are Im(z * w**t), which have no dependencies and so vectorise.
"""

import math
from typing import NamedTuple

import numpy as np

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

ROOM_DELAYS_S = (0.0233, 0.0297, 0.0371, 0.0411, 0.0479, 0.0563, 0.0617, 0.0727)
ROOM_FRAMES = 1 << 14
_ROOM_FEEDBACK, _ROOM_DAMPING, _ROOM_LEVEL = 0.8, 0.45, 0.05
_INAUDIBLE = 2e-5
_KNEE, _CEILING = 0.6, 0.95
QUIET, QUIET_S = 1e-4, 0.1  # A sound has died away when it has been below this for so long.

_VOICES = 256
VOICES_SHAPE, Z_SHAPE = (_VOICES, VOICE_COLUMNS), (_VOICES, _MOST_MODES, 2)
POWERS_SHAPE, WAVE_SHAPE, LINES_SHAPE = (*Z_SHAPE, BLOCK), (3, BLOCK), (ROOM_FRAMES, 8)


class Arrays(NamedTuple):
    """The memory of one synth."""

    voices: Array
    z: Array
    powers: Array
    noise: Array
    wave: Array
    lines: Array
    delays: Array
    echoes: Array


@sound_kernel
def _strike(event: Array, rate: float, z: Array, powers: Array) -> int:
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
def handle(event: Array, rate: float, voices: Array, z: Array, powers: Array) -> None:
    """Release a key's voices, or start a note in the quietest voice."""
    quietest = 0
    for v in range(len(voices)):
        if not event[LEVEL] and voices[v, KEY] == event[KEY]:
            voices[v, RELEASED_AT], voices[v, KEY] = voices[v, AGE], NO_KEY
        if voices[v, LEVEL] < voices[quietest, LEVEL]:
            quietest = v
    if event[LEVEL]:
        for column in range(VOICE_COLUMNS):
            voices[quietest, column] = event[column]
        voices[quietest, MODES] = _strike(event, rate, z[quietest], powers[quietest])


@sound_kernel
def mix(frames: Array, voices: Array, z: Array, powers: Array, noise: Array, wave: Array) -> int:
    """Fill `frames` with all voices. Returns how many still sound."""
    sounding = 0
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
    return sounding


@sound_kernel
def add_room(frames: Array, lines: Array, delays: Array, echoes: Array, now: int) -> None:
    """Add a small room: eight damped delay lines that feed each other."""
    for t in range(len(frames)):
        total = left = right = 0.0
        for i in range(8):
            heard = lines[(now + t - delays[i]) & (ROOM_FRAMES - 1), i]
            echoes[i] += _ROOM_DAMPING * (heard - echoes[i])
            total += echoes[i]
            left += echoes[i] * (1 - (i & 2))
            right += echoes[i] * (1 - 2 * (i & 1))
        for i in range(8):
            # The tiny offset keeps the lines clear of denormal numbers, which are slow.
            fed = frames[t, i & 1] * (1 - (i >> 1 & 2)) + 1e-12
            lines[(now + t) & (ROOM_FRAMES - 1), i] = fed + _ROOM_FEEDBACK * (echoes[i] - total / 4)
        frames[t, 0] += _ROOM_LEVEL * left
        frames[t, 1] += _ROOM_LEVEL * right


@sound_kernel
def limit(frames: Array, gain: float, rate: float) -> tuple[float, float]:
    """Turn loud passages down so that nothing clips. Returns the new gain, and the peak."""
    peak = 0.0
    for t in range(len(frames)):
        size = max(abs(frames[t, 0]), abs(frames[t, 1]))
        gain += (1 - gain) * 3 / rate
        if size * gain > _KNEE:
            room = _CEILING - _KNEE
            gain = min(gain, (_KNEE + room * math.tanh((size - _KNEE) / room)) / size)
        frames[t, 0] *= gain
        frames[t, 1] *= gain
        peak = max(peak, size)
    return gain, peak
