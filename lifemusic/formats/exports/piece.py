"""Export as a piece file that starts at the excerpt's first generation or section."""

from typing import BinaryIO

from lifemusic.editing import arrangement
from lifemusic.formats import piece_file
from lifemusic.formats.exports.format import Excerpt, Format
from lifemusic.music import timeline


def _write(excerpt: Excerpt, file: BinaryIO) -> None:
    piece = excerpt.piece
    if not piece.form:
        piece = timeline.starting_at(piece, excerpt.state)
    elif excerpt.place or excerpt.only_section:
        piece = arrangement.with_entries(piece, [each.entry for each in excerpt.placements()])
    file.write(piece_file.write(piece))


FORMAT = Format((piece_file.SUFFIX,), "the piece", _write)
