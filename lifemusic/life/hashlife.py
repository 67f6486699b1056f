"""HashLife's store of squares and results: its growth, its garbage collection and its steps.

The store is only a cache. Worlds hold their own trees, so nothing outside the step in hand needs
to survive a collection, and results never depend on what the store remembers.
"""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np

from lifemusic.life import hash_kernel as hk
from lifemusic.life import hash_tables as ht
from lifemusic.life import memory
from lifemusic.life.rule import Rule
from lifemusic.life.tiles import LEVEL
from lifemusic.life.tree import LEAF_SIDE, Tree
from lifemusic.runtime.arrays import Array, in_huge_pages

_BUDGET = 500_000  # Work between chances to report and cancel: some tens of milliseconds.
_BATCH = 1 << 20  # Rows added or rehashed between such chances.
_FIRST_NODES = 1 << 13  # Enough for a small job, which is over before a huge page is cleared.
_SECOND_BYTES = 1 << 22
_INNER = slice(3, 13, 3)  # The middle four of a square's sixteenths.
_NODES, _LEAVES = ht.NODES_USED, ht.LEAVES_USED
_NO_IDS = np.zeros(0, np.int32)
_ROW_BYTES = (4 * ht.NODE_COLUMNS, 4 * LEAF_SIDE)
_ROW_OVERHEAD = 16  # A row's share of its hash table, and its mark in a collection.


