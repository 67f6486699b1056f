"""A rectangle of widgets that moves as one, and is redrawn only when invalidated."""

import time
from collections.abc import Callable
from functools import cache
from typing import Any

import pygame
import pygame_gui
from pygame.typing import RectLike

from lifemusic.control.addresses import CONTROLS
from lifemusic.control.map_file import Target
from lifemusic.graphics import palette
from lifemusic.graphics.text import place, rendered_text
from lifemusic.window.focus import Focusable
from lifemusic.window.look import TEXT_SIZE, look
from lifemusic.window.screen import Screen

_AWAKE_S = 0.4
POINTER_EVENTS = (pygame.MOUSEMOTION, pygame.MOUSEBUTTONDOWN, pygame.MOUSEBUTTONUP)


@cache
def _shared_look(screen: Screen, density: float) -> Any:
    return pygame_gui.UIManager((1, 1), look(screen), enable_live_theme_updates=False).get_theme()


class _Manager(pygame_gui.UIManager):
    def __init__(self, group: "WidgetGroup") -> None:
        self._group = group
        super().__init__(group.rect.size, enable_live_theme_updates=False)

    def create_new_theme(self, theme_path: Any = None) -> Any:
        return _shared_look(self._group.screen, self._group.screen.density)

    def calculate_scaled_mouse_position(self, position: tuple[int, int]) -> tuple[int, int]:
        return self._group.local(self._group.screen.at(position))


class Widget(Focusable):
    """The base class of the widgets. `sync` updates one from the value that it shows."""

    element: Any = None

    def __init__(self, group: "WidgetGroup", rect: RectLike, tip: str) -> None:
        self.group, self.rect, self.tip = group, group.screen.rect(rect), tip
        self.shown = True
        self.target: Callable[[], Target | None] = lambda: None
        """Returns the control that it stands for, which a knob can learn."""
        group.widgets.append(self)

    @property
    def box(self) -> pygame.Rect:
        return self.rect.move(self.group.rect.topleft)

    def set_address(self, address: str | Callable[[], str]) -> None:
        def target() -> Target | None:
            control = CONTROLS.get(address() if callable(address) else address)
            return Target(control) if control else None

        self.target = target

    def sync(self) -> None:
        pass

    def pressed(self, spot: tuple[int, int]) -> None:
        pass

    def paint_under(self, surface: pygame.Surface) -> None:
        pass

    def paint_over(self, surface: pygame.Surface) -> None:
        pass

    def takes(self, key: pygame.Event) -> bool:
        """Handle a key press while it is being typed in, and return whether it was used."""
        return False

    def commit(self) -> None:
        """Apply what was typed, on losing the focus."""


class WidgetGroup:
    def __init__(self, screen: Screen, size: tuple[int, int], framed: bool = False) -> None:
        self.screen, self.rect = screen, screen.rect((0, 0, *size))
        self.manager = _Manager(self)
        self.widgets: list[Widget] = []
        self.focused: Widget | None = None
        """The field that is being typed in."""
        self._backdrop = pygame.Surface(self.rect.size)
        self._backdrop.fill(palette.PANEL)
        if framed:
            pygame.draw.rect(self._backdrop, palette.FAINT, self._backdrop.get_rect(), screen.px(1))
        self._image = self._backdrop.copy()
        self._pointed = False
        self.invalidate()

    def crop(self, width: int) -> None:
        """Drop the room at its right that was not needed."""
        self.rect.width = self.screen.px(width)
        self._image = pygame.Surface(self.rect.size)

    def invalidate(self) -> None:
        self._awake_s, self.stale = time.perf_counter() + _AWAKE_S, True

    @property
    def focusable(self) -> list[Widget]:
        return [w for w in self.widgets if w.shown and w.element and w.element.is_enabled]

    def local(self, pixel: tuple[int, int]) -> tuple[int, int]:
        return pixel[0] - self.rect.x, pixel[1] - self.rect.y

    def label(
        self, text: str, rect: RectLike, colour: palette.Colour = palette.QUIET, bold: int = 0
    ) -> None:
        """Write from the left of a rectangle, wrapping within it. `bold` is the size of a title."""
        area, size = self.screen.rect(rect), self.screen.px(bold or TEXT_SIZE)
        image = rendered_text(text, size, colour, "Bold" if bold else "Regular", area.width)
        self._backdrop.fill(palette.PANEL, area)
        self._backdrop.set_clip(area)
        place(self._backdrop, image, x=area.x, y=max(area.centery - image.height // 2, area.y))
        self._backdrop.set_clip(None)
        self.invalidate()

    def under(self, pixel: tuple[int, int]) -> Widget | None:
        spot = self.local(pixel)
        return next((c for c in self.widgets if c.shown and c.rect.collidepoint(spot)), None)

    def focus(self, widget: Widget | None) -> None:
        before, self.focused = self.focused, widget
        self.manager.set_focus_set(widget.element if widget else None)
        self.invalidate()
        if before and before is not widget:
            before.commit()

    def handle(self, event: pygame.Event) -> None:
        if event.type in POINTER_EVENTS:
            inside = self.rect.collidepoint(self.screen.at(event.pos))
            if inside or self._pointed or event.type != pygame.MOUSEMOTION:
                self.invalidate()
            self._pointed = inside or (self._pointed and any(getattr(event, "buttons", ())))
        else:
            self.invalidate()
        if event.type == pygame.MOUSEBUTTONDOWN and event.button == pygame.BUTTON_LEFT:
            widget = self.under(pixel := self.screen.at(event.pos))
            if self.focused and widget is not self.focused:
                self.focus(None)
            if widget:
                widget.pressed(self.local(pixel))
        if event.type == pygame.KEYDOWN and self.focused and self.focused.takes(event):
            return
        self.manager.process_events(event)

    def update(self, elapsed_s: float, pointable: bool = True) -> None:
        for widget in self.widgets:
            widget.sync()
        if self.stale or self.focused or time.perf_counter() < self._awake_s:
            if pointable:
                self.manager.update(elapsed_s)
            else:
                self.manager.get_sprite_group().update(elapsed_s)
            self.stale = False
            self._image.blit(self._backdrop)
            for widget in self.widgets:
                widget.paint_under(self._image)
            self.manager.draw_ui(self._image)
            for widget in self.widgets:
                widget.paint_over(self._image)

    def draw(self, surface: pygame.Surface) -> None:
        surface.blit(self._image, self.rect)
