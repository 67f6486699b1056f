"""The band: the voices that will play a song, and the settings that the user has fixed."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from lifemusic import limits
from lifemusic.composer import line_ups
from lifemusic.composer.choices import OF_PIECE, mood_of
from lifemusic.composer.line_ups import LineUp
from lifemusic.editing import changes, mixing, styles
from lifemusic.editing.styles import STYLES, Style
from lifemusic.errors import InputError
from lifemusic.life.world import universe_of
from lifemusic.music.resolved_voice import ResolvedVoice, resolved_voices
from lifemusic.piece import tonality
from lifemusic.piece.piece import Piece, meter_of, tune_voices
from lifemusic.piece.voice import Voice, is_drums
from lifemusic.theory.grooves import usual_groove
from lifemusic.theory.timing import parse_meter

DEFAULT_STYLE = "pop"
_POP = [mixing.unmixed(voice) for voice in STYLES[DEFAULT_STYLE].voices]
_MOST_VOICES = int(limits.VOICES.high)
_PLAIN: dict[str, Any] = {"x": 0, "y": 0, "trim": False, "repeats": 1, "direction": "forward"}
_PLAIN |= {"newborn": False, "stray": None, "root": None, "chords": None, "track": None}


class Band(NamedTuple):
    piece: Piece
    """Its first voice plays the tune, and each of its backing has a role."""
    fixed: frozenset[str]
    """Which of bpm, key and chords are the user's own, and not the composer's to choose."""
    style: str = DEFAULT_STYLE
    """Whose progressions it plays."""
    line_up: LineUp | None = None
    """None if the band is the piece's own."""
    own_lead: Mapping[str, Any] | None = None
    """The user's settings of a drawn tune's voice, which stay whoever plays it."""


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
    style, line_up = choices.get("style") or styles.style_of(piece), None
    piece = styles.keeping_its_pitches(piece)
    if style:
        voices = [piece.voices[index] for index in tune_voices(piece)]
        if STYLES[style].voices[1:]:
            number = len(piece.theme) + piece.seed
            line_up = line_ups.chosen(style, mood_of(choices).is_lively, number)
            backing = line_ups.backing(line_up, {})
            voices = [*voices[: _MOST_VOICES - 3], *backing][:_MOST_VOICES]
        piece = replace(piece, voices=voices)
    piece = _with_choices(piece, {key: choices[key] for key in OF_PIECE if key in choices}, choices)
    voices = [
        voice if voice.role or each.index in tune_voices(piece) else _in_role(each)
        for voice, each in zip(piece.voices, resolved_voices(piece), strict=True)
    ]
    fixed = choices.keys() & {"bpm", "key"} | ({"chords"} if piece.chords else set())
    piece = replace(piece, voices=voices if line_up else _with_entries(voices))
    return Band(_in_groove(piece, line_up, style), frozenset(fixed), line_up=line_up)


def for_drawing(piece: Piece, choices: Mapping[str, Any], number: int) -> Band:
    """Return the chosen style's band, or else the piece's own if it has one, or else pop's.

    `number` picks one of the style's line-ups.
    """
    piece = replace(piece, theme=())
    style = choices.get("style") or (
        None if has_melody(piece) or piece.voices[1:] else DEFAULT_STYLE
    )
    if style and style != styles.style_of(piece):
        piece = styles.restyled(piece, style)
    usual, (style, own) = styles.alike(piece), styles.nearest(piece)
    given = tonality.with_implied_key({key: choices[key] for key in OF_PIECE if key in choices})
    if not piece.chords and piece.voices[0].chords not in (each.voices[0].chords for each in usual):
        piece = replace(piece, chords=piece.voices[0].chords)
    fixed = frozenset(given) | _off_style(piece, usual)
    piece = _with_choices(piece, given, choices)
    if is_drums(piece.voices[0]) and has_melody(piece):
        raise InputError("drums cannot play the tune; give the first voice another instrument")
    line_up, own_lead = None, None
    if style:
        line_up = line_ups.chosen(style, mood_of(choices).is_lively, number)
        own_lead = {**own.get("melody", {}), **choices.get("voice", {})}
        tune = (
            STYLES[style].voices[0]
            if STYLES[style].progressions
            else STYLES[DEFAULT_STYLE].voices[0]
        )
        voices = [line_ups.played_by(tune, line_up.melody, own_lead)]
        voices += line_ups.backing(line_up, {"pad": own.get("strings", {}), **own})
    else:
        voices = _with_entries(_own_band(piece))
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
    return Band(_in_groove(band, line_up, style), fixed, style or DEFAULT_STYLE, line_up, own_lead)


def _own_band(piece: Piece) -> list[Voice]:
    """Return a piece's own voices, each with a role."""
    voices = [
        replace(voice, role=each.settings.role)
        if voice.role and has_melody(piece)
        else _in_role(each)
        for voice, each in zip(piece.voices, resolved_voices(piece), strict=True)
        if not (each.index and each.settings.role == "tune")
    ]
    if not has_melody(piece) and all(voice.role != "chords" for voice in voices):
        voices[_MOST_VOICES - 1 :] = [_POP[1]]
    return voices


def _with_entries(voices: list[Voice]) -> list[Voice]:
    """Keep the drums out of quiet sections, and a second voice of one role for the chorus."""

    def entry(index: int, voice: Voice) -> float:
        is_second = not voice.track and voice.role in (each.role for each in voices[:index])
        return voice.min_energy or (0.7 if is_second else 0.5 * (voice.role == "drums"))

    return [replace(voice, min_energy=entry(index, voice)) for index, voice in enumerate(voices)]


def _in_groove(piece: Piece, line_up: LineUp | None, style: str | None) -> Piece:
    """Return a piece in its line-up's groove, unless the user has chosen a groove or a meter."""
    if not (line_up and style) or piece.groove not in ("auto", STYLES[style].groove):
        return piece
    suits = usual_groove(meter_of(piece)) == usual_groove(parse_meter(STYLES[style].meter))
    return replace(piece, groove=line_up.groove if suits else "auto")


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
    kept = {key: getattr(voice.settings, key) for key in ("instrument", *mixing.MIX_KEYS)}
    return replace(like, name=voice.name, **kept)
