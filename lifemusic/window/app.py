"""The window's parts, and the loop that feeds them input and draws them."""

import threading
import time
from collections.abc import Callable
from pathlib import Path

import pygame

from lifemusic import compiling, look
from lifemusic.formats.sources import Opened
from lifemusic.life.layout import Layout
from lifemusic.player.conductor import Mode
from lifemusic.player.easel import Easel
from lifemusic.player.errands import Errands
from lifemusic.player.recovery import Recovery
from lifemusic.player.studio import Studio
from lifemusic.window import banners, commands, file_dialogs, forecast_row, toolbars
from lifemusic.window.board import Board
from lifemusic.window.dialog import Dialog
from lifemusic.window.icons import icon
from lifemusic.window.panel import PANEL_WIDTH, Panel
from lifemusic.window.pointer import Pointer
from lifemusic.window.screen import SMALLEST, Screen
from lifemusic.window.sheet import Sheet

_FRAME_S, _IDLE_S, _LIVELY_S, _TIP_S = 1 / 60, 0.04, 1.0, 0.5
_MOUSE = (pygame.MOUSEMOTION, pygame.MOUSEBUTTONDOWN, pygame.MOUSEBUTTONUP)
_FIRST_HINT = "Press M to hear this generation, or Space to play on. H shows every key."


