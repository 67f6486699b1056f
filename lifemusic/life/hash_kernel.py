"""The kernels of HashLife.

A square is named by an id: positive for a row of `nodes`, negative for a row of `leaves`, and 0 for
the empty square of any size. Equal squares have one id, found through two hash tables. A square's
*result* is its centre half some generations later, and is remembered in its node. A node of level
k (2**k cells a side) can look 2**(k-2) generations ahead: that is its full result. It also
remembers one result for a shorter step.

Leaves are 32×32. That is large for HashLife, but vectors step four leaves through 16 generations
in the time of a cache miss or two, and it removes the levels at which most look-ups happen.

The recursion keeps its stack in `frames`, one row a level. So the kernel can return at any moment,
to report, be cancelled, grow the tables or collect garbage, and then go on where it was.
"""

import numpy as np

from lifemusic.life.rule import CONWAY
from lifemusic.life.vectors import prefetch, step_any_leaves, step_conway_leaves
from lifemusic.runtime.arrays import Array
from lifemusic.runtime.jit import inlined, kernel

# The columns of `nodes`: 0..3 are the quarters (SW, SE, NW, NE). A row is half a cache line.
FULL, SHORT, SHORT_STEP = 4, 5, 6
NODE_COLUMNS = 8
UNKNOWN = 2**31 - 1

# The columns of `frames`: 0..8 are nine overlapping squares, and 9..12 the four made of their
# results. Each is replaced by its own result, and NEXT is the one to do next.
NODE, NEXT = 13, 14
FRAME_COLUMNS = 16

# The entries of `state`.
NODES_USED, LEAVES_USED, LEVEL, WORK = range(4)

SPARE = 16  # More rows than one turn of the main loop can add.
_NODE_WORK, _LEAF_WORK = 3, 6  # Measured costs, in steps of one tile.
_CONWAY = CONWAY.code
_LEAF_KEYS = np.array([pow(0x9E3779B97F4A7C15, n + 1, 2**63 - 25) | 1 for n in range(32)])

# A hash table holds a row number in the bits that its size needs, and hash bits in the rest. So a
# wrong row is seldom read.
Store = tuple[Array, Array, Array, Array, Array]  # nodes, node table, leaves, leaf table, state


@inlined
def _mixed(value: int) -> int:
    value = (value ^ value >> 32) * 0x2545F4914F6CDD1D
    return value ^ value >> 32


@inlined
def _node_hash(a: int, b: int, c: int, d: int) -> int:
    south = a * 0x5851F42D4C957F2D + b * 0x14057B7EF767814F
    return _mixed(south + c * 0x369DEA0F31A53F85 + d * 0x27BB2EE687B0B0FD)


@inlined
def _leaf_hash(leaves: Array, row: int) -> int:
    total = 0
    for i in range(32):
        total += leaves[np.uint64(row), i] * _LEAF_KEYS[i]
    return _mixed(total)


@inlined
def _expect(table: Array, a: int, b: int, c: int, d: int) -> None:
    prefetch(table, _node_hash(a, b, c, d) >> 32 & len(table) - 1)


@inlined
def _node(nodes: Array, table: Array, state: Array, a: int, b: int, c: int, d: int) -> int:
    """Return the id of the square with these quarters, adding it if it is new."""
    if a | b | c | d == 0:
        return 0
    code, mask = _node_hash(a, b, c, d), len(table) - 1
    slot, tag = code >> 32 & mask, code & 0xFFFFFFFF & ~mask
    while table[np.uint64(slot)]:
        entry = table[np.uint64(slot)]
        if entry & ~mask == tag:
            row = nodes[np.uint64(entry & mask)]
            if (row[0] ^ a) | (row[1] ^ b) | (row[2] ^ c) | (row[3] ^ d) == 0:
                return entry & mask
        slot = slot + 1 & mask
    new = state[NODES_USED]
    state[NODES_USED] = new + 1
    table[np.uint64(slot)] = tag | new
    row = nodes[np.uint64(new)]
    row[0], row[1], row[2], row[3] = a, b, c, d
    row[FULL], row[SHORT], row[SHORT_STEP] = UNKNOWN, UNKNOWN, -1
    return new


