"""The window's main loop: input in, frames out."""

import threading
import time
import warnings
from collections import deque
from functools import partial
from pathlib import Path

import pygame

from lifemusic.control.remote import Remote
from lifemusic.formats.sources import Opened
from lifemusic.graphics import palette
from lifemusic.playback.outputs.output import OutputSpec
from lifemusic.runtime import halting
from lifemusic.studio.recovery import Recovery
from lifemusic.studio.studio import Studio
from lifemusic.window import bindings, file_dialogs, hints, learn
from lifemusic.window.icons import icon
from lifemusic.window.keyboard import Keyboard
from lifemusic.window.main_view import MainView
from lifemusic.window.screen import Screen
from lifemusic.window.shell import Shell
from lifemusic.window.widget_group import POINTER_EVENTS

_FRAME_S, _LIVELY_S = 1 / 60, 1.0
_IDLE_S, _FOLLOWING_S = 0.25, 0.04  # Between looks at the studio; at another program's clock.
_INPUT_S = 0.03  # Of one frame. Input that is left waits for the next.
_SHIFTS = pygame.K_LSHIFT, pygame.K_RSHIFT


def _is_key(event: pygame.Event, key: int) -> bool:
    return event.type == pygame.KEYDOWN and event.key == key


def _is_right_click(event: pygame.Event) -> bool:
    return event.type == pygame.MOUSEBUTTONDOWN and event.button == pygame.BUTTON_RIGHT


