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


def advance(cells, generations, held=frozenset(), **rule):
    cells = set(cells)
    for _ in range(generations):
        cells = step(cells, **rule) | held
    return cells
