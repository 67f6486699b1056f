"""Which part of the world is in view. It is exact, as floats cannot tell far cells apart."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

from lifemusic.life.geometry import Cell, Rect

Pixel = tuple[int, int]

_CLOSEST = 64
_FARTHEST = Fraction(1, 2**56)
_REACH = Fraction(2**61)
_SQUARE_BELOW = 12  # Pixels to a column, when zooming.


def _axis(origin: Fraction, scale: Fraction) -> Callable[[int], int]:
    """Return cell -> (cell - origin) * scale, rounded down. Fractions are too slow for a frame."""
    step, start = origin.denominator * scale.numerator, origin.numerator * scale.numerator
    unit = origin.denominator * scale.denominator
    return lambda cell: min(max((int(cell) * step - start) // unit, -(10**6)), 10**6)


@dataclass(frozen=True)
class Camera:
    """A view of the world. Pixel (0, 0) is its top left, at (`left`, `top`) in cells."""

    size: Pixel
    left: Fraction = Fraction(0)
    top: Fraction = Fraction(0)
    scale: Fraction = Fraction(16)
    """Pixels to a column: a whole number, or one over a power of two."""
    stretch: Fraction = Fraction(1)
    """How much taller than wide a cell is. A row is a whole number of pixels too."""

    @cached_property
    def tall(self) -> Fraction:
        """Pixels to a row."""
        return self.scale * self.stretch

    @property
    def level(self) -> int:
        """A pixel covers 2**level cells a side."""
        return self.scale.denominator.bit_length() - 1

    @cached_property
    def cell_size(self) -> Pixel:
        """A cell's width and height in whole pixels, which are 0 if cells share a pixel."""
        return int(self.scale), int(self.tall)

    @cached_property
    def view(self) -> Rect:
        (x, top), (right, y) = self.cell((0, 0)), self.cell(self.size)
        return Rect.spanning(x, y, right, top)

    @cached_property
    def _axes(self) -> tuple[Callable[[int], int], Callable[[int], int]]:
        return _axis(self.left, self.scale), _axis(self.top, -self.tall)

    def pixel(self, x: int, y: int) -> Pixel:
        """Return the pixel of a cell's lower-left corner, clamped to a million each way."""
        across, down = self._axes
        return across(x), down(y)

    def box(self, rect: Rect) -> tuple[int, int, int, int]:
        x, y = self.pixel(rect.x, rect.top + 1)
        right, bottom = self.pixel(rect.right + 1, rect.y)
        return x, y, max(right - x, 1), max(bottom - y, 1)

    def cell(self, pixel: Pixel) -> Cell:
        x, y = (2 * pixel[0] + 1) / (2 * self.scale), (2 * pixel[1] + 1) / (2 * self.tall)
        return math.floor(self.left + x), math.floor(self.top - y)

    def panned(self, dx: int, dy: int) -> "Camera":
        """Return the view with the world dragged by some pixels."""
        left, top = self.left - dx / self.scale, self.top + dy / self.tall
        return self._placed(left, top, self.scale, self.tall)

    def resized(self, size: Pixel) -> "Camera":
        dx, dy = ((new - old) // 2 for new, old in zip(size, self.size, strict=True))
        return replace(self, size=size).panned(dx, dy)

    def zoomed(self, closer: bool, pixel: Pixel | None = None) -> "Camera":
        """Return the view a step closer or further, with what is under a pixel staying there."""
        x, y = pixel or (self.size[0] // 2, self.size[1] // 2)
        if self.scale < 1 or (self.scale == 1 and not closer):
            scale = max(self.scale * 2 if closer else self.scale / 2, _FARTHEST)
        else:
            whole = math.ceil(self.scale * 5 / 4) if closer else math.floor(self.scale * 4 / 5)
            scale = Fraction(min(whole, max(_CLOSEST, int(self.scale))))
        tall = scale if scale < _SQUARE_BELOW else Fraction(round(scale * self.stretch))
        left, top = self.left + x / self.scale - x / scale, self.top - y / self.tall + y / tall
        return self._placed(left, top, scale, tall)

    def fitted(self, rect: Rect, closest: int) -> "Camera":
        """Return a view with square cells, and a rectangle in its middle."""
        room = min(Fraction(self.size[0], rect.width), Fraction(self.size[1], rect.height))
        room = min(room, Fraction(closest))
        scale = Fraction(int(room)) or Fraction(1, 1 << (math.ceil(1 / room) - 1).bit_length())
        left = rect.x + (rect.width - self.size[0] / scale) / 2
        return self._placed(left, rect.y + (rect.height + self.size[1] / scale) / 2, scale, scale)

    def filled(self, rect: Rect, spare: int = 0, most: int = 3) -> "Camera":
        """Return the view that a rectangle fills from the left, but for `spare` pixels across.

        As in a piano roll, a cell need not be square: one side is up to `most` times the other.
        """
        wide, tall = (self.size[0] - spare) // rect.width, self.size[1] // rect.height
        if min(wide, tall) < 1:
            return self.fitted(rect, 1)
        wide, tall = min(wide, most * tall), min(tall, most * wide)
        top = rect.y + (rect.height + Fraction(self.size[1], tall)) / 2
        return self._placed(Fraction(rect.x), top, Fraction(wide), Fraction(tall))

    def centred(self, rect: Rect) -> "Camera":
        """Return the view with a rectangle as far from its left as from its right."""
        x, _, width, _ = self.box(rect)
        return self.panned((self.size[0] - width) // 2 - x, 0)

    def _placed(self, left: Fraction, top: Fraction, scale: Fraction, tall: Fraction) -> "Camera":
        """Return a camera at a position, rounded so that cells begin on whole pixels."""
        left, top = (
            round(min(max(each, -_REACH), _REACH) * side) / side
            for each, side in ((left, scale), (top, tall))
        )
        return Camera(self.size, left, top, scale, tall / scale)
