"""The operating system's window."""

import os
from collections.abc import Iterator
from contextlib import suppress

import pygame
from pygame.typing import Point, RectLike

SMALLEST = 900, 600
_FIRST_SIZE = 1280, 800
_INVISIBLE_DRIVERS = ("offscreen", "dummy", "evdev")


def is_available() -> bool:
    """With no display, SDL may still start, on a driver that shows nothing."""
    try:
        pygame.display.init()
    except pygame.error:
        return False
    return pygame.display.get_driver() not in _INVISIBLE_DRIVERS


class Screen:
    """Sizes in the code are in points. On a sharp screen a point is `density` pixels."""

    def __init__(self) -> None:
        pygame.display.init()
        pygame.font.init()
        if pygame.display.get_driver() == "x11":
            # Else SDL shows our pixels through OpenGL, which takes 10 ms a frame without a GPU.
            os.environ.setdefault("SDL_FRAMEBUFFER_ACCELERATION", "0")
        desktop = pygame.display.get_desktop_sizes()[0]
        size = [max(min(a, b), c) for a, b, c in zip(_FIRST_SIZE, desktop, SMALLEST, strict=True)]
        self.window = pygame.Window("lifemusic", size, resizable=True, allow_high_dpi=True)
        self.window.minimum_size = SMALLEST
        self.density = self.surface.width / self.window.size[0]
        self._typing, self._cursor = True, pygame.SYSTEM_CURSOR_ARROW
        self._title = ""
        self.set_typing(False)

    @property
    def surface(self) -> pygame.Surface:
        return self.window.get_surface()

    def px(self, points: float) -> int:
        return round(points * self.density)

    def rect(self, points: RectLike) -> pygame.Rect:
        return pygame.Rect(*map(self.px, pygame.Rect(points)))

    def at(self, pointer: Point) -> tuple[int, int]:
        return self.px(pointer[0]), self.px(pointer[1])

    def set_typing(self, typing: bool) -> None:
        """Outside text fields, an input method must not swallow the keys."""
        if typing != self._typing:
            self._typing = typing
            (pygame.key.start_text_input if typing else pygame.key.stop_text_input)()
        pygame.key.set_repeat(350, 40)  # pygame_gui's text fields change it.

    def set_title(self, title: str) -> None:
        if title != self._title:
            self._title = title
            self.window.title = title.encode(errors="replace").decode()

    def set_cursor(self, cursor: int) -> None:
        if cursor != self._cursor:
            self._cursor = cursor
            with suppress(pygame.error):  # Some drivers have no cursors.
                pygame.mouse.set_cursor(cursor)

    @staticmethod
    def events() -> Iterator[pygame.Event]:
        """`wait` lets go of the GIL while Windows holds a dragged window, and `get` does not."""
        first = pygame.event.wait(1)
        if first.type != pygame.NOEVENT:
            yield first
            yield from pygame.event.get(pump=False)

    def close(self) -> None:
        self.window.destroy()
