"""A new take of one section. Every note of the others stays as it is."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from lifemusic.composer import band, drawn_line, forms, kinds, vary
from lifemusic.composer.chance import stream
from lifemusic.composer.choices import checked_choices, mood_of
from lifemusic.composer.composer import drawing_of
from lifemusic.composer.kinds import Kind
from lifemusic.composer.outline import outline_of
from lifemusic.composer.phrases import Guide
from lifemusic.composer.vary import Take
from lifemusic.editing import arrangement
from lifemusic.errors import InputError, suggestion
from lifemusic.life.world import universe_of
from lifemusic.music.resolved_voice import resolved_voices
from lifemusic.music.song import section_piece
from lifemusic.piece.piece import PIECE_SETTINGS, Piece, meter_of
from lifemusic.piece.section import Section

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
    """Return a song with a new tune in one section, or in all that share a letter.

    The section keeps its chords and its band. With no `seed`, each call gives the next take.
    """
    if given := list(checked_choices(choices or {})):
        raise InputError(f"redoing a section takes only a seed; leave out the {given[0]}")
    if not isinstance(wanted, str):
        raise InputError(f'redo must name a section, such as "B", not {wanted!r:.40}')
    if not (song.drawing and song.sections):
        raise InputError(
            "this piece does not keep the drawing that a section is redone from; "
            "compose it first, and then redo a section of the new song"
        )
    names = [name for name in song.sections if name == wanted]
    names = names or [n for n in song.sections if wanted.lower() in (n.lower(), kinds.stem(n))]
    if not (redoable := [name for name in names if can_redo(song, name)]):
        others = [name for name in song.sections if can_redo(song, name)]
        why = (
            f"{wanted} has no tune of its own to redo"
            if names
            else f"the song has no section {wanted[:40]!r}{suggestion(wanted, others)}"
        )
        raise InputError(
            f"{why}; " + (f"choose from {', '.join(others)}" if others else "compose it again")
        )
    seed = None if seed is None else PIECE_SETTINGS["seed"].check(seed)
    for name in redoable:
        song = arrangement.with_section(song, name, _new_take(song, name, seed))
    return song


def _new_take(song: Piece, name: str, seed: int | None) -> Section:
    section, kind = song.sections[name], _kinds_in(song)[name]
    piece = replace(section_piece(song, section), world=song.world, theme=song.theme)
    old = Take(section.earliest, [note for note in section.tune or () if note.track == 1])
    line = None if kind.new else _line_of(song, piece)
    family = kinds.stem(name) if kind.tune in ("chorus", "bridge") else name
    for attempt in range(_MOST_TRIES):
        chance = stream("again", family, old.notes if seed is None else seed, attempt)
        if line:
            take = vary.phrases(piece, kind, line, chance)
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
    voice = resolved_voices(piece)[0]
    bar, rest = divmod(meter_of(piece).bar_ticks, voice.step_ticks)
    if rest or voice.drums or voice.strip.width / bar not in forms.SECTION_BARS:
        raise InputError(
            "this section's tune is no longer 1, 2, 4 or 8 whole bars of pitched notes; "
            "undo that change, or compose the song again"
        )
    outline = outline_of(universe_of(drawing_of(song).world))
    return drawn_line.line_guide(piece, outline, mood_of(song.choices))
