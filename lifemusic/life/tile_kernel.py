"""The kernel of the tile engine.

It keeps two buffers of tiles, for even and odd generations, so each step overwrites the state of
two generations ago. Where nothing differs from that older state, the next one is already in the
buffer, so still lifes and blinkers cost nothing. A difference spreads by one cell a generation. So
the kernel looks for differences only once in a *stride* of generations, and for the next stride
steps just the tiles that are within that many cells of one.

Tile 0 is always empty and stands for every tile that is absent. A tile is added when a difference
comes near it. None is removed: the kernel returns when it runs out of room, and the caller starts
it again on the tiles that are still alive.
"""

import numpy as np

from lifemusic.life.rule import CONWAY, Rule
from lifemusic.life.tile_vectors import (
    changed_columns,
    copy_tile,
    interleaved_order,
    step_any_tile,
    step_conway_tile,
)
from lifemusic.runtime.arrays import Array
from lifemusic.runtime.jit import inlined, kernel
from lifemusic.runtime.native import trailing_zeros

_STRIDE = 6
_INTERLEAVED, _IN_ORDER = interleaved_order(), np.arange(64, dtype=np.uint8)
_ZERO = np.uint64(0)

# The columns of `links`: 0..8 are the 3×3 tiles around a tile, from the south-west, so 4 is itself.
_QUEUED = 9  # The last generation that the tile was queued for.
_HELD = 10  # Its row in the held cells, or 0.
LINK_COLUMNS = 11


def plan(rule: Rule) -> tuple[bool, Array, int]:
    """Return whether Conway's own stepper fits, the word of a tile for each row, and the stride."""
    seams = [(size - 1) % 64 + 1 for size in rule.wrap or (64, 64)]
    is_plain = rule.code == CONWAY.code and seams == [64, 64]
    return is_plain, _INTERLEAVED if is_plain or rule.code < 0 else _IN_ORDER, min(_STRIDE, *seams)


@inlined
def _slot(table: Array, keys: Array, x: int, y: int) -> int:
    """Return where tile (x, y) is in the hash table, or the free slot where it belongs."""
    mask = len(table) - 1
    slot = ((x * 0x2545F4914F6CDD1D + y) * 0x5851F42D4C957F2D >> 32) & mask
    while table[slot] and (keys[table[slot], 0] != x or keys[table[slot], 1] != y):
        slot = (slot + 1) & mask
    return slot


@inlined
def _beside(position: int, step: int, size: int) -> int:
    return (position + step) % ((size + 63) >> 6) if size else position + step


@inlined
def _last(position: int, size: int) -> int:
    """Return a tile's last column or row, which is short of 63 at the seam of a torus."""
    return min(63, size - 1 - position * 64) if size else 63


