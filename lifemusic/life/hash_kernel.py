"""The kernel of HashLife.

A square's *result* is its centre half some generations later, and is remembered in its node. A node
of level k (2**k cells a side) can look 2**(k-2) generations ahead: that is its full result. It also
remembers one result for a shorter step.

The time goes in waiting for memory. So the recursion takes a batch of nodes of one level at a time,
and all their look-ups are started before any is used. Its stack is an array, with a frame for each
level. So the kernel can return at any moment, to report, be cancelled, grow the tables or collect
garbage, and then go on where it was.
"""

from typing import Any

import numpy as np

from lifemusic.life.hash_tables import (
    FULL,
    ID,
    LEAVES_USED,
    LEVEL,
    NODES_USED,
    NORTH,
    SHORT,
    SOUTH,
    UNKNOWN,
    WORK,
    Store,
    candidate,
    first_slot,
    leaf_hash,
    leaf_id,
    node_hash,
    node_id,
    word,
)
from lifemusic.life.leaf_vectors import prefetch, step_any_leaves, step_conway_leaves
from lifemusic.life.rule import CONWAY
from lifemusic.runtime.arrays import Array
from lifemusic.runtime.jit import inlined, kernel

BATCH = 64
SPARE = 9 * BATCH + 1  # More rows than one turn of the main loop can add.

# A frame starts with 16 places for each node of its batch. 0..8 are nine overlapping squares, and
# 9..12 the four made of their results. Each is replaced by its own result.
NODE, _RESULT, _PLACES = 13, 14, 16
IDS = _PLACES * BATCH
# Then come the batch's size, its stage, and the places whose results are due. Of these, those from
# _FIRST up to _NEXT wait for the batch in the frame below.
SIZE, STAGE, _FIRST, _NEXT, _LAST, _DUE = range(IDS, IDS + 6)
FRAME_COLUMNS = _DUE + 9 * BATCH + 1
_OPEN, _CENTRES, _REGROUP, _CLOSE = range(4)

# A row of `joins` is a square to look up: its south and north halves, its hash, and its place.
_CODE, _PLACE = 2, 3
JOINS_WORDS = 4 * 9 * BATCH

_NODE_WORK, _LEAF_WORK = 3, 6  # Measured costs, in steps of one tile.
_CONWAY = CONWAY.code
_NO_STEP = -2  # The step under which a centre is remembered.
_ABOVE_LEAVES = 7  # The level whose nine squares are each four leaves.
_wide: Any = np.int64  # Frames hold 32 bits, and sums take 64.


@inlined
def _across(west: int, east: int) -> int:
    """Return the middle two of four ids that stand side by side."""
    return west >> 32 & ID | east << 32


@inlined
def _pair(frame: Array, place: int) -> int:
    return _wide(frame[np.uint64(place)]) | _wide(frame[np.uint64(place + 1)]) << 32


@inlined
def _ask(joins: Array, frame: Array, row: int, place: int, south: int, north: int) -> int:
    """Queue a square to be looked up, and return the next row. An empty one is stored at once."""
    joins[np.uint64(4 * row + SOUTH)], joins[np.uint64(4 * row + NORTH)] = south, north
    joins[np.uint64(4 * row + _PLACE)], frame[np.uint64(place)] = place, 0
    return row + (south | north != 0)


@inlined
def _put(words: Array, frame: Array, last: int, place: int, node: int, is_due: bool) -> int:
    """Store a square's full result in the frame, or if it has none, the square, listed as due.

    Returns the new end of that list.
    """
    result = word(words, node, FULL)
    is_due |= result == UNKNOWN
    frame[np.uint64(place)] = node if is_due else result
    frame[np.uint64(last)] = place
    return last + is_due


@inlined
def _quarters(words: Array, node: int) -> tuple[int, int, int, int]:
    south, north = word(words, node, SOUTH), word(words, node, NORTH)
    return south & ID, south >> 32 & ID, north & ID, north >> 32 & ID


