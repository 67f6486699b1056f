"""Points and rectangles on the plane. x grows to the right and y grows upward."""

from typing import NamedTuple

Cell = tuple[int, int]


class Rect(NamedTuple):
    """The cells from (x, y), the lower-left corner, to (right, top), both included."""

    x: int
    y: int
    width: int
    height: int

    @classmethod
    def spanning(cls, x: int, y: int, right: int, top: int) -> "Rect":
        return cls(x, y, right - x + 1, top - y + 1)

    @property
    def right(self) -> int:
        return self.x + self.width - 1

    @property
    def top(self) -> int:
        return self.y + self.height - 1

    def holds(self, x: int, y: int) -> bool:
        return self.x <= x <= self.right and self.y <= y <= self.top

    def moved(self, dx: int, dy: int) -> "Rect":
        return Rect(self.x + dx, self.y + dy, self.width, self.height)

    def grown(self, margin: int) -> "Rect":
        return Rect.spanning(
            self.x - margin, self.y - margin, self.right + margin, self.top + margin
        )

    def joined(self, other: "Rect") -> "Rect":
        """Return the smallest rectangle that holds both."""
        return Rect.spanning(
            min(self.x, other.x),
            min(self.y, other.y),
            max(self.right, other.right),
            max(self.top, other.top),
        )

    def blocks(self, level: int) -> "Rect":
        """Return the blocks of 2**level cells a side that this touches, counted in blocks."""
        return Rect.spanning(
            self.x >> level, self.y >> level, self.right >> level, self.top >> level
        )

    def cells(self, level: int) -> "Rect":
        """Return the cells that this covers, where it is counted in blocks of 2**level a side."""
        return Rect(self.x << level, self.y << level, self.width << level, self.height << level)
