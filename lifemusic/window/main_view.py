"""Where the window's parts go, and the drawing of one frame."""

import pygame

from lifemusic.control.map_file import Target
from lifemusic.graphics import palette
from lifemusic.window import banners, forecast_row, learn, song_strip, toolbars
from lifemusic.window.form import PANEL_WIDTH
from lifemusic.window.mixer import MixerBar
from lifemusic.window.panel import Panel
from lifemusic.window.screen import SMALLEST
from lifemusic.window.shell import Shell
from lifemusic.window.song_strip import SongStrip
from lifemusic.window.widget_group import WidgetGroup

_TIP_S = 0.5
_FIRST_HINT = "Press M to hear this generation, or Space to play on. H shows every key."
_DRAWING_HINT = "Change your drawing and press Compose, or click a card to go back to the song."


def _beside(dialog: pygame.Rect, surface: pygame.Surface, room: int) -> dict[str, tuple[int, int]]:
    """Return where a notice goes so as not to cover a dialog. With no room, it is not shown."""
    if surface.height - dialog.bottom >= room:
        return {"midtop": (dialog.centerx, dialog.bottom + room // 8)}
    return {"midbottom": (dialog.centerx, dialog.top - room // 8)} if dialog.top >= room else {}


class MainView:
    def __init__(self, shell: Shell) -> None:
        self._shell, self._screen = shell, shell.screen
        self._studio, self._grid = shell.studio, shell.grid
        self.panel = Panel(shell)
        self.forecast = forecast_row.ForecastRow(shell.screen, shell.studio)
        self._transport, self._corner = toolbars.transport(shell), toolbars.corner(shell)
        self._rail, self._view = toolbars.rail(shell), toolbars.view_buttons(shell)
        self._generations, self.song_strip = toolbars.generation_buttons(shell), SongStrip(shell)
        self.mixer = MixerBar(shell)
        self._cancel = toolbars.cancel_button(shell)
        self._heading = pygame.Rect()
        self._bare: list[pygame.Rect] = []  # What no part covers.
        self._laid_out: object = None
        self._has_played = self._has_mended = False
        self.frames, self.drawn_s = 0, self._studio.now()
        shell.pointed_control = self._pointed_control
        self._lay_out()

    @property
    def groups(self) -> list[WidgetGroup]:
        groups = [self._transport, self._corner, self._rail, self._view, self._generations]
        groups += [self.song_strip.toolbar] if self.song_strip.shown else []
        groups += [self.mixer.group] if self.mixer.group else []
        groups += [self.panel.group] if self._shell.panel_shown else []
        return [*groups, self._cancel] if banners.slow_job(self._studio) else groups

    @property
    def listening(self) -> list[WidgetGroup]:
        """The groups that take input."""
        return [self._shell.dialogs[-1]] if self._shell.dialogs else self.groups

    def _pointed_control(self) -> Target | None:
        shell = self._shell
        for group in self.listening:
            if widget := group.under(shell.pointed):
                return widget.target()
        card = self.song_strip.card_at(self._screen.at(shell.pointed))
        return None if card is None or shell.dialogs else self.song_strip.control(card)

    def _draw_group(self, surface: pygame.Surface, group: WidgetGroup) -> None:
        group.draw(surface)
        if self._shell.remote.knobs.in_use:
            for widget in group.widgets:
                box = widget.rect.move(group.rect.topleft)
                learn.mark(self._shell, surface, box, widget.target() if widget.shown else None)

    def _lay_out(self) -> None:
        px, size = self._screen.px, self._screen.surface.size
        width, height = (max(side, px(least)) for side, least in zip(size, SMALLEST, strict=True))
        top, left = px(toolbars.TOP), px(toolbars.RAIL)
        right = width - px(PANEL_WIDTH) if self._shell.panel_shown else width
        self.panel.group.rect.topleft = right, top
        layout = size, self._shell.panel_shown, self.song_strip.shown, self.mixer.shown
        if self._laid_out == layout:
            return
        self._laid_out = layout
        self._corner.rect.right, self._rail.rect.y = width, top
        self._view.rect.topright = right, top
        self._heading = pygame.Rect(left, top, self._view.rect.x - left, px(toolbars.HEADING))
        row = px(forecast_row.HEIGHT)
        strip = px(song_strip.HEIGHT) if self.song_strip.shown else 0
        self.song_strip.rect = pygame.Rect(0, height - strip, right, strip)
        self.song_strip.toolbar.rect.topleft = 0, height - strip + 1
        self.forecast.rect = pygame.Rect(left, height - strip - row, right - left, row)
        self._generations.rect.topright = self.forecast.rect.topright
        self.forecast.buttons_width = self._generations.rect.width
        below, above = self._heading.bottom, self.forecast.rect.y - self.mixer.lay_out(right - left)
        if self.mixer.group:
            self.mixer.group.rect.topleft = left, above
        self._grid.place(pygame.Rect(left, below, right - left, above - below))
        self._bare = [
            pygame.Rect(self._transport.rect.right, 0, width, top),
            pygame.Rect(0, self._rail.rect.bottom, left, height),
            pygame.Rect(right, self.panel.group.rect.bottom, width, height),
        ]

    def draw(self) -> None:
        screen, surface, now_s = self._screen, self._screen.surface, self._studio.now()
        elapsed_s, self.drawn_s = now_s - self.drawn_s, now_s
        self._has_played |= self._studio.mode is not None
        self._has_mended |= self._shell.pointer.dragging and self._shell.pointer.edits_notes
        self._lay_out()
        for group in (*self.groups, *self._shell.dialogs):
            with self._studio.notices.reporting():
                group.update(elapsed_s, group in self.listening)
        self._shell.pointer.update()
        self._grid.update(steady=self._shell.pointer.dragging)
        for bare in self._bare:
            surface.fill(palette.PANEL, bare)
        self._grid.draw(surface)
        self.forecast.draw(surface, screen.at(self._shell.pointed))
        if self.song_strip.shown:
            self.song_strip.draw(surface)
        banners.draw_heading(surface, screen, self._heading, self._studio)
        if job := banners.slow_job(self._studio):
            box = banners.draw_progress(surface, screen, job, self._grid.rect)
            self._cancel.rect.midleft = box.right + screen.px(6), box.centery
        for group in self.groups:
            self._draw_group(surface, group)
        self._draw_overlays(surface)
        document = self._studio.document
        screen.set_title(f"{document.origin.name}{' •' if document.unsaved else ''} – lifemusic")
        screen.window.flip()
        self.frames += 1

    def _draw_overlays(self, surface: pygame.Surface) -> None:
        screen, area = self._screen, self._grid.rect
        widest, bottom = area.width - screen.px(24), area.bottom - screen.px(12)
        if hint := self._hint():
            box = banners.draw_banner(
                surface, screen, hint, palette.TEXT, widest, midbottom=(area.centerx, bottom)
            )
            bottom = box.y - screen.px(6)
        dialogs = self._shell.dialogs
        if (message := banners.message(self._studio)) and not dialogs:
            banners.draw_banner(surface, screen, *message, widest, midbottom=(area.centerx, bottom))
        for dialog in dialogs:
            self._draw_group(surface, dialog)
        if message and dialogs and (edge := _beside(dialogs[-1].rect, surface, screen.px(48))):
            text, ink = message
            banners.draw_banner(surface, screen, text, ink, surface.width - screen.px(24), **edge)
        x, y = pixel = screen.at(self._shell.pointed)
        on_edge = not self._shell.dialogs and self._shell.pointer.on_edge(pixel)
        screen.set_cursor(pygame.SYSTEM_CURSOR_SIZEWE if on_edge else pygame.SYSTEM_CURSOR_ARROW)
        if self._studio.now() > self._shell.input_s + _TIP_S and (tip := self._tip(pixel, on_edge)):
            down = 24 if y < surface.height - screen.px(80) else -50
            where = x - screen.px(20), y + screen.px(down)
            banners.draw_banner(surface, screen, tip, palette.TEXT, screen.px(380), topleft=where)

    def _hint(self) -> str:
        if learning := learn.hint(self._shell):
            return learning
        if waiting := self._studio.launcher.waiting:
            return f"At the next bar: {waiting}"
        if self._grid.stamp:
            return "Click to stamp. Z rotates, X flips, and Esc puts it down."
        if self._shell.pointer.painting:
            return "Move the pointer to paint. P or a double click stops."
        if self._shell.pointer.pinning:
            return "Click to pin a cell, which then never dies, or to free it. K stops."
        if self._studio.mode and self._studio.transport.waiting:
            return self._studio.player.clock.waiting_for
        if self._studio.document.on_drawing:  # Its hint would be in the way of the pointer.
            return "" if self._grid.pointed else _DRAWING_HINT
        if self._studio.document.song.form and not self._has_played:
            return "Press Q to play the song. H shows every key."
        if self._shell.pointer.edits_notes and self._grid.pointed and not self._has_mended:
            return "Drag a note to move it. Click to add one, or to remove one."
        return "" if self._has_played else _FIRST_HINT

    def _tip(self, pixel: tuple[int, int], on_edge: bool) -> str:
        for group in self.listening:
            if widget := group.under(self._shell.pointed):
                tip = learn.tip(self._shell, widget.tip, widget.target())
                return "" if widget is group.focused else tip
        generation = self.forecast.generation_at(pixel)
        if generation is not None and not self._shell.dialogs:
            return f"Go to generation {generation:,} and play it"
        idle = not (self._shell.dialogs or self._studio.mode)  # Else it would hide the playhead.
        if not self._shell.dialogs and self.song_strip.retake_at(pixel) is not None:
            return "New take of this section. The others stay as they are"
        if idle and self.song_strip.card_at(pixel) is not None:
            return "Click to edit, drag to move, double click to rename. Space plays from here"
        return "Drag to change the number of steps" if on_edge else ""