@inlined
def _open(words: Array, frame: Array, joins: Array, is_short: bool) -> tuple[int, int]:
    """Store each node's four quarters in the frame, and queue the five squares between them."""
    last, row = _DUE, 0
    for i in range(frame[SIZE]):
        at = _PLACES * i
        a, b, c, d = _quarters(words, _wide(frame[at + NODE]))
        an, bn = word(words, a, NORTH), word(words, b, NORTH)
        cs, ds = word(words, c, SOUTH), word(words, d, SOUTH)
        bottom = _across(word(words, a, SOUTH), word(words, b, SOUTH))
        top = _across(word(words, c, NORTH), word(words, d, NORTH))
        lower, upper = _across(an, bn), _across(cs, ds)
        row = _ask(joins, frame, row, at + 1, bottom, lower)
        row = _ask(joins, frame, row, at + 3, an, cs)
        row = _ask(joins, frame, row, at + 4, lower, upper)
        row = _ask(joins, frame, row, at + 5, bn, ds)
        row = _ask(joins, frame, row, at + 7, upper, top)
        last = _put(words, frame, last, at, a, is_short)
        last = _put(words, frame, last, at + 2, b, is_short)
        last = _put(words, frame, last, at + 6, c, is_short)
        last = _put(words, frame, last, at + 8, d, is_short)
    return last, row


@inlined
def _ask_for_stage(words: Array, frame: Array, joins: Array, stage: int) -> int:
    """Queue the squares that a stage after the first needs, and return how many."""
    size, row = _wide(frame[SIZE]), 0
    if stage == _REGROUP:
        for at in range(0, _PLACES * size, _PLACES):
            west, east = _pair(frame, at + 3), _pair(frame, at + 4)
            row = _ask(joins, frame, row, at + 9, _pair(frame, at), west)
            row = _ask(joins, frame, row, at + 10, _pair(frame, at + 1), east)
            row = _ask(joins, frame, row, at + 11, west, _pair(frame, at + 6))
            row = _ask(joins, frame, row, at + 12, east, _pair(frame, at + 7))
    elif stage == _CLOSE:
        for at in range(0, _PLACES * size, _PLACES):
            row = _ask(joins, frame, row, at + _RESULT, _pair(frame, at + 9), _pair(frame, at + 11))
    else:
        for i in range(9 * size):
            place = i // 9 * _PLACES + i % 9
            a, b, c, d = _quarters(words, _wide(frame[place]))
            lower = _across(word(words, a, NORTH), word(words, b, NORTH))
            upper = _across(word(words, c, SOUTH), word(words, d, SOUTH))
            row = _ask(joins, frame, row, place, lower, upper)
    return row


@inlined
def _join(store: Store, frame: Array, joins: Array, count: int, last: int, is_due: bool) -> int:
    """Look up the queued squares, and store them in the frame."""
    words, table, _, _, state = store
    for row in range(count):
        code = node_hash(word(joins, row, SOUTH), word(joins, row, NORTH))
        joins[np.uint64(4 * row + _CODE)] = code
        prefetch(table, first_slot(table, code))
    for row in range(count):
        code = word(joins, row, _CODE)
        prefetch(words, 4 * candidate(table, code, first_slot(table, code)))
    for row in range(count):
        south, north = word(joins, row, SOUTH), word(joins, row, NORTH)
        node = node_id(words, table, state, south, north, word(joins, row, _CODE))
        last = _put(words, frame, last, word(joins, row, _PLACE), node, is_due)
    return last


@inlined
def _recalled(words: Array, node: int, level: int, step: int) -> int:
    if step >= level - 2 or node == 0:
        return word(words, node, FULL)
    short = word(words, node, SHORT)
    return short & ID if short >> 32 == step else UNKNOWN


@inlined
def _remember(words: Array, node: int, level: int, step: int, result: int) -> None:
    if step >= level - 2:
        words[np.uint64(4 * node + FULL)] = result
    else:
        words[np.uint64(4 * node + SHORT)] = result | step << 32


@inlined
def _take_batch(words: Array, frame: Array, below: Array, level: int, step: int) -> int:
    """Copy the next due squares that have no result to the frame below, each once.

    Meanwhile each has 0 for a result, so that its copies are passed over.
    """
    size, at = 0, _wide(frame[_NEXT])
    frame[_FIRST] = at
    while size < BATCH and at < frame[_LAST]:
        node = _wide(frame[frame[np.uint64(at)]])
        result = _recalled(words, node, level - 1, step)
        below[np.uint64(_PLACES * size + NODE)] = node
        size += result == UNKNOWN
        _remember(words, node, level - 1, step, 0 if result == UNKNOWN else result)
        at += 1
    for i in range(size):
        _remember(words, _wide(below[_PLACES * i + NODE]), level - 1, step, UNKNOWN)
    frame[_NEXT], below[SIZE], below[STAGE], below[_NEXT], below[_LAST] = at, size, _OPEN, 0, 0
    return size


