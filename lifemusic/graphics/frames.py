"""The frames of a video: a cover, and then the grid as the window draws it, under a heading."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import pygame

from lifemusic.graphics import cells, palette
from lifemusic.graphics.grid import KEY_COLOURS
from lifemusic.graphics.video_grid import VideoGrid
from lifemusic.graphics.video_layout import Subject, layout_of
from lifemusic.graphics.video_text import Heading, cover
from lifemusic.music.clip import Clip, with_tempo

_COVER_S, _FADE_S = 0.8, 0.5


def frames(
    clips: Iterable[Clip], subject: Subject, size: tuple[int, int], rate: int, seconds: float = 0
) -> Iterator[pygame.Surface]:
    """Yield surfaces to the end of the clips, and for at least some seconds. They are used again.

    A frame shows the last moment of its time, so a note is lit in the frame in which it starts.
    """
    surface, layout = pygame.Surface(size, 0, 32, cells.MASKS), layout_of(size)
    surface.fill(palette.PANEL)
    grid, heading = VideoGrid(surface, layout, subject), Heading(surface, layout, subject)
    first, count, since = cover(layout, subject), 0, None

    def shown() -> pygame.Surface:
        left = 1 - (count / rate - _COVER_S) / _FADE_S
        if first is None or left <= 0:
            return surface
        first.set_alpha(round(255 * min(left, 1)))
        faded = surface.copy()
        faded.blit(first)
        return faded

    for number, (clip, tempo) in enumerate(with_tempo(clips)):
        while (end_s := (count + 1) / rate - 1e-6) < tempo.seconds(clip.end_tick):
            tick = max(tempo.tick(end_s), clip.state.tick)
            grid.draw(clip, tick, clip.state.tick if since is None else since, end_s)
            heading.draw(clip, number, tick)
            yield shown()
            count, since = count + 1, tick
    while count < max(seconds * rate, 1):
        grid.draw(clip, None, 0, (count + 1) / rate)
        heading.draw(clip, number, clip.end_tick)
        yield shown()
        count += 1


def save_colour_table(path: Path) -> None:
    """Write 16×16 pixels with the colours that frames are made of, and the edges of their text."""
    keys = [colour for pair in KEY_COLOURS for colour in pair]
    pairs = [(palette.PANEL, ink) for ink in (palette.TEXT, palette.HEADING, palette.ACCENT)]
    pairs += [(palette.GROUND, ink) for ink in (*keys, palette.SOUNDING, palette.FAINT)]
    colours = [pygame.Color(word << 8 | 255) for word in cells.COLOURS]
    colours += [pygame.Color(one).lerp(other, n / 9) for one, other in pairs for n in range(10)]
    inks = map(palette.of_voice, range(10))
    colours += [pygame.Color(palette.GROUND).lerp(ink, n / 5) for ink in inks for n in range(1, 6)]
    table = pygame.Surface((16, 16), 0, 32, cells.MASKS)
    table.fill(palette.GROUND)
    for index, colour in enumerate(colours):
        table.set_at(divmod(index, 16), colour)
    pygame.image.save(table, path)
