"""Changing a piece's settings as a flag or the panel does, so that what depends on them follows."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from lifemusic.editing import arrangement, styles
from lifemusic.music.song import section_piece
from lifemusic.piece import tonality
from lifemusic.piece.piece import Piece, named_key, theme_of, tune_voices, with_voice
from lifemusic.piece.theme import SHARED_SETTINGS
from lifemusic.theory import chart, harmony
from lifemusic.theory.key import moved_key, parse_key


def with_settings(piece: Piece, changes: Mapping[str, Any]) -> Piece:
    """Return a piece with some of its own settings changed.

    A key transposes the named chords, and a meter refits a style. Chords and swing replace the
    voices' own.
    """
    if "meter" in changes:
        piece = styles.with_meter(piece, changes["meter"])
    if "key" in changes:
        piece = arrangement.in_key(piece, parse_key(changes["key"]) if changes["key"] else None)
    if changes.get("chords"):
        voices = [replace(each, chords=None) if each.chords else each for each in piece.voices]
        piece = replace(piece, voices=voices)
    if "swing" in changes:
        piece = replace(piece, voices=[replace(each, swing=0.0) for each in piece.voices])
    return replace(piece, **changes)


def with_song_settings(song: Piece, shown: str | None, changes: Mapping[str, Any]) -> Piece:
    """Change every section. The one `shown` gets the key and tempo, and the rest move as far."""
    others = dict(changes)
    before = section_piece(song, song.sections[shown]) if shown else arrangement.endless(song)
    after = with_settings(before, changes)
    if others.pop("bpm", None):
        song = arrangement.faster(song, after.bpm - before.bpm)
    if others.get("key"):
        own, old, new = map(tonality.key_of, (song, before, after))
        del others["key"]
        song = arrangement.in_key(song, new if own == old else moved_key(own, old, new))
        if shown and (moved := section_piece(song, song.sections[shown])).key != after.key:
            wanted = tonality.with_key(moved, named_key(after))  # In another mode.
            section = arrangement.sounding_like(song, song.sections[shown], wanted)
            song = arrangement.with_section(song, shown, section)
    return (
        arrangement.everywhere(song, lambda each, _: with_settings(each, others))
        if others
        else song
    )


def with_voice_settings(piece: Piece, index: int, changes: Mapping[str, Any]) -> Piece:
    """Return a piece with some of one voice's settings changed.

    The first voice's root transposes the named chords of its backing. A tune's tracks share a
    strip, and a root or scale takes the place of its key.
    """
    voices = list(with_voice(arrangement.endless(piece), index, **changes).voices)
    if theme_of(piece).notes and index in tune_voices(piece):
        shared = {key: changes[key] for key in SHARED_SETTINGS if key in changes}
        for each in tune_voices(piece):
            voices[each] = replace(voices[each], **shared)
        piece = replace(piece, key=None) if {"root", "scale"} & shared.keys() else piece
    changed = arrangement.with_voices(piece, voices, in_place=True)
    return tonality.with_first_root(piece, changed) if "root" in changes and not index else changed


def with_flags(piece: Piece, of_piece: Mapping[str, Any], of_voice: Mapping[str, Any]) -> Piece:
    """Return a piece with the settings of the command line.

    Chords and swing go to the first voice where that can hold them, as in a version 1 file.
    A voice's settings go to every track of a tune.
    """
    of_piece, of_voice = dict(of_piece), dict(of_voice)
    plain = not (piece.sections or piece.key or piece.chords or "key" in of_piece)
    plain = plain and not (piece.theme and piece.voices[0].chords == "")
    if "chords" in of_piece:
        chords = chart.piece_chords(of_piece["chords"])
        of_piece["chords"] = str(chords)
        if plain and harmony.fits_a_voice(chords) and not {*"/:["} & {*str(chords)}:
            of_voice["chords"] = of_piece.pop("chords")
    if "swing" in of_piece and len(piece.voices) == 1 and not (piece.sections or piece.swing):
        of_voice["swing"] = of_piece.pop("swing")
    if "meter" in of_piece:  # First, while the voices are still those of a style.
        piece = styles.with_meter(piece, of_piece.pop("meter"))
    for index in tune_voices(piece)[: None if of_voice else 0]:
        piece = with_voice_settings(piece, index, of_voice)
    return with_settings(piece, of_piece)
