"""The built-in synth's voices, one for each layer of a sounding note, and their mix to stereo.

A voice reads a looped wave, or sums modes. A mode is a complex number z that is multiplied by w
every frame. With the powers of w in a table, the next 32 frames are Im(z * w**t), which have no
dependencies and so vectorise. A block has two such halves.

Each voice adds whole blocks to the `bus`, counted from its own first frame, and `mix` hands the bus
out. So the samples do not depend on how many are asked for at a time.
"""

import math
from typing import Any

import numpy as np

from lifemusic.runtime.arrays import Array
from lifemusic.runtime.jit import sound_inlined, sound_kernel

BLOCK, _HALF, MOST_MODES = 64, 32, 32
_VOICES, _SPARE_VOICES = 512, 96  # The spare ones start new notes while stolen ones fade.
_INAUDIBLE = 3e-4
_HELD, _STOLEN = 1 << 62, 0  # Values of `released_at`.
_GLIDE_S, _STOLEN_S = 0.014, 0.003
_VIBRATO_FROM_S, _VIBRATO_RISE_S = 0.14, 0.3
_USUAL_VELOCITY = 80

# The columns of an event. It releases its KEY, unless that is NO_KEY, and then starts LAYERS layers
# of the bank from FIRST on, at TUNING times their pitch. With neither a KEY nor a VELOCITY, it sets
# its channel's four GAINS.
FRAME, CHANNEL, KEY, VELOCITY, FIRST, LAYERS, TUNING, SEED, GAINS = range(9)
EVENT_COLUMNS = GAINS + 4
NO_KEY = -1

HZ, LEVEL, DECAY_S, BITE, PHASE = range(5)  # The columns of a mode.

LAYER = np.dtype(
    [(name, np.int64) for name in ("first", "frames", "modes", "delay")]
    + [(name, float) for name in ("step", "phase", "level", "bite", "vary", "detune", "rise")]
    + [(name, float) for name in ("fall", "sustain", "release", "bend", "bend_fall")]
    + [(name, float) for name in ("vibrato", "tremolo", "turn")]
    + [("sides", float, 2)]
)
"""A `Layer` in the bank. Its wave or its modes start at `first`, and its rates are per block."""

_VOICE = np.dtype(
    [(name, np.int64) for name in ("layer", "channel", "key", "due", "released_at", "age", "at")]
    + [(name, float) for name in ("loudness", "level", "fading", "release", "step", "bend", "turn")]
    + [("mix", float, 4), ("gains", float, 4)]
)
"""A voice with no `loudness` is free. `mix` glides after its channel's gains."""

STATE = np.dtype(
    [
        ("powers", np.float32, (_VOICES, MOST_MODES, 2, _HALF)),
        ("wave", np.float32, BLOCK),
        ("pairs", np.float32, (BLOCK, 2)),  # The samples of a loop before and after each frame.
        ("bus", np.float32, (4, 2 * BLOCK)),  # Left and right, dry and then sent to the reverb.
        ("z", np.float32, (_VOICES, MOST_MODES, 2)),
        ("voices", _VOICE, _VOICES),
        ("channels", float, (17, 4)),
        # The bank has room for every key of every instrument. Only what is played takes memory.
        ("waves", np.float32, 1 << 22),
        ("modes", np.float32, (1 << 16, 5)),
        ("layers", LAYER, 1 << 14),
        ("rate", float),
        ("frame", np.int64),
        ("used", np.int64),  # No voice from this one on is sounding.
        ("sounding", np.int64),  # How many voices.
    ],
    align=True,
)


def prepare(state: Any, rate: int) -> None:
    state["rate"] = rate


@sound_inlined
def _chance(seed: float) -> float:
    """Return a number from -1 to 1 that depends only on the seed."""
    scrambled = 43758.5453 * math.sin(seed)
    return 2 * (scrambled - math.floor(scrambled)) - 1


