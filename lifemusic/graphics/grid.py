"""Painting the grid: its cells, frames, playheads and keyboard."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from typing import NamedTuple

import pygame

from lifemusic.graphics import palette
from lifemusic.graphics.camera import Camera
from lifemusic.graphics.cells import Picture
from lifemusic.graphics.text import place, rendered_text
from lifemusic.life.geometry import Cell, Rect
from lifemusic.music.clip import Clip
from lifemusic.music.part import Part
from lifemusic.music.play_state import PlayState
from lifemusic.music.resolved_voice import ResolvedVoice
from lifemusic.music.roles.tune import live_notes
from lifemusic.music.step import Step
from lifemusic.piece.theme import ThemeNote
from lifemusic.theory import timing
from lifemusic.theory.pitch import NAMES
from lifemusic.theory.timing import Context

KEYBOARD_WIDTH = 46
KEY_COLOURS = (((188, 196, 209), palette.QUIET), (palette.HOVER, palette.CONTROL))
_BAND = 96  # Rows of pixels copied at a time. pygame holds the GIL while it copies.
_LONGEST_LIT = 8 * timing.WHOLE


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

    def cells(self, picture: Picture) -> None:
        """Paint a picture of the cells, which may have been made for an earlier view."""
        scene, image, corner = picture
        camera = self.camera if scene.camera.scale == self.camera.scale else scene.camera
        target = image.get_rect(topleft=camera.pixel(*corner)).move(self.rect.topleft)
        if not target.contains(self.rect):
            self.surface.fill(palette.GROUND, self.rect)
        for y in range(0, image.height, _BAND):
            self.surface.blit(image, target.move(0, y), (0, y, image.width, _BAND))

    def frame(self, rect: Rect, ink: palette.Colour, thick: int = 1) -> None:
        thick = self.px(thick)
        box = self.box(rect).inflate(2 * thick, 2 * thick).clip(self.rect.inflate(20, 20))
        if box:
            pygame.draw.rect(self.surface, ink, box, thick)

    def tune(self, state: PlayState, context: Context, voices: Sequence[ResolvedVoice]) -> None:
        """Paint the bar lines of the first voice's strip, and each note of its tune as a bar."""
        strip = state.strip(voices[0])
        box, steps = self.box(strip), max(context.meter.bar_ticks // voices[0].step_ticks, 1)
        for x in range(steps, strip.width if steps * self.camera.scale > 8 else 0, steps):
            line = pygame.Rect(self.box(strip.moved(x, 0)).x, box.y, self.px(1), box.height)
            self.surface.fill(palette.FAINT, line.clip(self.rect))
        for voice in reversed(voices):
            for note in live_notes(voice, state.cells(strip, births=False)[0]):
                self._note(strip, note, palette.TUNE if note.track == 1 else palette.COUNTER_LINE)

    def _note(self, strip: Rect, note: ThemeNote, ink: palette.Colour) -> pygame.Rect:
        box, side = self.box(Rect(strip.x + note.x, strip.y + note.y, 1, 1)), self.camera.scale
        length = min(note.length, strip.width - note.x - note.offset)
        box.x, box.width = box.x + round(note.offset * side), max(round(length * side), 3)
        if side > 5:
            box = pygame.Rect(box.x + 1, box.y + 1, box.width - 1, box.height - 1)
        box = box.clip(self.rect)
        pygame.draw.rect(self.surface, ink, box, border_radius=self.px(3) if side > 8 else 0)
        return box

    def playheads(
        self, clip: Clip, tick: float, voice: int, since: float | None = None, notes: bool = False
    ) -> tuple[list[int], list[pygame.Rect]]:
        """Light what sounds at a tick, or has since another.

        With `notes`, a tune's bars are lit, and no backing but the given voice.
        Returns the rows that are lit in one voice, and the areas that were painted.
        """
        lit, painted = list[int](), list[pygame.Rect]()
        for part in clip.parts:
            if not (step := part.step_at(tick)) or part.voice.settings.mute:
                continue
            strip, own = part.strip, part.voice.index == voice
            if notes and not (own or part.voice.tracks):
                continue
            passed = min((tick - step.tick) / part.voice.step_ticks, 1)
            column = self.box(strip._replace(x=strip.x + step.playhead.column, width=1))
            across = column.x + column.width * (passed if step.playhead.heading > 0 else 1 - passed)
            ink = pygame.Color(palette.ACCENT).lerp(palette.GROUND, 0 if own else 0.55)
            line = pygame.Rect(across, column.y, self.px(2 if own else 1), column.height)
            painted.append(self.surface.fill(ink, line.clip(self.rect)))
            gap = 1 + column.width // 26 if column.width > 5 else 0
            for x, y in _sounding(clip, part, step, tick, tick if since is None else since):
                lit += [y - strip.y] * own
                if notes and part.voice.theme:
                    bars = part.voice.theme.at(x - strip.x, y - strip.y)
                    painted += [self._note(strip, note, palette.ACCENT) for note in bars]
                    continue
                box = self.box(Rect(x, y, 1, 1))
                box = pygame.Rect(box.x + gap, box.y + gap, box.width - gap, box.height - gap)
                painted.append(self.surface.fill(palette.ACCENT, box.clip(self.rect)))
        return lit, painted

    def keyboard(
        self,
        area: pygame.Rect,
        voice: ResolvedVoice,
        strip: Rect,
        keys: tuple[int, ...],
        lit: list[int],
    ) -> None:
        surface, px, side = self.surface, self.px, int(self.camera.scale)
        surface.fill(palette.GROUND, area)
        top, laps = self.box(strip).y, 0
        for row, pitch in enumerate(keys if side else ()):
            key = pygame.Rect(area.x + px(3), 0, area.width - px(6), side)
            key.y, key.height = top + (len(keys) - 1 - row) * side + (side > 5), side - (side > 5)
            black = voice.drums or "#" in NAMES[pitch % 12]
            laps += row > 0 and pitch == keys[0]  # Where the rows fold, every other lap is darker.
            paint = palette.ACCENT if row in lit else KEY_COLOURS[black][laps % 2]
            pygame.draw.rect(surface, paint, key, border_radius=px(3) if side > 8 else 0)
            if side >= px(10):
                ink = palette.TEXT if black and row not in lit else palette.GROUND
                name = rendered_text(voice.note_name(pitch), min(px(11), side - 2), ink)
                place(surface, name, midright=(key.right - px(4), key.centery))


def _sounding(clip: Clip, part: Part, step: Step, tick: float, since: float) -> set[Cell]:
    """Return the cells to light: a column's for its whole step, a tune's while each note lasts."""
    voice, strip = part.voice, part.strip
    has_lengths = voice.theme or voice.settings.role == "melody"
    first = bisect_left(clip.notes, since - _LONGEST_LIT * bool(has_lengths), key=lambda n: n.tick)
    notes = clip.notes[first : bisect_right(clip.notes, tick, key=lambda n: n.tick)]
    cells = {n.cell for n in notes if n.cell and n.voice == voice.index and n.end_tick > since}
    if not has_lengths and voice.onset(clip.context, step.tick) <= tick:
        cells |= {(strip.x + step.playhead.column, strip.y + row) for row in step.rows}
    return cells
