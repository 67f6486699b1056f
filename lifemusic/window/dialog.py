"""A modal dialog: it takes all input while it is open, and the music goes on behind it."""

from collections.abc import Callable

import pygame

from lifemusic.errors import LifeMusicError
from lifemusic.graphics import palette
from lifemusic.window.focus import ENTER, Focus
from lifemusic.window.shell import Shell
from lifemusic.window.widget_group import WidgetGroup
from lifemusic.window.widgets import Button, Face

MARGIN, TALL = 20, 30


class Dialog(WidgetGroup):
    def __init__(self, shell: Shell, title: str, size: tuple[int, int]) -> None:
        """Open it, on top of any other."""
        super().__init__(shell.screen, size, framed=True)
        self.shell, (self.width, self.height) = shell, size
        self.title = title
        self.keys: dict[int, Callable[[], object]] = {pygame.K_ESCAPE: self.close}
        self.anchor: tuple[int, int] | None = None
        """Where its top left should be. With None, it is centred."""
        self.popup = False
        """Whether a click outside closes it."""
        self.on_event: Callable[[pygame.Event], object] = lambda event: None
        self._ring = Focus(shell.screen, shell.point_at)
        self._ring.order = lambda: self.focusable
        if title:
            self.label(title, (MARGIN, 14, self.width - 2 * MARGIN, 28), palette.TEXT, bold=16)
        shell.pointer.end_drag()
        if title or shell.studio.notices.latest.error:  # It would seem to be about the dialog.
            shell.studio.notices.say("")
        shell.dialogs.append(self)

    def close(self) -> None:
        if self in self.shell.dialogs:
            self.shell.dialogs.remove(self)

    def answers(self, *answers: tuple[str, int | None, Callable[[], object]]) -> None:
        """Add buttons along the bottom, each with a key. The first is the default, on Enter.

        An answer closes the dialog, unless it raises an error, which is then shown.
        """
        right, y = self.width - MARGIN, self.height - TALL - 16
        for text, key, action in answers:

            def answer(action: Callable[[], object] = action) -> None:
                try:
                    action()
                    self.close()
                except LifeMusicError as error:
                    self.shell.studio.notices.report(error)

            self.keys |= dict.fromkeys(ENTER if key is None else [key], answer)
            hint = "Enter" if key is None else "Esc" if key == pygame.K_ESCAPE else chr(key).upper()
            width = 46 + 7 * len(text + hint)
            right -= width
            Button(
                self, (right, y, width, TALL), Face(f"{text}  ({hint})", lit=key is None), answer
            )
            right -= 8

    def or_cancel(self, text: str, action: Callable[[], object]) -> None:
        self.answers((text, None, action), ("Cancel", pygame.K_ESCAPE, self.close))

    def handle(self, event: pygame.Event) -> None:
        is_key, ring = event.type == pygame.KEYDOWN, self._ring
        if self.focused or event.type == pygame.MOUSEBUTTONDOWN:
            ring.current = self.focused
        is_own = is_key and event.key in self.keys and not (ring.current and event.key in ENTER)
        if is_key and not is_own and ring.uses(event, typing=bool(self.focused)):
            self.invalidate()
        elif is_key and event.key in self.keys:
            self.keys[event.key]()
            self.invalidate()
        elif (
            self.popup
            and event.type == pygame.MOUSEBUTTONDOWN
            and not self.rect.collidepoint(self.screen.at(event.pos))
        ):
            self.close()
        else:
            super().handle(event)
            self.on_event(event)

    def draw(self, surface: pygame.Surface) -> None:
        self.rect.center = surface.get_rect().center
        self.rect.topleft = self.anchor or self.rect.topleft
        self.rect.clamp_ip(surface.get_rect().inflate(-8, -8))
        super().draw(surface)
        self._ring.update()
        if self._ring.current is not self.focused:
            self._ring.draw(surface)
