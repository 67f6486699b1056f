"""A piece's key: the one that it names or else implies, and transposing it to another."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from lifemusic.piece.piece import Piece, chords_of, named_key
from lifemusic.piece.voice import Voice, own_chords, scale_of
from lifemusic.theory import pitch
from lifemusic.theory.chart import read_chart
from lifemusic.theory.harmony import NO_CHORDS, Progression
from lifemusic.theory.key import Key, key_on, mode_of


def key_of(piece: Piece) -> Key:
    """Return a piece's key: its own, else that of the first voice's root, else its chords'."""
    if key := named_key(piece):
        return key
    first = piece.voices[0]
    chords = chords_of(piece) or next(filter(None, map(own_chords, piece.voices)), NO_CHORDS)
    if chords.is_named and not first.root:
        return _best_key(chords)
    tonic, mode = pitch.NAMES.index(first.root or "C"), mode_of(scale_of(first))
    on_tonic = (each for each in chords.chords_in(key_on(tonic, "major")) if each.root == tonic)
    return key_on(tonic, mode or next((each.mode for each in on_tonic), "major"))


def _best_key(named: Progression) -> Key:
    """Return the key, on one of the chords, that holds most of them. First and last win ties."""
    chords = named.chords_in(Key(0, "major"))
    keys = [key_on(each.root, each.mode) for each in chords]

    def fit(key: Key) -> int:
        notes = {(key.tonic + each) % 12 for each in key.intervals}
        return sum(each.classes <= notes for each in set(chords))

    return max(dict.fromkeys([keys[0], keys[-1], *keys]), key=fit)


def with_implied_key(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Return settings in which named chords bring their key, unless one is given."""
    chords = read_chart(settings.get("chords") or "").progression
    implies = chords.is_named and not settings.get("key")
    return {**settings, "key": str(_best_key(chords))} if implies else dict(settings)


def written_key(first: Voice, key: Key) -> Key:
    """Return the key that the voices' own roots and chords are written in, for a piece in `key`."""
    if not first.root:
        return key
    return key_on(pitch.NAMES.index(first.root), mode_of(scale_of(first)) or key.mode)


def with_key(piece: Piece, new: Key | None) -> Piece:
    """Return a piece in another key, with its named chords moved. `in_key` moves sections too."""
    if not new:
        return replace(piece, key=None)
    old, voices = key_of(piece), piece.voices
    if not voices[0].root:  # Else they are written in a key of their own, and move by themselves.
        voices = [_moved_voice(voice, old, new) for voice in voices]
    return replace(piece, key=str(new), voices=voices, chords=str(chords_of(piece).moved(old, new)))


def _with_moved_chords(voice: Voice, old: Key, new: Key) -> Voice:
    return replace(voice, chords=str(own_chords(voice).moved(old, new))) if voice.chords else voice


def _moved_voice(voice: Voice, old: Key, new: Key) -> Voice:
    voice = _with_moved_chords(voice, old, new)
    if not voice.root:
        return voice
    lowest = pitch.pitch_of(voice.root, voice.octave) + (new.tonic - old.tonic + 6) % 12 - 6
    return replace(voice, root=pitch.NAMES[lowest % 12], octave=min(max(lowest // 12 - 1, -1), 9))


def with_first_root(piece: Piece, moved: Piece) -> Piece:
    """Return `moved`, whose first voice has a new root, with the backing's named chords moved."""
    first, *backing = moved.voices
    if first.chords or not first.root or not (moved.key is None or piece.voices[0].root):
        return moved
    old, new = (
        key_on(pitch.NAMES.index(each.voices[0].root or "C"), "major") for each in (piece, moved)
    )
    backing = [voice if voice.root else _with_moved_chords(voice, old, new) for voice in backing]
    return replace(moved, voices=[first, *backing])
