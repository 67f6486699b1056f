"""Turns an isotropic rule into a short list of AND, OR and XOR gates.

A *signal* is a function of the nine cells, and is known by its truth table: an integer whose bit
`ring + 256 * alive` is its value there. Negation is free, as the next gate absorbs it.

The search starts from features that do not change when the neighbours are turned or mirrored, such
as the number of live edges. Whatever is built of those is isotropic too, so it need only be right
for one ring of each shape: 102 cases of the 512. The cases are split by the signal that tells most
about them, until one gate fits what is left. Only the features that get used are paid for.
"""

from collections.abc import Iterator
from functools import reduce
from itertools import combinations, product
from math import comb, log2
from typing import NamedTuple

from lifemusic.life import hensel

ALWAYS = (1 << 512) - 1
INPUTS = [sum(1 << case for case in range(512) if case >> bit & 1) for bit in range(9)]
"""The neighbours in the order of `hensel.COMPASS`, and then the cell itself."""

_CASES = sum(1 << ring + 256 * alive for ring in hensel.DISTINCT_RINGS for alive in (0, 1))
_GATES_PER_BIT = (0.4, 0.8, 1.6, 4)  # Guesses at what untold cases will cost. Each is tried.


class Gate(NamedTuple):
    """A logic gate. `operation` is and_, or_, xor, or and_not, which negates `right`."""

    output: int
    operation: str
    left: int
    right: int


class Circuit(NamedTuple):
    """A list of gates, each of which reads `INPUTS` and earlier outputs. One of those is `result`
    or its negation, unless that is constant.
    """

    gates: list[Gate]
    result: int


def of_rule(births: int, survivals: int) -> Circuit:
    wanted = sum(1 << ring for ring in hensel.rings(births))
    wanted |= sum(1 << ring for ring in hensel.rings(survivals)) << 256
    tries = (_Search(guess).circuit(wanted) for guess in _GATES_PER_BIT)
    return min(tries, key=lambda circuit: len(circuit.gates))


class _Net:
    """A network of gates under construction, with at most one for each signal."""

    def __init__(self) -> None:
        self.gates: list[Gate] = []
        self.needs = {each ^ flip: 0 for each in (0, *INPUTS) for flip in (0, ALWAYS)}
        """For each signal that can be had, a bit for each gate that it takes."""
        self._outputs = set(INPUTS)

    def both(self, a: int, b: int) -> int:
        if a in self._outputs and b in self._outputs:
            self._add(Gate(a & b, "and_", a, b))
        elif a in self._outputs or b in self._outputs:
            plain, negated = (a, b) if a in self._outputs else (b, a)
            self._add(Gate(a & b, "and_not", plain, negated ^ ALWAYS))
        else:
            self._add(Gate(a & b ^ ALWAYS, "or_", a ^ ALWAYS, b ^ ALWAYS))
        return a & b

    def either(self, a: int, b: int) -> int:
        return self.both(a ^ ALWAYS, b ^ ALWAYS) ^ ALWAYS

    def differ(self, a: int, b: int) -> int:
        left, right = (each if each in self._outputs else each ^ ALWAYS for each in (a, b))
        self._add(Gate(left ^ right, "xor", left, right))
        return a ^ b

    def _add(self, gate: Gate) -> None:
        if gate.output not in self.needs:
            needs = self.needs[gate.left] | self.needs[gate.right] | 1 << len(self.gates)
            self.needs[gate.output] = self.needs[gate.output ^ ALWAYS] = needs
            self.gates.append(gate)
            self._outputs.add(gate.output)


