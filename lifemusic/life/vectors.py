"""Vector instructions for both engines' kernels, and the rules as circuits of them.

A square is 64 rows of 64 bits. It is worked through in bands of as many rows as fit in a register,
and LLVM turns that into AVX-512, AVX2 or NEON. The functions here run at compile time: each
operator on `Bits` emits an instruction.

Neighbours are counted with adders, one bit of the count at a time, for all cells in parallel.
An isotropic rule has functions of its own, made in `steppers.py`, which are called from here.

For speed the rows may be *interleaved*: row r is in band r % bands, at lane r // bands.
The rows above and below a band are then whole other bands, so only two bands need a shuffle.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import wraps
from typing import Any

from llvmlite import ir

from lifemusic.runtime import jit
from lifemusic.runtime.native import I32, I64, call_at, call_named


def _has_avx512() -> bool:
    return "+avx512f" in jit.CONTEXT.codegen().magic_tuple()[2]


def lane_count() -> int:
    """Return how many rows make a band on the processor that is being compiled for."""
    return 8 if _has_avx512() else 4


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

    def merged(self, operation: str = "or_") -> Any:
        """Return all rows as one word."""
        bits, count = self, self.value.type.count
        while count := count // 2:
            bits = bits.rows(range(count)).apply(operation, bits.rows(range(count, 2 * count)))
        return self.builder.extract_element(bits.value, I32(0))


Sum = tuple[Bits, Bits]  # The ones and twos of a count from 0 to 3.
Row = tuple[Bits, Bits, Bits]  # Cells, their west neighbours and their east ones.


def _gate(logic: Callable[[Any, Any, Any], Any], a: Bits, b: Bits, c: Bits) -> Bits:
    """Emit logic of three inputs. AVX-512 has one instruction for it, which LLVM may miss."""
    band = ir.VectorType(I64, 8)
    if a.value.type != band or not _has_avx512():
        return logic(a, b, c)
    values = a.value, b.value, c.value, I32(logic(0xF0, 0xCC, 0xAA) & 0xFF)
    return Bits(a.builder, call_named(a.builder, "llvm.x86.avx512.pternlog.q.512", band, *values))


def shifted(low: Sum, high: Sum, start: int) -> Sum:
    """Return the band that starts at a row of one band and goes on into the next."""
    rows = range(start, start + low[0].value.type.count)
    return low[0].rows(rows, high[0]), low[1].rows(rows, high[1])


def with_sides(three: Iterable[Bits], last_x: Bits, west_last_x: Bits) -> Row:
    """Return the `Row` of the middle one of three tiles that stand side by side.

    At a torus's seam, its last column or its west neighbour's may be less than 63.
    """
    west, middle, east = three
    return middle, middle << 1 | west >> west_last_x, middle >> 1 | (east & 1) << last_x


def added(*three: Bits) -> Sum:
    return (
        _gate(lambda a, b, c: a ^ (b ^ c), *three),
        _gate(lambda a, b, c: b & c | a & (b ^ c), *three),
    )


def next_by_conway(alive: Bits, lower: Sum, upper: Sum, third: Sum) -> Bits:
    """Return the next generation of either row of a pair, given the third row that it touches.

    The nine cells must count 3, or 4 with the middle one alive. This circuit was found by a search
    for the fewest operations. Four gates are the same for both rows, so LLVM does them once.
    """
    ones, carry = lower[0] ^ upper[0], lower[0] & upper[0]
    twos = _gate(lambda a, b, c: a ^ b ^ c, lower[1], upper[1], carry)
    two_to_five = _gate(lambda a, b, c: a ^ b | a ^ c, lower[1], upper[1], carry)
    rounded_up = ones | third[0]
    return _gate(
        lambda a, b, c: a & ~b & c,
        _gate(lambda a, b, c: a & ~b ^ c, rounded_up, twos, two_to_five),
        _gate(lambda a, b, c: a ^ b ^ c, rounded_up, twos, third[1]),
        _gate(lambda a, b, c: a | b ^ c, alive, ones, third[0]),
    )


def _either(choice: Bits, clear: Bits, set_: Bits) -> Bits:
    return (choice & set_) | (~choice & clear)


def next_by_rule(cells: Row, below: Sum, above: Sum, rule: Bits) -> Bits:
    """Return the next generation under the `Rule.code` of a Life-like rule."""
    alive, west, east = cells
    ones, carry = added(west ^ east, below[0], above[0])
    twos, fours = added(west & east, below[1], above[1])
    masks = [(rule << (63 - bit)).apply("ashr", 63) for bit in range(18)]
    fates = [_either(alive, masks[count], masks[count + 9]) for count in range(9)]
    eight = fates.pop()
    for digit in (ones, twos ^ carry, fours ^ (twos & carry)):
        fates = [_either(digit, *fates[i : i + 2]) for i in range(0, len(fates), 2)]
    return _either(fours & twos & carry, fates[0], eight)


@dataclass
class Memory:
    """Loads and stores parts of the rows of a two-dimensional array that a kernel was given."""

    builder: Any
    data: Any
    width: int

    def _address(self, index: Any, column: Any, kind: Any) -> Any:
        offset = self.builder.add(self.builder.mul(index, I64(self.width)), column)
        return self.builder.bitcast(self.builder.gep(self.data, [offset]), kind.as_pointer())

    def word(self, index: Any, column: Any) -> Bits:
        return Bits(self.builder, self.builder.load(self._address(index, column, I64)))

    def load(self, index: Any, column: int, kind: Any) -> Bits:
        address = self._address(index, I64(column), kind)
        return Bits(self.builder, self.builder.load(address, align=4))

    def store(self, index: Any, column: int, bits: Bits) -> None:
        self.builder.store(bits.value, self._address(index, I64(column), bits.value.type), align=4)


def or_stepper(which: int) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Wrap an intrinsic, so that a negative rule calls that rule's own function in its place.

    Such a rule is minus the address of a table of functions. Each takes the intrinsic's
    arguments, the rule last, as words: a tuple is spread out, and an array is its data's address.
    """

    def decorate(emit: Callable[..., None]) -> Callable[..., None]:
        @wraps(emit)
        def either(builder: Any, *arguments: Any) -> None:
            spread = (v for each in arguments for v in (each if isinstance(each, list) else [each]))
            words = [each if each.type == I64 else builder.ptrtoint(each, I64) for each in spread]
            is_own = builder.icmp_signed("<", words[-1], I64(0))
            with builder.if_else(is_own, likely=False) as (own, life_like):
                with own:
                    table = builder.inttoptr(builder.neg(words[-1]), I64.as_pointer())
                    address = builder.load(builder.gep(table, [I64(which)]))
                    call_at(builder, address, ir.VoidType(), *words)
                with life_like:
                    emit(builder, *arguments)

        return either

    return decorate
