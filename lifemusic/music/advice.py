"""Finding the settings that can have no effect, by trying two values of each."""

from collections.abc import Collection, Iterator
from dataclasses import replace

from lifemusic.music import settings
from lifemusic.music.piece import Piece, with_voice
from lifemusic.music.resolved_voice import resolved_voices

_TRIALS: dict[str, tuple[object, object]] = {
    "scale": ("whole-tone", "0,1,2,3,5"),
    "root": ("C", "F#"),
    "octave": (2, 6),
    "chords": ("C", "F#m"),
    "channel": (15, 16),
    "instrument": ("bell", "pad"),
}


def _sound(piece: Piece) -> list[object]:
    return [(each.tuning.rows, each.channel, each.program) for each in resolved_voices(piece)]


def idle_settings(piece: Piece, index: int, keys: Collection[str]) -> Iterator[str]:
    """Yield a remark on each of these settings of a voice that has no effect."""
    voice = resolved_voices(piece)[index]
    for key in keys:
        why = ""
        if key == "repeats" and index:
            why = "as only the first voice's repeats count"
        elif key == "swing" and piece.swing and voice.settings.swing:
            why = "under the piece's swing"
        elif key == "root" and piece.key and not index and not voice.drums:
            why = "under a key, but for its octave"
        elif key in _TRIALS and not (voice.drums and key in ("scale", "instrument")):
            one, other = (_sound(with_voice(piece, index, **{key: v})) for v in _TRIALS[key])
            why = _reason(piece, index, key) if one == other else ""
        if why:
            yield f"the {key} setting of the voice {voice.name} has no effect {why}"


def _reason(piece: Piece, index: int, key: str) -> str:
    if resolved_voices(piece)[index].drums:
        return "on drums"
    if key == "instrument":
        return "on a channel that an earlier voice has, or on the drums'"
    return "under the piece's chords" if piece.chords else "under named chords"


def idle_piece_settings(piece: Piece, keys: Collection[str]) -> Iterator[str]:
    voices = resolved_voices(piece)
    if "chords" in keys and not piece.chords:  # A flag has given them to the first voice.
        yield from idle_settings(piece, 0, ["chords"])
    if "key" in keys and piece.key and all(voice.drums for voice in voices):
        yield "the key has no effect on drums"
    if "chords" in keys and piece.chords and _sound(piece) == _sound(replace(piece, chords=None)):
        yield "the chords have no effect, as no voice follows them"


def idle_in_file(piece: Piece) -> Iterator[str]:
    """Yield remarks on a whole piece. Under a key or chords, a style's own are not named."""
    yield from idle_piece_settings(piece, settings.changed(piece))
    if piece.sections and not piece.form:
        yield 'the sections have no effect without a form; add one, as in form = "A B A"'
    for index, voice in enumerate(piece.voices):
        keys = settings.changed(voice).keys() - (
            {"root", "scale"} if piece.key or piece.chords else set()
        )
        yield from idle_settings(piece, index, sorted(keys))
