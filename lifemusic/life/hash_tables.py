"""The kernels that keep HashLife's squares: finding, adding and collecting them.

A square is named by an id: positive for a node, negative for a leaf, and 0 for the empty square of
any size. Equal squares have one id, found through two hash tables. A table holds a row number in
the bits that its size needs, and hash bits in the rest, so a wrong row is seldom read. Slot 0 of
the nodes' table stays 0, and so finds the empty square.

Leaves are 32×32. That is large for HashLife, but vectors step four leaves through 16 generations
in the time of a few cache misses, and it removes the levels at which most look-ups happen.
"""

import numpy as np

from lifemusic.life.leaf_vectors import copy_leaf, leaf_sum, leaves_differ, prefetch
from lifemusic.runtime.arrays import Array
from lifemusic.runtime.jit import inlined, kernel

# A node is four words, or half a cache line. An id takes 32 bits, so the first two words hold the
# four quarters (SW, SE, NW, NE). The last holds the short result, and then its step.
SOUTH, NORTH, FULL, SHORT = range(4)
NODE_COLUMNS, QUARTER_COLUMNS, ID_COLUMNS = 8, 4, 7  # The same row, read as 32-bit columns.
UNKNOWN = 2**31 - 1
ID = 0xFFFFFFFF

# The entries of `state`.
NODES_USED, LEAVES_USED, LEVEL, WORK = range(4)

Store = tuple[Array, Array, Array, Array, Array]  # words, node table, leaves, leaf table, state


@inlined
def leaf_hash(leaves: Array, row: int) -> int:
    """Return a leaf's hash, which is 0 only for the empty leaf."""
    total = leaf_sum(leaves, row)
    total = (total ^ total >> 32) * 0x2545F4914F6CDD1D
    return total ^ total >> 32


@inlined
def node_hash(south: int, north: int) -> int:
    mixed = south * 0x5851F42D4C957F2D + north * 0x14057B7EF767814F
    return (mixed ^ mixed >> 32) * 0x2545F4914F6CDD1D


@inlined
def first_slot(table: Array, code: int) -> int:
    return code >> 32 & ID & len(table) - 1


@inlined
def candidate(table: Array, code: int, slot: int) -> int:
    """Return the row that a slot names if its hash bits match, and else 0."""
    row = table[np.uint64(slot)] ^ code & ID & -len(table)
    return row if row < len(table) else 0


@inlined
def word(words: Array, node: int, column: int) -> int:
    return words[np.uint64(4 * node + column)]


@inlined
def node_id(words: Array, table: Array, state: Array, south: int, north: int, code: int) -> int:
    """Return the id of the square with these halves and this hash, adding it if it is new."""
    slot = first_slot(table, code)
    while True:
        node = candidate(table, code, slot)
        if (word(words, node, SOUTH) ^ south) | (word(words, node, NORTH) ^ north) == 0:
            return node
        if table[np.uint64(slot)] == 0 and slot:
            break
        slot = slot + 1 & len(table) - 1
    new = state[NODES_USED]
    state[NODES_USED] = new + 1
    table[np.uint64(slot)] = code & -len(table) | new
    words[np.uint64(4 * new + SOUTH)], words[np.uint64(4 * new + NORTH)] = south, north
    words[np.uint64(4 * new + FULL)], words[np.uint64(4 * new + SHORT)] = UNKNOWN, -1 << 32
    return new


@inlined
def leaf_id(leaves: Array, table: Array, state: Array, row: int, code: int) -> int:
    """Return the id of the leaf in a free row, which has this hash, keeping it if it is new."""
    if code == 0:
        return 0
    slot = first_slot(table, code)
    while table[np.uint64(slot)]:
        other = candidate(table, code, slot)
        if other and not leaves_differ(leaves, row, other):
            return -other
        slot = slot + 1 & len(table) - 1
    new = state[LEAVES_USED]
    state[LEAVES_USED] = new + 1
    table[np.uint64(slot)] = code & -len(table) | new
    copy_leaf(leaves, row, new)
    return -new


@kernel
def add_nodes(store: Store, halves: Array, ids: Array) -> None:
    """Set `ids` to those of the squares with these halves."""
    for i in range(len(halves)):
        south, north = halves[i, SOUTH], halves[i, NORTH]
        ids[i] = node_id(store[0], store[1], store[4], south, north, node_hash(south, north))


