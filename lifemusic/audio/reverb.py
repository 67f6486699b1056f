"""A stereo reverb: a pre-delay, four stages of diffusion, and a feedback network of eight lines.

Every delay line is a stretch of one array, along which all of them move by a place each frame.
Each line after the two inputs is the sum of four taps on other lines. So the reverb is a table of
taps, and one loop that vectorises. It is linear, and does not vary with time.
"""

import math
import random
from typing import Any, NamedTuple

import numpy as np

from lifemusic.runtime.arrays import Array
from lifemusic.runtime.jit import filter_kernel

BLOCK = 256  # The most frames at a time. No delay that closes the loop is shorter.
_DECAY_S, _PRE_DELAY_S = 1.7, 0.012
_LOW_CUT_HZ, _HIGH_CUT_HZ = 220, 7000
_DAMPING_S = (0, 23e-6, 45e-6)  # Three taps so close together average the highs away.
_HADAMARD = np.array([[1, 1, 1, 1], [1, -1, 1, -1], [1, 1, -1, -1], [1, -1, -1, 1]]) / 2
_HIGHEST_RATE, _TRAVEL = 192_000, 1 << 15  # The lines move so far, and are then copied back.
_ONE = np.float32(1)
_OFFSET = np.float32(1e-12)  # It keeps the lines clear of denormal numbers, which are slow.

# The first line of each stage. The inputs are lines 0 and 1, and the outputs the last two.
_DIFFUSED, _DAMPED, _MIXED, _LOOPED, _OUTPUTS, _LINES = 14, 18, 26, 34, 42, 44

STATE = np.dtype(
    [
        ("memory", np.float32, 2 * _HIGHEST_RATE),
        ("heads", np.uint64, _LINES),  # Where each line is written, counted from `moved`.
        ("taps", np.uint64, (_LINES, 4)),
        ("gains", np.float32, (_LINES, 4)),
        ("moved", np.uint64),
        ("poles", np.float32, 2),
        ("lows", np.float32, 2),
        ("highs", np.float32, 2),
    ],
    align=True,
)


class _Tap(NamedTuple):
    line: int
    delay: int
    gain: float


def _network(rate: int) -> list[list[_Tap]]:
    """Return the taps that each line sums."""
    chance, lines = random.Random(1).random, list[list[_Tap]]([[], []])

    def delays(count: int, low_s: float, high_s: float) -> list[int]:
        """Return uneven delays that cover a range, in no order."""
        spread = [low_s + (high_s - low_s) * (n + 0.8 * chance()) / count for n in range(count)]
        return [round(each * rate) for each in sorted(spread, key=lambda _: chance())]

    def decayed(line: int, delay: int, gain: float = 1) -> _Tap:
        return _Tap(line, delay, gain * 1e-3 ** (delay / rate / _DECAY_S))

    def mix(sources: list[int], frames: list[int]) -> None:
        lines.extend(list(map(decayed, sources, frames, row)) for row in _HADAMARD)

    mix([0, 1, 0, 1], delays(4, _PRE_DELAY_S, _PRE_DELAY_S + 0.003))
    for longest_s in (0.007, 0.019, 0.047):
        mix(list(range(len(lines) - 4, len(lines))), delays(4, 0, longest_s))
    loop, feed = delays(8, 0.008, 0.06), delays(8, 0, 0.085)
    for n in range(8):
        ends = (max(loop[n], BLOCK) + round(each * rate) for each in _DAMPING_S)
        damped = [decayed(_LOOPED + n, each, 1 / 3) for each in ends]
        lines.append([*damped, decayed(_DIFFUSED + n % 4, feed[n])])
    for first, order in ((_DAMPED, (0, 1, 2, 3, 4, 5, 6, 7)), (_MIXED, (0, 5, 2, 7, 4, 1, 6, 3))):
        sources, frames = [first + n for n in order], delays(8, 0, 0.065)
        mix(sources[:4], frames[:4])
        mix(sources[4:], frames[4:])
    soonest = [_DAMPED + n for n in sorted(range(8), key=lambda n: feed[n])]
    for side in ((0, 3, 5, 6), (1, 2, 4, 7)):  # The sides share no line, and are equally early.
        taps = zip((soonest[n] for n in side), sorted(delays(4, 0, 0.02)), strict=True)
        lines.append([decayed(line, delay, 0.5) for line, delay in taps])
    return lines


def prepare(state: Any, rate: int) -> None:
    lines, lengths = _network(min(rate, _HIGHEST_RATE)), np.zeros(_LINES, int)
    for tap in (tap for taps in lines for tap in taps):
        lengths[tap.line] = max(lengths[tap.line], tap.delay)
    state["heads"] = heads = np.cumsum(lengths + BLOCK) - BLOCK
    state["taps"][2:] = [[heads[tap.line] - tap.delay for tap in taps] for taps in lines[2:]]
    state["gains"][2:] = [[tap.gain for tap in taps] for taps in lines[2:]]
    state["poles"] = [math.exp(-math.tau * hz / rate) for hz in (_LOW_CUT_HZ, _HIGH_CUT_HZ)]


@filter_kernel
def apply(frames: Array, sends: Array, state: Any) -> None:
    """Add the reverb of `sends` to `frames`, which are a BLOCK at most."""
    memory, heads, taps, gains = state.memory, state.heads, state.taps, state.gains
    count, moved = np.uint64(len(frames)), state.moved
    if moved > _TRAVEL:
        for t in range(heads[_LINES - 1]):
            memory[t] = memory[t + moved]
        moved = np.uint64(0)
    for side in range(2):
        head, low, high = moved + heads[side], state.lows[side], state.highs[side]
        low_pole, high_pole = state.poles[0], state.poles[1]
        for t in range(count):
            sent = sends[t, side] + _OFFSET
            low = low_pole * low + (_ONE - low_pole) * sent
            high = high_pole * high + (_ONE - high_pole) * (sent - low + _OFFSET)
            memory[head + t] = high
        state.lows[side], state.highs[side] = low, high
    for line in range(2, _LINES):
        head = heads[line]
        a, b, c, d = taps[line, 0], taps[line, 1], taps[line, 2], taps[line, 3]
        p, q, r, s = gains[line, 0], gains[line, 1], gains[line, 2], gains[line, 3]
        for t in range(moved, moved + count):
            memory[head + t] = (
                p * memory[a + t] + q * memory[b + t] + r * memory[c + t] + s * memory[d + t]
            )
    left, right = moved + heads[_OUTPUTS], moved + heads[_OUTPUTS + 1]
    for t in range(count):
        frames[t, 0] += memory[left + t]
        frames[t, 1] += memory[right + t]
    state.moved = moved + count