@sound_inlined
def _free_voice(state: Any) -> int:
    """Return the first free voice, or -1. If few are left, the quietest starts to fade."""
    free, kept, quietest, least = -1, 0, 0, math.inf
    for v in range(min(state.used + 1, _VOICES)):
        voice = state.voices[v]
        if free < 0 and voice.loudness == 0:
            free = v
        if voice.loudness and voice.released_at != _STOLEN:
            kept += 1
            if voice.loudness < least:
                quietest, least = v, voice.loudness
    if kept >= _VOICES - _SPARE_VOICES:
        voice = state.voices[quietest]
        voice.released_at, voice.release = _STOLEN, math.exp(-BLOCK / (_STOLEN_S * state.rate))
    return free


@sound_inlined
def _start(v: int, number: int, event: Array, state: Any) -> None:
    voice, layer, seed = state.voices[v], state.layers[number], event[SEED]
    force, own = event[VELOCITY] / _USUAL_VELOCITY, seed + 0.37 * (number - event[FIRST] + 1)
    tuning = event[TUNING] * (1 + layer.detune * _chance(seed + 0.1))
    voice.layer, voice.channel, voice.key = number, event[CHANNEL], event[KEY]
    voice.due, voice.released_at, voice.age = state.frame + layer.delay, _HELD, 0
    voice.level = layer.level * force ** (2 + layer.bite) * (1 + layer.vary * _chance(own))
    voice.loudness, voice.fading, voice.release = 1, 1 - layer.sustain, layer.release
    voice.at = int((1 + _chance(seed) / 2 + layer.phase) * layer.frames) << 32
    voice.step, voice.bend = layer.step * tuning, layer.bend
    voice.turn = layer.turn * (1 + 0.08 * _chance(seed + 0.2))
    for side in range(4):
        voice.mix[side] = state.channels[voice.channel, side]
        voice.gains[side] = (layer.rise > 1) * voice.level * voice.mix[side] * layer.sides[side & 1]
    for m in range(layer.modes):
        mode, z, powers = state.modes[layer.first + m], state.z[v, m], state.powers[v, m]
        turn = 2 * math.pi * mode[HZ] * tuning / state.rate
        fall = math.exp(-1 / (mode[DECAY_S] * state.rate))
        cosine, sine, x, y = fall * math.cos(turn), fall * math.sin(turn), 1.0, 0.0
        for t in range(_HALF):
            x, y = x * cosine - y * sine, x * sine + y * cosine
            powers[0, t], powers[1, t] = x, y
        level = mode[LEVEL] * force ** mode[BITE] * (1 + layer.vary * _chance(own + 0.013 * m))
        level *= turn < 0.9 * math.pi
        z[0], z[1] = level * math.cos(mode[PHASE]), level * math.sin(mode[PHASE])


@sound_kernel
def handle(event: Array, state: Any) -> None:
    """Take one event, at the frame that `mix` has reached."""
    if not state.sounding:
        state.frame = 0  # The chain skips silence, which must not shift the blocks.
    for v in range(state.used):
        voice = state.voices[v]
        if voice.key == event[KEY] != NO_KEY:
            # That is the first frame which is sure not to be on the bus yet.
            voice.released_at = min(voice.released_at, state.frame + 2 * BLOCK)
    if event[KEY] == NO_KEY and not event[VELOCITY]:
        for side in range(4):
            state.channels[int(event[CHANNEL]), side] = event[GAINS + side]
    for number in range(int(event[FIRST]), int(event[FIRST] + event[LAYERS])):
        v = _free_voice(state)
        if v >= 0:
            _start(v, number, event, state)
            state.used, state.sounding = max(state.used, v + 1), state.sounding + 1


@sound_inlined
def _sum_modes(v: int, count: int, least: float, state: Any) -> float:
    """Fill `wave` from a voice's modes that are above a level, and return the sum of those."""
    wave, z, powers, total = state.wave, state.z, state.powers, 0.0
    for t in range(BLOCK):
        wave[t] = 0
    for m in range(count):
        x, y = z[v, m, 0], z[v, m, 1]
        if abs(x) + abs(y) > least:
            cosine, sine = powers[v, m, 0, _HALF - 1], powers[v, m, 1, _HALF - 1]
            x2, y2 = x * cosine - y * sine, x * sine + y * cosine
            for t in range(_HALF):
                real, imaginary = powers[v, m, 0, t], powers[v, m, 1, t]
                wave[t] += x * imaginary + y * real
                wave[_HALF + t] += x2 * imaginary + y2 * real
            z[v, m, 0], z[v, m, 1] = x2 * cosine - y2 * sine, x2 * sine + y2 * cosine
            total += abs(x) + abs(y)
    return total