class Store:
    """HashLife's hash tables and the world being stepped, `root`. It is not thread-safe."""

    def __init__(self, rule: Rule) -> None:
        self.rule = rule
        self.limit_bytes = memory.limit_bytes()
        self.collections = 0
        self.pause: Callable[[], None] = lambda: None
        """Called often during long work. It may raise, and the store must then be dropped."""
        nodes = min(_FIRST_NODES, 1 << (self.limit_bytes // 2048).bit_length())
        self._rows = [
            in_huge_pages((nodes, ht.NODE_COLUMNS), np.int32),
            in_huge_pages((nodes // 4, LEAF_SIDE), np.uint32),
        ]
        self._tables = [in_huge_pages((2 * len(rows),), np.uint32) for rows in self._rows]
        for rows, table in zip(self._rows, self._tables, strict=True):
            rows[0] = table[:] = 0
        self._state = np.array([1, 1, 0, 0], np.int64)
        self._frames = np.zeros((80, hk.FRAME_COLUMNS), np.uint32)
        self._joins = np.zeros(hk.JOINS_WORDS, np.int64)
        self._root, self._level = 0, LEVEL + 1

    @property
    def work(self) -> int:
        """The work done so far, in units that cost about as much as stepping one tile."""
        return int(self._state[ht.WORK])

    @property
    def nbytes(self) -> int:
        return sum(len(self._rows[kind]) * (_ROW_BYTES[kind] + _ROW_OVERHEAD) for kind in (0, 1))

    @property
    def _arrays(self) -> ht.Store:
        words = self._rows[_NODES].reshape(-1).view(np.int64)
        return words, self._tables[0], self._rows[1], self._tables[1], self._state

    def load(self, tree: Tree) -> None:
        self._root = 0
        ids = np.zeros(len(tree.leaves), np.int32)
        for start in range(0, len(ids), 4096):
            # Equal leaves take one row, so room is asked for little by little.
            batch = slice(start, start + min(4096, len(ids) - start))
            self._make_room(_LEAVES, len(ids[batch]), ids)
            ht.add_leaves(self._arrays, tree.leaves[batch], ids[batch])
        for level in tree.levels:
            self._make_room(_NODES, len(level), ids)
            ids = self._add(ids[level])
        self._root, self._level = int(ids[-1]), tree.level

    def tree(self) -> Tree:
        """Return the root as a `Tree`. This is `Tree.gathered` without its slow sorting."""
        while self._level > LEVEL + 1 and self._has_margin():
            self._make_room(_NODES, 1)
            self._root = int(self._add(self._sixteenths()[None, _INNER])[0])
            self._level -= 1
        marks = np.zeros(int(self._state[_NODES] + self._state[_LEAVES]), np.int32)
        ids, levels = np.array([0, self._root] if self._root else [0], np.int32), []
        for _ in range(LEVEL, self._level + 1):
            rows, below = np.empty((len(ids), 4), np.int32), np.empty(4 * len(ids), np.int32)
            ids = below[: ht.number_quarters(self._rows[_NODES], ids, marks, rows, below)]
            levels.append(rows)
        return Tree(self._rows[_LEAVES].take(-ids, axis=0), tuple(reversed(levels)))

    def step(self, exponent: int, give_up: Callable[[], bool]) -> bool:
        """Advance by 2**exponent generations. Return False if `give_up` stopped it."""
        while self._level < exponent + 2 or not self._has_margin():
            self._surround()
        self._surround()
        top = self._state[ht.LEVEL] = self._level
        self._frames[top, [hk.NODE, hk.SIZE]] = self._root, 1
        result = ht.UNKNOWN
        while result == ht.UNKNOWN and not give_up():
            for kind in (_NODES, _LEAVES):
                self._make_room(kind, 0)
            budget = self.work + _BUDGET
            result = hk.run(
                self._arrays, self._frames, self._joins, top, exponent, self.rule.code, budget
            )
            self.pause()
        self._frames[: top + 1] = 0
        if result != ht.UNKNOWN:
            self._root, self._level = result, top - 1
        return result != ht.UNKNOWN

    def _add(self, quarters: Array) -> Array:
        ids = np.empty(len(quarters), np.int32)
        ht.add_nodes(self._arrays, np.ascontiguousarray(quarters, np.int32).view(np.int64), ids)
        return ids

    def _sixteenths(self) -> Array:
        nodes = self._rows[_NODES]
        return nodes.take(nodes[self._root, :4], axis=0)[:, :4].ravel()

    def _has_margin(self) -> bool:
        """Return whether all cells are in the root's centre half."""
        squares = self._sixteenths().tolist()
        del squares[_INNER]
        return not any(squares)

    def _surround(self) -> None:
        """Make the root the centre of an empty square twice its size."""
        self._make_room(_NODES, 5)
        self._root = ht.surrounded(self._arrays, self._root)
        self._level += 1

    def _make_room(self, kind: int, wanted: int, ids: Array = _NO_IDS) -> None:
        """Grow or collect until `wanted` more rows fit. A collection renumbers `ids` in place."""

        def needed() -> int:
            return int(self._state[kind]) + wanted + hk.SPARE

        if needed() <= len(self._rows[kind]) or self._grow(kind, needed()):
            return
        for keep_results, fullness in ((True, 0.6), (False, 0.85)):
            self.collect(keep_results, ids)
            if needed() <= fullness * len(self._rows[kind]) or self._grow(kind, needed()):
                return
        other = 1 - kind  # It shrinks to little more than is in use, to let this kind grow.
        self._resize(other, min(len(self._rows[other]), 2 * int(self._state[other]) + 4 * hk.SPARE))
        if not self._grow(kind, needed()):
            raise memory.MemoryLimitError

    def _grow(self, kind: int, needed: int) -> bool:
        old, row_bytes = len(self._rows[kind]), _ROW_BYTES[kind] + _ROW_OVERHEAD
        spare = self.limit_bytes - _bytes_in_use(self)
        # While they are copied, the old rows stand beside the part of the new that they fill.
        if old * _ROW_BYTES[kind] > spare:
            return False
        # Half of what is spare is left for the other kind.
        most = min(old + spare // 2 // row_bytes, 2**30)
        larger = max(old * (4 if old < 2**21 else 2), _SECOND_BYTES // _ROW_BYTES[kind])
        size = min(max(larger, 2 * needed), most)
        if size < max(needed, 1.25 * old):
            return False
        self._resize(kind, size)
        return True

    def _resize(self, kind: int, size: int) -> None:
        old, used = self._rows[kind], int(self._state[kind])
        self._rows[kind] = in_huge_pages((size, old.shape[1]), old.dtype)
        self._rows[kind][:used] = old[:used]
        del old
        self._tables[kind] = in_huge_pages((1 << (size * 3 // 2).bit_length(),), np.uint32)
        self._rehash(kind)

    def _rehash(self, kind: int) -> None:
        used, self._tables[kind][:] = int(self._state[kind]), 0
        for start in range(1, used, _BATCH):
            ht.rehash(self._arrays, kind == _LEAVES, start, min(start + _BATCH, used))
            self.pause()

    def collect(self, keep_results: bool = True, ids: Array = _NO_IDS) -> None:
        """Drop all that the root, the step in hand and `ids` do not reach, and renumber `ids`."""
        self._frames[: self._state[ht.LEVEL]] = 0  # Finished frames hold stale ids.
        frames = self._frames.view(np.int32)[:, : hk.IDS]
        roots = np.concatenate(([self._root], frames[frames != 0], ids))
        marks = np.zeros(int(self._state[_NODES] + self._state[_LEAVES]), np.int32)
        stack = np.concatenate((roots, np.zeros(ht.NODE_COLUMNS * len(self._frames), np.int64)))
        depth, columns = len(roots), ht.ID_COLUMNS if keep_results else ht.QUARTER_COLUMNS
        while depth := ht.mark(self._rows[_NODES], marks, stack, depth, columns):
            self.pause()
        ht.compact(self._rows[_NODES], self._rows[_LEAVES], self._state, marks)
        self._root, frames[:], ids[:] = int(marks[self._root]), marks[frames], marks[ids]
        for kind in (_NODES, _LEAVES):
            self._rehash(kind)
        self.collections += 1


_lock = threading.Lock()
_idle: list[Store] = []  # At most one, kept so that the next step reuses what this one learnt.
_busy: list[Store] = []


def _bytes_in_use(asker: Store) -> int:
    """Return the memory of all stores in use, after dropping the idle one."""
    with _lock:
        _idle.clear()
        return sum(store.nbytes for store in {asker, *_busy})


def forget() -> None:
    """Free the idle store."""
    with _lock:
        _idle.clear()


@contextmanager
def borrowed(rule: Rule) -> Iterator[Store]:
    """Yield the idle store, or a new one. A store whose work was interrupted is not kept."""
    with _lock:
        store = _idle.pop() if _idle else Store(rule)
        if (store.rule, store.limit_bytes) != (rule, memory.limit_bytes()):
            store = Store(rule)
        _busy.append(store)
    try:
        yield store
    finally:
        with _lock:
            _busy.remove(store)
    with _lock:
        _idle[:] = [store]
