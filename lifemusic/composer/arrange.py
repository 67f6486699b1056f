"""Who plays in each kind of section, how loudly, and in what register."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import median
from typing import Any

from lifemusic.composer.kinds import Kind
from lifemusic.music.resolved_voice import resolved_voices
from lifemusic.piece import tonality
from lifemusic.piece.piece import Piece, theme_of
from lifemusic.piece.voice import Voice
from lifemusic.theory import pitch
from lifemusic.theory.key import Key

_CHORDS_FROM = 48, 56  # The range of the lowest note of a close voicing.


def tune_pitches(piece: Piece) -> list[int]:
    """Return the pitches of the theme's first track, from low to high."""
    voice = resolved_voices(piece)[0]
    notes = (note for note in theme_of(piece).notes if note.track == 1)
    return sorted(voice.sounded(note, voice.tuning.rows[0]).pitch for note in notes)


def with_chords_under(piece: Piece) -> Piece:
    """Return a piece whose chords are voiced in the octave under most of its tune."""
    pitches = tune_pitches(piece)
    lowest = min(max(pitches[len(pitches) // 4] - 12, _CHORDS_FROM[0]), _CHORDS_FROM[1])
    root = pitch.note_name(lowest)
    voices = [replace(each, root=root) if each.role == "chords" else each for each in piece.voices]
    return replace(piece, voices=voices)


def arranged(base: Piece, kind: Kind, has_band: bool) -> Piece:
    """Return the endless piece that plays a kind of section.

    Without `has_band` the tune was given with no style, and a piano fills in for its own backing.
    """
    voices = [
        replace(voice, volume=min(round(voice.volume * kind.level), 127), **changes)
        for voice, changes in zip(base.voices, _changes(base, kind, has_band), strict=True)
    ]
    if all(voice.mute for voice in voices):  # With no chords to open the song, the others do.
        voices[1:] = base.voices[1:]
        voices[0] = replace(voices[0], mute=len(voices) > 1)
    piece, key = replace(base, voices=voices), tonality.key_of(base)
    if kind.other_mode:
        return tonality.with_key(piece, Key(key.fifths, "major" if key.is_minor else "minor"))
    return piece


def _changes(base: Piece, kind: Kind, has_band: bool) -> Iterator[dict[str, Any]]:
    """Yield what differs in each voice."""
    for index, voice in enumerate(base.voices):
        changes: dict[str, Any] = {}
        is_double = not voice.track and _has_role(base.voices[:index], voice.role)
        rests = voice.role in kind.rests or (is_double and "double" in kind.rests)
        if voice.track:
            rests = kind.is_bare or kind.tune == "chorus"
        elif not index and kind.in_the_bass:
            down = max(round((median(tune_pitches(base)) - 47) / 12), 1)
            instrument = "keys" if voice.instrument == "keys" and not has_band else "bass"
            changes = {"octave": max(voice.octave - down, -1), "instrument": instrument}
        elif voice.role == "chords":
            is_accompanied = any(each.track for each in base.voices) and not kind.is_bare
            rests = not has_band and (is_accompanied or not kind.chords)
            rests = rests or (is_double and "double" in kind.rests)
            if kind.chords and (kind.is_bare or not has_band) and not is_double:
                gate = {"arpeggio": 2.0, "held": 1.0}.get(kind.chords, 0.8)
                changes = {"pattern": kind.chords, "gate": gate}
            if kind.in_the_bass:
                changes["octave"] = (68 - tonality.key_of(base).tonic) // 12 - 1
        elif voice.role == "bass" and kind.is_bare and not rests:
            changes = {"pattern": "held"}
        yield changes | {"mute": voice.mute or rests}


def _has_role(voices: Sequence[Voice], role: str | None) -> bool:
    return any(voice.role == role for voice in voices)
