"""Editing a song: keeping sections, changing them, and putting them in order. All of it is pure."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import chain, count
from string import ascii_uppercase
from typing import Any

from lifemusic import limits
from lifemusic.errors import InputError
from lifemusic.life.world import universe_of
from lifemusic.music import timeline
from lifemusic.music.clip import lead_part
from lifemusic.music.play_state import PlayState
from lifemusic.music.resolved_voice import resolved_voices
from lifemusic.music.roles.tune import live_notes
from lifemusic.music.song import Song, backing_for, section_piece
from lifemusic.piece import form, tonality
from lifemusic.piece.form import Entry
from lifemusic.piece.piece import PIECE_SETTINGS, Piece
from lifemusic.piece.section import Section, VoiceId, voice_ids, voice_indices
from lifemusic.piece.theme import Theme
from lifemusic.piece.voice import VOICE_SETTINGS, Voice, voice_name
from lifemusic.theory.key import Key, moved_key

_MOST_KEPT = 8  # Generations, to last through a progression.


def endless(piece: Piece) -> Piece:
    """Return a piece without its sections and form."""
    return replace(piece, sections={}, form=None) if piece.sections else piece


def with_voices(piece: Piece, voices: Sequence[Voice], in_place: bool = False) -> Piece:
    """Return a piece with other voices, and with its sections' references to them mended.

    Sections forget a name that has gone. With `in_place` each voice is the one that was at its
    index, changed, and sections follow it to its new name.
    """

    def now_called(name: str) -> list[str]:
        indices, now = voice_indices(piece.voices, name), voice_indices(voices, name)
        if in_place and now != indices:
            return [_reference(voices, index) for index in indices]
        return [name] if now else []

    def adapted(section: Section) -> Section:
        if isinstance(section.voices, Sequence):
            return section
        changes: dict[str, dict[str, Any]] = {}
        for old, each in (section.voices or {}).items():
            for name in now_called(old):
                changes.setdefault(name, {}).update(each)
        mute = [name for old in section.mute for name in now_called(str(old))]
        return replace(section, voices=changes, mute=mute)

    sections = {name: adapted(section) for name, section in piece.sections.items()}
    return replace(piece, voices=voices, sections=sections)


def _reference(voices: Sequence[Voice], index: int) -> str:
    """Return a voice's name, or its number if another has that name too."""
    name = voice_name(voices[index])
    return name if voice_indices(voices, name) == [index] else str(index + 1)


def sounding_like(base: Piece, section: Section, wanted: Piece) -> Section:
    """Return a section with just the changes that give it the settings of `wanted`."""
    blank: dict[str, Any] = dict.fromkeys(PIECE_SETTINGS) | {"voices": None, "mute": ()}
    blank["key"] = None if wanted.key == base.key else wanted.key or ""
    section = replace(section, **blank)
    given = section_piece(base, section)
    own: dict[str, Any] = {
        key: "" if (value := getattr(wanted, key)) is None else value
        for key in PIECE_SETTINGS
        if getattr(wanted, key) != getattr(given, key)
    }
    if [v.name for v in given.voices] != [v.name for v in wanted.voices]:
        return replace(section, voices=wanted.voices, **own)
    changes, mute = {}, []
    voices = backing_for(given, wanted.voices[0])
    for index, (old, new) in enumerate(zip(voices, wanted.voices, strict=True)):
        name = _reference(voices, index)
        differ = {k: getattr(new, k) for k in VOICE_SETTINGS if getattr(new, k) != getattr(old, k)}
        if differ.get("mute"):
            mute.append(name)
            del differ["mute"]
        if differ:
            changes[name] = differ
    return replace(section, voices=changes, mute=mute, **own)


def on_base(song: Piece, base: Piece) -> Piece:
    """Return a song with another world and settings of its own, whose sections sound as before."""
    if not song.sections:
        return base
    same_settings = replace(endless(song), world=base.world) == base
    sections = {}
    for name, section in song.sections.items():
        if base.world is not song.world and not section.world:
            section = replace(section, world=song.world)
        before = None if same_settings else section_piece(song, section)
        sections[name] = sounding_like(base, section, before) if before else section
    return replace(base, sections=sections, form=song.form)


def everywhere(song: Piece, change: Callable[[Piece, Sequence[VoiceId]], Piece]) -> Piece:
    """Return a song with one change made to itself and to each of its sections.

    `change` is given an endless piece, and the identities of its voices.
    """
    base, sections = change(endless(song), voice_ids(None, song.voices)), {}
    for name, section in song.sections.items():
        wanted = change(section_piece(song, section), voice_ids(section, song.voices))
        sections[name] = sounding_like(base, section, wanted)
    return replace(base, sections=sections, form=song.form)


