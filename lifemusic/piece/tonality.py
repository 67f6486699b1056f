"""A piece's key: the one that it names or else implies, and moving it to another."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from lifemusic.life.world import World
from lifemusic.piece.piece import Piece
from lifemusic.piece.voice import Voice
from lifemusic.theory import chords, harmony, pitch
from lifemusic.theory.key import Key, fifths_of, mode_of, parse_key, spelled


def _key_on(tonic: int, mode: str) -> Key:
    """Return the spelling with the fewest sharps or flats."""
    sharps = Key(0, mode).sharps
    return Key((7 * tonic + sharps + 5) % 12 - 5 - sharps, mode)


def key_of(piece: Piece) -> Key:
    """With no `key`, the first voice's root and scale decide, and failing those the chords."""
    if piece.key:
        return parse_key(piece.key)
    first = piece.voices[0]
    text = piece.chords or next((voice.chords for voice in piece.voices if voice.chords), "")
    symbols = harmony.symbols_of(text)
    named = [s for s in symbols if not chords.is_roman(s) and not chords.is_degree(s)]
    tonic, mode = pitch.NAMES.index(first.root or "C"), mode_of(first.scale)
    read = [chords.read_chord(each, _key_on(tonic, mode or "major")) for each in symbols]
    keys = [_key_on(each.root, "minor" if 3 in each.intervals else "major") for each in read]
    if named == symbols != [] and not first.root:

        def fit(key: Key) -> int:
            notes = {(key.tonic + each) % 12 for each in key.intervals}
            return sum(each.classes <= notes for each in set(read))

        return max(dict.fromkeys([keys[0], keys[-1], *keys]), key=fit)
    return _key_on(tonic, mode or next((key.mode for key in keys if key.tonic == tonic), "major"))


def implied_key(text: str | None) -> str | None:
    """Return the key of a progression, if all its chords have names and none is a numeral."""
    symbols = harmony.symbols_of(text or "")
    if not symbols or any(chords.is_roman(each) or chords.is_degree(each) for each in symbols):
        return None
    return str(key_of(Piece(World(), chords=text)))


def with_implied_key(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Return settings in which named chords bring their key, unless one is given."""
    key = settings.get("key") or implied_key(settings.get("chords"))
    return {**settings, "key": key} if key else dict(settings)


def written_key(first: Voice, key: Key) -> Key:
    """Return the key that the voices' own roots and chords are written in, for a piece in `key`."""
    if not first.root:
        return key
    return _key_on(pitch.NAMES.index(first.root), mode_of(first.scale) or key.mode)


def with_key(piece: Piece, name: str | None) -> Piece:
    """Return a piece in another key, with its named chords moved. `in_key` moves sections too."""
    if not name:
        return replace(piece, key=None)
    old, new = key_of(piece), parse_key(name)
    voices = piece.voices
    if not voices[0].root:  # Else they are written in a key of their own, and move by themselves.
        voices = [_moved_voice(voice, old, new) for voice in voices]
    return replace(
        piece,
        key=name,
        voices=voices,
        chords=piece.chords and harmony.moved(piece.chords, old, new),
    )


def _moved_voice(voice: Voice, old: Key, new: Key) -> Voice:
    voice = replace(voice, chords=voice.chords and harmony.moved(voice.chords, old, new))
    if not voice.root:
        return voice
    lowest = pitch.pitch_of(voice.root, voice.octave) + (new.tonic - old.tonic + 6) % 12 - 6
    return replace(voice, root=pitch.NAMES[lowest % 12], octave=min(max(lowest // 12 - 1, -1), 9))


def moved_key(key: Key, old: Key, new: Key) -> Key:
    """Return a key moved as far as it is from `old` to `new`. It keeps its mode."""
    tonic = spelled(key.fifths + new.fifths - old.fifths)
    return Key(fifths_of(tonic[0], tonic[1:]), key.mode)


def with_first_root(piece: Piece, moved: Piece) -> Piece:
    """Return `moved`, whose first voice has a new root, with the backing's named chords moved."""
    first = moved.voices[0]
    if first.chords or not first.root or not (moved.key is None or piece.voices[0].root):
        return moved
    old, new = (
        _key_on(pitch.NAMES.index(each.voices[0].root or "C"), "major") for each in (piece, moved)
    )
    backing = [
        replace(voice, chords=harmony.moved(voice.chords, old, new))
        if voice.chords and not voice.root
        else voice
        for voice in moved.voices[1:]
    ]
    return replace(moved, voices=[first, *backing])
