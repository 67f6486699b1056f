"""Life on 64×64 cells at once, as vector instructions for both engines' kernels.

A square is 64 rows of 64 bits, held as one LLVM vector. LLVM splits that into whatever registers
the processor has, so the same code runs on AVX-512, AVX2 and NEON. The functions here run at
compile time: each operator on `Bits` emits an instruction.

Neighbours are counted with adders, one bit of the count at a time, for all cells in parallel.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

I32, I64 = ir.IntType(32), ir.IntType(64)
SQUARE = ir.VectorType(I64, 64)
LEAF = ir.VectorType(I32, 32)


@dataclass
class Bits:
    """A word, or a vector of words, in the function being compiled."""

    builder: Any
    value: Any

    def apply(self, operation: str, other: "Bits | int") -> "Bits":
        return Bits(self.builder, getattr(self.builder, operation)(self.value, self._like(other)))

    def _like(self, other: "Bits | int") -> Any:
        """Return `other` with this type, repeating a single word in every row."""
        kind = self.value.type
        if isinstance(other, int):
            return kind([other] * kind.count if isinstance(kind, ir.VectorType) else other)
        if other.value.type == kind:
            return other.value
        first = self.builder.insert_element(kind(None), other.value, I32(0))
        return Bits(self.builder, first).rows([0] * kind.count).value

    def __and__(self, other: "Bits | int") -> "Bits":
        return self.apply("and_", other)

    def __or__(self, other: "Bits | int") -> "Bits":
        return self.apply("or_", other)

    def __xor__(self, other: "Bits | int") -> "Bits":
        return self.apply("xor", other)

    def __lshift__(self, other: "Bits | int") -> "Bits":
        return self.apply("shl", other)

    def __rshift__(self, other: "Bits | int") -> "Bits":
        return self.apply("lshr", other)

    def __invert__(self) -> "Bits":
        return self ^ -1

    def rows(self, order: Iterable[int], more: "Bits | None" = None) -> "Bits":
        """Pick rows by number. Those of `more` are numbered after these."""
        picks = list(order)
        mask = ir.VectorType(I32, len(picks))(picks)
        second = self._like(more) if more else self.value
        return Bits(self.builder, self.builder.shuffle_vector(self.value, second, mask))

    def from_row(self, first: "Bits", other: "Bits | int") -> "Bits":
        """Take `other` in place of the rows from number `first` on."""
        kept = self.builder.icmp_signed("<", SQUARE(list(range(64))), self._like(first))
        return Bits(self.builder, self.builder.select(kept, self.value, self._like(other)))

    def merged(self) -> Any:
        """Return the OR of all rows."""
        bits, count = self, self.value.type.count
        while count := count // 2:
            bits = bits.rows(range(count)) | bits.rows(range(count, 2 * count))
        return self.builder.extract_element(bits.value, I32(0))


Sum = tuple[Bits, Bits]  # The ones and twos of a count from 0 to 3.


def _add(a: Bits, b: Bits, c: Bits) -> Sum:
    return a ^ b ^ c, (a & b) | (c & (a | b))


def _either(choice: Bits, clear: Bits, set_: Bits) -> Bits:
    return (choice & set_) | (~choice & clear)


def _next(alive: Bits, west: Bits, east: Bits, below: Sum, above: Sum, rule: Bits | None) -> Bits:
    """Return the next generation under `rule`, a `Rule.code`. None is Conway's, the fast case."""
    ones, carry = _add(below[0], above[0], west ^ east)
    twos, fours = _add(below[1], above[1], west & east)
    if rule is None:
        return (ones | alive) & (twos ^ carry) & ~fours
    masks = [(rule << (63 - bit)).apply("ashr", 63) for bit in range(18)]
    fates = [_either(alive, masks[count], masks[count + 9]) for count in range(9)]
    eight = fates.pop()
    for digit in (ones, twos ^ carry, fours ^ (twos & carry)):
        fates = [_either(digit, *fates[i : i + 2]) for i in range(0, len(fates), 2)]
    return _either(fours & twos & carry, fates[0], eight)


class _Memory:
    """Loads and stores whole rows of a two-dimensional array that a kernel was given."""

    def __init__(self, context: Any, builder: Any, kind: Any, array: Any, row: Any) -> None:
        self.builder, self.row_type = builder, row
        self.data = context.make_array(kind)(context, builder, array).data

    def _address(self, index: Any) -> Any:
        start = self.builder.gep(self.data, [self.builder.mul(index, I64(self.row_type.count))])
        return self.builder.bitcast(start, self.row_type.as_pointer())

    def load(self, index: Any) -> Bits:
        return Bits(self.builder, self.builder.load(self._address(index), align=4))

    def word(self, index: Any, column: Any) -> Bits:
        offset = self.builder.add(self.builder.mul(index, I64(self.row_type.count)), column)
        return Bits(self.builder, self.builder.load(self.builder.gep(self.data, [offset])))

    def store(self, index: Any, bits: Bits) -> None:
        self.builder.store(bits.value, self._address(index), align=4)


