"""The frames of a video: the grid as the window draws it, under a heading."""

from collections.abc import Iterable, Iterator
from functools import reduce
from pathlib import Path

import pygame

from lifemusic.graphics import cells, palette
from lifemusic.graphics.camera import Camera
from lifemusic.graphics.grid import KEY_COLOURS, KEYBOARD_WIDTH, GridPainter, picture
from lifemusic.graphics.text import place, rendered_text, shortened
from lifemusic.life.geometry import Rect
from lifemusic.music.clip import Clip, with_tempo

_HEADING, _LARGEST_CELL, _SMALLEST_CELL = 40, 44, 10  # In points.
_POINTS = 540  # Along the shorter side.


def frames(
    clips: Iterable[Clip], size: tuple[int, int], rate: int, seconds: float = 0
) -> Iterator[pygame.Surface]:
    """Yield one surface again and again, to the end of the clips, and for at least some seconds.

    A frame shows the last moment of its time, so a note is lit in the frame in which it starts.
    """
    canvas, count, since = _Canvas(size), 0, None
    for clip, tempo in with_tempo(clips):
        while (end_s := (count + 1) / rate - 1e-6) < tempo.seconds(clip.end_tick):
            tick = tempo.tick(end_s)
            canvas.draw(
                clip, max(tick, clip.state.tick), clip.state.tick if since is None else since
            )
            count, since = count + 1, tick
            yield canvas.surface
    while count < max(seconds * rate, 1):
        canvas.draw(clip, None, 0)
        count += 1
        yield canvas.surface


def _has_notes(clip: Clip) -> bool:
    lead = clip.parts[0].voice.settings
    return lead.role == "tune" and not lead.mute


class _Canvas:
    """A video frame. The cells are painted once a generation, and then only what moves."""

    def __init__(self, size: tuple[int, int]) -> None:
        self.surface = pygame.Surface(size, 0, 32, cells.MASKS)
        self._background, self._density = self.surface.copy(), max(min(size) / _POINTS, 0.8)
        top, left = (round(each * self._density) for each in (_HEADING, KEYBOARD_WIDTH))
        self._heading = pygame.Rect(0, 0, size[0], top)
        self._keyboard = pygame.Rect(0, top, left, size[1] - top)
        self._grid = pygame.Rect(left, top, size[0] - left, size[1] - top)
        self._painter = GridPainter(
            self.surface, self._grid, Camera(self._grid.size), self._density
        )
        self._shown: tuple[Clip, Rect] | None = None
        self._keys: object = None
        self._painted: list[pygame.Rect] = []

    def draw(self, clip: Clip, tick: float | None, since: float) -> None:
        """Draw a clip at a tick, or with None, with nothing sounding."""
        at = clip.end_tick - 1 if tick is None else tick
        if self._shown != (clip, page := self._page(clip, at)):
            self._shown = clip, page
            self._draw_background(clip, page)
        for area in self._painted:
            self.surface.blit(self._background, area, area)
        lit, self._painted = (
            ([], [])
            if tick is None
            else self._painter.playheads(clip, tick, 0, since, _has_notes(clip))
        )
        lead = clip.parts[0]
        keys = lead.voice.row_pitches(clip.context, int(at))
        if self._keys != (keys, lit):
            self._keys = keys, lit
            self.surface.set_clip(self._keyboard)
            self._painter.keyboard(self._keyboard, lead.voice, lead.strip, keys, lit)
            self.surface.set_clip(None)

    def _page(self, clip: Clip, tick: float) -> Rect:
        """Return the strips, or of one that is too long to see, the part with the playhead."""
        lead, whole = clip.parts[0], reduce(Rect.joined, (part.strip for part in clip.parts))
        columns = max(self._grid.width // self._painter.px(_SMALLEST_CELL) - 2, 48)
        if whole.width <= columns:
            return whole
        step = lead.step_at(tick)
        first = step.playhead.column // columns * columns if step else 0
        return lead.strip._replace(x=lead.strip.x + first, width=columns)

    def _draw_background(self, clip: Clip, page: Rect) -> None:
        camera = Camera(self._grid.size).fitted(page.grown(1), self._painter.px(_LARGEST_CELL))
        self._painter = self._painter._replace(camera=camera)
        painter, voices = (
            self._painter._replace(surface=self._background),
            tuple(clip.voices.values()),
        )
        self._background.set_clip(self._grid)
        scene = cells.Scene(clip.state, clip.context, voices, camera, _has_notes(clip))
        painter.cells(picture(scene, self._density))
        if (wrap := clip.state.world.wrap) and not scene.has_notes:
            painter.frame(Rect(0, 0, *wrap), palette.HELD)
        for part in reversed(clip.parts[: 1 if scene.has_notes else None]):
            painter.frame(part.strip, palette.LINE if part.voice.index else palette.QUIET)
        self._background.set_clip(None)
        self._draw_heading(clip)
        self.surface.blit(self._background)
        self._keys, self._painted = None, []

    def _draw_heading(self, clip: Clip) -> None:
        px, area, context = self._painter.px, self._heading, clip.context
        self._background.fill(palette.PANEL, area)
        section = (
            shortened(str(clip.placement.entry), px(17), area.width // 3) if clip.placement else ""
        )
        left = px(14)
        for text, size, ink, weight in (
            (section, 17, palette.NEWBORN, "Bold"),
            ("Generation", 14, palette.QUIET, "Regular"),
            (f"{clip.state.world.generation:,}", 17, palette.TEXT, "Bold"),
        ):
            if text:
                words = rendered_text(text, px(size), ink, weight)
                left = place(self._background, words, midleft=(left, area.centery)).right + px(10)
        facts = "  ".join(
            map(str, filter(None, (context.key, context.meter, f"{context.bpm:.0f} bpm")))
        )
        words = rendered_text(facts, px(14), palette.QUIET)
        if left + words.width + px(14) < area.width:
            place(self._background, words, midright=(area.right - px(14), area.centery))


def save_colour_table(path: Path) -> None:
    """Write 16×16 pixels with the colours that frames are made of, and the edges of their text."""
    keys = [colour for pair in KEY_COLOURS for colour in pair]
    pairs = [(palette.PANEL, ink) for ink in (palette.TEXT, palette.NEWBORN, palette.QUIET)]
    pairs += [(palette.GROUND, ink) for ink in (*keys, palette.ACCENT, palette.HELD, palette.LINE)]
    pairs += [(palette.GROUND, ink) for ink in (palette.SOUNDING, palette.of_voice(0))]
    colours = [pygame.Color(word << 8 | 255) for word in cells.COLOURS]
    colours += [pygame.Color(one).lerp(other, n / 9) for one, other in pairs for n in range(10)]
    table = pygame.Surface((16, 16), 0, 32, cells.MASKS)
    table.fill(palette.GROUND)
    for index, colour in enumerate(colours):
        table.set_at(divmod(index, 16), colour)
    pygame.image.save(table, path)
