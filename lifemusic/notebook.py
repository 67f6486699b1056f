"""Pictures of worlds and pieces, for notebooks. Their `_repr_png_` methods come here."""

import io

import numpy as np

from lifemusic.formats.exports import piano_roll
from lifemusic.formats.exports.format import Excerpt
from lifemusic.graphics import palette
from lifemusic.life.geometry import Rect
from lifemusic.life.world import World, universe_of
from lifemusic.music import timeline
from lifemusic.piece.piece import Piece

_SIDE = 480
_GENERATIONS = 8


def world_picture(world: World) -> bytes:
    """Draw the cells. Where they are smaller than a pixel, draw where there are any."""
    import pygame

    universe = universe_of(world)
    view = (universe.bounds or Rect(0, 0, 1, 1)).grown(2)
    level = (max(view.width, view.height) // _SIDE).bit_length()
    alive = universe.density(view, level)[1][::-1].T > 0
    side = min(max(_SIDE // max(alive.shape), 1), 16)
    pixels = (
        np.where(alive[..., None], palette.NEWBORN, palette.STRIP).repeat(side, 0).repeat(side, 1)
    )
    if side > 4:
        pixels[::side] = pixels[:, ::side] = palette.GROUND
    data = io.BytesIO()
    pygame.image.save(pygame.surfarray.make_surface(pixels), data, "world.png")
    return data.getvalue()


def piece_picture(piece: Piece) -> bytes:
    """Draw the piano roll of a song, or of the first generations."""
    data = io.BytesIO()
    piano_roll.write(Excerpt(piece, timeline.initial_state(piece), _GENERATIONS), data, widest=1100)
    return data.getvalue()