@inlined
def _step_leaves(store: Store, frame: Array, joins: Array, generations: int, rule: int) -> None:
    """Find the results of a batch of squares that are each four leaves."""
    words, _, leaves, table, state = store
    free = state[LEAVES_USED]
    for i in range(frame[SIZE]):
        a, b, c, d = _quarters(words, _wide(frame[_PLACES * i + NODE]))
        four = -a & ID, -b & ID, -c & ID, -d & ID
        if rule == _CONWAY:
            step_conway_leaves(leaves, four, free + i, generations)
        else:
            step_any_leaves(leaves, four, free + i, generations, rule)
        joins[i] = leaf_hash(leaves, free + i)
        prefetch(table, first_slot(table, joins[i]))
    for i in range(frame[SIZE]):
        frame[_PLACES * i + _RESULT] = leaf_id(leaves, table, state, free + i, joins[i])
    state[WORK] += _LEAF_WORK * frame[SIZE]


@inlined
def _hand_up(words: Array, frame: Array, below: Array, level: int, step: int) -> None:
    """Memoise the results of the batch below, and copy them into this frame."""
    for i in range(below[SIZE]):
        node, result = below[_PLACES * i + NODE], below[_PLACES * i + _RESULT]
        _remember(words, _wide(node), level - 1, step, _wide(result))
    for at in range(frame[_NEXT] - 1, frame[_FIRST] - 1, -1):
        place = frame[np.uint64(at)]
        result = _recalled(words, _wide(frame[place]), level - 1, step)
        if result == UNKNOWN:  # It was known, but a collection has dropped it.
            frame[_NEXT] -= 1
            frame[frame[_NEXT]] = place
        else:
            frame[place] = result


@kernel
def run(
    store: Store, frames: Array, joins: Array, top: int, step: int, rule: int, budget: int
) -> int:
    """Work on the result, 2**step generations ahead, of the one node in `frames[top]`.

    Returns UNKNOWN once the work done reaches `budget` or a table is full.
    """
    words, _, leaves, _, state = store
    while (
        state[WORK] < budget
        and state[NODES_USED] + SPARE <= len(words) >> 2
        and state[LEAVES_USED] + SPARE <= len(leaves)
    ):
        level = state[LEVEL]
        frame, below = frames[np.uint64(level)], frames[np.uint64(level - 1)]
        stage, is_short = _wide(frame[STAGE]), step < level - 2
        if frame[_NEXT] < frame[_LAST]:
            # A short step spends all its time in the second half: the first only takes centres.
            # For leaves that is a step of no generations.
            resting = is_short and stage == _REGROUP
            if _take_batch(words, frame, below, level, _NO_STEP if resting else step):
                if level > _ABOVE_LEAVES:
                    state[LEVEL] = level - 1
                    continue
                _step_leaves(store, below, joins, 0 if resting else 1 << min(step, 4), rule)
            _hand_up(words, frame, below, level, _NO_STEP if resting else step)
            continue
        if stage == _OPEN:
            last, count = _open(words, frame, joins, is_short)
            state[WORK] += _NODE_WORK * frame[SIZE]
        else:
            last, count = _DUE, _ask_for_stage(words, frame, joins, stage)
        last = _join(store, frame, joins, count, last, is_short or stage == _CLOSE)
        if stage == _CLOSE:
            if level == top:
                _remember(words, _wide(frame[NODE]), level, step, _wide(frame[_RESULT]))
                return _wide(frame[_RESULT])
            _hand_up(words, frames[np.uint64(level + 1)], frame, level + 1, step)
            state[LEVEL] = level + 1
        elif stage == _OPEN and is_short and level > _ABOVE_LEAVES:
            frame[STAGE] = _CENTRES
        else:
            frame[STAGE] = _CLOSE if stage == _REGROUP else _REGROUP
            frame[_NEXT], frame[_LAST] = _DUE, _DUE if stage == _CENTRES else last
    return UNKNOWN
