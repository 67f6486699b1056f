"""What the mouse does on the grid."""

import math

import pygame

from lifemusic import limits
from lifemusic.life.geometry import Cell
from lifemusic.studio.studio import Studio
from lifemusic.window.grid_view import GridView

DOUBLE_CLICK_S = 0.35
_ZOOM_EVERY_S = 0.07
_PAN_PIXELS = 30
_DRAWABLE_LEVEL = 2  # Further out, one drag would cross too many cells to draw.


class Pointer:
    def __init__(self, grid: GridView, studio: Studio) -> None:
        self._grid, self._studio, self._editor = grid, studio, studio.cells
        self.painting = self.pinning = False
        self._drag: str | None = None
        self.last_edit = ""
        """What the last press was on: "cells", or a "note"."""
        self._gesture = object()
        self._last = 0, 0
        self._was_song = False
        self._turned = 0.0  # Notches of the wheel that have not yet been used.
        self._zoomed = -math.inf, False  # When it last zoomed, and whether inward.
        self._click: tuple[Cell, float] | None = None

    @property
    def dragging(self) -> bool:
        return self._drag in ("cells", "note", "edge", "view")

    @property
    def edits_notes(self) -> bool:
        """Whether a click is on a section's tune, and not on its cells."""
        return bool(self._studio.notes.strip) and not (self.pinning or self._grid.stamp)

    def on_edge(self, pixel: tuple[int, int]) -> bool:
        grid = self._grid
        return self._drag == "edge" or (
            not self._drag and not grid.stamp and grid.rect.clip(grid.edge).collidepoint(pixel)
        )

    def toggle_painting(self) -> None:
        self.painting = not self.painting
        self.end_drag()

    def toggle_pinning(self) -> None:
        self.pinning = not self.pinning
        self.end_drag()

    def end_drag(self, clicked: bool = False) -> None:
        if self._drag == "note":
            self._studio.notes.release(clicked)
        self._drag = None
        self._editor.release()

    def update(self) -> None:
        """End painting, or a stroke of the drawing, once a composed song is on the grid."""
        document = self._studio.document
        is_song = bool(document.song.drawing and document.section)
        if (is_song and not self._was_song) or (self.painting and self.edits_notes):
            self.painting = False
            self.end_drag()
        self._was_song = is_song

    def _cell(self, pixel: tuple[int, int]) -> Cell:
        return self._grid.camera.cell(self._grid.inside(pixel))

    def press(self, button: int, pixel: tuple[int, int]) -> None:
        grid, cell, self._last = self._grid, self._cell(pixel), pixel
        self.update()
        if button == pygame.BUTTON_LEFT and grid.keyboard.collidepoint(pixel):
            self._editor.audition((grid.strip.x, cell[1]))
        if not grid.rect.collidepoint(pixel):
            return
        if button in (pygame.BUTTON_RIGHT, pygame.BUTTON_MIDDLE):
            self.end_drag()
            self._drag = "view"
        elif button != pygame.BUTTON_LEFT:
            pass
        elif self.on_edge(pixel):
            self._drag, self._gesture = "edge", object()
        elif grid.stamp or self.edits_notes:
            self.press_cell(cell)
        else:
            self._click_on(cell)

    def press_cell(self, cell: Cell) -> None:
        if stamp := self._grid.stamp:
            self._editor.stamp(stamp, self._grid.stamp_corner(cell))
        elif self.edits_notes:
            self._drag = self.last_edit = "note"
            self._studio.notes.press(cell)
        else:
            self._drag = self.last_edit = "cells"
            self._editor.press(cell, self.pinning)

    def drag_to(self, cell: Cell) -> None:
        if self._drag == "note":
            self._studio.notes.drag(cell)
        elif self._drag:
            self._editor.drag(cell)

    def _click_on(self, cell: Cell) -> None:
        now_s, before = self._studio.now(), self._click
        double = before is not None and before[0] == cell and now_s < before[1] + DOUBLE_CLICK_S
        self._click = None if double else (cell, now_s)
        if not self.painting:
            self.press_cell(cell)
        if double:
            self.toggle_painting()

    def move(self, pixel: tuple[int, int]) -> None:
        grid, cell, (last_x, last_y) = self._grid, self._cell(pixel), self._last
        self._last, over = pixel, grid.rect.collidepoint(pixel)
        grid.pointed = cell if over else None
        self.update()
        if self._drag == "view":
            grid.set_camera(grid.camera.panned(pixel[0] - last_x, pixel[1] - last_y))
        elif self._drag == "edge":
            nearest = grid.camera.cell(grid.inside((pixel[0] - int(grid.camera.scale / 2), 0)))
            last_column = limits.LAST_COLUMN.clamp(nearest[0] - grid.strip.x)
            self._studio.settings.set_voice(self._gesture, last_column=last_column)
        elif grid.camera.level > _DRAWABLE_LEVEL or (self._drag == "paint" and not over):
            self.end_drag()
        elif self._drag:
            self.drag_to(cell)
        elif self.painting and over and not grid.stamp:
            self._drag = "paint"
            self._editor.press(cell, self.pinning, alive=True)

    def release(self) -> None:
        if self.dragging:
            self.end_drag(clicked=True)

    def wheel(self, sideways: float, notches: float) -> None:
        """Zoom or pan. A trackpad's small turns add up, and the rate of zooming is limited."""
        grid, now_s = self._grid, self._studio.now()
        if not grid.rect.collidepoint(self._last):
            return
        if abs(sideways) > abs(notches):
            grid.set_camera(grid.camera.panned(round(-sideways * _PAN_PIXELS), 0))
            return
        same_way = self._zoomed[1] == (notches > 0)
        self._turned = notches + (self._turned if self._turned * notches > 0 else 0)
        if abs(self._turned) < 1 or (same_way and now_s < self._zoomed[0] + _ZOOM_EVERY_S):
            return
        for _ in range(min(max(int(abs(notches)), 1), 4)):
            grid.set_camera(grid.camera.zoomed(notches > 0, grid.inside(self._last)))
        self._turned, self._zoomed = 0.0, (now_s, notches > 0)

    def view_moved(self) -> None:
        """End a stroke when the view moves, so that it draws no line across the world."""
        if self._drag in ("cells", "note", "paint"):
            self.end_drag()
        if self._grid.pointed:
            self._grid.pointed = self._cell(self._last)
