"""The grid: the cells, the strips with their keyboard, and what is sounding."""

import math
from functools import reduce

import pygame

from lifemusic.graphics import cells, grid, palette
from lifemusic.graphics.camera import Camera
from lifemusic.graphics.grid import CHANGE_S, KEYBOARD_WIDTH, GridPainter
from lifemusic.life import soup
from lifemusic.life.geometry import Cell, Rect
from lifemusic.life.universe import Universe
from lifemusic.life.world import universe_of
from lifemusic.music.resolved_voice import resolved_voices
from lifemusic.studio.studio import Studio
from lifemusic.studio.worker import Worker
from lifemusic.window.screen import Screen

_FEW_CELLS = 60_000  # A view of more is pictured beside the main thread.
_SLOW_FRAME_S = 0.03  # How often such a view is pictured while it evolves.
_OUTLINE_S = 1.5
_GRIP = 12  # Points that the strip leaves free at its right, to be dragged by.


class GridView:
    def __init__(self, screen: Screen, studio: Studio) -> None:
        self._screen, self._studio = screen, studio
        self.rect = self.keyboard = pygame.Rect(0, 0, 1, 1)
        self.camera = Camera((1, 1))
        self.stamp: Universe | None = None
        """The pattern that the pointer carries, with its lower-left corner at the origin."""
        self.pointed: Cell | None = None
        self._home: Rect | None = None  # What the view keeps fitted, until the user moves it.
        self._subject: object = None  # Which take is on show, and whether as its drawing.
        self._outline = studio.cells.diameter, -math.inf  # And until when it is shown.
        self._painter = Worker("painter", studio.scheduler, studio.wake)
        self._picture: cells.Picture | None = None
        self._asked_s = -math.inf
        self._changes: list[cells.Change] = []
        self._changed_s, self._change_s = -math.inf, CHANGE_S  # When, and for how long.
        self._keys: tuple[object, pygame.Surface] = None, pygame.Surface((1, 1))
        self.go_home()

    @property
    def strip(self) -> Rect:
        """The selected voice's strip."""
        return self._studio.document.state.strip(self._studio.document.voice)

    @property
    def edge(self) -> pygame.Rect:
        """Where the strip's right edge can be grabbed."""
        box, reach = self.box(self.strip), self._screen.px(3)
        return pygame.Rect(box.right - reach // 2, box.y, 3 * reach, box.height)

    @property
    def animating(self) -> bool:
        return self._studio.now() < max(self._outline[1], self._changed_s + self._change_s) + 0.1

    def place(self, area: pygame.Rect) -> None:
        self.keyboard = pygame.Rect(area.topleft, (self._screen.px(KEYBOARD_WIDTH), area.height))
        self.rect = pygame.Rect(self.keyboard.topright, (area.w - self.keyboard.w, area.height))
        self.camera = self.camera.resized(self.rect.size)
        if self._home:
            self.go_home()

    def set_camera(self, camera: Camera) -> None:
        self.camera, self._home = camera, None

    def _strips(self) -> Rect:
        around = reduce(
            Rect.joined, (voice.strip for voice in resolved_voices(self._studio.document.piece))
        )
        return around.moved(*self._studio.document.state.shift)

    def go_home(self) -> None:
        self._home = self._strips()
        self.camera = self.camera.filled(self._home, self._screen.px(_GRIP))

    def fit(self) -> None:
        if bounds := universe_of(self._studio.document.world).bounds:
            margin = max(bounds.width, bounds.height) // 40 + 1
            self.set_camera(self.camera.fitted(bounds.grown(margin), self._screen.px(40)))

    def inside(self, pixel: tuple[int, int]) -> tuple[int, int]:
        return pixel[0] - self.rect.x, pixel[1] - self.rect.y

    def stamp_corner(self, cell: Cell) -> Cell:
        _, _, width, height = (self.stamp and self.stamp.bounds) or (0, 0, 0, 0)
        return cell[0] - width // 2, cell[1] - height // 2

    def box(self, rect: Rect) -> pygame.Rect:
        return pygame.Rect(self.camera.box(rect)).move(self.rect.topleft)

    def update(self, steady: bool) -> None:
        """Refit the view, unless `steady`, and make a new picture if the scene has changed."""
        document = self._studio.document
        subject = (id(document.song.world), document.on_drawing) if document.song.drawing else None
        if subject != self._subject or (self._home and not steady and self._home != self._strips()):
            self._subject = subject
            self.go_home()
        if (diameter := self._studio.cells.diameter) != self._outline[0]:
            self._outline = diameter, self._studio.now() + _OUTLINE_S
        self._painter.poll()
        (piece, state, *_), has_notes = document.snapshot, bool(self._studio.notes.strip)
        voices = resolved_voices(piece)
        drawing = None if piece.world is state.world and not has_notes else piece.world
        scene = cells.Scene(state, state.context(piece), voices, self.camera, has_notes, drawing)
        if (self._picture and self._picture.scene == scene) or self._painter.jobs:
            return
        if self.camera.view.width * self.camera.view.height <= _FEW_CELLS:
            self._keep(grid.picture(scene, self._screen.density))
        elif (
            self._studio.now() > self._asked_s + _SLOW_FRAME_S
            or not self._studio.generations.evolving
        ):
            self._asked_s = self._studio.now()
            self._painter.submit(lambda _: grid.picture(scene, self._screen.density), self._keep)

    def _keep(self, picture: cells.Picture) -> None:
        """Show a picture. Its births and deaths take less time the faster generations come."""
        before, self._picture, now_s = self._picture, picture, self._studio.now()
        self._changes = []
        if before and before.scene.state.world.generation != picture.scene.state.world.generation:
            self._change_s, self._changed_s = min((now_s - self._changed_s) / 2, CHANGE_S), now_s
            self._changes = cells.changes(before, picture) if self._change_s > _SLOW_FRAME_S else []

    def close(self) -> None:
        self._painter.close(wait=True)

    def draw(self, surface: pygame.Surface) -> None:
        painter = GridPainter(surface, self.rect, self.camera, self._screen.density)
        document, transport = self._studio.document, self._studio.transport
        voice, heard = document.voice, None if transport.waiting else transport.position
        surface.set_clip(self.rect)
        if self._picture:
            painter.cells(self._picture)
            if self._changes and (since_s := self._studio.now() - self._changed_s) < self._change_s:
                painter.changes(self._picture, self._changes, since_s / self._change_s)
        else:
            surface.fill(palette.GROUND, self.rect)
        self._draw_frames(painter)
        lit: list[int] = []
        if heard:
            has_notes, lead = bool(self._studio.notes.strip), heard.clip.parts[0]
            if lead.voice.settings.role == "melody" and transport.attached:
                painter.melody(lead)
            lit = painter.playheads(heard.clip, heard.tick, voice.index, notes=has_notes)[0]
        elif paused := transport.paused_at:
            lead = paused.clip.parts[0]
            if step := lead.step_at(paused.tick):
                painter.playhead(lead, step, paused.tick, own=True)
        self._draw_pointer(painter)
        surface.set_clip(None)
        keys = voice.row_pitches(document.state.context(document.piece), transport.tick)
        if self._keys[0] != (shown := (self.keyboard, self.camera, voice, self.strip, keys, lit)):
            self._keys = shown, pygame.Surface(self.keyboard.size)
            area = self._keys[1].get_rect()
            painter._replace(surface=self._keys[1], rect=area).keyboard(
                area, voice, self.strip, keys, lit
            )
        surface.blit(self._keys[1], self.keyboard)

    def _draw_frames(self, painter: GridPainter) -> None:
        studio, px, surface = self._studio, self._screen.px, painter.surface
        document, voices = studio.document, resolved_voices(studio.document.piece)
        is_composed = studio.notes.strip or (document.section and document.song.drawing)
        if (wrap := document.world.wrap) and not is_composed:
            painter.frame(Rect(0, 0, *wrap), palette.HELD)
        for voice in () if is_composed else voices:
            painter.frame(document.state.strip(voice), palette.of_voice(voice.index))
        painter.frame(
            self.strip, palette.of_voice(document.voice.index) if voices[1:] else palette.FAINT
        )
        grip = pygame.Rect(0, 0, px(7), min(px(34), self.edge.height))
        grip.center = self.edge.center
        pygame.draw.rect(surface, palette.QUIET, grip, border_radius=px(4))
        if self._studio.now() < self._outline[1]:
            painter.frame(soup.square(self._outline[0]), palette.HEADING, 2)

    def _draw_pointer(self, painter: GridPainter) -> None:
        if self.pointed is None:
            return
        if self.stamp and self.stamp.bounds:
            x, y = self.stamp_corner(self.pointed)
            if shown := cells.stamp_preview(
                Universe(self.stamp.body, self.stamp.x + x, self.stamp.y + y), self.camera
            ):
                painter.surface.blit(shown[0], pygame.Vector2(shown[1]) + self.rect.topleft)
            painter.frame(self.stamp.bounds.moved(x, y), palette.FAINT)
        elif self.camera.scale > 3:
            painter.frame(Rect(*self.pointed, 1, 1), palette.QUIET)
