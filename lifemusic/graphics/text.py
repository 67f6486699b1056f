"""Text that is drawn straight onto a surface."""

from functools import lru_cache
from typing import Any

import pygame

from lifemusic.graphics import palette


def printable(text: str) -> str:
    """Return text that a font can take, whatever a file or its name held."""
    return "".join(letter if letter.isprintable() else "?" for letter in text)


@lru_cache(512)
def rendered_text(
    text: str, size: int, colour: palette.Colour, weight: str = "Regular", wrap: int = 0
) -> pygame.Surface:
    return palette.font(size, weight).render(printable(text) or " ", True, colour, None, wrap)


@lru_cache(256)
def shortened(text: str, size: int, width: int) -> str:
    """Return text that fits a width, with its end left out if it must be."""
    font, text = palette.font(size), printable(text[:300])
    if font.size(text)[0] <= width:
        return text
    while text and font.size(text + "…")[0] > width:
        text = text[:-1]
    return text + "…"


def place(surface: pygame.Surface, image: pygame.Surface, **where: Any) -> pygame.Rect:
    """Draw an image by one of its corners or sides, such as `midleft`. Returns what it covers."""
    rect = image.get_rect(**where)
    surface.blit(image, rect)
    return rect
