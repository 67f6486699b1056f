"""The picture that a notebook displays for a piece. `Piece._repr_png_` calls it."""

import io

from lifemusic.formats.exports import piano_roll
from lifemusic.formats.exports.format import Excerpt
from lifemusic.music import timeline
from lifemusic.piece.piece import Piece

_GENERATIONS = 8


def piece_picture(piece: Piece) -> bytes:
    """Draw the piano roll of a song, or of the first generations."""
    data = io.BytesIO()
    piano_roll.write(Excerpt(piece, timeline.initial_state(piece), _GENERATIONS), data, widest=1100)
    return data.getvalue()
