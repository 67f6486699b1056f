"""The parts of a video that have text: its cover, and the heading over the grid."""

from itertools import accumulate, pairwise

import pygame

from lifemusic.graphics import cells, palette
from lifemusic.graphics.camera import Camera
from lifemusic.graphics.grid import GridPainter
from lifemusic.graphics.text import place, rendered_text, shortened
from lifemusic.graphics.title import title_image
from lifemusic.graphics.video_layout import Layout, Subject
from lifemusic.life.geometry import Rect
from lifemusic.life.world import universe_of
from lifemusic.music.chord_changes import chord_changes
from lifemusic.music.clip import Clip
from lifemusic.music.play_state import PlayState
from lifemusic.music.resolved_voice import resolved_voices
from lifemusic.piece.section_titles import section_title
from lifemusic.piece.tonality import key_of
from lifemusic.theory.chords import chord_name

_FEWEST_CELLS = 5  # Along the shorter side of a cover, so that a small drawing's stay square.


def _title(text: str, size: int, room: tuple[int, int]) -> pygame.Surface:
    """Return a title as large as fits, up to a size."""
    while (image := title_image(text, size, palette.TEXT, room[0])).height > room[1] and size > 6:
        size = size * 9 // 10
    return image


def cover(layout: Layout, subject: Subject) -> pygame.Surface | None:
    """Return the title over the drawing. An endless piece with no title is its own cover."""
    piece, px, safe = subject.piece.drawing or subject.piece, layout.px, layout.safe
    if not (subject.has_cover and (subject.title or subject.piece.drawing)):
        return None
    image, top = pygame.Surface(layout.frame.size, 0, 32, cells.MASKS), safe.y
    image.fill(palette.GROUND)
    if subject.title:
        room = safe.width if layout.is_wide else 2 * (safe.right - layout.frame.centerx)
        words = _title(subject.title, px(56), (room, safe.height // 3))
        top = place(image, words, midtop=(layout.frame.centerx, top + px(12))).bottom + px(8)
    area = pygame.Rect(0, top, image.width, image.height - top - safe.y // 2).inflate(-px(24), 0)
    universe = universe_of(piece.world)
    bounds = universe.bounds or resolved_voices(piece)[0].strip
    fewest = (_FEWEST_CELLS * side // min(area.size) for side in area.size)
    across, up = (
        max(least - side + 1, 0) // 2 for least, side in zip(fewest, bounds[2:], strict=True)
    )
    view = Rect(bounds.x - across, bounds.y - up, bounds.width + 2 * across, bounds.height + 2 * up)
    camera = Camera(area.size).filled(view, most=4).centred(bounds)
    if camera.level:
        state = PlayState(piece.world)
        scene = cells.Scene(state, state.context(piece), (), camera)
        GridPainter(image, area, camera, layout.density).cells(cells.picture(scene))
        return image
    for y, x in zip(*universe.grid(bounds).nonzero(), strict=True):
        box = pygame.Rect(camera.box(Rect(bounds.x + int(x), bounds.y + int(y), 1, 1)))
        gap = 2 * cells.gap_between(camera)
        box = box.move(area.topleft).inflate(-gap, -gap)
        pygame.draw.rect(image, palette.NEWBORN, box, border_radius=min(box.size) // 4)
    return image


class Heading:
    """The title, the section or generation, the chord, and how far the music has got."""

    def __init__(self, surface: pygame.Surface, layout: Layout, subject: Subject) -> None:
        self._surface, self._subject, self._px = surface, subject, layout.px
        px, area = layout.px, layout.heading(subject)
        self._bar = pygame.Rect(area.x, area.bottom - px(13), area.width, px(5))
        self._line = pygame.Rect(area.x, area.bottom - px(52), area.width, px(36))
        if subject.title and layout.is_wide:
            words = _title(subject.title, px(24), (area.width * 3 // 5, self._line.height))
            place(surface, words, midleft=self._line.midleft)
            self._line = self._line.move_to(width=area.width * 3 // 10).move_to(right=area.right)
        elif subject.title:
            words = _title(subject.title, px(28), (area.width, px(40)))
            place(surface, words, midleft=(area.x, area.y + px(20)))
        self._clip: Clip | None = None
        self._chords: list[tuple[int, str]] = []
        self._words: tuple[str, str] | None = None

    def draw(self, clip: Clip, number: int, tick: float) -> None:
        """Draw it at a tick of a clip, which has some number of others before it."""
        subject, place_ = self._subject, clip.placement
        if clip is not self._clip:
            key = key_of(place_.piece if place_ else subject.piece)
            changes = chord_changes(clip, subject.piece, key)
            self._clip, self._chords = clip, [(at, chord_name(c, key)) for at, c in changes]
        chord = next((name for at, name in reversed(self._chords) if at <= tick), "")
        if place_:
            label = section_title(subject.piece, place_.entry)
            done = sum(subject.lengths[: place_.number - subject.first_place]) + tick - place_.tick
        else:
            label = f"Generation {clip.state.world.generation:,}"
            done = number + (tick - clip.state.tick) / (clip.end_tick - clip.state.tick)
        if self._words != (label, chord):
            self._words = label, chord
            self._write(label, chord)
        self._draw_progress(done)

    def _write(self, label: str, chord: str) -> None:
        surface, line, size = self._surface, self._line, self._px(22)
        surface.fill(palette.PANEL, line)
        right = place(
            surface, rendered_text(chord, size, palette.ACCENT, "Bold"), midright=line.midright
        )
        label = shortened(label, size, (right.x - line.x) * 9 // 10)
        place(surface, rendered_text(label, size, palette.HEADING, "Bold"), midleft=line.midleft)

    def _draw_progress(self, done: float) -> None:
        bar, lengths = self._bar, self._subject.lengths
        edges = [
            bar.x + bar.width * each // sum(lengths) for each in accumulate(lengths, initial=0)
        ]
        passed = bar.move_to(width=round(bar.width * done / sum(lengths)))
        for left, right in pairwise(edges):
            part = pygame.Rect(left, bar.y, max(right - left - self._px(2), 1), bar.height)
            self._surface.fill(palette.LINE, part)
            self._surface.fill(palette.ACCENT, part.clip(passed))
