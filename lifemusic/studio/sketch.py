"""The sketch: the endless piece beside a song's sections. A composed song's is its drawing."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from lifemusic.composer import band
from lifemusic.composer.choices import OF_PIECE, checked_choices
from lifemusic.editing import arrangement, styles
from lifemusic.piece.piece import Piece


def is_composed(song: Piece) -> bool:
    return bool(song.drawing and song.form)


def sketch_of(song: Piece) -> Piece:
    return song.drawing if song.drawing and song.form else arrangement.endless(song)


def with_sketch(song: Piece, sketch: Piece) -> Piece:
    """Return a song with another sketch. Its sections sound as before."""
    if not is_composed(song):
        return arrangement.on_base(song, sketch)
    seed = song.seed if sketch.seed == sketch_of(song).seed else sketch.seed
    return replace(song, drawing=sketch, seed=seed)


def with_a_drawing(song: Piece, as_composed: Piece | None) -> Piece:
    """Return a composed song with the drawing that it came from, if its own has been cleared."""
    if as_composed and is_composed(song) and not sketch_of(song).world.population:
        return replace(song, drawing=as_composed.drawing or song.drawing)
    return song


def with_choices(song: Piece, choices: Mapping[str, Any]) -> Piece:
    """Return a song with some choices for its next take set, or with None dropped."""
    return replace(song, choices=checked_choices({**song.choices, **choices}))


def choosing_settings(song: Piece, changed: Piece, keys: Iterable[str]) -> Piece:
    """Return a song whose next take keeps those settings of a piece that have just changed."""
    keys = {*keys, *song.choices.keys() & {"chords"}}  # A new key moves the chords.
    return with_choices(song, {key: getattr(changed, key) for key in OF_PIECE if key in keys})


def composed_style(song: Piece) -> str | None:
    """Return the style that a composed song is in, unless its band is the user's own."""
    drawing = sketch_of(song)
    style: str | None = song.choices.get("style") or styles.style_of(drawing)
    return band.DEFAULT_STYLE if style == "classic" and not drawing.theme else style
