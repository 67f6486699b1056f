"""Vector instructions for HashLife's kernel: stepping, hashing and comparing leaves."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from lifemusic.life import vectors
from lifemusic.life.vectors import Bits, Memory, Row, added, shifted
from lifemusic.runtime.native import I32, I64, call_named, intrinsic

_LEAF = ir.VectorType(I32, 32)
# These are small enough that `leaf_sum` cannot overflow.
_KEYS = [pow(0x9E3779B97F4A7C15, n + 1, 2**26 - 5) | 1 for n in range(32)]


def _step(builder: Any, data: Any, four: Any, target: Any, generations: Any, rule: Any) -> None:
    leaves, lanes = Memory(builder, data, 32), vectors.lane_count()
    bands = 64 // lanes
    sw, se, nw, ne = (leaves.load(n, 0, _LEAF) for n in four)
    square = cgutils.alloca_once(builder, ir.VectorType(I64, lanes), bands)
    slots = [builder.gep(square, [I64(i)]) for i in range(bands)]
    for i, slot in enumerate(slots):
        west, east = (s.rows(range(i, 64, bands), n) for s, n in ((sw, nw), (se, ne)))
        halves = west.rows([side * lanes + lane for lane in range(lanes) for side in (0, 1)], east)
        builder.store(builder.bitcast(halves.value, ir.VectorType(I64, lanes)), slot)

    def band_at(i: int) -> Row:
        alive = Bits(builder, builder.load(slots[i]))
        return alive, alive << 1, alive >> 1

    with cgutils.for_range(builder, generations):
        cells, last = band_at(0), added(*band_at(-1))
        first = sums = added(*cells)
        below = shifted(last, last, lanes - 1)
        for i, slot in enumerate(slots):
            coming = band_at(i + 1) if i + 1 < bands else cells
            above = added(*coming) if i + 1 < bands else shifted(first, first, 1)
            if rule is not None:
                after = vectors.next_by_rule(cells, below, above, Bits(builder, rule))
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
        target, 0, parts[0].rows([r % bands * len(middle) + r // bands for r in range(32)])
    )


@intrinsic()
def step_conway_leaves(builder: Any, leaves: Any, four: Any, target: Any, generations: Any) -> None:
    """Store in leaf `target` the centre of four leaves, up to 16 generations later."""
    _step(builder, leaves, four, target, generations, None)


step_any_leaves = intrinsic()(vectors.or_stepper(1)(_step))
"""Does what `step_conway_leaves` does, under any rule."""


@intrinsic(types.int64)
def leaf_sum(builder: Any, leaves: Any, leaf: Any) -> Any:
    """Return the sum of a leaf's rows, each times a key of its own. Only the empty leaf gives 0."""
    rows, wide = Memory(builder, leaves, 32).load(leaf, 0, _LEAF), ir.VectorType(I64, 32)
    keys = Bits(builder, wide(_KEYS))
    return Bits(builder, builder.zext(rows.value, wide)).apply("mul", keys).merged("add")


@intrinsic(types.uint32)
def leaves_differ(builder: Any, leaves: Any, one: Any, other: Any) -> Any:
    memory = Memory(builder, leaves, 32)
    return (memory.load(one, 0, _LEAF) ^ memory.load(other, 0, _LEAF)).merged()


@intrinsic()
def prefetch(builder: Any, array: Any, offset: Any) -> None:
    """Start fetching the element at a flat offset, so that several cache misses overlap."""
    address = builder.bitcast(builder.gep(array, [offset]), cgutils.voidptr_t)
    call_named(builder, "llvm.prefetch.p0", ir.VoidType(), address, I32(0), I32(3), I32(1))


@intrinsic()
def copy_leaf(builder: Any, leaves: Any, source: Any, target: Any) -> None:
    memory = Memory(builder, leaves, 32)
    memory.store(target, 0, memory.load(source, 0, _LEAF))
