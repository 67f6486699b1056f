"""Changing a piece's settings as a flag or the panel does, so that what depends on them follows."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from lifemusic.errors import InputError
from lifemusic.music import harmony, styles, tonality
from lifemusic.music.piece import Piece, with_voice


def with_settings(piece: Piece, changes: Mapping[str, Any]) -> Piece:
    """A key moves the named chords, and a meter refits a style. Chords and swing are for all."""
    if "meter" in changes:
        piece = styles.with_meter(piece, changes["meter"])
    if "key" in changes:
        piece = tonality.with_key(piece, changes["key"])
    if changes.get("chords"):
        voices = [replace(each, chords=None) if each.chords else each for each in piece.voices]
        piece = replace(piece, voices=voices)
    if "swing" in changes:
        piece = replace(piece, voices=[replace(each, swing=0.0) for each in piece.voices])
    return replace(piece, **changes)


def with_voice_settings(piece: Piece, index: int, changes: Mapping[str, Any]) -> Piece:
    """The first voice's root moves the named chords of its backing."""
    changed = with_voice(piece, index, **changes)
    return tonality.with_first_root(piece, changed) if "root" in changes and not index else changed


def with_flags(piece: Piece, of_piece: Mapping[str, Any], of_voice: Mapping[str, Any]) -> Piece:
    """Chords and swing go to the first voice where that can hold them, as in a version 1 file."""
    of_piece, of_voice = dict(of_piece), dict(of_voice)
    plain = not (piece.sections or piece.key or piece.chords or "key" in of_piece)
    if "chords" in of_piece and plain and "/" not in of_piece["chords"]:
        with suppress(InputError):
            of_voice["chords"] = harmony.voice_progression(of_piece["chords"])
            del of_piece["chords"]
    if "swing" in of_piece and len(piece.voices) == 1 and not (piece.sections or piece.swing):
        of_voice["swing"] = of_piece.pop("swing")
    if "meter" in of_piece:  # First, while the voices are still those of a style.
        piece = styles.with_meter(piece, of_piece.pop("meter"))
    return with_settings(with_voice_settings(piece, 0, of_voice), of_piece)
