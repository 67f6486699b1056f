"""The keyboard's focus: which control takes the keys, and the ring that shows it."""

from collections.abc import Callable, Sequence

import pygame

from lifemusic.graphics import palette
from lifemusic.window.screen import Screen

ENTER = (pygame.K_RETURN, pygame.K_KP_ENTER)
ARROWS = {
    pygame.K_LEFT: (-1, 0),
    pygame.K_RIGHT: (1, 0),
    pygame.K_UP: (0, 1),
    pygame.K_DOWN: (0, -1),
}
"""The way that each points, with y up."""


class Focusable:
    """Something that can have the keyboard's focus."""

    @property
    def box(self) -> pygame.Rect:
        """Where it is in the window, in pixels."""
        raise NotImplementedError

    def enter(self) -> None:
        pass

    def leave(self) -> None:
        pass

    def uses(self, key: pygame.Event) -> bool:
        """Act on a key that was pressed while it has the focus, and return whether it did."""
        return False


class Focus:
    """Tab moves it, and so does an arrow key that the control has no use for."""

    def __init__(self, screen: Screen, point_at: Callable[[tuple[int, int]], None]) -> None:
        self._screen, self._point_at = screen, point_at
        self.order: Callable[[], Sequence[Focusable]] = lambda: ()
        """Returns what can have it now."""
        self.current: Focusable | None = None
        self._index = 0

    def set(self, new: Focusable | None) -> None:
        if self.current:
            self.current.leave()
        self.current = new
        if new:
            new.enter()
            self._index = self.order().index(new)
            self._point_at(new.box.center)

    def move(self, way: int) -> None:
        if order := self.order():
            here = order.index(self.current) if self.current in order else min(-way, 0)
            self.set(order[(here + way) % len(order)])

    def update(self) -> None:
        """Pass it on from a control that has gone, or has been disabled."""
        if self.current and self.current not in (order := self.order()):
            self.set(order[min(self._index, len(order) - 1)] if order else None)

    def uses(self, key: pygame.Event, typing: bool) -> bool:
        if key.key == pygame.K_TAB:
            self.move(-1 if key.mod & pygame.KMOD_SHIFT else 1)
        elif typing or not self.current or key.mod & (pygame.KMOD_CTRL | pygame.KMOD_GUI):
            return False
        elif self.current.uses(key):
            self._point_at(self.current.box.center)
        elif key.key in ARROWS:
            self.move(ARROWS[key.key][0] - ARROWS[key.key][1])
        else:
            return False
        return True

    def draw(self, surface: pygame.Surface) -> None:
        if self.current:
            px = self._screen.px
            ring = self.current.box.inflate(px(6), px(6))
            pygame.draw.rect(surface, palette.GROUND, ring, px(3), border_radius=px(7))
            pygame.draw.rect(surface, palette.TEXT, ring, px(2), border_radius=px(7))
