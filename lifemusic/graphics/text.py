"""Text that is drawn straight onto a surface."""

from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from unicodedata import category

import pygame

from lifemusic.graphics import palette


def font_folder() -> Path:
    """Return where pygame_gui keeps its fonts, without importing that."""
    spec = find_spec("pygame_gui")
    assert spec and spec.origin
    return Path(spec.origin).parent / "data"


@cache
def font(size: int, weight: str = "Regular") -> pygame.Font:
    """Return the Noto Sans that pygame_gui sets its own widgets in."""
    pygame.font.init()
    return pygame.font.Font(font_folder() / f"NotoSans-{weight}.ttf", size)


def renderable(text: str) -> str:
    """Return text that a font can take, whatever a file or its name held."""
    has_width = any(map(str.isprintable, text))  # Joiners alone have none, which SDL refuses.
    refused = ("Cc", "Cs") if has_width else "C"
    return "".join("?" if category(each).startswith(refused) else each for each in text)


@lru_cache(512)
def rendered_text(
    text: str, size: int, colour: palette.Colour, weight: str = "Regular", wrap: int = 0
) -> pygame.Surface:
    return font(size, weight).render(renderable(text) or " ", True, colour, None, wrap)


@lru_cache(256)
def shortened(text: str, size: int, width: int) -> str:
    """Return text that fits a width, with its end left out if it must be."""
    measure, text = font(size).size, renderable(text[:300])
    if measure(text)[0] <= width:
        return text
    while text and measure(text + "…")[0] > width:
        text = text[:-1]
    return text + "…"


def place(surface: pygame.Surface, image: pygame.Surface, **where: Any) -> pygame.Rect:
    """Draw an image by one of its corners or sides, such as `midleft`. Returns what it covers."""
    rect = image.get_rect(**where)
    surface.blit(image, rect)
    return rect
