"""Which part of the world is in view. It is exact, as floats cannot tell far cells apart."""

import math
from dataclasses import dataclass, replace
from fractions import Fraction

from lifemusic.life.geometry import Cell, Rect

Pixel = tuple[int, int]

_CLOSEST = 64
_FARTHEST = Fraction(1, 2**56)
_REACH = Fraction(2**61)


@dataclass(frozen=True)
class Camera:
    """A view of the world. Pixel (0, 0) is its top left, at (`left`, `top`) in cells."""

    size: Pixel
    left: Fraction = Fraction(0)
    top: Fraction = Fraction(0)
    scale: Fraction = Fraction(16)
    """Pixels to a cell: a whole number, or one over a power of two."""

    @property
    def level(self) -> int:
        """A pixel covers 2**level cells a side."""
        return self.scale.denominator.bit_length() - 1

    @property
    def view(self) -> Rect:
        (x, top), (right, y) = self.cell((0, 0)), self.cell(self.size)
        return Rect.spanning(x, y, right, top)

    def pixel(self, x: int, y: int) -> Pixel:
        """Return the pixel of a cell's lower-left corner, clamped to a million each way."""
        across, down = (x - self.left) * self.scale, (self.top - y) * self.scale
        x, y = (min(max(math.floor(each), -(10**6)), 10**6) for each in (across, down))
        return x, y

    def box(self, rect: Rect) -> tuple[int, int, int, int]:
        x, y = self.pixel(rect.x, rect.top + 1)
        right, bottom = self.pixel(rect.right + 1, rect.y)
        return x, y, max(right - x, 1), max(bottom - y, 1)

    def cell(self, pixel: Pixel) -> Cell:
        x, y = ((2 * each + 1) / (2 * self.scale) for each in pixel)
        return math.floor(self.left + x), math.floor(self.top - y)

    def panned(self, dx: int, dy: int) -> "Camera":
        """Return the view with the world dragged by some pixels."""
        return self._placed(self.left - dx / self.scale, self.top + dy / self.scale, self.scale)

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
        change = 1 / self.scale - 1 / scale
        return self._placed(self.left + x * change, self.top - y * change, scale)

    def fitted(self, rect: Rect, closest: int) -> "Camera":
        room = min(Fraction(self.size[0], rect.width), Fraction(self.size[1], rect.height))
        room = min(room, Fraction(closest))
        scale = Fraction(int(room)) or Fraction(1, 1 << (math.ceil(1 / room) - 1).bit_length())
        left = rect.x + (rect.width - self.size[0] / scale) / 2
        return self._placed(left, rect.y + (rect.height + self.size[1] / scale) / 2, scale)

    def _placed(self, left: Fraction, top: Fraction, scale: Fraction) -> "Camera":
        """Return a camera at a position, rounded so that cells begin on whole pixels."""
        left, top = (round(min(max(each, -_REACH), _REACH) * scale) / scale for each in (left, top))
        return Camera(self.size, left, top, scale)