@inlined
def _leaf(leaves: Array, table: Array, state: Array) -> int:
    """Return the id of the leaf that was written to the first free row, keeping it if it is new."""
    new = state[LEAVES_USED]
    cells, live = leaves[np.uint64(new)], 0
    for i in range(32):
        live |= cells[i]
    if live == 0:
        return 0
    code, mask = _leaf_hash(leaves, new), len(table) - 1
    slot, tag = code >> 32 & mask, code & 0xFFFFFFFF & ~mask
    while table[np.uint64(slot)]:
        entry = table[np.uint64(slot)]
        if entry & ~mask == tag:
            other, difference = leaves[np.uint64(entry & mask)], 0
            for i in range(32):
                difference |= cells[i] ^ other[i]
            if difference == 0:
                return -(entry & mask)
        slot = slot + 1 & mask
    state[LEAVES_USED] = new + 1
    table[np.uint64(slot)] = tag | new
    return -new


@inlined
def _quarters(nodes: Array, node: int) -> tuple[int, int, int, int]:
    row = nodes[np.uint64(node)]
    return np.int64(row[0]), np.int64(row[1]), np.int64(row[2]), np.int64(row[3])  # type: ignore[return-value]


@inlined
def _open(nodes: Array, table: Array, state: Array, frame: Array) -> None:
    """Fill a frame with the nine half-size squares of its node."""
    frame[0], frame[2], frame[6], frame[8] = _quarters(nodes, frame[NODE])
    _, a1, a2, a3 = _quarters(nodes, frame[0])
    b0, _, b2, b3 = _quarters(nodes, frame[2])
    c0, c1, _, c3 = _quarters(nodes, frame[6])
    d0, d1, d2, _ = _quarters(nodes, frame[8])
    _expect(table, a1, b0, a3, b2)
    _expect(table, a2, a3, c0, c1)
    _expect(table, a3, b2, c1, d0)
    _expect(table, b2, b3, d0, d1)
    _expect(table, c1, d0, c3, d2)
    frame[1] = _node(nodes, table, state, a1, b0, a3, b2)
    frame[3] = _node(nodes, table, state, a2, a3, c0, c1)
    frame[4] = _node(nodes, table, state, a3, b2, c1, d0)
    frame[5] = _node(nodes, table, state, b2, b3, d0, d1)
    frame[7] = _node(nodes, table, state, c1, d0, c3, d2)


@inlined
def _regroup(nodes: Array, table: Array, state: Array, frame: Array) -> None:
    """Join a frame's nine results into four overlapping squares."""
    for i in range(4):
        at = i + (i >> 1)
        _expect(table, frame[at], frame[at + 1], frame[at + 3], frame[at + 4])
    for i in range(4):
        at = i + (i >> 1)
        frame[9 + i] = _node(
            nodes, table, state, frame[at], frame[at + 1], frame[at + 3], frame[at + 4]
        )


@inlined
def _remember(nodes: Array, node: int, level: int, step: int, result: int) -> None:
    row = nodes[np.uint64(node)]
    if step >= level - 2:
        row[FULL] = result
    else:
        row[SHORT], row[SHORT_STEP] = result, step