@sound_inlined
def _read_wave(voice: Any, layer: Any, step: int, state: Any) -> None:
    """Fill `wave` from a loop. Positions in it have 32 bits of fraction.

    Fetching samples does not vectorise, so it is kept apart from interpolating, which does.
    """
    wave, pairs, waves, at = state.wave, state.pairs, state.waves, voice.at
    first, last = layer.first, layer.frames - 1
    for t in range(BLOCK):
        i = first + (at + t * step >> 32 & last)
        pairs[t, 0], pairs[t, 1] = waves[np.uint64(i)], waves[np.uint64(i + 1)]
    for t in range(BLOCK):
        part = np.float32(np.uint32(at + t * step)) * np.float32(2.0**-32)
        wave[t] = pairs[t, 0] + part * (pairs[t, 1] - pairs[t, 0])
    voice.at = at + BLOCK * step


@sound_inlined
def _add_block(v: int, state: Any) -> None:
    voice, wave, bus = state.voices[v], state.wave, state.bus
    layer, block_s = state.layers[voice.layer], BLOCK / state.rate
    voice.age += 1
    voice.fading *= layer.fall if voice.fading > 1e-9 else 0.0
    voice.bend *= layer.bend_fall if abs(voice.bend) > 1e-9 else 0.0
    if voice.due >= voice.released_at:
        voice.level *= voice.release
    level, swing = voice.level * (layer.sustain + voice.fading), 0.0
    if voice.turn:
        depth = (voice.age * block_s - _VIBRATO_FROM_S) / _VIBRATO_RISE_S
        swing = min(max(depth, 0.0), 1.0) * math.sin(voice.age * voice.turn)
    if layer.modes:
        loudness = level * _sum_modes(v, layer.modes, _INAUDIBLE / 2 / level, state)
    else:
        _read_wave(voice, layer, int(voice.step * (1 + voice.bend + layer.vibrato * swing)), state)
        loudness = level
    if loudness < _INAUDIBLE:
        loudness = level = 0.0
    voice.loudness = loudness
    risen = min(voice.age * layer.rise, 1.0)
    level *= risen * risen * (3 - 2 * risen) * (1 + layer.tremolo * swing)
    offset = voice.due & (BLOCK - 1)
    for side in range(4):
        gap = state.channels[voice.channel, side] - voice.mix[side]
        voice.mix[side] += gap * (block_s / _GLIDE_S if abs(gap) > 1e-9 else 1.0)
        gain = np.float32(voice.gains[side])
        voice.gains[side] = level * voice.mix[side] * layer.sides[side & 1]
        slope = np.float32((voice.gains[side] - gain) / BLOCK)
        for t in range(BLOCK):
            bus[side, offset + t] += wave[t] * (gain + slope * np.float32(np.int32(t + 1)))
    voice.due += BLOCK


@sound_kernel
def mix(frames: Array, sends: Array, state: Any) -> None:
    """Fill `frames` with the sum of all voices, and `sends` with what they send to the reverb."""
    bus, done = state.bus, 0
    while done < len(frames):
        at, used, sounding = state.frame & (BLOCK - 1), 0, 0
        for v in range(state.used):
            if state.voices[v].loudness:
                if state.voices[v].due < state.frame - at + BLOCK:
                    _add_block(v, state)
                if state.voices[v].loudness:
                    used, sounding = v + 1, sounding + 1
        size = min(BLOCK - at, len(frames) - done)
        for t in range(size):
            i, j = np.uint64(done + t), np.uint64(at + t)
            frames[i, 0], frames[i, 1] = bus[0, j], bus[1, j]
            sends[i, 0], sends[i, 1] = bus[2, j], bus[3, j]
        if at + size == BLOCK:
            for side in range(4):
                for t in range(BLOCK):
                    bus[side, t], bus[side, BLOCK + t] = bus[side, BLOCK + t], 0
        state.frame, state.used, state.sounding = state.frame + size, used, sounding
        done += size
