"""What the window's dialogs, panels and bindings share."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from lifemusic.control.map_file import Target
from lifemusic.control.remote import Remote
from lifemusic.life.universe import Universe
from lifemusic.studio import actions
from lifemusic.window import preferences
from lifemusic.window.focus import Focus
from lifemusic.window.grid_view import GridView
from lifemusic.window.pointer import Pointer
from lifemusic.window.screen import Screen
from lifemusic.window.widget_group import WidgetGroup


class Shell:
    def __init__(self, screen: Screen, remote: Remote) -> None:
        studio = remote.studio
        self.screen, self.studio, self.remote = screen, studio, remote
        self.preferences = preferences.Preferences()
        with studio.notices.reporting():
            self.preferences = preferences.load()
        screen.set_size(self.preferences.size or screen.size)
        screen.measure_density()
        self.grid = GridView(screen, studio)
        self.pointer = Pointer(self.grid, studio)
        self.focus = Focus(screen, self.point_at)
        """The keyboard's place among the window's own controls. Each dialog has another."""
        self.dialogs: list[WidgetGroup] = []
        """The open dialogs. The last takes all input."""
        self.pointed = 0, 0
        """The pixel where the pointer last was, or the keyboard's focus."""
        self.pointed_control: Callable[[], Target | None] = lambda: None
        """Returns the control under the pointer, for MIDI learn."""
        self.next_step = ""
        """The binding that the hint asks a newcomer to press."""
        self.input_s = self.moved_s = self.clicked_s = studio.now()
        """When the user last did anything, moved the pointer, and pressed a button or a key."""
        self.running, self.on_stage = True, False

    def perform(self, action: str, *value: Any) -> None:
        actions.perform(self.studio, action, *value)

    def point_at(self, pixel: tuple[int, int]) -> None:
        self.pointed = pixel

    def prefer(self, **changes: Any) -> None:
        self.preferences = replace(self.preferences, **changes)
        self.screen.set_size(self.preferences.size or self.screen.size)
        preferences.save(self.preferences)

    def set_stage(self, on: bool) -> None:
        if on != self.on_stage:
            self.on_stage = on
            self.screen.set_full(on)

    def open(self, source: str | Path) -> None:
        self.perform("open", source, self.grid.go_home)

    def set_stamp(self, stamp: Universe) -> None:
        """Put a pattern on the pointer, to be stamped."""
        self.grid.stamp = stamp.at(0, 0) if stamp.bounds else None
        self.pointer.end_drag()

    def quit(self) -> None:
        self.running = False
