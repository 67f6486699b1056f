"""The piece itself, starting afresh from the first generation of the export."""

from typing import BinaryIO

from lifemusic.formats import piece_file
from lifemusic.formats.exports.format import Excerpt, Format
from lifemusic.music import timeline


def _write(excerpt: Excerpt, file: BinaryIO) -> None:
    file.write(piece_file.write(timeline.starting_at(excerpt.piece, excerpt.state)))


FORMAT = Format((piece_file.SUFFIX,), "the piece", _write)
