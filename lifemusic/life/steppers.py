"""Compiles an isotropic rule to machine code of its own, which the kernels call by its address.

Its two functions do what `step_any_tile` and `step_any_leaves` do, and take their arguments. A
circuit costs several times what Conway's adders do, so in leaves it pays to skip rows that cannot
change. The circuit stands in a loop and is not written out for each band, to compile quickly.

The code lives for as long as a `Rule` that has used it, and a few recent rules are kept besides.
Nothing of it is written to disk. Any thread may ask for it.
"""

import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import Any
from weakref import WeakValueDictionary

import numba  # noqa: F401  `runtime/jit.py` says why this comes first.
import numpy as np
from llvmlite import binding, ir
from numba.core import cgutils

from lifemusic.life import circuit as circuits
from lifemusic.life.circuit import ALWAYS, INPUTS, Circuit
from lifemusic.life.vectors import Bits, Row, lane_count, with_sides
from lifemusic.runtime import jit
from lifemusic.runtime.native import I32, I64

# Each of a circuit's inputs, as a row from -1 to 1, and as the cell's own column, west or east.
_PLACES = ((1, 0), (1, 2), (0, 2), (-1, 2), (-1, 0), (-1, 1), (0, 1), (1, 1), (0, 0))
_KEPT_RULES = 32


class Steppers:
    """The machine code of one rule. `code` is the number that `vectors.py` calls it by."""

    def __init__(self, births: int, survivals: int) -> None:
        triple, processor, features = jit.CONTEXT.codegen().magic_tuple()
        circuit, source = circuits.of_rule(births, survivals), ir.Module()
        _step_tile(_Function(source, "step_tile", 16), circuit)
        _step_leaves(_Function(source, "step_leaves", 8), circuit)
        target = binding.Target.from_triple(triple)

        def machine() -> Any:
            return target.create_target_machine(processor, features, jit=True)

        # An engine keeps all that it has compiled with, so it is given only the finished code.
        with (
            binding.create_context() as scratch,
            machine() as compiler,
            binding.parse_assembly(str(source), scratch) as module,
        ):
            module.triple, module.data_layout = triple, str(compiler.target_data)
            compiled = compiler.emit_object(module)
        self._engine = binding.create_mcjit_compiler(binding.parse_assembly(""), machine())
        self._engine.add_object_file(binding.ObjectFileRef.from_data(compiled))
        self._engine.finalize_object()
        addresses = map(self._engine.get_function_address, ("step_tile", "step_leaves"))
        self._table = np.array(list(addresses), np.uint64)
        self.code = -self._table.ctypes.data


_lock = threading.Lock()
_in_use: WeakValueDictionary[tuple[int, int], Steppers] = WeakValueDictionary()


@lru_cache(_KEPT_RULES)
def of_rule(births: int, survivals: int) -> Steppers:
    """Return a rule's machine code. Threads that ask at once get the same object."""
    with _lock:
        steppers = _in_use.get((births, survivals)) or Steppers(births, survivals)
        _in_use[births, survivals] = steppers
        return steppers