@kernel
def run(store: Store, frames: Array, top: int, step: int, rule: int, budget: int) -> int:
    """Work on the result, 2**step generations ahead, of the node in `frames[top]`.

    Returns UNKNOWN once the work done reaches `budget` or a table is full.
    """
    nodes, table, leaves, leaf_table, state = store
    level = state[LEVEL]
    while (
        state[WORK] < budget
        and state[NODES_USED] + SPARE <= len(nodes)
        and state[LEAVES_USED] + SPARE <= len(leaves)
    ):
        frame = frames[np.uint64(level)]
        i = frame[NEXT]
        if i < 0:
            _open(nodes, table, state, frame)
            state[WORK] += _NODE_WORK
            i = 0
        while i < 13:
            node = frame[np.uint64(i)]
            row = nodes[np.uint64(node)]
            # A short step spends all its time in the second half: the first only takes centres.
            resting = i < 9 and step < level - 2
            if resting and node:
                result = UNKNOWN
            elif step >= level - 3 or node == 0:
                result = row[FULL]
            else:
                result = row[SHORT] if row[SHORT_STEP] == step else UNKNOWN
            if result == UNKNOWN:
                a, b, c, d = _quarters(nodes, node)
                if level == 7:
                    four, free = (-a, -b, -c, -d), state[LEAVES_USED]
                    generations = 0 if resting else 1 << min(step, 4)
                    if rule == _CONWAY:
                        step_conway_leaves(leaves, four, free, generations)
                    else:
                        step_any_leaves(leaves, four, free, generations, rule)
                    result = _leaf(leaves, leaf_table, state)
                    state[WORK] += _LEAF_WORK
                    if not resting:
                        _remember(nodes, node, level - 1, step, result)
                elif resting:
                    a, b = _quarters(nodes, a)[3], _quarters(nodes, b)[2]
                    c, d = _quarters(nodes, c)[1], _quarters(nodes, d)[0]
                    result = _node(nodes, table, state, a, b, c, d)
                else:
                    break
            frame[np.uint64(i)] = result
            i += 1
            if i == 9:
                _regroup(nodes, table, state, frame)
        frame[NEXT] = i
        if i < 13:
            level -= 1
            frames[np.uint64(level), NODE], frames[np.uint64(level), NEXT] = frame[i], -1
            continue
        result = _node(nodes, table, state, frame[9], frame[10], frame[11], frame[12])
        _remember(nodes, frame[NODE], level, step, result)
        if level == top:
            return result
        level += 1  # The frame above finds the result in its node.
    state[LEVEL] = level
    return UNKNOWN


@kernel
def add_nodes(store: Store, quarters: Array, ids: Array) -> None:
    """Set `ids` to those of the squares with these quarters."""
    for i in range(len(quarters)):
        a, b, c, d = _quarters(quarters, i)
        ids[i] = _node(store[0], store[1], store[4], a, b, c, d)


@kernel
def add_leaves(store: Store, cells: Array, ids: Array) -> None:
    """Set `ids` to those of the leaves with these cells."""
    _, _, leaves, table, state = store
    for i in range(len(cells)):
        for row in range(32):
            leaves[state[LEAVES_USED], row] = cells[i, row]
        ids[i] = _leaf(leaves, table, state)


@kernel
def rehash(store: Store, of_leaves: bool, start: int, stop: int) -> None:
    """Enter a range of the nodes or leaves in a table that lacks them."""
    nodes, node_table, leaves, leaf_table, _ = store
    table = leaf_table if of_leaves else node_table
    mask = len(table) - 1
    for row in range(start, stop):
        a, b, c, d = _quarters(nodes, 0 if of_leaves else row)
        code = _leaf_hash(leaves, row) if of_leaves else _node_hash(a, b, c, d)
        if not of_leaves and row + 16 < stop:
            a, b, c, d = _quarters(nodes, row + 16)
            _expect(table, a, b, c, d)
        slot = code >> 32 & mask
        while table[slot]:
            slot = slot + 1 & mask
        table[slot] = code & 0xFFFFFFFF & ~mask | row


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
def compact(store: Store, marks: Array) -> None:
    """Move the marked rows to the front, and turn each mark into its new id."""
    nodes, _, leaves, _, state = store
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
            for column in range(SHORT_STEP):
                old = nodes[node, column]
                nodes[marks[node], column] = old if old == UNKNOWN else marks[old]
            nodes[marks[node], SHORT_STEP] = nodes[node, SHORT_STEP]
    state[NODES_USED] = kept
