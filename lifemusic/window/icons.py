"""Icons, drawn from paths on a grid of 24 by 24.

Paths are separated by semicolons. Each is a letter and numbers: L a line through points, F a filled
shape, O a circle and D a disc (x, y, radius), A an arc (x, y, radius, and from and to in degrees).
"""

import math
from functools import cache
from itertools import pairwise

import pygame

from lifemusic.graphics.palette import Colour

_PATHS = {
    "play": "F 7 4 20 12 7 20",
    "next": "F 5 5 16 12 5 19; L 19 5 19 19",
    "on": "F 3 5 12 12 3 19; F 12 5 21 12 12 19",
    "stop": "F 6 6 18 6 18 18 6 18",
    "loop": "A 12 12 7 -35 265; F 14 9 21 10 20 3",
    "restart": "L 6 6 6 18; L 17 6 11 12 17 18",
    "back": "L 15 6 9 12 15 18",
    "step": "L 9 6 15 12 9 18",
    "evolve": "D 12 6 2.2; D 18 12 2.2; D 6 18 2.2; D 12 18 2.2; D 18 18 2.2",
    "minus": "L 6 12 18 12",
    "plus": "L 6 12 18 12; L 12 6 12 18",
    "paint": "L 4 20 5 15 16 4 20 8 9 19 4 20; L 13 7 17 11",
    "pin": "L 8 4 16 4; L 10 4 9 11 6 15 18 15 15 11 14 4; L 12 15 12 21",
    "stamp": "L 5 20 19 20; L 5 16 5 13 10 12 10 9; L 5 16 19 16 19 13 14 12 14 9; O 12 6 3",
    "random": "L 4 4 20 4 20 20 4 20 4 4; D 8.5 8.5 1.6; D 12 12 1.6; D 15.5 15.5 1.6",
    "clear": "L 4 7 20 7; L 9 7 9 4 15 4 15 7; L 6 7 7 20 17 20 18 7",
    "discover": "F 10 4 12 11 19 13 12 15 10 22 8 15 1 13 8 11; L 19 3 19 8; L 16.5 5.5 21.5 5.5",
    "undo": "L 9 4 4 9 9 14; L 4 9 14 9; A 14 14.5 5.5 -90 90; L 14 20 10 20",
    "redo": "L 15 4 20 9 15 14; L 20 9 10 9; A 10 14.5 5.5 90 270; L 10 20 14 20",
    "open": "L 3 19 3 5 9 5 11 8 21 8 21 19 3 19",
    "save": "L 4 4 17 4 20 7 20 20 4 20 4 4; L 8 20 8 14 16 14 16 20; L 8 4 8 9 14 9",
    "copy": "L 9 9 20 9 20 20 9 20 9 9; L 5 15 4 15 4 4 15 4 15 5",
    "paste": "L 8 5 5 5 5 21 19 21 19 5 16 5; L 9 3 15 3 15 7 9 7 9 3",
    "take": "L 12 4 12 15; L 8 11 12 15 16 11; L 4 14 4 20 20 20 20 14",
    "compose": "D 7 18 3; D 17 16 3; L 9.5 18 9.5 6 19.5 4 19.5 16; L 9.5 10 19.5 8",
    "keep": "L 6 4 18 4 18 21 12 16 6 21 6 4",
    "export": "L 12 15 12 4; L 8 8 12 4 16 8; L 4 14 4 20 20 20 20 14",
    "go": "L 3 12 15 12; L 11 7 16 12 11 17; L 20 5 20 19",
    "zoom in": "O 10 10 6.5; L 15 15 21 21; L 7.5 10 12.5 10; L 10 7.5 10 12.5",
    "zoom out": "O 10 10 6.5; L 15 15 21 21; L 7.5 10 12.5 10",
    "fit": "L 4 9 4 4 9 4; L 15 4 20 4 20 9; L 20 15 20 20 15 20; L 9 20 4 20 4 15",
    "home": "L 3 12 12 4 21 12; L 6 10 6 20 18 20 18 10",
    "panel": "L 3 5 21 5 21 19 3 19 3 5; L 15 5 15 19",
    "rotate": "L 4 12 12 12 12 20 4 20 4 12; A 11 13 8 -90 0; F 15.5 12 22.5 12 19 17",
    "flip": "L 12 3 12 21; L 8 7 3 17 8 17 8 7; F 15 6 22 18 15 18",
    "video": "L 3 6 16 6 16 18 3 18 3 6; L 16 11 21 7.5 21 16.5 16 13",
    "keys": "L 3 5 21 5 21 19 3 19 3 5; L 9 13 9 19; L 15 13 15 19; F 7 5 11 5 11 13 7 13; "
    "F 13 5 17 5 17 13 13 13",
    "pause": "F 6 5 10 5 10 19 6 19; F 14 5 18 5 18 19 14 19",
    "record": "D 12 12 6.5",
    "speaker": "F 2 8 7 8 13 3 13 21 7 16 2 16; A 13 12 4 -45 45; A 13 12 8.5 -45 45",
    "muted": "F 2 8 7 8 13 3 13 21 7 16 2 16; L 16.5 9 22.5 15; L 16.5 15 22.5 9",
    "stage": "L 4 10 4 4 10 4; L 4 4 10 10; L 20 14 20 20 14 20; L 20 20 14 14",
    "lines": "L 4 6 20 6; L 4 12 20 12; L 4 18 20 18",
    "menu": "L 7 10 12 15 17 10",
}
_FINE = 8  # Drawn this many times too large, and then shrunk, for smooth edges.
_STROKE = 0.9 * _FINE


@cache
def icon(name: str, size: int, colour: Colour) -> pygame.Surface:
    canvas = pygame.Surface((24 * _FINE, 24 * _FINE), pygame.SRCALPHA)
    canvas.fill((*colour, 0))
    for path in _PATHS[name].split(";"):
        kind, *words = path.split()
        numbers = [float(word) for word in words]
        if kind == "D":
            x, y, radius = (_FINE * number for number in numbers)
            pygame.draw.circle(canvas, colour, (x, y), radius)
            continue
        points = (
            _arc(*numbers) if kind in "AO" else list(zip(numbers[::2], numbers[1::2], strict=True))
        )
        fine = [pygame.Vector2(point) * _FINE for point in points]
        if kind == "F":
            pygame.draw.polygon(canvas, colour, fine)
            continue
        for start, end in pairwise(fine):
            side = (end - start).normalize().rotate(90) * _STROKE
            pygame.draw.polygon(
                canvas, colour, (start + side, end + side, end - side, start - side)
            )
        for point in fine:
            pygame.draw.circle(canvas, colour, point, _STROKE)
    return pygame.transform.smoothscale(canvas, (size, size))


def _arc(
    x: float, y: float, radius: float, start: float = 0, end: float = 360
) -> list[tuple[float, float]]:
    angles = [math.radians(start + (end - start) * i / 24) for i in range(25)]
    return [(x + radius * math.cos(angle), y + radius * math.sin(angle)) for angle in angles]
