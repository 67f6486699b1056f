"""Hensel's notation for half a rule, such as the 2-i34q of B3/S2-i34q.

A digit is a number of live neighbours. Letters after it pick some of the shapes that they can make,
or after a minus leave those out. A shape is the same however it is turned or mirrored.

Half a rule is kept as a mask. Bit n, up to 8, is every shape of n neighbours. The higher bits are
single shapes, and are used only for a number that is not taken whole, so equal rules have one mask.
"""

import re

from lifemusic.errors import InputError

COMPASS = ("N", "NE", "E", "SE", "S", "SW", "W", "NW")
"""The neighbours, as the bits of a *ring* from the lowest."""
HALF = r"(?:[0-8]-?[aceijknqrtwyz]*)*"
COUNTS = 9

_EXAMPLES = {
    1: "c NE, e N",
    2: "a N NE, c NE SE, e N E, i N S, k N SE, n NE SW",
    3: "a N NE E, c NE SE SW, e N E S, i NE E SE, j N E SE, k N E SW, n N NE SE, q N NE SW,"
    "r N NE S, y N SE SW",
    4: "a N NE E SE, c NE SE SW NW, e N E S W, i N NE SE S, j N E S SW, k N E SE SW, n NE E SE SW,"
    "q N NE E SW, r N NE E S, t N SE S SW, w NE E S SW, y N NE SE SW, z N NE S SW",
}


def _shapes() -> dict[tuple[int, str], set[int]]:
    """Return the rings of each number and letter. Those of 5 to 7 are the gaps in 3 to 1."""
    shapes = {}
    for count, examples in _EXAMPLES.items():
        for letter, *names in map(str.split, examples.split(",")):
            rings = {
                sum(1 << (turn + way * COMPASS.index(name)) % 8 for name in names)
                for turn in (0, 2, 4, 6)
                for way in (1, -1)
            }
            shapes[8 - count, letter] = {ring ^ 255 for ring in rings}
            shapes[count, letter] = rings
    return shapes


_SHAPES = _shapes()
_BITS = [  # For each number of neighbours, the bit of each letter, in alphabetical order.
    {letter: 1 << bit for bit, (n, letter) in enumerate(_SHAPES, COUNTS) if n == count}
    for count in range(COUNTS)
]
DISTINCT_RINGS = (0, 255, *map(min, _SHAPES.values()))
"""One ring of each shape."""


def parsed(half: str) -> int:
    """Return the mask of text that matches `HALF`."""
    mask = 0
    for digit, minus, letters in re.findall(r"(\d)(-?)([a-z]*)", half):
        bits = _BITS[int(digit)]
        if wrong := [letter for letter in letters if letter not in bits]:
            choice = f"the letters {''.join(bits)}" if bits else "no letters"
            raise InputError(f"there is no shape {digit}{wrong[0]}; {digit} takes {choice}")
        mask |= sum(bit for letter, bit in bits.items() if (letter in letters) != bool(minus))
        if not letters:
            mask |= 1 << int(digit)
    for count, bits in enumerate(_BITS):
        every = sum(bits.values())
        if mask >> count & 1 or (every and mask & every == every):
            mask = mask & ~every | 1 << count
    return mask


def spelt(mask: int) -> str:
    """Return a mask in Golly's notation: the shortest, and in a tie the one with no minus."""
    text = ""
    for count, bits in enumerate(_BITS):
        taken = "".join(letter for letter, bit in bits.items() if mask & bit)
        if taken or mask >> count & 1:
            left_out = "".join(letter for letter in bits if letter not in taken)
            text += str(count) + min(taken, "-" + left_out, key=len)
    return text


def rings(mask: int) -> set[int]:
    """Return every ring of neighbours that a mask includes."""
    whole = {ring for ring in range(256) if mask >> ring.bit_count() & 1}
    return whole.union(*(each for (n, letter), each in _SHAPES.items() if mask & _BITS[n][letter]))