def in_key(song: Piece, new: Key | None) -> Piece:
    """Return a piece in another key. A section in a key of its own moves by as much."""
    if not (new and song.sections):
        return tonality.with_key(song, new)
    old, base = tonality.key_of(song), tonality.with_key(endless(song), new)

    def moved(section: Section) -> Section:
        before = section_piece(song, section)
        key = tonality.key_of(before)
        has_own = section.key == "" or before.voices[0].root != song.voices[0].root
        if section.key or (has_own and key != old):
            wanted = tonality.with_key(before, moved_key(key, old, new))
        else:
            wanted = tonality.with_key(replace(before, key=str(old)), new)
        like = sounding_like(base, section, wanted)
        chords = like.chords if section.chords is None else wanted.chords or ""
        return replace(section, key=like.key, chords=chords, voices=like.voices, mute=like.mute)

    sections = {each: moved(section) for each, section in song.sections.items()}
    return replace(base, sections=sections, form=song.form)


def faster(song: Piece, change: float) -> Piece:
    """Return a song with the same amount added to every tempo, as far as the limits allow."""

    def moved(bpm: float) -> float:
        return limits.BPM.clamp(round(bpm + change, 9))

    sections = {
        name: replace(
            each, bpm=each.bpm and moved(each.bpm), end_bpm=each.end_bpm and moved(each.end_bpm)
        )
        for name, each in song.sections.items()
    }
    return replace(song, bpm=moved(song.bpm), sections=sections)


def with_section(song: Piece, name: str, section: Section) -> Piece:
    return replace(song, sections={**song.sections, name: section})


def starting_from(section: Section, piece: Piece, state: PlayState) -> Section:
    """Return a section whose earliest generation is a state's cells."""
    world, tuned = timeline.starting_at(piece, state).world, resolved_voices(piece)
    if tuned[0].settings.role == "tune":  # Its notes are those that these cells play.
        strip, cells = tuned[0].strip, state.cells(state.strip(tuned[0]))[0]
        notes = (note for voice in tuned for note in live_notes(voice, cells))
        section = replace(section, tune=Theme(notes=notes).moved(strip.x, strip.y).notes)
    if not section.generations:
        return replace(section, world=world, start=0)
    generations = [n - section.earliest for n in section.generations]
    return replace(section, world=world, generations=generations)


def kept(song: Piece, piece: Piece, state: PlayState, looping: bool) -> Section:
    """Return a section of what is sounding: one generation, or enough for a round of its chords."""
    voices, ticks = resolved_voices(piece), lead_part(piece, state).end_tick - state.tick
    rounds = [voice.tuning.harmony.ticks for voice in voices if voice.tuning.harmony]
    length = min(-(-max(rounds, default=1) // ticks), _MOST_KEPT)
    section = Section(generations=[0] * length if looping else range(length))
    section = starting_from(sounding_like(song, section, piece), piece, state)
    if state.previous and any(voice.needs_births for voice in voices):
        # Start from the generation before, so that the same cells are newborn, if it leads here.
        before = timeline.starting_at(piece, replace(state, world=state.previous)).world
        later = replace(
            section, world=before, generations=[n + 1 for n in section.generations or ()]
        )
        first = Song(replace(endless(song), sections={"A": later})).first_state(Entry("A"))
        if first.shift == (0, 0) and universe_of(first.world).same(
            universe_of(section.world or before)
        ):
            return later
    return section


def lengthened(section: Section, change: int) -> Section:
    """Return a section a bar or a generation longer or shorter."""
    if not section.generations:
        return replace(section, bars=max((section.bars or 0) + change, 1))
    *_, before, last = section.generations[-1] - 1, *section.generations
    more = [last if before == last else last + 1]
    listed = [*section.generations, *more] if change > 0 else section.generations[:-1]
    return replace(section, generations=listed or section.generations)


def with_bars(section: Section, bars: int) -> Section:
    first = section.generations[0] if section.generations else section.start
    return replace(section, generations=None, start=first, bars=bars)


def free_name(sections: Mapping[str, Section], wanted: str = "") -> str:
    names = chain(
        [wanted] if wanted else ascii_uppercase, (f"{wanted or 'S'}{n}" for n in count(2))
    )
    return next(name for name in names if name not in sections)


def entries_of(song: Piece) -> list[Entry]:
    return list(form.entries(song.form or ""))


def with_entries(song: Piece, entries: Sequence[Entry]) -> Piece:
    """Return a song in another order, without the sections that this takes out of its form."""
    gone = {entry.name for entry in entries_of(song)} - {entry.name for entry in entries}
    sections = {name: section for name, section in song.sections.items() if name not in gone}
    return replace(song, sections=sections, form=form.spelled(entries))


def appended(song: Piece, entry: Entry) -> Piece:
    """Return a song with one more place: at the end, but before an ending."""
    entries, at = entries_of(song), len(entries_of(song))
    while (
        at and song.sections[entries[at - 1].name].ending and not song.sections[entry.name].ending
    ):
        at -= 1
    return with_entries(song, [*entries[:at], entry, *entries[at:]])


def renamed(song: Piece, old: str, new: str) -> Piece:
    if (new := form.check_name(new)) != old and new in song.sections:
        raise InputError(f"there is a section {new} already; choose another name")
    sections = {new if name == old else name: each for name, each in song.sections.items()}
    entries = (each._replace(name=new) if each.name == old else each for each in entries_of(song))
    return replace(song, sections=sections, form=form.spelled(entries))