class App:
    studio: Studio
    easel: Easel
    errands: Errands
    board: Board
    pointer: Pointer
    panel: Panel

    def __init__(self, screen: Screen, studio: Studio, source: Opened) -> None:
        self.screen, self.studio, self.running = screen, studio, True
        self.easel, self.errands, self.recovery = Easel(studio), Errands(studio), Recovery(studio)
        self.board, self.forecast = Board(screen, studio), forecast_row.ForecastRow(screen, studio)
        self.pointer, self.panel = Pointer(self.board, studio, self.easel), Panel(self)
        self.dialogs: list[Dialog] = []
        self.folder = Path.cwd()
        self.pointed = 0, 0
        """Where the pointer last was, in points."""
        self.frames = 0
        self._transport, self._corner = toolbars.transport(self), toolbars.corner(self)
        self._rail, self._view = toolbars.rail(self), toolbars.view_buttons(self)
        self._cancel = toolbars.cancel_button(self)
        self._heading = pygame.Rect()
        self._bare: list[pygame.Rect] = []  # What no part covers.
        self._woken = threading.Event()
        studio.wake = self._woken.set
        self._keys_down: set[int] = set()
        self._quitting: Dialog | None = None
        self._laid_out: object = None
        self._drawn: object = None
        self._has_played = False
        self._input_s = self._drawn_s = time.perf_counter()
        self.errands.introduce(source)
        screen.window.set_icon(icon("evolve", 64, look.ACCENT))
        self._lay_out()

    # Commands that concern the window itself.

    def open(self, source: str | Path) -> None:
        self.errands.open(source, self.board.go_home)

    def carry(self, stamp: Layout) -> None:
        self.board.stamp = stamp.at(0, 0) if stamp.bounds else None
        self.pointer.let_go()

    def set_diameter(self, diameter: int) -> None:
        self.easel.set_diameter(diameter)
        self.board.outline(self.easel.diameter)

    def toggle_panel(self) -> None:
        self.panel.shown = not self.panel.shown

    def escape(self) -> None:
        if self.board.stamp:
            self.board.stamp = None
        elif banners.slow_job(self.studio):
            self.studio.cancel()
        else:
            self.ask_to_quit()

    def ask_to_quit(self) -> None:
        if not self.studio.document.unsaved:
            self.quit()
        elif self._quitting not in self.dialogs:
            self._quitting = file_dialogs.ask_to_quit(self)

    def quit(self) -> None:
        self.running = False

    # Input.

    @property
    def sheets(self) -> list[Sheet]:
        sheets = [self._transport, self._corner, self._rail, self._view]
        sheets += [self.panel.sheet] if self.panel.shown else []
        return [*sheets, self._cancel] if banners.slow_job(self.studio) else sheets

    @property
    def _listening(self) -> list[Sheet]:
        return [self.dialogs[-1]] if self.dialogs else self.sheets

    def handle(self, event: pygame.Event) -> None:
        self._input_s, camera = time.perf_counter(), self.board.camera
        repeated = event.type == pygame.KEYDOWN and event.key in self._keys_down
        if event.type == pygame.KEYDOWN:
            self._keys_down.add(event.key)
        elif event.type == pygame.KEYUP:
            self._keys_down.discard(event.key)
        elif event.type == pygame.WINDOWFOCUSLOST:
            self._keys_down.clear()
        elif event.type in _MOUSE:
            self.pointed = event.pos

        typing = [sheet for sheet in self._listening if sheet.focused]
        if event.type in (pygame.QUIT, pygame.WINDOWCLOSE):
            self.ask_to_quit()
        elif event.type == pygame.DROPFILE:
            self.open(Path(event.file))
        elif repeated and event.key in (pygame.K_ESCAPE, pygame.K_RETURN) and self.dialogs:
            pass
        elif self.dialogs:
            self.dialogs[-1].handle(event)
        elif event.type == pygame.KEYDOWN and not typing:
            self._press(commands.key_name(event), repeated)
        else:
            on_sheet = any(sheet.under(self.pointed) for sheet in self.sheets)
            for sheet in self.sheets:
                sheet.handle(event)
            self._point(event, on_sheet)
        if self.board.camera is not camera:
            self.pointer.view_moved()

    def _press(self, key: str, repeated: bool) -> None:
        command = commands.BY_KEY.get(key)
        if command and (command.repeats or not repeated) and command.enabled(self):
            command.run(self, key)

    def _point(self, event: pygame.Event, on_sheet: bool) -> None:
        pixel = self.screen.at(self.pointed)
        if event.type == pygame.MOUSEMOTION:
            self.pointer.move(pixel)
        elif event.type == pygame.MOUSEBUTTONUP and event.button <= pygame.BUTTON_RIGHT:
            self.pointer.release()
        elif event.type == pygame.MOUSEWHEEL:
            self.pointer.wheel(event.y)
        elif event.type == pygame.WINDOWLEAVE:
            self.board.pointed = None
        elif event.type == pygame.MOUSEBUTTONDOWN and not on_sheet:
            self.pointer.press(event.button, pixel)
            generation = self.forecast.generation_at(pixel)
            if generation is not None and event.button == pygame.BUTTON_LEFT:
                self.studio.go_to(generation)
                if self.studio.mode in (None, Mode.ONCE):
                    self.studio.play()

    # Frames.

    def frame(self) -> bool:
        """Take input and results, and draw if anything may have changed. Says whether it drew."""
        for event in self.screen.events():
            self._guarded(self.handle, event)
            self.screen.set_typing(any(sheet.focused for sheet in self._listening))
        woken, studio = self._woken.is_set(), self.studio
        self._woken.clear()
        self._guarded(self._update)
        self._has_played |= studio.mode is not None
        look_of_it = banners.message(studio), studio.mode, studio.evolving, studio.job
        lively = time.perf_counter() < self._input_s + _LIVELY_S or self.board.animating
        busy = studio.mode or studio.evolving or studio.job
        if not (woken or lively or busy or look_of_it != self._drawn or self._caret_blinks):
            return False
        self._drawn = look_of_it
        self._guarded(self._draw)
        return True

    @property
    def _caret_blinks(self) -> bool:
        typing = any(sheet.focused for sheet in self._listening)
        return typing and time.perf_counter() > self._drawn_s + 0.2

    def _guarded(self, work: Callable[..., object], *arguments: object) -> None:
        """An error appears in the window, and never closes it."""
        try:
            work(*arguments)
        except Exception as error:
            self.studio.complain(error)

    def _update(self) -> None:
        self.easel.plant()
        self.studio.update()
        self.studio.outlook.update(self.studio.document.state, self.studio.evolving)
        self.recovery.update()

    def _lay_out(self) -> None:
        px, size = self.screen.px, self.screen.surface.size
        width, height = (max(side, px(least)) for side, least in zip(size, SMALLEST, strict=True))
        top, left, right = (
            px(toolbars.TOP),
            px(toolbars.RAIL),
            width - px(PANEL_WIDTH) * self.panel.shown,
        )
        self.panel.sheet.rect.topleft = right, top
        if self._laid_out == (size, self.panel.shown):
            return
        self._laid_out = size, self.panel.shown
        self._corner.rect.right, self._rail.rect.y, self._view.rect.topright = (
            width,
            top,
            (right, top),
        )
        self._heading = pygame.Rect(left, top, self._view.rect.x - left, px(toolbars.HEADING))
        row = px(forecast_row.HEIGHT)
        self.forecast.rect = pygame.Rect(left, height - row, right - left, row)
        below = self._heading.bottom
        self.board.place(pygame.Rect(left, below, right - left, self.forecast.rect.y - below))
        self._bare = [
            pygame.Rect(self._transport.rect.right, 0, width, top),
            pygame.Rect(0, self._rail.rect.bottom, left, height),
            pygame.Rect(right, self.panel.sheet.rect.bottom, width, height),
        ]

    def _draw(self) -> None:
        screen, surface, now_s = self.screen, self.screen.surface, time.perf_counter()
        elapsed_s, self._drawn_s = now_s - self._drawn_s, now_s
        self._lay_out()
        for sheet in (*self.sheets, *self.dialogs):
            self._guarded(sheet.update, elapsed_s, sheet in self._listening)
        self.board.update(steady=self.pointer.dragging)
        for bare in self._bare:
            surface.fill(look.PANEL, bare)
        self.board.draw(surface)
        self.forecast.draw(surface, screen.at(self.pointed))
        banners.draw_heading(surface, screen, self._heading, self.studio)
        if job := banners.slow_job(self.studio):
            box = banners.draw_progress(surface, screen, job, self.board.rect)
            self._cancel.rect.midleft = box.right + screen.px(6), box.centery
        for sheet in self.sheets:
            sheet.draw(surface)
        self._draw_words(surface)
        screen.set_title(f"{self.errands.name}{' •' * self.studio.document.unsaved} – lifemusic")
        screen.window.flip()
        self.frames += 1

    def _draw_words(self, surface: pygame.Surface) -> None:
        screen, area = self.screen, self.board.rect
        widest, bottom = area.width - screen.px(24), area.bottom - screen.px(12)
        if hint := self._hint():
            box = banners.draw_banner(
                surface, screen, hint, look.TEXT, widest, midbottom=(area.centerx, bottom)
            )
            bottom = box.y - screen.px(6)
        for dialog in self.dialogs:
            dialog.draw(surface)
        if message := banners.message(self.studio):
            banners.draw_banner(surface, screen, *message, widest, midbottom=(area.centerx, bottom))
        x, y = pixel = screen.at(self.pointed)
        on_edge = not self.dialogs and self.pointer.on_edge(pixel)
        screen.set_cursor(pygame.SYSTEM_CURSOR_SIZEWE if on_edge else pygame.SYSTEM_CURSOR_ARROW)
        if time.perf_counter() > self._input_s + _TIP_S and (tip := self._tip(pixel, on_edge)):
            where = (
                x - screen.px(20),
                y + screen.px(24 if y < surface.height - screen.px(80) else -50),
            )
            banners.draw_banner(surface, screen, tip, look.TEXT, screen.px(380), topleft=where)

    def _hint(self) -> str:
        if self.board.stamp:
            return "Click to stamp. Z rotates, X flips, and Esc puts it down."
        if self.pointer.painting:
            return "Move the pointer to paint. P or a double click stops."
        if self.pointer.pinning:
            return "Click to pin a cell, which then never dies, or to free it. K stops."
        return "" if self._has_played else _FIRST_HINT

    def _tip(self, pixel: tuple[int, int], on_edge: bool) -> str:
        for sheet in self._listening:
            if control := sheet.under(self.pointed):
                return "" if control is sheet.focused else control.tip
        if not self.dialogs and (generation := self.forecast.generation_at(pixel)) is not None:
            return f"Go to generation {generation:,} and play it"
        return "Drag to change d, the last column" if on_edge else ""

    def run(self) -> None:
        due_s = time.perf_counter()
        while self.running:
            if self.frame():
                due_s = max(due_s + _FRAME_S, time.perf_counter())
                time.sleep(max(due_s - time.perf_counter(), 0))
            else:
                self._woken.wait(_IDLE_S)

    def close(self) -> None:
        """If the user did not choose to quit, unsaved work is kept to be recovered."""
        self.studio.close()
        self.recovery.close(keep=self.running)
        self.board.close()
        self.screen.close()


def run(studio: Studio, source: Opened, first_generation: int) -> None:
    """Open the window on a Studio, and close both at the end."""
    compiling.listeners.append(studio.say)
    try:
        app = App(Screen(), studio, source)
    except BaseException:
        studio.close()
        raise
    try:
        if not studio.choice.is_port:
            studio.set_output(studio.choice)
        if first_generation:
            studio.go_to(first_generation)
        if left_behind := app.recovery.left_behind():
            file_dialogs.offer_recovery(app, left_behind)
        app.run()
    finally:
        app.close()
