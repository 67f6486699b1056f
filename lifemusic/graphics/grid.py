"""Painting the grid: its cells, frames, tune, playheads and keyboard."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

import pygame

from lifemusic.graphics import cells, palette
from lifemusic.graphics.camera import Camera
from lifemusic.graphics.cells import Change, Picture, Scene
from lifemusic.graphics.text import place, rendered_text
from lifemusic.life.geometry import Cell, Rect
from lifemusic.music.clip import Clip
from lifemusic.music.note import Note
from lifemusic.music.part import Part
from lifemusic.music.resolved_voice import ResolvedVoice
from lifemusic.music.roles.tune import live_notes
from lifemusic.music.step import Step
from lifemusic.piece.theme import ThemeNote
from lifemusic.theory import timing
from lifemusic.theory.pitch import NAMES

KEYBOARD_WIDTH = 46
KEY_COLOURS = (((196, 204, 216), (160, 170, 186)), (palette.HOVER, palette.CONTROL))
CHANGE_S = 0.3
"""How long a birth takes to grow, and a death to shrink."""
_BAND = 96  # Rows of pixels copied at a time. pygame holds the GIL while it copies.
_LONGEST_LIT = 8 * timing.WHOLE
_LONGEST_JOINED = 2  # The line of a tune breaks at a longer rest, in steps.


class GridPainter(NamedTuple):
    """Paints a camera's view into `rect` of a surface, at `density` pixels a point."""

    surface: pygame.Surface
    rect: pygame.Rect
    camera: Camera
    density: float

    def px(self, points: float) -> int:
        return max(round(points * self.density), 1)

    def box(self, rect: Rect) -> pygame.Rect:
        return pygame.Rect(self.camera.box(rect)).move(self.rect.topleft)

    def _placed(self, picture: Picture) -> pygame.Rect:
        scene, now = picture.scene, self.camera
        camera = (
            now
            if (scene.camera.scale, scene.camera.tall) == (now.scale, now.tall)
            else scene.camera
        )
        return picture.image.get_rect(topleft=camera.pixel(*picture.corner)).move(self.rect.topleft)

    def cells(self, picture: Picture) -> None:
        """Paint a picture of the cells, which may have been made for an earlier view."""
        image, target = picture.image, self._placed(picture)
        if not target.contains(self.rect):
            self.surface.fill(palette.GROUND, self.rect)
        for y in range(0, image.height, _BAND):
            self.surface.blit(image, target.move(0, y), (0, y, image.width, _BAND))

    def changes(self, picture: Picture, changes: Iterable[Change], done: float) -> None:
        """Paint over a picture its births as they grow, and its deaths as they shrink."""
        corner, eased = self._placed(picture).topleft, 1 - (1 - done) ** 2
        for box, ink, ground in changes:
            box = box.move(corner)
            if ground:
                self.surface.fill(ground, box.clip(self.rect))
            self.surface.fill(ink, box.scale_by(eased if ground else 1 - eased).clip(self.rect))
        if picture.scene.has_notes:
            self.tune(picture.scene)

    def frame(self, rect: Rect, ink: palette.Colour, thick: int = 1) -> None:
        thick = self.px(thick)
        box = self.box(rect).inflate(2 * thick, 2 * thick).clip(self.rect.inflate(20, 20))
        if box:
            pygame.draw.rect(self.surface, ink, box, thick)

    def tune(self, scene: Scene) -> None:
        """Paint the bar lines of the first voice's strip, and its tune as a line through bars."""
        state, lead = scene.state, scene.voices[0]
        strip = state.strip(lead)
        box, steps = self.box(strip), max(scene.context.meter.bar_ticks // lead.step_ticks, 1)
        for x in range(steps, strip.width if steps * self.camera.scale > 8 else 0, steps):
            line = pygame.Rect(self.box(strip.moved(x, 0)).x, box.y, self.px(1), box.height)
            self.surface.fill(palette.LINE, line.clip(self.rect))
        alive = state.cells(strip, births=False)[0]
        for voice in reversed(scene.voices):
            self._line(strip, list(live_notes(voice, alive)), palette.of_voice(voice.index))

    def melody(self, part: Part) -> None:
        """Paint as a line the tune that a role has found in the cells."""
        notes = [
            ThemeNote(step.playhead.column, max(step.rows), length=step.length)
            for step in part.steps
            if step.rows and not step.playhead.lap
        ]
        self._line(part.strip, notes, palette.of_voice(part.voice.index))

    def _line(self, strip: Rect, notes: list[ThemeNote], ink: palette.Colour) -> None:
        notes = sorted(notes, key=lambda note: (note.track, note.x + note.offset))
        bars, wide = [self._bar(strip, note) for note in notes], float(self.camera.scale)
        thick = max(round(min(wide, float(self.camera.tall)) / 5), 1)
        for (one, left), (other, right) in pairwise(zip(notes, bars, strict=True)):
            rest = other.x + other.offset - (one.x + one.offset + one.length)
            is_next = one.track == other.track and -0.5 < rest <= _LONGEST_JOINED
            if is_next and self.rect.colliderect(left.union(right)):
                start = left.right - min(wide, left.width) / 2, left.centery
                end = right.x + min(wide, right.width) / 2, right.centery
                pygame.draw.aaline(self.surface, ink, start, end, thick)
        for bar in bars:
            if self.rect.colliderect(bar):
                pygame.draw.rect(self.surface, ink, bar, border_radius=bar.height)

    def _bar(self, strip: Rect, note: ThemeNote) -> pygame.Rect:
        box, wide = self.box(Rect(strip.x + note.x, strip.y + note.y, 1, 1)), self.camera.scale
        length = min(note.length, strip.width - note.x - note.offset)
        box.x, box.width = box.x + round(note.offset * wide), max(round(length * wide), 3)
        thinner = box.height - min(round(box.height * 0.8), round(wide))
        return box.inflate(-1, -thinner).move(1, 1) if wide > 5 else box

    def playheads(
        self, clip: Clip, tick: float, voice: int, since: float | None = None, notes: bool = False
    ) -> tuple[list[int], list[pygame.Rect]]:
        """Light what sounds at a tick, or has since another.

        With `notes`, a tune's bars are lit and not its cells. Those of its band get a dot.
        Returns the rows that are lit in one voice, and the areas that were painted.
        """
        lit, painted = list[int](), list[pygame.Rect]()
        has_band = clip.parts[0].voice.settings.role == "tune"
        for part in reversed(clip.parts):
            if not (step := part.step_at(tick)):
                continue
            strip, own, theme = part.strip, part.voice.index == voice, part.voice.theme
            ink, is_backing = palette.of_voice(part.voice.index), has_band and not (own or theme)
            if own or not (is_backing or part.voice.settings.mute):
                painted.append(self.playhead(part, step, tick, own))
            if part.voice.settings.mute:
                continue
            for x, y in _sounding(clip, part, step, tick, tick if since is None else since):
                lit += [y - strip.y] * own
                box = self.box(Rect(x, y, 1, 1))
                if is_backing:
                    radius = max(min(box.size) * 0.36, 1)
                    painted.append(pygame.draw.aacircle(self.surface, ink, box.center, radius))
                elif notes and theme:
                    bars = (self._bar(strip, note) for note in theme.at(x - strip.x, y - strip.y))
                    painted += [self._light(bar, ink) for bar in bars]
                else:
                    painted.append(self._light(box, ink))
        return lit, painted

    def playhead(self, part: Part, step: Step, tick: float, own: bool) -> pygame.Rect:
        passed = min((tick - step.tick) / part.voice.step_ticks, 1)
        column = self.box(part.strip._replace(x=part.strip.x + step.playhead.column, width=1))
        across = column.x + column.width * (passed if step.playhead.heading > 0 else 1 - passed)
        ink = palette.ACCENT if own else palette.of_voice(part.voice.index)
        line = pygame.Rect(across, column.y, self.px(2 if own else 1), column.height)
        return self.surface.fill(ink, line.clip(self.rect))

    def _light(self, box: pygame.Rect, ink: palette.Colour) -> pygame.Rect:
        """Paint what sounds: white, round, and larger than it was, in a ring of its voice."""
        side = min(box.size)
        ring, core = (box.inflate(way * (side // 8), way * (side // 8)) for way in (2, -1))
        pygame.draw.rect(self.surface, ink, ring, border_radius=side)
        pygame.draw.rect(self.surface, palette.SOUNDING, core, border_radius=side // 2)
        return ring.clip(self.rect)

    def keyboard(
        self,
        area: pygame.Rect,
        voice: ResolvedVoice,
        strip: Rect,
        keys: tuple[int, ...],
        lit: Sequence[int],
    ) -> None:
        surface, px, side = self.surface, self.px, int(self.camera.tall)
        surface.fill(palette.GROUND, area)
        top, laps = self.box(strip).y, 0
        for row, pitch in enumerate(keys if side else ()):
            key = pygame.Rect(area.x + px(3), 0, area.width - px(4), side)
            key.y, key.height = top + (len(keys) - 1 - row) * side + (side > 5), side - (side > 5)
            black = voice.drums or "#" in NAMES[pitch % 12]
            laps += row > 0 and pitch == keys[0]  # Where the rows fold, every other lap is darker.
            paint = palette.ACCENT if row in lit else KEY_COLOURS[black][laps % 2]
            pygame.draw.rect(surface, paint, key, border_radius=px(3) if side > 8 else 0)
            if side >= px(10):
                ink = palette.TEXT if black and row not in lit else palette.GROUND
                name = rendered_text(voice.note_name(pitch), min(px(11), side - 2), ink)
                place(surface, name, midright=(key.right - px(4), key.centery))


def picture(scene: Scene, density: float) -> Picture:
    """Return the picture of a scene's cells, with any tune over them."""
    made, camera = cells.picture(scene), scene.camera
    if scene.has_notes and not camera.level:
        x, y = camera.pixel(*made.corner)
        GridPainter(made.image, pygame.Rect((-x, -y), camera.size), camera, density).tune(scene)
    return made


def sounding_voices(clip: Clip, tick: float) -> set[int]:
    return {note.voice for note in _notes(clip, tick - _LONGEST_LIT, tick) if note.end_tick > tick}


def _notes(clip: Clip, since: float, tick: float) -> Sequence[Note]:
    first = bisect_left(clip.notes, since, key=lambda note: note.tick)
    return clip.notes[first : bisect_right(clip.notes, tick, key=lambda note: note.tick)]


def _sounding(clip: Clip, part: Part, step: Step, tick: float, since: float) -> set[Cell]:
    """Return the cells to light: a column's for its whole step, a tune's while each note lasts."""
    voice, strip = part.voice, part.strip
    has_lengths = voice.theme or voice.settings.role == "melody"
    notes = _notes(clip, since - _LONGEST_LIT * bool(has_lengths), tick)
    cells = {n.cell for n in notes if n.cell and n.voice == voice.index and n.end_tick > since}
    if not has_lengths and voice.onset(clip.context, step.tick) <= tick:
        cells |= {(strip.x + step.playhead.column, strip.y + row) for row in step.rows}
    return cells
