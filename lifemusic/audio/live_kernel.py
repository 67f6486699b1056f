"""The built-in synth as a source for the audio device's callback.

Events come through a queue with one writer and one reader, and no lock: each only ever raises its
own count. The state is an array of words: the counts, and the addresses of the synth's arrays.
"""

import numba
import numpy as np

from lifemusic.audio import synth_kernel as sk
from lifemusic.audio.device_kernel import SOURCE
from lifemusic.runtime.atomics import load_acquire, store_release
from lifemusic.runtime.jit import callback
from lifemusic.runtime.native import pointer

QUEUE_EVENTS = 4096
SENT, TAKEN, QUIET_FRAMES, RATE, BANDS, NOISE_FRAMES, QUEUE, GAIN, ARRAYS = range(9)
WORDS = ARRAYS + len(sk.Arrays._fields)


def _play(state: int, output: int, first: int, count: int) -> int:
    words = numba.carray(pointer(state), WORDS, np.int64)
    sent, taken, rate = load_acquire(words, SENT), words[TAKEN], float(words[RATE])
    if taken == sent and words[QUIET_FRAMES] >= sk.QUIET_S * rate:
        return 0
    frames = numba.carray(pointer(output), (count, 2), np.float32)
    queue = numba.carray(pointer(words[QUEUE]), (QUEUE_EVENTS, sk.EVENT_COLUMNS), np.float64)
    gain = numba.carray(pointer(words[GAIN]), 1, np.float64)
    at = words[ARRAYS:]
    voices = numba.carray(pointer(at[0]), sk.VOICES_SHAPE, np.float64)
    z = numba.carray(pointer(at[1]), sk.Z_SHAPE, np.float32)
    powers = numba.carray(pointer(at[2]), sk.POWERS_SHAPE, np.float32)
    noise = numba.carray(pointer(at[3]), (words[BANDS], words[NOISE_FRAMES]), np.float32)
    wave = numba.carray(pointer(at[4]), sk.WAVE_SHAPE, np.float32)
    lines = numba.carray(pointer(at[5]), sk.LINES_SHAPE, np.float32)
    delays = numba.carray(pointer(at[6]), sk.LINES_SHAPE[1], np.int64)
    echoes = numba.carray(pointer(at[7]), sk.LINES_SHAPE[1], np.float64)

    done = 0
    while taken < sent and queue[taken % QUEUE_EVENTS, sk.FRAME] < first + count:
        event = queue[taken % QUEUE_EVENTS]
        start = max(int(event[sk.FRAME]) - first, done)
        sk.mix(frames[done:start], voices, z, powers, noise, wave)
        sk.handle(event, rate, voices, z, powers)
        done, taken = start, taken + 1
    sounding = sk.mix(frames[done:], voices, z, powers, noise, wave)
    sk.add_room(frames, lines, delays, echoes, first)
    gain[0], peak = sk.limit(frames, gain[0], rate)
    words[QUIET_FRAMES] = 0 if sounding or peak >= sk.QUIET else words[QUIET_FRAMES] + count
    store_release(words, TAKEN, taken)
    return 1


source = callback(SOURCE, _play, sk)
