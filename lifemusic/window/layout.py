"""A layout: which controls surround the grid, and where they go."""

from collections.abc import Hashable

import pygame

from lifemusic.window import toolbars
from lifemusic.window.cards import Cards
from lifemusic.window.shell import Shell
from lifemusic.window.widget_group import WidgetGroup

HINT_HEIGHT = 28
_POINTER_S = 2.5


class Layout:
    def __init__(self, shell: Shell) -> None:
        self.shell, self.px = shell, shell.screen.px
        self.groups: list[WidgetGroup] = []
        self.cards: Cards | None = None
        self.hint_line = pygame.Rect()
        """Where hints and notices are written. With no height, they lie on the grid."""

    @property
    def has_song(self) -> bool:
        return bool(self.shell.studio.document.song.form)

    def depends_on(self) -> Hashable:
        """Return what it must be laid out again for, besides the window's size."""
        return None

    def lay_out(self, width: int, height: int) -> pygame.Rect:
        """Set `groups`, `cards` and `hint_line`, and return what is left for the grid."""
        raise NotImplementedError

    def draw(self, surface: pygame.Surface) -> None:
        """Draw what it has besides, under the groups."""

    def draw_over(self, surface: pygame.Surface) -> None:
        pass

    def tip_at(self, pixel: tuple[int, int]) -> str:
        return ""

    def click(self, pixel: tuple[int, int]) -> None:
        pass


class StageLayout(Layout):
    """The grid alone. A way out appears while the pointer moves."""

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        bar = toolbars.Toolbar(shell, 200, 42, x=6)
        bar.bindings("stage menu")
        self._buttons = bar.fitted()

    def depends_on(self) -> bool:
        shell = self.shell
        return bool(shell.focus.current) or shell.studio.now() < shell.moved_s + _POINTER_S

    def lay_out(self, width: int, height: int) -> pygame.Rect:
        self._buttons.rect.right = width
        self.groups = [self._buttons] if self.depends_on() else []
        self.hint_line = pygame.Rect(0, height, width, 0)
        return pygame.Rect(0, 0, width, height)
