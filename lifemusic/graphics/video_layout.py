"""What a video is of, and where its parts go in a frame of any shape."""

from collections.abc import Sequence
from typing import NamedTuple

import pygame

from lifemusic.piece.piece import Piece

_POINTS = 540  # Along the shorter side.
# What phone apps cover of an upright video: shares of it at the left, top, right and bottom.
_COVERED, _MARGIN = (0.06, 0.13, 0.14, 0.25), (0.025, 0.02, 0.025, 0.02)


class Subject(NamedTuple):
    piece: Piece
    title: str | None
    lengths: Sequence[int]
    """Those of a song's sections in ticks, or an endless piece's count of generations."""
    first_place: int = 0
    has_cover: bool = True


class Layout(NamedTuple):
    frame: pygame.Rect
    density: float
    safe: pygame.Rect
    """Where text may go."""
    is_wide: bool

    def px(self, points: float) -> int:
        return max(round(points * self.density), 1)

    def heading(self, subject: Subject) -> pygame.Rect:
        """In a wide frame the title shares a line with the rest. In others it has its own."""
        has_own_line = subject.title and not self.is_wide
        return self.safe.move_to(height=self.px(92 if has_own_line else 52))

    def picture(self, subject: Subject) -> pygame.Rect:
        top = self.heading(subject).bottom
        return pygame.Rect(0, top, self.frame.width, self.frame.height - top)


def layout_of(size: tuple[int, int]) -> Layout:
    width, height = size
    left, top, right, bottom = _COVERED if height > 1.3 * width else _MARGIN
    safe = (left * width, top * height, (1 - left - right) * width, (1 - top - bottom) * height)
    density = max(min(size) / _POINTS, min(min(size) / 400, 0.8))
    return Layout(pygame.Rect(0, 0, *size), density, pygame.Rect(safe), width > 1.3 * height)