def _words(count: int) -> Any:
    return types.UniTuple(types.int64, count)


def _step_tile(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    old, new = (_Memory(context, builder, signature.args[i], args[i], SQUARE) for i in (0, 1))
    near = cgutils.unpack_tuple(builder, args[2])
    plain = len(args) == 3
    edges = [I64(63)] * 4 if plain else cgutils.unpack_tuple(builder, args[3])
    last_x, last_y, west_last_x, south_last_y = (Bits(builder, each) for each in edges)

    def across(load: Callable[[Any], Bits], tiles: list[Any]) -> tuple[Bits, Bits, Bits]:
        west, middle, east = map(load, tiles)
        return middle, middle << 1 | west >> west_last_x, middle >> 1 | (east & 1) << last_x

    centre = across(old.load, near[3:6])
    south = _add(*across(lambda tile: old.word(tile, south_last_y.value), near[:3]))
    north = _add(*across(lambda tile: old.word(tile, I64(0)), near[6:]))
    sums = _add(*centre)
    below = [each.rows([127, *range(63)], edge) for each, edge in zip(sums, south, strict=True)]
    above = [each.rows(range(1, 65), edge) for each, edge in zip(sums, north, strict=True)]
    if plain:
        after = _next(*centre, (below[0], below[1]), (above[0], above[1]), None)
    else:
        top = above[0].from_row(last_y, north[0]), above[1].from_row(last_y, north[1])
        after = _next(*centre, (below[0], below[1]), top, Bits(builder, args[4]))
        inside = Bits(builder, I64(-1)) >> (last_x ^ 63)
        after = (after & inside).from_row(last_y.apply("add", 1), 0)
        after |= _Memory(context, builder, signature.args[5], args[5], SQUARE).load(args[6])
    changed = (after ^ new.load(near[4])).merged()
    new.store(near[4], after)
    return changed


@intrinsic
def step_conway_tile(_: Any, old: Any, new: Any, near: Any) -> Any:
    """Step the middle one of the 3×3 tiles `near`, listed from the south-west, into `new`.

    Returns the columns in which it differs from what `new` held.
    """
    return types.uint64(old, new, _words(9)), _step_tile


@intrinsic
def step_any_tile(
    _: Any, old: Any, new: Any, near: Any, edges: Any, rule: Any, held: Any, held_row: Any
) -> Any:
    """Do the same under any rule, with held cells, and for the cut tiles at a torus's seam.

    `edges` is this tile's last column and row, its west neighbour's last column, and its south
    neighbour's last row.
    """
    return types.uint64(old, new, _words(9), _words(4), types.int64, held, types.int64), _step_tile


# Row r of a square sits in lane r // 8 of register r % 8. A row's neighbours are then whole other
# registers, and a generation needs few shuffles. This order is its own inverse.
_DEALT = [row % 8 * 8 + row // 8 for row in range(64)]
_BELOW, _ABOVE = ([_DEALT[(row + side) % 64] for row in _DEALT] for side in (-1, 1))


def _step_leaves(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    leaves = _Memory(context, builder, signature.args[0], args[0], LEAF)
    sw, se, nw, ne = map(leaves.load, cgutils.unpack_tuple(builder, args[1]))
    west, east = (
        Bits(builder, builder.zext(south.rows(_DEALT, north).value, SQUARE))
        for south, north in ((sw, nw), (se, ne))
    )
    square = cgutils.alloca_once_value(builder, (west | east << 32).value)
    rule = Bits(builder, args[4]) if len(args) > 4 else None
    with cgutils.for_range(builder, args[3]):
        alive = Bits(builder, builder.load(square))
        row = alive, alive << 1, alive >> 1
        ones, twos = _add(*row)
        below, above = ((ones.rows(order), twos.rows(order)) for order in (_BELOW, _ABOVE))
        builder.store(_next(*row, below, above, rule).value, square)
    centre = Bits(builder, builder.load(square)).rows(_DEALT[16:48]) >> 16
    leaves.store(args[2], Bits(builder, builder.trunc(centre.value, LEAF)))
    return context.get_dummy_value()


@intrinsic
def step_conway_leaves(_: Any, leaves: Any, four: Any, target: Any, generations: Any) -> Any:
    """Store in leaf `target` the centre of four leaves, up to 16 generations later."""
    return types.void(leaves, _words(4), types.int64, types.int64), _step_leaves


@intrinsic
def step_any_leaves(
    _: Any, leaves: Any, four: Any, target: Any, generations: Any, rule: Any
) -> Any:
    """Do the same under any rule."""
    return types.void(leaves, _words(4), types.int64, types.int64, types.int64), _step_leaves


@intrinsic
def prefetch(_: Any, array: Any, offset: Any) -> Any:
    """Start fetching the element at a flat offset, so that several cache misses overlap."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        data = context.make_array(signature.args[0])(context, builder, args[0]).data
        address = builder.bitcast(builder.gep(data, [args[1]]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, I32, I32, I32])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, I32(0), I32(3), I32(1)])
        return context.get_dummy_value()

    return types.void(array, types.int64), emit
