"""A new take of one section. Every note of the others stays as it is."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from lifemusic.composer import band, drawn_line, forms, kinds, vary
from lifemusic.composer.chance import stream
from lifemusic.composer.choices import checked_choices, mood_of
from lifemusic.composer.composer import drawing_of
from lifemusic.composer.kinds import Kind
from lifemusic.composer.phrases import Guide
from lifemusic.composer.vary import Take
from lifemusic.editing import arrangement
from lifemusic.errors import InputError, suggestion
from lifemusic.music.resolved_voice import resolved_voices
from lifemusic.music.song import section_piece
from lifemusic.piece.piece import PIECE_SETTINGS, Piece, meter_of
from lifemusic.piece.section import Section
from lifemusic.piece.section_titles import LETTERS
from lifemusic.text import normalised

_MOST_TRIES = 12


def can_redo(song: Piece, name: str) -> bool:
    """Return whether a section has a tune of the composer's, of which there can be a new take."""
    section = song.sections.get(name)
    if not (song.drawing and section and section.tune is not None and kinds.is_body(name)):
        return False
    return bool(_kinds_in(song)[name].new) or not band.has_theme(song.drawing)


def _kinds_in(song: Piece) -> dict[str, Kind]:
    return kinds.kinds_of(song.sections, band.has_theme(drawing_of(song)))


def redone(
    song: Piece, wanted: str, seed: int | None = None, choices: Mapping[str, Any] | None = None
) -> Piece:
    """Return a song with a new tune in some sections, whose names have commas between them.

    They keep their chords and their band. With no `seed`, the take follows from the old tune.
    """
    if given := list(checked_choices(choices or {})):
        raise InputError(f"redoing a section takes only a seed; leave out the {given[0]}")
    if not isinstance(wanted, str):
        raise InputError(f'redo must name a section, such as "B", not {wanted!r:.40}')
    if not song.sections:
        raise InputError(
            "only a song has sections to redo; compose it first, or in Python use load_piece"
        )
    if not song.drawing:
        raise InputError(
            "this song does not keep the drawing that a section is redone from, as it is older or "
            "was made by hand; compose it again, and then redo a section of that"
        )
    names = dict.fromkeys(name for word in wanted.split(",") for name in _named(song, word.strip()))
    seed = None if seed is None else PIECE_SETTINGS["seed"].check(seed)
    for name in names:
        song = arrangement.with_section(song, name, _new_take(song, name, seed))
    return song


def _named(song: Piece, word: str) -> list[str]:
    """Return the sections that a word stands for: by name, by letter, or as in "chorus"."""
    word = normalised(word)
    stems = {
        word.lower(),
        *(each for pair in LETTERS.items() if word.lower() in pair for each in pair),
    }
    names = [name for name in song.sections if name == word]
    names = names or [n for n in song.sections if {n.lower(), kinds.stem(n)} & stems]
    others = [name for name in song.sections if can_redo(song, name)]
    if found := [name for name in names if name in others]:
        return found
    missing = f"the song has no section {word[:40]!r}{suggestion(word, others)}"
    way_out = f"choose from {', '.join(others)}" if others else "compose it again"
    raise InputError(f"{f'{word} has no tune of its own to redo' if names else missing}; {way_out}")


def _new_take(song: Piece, name: str, seed: int | None) -> Section:
    section, kind = song.sections[name], _kinds_in(song)[name]
    piece = replace(section_piece(song, section), world=song.world, theme=song.theme)
    old = Take(section.earliest, [note for note in section.tune or () if note.track == 1])
    line = None if kind.new else _line_of(song, piece)
    family = kinds.tune_name(name, kind)
    for attempt in range(_MOST_TRIES):
        chance = stream("again", family, old.notes if seed is None else seed, attempt)
        if line:
            take = vary.phrases(piece, kind, line, chance, old.generation)
        else:
            take = vary.variation(piece, kind, old.generation % 64, [old], chance)
        if take.notes != old.notes:
            break
    tune = [*take.notes, *(note for note in section.tune or () if note.track > 1)]
    if section.generations:
        return replace(
            section, generations=[take.generation] * len(section.generations), tune=tune, world=None
        )
    return replace(section, start=take.generation, tune=tune, world=None)


def _line_of(song: Piece, piece: Piece) -> Guide:
    voice, line = resolved_voices(piece)[0], drawn_line.theme_guide(piece, mood_of(song.choices))
    bar, rest = divmod(meter_of(piece).bar_ticks, voice.step_ticks)
    is_whole = not rest and voice.strip.width / bar in forms.SECTION_BARS
    if not is_whole or voice.drums or math.isnan(line.line[0]):
        raise InputError(
            "this section's tune has been moved, or is no longer 1, 2, 4 or 8 bars of pitched "
            "notes; undo that change, or compose the song again"
        )
    return line
