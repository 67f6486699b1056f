"""What the window's dialogs, panels and bindings share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from lifemusic.control.map_file import Target
from lifemusic.control.remote import Remote
from lifemusic.life.universe import Universe
from lifemusic.studio import actions
from lifemusic.window.grid_view import GridView
from lifemusic.window.pointer import Pointer
from lifemusic.window.screen import Screen
from lifemusic.window.widget_group import WidgetGroup


class Shell:
    def __init__(self, screen: Screen, remote: Remote) -> None:
        studio = remote.studio
        self.screen, self.studio, self.remote = screen, studio, remote
        self.grid = GridView(screen, studio)
        self.pointer = Pointer(self.grid, studio)
        self.dialogs: list[WidgetGroup] = []
        """The open dialogs. The last takes all input."""
        self.pointed = 0, 0
        """Where the pointer last was, in points."""
        self.pointed_control: Callable[[], Target | None] = lambda: None
        """Returns the control under the pointer, for MIDI learn."""
        self.input_s = studio.now()
        """When the user last did anything."""
        self.panel_shown = self.running = True

    def perform(self, action: str, *value: Any) -> None:
        actions.perform(self.studio, action, *value)

    def open(self, source: str | Path) -> None:
        self.perform("open", source, self.grid.go_home)

    def set_stamp(self, stamp: Universe) -> None:
        """Put a pattern on the pointer, to be stamped."""
        self.grid.stamp = stamp.at(0, 0) if stamp.bounds else None
        self.pointer.end_drag()

    def quit(self) -> None:
        self.running = False
