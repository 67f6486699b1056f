"""The kernel of the tile engine.

It keeps two buffers of tiles, for even and odd generations, so each step overwrites the state of
two generations ago. If a tile and the facing edges of its neighbours equal that older state, its
next state is already in the buffer and it is skipped. Still lifes and blinkers then cost nothing.

Tile 0 is always empty and stands for every tile that is absent. A tile is added when a neighbour's
facing edge changes. None is removed: the kernel returns when it runs out of room, and the caller
starts it again on the tiles that are still alive.
"""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from lifemusic.life.rule import CONWAY
from lifemusic.life.vectors import step_any_tile, step_conway_tile
from lifemusic.runtime.arrays import Array
from lifemusic.runtime.jit import inlined, kernel

_CONWAY = CONWAY.code
_ZERO, _ONE = np.uint64(0), np.uint64(1)

# The columns of `links`: 0..8 are the 3×3 tiles around a tile, from the south-west, so 4 is itself.
_QUEUED = 9  # The last generation that the tile was queued for.
_HELD = 10  # Its row in the held cells, or 0.
LINK_COLUMNS = 11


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
def _sides(word: np.uint64, last: int) -> int:
    """Return three bits: whether `word` touches the west tile, this one and the east one."""
    return int(np.int64(word & _ONE) | (word != _ZERO) << 1 | np.int64(word >> last & _ONE) << 2)


@inlined
def _first_change(
    table: Array, keys: Array, bits: Array, seen_keys: Array, seen_bits: Array, start: int
) -> int:
    """Return a seen tile that is different now, trying from `start` on, or -1 if none is."""
    for i in range(start, start + len(seen_keys)):
        seen = i % len(seen_keys)
        tile = table[_slot(table, keys, seen_keys[seen, 0], seen_keys[seen, 1])]
        for row in range(64):
            if bits[tile, row] != seen_bits[seen, row]:
                return seen
    return -1


@inlined
def _record(table: Array, keys: Array, bits: Array, watched: Array, frame: Array) -> None:
    for i in range(len(watched)):
        tile = table[_slot(table, keys, watched[i, 0], watched[i, 1])]
        for row in range(frame.shape[1]):
            frame[i, row] = bits[tile, row]


@kernel
def run(
    keys: Array,
    buffers: Array,
    count: int,
    links: Array,
    table: Array,
    queues: Array,
    rule_and_wrap: tuple[int, int, int],
    held: tuple[Array, Array],
    seen: tuple[Array, Array],
    history: tuple[Array, Array],
    generations: int,
    budget: int,
) -> tuple[int, int, int, int]:
    """Advance tiles 1..count-1 of `buffers[0]`. `rule_and_wrap` is a code and a size, or 0, 0.

    Stops early when `budget` tiles have been stepped, when room runs out, or when all `seen` tiles
    are back. Returns the generations done, the new count, the tiles stepped, and how many of those
    were in the last generation. The result is in `buffers[done % 2]`.

    `history` is the keys of some tiles, and frames that get their lowest rows in each generation.
    """
    rule, width, height = rule_and_wrap
    for tile in range(1, count):
        _link(table, keys, links, tile, width, height)
        queues[0, tile - 1] = tile
    for row in range(1, len(held[0])):
        links[table[_slot(table, keys, held[0][row, 0], held[0][row, 1])], _HELD] = row

    # The pass for generation 0 steps nothing: it only adds the tiles that live edges touch.
    active, work, changed_at, done = count - 1, 0, 0, 0
    while True:
        now = done & 1
        old, new = buffers[1 - now], buffers[now]
        queued, full = 0, False
        for i in range(active):
            tile = queues[now, i]
            x, y = keys[tile, 0], keys[tile, 1]
            last_x, last_y = _last(x, width), _last(y, height)
            bottom, top = new[tile, 0], new[tile, last_y]
            at = links[tile]
            near = (at[0], at[1], at[2], at[3], at[4], at[5], at[6], at[7], at[8])
            if done == 0:
                changed = _ZERO
                for row in range(64):
                    changed |= new[tile, row]
            else:
                if rule == _CONWAY and width == 0 and at[_HELD] == 0:
                    changed = step_conway_tile(old, new, near)
                else:
                    west, south = _beside(x, -1, width), _beside(y, -1, height)
                    edges = (last_x, last_y, _last(west, width), _last(south, height))
                    changed = step_any_tile(old, new, near, edges, rule, held[1], at[_HELD])
                bottom ^= new[tile, 0]
                top ^= new[tile, last_y]
            wake = _sides(bottom, last_x) | _sides(changed, last_x) << 3 | _sides(top, last_x) << 6
            if done < 2:  # There is no state of two generations ago to compare with yet.
                wake |= 1 << 4
            while wake:
                side = trailing_zeros(wake)
                wake &= wake - 1
                other = at[side]
                if other == 0:
                    if count == len(keys):
                        full = True
                        continue
                    other = count
                    count += 1
                    keys[other, 0] = _beside(x, side % 3 - 1, width)
                    keys[other, 1] = _beside(y, side // 3 - 1, height)
                    _link(table, keys, links, other, width, height)
                queues[1 - now, queued] = other  # It stays only if it was not yet queued.
                queued += links[other, _QUEUED] <= done
                links[other, _QUEUED] = done + 1
        work += active
        # Once all has settled, the two buffers hold every generation to come.
        for frame in range(done, min(done + 1 if queued else generations + 1, len(history[1]))):
            _record(table, keys, buffers[frame & 1], history[0], history[1][frame])
        if queued == 0:
            return generations, count, work, 0
        if done and len(seen[0]):
            changed_at = _first_change(table, keys, new, seen[0], seen[1], changed_at)
        if full or done == generations or changed_at < 0 or (done and work >= budget):
            return done, count, work, active
        active = queued
        done += 1
