"""The operating system's window."""

import ctypes
import math
import os
import sys
from contextlib import suppress

import pygame
from pygame.typing import Point, RectLike

SMALLEST = 900, 600
_FIRST_SIZE = 1280, 800
_MARGINS = 40, 120
SIZES = (100, 125, 150, 175, 200)
"""Those of the interface, in percent."""
_USUAL_HEIGHT = 1080  # Of a desktop, in the system's points, on which 100% is a good size.
_INVISIBLE_DRIVERS = ("offscreen", "dummy", "evdev")
_SDL = ctypes.CDLL(
    "SDL2.dll" if sys.platform == "win32" else pygame.event.__file__
)  # pygame's own.
_INTERRUPT = pygame.event.custom_type()


def first_size(desktop: tuple[int, int], zoom: float = 1) -> tuple[int, int]:
    """Return a size that leaves room for a title bar and a task bar around a centred window."""
    width, height = (
        max(min(round(wanted * zoom), side - margin), least)
        for wanted, side, margin, least in zip(
            _FIRST_SIZE, desktop, _MARGINS, SMALLEST, strict=True
        )
    )
    return width, height


def _largest_size(most: float) -> int:
    return max((each for each in SIZES if each <= most), default=SIZES[0])


def _start_display() -> None:
    os.environ.setdefault("SDL_WINDOWS_DPI_SCALING", "1")  # Sizes in points, as on macOS.
    pygame.display.init()


def is_available() -> bool:
    """Whether there is a display. Without one, SDL may start on a driver that shows nothing."""
    try:
        _start_display()
    except pygame.error:
        return False
    return pygame.display.get_driver() not in _INVISIBLE_DRIVERS


class Screen:
    """A pygame window. Sizes in the code are in points, of `density` pixels each.

    That is the screen's own density times the size of the interface, as far as the window has room.
    """

    def __init__(self) -> None:
        _start_display()
        pygame.font.init()
        if pygame.display.get_driver() == "x11":
            # Else SDL shows our pixels through OpenGL, which takes 10 ms a frame without a GPU.
            os.environ.setdefault("SDL_FRAMEBUFFER_ACCELERATION", "0")
        self._desktop = pygame.display.get_desktop_sizes()[0]
        self.size = _largest_size(100 * self._desktop[1] / _USUAL_HEIGHT)
        """The size of the interface that is wanted, in percent."""
        size = first_size(self._desktop, self.size / 100)
        self.window = pygame.Window("lifemusic", size, resizable=True, allow_high_dpi=True)
        self.window.minimum_size = SMALLEST
        self.density = self._native = 1.0
        self._is_full = False
        self.measure_density()
        self._text_input, self._cursor = False, pygame.SYSTEM_CURSOR_ARROW
        self.set_text_input(True)

    @property
    def surface(self) -> pygame.Surface:
        return self.window.get_surface()

    def px(self, points: float) -> int:
        return round(points * self.density)

    def rect(self, points: RectLike) -> pygame.Rect:
        return pygame.Rect(*map(self.px, pygame.Rect(points)))

    def at(self, pointer: Point) -> tuple[int, int]:
        """Return the pixel at a position that the system gives."""
        return round(pointer[0] * self._native), round(pointer[1] * self._native)

    def set_size(self, percent: int) -> None:
        """Scale the interface, and the window with it as far as the desktop has room."""
        if percent != self.size and not self._is_full:
            self.window.size = first_size(self._desktop, percent / 100)
            self.window.position = pygame.WINDOWPOS_CENTERED
        self.size = percent

    def set_full(self, on: bool) -> None:
        self._is_full = on
        if on:
            self.window.set_fullscreen(desktop=True)
        else:
            self.window.set_windowed()

    def measure_density(self) -> bool:
        """Update `density`, and return whether it changed, as on a move to another monitor."""
        across, down = (
            pixels / max(points, 1)
            for pixels, points in zip(self.surface.size, self.window.size, strict=True)
        )
        if across > 0 and abs(across - down) < 0.01:  # During a resize the two are out of step.
            self._native = across if abs(across - self._native) > 0.05 else self._native
        room = min(side / least for side, least in zip(self.window.size, SMALLEST, strict=True))
        before = self.density
        self.density = self._native * _largest_size(min(self.size, 100 * room)) / 100
        return self.density != before

    def set_text_input(self, on: bool) -> None:
        if on != self._text_input:
            self._text_input = on
            (pygame.key.start_text_input if on else pygame.key.stop_text_input)()
        pygame.key.set_repeat(350, 40)  # pygame_gui's text fields change it.

    def set_title(self, title: str) -> None:
        if (title := title.encode(errors="replace").decode()) != self.window.title:
            self.window.title = title

    def set_cursor(self, cursor: int) -> None:
        if cursor != self._cursor:
            self._cursor = cursor
            with suppress(pygame.error):  # Some drivers have no cursors.
                pygame.mouse.set_cursor(cursor)

    @staticmethod
    def wait(seconds: float) -> None:
        """Sleep until there is an event. pygame's own `wait` looks for one every millisecond."""
        _SDL.SDL_WaitEventTimeout(None, math.ceil(1000 * seconds))

    @staticmethod
    def interrupt() -> None:
        """End a `wait`. Any thread may call this."""
        pygame.event.post(pygame.Event(_INTERRUPT))

    @staticmethod
    def events() -> list[pygame.Event]:
        _SDL.SDL_PumpEvents()  # Unlike pygame's, this frees the GIL during a drag on Windows.
        return [each for each in pygame.event.get(pump=False) if each.type != _INTERRUPT]

    def close(self) -> None:
        self.window.destroy()
