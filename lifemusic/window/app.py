"""The window's parts, and the loop that feeds them input."""

import threading
import time
from collections.abc import Callable
from pathlib import Path

import pygame

from lifemusic.formats.sources import Opened
from lifemusic.graphics import palette
from lifemusic.life.universe import Universe
from lifemusic.playback.lookahead import Mode
from lifemusic.studio.cell_editor import CellEditor
from lifemusic.studio.file_actions import FileActions
from lifemusic.studio.recovery import Recovery
from lifemusic.studio.studio import Studio
from lifemusic.window import banners, bindings, file_dialogs, forecast_row
from lifemusic.window.dialog import Dialog
from lifemusic.window.grid_view import GridView
from lifemusic.window.icons import icon
from lifemusic.window.main_view import MainView
from lifemusic.window.panel import Panel
from lifemusic.window.pointer import Pointer
from lifemusic.window.screen import Screen

_FRAME_S, _IDLE_S, _LIVELY_S = 1 / 60, 0.04, 1.0
_MOUSE = (pygame.MOUSEMOTION, pygame.MOUSEBUTTONDOWN, pygame.MOUSEBUTTONUP)


class App:
    studio: Studio
    editor: CellEditor
    file_actions: FileActions
    grid: GridView
    pointer: Pointer
    panel: Panel
    folder: Path

    def __init__(self, screen: Screen, studio: Studio, source: Opened) -> None:
        self.screen, self.studio, self.running = screen, studio, True
        self.editor, self.file_actions, self.recovery = (
            CellEditor(studio),
            FileActions(studio),
            Recovery(studio),
        )
        self.grid, self.forecast = (
            GridView(screen, studio),
            forecast_row.ForecastRow(screen, studio),
        )
        self.pointer, self.panel = Pointer(self.grid, studio, self.editor), Panel(self)
        self.dialogs: list[Dialog] = []
        self.folder = Path.cwd()
        self.pointed = 0, 0
        """Where the pointer last was, in points."""
        self.view = MainView(self)
        self._woken = threading.Event()
        studio.wake = self._woken.set
        self._keys_down: set[int] = set()
        self._quitting: Dialog | None = None
        self._drawn: object = None
        self.input_s = time.perf_counter()
        self.file_actions.introduce(source)
        screen.window.set_icon(icon("evolve", 64, palette.ACCENT))

    # Commands that concern the window itself.

    def open(self, source: str | Path) -> None:
        self.file_actions.open(source, self.grid.go_home)

    def carry(self, stamp: Universe) -> None:
        self.grid.stamp = stamp.at(0, 0) if stamp.bounds else None
        self.pointer.let_go()

    def set_diameter(self, diameter: int) -> None:
        self.editor.set_diameter(diameter)
        self.grid.outline(self.editor.diameter)

    def toggle_panel(self) -> None:
        self.panel.shown = not self.panel.shown

    def escape(self) -> None:
        if self.grid.stamp:
            self.grid.stamp = None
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

    def handle(self, event: pygame.Event) -> None:
        self.input_s, camera = time.perf_counter(), self.grid.camera
        repeated = event.type == pygame.KEYDOWN and event.key in self._keys_down
        if event.type == pygame.KEYDOWN:
            self._keys_down.add(event.key)
        elif event.type == pygame.KEYUP:
            self._keys_down.discard(event.key)
        elif event.type == pygame.WINDOWFOCUSLOST:
            self._keys_down.clear()
        elif event.type in _MOUSE:
            self.pointed = event.pos

        typing = [group for group in self.view.listening if group.focused]
        if event.type in (pygame.QUIT, pygame.WINDOWCLOSE):
            self.ask_to_quit()
        elif event.type == pygame.DROPFILE:
            self.open(Path(event.file))
        elif repeated and event.key in (pygame.K_ESCAPE, pygame.K_RETURN) and self.dialogs:
            pass
        elif self.dialogs:
            self.dialogs[-1].handle(event)
        elif event.type == pygame.KEYDOWN and not typing:
            self._press(bindings.key_name(event), repeated)
        else:
            on_widget = any(group.under(self.pointed) for group in self.view.groups)
            for group in self.view.groups:
                group.handle(event)
            self._point(event, on_widget)
        if self.grid.camera is not camera:
            self.pointer.view_moved()

    def _press(self, key: str, repeated: bool) -> None:
        command = bindings.BY_KEY.get(key)
        if command and (command.repeats or not repeated) and command.enabled(self):
            command.run(self, key)

    def _point(self, event: pygame.Event, on_widget: bool) -> None:
        pixel = self.screen.at(self.pointed)
        if event.type == pygame.MOUSEMOTION:
            self.pointer.move(pixel)
        elif event.type == pygame.MOUSEBUTTONUP and event.button <= pygame.BUTTON_RIGHT:
            self.pointer.release()
        elif event.type == pygame.MOUSEWHEEL:
            self.pointer.wheel(event.y)
        elif event.type == pygame.WINDOWLEAVE:
            self.grid.pointed = None
        elif event.type == pygame.MOUSEBUTTONDOWN and not on_widget:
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
            self.guarded(self.handle, event)
            self.screen.set_typing(any(group.focused for group in self.view.listening))
        woken, studio = self._woken.is_set(), self.studio
        self._woken.clear()
        self.guarded(self._update)
        look_of_it = banners.message(studio), studio.mode, studio.evolving, studio.job
        lively = time.perf_counter() < self.input_s + _LIVELY_S or self.grid.animating
        busy = studio.mode or studio.evolving or studio.job
        if not (woken or lively or busy or look_of_it != self._drawn or self._caret_blinks):
            return False
        self._drawn = look_of_it
        self.guarded(self.view.draw)
        return True

    @property
    def _caret_blinks(self) -> bool:
        typing = any(group.focused for group in self.view.listening)
        return typing and time.perf_counter() > self.view.drawn_s + 0.2

    def guarded(self, work: Callable[..., object], *arguments: object) -> None:
        """An error appears in the window, and never closes it."""
        try:
            work(*arguments)
        except Exception as error:
            self.studio.complain(error)

    def _update(self) -> None:
        self.editor.plant()
        self.studio.update()
        self.studio.forecasts.update(self.studio.document.snapshot, self.studio.evolving)
        self.recovery.update()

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
        self.grid.close()
        self.screen.close()


def run(studio: Studio, source: Opened, first_generation: int) -> None:
    """Open the window on a Studio, and close both at the end."""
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
