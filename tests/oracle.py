"""Life at its most obvious: the reference that both engines must equal."""

from collections import Counter


def step(cells, births=(3,), survivals=(2, 3), wrap=None):
    def fold(x, y):
        return (x % wrap[0], y % wrap[1]) if wrap else (x, y)

    around = [(dx, dy) for dx in (-1, 0, 1) for dy in (-1, 0, 1) if dx or dy]
    counts = Counter(fold(x + dx, y + dy) for x, y in cells for dx, dy in around)
    return {
        cell
        for cell in counts.keys() | cells
        if counts[cell] in (survivals if cell in cells else births)
    }


def advance(cells, generations, held=frozenset(), step=step, **rule):
    cells = set(cells)
    for _ in range(generations):
        cells = step(cells, **rule) | held
    return cells


# Hensel's shapes of up to four neighbours, each drawn as three rows. Its name is above it.
_DRAWINGS = """
0   1c  1e  2c  2e  2k  2a  2i  2n  3c  3e  3k  3a  3i  3n  3y  3q  3j  3r
... o.. .o. o.o .o. .o. oo. .o. o.. o.o .o. .o. oo. ooo o.o o.o oo. .oo oo.
... ... ... ... o.. ... ... ... ... ... o.o o.. o.. ... o.. ... ... o.. ...
... ... ... ... ... ..o ... .o. ..o o.. ... ..o ... ... ... .o. ..o ... .o.

4c  4e  4k  4a  4i  4n  4y  4q  4j  4r  4t  4w  4z
o.o .o. .oo ooo o.o ooo o.o oo. ..o oo. ooo o.. oo.
... o.o o.. o.. o.o ... o.. o.. o.o o.o ... o.. ...
o.o .o. ..o ... ... o.. ..o ..o .o. ... .o. .oo .oo
"""
_AROUND = frozenset((dx, dy) for dx in (-1, 0, 1) for dy in (-1, 0, 1) if dx or dy)


def _shape_names():
    names = {}
    for block in _DRAWINGS.strip().split("\n\n"):
        for name, *rows in zip(*map(str.split, block.split("\n")), strict=True):
            live = frozenset((x, y) for x, y in _AROUND if rows[y + 1][x + 1] == "o")
            for turn in range(8):
                live = frozenset((y, x) if turn % 2 else (-x, y) for x, y in live)
                names[live] = name
                if len(live) < 4:
                    names[_AROUND - live] = f"{8 - len(live)}{name[1:]}"
    return names


SHAPE_NAMES = _shape_names()
"""The name, such as 2a, of each set of live neighbours."""


def isotropic_step(cells, births, survivals, wrap=None):
    """`births` and `survivals` are sets of the names of shapes."""
    neighbours = {cell: set() for cell in cells}
    for x, y in cells:
        for dx, dy in _AROUND:
            cell = ((x - dx) % wrap[0], (y - dy) % wrap[1]) if wrap else (x - dx, y - dy)
            neighbours.setdefault(cell, set()).add((dx, dy))
    return {
        cell
        for cell, live in neighbours.items()
        if SHAPE_NAMES[frozenset(live)] in (survivals if cell in cells else births)
    }
