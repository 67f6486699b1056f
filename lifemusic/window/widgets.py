"""pygame_gui's widgets, each bound to what it shows."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import pygame
from pygame.typing import RectLike
from pygame_gui.elements import UIButton, UIHorizontalSlider, UITextEntryLine

from lifemusic.control.map_file import target_of
from lifemusic.graphics import palette
from lifemusic.graphics.text import place, renderable, rendered_text, shortened
from lifemusic.window.focus import ARROWS, ENTER
from lifemusic.window.icons import icon
from lifemusic.window.look import TEXT_SIZE
from lifemusic.window.shell import Shell
from lifemusic.window.widget_group import Widget, WidgetGroup

_BLANK = palette.mixed(palette.FAINT, palette.QUIET, 0.5)  # An empty field's example.


class Face(NamedTuple):
    """What a button shows."""

    text: str = ""
    icon: str = ""
    enabled: bool = True
    lit: bool = False
    menu: bool = False
    picture: pygame.Surface | None = None
    left: bool = False
    """Whether its icon and text start at the left."""
    ink: palette.Colour | None = None
    """That of its icon."""
    is_next: bool = False
    """Whether it is what a newcomer should press next."""


class Button(Widget):
    """A button, hidden while its face is None. One that performs an action can be MIDI-learnt."""

    def __init__(
        self,
        group: WidgetGroup,
        rect: RectLike,
        face: Face | Callable[[], Face | None],
        action: Callable[[], object],
        tip: str = "",
    ) -> None:
        super().__init__(group, rect, tip)
        self._face_now = face if callable(face) else lambda: face
        self._action = action
        self.element = UIButton(self.rect, "", group.manager, command=lambda: action())
        self.face: Face | None = Face()
        if isinstance(action, partial) and getattr(action.func, "__func__", None) is Shell.perform:
            self.target = partial(target_of, *action.args)

    def sync(self) -> None:
        face = self._face_now()
        if face == self.face:
            return
        self.face, self.shown = face, face is not None
        if face is None:
            self.element.hide()
        else:
            self.element.show()
            self.element.enable()
            if not face.enabled:
                self.element.disable()
            elif face.lit:
                self.element.select()
            else:
                self.element.unselect()
        self.group.invalidate()

    @property
    def text_room(self) -> int:
        has_icon = self.face and (self.face.menu or self.face.icon)
        return self.rect.width - self.group.screen.px(30 if has_icon else 4)

    def uses(self, key: pygame.Event) -> bool:
        if is_press := key.key in (*ENTER, pygame.K_SPACE):
            self._action()
        return is_press

    def paint_over(self, surface: pygame.Surface) -> None:
        if self.face is None:
            return
        text, name, enabled, lit, menu, picture, at_left, icon_ink, is_next = self.face
        px, rect, ink = self.group.screen.px, self.rect, palette.TEXT if enabled else palette.FAINT
        if is_next and enabled and not lit:
            paint = palette.mixed(palette.ACCENT, palette.SOUNDING, 0.3 * self.element.hovered)
            pygame.draw.rect(surface, paint, rect, border_radius=px(5))
            ink = palette.GROUND
        if picture:
            place(surface, picture, midtop=(rect.centerx, rect.y + px(6)))
            words = rendered_text(shortened(text, px(11), rect.width - px(2)), px(11), ink)
            place(surface, words, midbottom=(rect.centerx, rect.bottom - px(4)))
            return
        size = px(TEXT_SIZE)
        words = rendered_text(shortened(text, size, self.text_room), size, ink)
        if menu:
            place(surface, words, midleft=(rect.x + px(8), rect.centery))
            arrow = icon("menu", px(16), palette.QUIET)
            place(surface, arrow, midright=(rect.right - px(5), rect.centery))
        elif name and text:
            left = rect.x + px(7) if at_left else rect.centerx - (words.width + px(21)) // 2
            place(surface, icon(name, px(16), icon_ink or ink), midleft=(left, rect.centery))
            place(surface, words, midleft=(left + px(21), rect.centery))
        else:
            place(surface, icon(name, px(18), ink) if name else words, center=rect.center)


class Readout(Widget):
    """A line of text that follows a value."""

    def __init__(
        self,
        group: WidgetGroup,
        rect: RectLike,
        get: Callable[[], str],
        tip: str,
        ink: palette.Colour,
        at_right: bool = False,
    ) -> None:
        super().__init__(group, rect, tip)
        self._get, self.text, self._ink, self._at_right = get, "", ink, at_right

    def sync(self) -> None:
        if (text := self._get()) != self.text:
            self.text, self.group.stale = text, True

    def paint_over(self, surface: pygame.Surface) -> None:
        size = self.group.screen.px(12)
        words = rendered_text(shortened(self.text, size, self.rect.width), size, self._ink)
        left = self.rect.right - words.width if self._at_right else self.rect.x
        place(surface, words, midleft=(left, self.rect.centery))


class Slider(Widget):
    """A horizontal slider. `put` gets the value, and a gesture that lasts for one drag."""

    ink = palette.OLD

    def __init__(
        self,
        group: WidgetGroup,
        rect: RectLike,
        span: tuple[float, float, float],
        get: Callable[[], float],
        put: Callable[[float, object], object],
        tip: str,
    ) -> None:
        """`span` is the lowest value, the highest, and the step between values."""
        super().__init__(group, rect, tip)
        self._span, self._get, self._put = span, get, put
        self._knob = group.screen.px(14)
        track = pygame.Rect(
            self.rect.x, self.rect.centery - self._knob // 2, self.rect.w, self._knob
        )
        self.element = UIHorizontalSlider(track, 0.0, (0.0, 1.0), group.manager, click_increment=0)
        self._share, self._value, self._gesture = 0.0, span[0], object()

    def pressed(self, spot: tuple[int, int]) -> None:
        """Bring the knob under the pointer, so that the same press can drag it."""
        self._gesture = object()
        share = (spot[0] - self.rect.x - self._knob / 2) / (self.rect.width - self._knob)
        self.element.set_current_value(min(max(share, 0.0), 1.0))
        self.sync()

    def enter(self) -> None:
        self._gesture = object()

    def uses(self, key: pygame.Event) -> bool:
        """Left and Right move it by a step, or with Shift by ten."""
        (low, high, step), (way, _) = self._span, ARROWS.get(key.key, (0, 0))
        if way:
            value = self._get() + way * step * (10 if key.mod & pygame.KMOD_SHIFT else 1)
            self._put(round(min(max(value, low), high), 6), self._gesture)
        return bool(way)

    def sync(self) -> None:
        low, high, step = self._span
        share = self.element.get_current_value()
        if share != self._share:
            self._share = share
            value = round(low + round(share * (high - low) / step) * step, 6)
            if value != self._value:
                self._value = value
                self._put(value, self._gesture)
        elif (value := self._get()) != self._value:
            self._value, self._share = value, min(max((value - low) / (high - low), 0.0), 1.0)
            self.element.set_current_value(self._share)
            self.group.invalidate()

    def paint_under(self, surface: pygame.Surface) -> None:
        thick = self.group.screen.px(4)
        track = pygame.Rect(self.rect.x, self.rect.centery - thick // 2, self.rect.width, thick)
        pygame.draw.rect(surface, palette.LINE, track, border_radius=thick)
        track.width = round(self._knob / 2 + self._share * (track.width - self._knob))
        pygame.draw.rect(surface, self.ink, track, border_radius=thick)


class Entry(Widget):
    """A text field. `put` gets its text on Enter or on a click elsewhere, and Esc reverts it."""

    def __init__(
        self,
        group: WidgetGroup,
        rect: RectLike,
        get: Callable[[], str],
        put: Callable[[str], object] | None = None,
        tip: str = "",
        blank: str = "",
    ) -> None:
        """With no `put`, the text stays as typed until `get` changes."""
        super().__init__(group, rect, tip)
        self._get, self._put, self._blank = get, put, blank
        self.understood: Callable[[str], str] | None = None
        """Says how its text would be read."""
        self.element = UITextEntryLine(self.rect, group.manager)
        self.element.set_text_length_limit(1000)
        self._given: str | None = None
        self.sync()

    @property
    def edited(self) -> bool:
        return self._given is None or self.element.get_text() != renderable(self._given)

    @property
    def text(self) -> str:
        """What was typed, or else what it was given, with any letters that it cannot show."""
        return self.element.get_text() if self.edited else self._given or ""

    def sync(self) -> None:
        if (self.group.focused is not self or not self._put) and self._get() != self._given:
            self._given = self._get()
            if self.edited:
                self.element.set_text(renderable(self._given))
            self.group.invalidate()

    def pressed(self, spot: tuple[int, int]) -> None:
        self.group.focus(self)

    def enter(self) -> None:
        self.select()

    def leave(self) -> None:
        if self.group.focused is self:
            self.group.focus(None)

    def uses(self, key: pygame.Event) -> bool:
        if key.key in ENTER:
            self.select()
        return key.key in ENTER

    def select(self) -> None:
        self.group.focus(self)
        self.element.select_range = [0, len(self.text)]
        self.element.edit_position = len(self.text)
        self.element.cursor_has_moved_recently = True

    def takes(self, key: pygame.Event) -> bool:
        if key.key == pygame.K_ESCAPE:
            self.element.set_text(renderable(self._given or ""))
        if key.key in (*ENTER, pygame.K_ESCAPE):
            self.group.focus(None)
        return self.group.focused is not self

    def commit(self) -> None:
        if self._put and self.edited:
            self._given = None
            self._put(self.text)

    def paint_over(self, surface: pygame.Surface) -> None:
        if self._blank and not self.text:
            px = self.group.screen.px
            words = rendered_text(self._blank, px(TEXT_SIZE), _BLANK)
            place(surface, words, midleft=(self.rect.x + px(9), self.rect.centery))