class App:
    """The window's event loop. An error is shown in the window, and never closes it."""

    def __init__(
        self, screen: Screen, studio: Studio, source: Opened, remote: Remote | None = None
    ) -> None:
        self.screen, self.studio, self.recovery = screen, studio, Recovery(studio)
        self.shell = Shell(screen, remote or Remote(studio))
        self.view = MainView(self.shell)
        self._woken = threading.Event()
        studio.on_wake = self._wake
        self._keyboard = Keyboard(screen)
        self._events: deque[pygame.Event] = deque()
        studio.files.confirm_discard = partial(file_dialogs.confirm_discard, self.shell)
        self._drawn: object = None
        studio.files.set_origin(source)
        warnings.showwarning = lambda message, *_, **__: studio.notices.warn(str(message))
        screen.window.set_icon(icon("evolve", 64, palette.ACCENT))

    def _wake(self) -> None:
        if not self._woken.is_set():
            self._woken.set()
            self.screen.interrupt()

    @property
    def _typing(self) -> bool:
        return any(group.focused for group in self.view.listening)

    def handle(self, event: pygame.Event) -> None:
        shell = self.shell
        shell.input_s, camera = self.studio.now(), shell.grid.camera
        if not self._keyboard.accepts(event, self._typing, self._events):
            return
        repeated = event.type == pygame.KEYDOWN and self._keyboard.repeated
        if event.type in POINTER_EVENTS:
            shell.pointed = self.screen.at(event.pos)
        if event.type == pygame.MOUSEMOTION:
            shell.moved_s = shell.input_s
        elif event.type in (pygame.MOUSEBUTTONUP, pygame.KEYDOWN):
            shell.clicked_s = shell.input_s
        if event.type == pygame.MOUSEBUTTONDOWN and not shell.dialogs:
            shell.focus.set(None)

        if event.type in (pygame.QUIT, pygame.WINDOWCLOSE):
            file_dialogs.ask_to_quit(shell)
        elif event.type == pygame.DROPFILE:
            shell.open(Path(event.file))
        elif shell.remote.knobs.learning and _is_key(event, pygame.K_ESCAPE):
            shell.remote.knobs.learning = None
        elif _is_right_click(event) and (target := shell.pointed_control()):
            learn.menu(shell, target)
        elif repeated and event.key in (pygame.K_ESCAPE, pygame.K_RETURN) and shell.dialogs:
            pass
        elif shell.dialogs:
            shell.dialogs[-1].handle(event)
        elif event.type == pygame.KEYDOWN and self._focus_uses(event):
            pass
        elif event.type == pygame.KEYDOWN and not self._typing:
            self._press(self._keyboard.command(event), repeated)
        elif event.type == pygame.KEYUP and event.key in _SHIFTS and shell.focus.current:
            shell.pointer.release()
        else:
            on_widget = bool(self.view.pointed_widget)
            grid_first = event.type == pygame.MOUSEBUTTONDOWN and not (on_widget or self._typing)
            if grid_first:  # The widgets take over a millisecond, and a click may sound a note.
                self._point(event, on_widget)
            for group in self.view.groups:
                group.handle(event)
            if not grid_first:
                self._point(event, on_widget)
        if shell.grid.camera is not camera:
            shell.pointer.view_moved()

    def _focus_uses(self, key: pygame.Event) -> bool:
        """Give a key to the focus. Until F6, or Tab in a field, starts that, keys are commands."""
        focus, typed_in = (
            self.shell.focus,
            next(filter(None, (g.focused for g in self.view.groups)), None),
        )
        if typed_in and key.key == pygame.K_TAB:
            focus.current = typed_in
        return bool(focus.current) and focus.uses(key, self._typing)

    def _press(self, key: str, repeated: bool) -> None:
        binding = bindings.BY_KEY.get(key)
        if binding and (binding.repeats or not repeated):
            binding.run(self.shell, *binding.keys[key])

    def _point(self, event: pygame.Event, on_widget: bool) -> None:
        pointer, pixel = self.shell.pointer, self.shell.pointed
        if cards := self.view.layout.cards:
            cards.handle(event, pixel)
        if event.type == pygame.MOUSEMOTION:
            pointer.move(pixel)
        elif event.type == pygame.MOUSEBUTTONUP and event.button <= pygame.BUTTON_RIGHT:
            pointer.release()
        elif event.type == pygame.MOUSEWHEEL:
            pointer.wheel(event.precise_x, event.precise_y)
        elif event.type == pygame.WINDOWLEAVE:
            self.shell.grid.pointed = None
        elif event.type == pygame.MOUSEBUTTONDOWN and not on_widget:
            pointer.press(event.button, pixel)
            if event.button == pygame.BUTTON_LEFT:
                self.view.layout.click(pixel)

    def _rescale(self) -> None:
        """Rebuild the widgets for a new pixel density."""
        self.view.rebuild()
        self._drawn = None
        self.shell.grid.go_home()

    def frame(self) -> bool:
        """Take input and results, and draw if anything may have changed. Returns whether it did."""
        studio, reporting = self.studio, self.studio.notices.reporting
        if not self.shell.dialogs and self.screen.measure_density():  # They would be lost.
            self._rescale()
        if not self._events:
            self._events += self.screen.events()
        deadline_s = studio.now() + _INPUT_S
        while self._events and studio.now() < deadline_s:
            with reporting():
                self.handle(self._events.popleft())
            self._keyboard.set_typing(self._typing)
        woken = self._woken.is_set()
        self._woken.clear()
        with reporting():
            self.shell.remote.update()
            studio.forecasts.update(studio.document.snapshot, studio.generations.evolving)
            self.recovery.update()
        activity = studio.mode, studio.generations.evolving, studio.workers.shown
        shown = (
            hints.notice(self.shell),
            learn.hint(self.shell),
            self.view.layout.depends_on(),
            activity,
        )
        lively = studio.now() < self.shell.input_s + _LIVELY_S or self.shell.grid.animating
        caret_blinks = self._typing and studio.now() > self.view.drawn_s + 0.2
        if not (woken or lively or any(activity) or shown != self._drawn or caret_blinks):
            return False
        self._drawn = shown
        with reporting():
            self.view.draw()
        return True

    def run(self) -> None:
        due_s = time.perf_counter()
        while self.shell.running:
            if self.frame():
                due_s = max(due_s + _FRAME_S, time.perf_counter())
                self._wait(due_s, idle=False)
            else:
                clock = self.studio.player.clock
                rest_s = _FOLLOWING_S if clock.leader or clock.peers is not None else _IDLE_S
                self._wait(time.perf_counter() + rest_s, idle=True)

    def _wait(self, until_s: float, idle: bool) -> None:
        """Wait for the next frame. A click may sound a note, so it cuts the wait short."""
        while (left_s := until_s - time.perf_counter()) > 0 and not (idle and self._woken.is_set()):
            self.screen.wait(left_s)
            self._events += self.screen.events()
            if any(idle or each.type == pygame.MOUSEBUTTONDOWN for each in self._events):
                return

    def close_studio(self) -> None:
        """Close the studio. Unless the user chose to quit, keep unsaved work for recovery."""
        self.studio.close()
        self.recovery.close(keep=self.shell.running)

    def close(self) -> None:
        self.close_studio()
        self.shell.grid.close()
        self.screen.close()


def run(remote: Remote, source: Opened, first: int, output: OutputSpec) -> None:
    """Open the window on a Studio, at a generation or a song's card. It closes both at the end."""
    studio = remote.studio
    try:
        app = App(Screen(), studio, source, remote)
    except BaseException:
        studio.close()
        raise
    try:
        studio.connections.set_output(output)
        if source.piece.form:
            studio.song.select(first)
        elif first:
            studio.generations.go_to(first)
        if left_behind := app.recovery.left_behind():
            file_dialogs.offer_recovery(app.shell, app.recovery, left_behind)
        with halting.holding(halting.rescues, app.close_studio):
            app.run()
    finally:
        app.close()
