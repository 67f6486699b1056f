"""Drawing with the keyboard: a cursor on the grid that does what the pointer would."""

import pygame

from lifemusic.life.geometry import Cell, Rect
from lifemusic.window.focus import ARROWS, ENTER, Focusable
from lifemusic.window.shell import Shell


class CellCursor(Focusable):
    """The arrows move it, Enter clicks, and an arrow with Shift drags."""

    def __init__(self, shell: Shell) -> None:
        self._grid, self._pointer = shell.grid, shell.pointer
        self.cell: Cell = 0, 0

    @property
    def box(self) -> pygame.Rect:
        return self._grid.box(Rect(*self.cell, 1, 1)).clamp(self._grid.rect)

    def enter(self) -> None:
        view, strip = self._grid.camera.view, self._grid.strip
        if not view.holds(*self.cell):
            start = strip if view.holds(strip.x, strip.y) else view.grown(-1)
            self.cell = start.x, start.y
        self._grid.pointed = self.cell

    def leave(self) -> None:
        self._pointer.release()
        self._grid.pointed = None

    def uses(self, key: pygame.Event) -> bool:
        drags = key.key in ARROWS and key.mod & pygame.KMOD_SHIFT
        if not drags:
            self._pointer.release()
        if key.key in ENTER or (drags and not self._pointer.dragging):
            self._pointer.press_cell(self.cell)
        if key.key in ENTER:
            self._pointer.release()
        elif key.key in ARROWS:
            self._move(*ARROWS[key.key])
        return key.key in (*ENTER, *ARROWS)

    def _move(self, dx: int, dy: int) -> None:
        grid = self._grid
        grid.pointed = self.cell = self.cell[0] + dx, self.cell[1] + dy
        box = grid.box(Rect(*self.cell, 1, 1))
        if not grid.rect.contains(box):
            inside = box.clamp(grid.rect)
            grid.set_camera(grid.camera.panned(inside.x - box.x, inside.y - box.y))
        self._pointer.drag_to(self.cell)