def _features(net: _Net) -> Iterator[int]:
    """Yield isotropic signals that between them tell all shapes apart."""
    both, either, differ = net.both, net.either, net.differ
    *ring, alive = INPUTS
    yield alive

    counts = []
    for a, b, c, d in (ring[::2], ring[1::2]):  # The edges, and then the corners.
        halves, pairs = (differ(a, c), differ(b, d)), (both(a, c), both(b, d))
        odd, four = differ(*halves), both(*pairs)
        two = either(both(*halves), differ(*pairs))
        yield from (odd, two, four, both(*halves), either(*halves), differ(*pairs), either(*pairs))
        counts.append((odd, two, four))

    odds, twos, fours = zip(*counts, strict=True)
    carry, one_two = both(*odds), differ(*twos)
    carried = either(both(*twos), both(carry, one_two))
    yield from (differ(*odds), differ(carry, one_two), either(carried, either(*fours)))
    yield from (carry, one_two, differ(carried, differ(*fours)))

    # Whether some edge, or some corner, and its two neighbours in the ring are as given.
    for first, middle, beside in product((0, 1), (0, ALWAYS), (0, ALWAYS)):
        places = [
            (ring[i] ^ middle, ring[i - 1] ^ beside, ring[(i + 1) % 8] ^ beside)
            for i in range(first, 8, 2)
        ]
        yield reduce(either, (both(cell, both(a, b)) for cell, a, b in places))
        if first == 0:
            yield reduce(either, (both(cell, either(a, b)) for cell, a, b in places))
    yield reduce(differ, (both(ring[i], differ(ring[i - 1], ring[i + 1])) for i in (0, 2, 4, 6)))


class _Search:
    def __init__(self, gates_per_bit: float) -> None:
        self._net, self._gates_per_bit = _Net(), gates_per_bit
        self._signals = dict.fromkeys(_features(self._net))
        self._used = 0

    def circuit(self, wanted: int) -> Circuit:
        result = self._built(wanted, _CASES)
        needs = self._net.needs[result]
        return Circuit([gate for i, gate in enumerate(self._net.gates) if needs >> i & 1], result)

    def _built(self, wanted: int, cases: int) -> int:
        """Return a signal that equals `wanted` in some cases, and is anything in the others."""
        wanted &= cases
        if wanted in (0, cases):
            return wanted and ALWAYS
        fitted = self._fitted(wanted, cases)
        return self._kept(self._split(wanted, cases) if fitted is None else fitted)

    def _kept(self, signal: int) -> int:
        self._used |= self._net.needs[signal]
        self._signals[signal] = None
        return signal

    def _price(self, a: int, b: int = 0) -> int:
        """Return how many gates some signals take that are not yet in use."""
        return ((self._net.needs[a] | self._net.needs[b]) & ~self._used).bit_count()

    def _guess(self, wanted: int, cases: int) -> float:
        """Return a guess at the gates that some cases take, from the information in them."""
        return self._gates_per_bit * log2(comb(cases.bit_count(), (wanted & cases).bit_count()))

    def _fitted(self, wanted: int, cases: int) -> int | None:
        """Return the cheapest signal that fits, of those there are and those one gate away."""
        net, signals = self._net, sorted(self._signals, key=self._price, reverse=True)
        seen = {(each ^ flip) & cases: each ^ flip for each in signals for flip in (0, ALWAYS)}
        ways = [
            (net.differ, a, seen[a & cases ^ wanted], 0)
            for a in seen.values()
            if a & cases ^ wanted in seen
        ]
        if wanted in seen:
            ways.append((net.differ, seen[wanted], 0, 0))
        for flip in (0, ALWAYS):
            ones = (wanted ^ flip) & cases
            covers = [each for each in seen if each & ones == ones]
            ways += [
                (net.both, seen[a], seen[b], flip)
                for a, b in combinations(covers, 2)
                if a & b == ones
            ]
        if not ways:
            return None
        gate, a, b, flip = min(ways, key=lambda way: self._price(*way[1:3]) + bool(way[2]))
        return gate(a, b) ^ flip

    def _split(self, wanted: int, cases: int) -> int:
        def cost(signal: int) -> float:
            guesses = self._guess(wanted, cases & signal), self._guess(wanted, cases & ~signal)
            return self._price(signal) + sum(guesses) + sum(map(bool, guesses))

        net = self._net
        choice = self._kept(min((s for s in self._signals if 0 != s & cases != cases), key=cost))
        if self._guess(wanted, cases & choice) < self._guess(wanted, cases & ~choice):
            choice ^= ALWAYS
        rest, cases = self._built(wanted, cases & ~choice), cases & choice
        if (
            rest in (0, ALWAYS)
            or self._guess(wanted ^ rest, cases) <= self._guess(wanted, cases) + 1
        ):
            return net.differ(rest, net.both(choice, self._built(wanted ^ rest, cases)))
        chosen = self._built(wanted, cases)
        return net.either(net.both(choice, chosen), net.both(choice ^ ALWAYS, rest))
