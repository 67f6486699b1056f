"""What the mouse does on the grid."""

import time

import pygame

from lifemusic import limits
from lifemusic.life.geometry import Cell
from lifemusic.player.easel import Easel
from lifemusic.player.studio import Studio
from lifemusic.window.board import Board

_DOUBLE_CLICK_S = 0.35
_DRAWABLE_LEVEL = 2  # Further out, one drag would cross too many cells to draw.


class Pointer:
    def __init__(self, board: Board, studio: Studio, easel: Easel) -> None:
        self._board, self._studio, self._easel = board, studio, easel
        self.painting = self.pinning = False
        self._drag: str | None = None
        self._gesture = object()
        self._last = 0, 0
        self._click: tuple[Cell, float] | None = None

    @property
    def dragging(self) -> bool:
        return self._drag in ("cells", "edge", "view")

    def on_edge(self, pixel: tuple[int, int]) -> bool:
        board = self._board
        return self._drag == "edge" or (
            not self._drag and not board.stamp and board.rect.clip(board.edge).collidepoint(pixel)
        )

    def toggle_painting(self) -> None:
        self.painting = not self.painting
        self.let_go()

    def toggle_pinning(self) -> None:
        self.pinning = not self.pinning
        self.let_go()

    def let_go(self) -> None:
        self._drag = None
        self._easel.release()

    def _cell(self, pixel: tuple[int, int]) -> Cell:
        return self._board.camera.cell(self._board.inside(pixel))

    def press(self, button: int, pixel: tuple[int, int]) -> None:
        board, cell, self._last = self._board, self._cell(pixel), pixel
        if button == pygame.BUTTON_LEFT and board.keyboard.collidepoint(pixel):
            self._easel.sound([(board.strip.x, cell[1])])
        if not board.rect.collidepoint(pixel):
            return
        if button in (pygame.BUTTON_RIGHT, pygame.BUTTON_MIDDLE):
            self.let_go()
            self._drag = "view"
        elif button != pygame.BUTTON_LEFT:
            pass
        elif board.stamp:
            self._easel.stamp(board.stamp, board.stamp_corner(cell))
        elif self.on_edge(pixel):
            self._drag, self._gesture = "edge", object()
        else:
            self._click_on(cell)

    def _click_on(self, cell: Cell) -> None:
        now_s, before = time.perf_counter(), self._click
        double = before is not None and before[0] == cell and now_s < before[1] + _DOUBLE_CLICK_S
        self._click = None if double else (cell, now_s)
        if not self.painting:
            self._drag = "cells"
            self._easel.press(cell, self.pinning)
        if double:
            self.toggle_painting()

    def move(self, pixel: tuple[int, int]) -> None:
        board, cell, (last_x, last_y) = self._board, self._cell(pixel), self._last
        self._last, over = pixel, board.rect.collidepoint(pixel)
        board.pointed = cell if over else None
        if self._drag == "view":
            board.aim(board.camera.panned(pixel[0] - last_x, pixel[1] - last_y))
        elif self._drag == "edge":
            nearest = board.camera.cell(board.inside((pixel[0] - int(board.camera.scale / 2), 0)))
            last_column = limits.LAST_COLUMN.clamp(nearest[0] - board.strip.x)
            self._studio.set_voice(self._gesture, last_column=last_column)
        elif board.camera.level > _DRAWABLE_LEVEL or (self._drag == "paint" and not over):
            self.let_go()
        elif self._drag:
            self._easel.drag(cell)
        elif self.painting and over and not board.stamp:
            self._drag = "paint"
            self._easel.press(cell, self.pinning, alive=True)

    def release(self) -> None:
        if self.dragging:
            self.let_go()

    def wheel(self, notches: int) -> None:
        board = self._board
        if board.rect.collidepoint(self._last):
            for _ in range(min(abs(notches), 4)):
                board.aim(board.camera.zoomed(notches > 0, board.inside(self._last)))

    def view_moved(self) -> None:
        """A stroke must not jump across the world when the view does."""
        if self._drag in ("cells", "paint"):
            self.let_go()
        if self._board.pointed:
            self._board.pointed = self._cell(self._last)
