"""The row of coming generations under the grid."""

import pygame

from lifemusic.graphics import palette
from lifemusic.graphics.cells import thumbnail
from lifemusic.graphics.text import place, rendered_text, shortened
from lifemusic.music.resolved_voice import resolved_voices
from lifemusic.studio.studio import Studio
from lifemusic.window.screen import Screen

HEIGHT, HEADER = 96, 36
_REPAINT_S = 0.1  # How often it is repainted while the world evolves.
_MARGIN, _GAP, _TOP, _TALL = 10, 5, HEADER + 1, 52


class ForecastRow:
    def __init__(self, screen: Screen, studio: Studio) -> None:
        self._screen, self._studio = screen, studio
        self.rect = pygame.Rect(0, 0, 1, 1)
        self.buttons_width = 0
        """The width of the buttons at the right of its header."""
        self._slots: list[tuple[pygame.Rect, int]] = []
        self._image = pygame.Surface((1, 1))
        self._shown: object = None
        self._painted_s = 0.0

    def generation_at(self, pixel: tuple[int, int]) -> int | None:
        spot = pixel[0] - self.rect.x, pixel[1] - self.rect.y
        return next((generation for box, generation in self._slots if box.collidepoint(spot)), None)

    def draw(self, surface: pygame.Surface, pointer: tuple[int, int]) -> None:
        studio = self._studio
        pointed = self.generation_at(pointer)
        shown = self.rect.size, studio.forecasts.latest, studio.document.world.generation, pointed
        rested = not studio.generations.evolving or studio.now() > self._painted_s + _REPAINT_S
        if shown != self._shown and (rested or self._image.size != self.rect.size):
            self._shown, self._painted_s = shown, studio.now()
            self._paint(pointed)
        surface.blit(self._image, self.rect)

    def _paint(self, pointed: int | None) -> None:
        studio, px, (width, _) = self._studio, self._screen.px, self.rect.size
        self._image = image = pygame.Surface(self.rect.size)
        image.fill(palette.PANEL)
        ahead = studio.forecasts.latest.sentence if studio.forecasts.latest else "…"
        ahead = "" if studio.document.section else ahead  # A section ends when its bars do.
        room = width - self.buttons_width - px(2 * _MARGIN)
        words = rendered_text(shortened(ahead, px(12), room), px(12), palette.TEXT)
        place(image, words, midleft=(px(_MARGIN), px(HEADER / 2)))

        _, _, columns, rows = resolved_voices(studio.document.piece)[0].strip
        room, gap = width - 2 * px(_MARGIN) + px(_GAP), px(_GAP)
        count = max(room // px(min(max(30 * columns // rows, 44), 160) + 8 + _GAP), 1)
        self._slots = []
        coming = studio.forecasts.coming(studio.document.world.generation, count)
        coming = coming if self.rect.height > px(HEADER) else []
        for i, (generation, grid) in enumerate(coming):
            box = pygame.Rect(
                px(_MARGIN) + i * room // count, px(_TOP), room // count - gap, px(_TALL)
            )
            paint = palette.HOVER if generation == pointed else palette.GROUND
            pygame.draw.rect(image, paint, box, border_radius=px(4))
            cells = thumbnail(grid, (box.width - px(4), px(33)), palette.NEWBORN)
            place(image, cells, center=(box.centerx, box.y + px(20)))
            number = f"{generation:,}" if generation < 10**5 else f"…{generation % 1000:03}"
            label = rendered_text(number, px(10), palette.QUIET)
            place(image, label, midbottom=box.midbottom)
            self._slots.append((box, generation))