@kernel
def surrounded(store: Store, node: int) -> int:
    """Return the empty square of twice the size that has a node at its centre."""
    words, table, _, _, state = store
    south = north = 0
    for quarter in range(4):
        inner = word(words, node, quarter >> 1) >> 32 * (quarter & 1) & ID
        half = inner << 32 * (~quarter & 1)  # It goes to the opposite corner of its new quarter.
        low, high = (0, half) if quarter < 2 else (half, 0)
        outer = node_id(words, table, state, low, high, node_hash(low, high)) << 32 * (quarter & 1)
        south, north = (south | outer, north) if quarter < 2 else (south, north | outer)
    return node_id(words, table, state, south, north, node_hash(south, north))


@kernel
def number_quarters(nodes: Array, ids: Array, marks: Array, rows: Array, below: Array) -> int:
    """List the distinct quarters of some nodes in `below`, the empty one first, and count them.

    `rows` gets each node's quarters as places in that list, and `marks` has those places by id.
    """
    count, below[0] = 1, 0
    for i in range(len(ids)):
        for column in range(4):
            quarter = nodes[ids[i], column]
            if quarter and not marks[quarter]:
                marks[quarter], below[count] = count, quarter
                count += 1
            rows[i, column] = marks[quarter]
    return count


@kernel
def add_leaves(store: Store, cells: Array, ids: Array) -> None:
    """Set `ids` to those of the leaves with these cells."""
    _, _, leaves, table, state = store
    for i in range(len(cells)):
        free = state[LEAVES_USED]
        for row in range(32):
            leaves[free, row] = cells[i, row]
        ids[i] = leaf_id(leaves, table, state, free, leaf_hash(leaves, free))


@kernel
def rehash(store: Store, of_leaves: bool, start: int, stop: int) -> None:
    """Enter a range of the nodes or leaves in a table that lacks them."""
    words, node_table, leaves, leaf_table, _ = store
    table = leaf_table if of_leaves else node_table
    for row in range(start, stop):
        if of_leaves:
            code = leaf_hash(leaves, row)
        else:
            soon = min(row + 16, stop - 1)
            code = node_hash(word(words, soon, SOUTH), word(words, soon, NORTH))
            prefetch(table, first_slot(table, code))
            code = node_hash(word(words, row, SOUTH), word(words, row, NORTH))
        slot = first_slot(table, code)
        while table[np.uint64(slot)] or not (slot or of_leaves):
            slot = slot + 1 & len(table) - 1
        table[np.uint64(slot)] = code & -len(table) | row


@kernel
def mark(nodes: Array, marks: Array, stack: Array, depth: int, columns: int) -> int:
    """Mark what the ids on the stack reach through a node's first `columns`.

    `marks` is indexed by id, so leaves count from its end. Returns the depth of the stack, which is
    not 0 if there is more to do.
    """
    for _ in range(2_000_000):
        if depth == 0:
            break
        depth -= 1
        node = stack[depth]
        if node != UNKNOWN and not marks[node]:
            marks[node] = 1
            for column in range(columns if node > 0 else 0):
                stack[depth] = nodes[node, column]
                depth += 1
    return depth


@kernel
def compact(nodes: Array, leaves: Array, state: Array, marks: Array) -> None:
    """Move the marked rows to the front, and turn each mark into its new id."""
    kept = 1
    for leaf in range(1, state[LEAVES_USED]):
        if marks[-leaf]:
            for row in range(32):
                leaves[kept, row] = leaves[leaf, row]
            marks[-leaf] = -kept
            kept += 1
        else:
            marks[-leaf] = UNKNOWN
    state[LEAVES_USED] = kept
    kept, marks[0] = 1, 0
    for node in range(1, state[NODES_USED]):
        live = marks[node]
        marks[node] = kept if live else UNKNOWN
        kept += live
    for node in range(1, state[NODES_USED]):
        if marks[node] != UNKNOWN:
            for column in range(ID_COLUMNS):
                old = nodes[node, column]
                nodes[marks[node], column] = old if old == UNKNOWN else marks[old]
            nodes[marks[node], ID_COLUMNS] = nodes[node, ID_COLUMNS]
    state[NODES_USED] = kept
