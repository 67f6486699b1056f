"""The kernel that counts what is in a run of variations."""

import numpy as np

from lifemusic.runtime.arrays import Array
from lifemusic.runtime.jit import kernel
from lifemusic.runtime.native import trailing_zeros

_ONE, _MIX, _HALF = np.uint64(1), np.uint64(0x9E3779B97F4A7C15), np.uint64(32)


@kernel
def count(
    history: Array,
    width: int,
    trim: bool,
    clashes: Array,
    chords: Array,
    hashes: Array,
    counts: Array,
) -> None:
    """Count the steps, chords and notes of some seeds, and hash their variations.

    Bit x of `history[g, i, row]` is the cell at x in that row of seed i's generation g.
    `clashes[row]` has the bits of the rows that are a second away. `hashes[i, g]` becomes a hash of
    the variation, or 0 for silence. `counts[i]` becomes the number of steps, of chords, of notes,
    of chords with a second, and of chords that the same column had one or two generations before.
    """
    for i in range(history.shape[1]):
        steps = sounding = notes = clashing = familiar = 0
        for g in range(len(history)):
            now, before, earlier = chords[g % 3], chords[(g + 2) % 3], chords[(g + 1) % 3]
            for x in range(width):
                now[x] = 0
            first, last, clashed = width, -1, np.uint64(0)
            for row in range(history.shape[2]):
                word = history[g, i, row]
                while word:
                    x = trailing_zeros(word)
                    word &= word - _ONE
                    if now[x] & clashes[row] and not clashed >> np.uint64(x) & _ONE:
                        clashed |= _ONE << np.uint64(x)
                        clashing += 1
                    now[x] |= _ONE << np.uint64(row)
                    first, last, notes = min(first, x), max(last, x), notes + 1
            code = np.uint64(0)
            for x in range(first if trim else 0, last + 1):
                code = (code ^ code >> _HALF ^ now[x]) * _MIX + _ONE
                if now[x]:
                    sounding += 1
                    familiar += (g > 0 and now[x] == before[x]) or (g > 1 and now[x] == earlier[x])
            hashes[i, g] = code
            steps += max(last + 1 - first, 1) if trim else width
        counts[i, 0], counts[i, 1], counts[i, 2] = steps, sounding, notes
        counts[i, 3], counts[i, 4] = clashing, familiar
