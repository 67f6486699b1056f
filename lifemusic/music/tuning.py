"""The pitch of each row of a voice's strip, under its scale, the key and each chord."""

from functools import lru_cache
from typing import NamedTuple

from lifemusic.piece import tonality
from lifemusic.piece.piece import Piece, chords_of, meter_of, named_key
from lifemusic.piece.voice import LEADING_ROLES, Voice, is_drums, own_chords, scale_of
from lifemusic.theory import harmony, pitch, scales
from lifemusic.theory.chords import ChordSymbol
from lifemusic.theory.drums import DRUMS, kit_rows
from lifemusic.theory.harmony import Harmony
from lifemusic.theory.key import scale_in
from lifemusic.theory.scales import KIT, Scale

LOWEST_PLAYABLE, _HIGHEST_PLAYABLE = 28, 108  # A bass guitar's low E, and a piano's top C.
_MAJOR = scales.parse_scale("major")

Rows = tuple[int, ...]


class Tuning(NamedTuple):
    scale: Scale
    lowest: int
    """The pitch of the lowest row under the scale."""
    harmony: Harmony | None
    rows: tuple[Rows, ...]
    """For each chord of the harmony, or once if there is none."""


def tuning(piece: Piece, voice: Voice, is_tune: bool = False) -> Tuning:
    """Return a voice's pitches. A tune stays in its own register, however low or high that is."""
    if is_drums(voice):
        return Tuning(KIT, 0, None, (kit_rows(voice.rows, voice.octaves),))
    first, meter = piece.voices[0], meter_of(piece)
    own_scale = scale_of(voice) or (scale_of(first) if first.scale != DRUMS else None)
    scale = written_scale = own_scale or _MAJOR
    lowest = written_lowest = pitch.pitch_of(voice.root or first.root or "C", voice.octave)
    chords = own_chords(first if voice.chords is None else voice)
    if key := named_key(piece):
        written = tonality.written_key(first, key)
        chords = chords.moved(written, key)
        if first.root or not voice.root:
            down = 2 if voice.role and not is_tune else 6  # A backing would get muddy any lower.
            lowest += (key.tonic - (written.tonic if first.root else 0) + down) % 12 - down
        if lowest % 12 == key.tonic:
            scale = scale_in(key, own_scale)
    if piece.chords and (voice.chords != "" or voice.role == "variation"):
        changes = harmony.piece_harmony(chords_of(piece), tonality.key_of(piece), meter)
    elif chords or voice.role:
        has_new_mode = bool(chords and own_scale) and scale != written_scale
        changes = harmony.voice_harmony(chords, scale, lowest % 12, meter, has_new_mode)
    else:
        changes = None
    if changes and voice.role in (*LEADING_ROLES, "counter"):
        (plain,) = _rows(scale, lowest, None, voice.rows, voice.octaves)
        bends = voice.role in ("melody", "counter")
        bent = (fitted(plain, each) if bends else plain for each in changes.chords)
        return Tuning(scale, lowest, changes, tuple(bent))
    rows = _rows(scale, lowest, changes and changes.chords, voice.rows, voice.octaves)
    if (piece.key or piece.chords) and not is_tune:
        rows = tuple(_playable(each, written_lowest) for each in rows)
    return Tuning(scale, lowest, changes, rows)


@lru_cache(256)
def _rows(
    scale: Scale,
    lowest: int,
    chords: tuple[ChordSymbol, ...] | None,
    count: int,
    octaves: int | None,
) -> tuple[Rows, ...]:
    """Return the scale's rows, or for each chord its notes from the root nearest to `lowest`."""
    if not chords:
        return (scales.stacked_rows(lowest, scale.intervals, count, octaves),)
    return tuple(
        scales.stacked_rows(lowest, scale.intervals, count, octaves or 2)
        if chord.is_rest
        else scales.stacked_rows(nearest(chord.root, lowest), chord.intervals, count, octaves or 2)
        for chord in chords
    )


def fitted(rows: Rows, chord: ChordSymbol) -> Rows:
    """Return a scale's rows, bent a semitone to any note of a chord that they lack."""
    present, bent = {pitch % 12 for pitch in rows}, {}
    for note in chord.classes - present if len(present) >= 7 else ():
        is_raised = (note - chord.root) % 12 in (4, 11)
        for way in (1, -1) if is_raised else (-1, 1):
            if (note - way) % 12 in present - chord.classes:
                bent[(note - way) % 12] = way
                break
    return tuple(min(max(pitch + bent.get(pitch % 12, 0), 0), 127) for pitch in rows)


def nearest(pitch_class: int, to: int) -> int:
    return to + (pitch_class - to + 6) % 12 - 6


def _playable(rows: Rows, written_lowest: int) -> Rows:
    """Move rows an octave if they fall off an instrument, unless the voice was put there."""
    if min(rows) < LOWEST_PLAYABLE and written_lowest >= 24 and max(rows) <= 115:
        return tuple(each + 12 for each in rows)
    if max(rows) > _HIGHEST_PLAYABLE and written_lowest < 96 and min(rows) >= LOWEST_PLAYABLE + 12:
        return tuple(each - 12 for each in rows)
    return rows