@inlined
def _link(table: Array, keys: Array, links: Array, tile: int, width: int, height: int) -> None:
    table[_slot(table, keys, keys[tile, 0], keys[tile, 1])] = tile
    for side in range(9):
        x = _beside(keys[tile, 0], side % 3 - 1, width)
        y = _beside(keys[tile, 1], side // 3 - 1, height)
        other = table[_slot(table, keys, x, y)]
        if other:
            links[tile, side] = other
            links[other, 8 - side] = tile


@inlined
def _sides(word: np.uint64, last: int, reach: int) -> int:
    """Return three bits: whether `word` comes near the west tile, this one and the east one."""
    west, east = word << (64 - reach), word >> (last + 1 - reach)
    return (west != _ZERO) | (word != _ZERO) << 1 | (east != _ZERO) << 2


@kernel
def run(
    cells: tuple[Array, Array],
    store: tuple[Array, Array, Array, Array, Array, Array],
    rule_and_wrap: tuple[int, int, int],
    layout: tuple[bool, Array, int],
    fence: tuple[int, int, int, int],
    held: tuple[Array, Array],
    seen: tuple[Array, Array],
    history: tuple[Array, Array],
    generations: int,
    budget: int,
) -> tuple[int, int, int, int]:
    """Advance tiles. `cells` is an array of bits and which of them to take, and `keys` has theirs.

    `rule_and_wrap` is a code and a size, or 0, 0. `layout` is the rule's `plan`. No tile is added
    outside the left, bottom, right and top of `fence`. `history` is the keys of some tiles, and
    frames that get their lowest rows in each generation.

    Stops early when `budget` tiles have been stepped, when room runs out, or when all `seen` tiles
    are back. Returns the generations done, how many tiles are alive, the tiles stepped, and how
    many of those in the last generation. The live ones lead `keys` and `buffers[1 - done % 2]`.
    """
    bits, taken = cells
    keys, buffers, links, table, queues, before = store
    rule, width, height = rule_and_wrap
    is_plain, order, stride = layout
    held_keys, held_bits = held
    seen_keys, seen_bits = seen
    watched, frames = history
    count = len(taken) + 1
    for tile in range(1, count):
        _link(table, keys, links, tile, width, height)
        queues[0, tile - 1] = tile
        source = np.uint64(taken[tile - 1])
        for row in range(64):
            buffers[0, tile, order[row]] = bits[source, row]
    for i in range(1, len(held_keys)):
        links[table[_slot(table, keys, held_keys[i, 0], held_keys[i, 1])], _HELD] = i

    # The pass for generation 0 steps nothing: it only adds the tiles that live cells come near.
    queue, coming = queues[0], queues[1]
    active, work, differing, done, due = count - 1, 0, 0, 0, 0
    while True:
        old, new = buffers[1 - (done & 1)], buffers[done & 1]
        queued, full = 0, False
        for i in range(active):
            tile = queue[i]
            at = links[np.uint64(tile)]
            if done:
                if done == due:
                    copy_tile(new, tile, before)
                near = (at[0], at[1], at[2], at[3], at[4], at[5], at[6], at[7], at[8])
                if is_plain:
                    step_conway_tile(old, new, near)
                else:
                    x, y = keys[tile, 0], keys[tile, 1]
                    west, south = _last(_beside(x, -1, width), width), _beside(y, -1, height)
                    edges = (_last(x, width), _last(y, height), west, _last(south, height))
                    step_any_tile(old, new, near, edges, rule)
                if at[_HELD]:
                    for row in range(64):
                        new[tile, order[row]] |= held_bits[at[_HELD], row]
            if done != due:
                continue
            x, y = keys[tile, 0], keys[tile, 1]
            last_x, last_y = _last(x, width), _last(y, height)
            bottom = top = _ZERO
            for row in range(stride):
                low, high = order[row], order[last_y - row]
                bottom |= new[tile, low] ^ before[low]
                top |= new[tile, high] ^ before[high]
            wake = _sides(changed_columns(new, tile, before), last_x, stride) << 3
            wake |= _sides(bottom, last_x, stride) | _sides(top, last_x, stride) << 6
            wake |= (done < 2) << 4  # There is no state of two generations ago to compare with yet.
            while wake:
                side = trailing_zeros(wake)
                wake &= wake - 1
                other = at[side]
                if other == 0:
                    key = _beside(x, side % 3 - 1, width), _beside(y, side // 3 - 1, height)
                    if not (fence[0] <= key[0] <= fence[2] and fence[1] <= key[1] <= fence[3]):
                        continue
                    if count == len(keys):
                        full = True
                        continue
                    other = count
                    count += 1
                    keys[other, 0], keys[other, 1] = key
                    _link(table, keys, links, other, width, height)
                coming[queued] = other  # It stays only if it was not yet queued.
                queued += links[other, _QUEUED] <= done
                links[other, _QUEUED] = done + 1
        work += active
        if done == due:
            queue, coming, active = coming, queue, queued
            due += stride if done else min(stride, 2)

        # Once all has settled, the two buffers hold every generation to come.
        for frame in range(done, min(done + 1 if active else generations + 1, len(frames))):
            for i in range(len(watched)):
                found = table[_slot(table, keys, watched[i, 0], watched[i, 1])]
                for row in range(frames.shape[2]):
                    frames[frame, i, row] = buffers[frame & 1, found, order[row]]
        if active == 0:
            done = generations
        # The seen tile that differed last time is tried first.
        alike = 0
        while done and alike < len(seen_keys):
            found = table[_slot(table, keys, seen_keys[differing, 0], seen_keys[differing, 1])]
            difference = _ZERO
            for row in range(64):
                difference |= new[found, order[row]] ^ seen_bits[differing, row]
            if difference:
                break
            alike, differing = alike + 1, (differing + 1) % len(seen_keys)
        if full or done == generations or 0 < alike == len(seen_keys) or (done and work >= budget):
            break
        done += 1

    result, last, alive = buffers[1 - (done & 1)], buffers[done & 1], 0
    for tile in range(1, count):
        live = _ZERO
        for row in range(64):
            result[alive, row] = word = last[tile, order[row]]
            live |= word
        keys[alive, 0], keys[alive, 1] = keys[tile, 0], keys[tile, 1]
        alive += live != _ZERO
    return done, alive, work, active
