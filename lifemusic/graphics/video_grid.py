"""A video's picture: the strip, a page at a time, over a lane of notes for each other voice."""

from functools import reduce

import pygame

from lifemusic.graphics import cells, grid, palette
from lifemusic.graphics.camera import Camera
from lifemusic.graphics.grid import CHANGE_S, KEYBOARD_WIDTH, GridPainter
from lifemusic.graphics.video_layout import Layout, Subject
from lifemusic.life.geometry import Rect
from lifemusic.life.world import World
from lifemusic.music.clip import Clip
from lifemusic.music.note import Note

_NARROWEST_CELL, _FEWEST_CELLS, _MORE_CELLS = 13, 6, 2
_LANES = 0.2  # Their share of the picture.
_MOST_STRETCH = 4


def _has_notes(clip: Clip) -> bool:
    lead = clip.parts[0].voice.settings
    return lead.role == "tune" and not lead.mute


def _widened(known: range, played: list[int], most: int) -> range:
    """Take in some more columns or rows. The view never narrows, so that it stays calm."""
    if not played or (min(played) in known and max(played) in known):
        return known
    played = [*played, *known]
    span = max(played) - min(played) + 1
    count = max(span + _MORE_CELLS, _FEWEST_CELLS)
    count = count if count + _MORE_CELLS < most else most
    first = min(max(min(played) - (count - span) // 2, 0), most - count)
    return range(first, first + count)


class VideoGrid:
    """The cells are painted once a page, and then only what moves."""

    def __init__(self, surface: pygame.Surface, layout: Layout, subject: Subject) -> None:
        self._surface, self._background, self._px = surface, surface.copy(), layout.px
        self._area = area = layout.picture(subject)
        left = layout.px(KEYBOARD_WIDTH) * layout.is_wide  # Other shapes need the room.
        lanes = round(area.height * _LANES) * (len(subject.piece.voices) > 1)
        self._keyboard = pygame.Rect(0, area.y, left, area.height - lanes)
        self._lanes = pygame.Rect(left, area.bottom - lanes, area.width - left, lanes)
        strip = pygame.Rect(left, area.y, area.width - left, area.height - lanes)
        self._painter = GridPainter(surface, strip, Camera(strip.size), layout.density)
        self._drawing: World | None = None
        self._columns = self._rows = range(0)  # Of the strip, that have sounded so far.
        self._shown: tuple[Clip, Rect] | None = None
        self._picture: cells.Picture | None = None
        self._changes: list[cells.Change] = []
        self._changed_s = 0.0
        self._notes: list[tuple[Note, pygame.Rect]] = []
        self._keys: object = None
        self._painted: list[pygame.Rect] = []

    def draw(self, clip: Clip, tick: float | None, since: float, now_s: float) -> None:
        """Draw a clip at a tick, or with None, with nothing sounding."""
        at, surface, lit = clip.end_tick - 1 if tick is None else tick, self._surface, list[int]()
        if self._shown != (clip, page := self._page(clip, at)):
            self._shown, self._changed_s = (clip, page), now_s
            self._draw_background(clip, page)
        for area in self._painted:
            surface.blit(self._background, area, area)
        self._painted = []
        surface.set_clip(self._painter.rect)
        if self._picture and self._changes and (since_s := now_s - self._changed_s) < CHANGE_S:
            self._painter.changes(self._picture, self._changes, since_s / CHANGE_S)
            self._painted.append(self._painter.rect)
        if tick is not None:
            lit, painted = self._painter.playheads(clip, tick, 0, since, _has_notes(clip))
            self._painted += painted
        surface.set_clip(None)
        for note, box in self._notes if tick is not None else ():
            if note.tick <= at and note.end_tick > since:
                self._painted.append(surface.fill(palette.SOUNDING, box))
        lead = clip.parts[0]
        keys = lead.voice.row_pitches(clip.context, int(at))
        if self._keyboard and self._keys != (keys, lit):
            self._keys = keys, lit
            surface.set_clip(self._keyboard)
            self._painter.keyboard(self._keyboard, lead.voice, lead.strip, keys, lit)
            surface.set_clip(None)

    def _page(self, clip: Clip, tick: float) -> Rect:
        """Return the part of the strips that is in use, or a long one's page at the playhead."""
        lead, whole = clip.parts[0], reduce(Rect.joined, (part.strip for part in clip.parts))
        pages = -(-lead.strip.width * self._px(_NARROWEST_CELL) // self._painter.rect.width)
        if pages > 1:
            step, columns = lead.step_at(tick), -(-lead.strip.width // pages)
            first = step.playhead.column // columns * columns if step else 0
            return lead.strip._replace(x=lead.strip.x + first, width=columns)
        if clip.placement or clip.parts[1:]:
            return whole
        if not self._shown or self._shown[0] is not clip:
            played = [step.playhead.column for step in lead.steps]
            self._columns = _widened(self._columns, played, lead.strip.width)
            played = [row for step in lead.steps for row in step.rows]
            self._rows = _widened(self._rows, played, lead.strip.height)
        if not (self._columns and self._rows):
            return whole
        x, y = lead.strip.x + self._columns.start, lead.strip.y + self._rows.start
        return Rect(x, y, len(self._columns), len(self._rows))

    def _draw_background(self, clip: Clip, page: Rect) -> None:
        camera = Camera(self._painter.rect.size).filled(page, most=_MOST_STRETCH)
        camera = camera if self._keyboard else camera.centred(page)
        self._painter = self._painter._replace(camera=camera)
        painter, state = self._painter._replace(surface=self._background), clip.state
        self._drawing = (
            clip.placement.piece.world if clip.placement else self._drawing or state.world
        )
        voices = tuple(clip.voices.values())
        scene = cells.Scene(state, clip.context, voices, camera, _has_notes(clip), self._drawing)
        before, self._picture = self._picture, grid.picture(scene, painter.density)
        self._changes = cells.changes(before, self._picture) if before else []
        self._background.fill(palette.GROUND, self._area)
        self._background.set_clip(painter.rect)
        painter.cells(self._picture)
        if clip.parts[0].voice.settings.role == "melody":
            painter.melody(clip.parts[0])
        self._background.set_clip(None)
        self._notes = self._lane_notes(clip, page)
        for note, box in self._notes:
            self._background.fill(palette.of_voice(note.voice), box)
        self._keys, self._painted = None, [self._area]

    def _lane_notes(self, clip: Clip, page: Rect) -> list[tuple[Note, pygame.Rect]]:
        """Return the band's notes under a page, each voice's in a lane, from low to high."""
        lead, px = clip.parts[0], self._px
        steps = [s for s in lead.steps if page.holds(lead.strip.x + s.playhead.column, page.y)]
        notes = [note for note in clip.notes if note.voice]
        if not (steps and notes and self._lanes):
            return []
        box = self._painter.box(
            lead.strip._replace(x=lead.strip.x + steps[0].playhead.column, width=1)
        )
        left = box.x if steps[0].playhead.heading > 0 else self._lanes.x
        scale, start = box.width / lead.voice.step_ticks, steps[0].tick
        voices = sorted({note.voice for note in notes})
        tall, found = (self._lanes.height - px(10)) / len(voices), []
        thick = min(max(tall / 3.5, 2), px(5))
        for lane, voice in enumerate(voices):
            own = [note for note in notes if note.voice == voice]
            low, high = min(note.pitch for note in own), max(note.pitch for note in own)
            for note in own:
                down = (high - note.pitch) / (high - low) if high > low else 0.5
                y = self._lanes.y + px(6) + lane * tall + down * max(tall - thick - px(2), 0)
                width = max((note.end_tick - note.tick) * scale - px(2), px(3))
                bar = pygame.Rect(left + (note.tick - start) * scale, y, width, thick)
                found += [(note, bar)] if (bar := bar.clip(self._lanes)) else []
        return found
