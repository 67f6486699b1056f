"""The pitch of each row of a voice's strip, under its scale, the key and each chord."""

from functools import lru_cache
from typing import NamedTuple

from lifemusic.piece import tonality
from lifemusic.piece.piece import Piece
from lifemusic.piece.voice import VOICE_SETTINGS, Voice, is_drums
from lifemusic.theory import harmony, pitch, scales, timing
from lifemusic.theory.chords import ChordSymbol
from lifemusic.theory.drums import DRUMS, kit_rows
from lifemusic.theory.harmony import Harmony
from lifemusic.theory.key import parse_key, scale_in

LOWEST_PLAYABLE, _HIGHEST_PLAYABLE = 28, 108  # A bass guitar's low E, and a piano's top C.

Rows = tuple[int, ...]


class Tuning(NamedTuple):
    scale: str
    lowest: int
    """The pitch of the lowest row under the scale."""
    harmony: Harmony | None
    rows: tuple[Rows, ...]
    """For each chord of the harmony, or once if there is none."""


def tuning(piece: Piece, voice: Voice, is_tune: bool = False) -> Tuning:
    """A tune stays in its own register, however low or high that is."""
    if is_drums(voice):
        return Tuning(DRUMS, 0, None, (kit_rows(voice.rows, voice.octaves),))
    first, meter = piece.voices[0], timing.parse_meter(piece.meter)
    own_scale = voice.scale or (first.scale if first.scale != DRUMS else None)
    scale = written_scale = own_scale or VOICE_SETTINGS["scale"].inherited
    root = voice.root or first.root or VOICE_SETTINGS["root"].inherited
    lowest = written_lowest = pitch.pitch_of(root, voice.octave)
    chords = (first.chords if voice.chords is None else voice.chords) or ""
    if piece.key:
        key = parse_key(piece.key)
        written = tonality.written_key(first, key)
        chords = harmony.moved(chords, written, key)
        if first.root or not voice.root:
            down = (
                2 if voice.role and not is_tune else 6
            )  # Chords lie under a tune, and would get muddy lower.
            lowest += (key.tonic - (written.tonic if first.root else 0) + down) % 12 - down
        if lowest % 12 == key.tonic:
            scale = scale_in(key, own_scale)
    if piece.chords and (voice.chords != "" or voice.role == "variation"):
        changes = harmony.piece_harmony(piece.chords, tonality.key_of(piece), meter)
    elif chords:
        recoloured = bool(own_scale) and scale != written_scale
        changes = harmony.voice_harmony(chords, scale, lowest % 12, meter, recoloured)
    else:
        changes = None
    if voice.role:
        changes = changes or harmony.voice_harmony("1", scale, lowest % 12, meter, False)
        (plain,) = _rows(scale, lowest, None, voice.rows, voice.octaves)
        if voice.role == "variation":
            return Tuning(scale, lowest, changes, (plain,) * len(changes.chords))
        if voice.role == "melody":
            return Tuning(scale, lowest, changes, tuple(fitted(plain, c) for c in changes.chords))
    rows = _rows(scale, lowest, changes and changes.chords, voice.rows, voice.octaves)
    if (piece.key or piece.chords) and not is_tune:
        rows = tuple(_playable(each, written_lowest) for each in rows)
    return Tuning(scale, lowest, changes, rows)


@lru_cache(256)
def _rows(
    scale: str, lowest: int, chords: tuple[ChordSymbol, ...] | None, count: int, octaves: int | None
) -> tuple[Rows, ...]:
    """Under a chord the rows climb its notes, from the root that is nearest to `lowest`."""
    if not chords:
        return (scales.stacked_rows(lowest, scales.intervals_of(scale), count, octaves),)
    return tuple(
        scales.stacked_rows(nearest(chord.root, lowest), chord.intervals, count, octaves or 2)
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
