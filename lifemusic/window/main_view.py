"""The window's three layouts around the grid, and the drawing of one frame."""

import pygame

from lifemusic.control.map_file import Target
from lifemusic.graphics import palette
from lifemusic.window import banners, hints, learn, toolbars
from lifemusic.window.cell_cursor import CellCursor
from lifemusic.window.focus import Focusable
from lifemusic.window.layout import Layout, StageLayout
from lifemusic.window.screen import SMALLEST
from lifemusic.window.shell import Shell
from lifemusic.window.simple_layout import SimpleLayout
from lifemusic.window.studio_layout import StudioLayout
from lifemusic.window.widget_group import Widget, WidgetGroup

_TIP_S = 0.5


class MainView:
    def __init__(self, shell: Shell) -> None:
        self._shell, self._screen = shell, shell.screen
        self._studio, self._grid = shell.studio, shell.grid
        self.hints, self.cursor = hints.Hints(shell), CellCursor(shell)
        self.frames, self.drawn_s = 0, self._studio.now()
        shell.pointed_control, shell.focus.order = self._pointed_control, self._focus_order
        self.rebuild()

    def rebuild(self) -> None:
        """Make the widgets afresh, as for another density."""
        self._layouts: dict[type[Layout], Layout] = {}
        self._cancel = toolbars.cancel_button(self._shell)
        self._laid_out: object = None
        self._lay_out()

    @property
    def groups(self) -> list[WidgetGroup]:
        return self.layout.groups + [self._cancel] * bool(banners.slow_job(self._studio))

    @property
    def listening(self) -> list[WidgetGroup]:
        """The groups that take input."""
        return [self._shell.dialogs[-1]] if self._shell.dialogs else self.groups

    @property
    def pointed_widget(self) -> Widget | None:
        found = (group.under(self._shell.pointed) for group in self.listening)
        return next(filter(None, found), None)

    def _pointed_control(self) -> Target | None:
        if widget := self.pointed_widget:
            return widget.target()
        cards = None if self._shell.dialogs else self.layout.cards
        number = cards.card_at(self._shell.pointed) if cards else None
        return cards.control(number) if cards and number is not None else None

    def _focus_order(self) -> list[Focusable]:
        widgets = (widget for group in self.groups for widget in group.focusable)
        return [self.cursor, *widgets, *filter(None, [self.layout.cards])]

    def _lay_out(self) -> None:
        shell, px, size = self._shell, self._screen.px, self._screen.surface.size
        kind = StudioLayout if shell.preferences.studio else SimpleLayout
        shown = StageLayout if shell.on_stage else kind
        if shown not in self._layouts:
            self._layouts[shown] = shown(shell)
        self.layout = layout = self._layouts[shown]
        if self._laid_out != (key := (size, layout, layout.depends_on())):
            self._laid_out = key
            width, height = (
                max(side, px(least)) for side, least in zip(size, SMALLEST, strict=True)
            )
            self._grid.place(area := layout.lay_out(width, height))
            self._around = [
                (0, 0, width, area.y),
                (0, area.bottom, width, height),
                (0, area.y, area.x, area.height),
                (area.right, area.y, width, area.height),
            ]

    def _draw_group(self, surface: pygame.Surface, group: WidgetGroup) -> None:
        group.draw(surface)
        if self._shell.remote.knobs.in_use:
            for widget in group.widgets:
                learn.mark(
                    self._shell, surface, widget.box, widget.target() if widget.shown else None
                )

    def draw(self) -> None:
        shell, screen, now_s = self._shell, self._screen, self._studio.now()
        surface, elapsed_s, self.drawn_s = screen.surface, now_s - self.drawn_s, now_s
        self._lay_out()
        layout, hint = self.layout, self.hints.current("" if shell.dialogs else self.tip())
        for group in (*self.groups, *shell.dialogs):
            with self._studio.notices.reporting():
                group.update(elapsed_s, group in self.listening)
        shell.focus.update()
        shell.pointer.update()
        self._grid.update(steady=shell.pointer.dragging)
        for area in self._around:
            surface.fill(palette.PANEL, area)
        self._grid.draw(surface)
        if layout.cards:
            layout.cards.draw(surface)
        layout.draw(surface)
        if job := banners.slow_job(self._studio):
            box = banners.draw_progress(surface, screen, job, self._grid.rect)
            self._cancel.rect.midleft = box.right + screen.px(6), box.centery
        for group in self.groups:
            self._draw_group(surface, group)
        if shell.dialogs:
            self._draw_dialogs(surface)
        else:
            layout.draw_over(surface)
            banners.draw_hint(surface, screen, hint, layout.hint_line)
            shell.focus.draw(surface)
        on_edge = not shell.dialogs and shell.pointer.on_edge(shell.pointed)
        screen.set_cursor(pygame.SYSTEM_CURSOR_SIZEWE if on_edge else pygame.SYSTEM_CURSOR_ARROW)
        document = self._studio.document
        name = document.song.title or document.origin.name
        screen.set_title(f"{name}{' •' if document.unsaved else ''} – lifemusic")
        screen.window.flip()
        self.frames += 1

    def _draw_dialogs(self, surface: pygame.Surface) -> None:
        """Draw them, and beside the last a notice, or beside one of its widgets a tip."""
        shell, screen = self._shell, self._screen
        for dialog in shell.dialogs:
            self._draw_group(surface, dialog)
        if notice := hints.notice(shell):
            banners.draw_beside(surface, screen, notice, shell.dialogs[-1].rect)
        elif (widget := self.pointed_widget) and self._studio.now() > shell.input_s + _TIP_S:
            banners.draw_beside(surface, screen, hints.Hint(self.tip()), widget.box)

    def tip(self) -> str:
        """Return the help for what is pointed at. After a click it is no longer needed."""
        shell, cards, pixel = self._shell, self.layout.cards, self._shell.pointed
        if shell.clicked_s >= shell.moved_s and not shell.focus.current:
            return ""
        if widget := self.pointed_widget:
            return learn.tip(shell, widget.tip, widget.target())
        if cards and cards.retake_at(pixel) is not None:
            return "New take of this section. The others stay as they are"
        if cards and cards.ruler_at(pixel):
            return "Click, or press Enter, to play from here"
        if cards and cards.card_at(pixel) is not None:
            return "Click to go to this section, or drag it to move it"
        if shell.pointer.on_edge(pixel):
            return "Drag to change the number of steps"
        return self.layout.tip_at(pixel)
