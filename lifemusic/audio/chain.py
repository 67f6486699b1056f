"""The built-in synth's signal chain: queued events -> voices -> reverb -> tone -> limiter.

`source` is the whole chain as one C function. The audio device's callback calls it for live
playback, and `Synth.render` for files. Each stage keeps its memory in a field of `STATE`.
The event queue is lock-free: its one writer and its one reader each raise only their own count.
"""

import numba
import numpy as np

from lifemusic.audio import limiter, reverb, shared_words, synth_kernel, tone
from lifemusic.runtime.arrays import Array, aligned_zeros
from lifemusic.runtime.jit import callback
from lifemusic.runtime.native import load_acquire, pointer, store_release

_IDLE_S = 5  # After so much silence every stage is at rest, and the chain is bypassed.
QUEUE_EVENTS = 4096
SENT, TAKEN = range(2)  # The two `counts`.
STATE = np.dtype(
    [
        ("synth", synth_kernel.STATE),  # First, so that its tables start on a cache line.
        ("reverb", reverb.STATE),
        ("sends", np.float32, (reverb.BLOCK, 2)),
        ("tone", tone.STATE),
        ("limiter", limiter.STATE),
        ("queue", np.float64, (QUEUE_EVENTS, synth_kernel.EVENT_COLUMNS)),
        ("counts", np.int64, 2),
    ],
    align=True,
)


def new_state(rate: int, limits: bool = True) -> Array:
    """Return the memory of a silent chain: an array of one `STATE`."""
    state = aligned_zeros((1,), STATE)
    synth_kernel.prepare(state[0]["synth"], rate)
    reverb.prepare(state[0]["reverb"], rate)
    tone.prepare(state[0]["tone"], rate)
    limiter.prepare(state[0]["limiter"], rate, limits)
    return state


def _render(address: int, output: int, first: int, count: int) -> int:
    state = numba.carray(pointer(address), 1, STATE)[0]
    frames = numba.carray(pointer(output), (count, 2), np.float32)
    sent, taken, done = load_acquire(state.counts, SENT), state.counts[TAKEN], 0
    idle = not state.synth.sounding and state.limiter.tail_frames < -_IDLE_S * state.limiter.rate
    if idle and taken == sent:
        frames[:] = 0
        return 0
    while done < count:
        end = min(done + reverb.BLOCK, count)
        if taken < sent:
            event = state.queue[taken % QUEUE_EVENTS]
            end = min(end, int(event[synth_kernel.FRAME]) - first)
            if end <= done:
                synth_kernel.handle(event, state.synth)
                taken += 1
                continue
        block, sends = frames[done:end], state.sends[: end - done]
        synth_kernel.mix(block, sends, state.synth)
        reverb.apply(block, sends, state.reverb)
        tone.apply(block, state.tone)
        limiter.apply(block, state.limiter)
        done = end
    store_release(state.counts, TAKEN, taken)
    return int(taken < sent or state.synth.sounding > 0 or state.limiter.tail_frames > 0)


source = callback(shared_words.SOURCE, _render, synth_kernel, reverb, tone, limiter)
