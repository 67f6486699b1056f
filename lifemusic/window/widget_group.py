"""A sheet: a rectangle of controls that can be moved as one, and is redrawn only when touched."""

import time
from functools import cache
from typing import TYPE_CHECKING, Any

import pygame
import pygame_gui
from pygame.typing import RectLike

from lifemusic.graphics import palette
from lifemusic.graphics.text import place, rendered_text
from lifemusic.window.screen import Screen
from lifemusic.window.theme import TEXT_SIZE, theme

if TYPE_CHECKING:
    from lifemusic.window.widgets import Control, Entry

_AWAKE_S = 0.4
_POINTER_EVENTS = (pygame.MOUSEMOTION, pygame.MOUSEBUTTONDOWN, pygame.MOUSEBUTTONUP)


@cache
def _shared_theme(screen: Screen) -> Any:
    return pygame_gui.UIManager((1, 1), theme(screen), enable_live_theme_updates=False).get_theme()


class _Manager(pygame_gui.UIManager):
    def __init__(self, group: "WidgetGroup") -> None:
        self._group = group
        super().__init__(group.rect.size, enable_live_theme_updates=False)

    def create_new_theme(self, theme_path: Any = None) -> Any:
        return _shared_theme(self._group.screen)

    def calculate_scaled_mouse_position(self, position: tuple[int, int]) -> tuple[int, int]:
        return self._group.local(position)


class WidgetGroup:
    def __init__(self, screen: Screen, size: tuple[int, int], framed: bool = False) -> None:
        self.screen, self.rect = screen, screen.rect((0, 0, *size))
        self.manager = _Manager(self)
        self.controls: list[Control] = []
        self.focused: Entry | None = None
        self._backdrop = pygame.Surface(self.rect.size)
        self._backdrop.fill(palette.PANEL)
        if framed:
            pygame.draw.rect(self._backdrop, palette.FAINT, self._backdrop.get_rect(), screen.px(1))
        self._image = self._backdrop.copy()
        self._pointed = False
        self.touch()

    def touch(self) -> None:
        self._awake_s, self.stale = time.perf_counter() + _AWAKE_S, True

    def local(self, pointer: tuple[int, int]) -> tuple[int, int]:
        x, y = self.screen.at(pointer)
        return x - self.rect.x, y - self.rect.y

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
        self.touch()

    def under(self, pointer: tuple[int, int]) -> "Control | None":
        spot = self.local(pointer)
        return next((c for c in self.controls if c.shown and c.rect.collidepoint(spot)), None)

    def focus(self, entry: "Entry | None") -> None:
        before, self.focused = self.focused, entry
        self.manager.set_focus_set(entry.element if entry else None)
        self.touch()
        if before and before is not entry:
            before.commit()

    def handle(self, event: pygame.Event) -> None:
        if event.type in _POINTER_EVENTS:
            inside = self.rect.collidepoint(self.screen.at(event.pos))
            if inside or self._pointed or event.type != pygame.MOUSEMOTION:
                self.touch()
            self._pointed = inside or (self._pointed and any(getattr(event, "buttons", ())))
        else:
            self.touch()
        if event.type == pygame.MOUSEBUTTONDOWN and event.button == pygame.BUTTON_LEFT:
            control = self.under(event.pos)
            if self.focused and control is not self.focused:
                self.focus(None)
            if control:
                control.pressed(self.local(event.pos))
        if event.type == pygame.KEYDOWN and self.focused and self.focused.takes(event):
            return
        self.manager.process_events(event)

    def update(self, elapsed_s: float, pointable: bool = True) -> None:
        for control in self.controls:
            control.sync()
        if self.stale or self.focused or time.perf_counter() < self._awake_s:
            if pointable:
                self.manager.update(elapsed_s)
            else:
                self.manager.get_sprite_group().update(elapsed_s)
            self.stale = False
            self._image.blit(self._backdrop)
            for control in self.controls:
                control.paint_under(self._image)
            self.manager.draw_ui(self._image)
            for control in self.controls:
                control.paint_over(self._image)

    def draw(self, surface: pygame.Surface) -> None:
        surface.blit(self._image, self.rect)
