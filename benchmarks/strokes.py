"""Lines as a pointer draws them in the window's first frame, of 40 columns and 15 rows."""

import math
import random
from itertools import pairwise

from lifemusic.studio.shapes import line

SHAPES = {
    "hill": lambda t, rng: math.sin(math.pi * t),
    "valley": lambda t, rng: -math.sin(math.pi * t),
    "rise": lambda t, rng: t,
    "fall": lambda t, rng: -t,
    "wave": lambda t, rng: math.sin(2 * math.pi * (rng.uniform(1, 2) * t + rng.random())),
    "zigzag": lambda t, rng: abs((rng.uniform(1.5, 3) * t + rng.random()) % 1 - 0.5),
    "stairs": lambda t, rng: rng.choice((1, -1)) * min(int(4 * t), 3),
    "scribble": lambda t, rng: sum(
        math.sin(2 * math.pi * (k * t / 2 + rng.random())) / k for k in range(1, 6)
    ),
}


def stroke(number):
    """Return the cells of a stroke, 8 to 40 wide and 4 to 15 high, by a hand that shakes a bit."""
    rng, shape = random.Random(number), list(SHAPES.values())[number % len(SHAPES)]
    width, height = rng.randint(8, 40), rng.randint(4, 15)
    x, y = rng.randint(0, 40 - width), rng.randint(0, 15 - height)
    places = [step / (2 * width) for step in range(2 * width + 1)]
    heights = [shape(t, random.Random(f"shape {number}")) for t in places]
    low, span = min(heights), max(heights) - min(heights)
    points = [
        (
            round(x + t * (width - 1)),
            round(y + (each - low) / span * (height - 1) + rng.uniform(-0.25, 0.25)),
        )
        for t, each in zip(places, heights, strict=True)
    ]
    return {cell for start, end in pairwise(points) for cell in line(start, end)}


def scatter(number):
    """Return scattered cells, in a square from 3 to 16 a side."""
    rng = random.Random(number)
    side, x, y = rng.randint(3, 16), rng.randint(0, 20), rng.randint(0, 6)
    return {(x + rng.randrange(side), y + rng.randrange(side)) for _ in range(side * side // 2)}


def with_one_more(cells, number):
    """Return a stroke with a cell added at random, touching it."""
    around = {(x + dx, y + dy) for x, y in cells for dx in (-1, 0, 1) for dy in (-1, 0, 1)}
    return cells | {random.Random(f"cell {number}").choice(sorted(around - cells))}


def contour(cells):
    """Return the mean height of each column."""
    columns = sorted({x for x, _ in cells})
    return [sum(ys := [y for x, y in cells if x == column]) / len(ys) for column in columns]
