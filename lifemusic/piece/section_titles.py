"""What a song's sections are called where people see them."""

import re

from lifemusic.piece.form import Entry
from lifemusic.piece.piece import Piece

LETTERS = {"a": "verse", "b": "chorus", "c": "bridge"}
"""What the letters of a composed form stand for."""
_WORDS = LETTERS | {"intro": "intro", "end": "ending"}


def section_title(song: Piece, entry: Entry) -> str:
    """Return "Verse 1" for a composed song's A1. One arranged by hand keeps its names."""
    match = re.fullmatch(r"([a-z]+)([0-9]*)", entry.name.lower())
    if not (song.drawing and match and match[1] in _WORDS):
        return str(entry)
    return f"{_WORDS[match[1]].title()} {match[2]}".strip() + "'" * entry.primes
