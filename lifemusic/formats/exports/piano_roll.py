"""A picture of notes as a piano roll. It needs no screen."""

import io
from typing import BinaryIO

from lifemusic.errors import InputError
from lifemusic.formats.exports.format import Excerpt, Format
from lifemusic.graphics import palette
from lifemusic.music import pitch, timing
from lifemusic.music.resolved_voice import resolved_voices
from lifemusic.text import printable

_LEFT, _TOP, _EDGE = 52, 68, 20
_MOST_GENERATIONS = 1000
_BLACK_KEYS = (1, 3, 6, 8, 10)


def _check_count(count: int) -> None:
    if count > _MOST_GENERATIONS:
        raise InputError("a piano roll shows at most 1,000 generations; export fewer")


def _write(excerpt: Excerpt, file: BinaryIO) -> None:
    """Time runs to the right and pitch upward, and each voice has a colour."""
    import pygame

    from lifemusic.graphics.text import font

    # The clips are made twice, first to size the picture, so that they need not be kept.
    starts, keys, end = [], set[int](), 0
    for clip in excerpt.clips():
        starts.append((clip.state.tick, clip.state.world.generation, clip.context.bpm))
        keys.update(note.pitch for note in clip.notes)
        end = max([end, clip.end_tick, *(note.end_tick for note in clip.notes)])
    origin, _, bpm = starts[0]
    ticks, low = end - origin, min(keys, default=72) - 2
    high = max(max(keys, default=0) + 2, low + 24)
    row, width = 14 if high - low < 48 else 9, min(max(ticks * 28 // timing.QUARTER, 900), 6000)
    area = pygame.Rect(_LEFT, _TOP, width, row * (high - low + 1))
    picture = pygame.Surface((area.right + _EDGE, area.bottom + _EDGE))
    picture.fill(palette.PANEL)

    def x(tick: int) -> int:
        return area.x + (tick - origin) * width // ticks

    def label(text: str, colour: palette.Colour, **place: tuple[int, int]) -> int:
        image = font(13).render(text, True, colour)
        return picture.blit(image, image.get_rect(**place)).right

    for key in range(low, high + 1):
        lane = pygame.Rect(area.x, area.y + (high - key) * row, width, row)
        picture.fill(palette.GROUND if key % 12 in _BLACK_KEYS else palette.STRIP, lane)
        if key % 12 == 0:
            label(pitch.note_name(key), palette.QUIET, midright=(area.x - 8, lane.centery))
    free = 0
    for tick, generation, _ in starts:
        if (left := x(tick)) >= free:
            picture.fill(palette.LINE, (left, area.y - 20, 1, area.height + 20))
            number = f"{generation:,}"
            free = label(number, palette.QUIET, bottomleft=(left + 5, area.y - 3)) + 8
    for note in (note for clip in excerpt.clips() for note in clip.notes):
        left, top = x(note.tick), area.y + (high - note.pitch) * row
        bar = (left + 1, top + 1, max(x(note.end_tick) - left - 1, 1), row - 2)
        strength = 0.45 + 0.55 * min(note.velocity / 100, 1)
        colour = pygame.Color(palette.STRIP).lerp(palette.VOICES[note.voice], strength)
        pygame.draw.rect(picture, colour, bar, border_radius=2)

    left = label(f"{bpm:g} bpm, by generation", palette.TEXT, topleft=(area.x, 14))
    for voice, ink in zip(resolved_voices(excerpt.piece), palette.VOICES, strict=False):
        left = label(printable(voice.name[:200]), ink, topleft=(left + 24, 14))
    data = io.BytesIO()
    pygame.image.save(picture, data, "roll.png")
    file.write(data.getvalue())


FORMAT = Format((".png",), "a piano roll", _write, _check_count)
