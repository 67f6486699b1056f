"""A small PNG of a world's cells, which notebooks display."""

import io

import numpy as np

from lifemusic.life.geometry import Rect
from lifemusic.life.universe import Universe

_SIDE = 480  # At most, in pixels.
_ALIVE, _DEAD, _GRID_LINE = (168, 226, 232), (25, 31, 42), (16, 19, 25)


def png(universe: Universe) -> bytes:
    """Draw the cells. If they are smaller than a pixel, a pixel is lit where any is alive."""
    import pygame

    view = (universe.bounds or Rect(0, 0, 1, 1)).grown(2)
    level = (max(view.width, view.height) // _SIDE).bit_length()
    alive = universe.density(view, level)[1][::-1].T > 0
    side = min(max(_SIDE // max(alive.shape), 1), 16)
    pixels = np.where(alive[..., None], _ALIVE, _DEAD).repeat(side, 0).repeat(side, 1)
    if side > 4:
        pixels[::side] = pixels[:, ::side] = _GRID_LINE
    data = io.BytesIO()
    pygame.image.save(pygame.surfarray.make_surface(pixels), data, "world.png")
    return data.getvalue()
