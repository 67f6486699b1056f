"""Life on 64×64 cells at once, as vector instructions for both engines' kernels.

A square is 64 rows of 64 bits. It is worked through in bands of as many rows as fit in a register,
in an order that keeps few values alive, and LLVM turns that into AVX-512, AVX2 or NEON. The
functions here run at compile time: each operator on `Bits` emits an instruction.

Neighbours are counted with adders, one bit of the count at a time, for all cells in parallel.
An isotropic rule has functions of its own, made in `steppers.py`, which are called from here.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

I32, I64 = ir.IntType(32), ir.IntType(64)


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
        numbers = self.value.type(list(range(self.value.type.count)))
        kept = self.builder.icmp_signed("<", numbers, self._like(first))
        return Bits(self.builder, self.builder.select(kept, self.value, self._like(other)))

    def merged(self) -> Any:
        """Return the OR of all rows."""
        bits, count = self, self.value.type.count
        while count := count // 2:
            bits = bits.rows(range(count)) | bits.rows(range(count, 2 * count))
        return self.builder.extract_element(bits.value, I32(0))


Sum = tuple[Bits, Bits]  # The ones and twos of a count from 0 to 3.
Row = tuple[Bits, Bits, Bits]  # Cells, their west neighbours and their east ones.


def _shifted(low: Sum, high: Sum, start: int) -> Sum:
    """Return the band that starts at a row of one band and goes on into the next."""
    rows = range(start, start + low[0].value.type.count)
    return low[0].rows(rows, high[0]), low[1].rows(rows, high[1])


def _add(a: Bits, b: Bits, c: Bits) -> Sum:
    return a ^ (b ^ c), (b & c) | (a & (b ^ c))


def _either(choice: Bits, clear: Bits, set_: Bits) -> Bits:
    return (choice & set_) | (~choice & clear)


def _next(alive: Bits, west: Bits, east: Bits, below: Sum, above: Sum, rule: Bits | None) -> Bits:
    """Return the next generation under `rule`, a `Rule.code`. None is Conway's, the fast case."""
    ones, carry = _add(west ^ east, below[0], above[0])
    twos, fours = _add(west & east, below[1], above[1])
    if rule is None:
        return (ones | alive) & (twos ^ carry) & ~fours
    masks = [(rule << (63 - bit)).apply("ashr", 63) for bit in range(18)]
    fates = [_either(alive, masks[count], masks[count + 9]) for count in range(9)]
    eight = fates.pop()
    for digit in (ones, twos ^ carry, fours ^ (twos & carry)):
        fates = [_either(digit, *fates[i : i + 2]) for i in range(0, len(fates), 2)]
    return _either(fours & twos & carry, fates[0], eight)


def lanes_of(context: Any) -> int:
    """Return how many rows make a band on the processor that is being compiled for."""
    return 8 if "+avx512f" in context.codegen().magic_tuple()[2] else 4


class _Memory:
    """Loads and stores parts of the rows of a two-dimensional array that a kernel was given."""

    def __init__(self, context: Any, builder: Any, kind: Any, array: Any, width: int) -> None:
        self.builder, self.width = builder, width
        self.data = context.make_array(kind)(context, builder, array).data

    def _address(self, index: Any, column: Any) -> Any:
        offset = self.builder.add(self.builder.mul(index, I64(self.width)), column)
        return self.builder.gep(self.data, [offset])

    def word(self, index: Any, column: Any) -> Bits:
        return Bits(self.builder, self.builder.load(self._address(index, column)))

    def load(self, index: Any, column: int, kind: Any) -> Bits:
        address = self.builder.bitcast(self._address(index, I64(column)), kind.as_pointer())
        return Bits(self.builder, self.builder.load(address, align=4))

    def store(self, index: Any, column: int, bits: Bits) -> None:
        address = self._address(index, I64(column))
        self.builder.store(
            bits.value, self.builder.bitcast(address, bits.value.type.as_pointer()), align=4
        )