class _Function:
    """A builder of an LLVM function whose arguments, addresses included, are all words."""

    def __init__(self, module: Any, name: str, arguments: int) -> None:
        function = ir.Function(module, ir.FunctionType(ir.VoidType(), [I64] * arguments), name)
        function.attributes.add("nounwind")
        self.builder = ir.IRBuilder(function.append_basic_block())
        self.arguments = [Bits(self.builder, each) for each in function.args]
        self.lanes, self.band = lane_count(), ir.VectorType(I64, lane_count())

    def constant(self, value: int | None, kind: Any = I64) -> Bits:
        return Bits(self.builder, kind(value))

    def scratch(self, words: int) -> Bits:
        memory = self.builder.alloca(ir.ArrayType(I64, words))
        memory.align = 64
        return Bits(self.builder, self.builder.ptrtoint(memory, I64))

    def load(self, address: Bits, kind: Any) -> Bits:
        pointer = self.builder.inttoptr(address.value, kind.as_pointer())
        return Bits(self.builder, self.builder.load(pointer, align=4))

    def store(self, address: Bits, bits: Bits) -> None:
        pointer = self.builder.inttoptr(address.value, bits.value.type.as_pointer())
        self.builder.store(bits.value, pointer, align=4)

    def cast(self, how: str, bits: Bits, kind: Any) -> Bits:
        return Bits(self.builder, getattr(self.builder, how)(bits.value, kind))

    def is_set(self, word: Bits) -> Any:
        return self.builder.icmp_unsigned("!=", word.value, word.value.type(None))

    def rows_set(self, band: Bits) -> Bits:
        """Return a bit for each row of a band that is not empty."""
        flags = self.builder.bitcast(self.is_set(band), ir.IntType(self.lanes))
        return Bits(self.builder, self.builder.zext(flags, I64))

    @contextmanager
    def bands(self) -> Iterator[Bits]:
        """Loop over the first word of each band."""
        with cgutils.for_range(self.builder, I64(64 // self.lanes)) as loop:
            yield Bits(self.builder, loop.index).apply("mul", self.lanes)

    @contextmanager
    def carrying(self, *first: Bits) -> Iterator[list[Bits]]:
        """Loop while the first of some values is not 0. The body replaces them in the list."""
        builder, before = self.builder, self.builder.block
        test, body, after = (builder.append_basic_block() for _ in range(3))
        builder.branch(test)
        builder.position_at_end(test)
        joins = [builder.phi(each.value.type) for each in first]
        values = [Bits(builder, each) for each in joins]
        builder.cbranch(self.is_set(values[0]), body, after)
        builder.position_at_end(body)
        yield values
        for join, start, later in zip(joins, first, values, strict=True):
            join.add_incoming(start.value, before)
            join.add_incoming(later.value, builder.block)
        builder.branch(test)
        builder.position_at_end(after)
        values[:] = [Bits(builder, each) for each in joins]

    def lowest(self, word: Bits) -> Bits:
        return Bits(self.builder, self.builder.cttz(word.value, ir.IntType(1)(1)))


def _at(address: Bits, words: Bits | int) -> Bits:
    return address.apply("add", words << 3)


def _next(circuit: Circuit, rows: Mapping[int, Sequence[Bits]]) -> Bits:
    """Emit a band's next generation. `rows` has the bands a row below, level and a row above, each
    as cells and their west and east neighbours.
    """
    cells = zip(INPUTS, _PLACES, strict=True)
    signals = {0: rows[0][0] & 0} | {each: rows[row][column] for each, (row, column) in cells}
    for output, operation, left, right in circuit.gates:
        a, b = signals[left], signals[right]
        signals[output] = a & ~b if operation == "and_not" else a.apply(operation, b)
    result = circuit.result
    return signals[result] if result in signals else ~signals[result ^ ALWAYS]


def _step_tile(f: _Function, circuit: Circuit) -> None:
    """Emit the stepper of a tile with interleaved rows. The cells and their west and east
    neighbours are first laid out as three planes, each with one band more below and above.
    """
    old, new, *near, last_x, last_y, west_last_x, south_last_y, _ = f.arguments
    lanes, bands = f.lanes, 64 // f.lanes
    planes = [_at(f.scratch(64 + 2 * lanes), lanes) for _ in range(3)]
    tiles = [_at(old, tile << 6) for tile in near]

    def word_of(row: Bits) -> Bits:
        return (row & bands - 1).apply("mul", lanes) | row.apply("udiv", bands)

    def across(three: Sequence[Bits], word: Bits | int, kind: Any) -> Row:
        return with_sides((f.load(_at(tile, word), kind) for tile in three), last_x, west_last_x)

    for start in range(0, 64, lanes):
        for plane, bits in zip(planes, across(tiles[3:6], start, f.band), strict=True):
            f.store(_at(plane, start), bits)
    south, north = across(tiles[:3], word_of(south_last_y), I64), across(tiles[6:], 0, I64)
    with f.builder.if_then(f.is_set(last_y ^ 63), likely=False):
        for plane, bits in zip(planes, north, strict=True):
            f.store(_at(plane, word_of(last_y.apply("add", 1))), bits)
    for plane, below, above in zip(planes, south, north, strict=True):
        first, last = f.load(plane, f.band), f.load(_at(plane, 64 - lanes), f.band)
        f.store(_at(plane, -lanes), last.rows([lanes, *range(lanes - 1)], below))
        f.store(_at(plane, 64), first.rows(range(1, lanes + 1), above))

    new, columns = _at(new, near[4] << 6), f.constant(-1) >> (last_x ^ 63)
    with f.bands() as word:
        rows = {
            step: [f.load(_at(_at(plane, word), step * lanes), f.band) for plane in planes]
            for step in (-1, 0, 1)
        }
        f.store(_at(new, word), _next(circuit, rows) & columns)
    with f.carrying(last_y ^ 63) as beyond_seam:
        f.store(_at(new, word_of(beyond_seam[0].apply("add", last_y))), f.constant(0))
        beyond_seam[0] = beyond_seam[0].apply("sub", 1)
    f.builder.ret_void()


def _step_leaves(f: _Function, circuit: Circuit) -> None:
    """Emit the stepper of four leaves.

    Two squares take the even and the odd generations, so a step overwrites the state of two
    generations ago. A row needs no step if it and those beside it are as they were then. Nor does
    whatever is too far out to reach the centre in the generations that are left.
    """
    leaves, *four, target, generations, _ = f.arguments
    even, odd = (_at(f.scratch(80), 8) for _ in range(2))
    half, lanes = ir.VectorType(I32, f.lanes), f.lanes
    empty, live = f.constant(None, f.band), f.constant(0)

    def leaf_rows(leaf: Bits, row: int) -> Bits:
        return _at(leaves, leaf << 4).apply("add", 4 * row)

    for row in range(0, 64, lanes):
        sides = four[2:] if row >= 32 else four[:2]
        west, east = (f.cast("zext", f.load(leaf_rows(n, row % 32), half), f.band) for n in sides)
        f.store(_at(even, row), cells := west | east << 32)
        f.store(_at(odd, row), empty)
        live |= f.rows_set(cells) << row
    for square in (even, odd):
        f.store(_at(square, 64), empty)

    # Before the start, all is taken to have been empty. That accounts for the odd square, but not
    # for the even one, so its live rows are stepped in the second generation too.
    with f.carrying(generations, even, odd, live, live, f.constant(0)) as outer:
        left, old, new, changed, due_next, due = outer
        margin = f.constant(17).apply("sub", left)
        reach = f.constant(-1) << margin & f.constant(-1) >> margin
        due = (due | changed | changed << 1 | changed >> 1) & reach
        with f.carrying(due, f.constant(0)) as inner:
            first = f.lowest(inner[0])
            cells_by_step = {s: f.load(_at(_at(old, first), s), f.band) for s in (-1, 0, 1)}
            after = _next(circuit, {s: (c, c << 1, c >> 1) for s, c in cells_by_step.items()})
            difference = (after ^ f.load(_at(new, first), f.band)) & reach
            f.store(_at(new, first), after)
            inner[0] &= f.constant(-1 << lanes) << first
            inner[1] |= f.rows_set(difference) << first
        outer[:] = left.apply("sub", 1), new, old, inner[1], f.constant(0), due_next

    for row in range(0, 32, lanes):
        centre = f.load(_at(outer[1], row + 16), f.band) >> 16
        f.store(leaf_rows(target, row), f.cast("trunc", centre, half))
    f.builder.ret_void()
