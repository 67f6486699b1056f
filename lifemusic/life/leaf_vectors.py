"""Vector instructions for HashLife's kernel: stepping, hashing and comparing leaves."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from lifemusic.life import vectors
from lifemusic.life.vectors import I32, I64, Bits, Memory, Row, added, shifted, words

_LEAF = ir.VectorType(I32, 32)
# These are small enough that `leaf_sum` cannot overflow.
_KEYS = [pow(0x9E3779B97F4A7C15, n + 1, 2**26 - 5) | 1 for n in range(32)]


def _step(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    leaves, lanes = Memory(context, builder, signature.args[0], args[0], 32), vectors.lane_count()
    bands = 64 // lanes
    sw, se, nw, ne = (leaves.load(n, 0, _LEAF) for n in cgutils.unpack_tuple(builder, args[1]))
    square = cgutils.alloca_once(builder, ir.VectorType(I64, lanes), bands)
    slots = [builder.gep(square, [I64(i)]) for i in range(bands)]
    for i, slot in enumerate(slots):
        west, east = (s.rows(range(i, 64, bands), n) for s, n in ((sw, nw), (se, ne)))
        halves = west.rows([side * lanes + lane for lane in range(lanes) for side in (0, 1)], east)
        builder.store(builder.bitcast(halves.value, ir.VectorType(I64, lanes)), slot)

    def band_at(i: int) -> Row:
        alive = Bits(builder, builder.load(slots[i]))
        return alive, alive << 1, alive >> 1

    with cgutils.for_range(builder, args[3]):
        cells, last = band_at(0), added(*band_at(-1))
        first = sums = added(*cells)
        below = shifted(last, last, lanes - 1)
        for i, slot in enumerate(slots):
            coming = band_at(i + 1) if i + 1 < bands else cells
            above = added(*coming) if i + 1 < bands else shifted(first, first, 1)
            if len(args) > 4:
                after = vectors.next_by_rule(cells, below, above, Bits(builder, args[4]))
            else:
                three = (below, sums, above) if i % 2 else (sums, above, below)
                after = vectors.next_by_conway(cells[0], *three)
            builder.store(after.value, slot)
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
    return types.void(leaves, words(4), types.int64, types.int64), _step


@intrinsic
def step_any_leaves(
    _: Any, leaves: Any, four: Any, target: Any, generations: Any, rule: Any
) -> Any:
    """Do what `step_conway_leaves` does, under any rule."""
    signature = types.void(leaves, words(4), types.int64, types.int64, types.int64)
    return signature, vectors.or_stepper(_step, 1)


@intrinsic
def leaf_sum(_: Any, leaves: Any, leaf: Any) -> Any:
    """Return the sum of a leaf's rows, each times a key of its own. Only the empty leaf gives 0."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        rows = Memory(context, builder, signature.args[0], args[0], 32).load(args[1], 0, _LEAF)
        wide = ir.VectorType(I64, 32)
        keys = Bits(builder, wide(_KEYS))
        return Bits(builder, builder.zext(rows.value, wide)).apply("mul", keys).merged("add")

    return types.int64(leaves, types.int64), emit


@intrinsic
def leaves_differ(_: Any, leaves: Any, one: Any, other: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        memory = Memory(context, builder, signature.args[0], args[0], 32)
        return (memory.load(args[1], 0, _LEAF) ^ memory.load(args[2], 0, _LEAF)).merged()

    return types.uint32(leaves, types.int64, types.int64), emit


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


@intrinsic
def copy_leaf(_: Any, leaves: Any, source: Any, target: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        memory = Memory(context, builder, signature.args[0], args[0], 32)
        memory.store(args[2], 0, memory.load(args[1], 0, _LEAF))
        return context.get_dummy_value()

    return types.void(leaves, types.int64, types.int64), emit