def _or_stepper(emit: Callable[..., Any], which: int) -> Callable[..., Any]:
    """Wrap an intrinsic, so that a negative rule calls that rule's own function in its place.

    Such a rule is minus the address of a table of functions. Each takes the intrinsic's
    arguments as words: a tuple is spread out, and an array is the address of its data.
    """

    def either(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        rule, words = args[4], []
        for kind, value in zip(signature.args, args, strict=True):
            if isinstance(kind, types.Array):
                data = context.make_array(kind)(context, builder, value).data
                words.append(builder.ptrtoint(data, I64))
            elif isinstance(kind, types.UniTuple):
                words += cgutils.unpack_tuple(builder, value)
            else:
                words.append(value)
        function = ir.FunctionType(I64, [I64] * len(words)).as_pointer()
        result = cgutils.alloca_once(builder, I64)
        is_own = builder.icmp_signed("<", rule, I64(0))
        with builder.if_else(is_own, likely=False) as (own, life_like):
            with own:
                table = builder.inttoptr(builder.neg(rule), I64.as_pointer())
                address = builder.load(builder.gep(table, [I64(which)]))
                builder.store(builder.call(builder.inttoptr(address, function), words), result)
            with life_like:
                value = emit(context, builder, signature, args)
                if signature.return_type != types.void:
                    builder.store(value, result)
        return value if signature.return_type == types.void else builder.load(result)

    return either


def _words(count: int) -> Any:
    return types.UniTuple(types.int64, count)


def _step_tile(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    old, new = (_Memory(context, builder, signature.args[i], args[i], 64) for i in (0, 1))
    near, lanes = cgutils.unpack_tuple(builder, args[2]), lanes_of(context)
    band, plain = ir.VectorType(I64, lanes), len(args) == 3
    edges = [I64(63)] * 4 if plain else cgutils.unpack_tuple(builder, args[3])
    last_x, last_y, west_last_x, south_last_y = (Bits(builder, each) for each in edges)

    def across(west: Bits, middle: Bits, east: Bits) -> Row:
        return middle, middle << 1 | west >> west_last_x, middle >> 1 | (east & 1) << last_x

    def band_at(row: int) -> Row:
        return across(*(old.load(tile, row, band) for tile in near[3:6]))

    def edge(tiles: list[Any], row: Any) -> Sum:
        ones, twos = _add(*across(*(old.word(tile, row) for tile in tiles)))
        return changed | ones, changed | twos  # Nothing has changed yet, so this only widens them.

    changed = Bits(builder, band(None))
    lower, north = edge(near[:3], south_last_y.value), edge(near[6:], I64(0))
    cells = band_at(0)
    sums = _add(*cells)
    for row in range(0, 64, lanes):
        coming = band_at(row + lanes) if row + lanes < 64 else cells
        upper = _add(*coming) if row + lanes < 64 else north
        below = _shifted(lower, sums, lanes - 1)
        above = _shifted(sums, upper, 1)
        if plain:
            after = _next(*cells, below, above, None)
        else:
            top = last_y.apply("sub", row)
            above = above[0].from_row(top, north[0]), above[1].from_row(top, north[1])
            after = _next(*cells, below, above, Bits(builder, args[4]))
            after &= Bits(builder, I64(-1)) >> (last_x ^ 63)
            held = _Memory(context, builder, signature.args[5], args[5], 64)
            after = after.from_row(top.apply("add", 1), 0) | held.load(args[6], row, band)
        changed |= after ^ new.load(near[4], row, band)
        new.store(near[4], row, after)
        lower, cells, sums = sums, coming, upper
    return changed.merged()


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
    signature = types.uint64(old, new, _words(9), _words(4), types.int64, held, types.int64)
    return signature, _or_stepper(_step_tile, 0)


def _step_leaves(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    """Here the rows are dealt out like cards: row r is in band r % bands, at lane r // bands.

    A row's neighbours are then whole other bands, and a generation needs few shuffles.
    """
    leaves, lanes = _Memory(context, builder, signature.args[0], args[0], 32), lanes_of(context)
    bands, leaf = 64 // lanes, ir.VectorType(I32, 32)
    sw, se, nw, ne = (leaves.load(n, 0, leaf) for n in cgutils.unpack_tuple(builder, args[1]))
    square = cgutils.alloca_once(builder, ir.VectorType(I64, lanes), bands)
    slots = [builder.gep(square, [I64(i)]) for i in range(bands)]
    for i, slot in enumerate(slots):
        west, east = (s.rows(range(i, 64, bands), n) for s, n in ((sw, nw), (se, ne)))
        halves = west.rows(
            [side * lanes + worker for worker in range(lanes) for side in (0, 1)], east
        )
        builder.store(builder.bitcast(halves.value, ir.VectorType(I64, lanes)), slot)

    def band_at(i: int) -> Row:
        alive = Bits(builder, builder.load(slots[i]))
        return alive, alive << 1, alive >> 1

    rule = Bits(builder, args[4]) if len(args) > 4 else None
    with cgutils.for_range(builder, args[3]):
        cells, last = band_at(0), _add(*band_at(-1))
        first = sums = _add(*cells)
        below = _shifted(last, last, lanes - 1)
        for i, slot in enumerate(slots):
            coming = band_at(i + 1) if i + 1 < bands else cells
            above = _add(*coming) if i + 1 < bands else _shifted(first, first, 1)
            builder.store(_next(*cells, below, above, rule).value, slot)
            below, cells, sums = sums, coming, above

    middle = range(lanes // 4, 3 * lanes // 4)
    parts = [(band_at(i)[0] >> 16).rows(middle) for i in range(bands)]
    parts = [Bits(builder, builder.trunc(p.value, ir.VectorType(I32, len(middle)))) for p in parts]
    while len(parts) > 1:
        order = range(2 * parts[0].value.type.count)
        parts = [one.rows(order, other) for one, other in zip(parts[::2], parts[1::2], strict=True)]
    leaves.store(
        args[2], 0, parts[0].rows([r % bands * len(middle) + r // bands for r in range(32)])
    )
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
    signature = types.void(leaves, _words(4), types.int64, types.int64, types.int64)
    return signature, _or_stepper(_step_leaves, 1)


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
