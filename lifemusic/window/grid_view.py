"""The grid: the cells, the strips with their keyboard, and what is sounding."""

import math
from collections.abc import Iterator
from functools import reduce

import pygame

from lifemusic.graphics import palette
from lifemusic.graphics.text import place, rendered_text
from lifemusic.life import soup
from lifemusic.life.geometry import Cell, Rect
from lifemusic.life.universe import Universe
from lifemusic.life.world import universe_of
from lifemusic.music.clip import Part
from lifemusic.music.pitch import NAMES
from lifemusic.music.resolved_voice import resolved_voices
from lifemusic.music.step import Step
from lifemusic.studio.studio import Studio
from lifemusic.studio.worker import Worker
from lifemusic.window import cells
from lifemusic.window.camera import Camera
from lifemusic.window.screen import Screen

KEYBOARD_WIDTH = 46
_FEW_CELLS = 60_000  # A view of more is pictured beside the main thread.
_SLOW_FRAME_S = 0.03  # How often such a view is pictured while it evolves.
_KEY_COLOURS = (((188, 196, 209), palette.QUIET), (palette.HOVER, palette.CONTROL))
_OUTLINE_S = 1.5
_BAND = 96  # Rows of pixels copied at a time. pygame holds the GIL while it copies.


class GridView:
    def __init__(self, screen: Screen, studio: Studio) -> None:
        self._screen, self._studio = screen, studio
        self.rect = self.keyboard = pygame.Rect(0, 0, 1, 1)
        self.camera = Camera((1, 1))
        self.stamp: Universe | None = None
        """The pattern that the pointer carries, with its lower-left corner at the origin."""
        self.pointed: Cell | None = None
        self._home: Rect | None = None  # What the view keeps fitted, until the user moves it.
        self._outline = studio.cells.diameter, -math.inf  # And until when it is shown.
        self._painter = Worker("painter", studio.scheduler, studio.wake)
        self._picture: cells.Picture | None = None
        self._asked_s = -math.inf
        self.go_home()

    @property
    def strip(self) -> Rect:
        """That of the selected voice."""
        return self._studio.document.state.strip(self._studio.document.voice)

    @property
    def edge(self) -> pygame.Rect:
        """Where the strip's right edge can be grabbed."""
        box, reach = self._box(self.strip), self._screen.px(3)
        return pygame.Rect(box.right - reach // 2, box.y, 3 * reach, box.height)

    @property
    def animating(self) -> bool:
        return self._studio.now() < self._outline[1] + 0.1

    def place(self, area: pygame.Rect) -> None:
        self.keyboard = pygame.Rect(area.topleft, (self._screen.px(KEYBOARD_WIDTH), area.height))
        self.rect = pygame.Rect(self.keyboard.topright, (area.w - self.keyboard.w, area.height))
        self.camera = self.camera.resized(self.rect.size)
        if self._home:
            self.go_home()

    def aim(self, camera: Camera) -> None:
        self.camera, self._home = camera, None

    def _strips(self) -> Rect:
        around = reduce(
            Rect.joined, (voice.strip for voice in resolved_voices(self._studio.document.piece))
        )
        return around.moved(*self._studio.document.state.shift)

    def go_home(self) -> None:
        self._home = self._strips()
        self.camera = self.camera.fitted(self._home.grown(1), self._screen.px(40))

    def fit(self) -> None:
        if bounds := universe_of(self._studio.document.world).bounds:
            margin = max(bounds.width, bounds.height) // 40 + 1
            self.aim(self.camera.fitted(bounds.grown(margin), self._screen.px(40)))

    def inside(self, pixel: tuple[int, int]) -> tuple[int, int]:
        return pixel[0] - self.rect.x, pixel[1] - self.rect.y

    def stamp_corner(self, cell: Cell) -> Cell:
        _, _, width, height = (self.stamp and self.stamp.bounds) or (0, 0, 0, 0)
        return cell[0] - width // 2, cell[1] - height // 2

    def _box(self, rect: Rect) -> pygame.Rect:
        return pygame.Rect(self.camera.box(rect)).move(self.rect.topleft)

    def update(self, steady: bool) -> None:
        """`steady` keeps the view where it is, as while the pointer is dragging."""
        if self._home and not steady and self._home != self._strips():
            self.go_home()
        if (diameter := self._studio.cells.diameter) != self._outline[0]:
            self._outline = diameter, self._studio.now() + _OUTLINE_S
        self._painter.poll()
        piece, state, *_ = self._studio.document.snapshot
        scene = cells.Scene(state, state.context(piece), resolved_voices(piece), self.camera)
        if (self._picture and self._picture.scene == scene) or self._painter.jobs:
            return
        if self.camera.view.width * self.camera.view.height <= _FEW_CELLS:
            self._keep(cells.picture(scene))
        elif (
            self._studio.now() > self._asked_s + _SLOW_FRAME_S
            or not self._studio.generations.evolving
        ):
            self._asked_s = self._studio.now()
            self._painter.submit(lambda _: cells.picture(scene), self._keep)

    def _keep(self, picture: cells.Picture) -> None:
        self._picture = picture

    def close(self) -> None:
        self._painter.close(wait=True)

    def draw(self, surface: pygame.Surface) -> None:
        surface.set_clip(self.rect)
        self._draw_cells(surface)
        self._draw_frames(surface)
        lit = self._draw_playheads(surface)
        self._draw_pointer(surface)
        surface.set_clip(self.keyboard)
        self._draw_keyboard(surface, lit)
        surface.set_clip(None)

    def _draw_cells(self, surface: pygame.Surface) -> None:
        if self._picture is None:
            surface.fill(palette.GROUND, self.rect)
            return
        scene, image, corner = self._picture
        camera = self.camera if scene.camera.scale == self.camera.scale else scene.camera
        target = image.get_rect(topleft=camera.pixel(*corner)).move(self.rect.topleft)
        if not target.contains(self.rect):
            surface.fill(palette.GROUND, self.rect)
        for y in range(0, image.height, _BAND):
            surface.blit(image, target.move(0, y), (0, y, image.width, _BAND))

    def _frame(
        self, surface: pygame.Surface, rect: Rect, ink: palette.Colour, thick: int = 1
    ) -> None:
        thick = self._screen.px(thick)
        box = self._box(rect).inflate(2 * thick, 2 * thick).clip(self.rect.inflate(20, 20))
        if box:
            pygame.draw.rect(surface, ink, box, thick)

    def _draw_frames(self, surface: pygame.Surface) -> None:
        studio, px = self._studio, self._screen.px
        if wrap := studio.document.world.wrap:
            self._frame(surface, Rect(0, 0, *wrap), palette.HELD)
        for voice in resolved_voices(studio.document.piece):
            self._frame(surface, studio.document.state.strip(voice), palette.LINE)
        self._frame(surface, self.strip, palette.QUIET)
        if len(studio.document.piece.voices) > 1:
            name = rendered_text(
                f"{studio.document.voice.index + 1}  {studio.document.voice.name}",
                px(12),
                palette.TEXT,
            )
            tag = name.get_rect().inflate(px(14), px(4))
            tag.bottomleft = self._box(self.strip).move(-px(1), 0).topleft
            surface.fill(palette.LINE, tag.clip(self.rect))
            place(surface, name, center=tag.center)
        grip = pygame.Rect(0, 0, px(7), min(px(34), self.edge.height))
        grip.center = self.edge.center
        pygame.draw.rect(surface, palette.QUIET, grip, border_radius=px(4))
        if self._studio.now() < self._outline[1]:
            self._frame(surface, soup.square(self._outline[0]), palette.NEWBORN, 2)

    def _playheads(self) -> Iterator[tuple[Part, Step, float]]:
        """Yield each voice's part and step, and how much of the step has passed."""
        if (heard := self._studio.transport.position) and not self._studio.transport.waiting:
            for part in heard.clip.parts:
                if (step := part.step_at(heard.tick)) and not part.voice.settings.mute:
                    yield part, step, min((heard.tick - step.tick) / part.voice.step_ticks, 1)

    def _draw_playheads(self, surface: pygame.Surface) -> tuple[int, ...]:
        """Returns the rows that sound in the selected voice."""
        lit: tuple[int, ...] = ()
        for part, step, passed in self._playheads():
            strip, voice = part.strip, part.voice.index
            x, own = strip.x + step.playhead.column, voice == self._studio.document.voice.index
            column = self._box(strip._replace(x=x, width=1))
            across = column.x + column.width * (passed if step.playhead.heading > 0 else 1 - passed)
            ink = pygame.Color(palette.ACCENT).lerp(palette.GROUND, 0 if own else 0.55)
            line = pygame.Rect(across, column.y, self._screen.px(2 if own else 1), column.height)
            surface.fill(ink, line.clip(self.rect))
            gap = 1 + column.width // 26 if column.width > 5 else 0
            sounding = [(x, strip.y + row) for row in step.rows]
            if part.voice.settings.role == "melody":  # Its notes last for more than a step.
                sounding = self._cells_sounding(voice)
            for cell in sounding:
                box = self._box(Rect(*cell, 1, 1))
                box = pygame.Rect(box.x + gap, box.y + gap, box.width - gap, box.height - gap)
                surface.fill(palette.ACCENT, box.clip(self.rect))
            lit = tuple(y - strip.y for _, y in sounding) if own else lit
        return lit

    def _cells_sounding(self, voice: int) -> list[Cell]:
        heard = self._studio.transport.position
        notes = (n for n in heard.clip.notes if n.tick <= heard.tick < n.end_tick) if heard else ()
        return [note.cell for note in notes if note.cell and note.voice == voice]

    def _draw_pointer(self, surface: pygame.Surface) -> None:
        if self.pointed is None:
            return
        if self.stamp and self.stamp.bounds:
            x, y = self.stamp_corner(self.pointed)
            if shown := cells.ghost(
                Universe(self.stamp.body, self.stamp.x + x, self.stamp.y + y), self.camera
            ):
                surface.blit(shown[0], pygame.Vector2(shown[1]) + self.rect.topleft)
            self._frame(surface, self.stamp.bounds.moved(x, y), palette.FAINT)
        elif self.camera.scale > 3:
            self._frame(surface, Rect(*self.pointed, 1, 1), palette.FAINT)

    def _draw_keyboard(self, surface: pygame.Surface, lit: tuple[int, ...]) -> None:
        studio, px, strip = self._studio, self._screen.px, self.strip
        surface.fill(palette.GROUND, self.keyboard)
        document, voice = studio.document, studio.document.voice
        keys = voice.row_pitches(document.state.context(document.piece), studio.transport.tick)
        side = int(self.camera.scale)
        if not side:
            return
        top, laps = self._box(strip).y, 0
        for row, pitch in enumerate(keys):
            key = pygame.Rect(self.keyboard.x + px(3), 0, self.keyboard.width - px(6), side)
            key.y, key.height = top + (len(keys) - 1 - row) * side + (side > 5), side - (side > 5)
            black = voice.drums or "#" in NAMES[pitch % 12]
            laps += row > 0 and pitch == keys[0]  # Where the rows fold, every other lap is darker.
            paint = palette.ACCENT if row in lit else _KEY_COLOURS[black][laps % 2]
            pygame.draw.rect(surface, paint, key, border_radius=px(3) if side > 8 else 0)
            if side >= px(10):
                ink = palette.TEXT if black and row not in lit else palette.GROUND
                name = rendered_text(voice.note_name(pitch), min(px(11), side - 2), ink)
                place(surface, name, midright=(key.right - px(4), key.centery))
