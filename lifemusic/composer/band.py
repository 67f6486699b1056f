"""The band: the voices that will play a song, and the settings that the user has fixed."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from lifemusic import limits
from lifemusic.composer.choices import OF_PIECE
from lifemusic.editing import changes, styles
from lifemusic.editing.styles import STYLES, Style
from lifemusic.errors import InputError
from lifemusic.life.world import universe_of
from lifemusic.music.resolved_voice import ResolvedVoice, resolved_voices
from lifemusic.piece import tonality
from lifemusic.piece.piece import Piece, meter_of, tune_voices
from lifemusic.piece.voice import Voice, is_drums

DEFAULT_STYLE = "pop"
_POP = STYLES[DEFAULT_STYLE].voices
_PLAIN: dict[str, Any] = {"x": 0, "y": 0, "trim": False, "repeats": 1, "direction": "forward"}
_PLAIN |= {"newborn": False, "stray": None, "root": None, "chords": None, "track": None}


class Band(NamedTuple):
    piece: Piece
    """Its first voice plays the tune, and each of its backing has a role."""
    fixed: frozenset[str]
    """Which of bpm, key and chords are the user's own, and not the composer's to choose."""
    style: str = DEFAULT_STYLE
    """Whose progressions it plays."""


def has_melody(piece: Piece) -> bool:
    return piece.voices[0].role in ("melody", "tune")


def has_theme(piece: Piece) -> bool:
    """Return whether a piece was made from a pitched tune, most of which is still there."""
    if not piece.theme or is_drums(piece.voices[0]) or has_melody(piece):
        return False
    strip = resolved_voices(piece)[0].strip
    alive = universe_of(piece.world).grid(strip)
    inside = [(x - strip.x, y - strip.y) for x, y in piece.theme if strip.holds(x, y)]
    return 2 * sum(alive[y, x] for x, y in inside) > len(inside)


def for_tune(piece: Piece, choices: Mapping[str, Any]) -> Band:
    """Return a given tune as it is, with a backing if it has one or a style is chosen."""
    piece = styles.keeping_its_pitches(piece)
    if style := choices.get("style"):
        tune = [piece.voices[index] for index in tune_voices(piece)]
        backing = styles.restyled(Piece(piece.world, meter=piece.meter), style).voices[1:]
        piece = replace(piece, voices=[*tune[: int(limits.VOICES.high) - len(backing)], *backing])
    piece = _with_choices(piece, {key: choices[key] for key in OF_PIECE if key in choices}, choices)
    voices = [
        voice if voice.role or each.index in tune_voices(piece) else _in_role(each)
        for voice, each in zip(piece.voices, resolved_voices(piece), strict=True)
    ]
    fixed = choices.keys() & {"bpm", "key"} | ({"chords"} if piece.chords else set())
    return Band(replace(piece, voices=voices), frozenset(fixed))


def for_drawing(piece: Piece, choices: Mapping[str, Any]) -> Band:
    """Return the chosen style's band, or else the piece's own if it has one, or else pop's."""
    piece = replace(piece, theme=())
    style = choices.get("style") or (
        None if has_melody(piece) or piece.voices[1:] else DEFAULT_STYLE
    )
    if style and style != styles.style_of(piece):
        piece = styles.restyled(piece, style)
    usual, style = styles.alike(piece), styles.style_of(piece) or DEFAULT_STYLE
    given = tonality.with_implied_key({key: choices[key] for key in OF_PIECE if key in choices})
    if not piece.chords and piece.voices[0].chords not in (each.voices[0].chords for each in usual):
        piece = replace(piece, chords=piece.voices[0].chords)
    fixed = frozenset(given) | _off_style(piece, usual)
    piece = _with_choices(piece, given, choices)
    if is_drums(piece.voices[0]) and has_melody(piece):
        raise InputError("drums cannot play the tune; give the first voice another instrument")
    voices = [
        each.settings if each.settings.role and has_melody(piece) else _in_role(each)
        for each in resolved_voices(piece)
        if not (each.index and each.settings.role == "tune")
    ]
    if not has_melody(piece) and all(voice.role != "chords" for voice in voices):
        voices[int(limits.VOICES.high) - 1 :] = [_POP[1]]
    voices = [styles.in_whole_bars(replace(each, **_PLAIN), meter_of(piece)) for each in voices]
    band = replace(
        piece,
        voices=voices,
        key=str(tonality.key_of(piece)),
        chords=piece.chords if "chords" in fixed else None,
        swing=piece.swing or piece.voices[0].swing,
        revive=False,
        follow=False,
    )
    return Band(band, fixed, style)


def unused_settings(song: Piece, of_voice: Mapping[str, Any]) -> list[str]:
    """Return those of some chosen settings of the first voice that a drawn tune does not follow."""
    if song.drawing and has_theme(song.drawing):
        return []
    return [
        key
        for key, value in of_voice.items()
        if key in ("max_notes", "tie")
        or (key not in ("scale", "pattern") and getattr(song.voices[0], key) != value)
    ]


def _with_choices(piece: Piece, of_piece: Mapping[str, Any], choices: Mapping[str, Any]) -> Piece:
    piece = changes.with_settings(piece, of_piece)
    for index in tune_voices(piece) if "voice" in choices else ():
        piece = changes.with_voice_settings(piece, index, choices["voice"])
    return piece


def _off_style(piece: Piece, usual: list[Style]) -> set[str]:
    """Return which of a piece's tempo, key and chords are not those that its style came with."""
    ready = [text for each in usual for text in styles.progressions(each, piece.key)[:1]]
    has_chords = bool(piece.chords) and piece.chords not in ready
    keys = [(each.key, each.voices[0].root) for each in usual]
    found = {
        "bpm": all(piece.bpm != each.bpm for each in usual),
        "key": has_chords or (piece.key, piece.voices[0].root) not in keys,
        "chords": has_chords,
    }
    return {name for name, is_own in found.items() if is_own}


def _in_role(voice: ResolvedVoice) -> Voice:
    """Return the default style's voice that is most like one, on that one's instrument."""
    tune, chords, bass, kit = _POP
    if voice.drums:
        return kit if voice.index else tune
    like = tune if not voice.index else bass if voice.is_bass else chords
    return replace(like, instrument=voice.settings.instrument, name=voice.name)
