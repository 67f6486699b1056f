"""A picture of notes as a piano roll. It needs no screen."""

import io
from itertools import chain, islice
from typing import BinaryIO

from lifemusic.errors import InputError
from lifemusic.formats.exports.format import Excerpt, Format
from lifemusic.graphics import palette
from lifemusic.music import timeline
from lifemusic.piece.form import Entry
from lifemusic.piece.piece import Piece
from lifemusic.piece.section import VoiceId
from lifemusic.text import printable
from lifemusic.theory import pitch, timing

_LEFT, _TOP, _EDGE = 52, 68, 20
_LIMIT = 1000, "a piano roll shows at most 1,000 generations"
_BLACK_KEYS = (1, 3, 6, 8, 10)


class _Extent:
    """The time span, pitch range, bars and voices of an excerpt, from a first pass over it."""

    def __init__(self, excerpt: Excerpt) -> None:
        self.marks: list[tuple[int, str]] = []
        self.bars: list[tuple[int, int, int]] = []  # The first bar line, the end and a bar's ticks.
        self.voices: dict[VoiceId, tuple[str, palette.Colour]] = {}  # Each name and colour.
        self.keys, self.end_tick = set[int](), 0
        for clip in excerpt.clips():
            if not self.marks:
                self.start_tick, self.context = clip.state.tick, clip.context
            place, bar_ticks = clip.placement, clip.context.meter.bar_ticks
            if place is None:
                self.marks.append((clip.state.tick, f"{clip.state.world.generation:,}"))
            elif clip.opens_section:
                self.marks.append((place.tick, str(place.entry)))
                self.bars.append((place.tick, place.end_tick, bar_ticks))
            for (identity, _), voice in clip.voices.items():
                colour = palette.of_voice(len(self.voices))
                self.voices.setdefault(identity, (voice.name[:200], colour))
            self.keys.update(note.pitch for note in clip.notes)
            self.end_tick = max([self.end_tick, clip.end_tick, *(n.end_tick for n in clip.notes)])
        first_bar = self.context.next_bar_line(self.start_tick)
        self.bars = self.bars or [(first_bar, self.end_tick, self.context.meter.bar_ticks)]


def _fits(excerpt: Excerpt) -> bool:
    """Return whether a song is within the limit. Each section is played once to find that out."""
    counts, total = dict[Entry, int](), 0
    for place in excerpt.placements():
        if place.entry not in counts:
            clips = islice(excerpt.song.section_clips(place), _LIMIT[0] + 1 - total)
            counts[place.entry] = sum(1 for _ in clips)
        if (total := total + counts[place.entry]) > _LIMIT[0]:
            return False
    return True


def _png(excerpt: Excerpt, widest: int = 6000) -> bytes:
    """Return a PNG. Time runs to the right and pitch upward, and each voice has a colour."""
    import pygame

    from lifemusic.graphics.text import font

    extent = _Extent(excerpt)
    ticks, low = extent.end_tick - extent.start_tick, min(extent.keys, default=72) - 2
    high = max(max(extent.keys, default=0) + 2, low + 24)
    row, width = 14 if high - low < 48 else 9, min(max(ticks * 28 // timing.QUARTER, 900), widest)
    area = pygame.Rect(_LEFT, _TOP, width, row * (high - low + 1))
    picture = pygame.Surface((area.right + _EDGE, area.bottom + _EDGE + 6))
    picture.fill(palette.PANEL)

    def x(tick: int) -> int:
        return area.x + (tick - extent.start_tick) * width // ticks

    def label(text: str, colour: palette.Colour, **place: tuple[int, int]) -> int:
        image = font(13).render(printable(text), True, colour)
        return picture.blit(image, image.get_rect(**place)).right

    for key in range(low, high + 1):
        lane = pygame.Rect(area.x, area.y + (high - key) * row, width, row)
        picture.fill(palette.GROUND if key % 12 in _BLACK_KEYS else palette.STRIP, lane)
        if key % 12 == 0:
            label(pitch.note_name(key), palette.QUIET, midright=(area.x - 8, lane.centery))
    free = 0
    for number, tick in enumerate(chain.from_iterable(range(*each) for each in extent.bars), 1):
        if (left := x(tick)) >= free:
            picture.fill(palette.CONTROL, (left, area.y, 1, area.height + 6))
            free = label(str(number), palette.QUIET, topleft=(left + 3, area.bottom + 3)) + 10
    free, colour = 0, palette.TEXT if excerpt.piece.form else palette.QUIET
    for tick, name in extent.marks:
        if (left := x(tick)) >= free:
            picture.fill(palette.FAINT, (left, area.y - 20, 1, area.height + 20))
            free = label(name, colour, bottomleft=(left + 5, area.y - 3)) + 8
    for clip in excerpt.clips():
        colours = [extent.voices[identity][1] for identity, _ in clip.voices]
        for note in clip.notes:
            left, top = x(note.tick), area.y + (high - note.pitch) * row
            bar = (left + 1, top + 1, max(x(note.end_tick) - left - 1, 1), row - 2)
            strength = 0.45 + 0.55 * min(note.velocity / 100, 1)
            shade = pygame.Color(palette.STRIP).lerp(colours[note.voice], strength)
            pygame.draw.rect(picture, shade, bar, border_radius=2)

    bpm, meter, _, signature = extent.context
    by = "section" if excerpt.piece.form else "generation"
    title = ", ".join(
        map(str, filter(None, (f"{bpm:g} bpm", meter, signature, f"by {by} and bar")))
    )
    left = label(title, palette.TEXT, topleft=(area.x, 14))
    for name, colour in extent.voices.values():
        left = label(name, colour, topleft=(left + 24, 14))
    data = io.BytesIO()
    pygame.image.save(picture, data, "roll.png")
    return data.getvalue()


def for_notebook(piece: Piece) -> bytes | None:
    """Return the picture of a song that is not too long, or of the first eight generations."""
    excerpt = Excerpt(piece, timeline.initial_state(piece), 8)
    return _png(excerpt, widest=1100) if _fits(excerpt) else None


def _write(excerpt: Excerpt, file: BinaryIO) -> None:
    if not _fits(excerpt):
        raise InputError(f"{_LIMIT[1]}, and this song has more; shorten its form, or export a .mid")
    file.write(_png(excerpt))


FORMAT = Format((".png",), "a piano roll", _write, _LIMIT)
