"""Pieces as TOML. docs/pieces.md describes the format, and docs/songs.md what version 2 adds."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from lifemusic import limits
from lifemusic.errors import InputError, check_keys, within
from lifemusic.formats import files, piece_theme, piece_worlds, toml_text
from lifemusic.formats.toml_text import key_text, table_text
from lifemusic.life.world import World, universe_of
from lifemusic.piece import settings
from lifemusic.piece.piece import PIECE_SETTINGS, Piece, theme_of
from lifemusic.piece.section import SECTION_SETTINGS, Section
from lifemusic.piece.voice import VOICE_SETTINGS, Voice

VERSION = 2
SUFFIX = ".toml"

_FIRST_SETTINGS = ("bpm", "revive", "follow", "seed")  # Those of version 1 are always written.
_KEYS = ("version", *PIECE_SETTINGS, "form", *piece_worlds.KEYS, "theme", "voices", "sections")
_OWN_KEYS = ("generations", "mute", "voices", *(key for key in SECTION_SETTINGS if key != "start"))
_FIRST_VOICE_KEYS = [key for key in VOICE_SETTINGS if key not in (*_OWN_KEYS, "name")]
_LATER_CHORDS = re.compile("[°oø]|madd9|mmaj7|mM7|7b9")
_MARK = re.compile(rb"(?m)^[ \t]*+(?:version[ \t]*=[ \t]*\d+[ \t]*$|\[world\]|\[\[voices\]\])")


def is_piece(text: bytes) -> bool:
    return bool(_MARK.search(text, 0, 100_000))


def read(data: bytes) -> Piece:
    try:
        table = toml_text.parsed(files.plain_text(data))
    except (ValueError, RecursionError) as error:
        raise InputError(f"this is not valid TOML: {str(error)[:100]}; mend it there") from None
    version = table.get("version")
    if type(version) is int and version > VERSION:
        raise InputError(
            f"this piece has format version {version}, newer than this lifemusic's {VERSION}; "
            "upgrade lifemusic"
        )
    check_keys(table, _KEYS)
    if version is not None and not isinstance(version, int | float):
        raise InputError("the version must be a number; write it with no quotes")
    if version not in range(1, VERSION + 1) or "world" not in table:
        raise InputError("a piece needs the line version = 1, or 2, and a [world]; add them")
    world, theme = piece_worlds.read_world(table), piece_theme.read(table)
    voices, sections = table.get("voices", [{}]), table.get("sections", {})
    if not isinstance(voices, list):
        raise InputError("each voice must start with the line [[voices]]")
    if not isinstance(sections, dict):
        raise InputError("each section must start with a line such as [sections.A]")
    limits.SECTIONS.check(len(sections))
    return Piece(
        world,
        _voices(voices),
        theme=theme,
        sections={name: _section(name, each, world) for name, each in sections.items()},
        **{key: table[key] for key in (*PIECE_SETTINGS, "form") if key in table},
    )


def _voices(tables: list[Any]) -> list[Voice]:
    voices = []
    for number, table in enumerate(tables, 1):
        with within(f"voice {number}"):
            check_keys(table, VOICE_SETTINGS)
            voices.append(Voice(**table))
    return voices


def _section(name: str, table: Any, outer: World) -> Section:
    with within(f"section {name[:40]}"):
        check_keys(table, ("from", *_OWN_KEYS, *piece_worlds.KEYS, *_FIRST_VOICE_KEYS))
        own = {key: table[key] for key in _OWN_KEYS if key in table}
        first = {key: table[key] for key in _FIRST_VOICE_KEYS if key in table}
        if isinstance(voices := own.get("voices", {}), list):
            own["voices"] = _voices(voices)
        elif not isinstance(voices, dict):
            raise InputError(
                f"a voice's changes go under a line like [sections.{name}.voices.lead]"
            )
        if first and (isinstance(voices, list) or "1" in voices):
            raise InputError(
                f"{next(iter(first))} is a setting of a voice; move it under that voice"
            )
        if first:
            own["voices"] = {"1": first, **voices}
        has_world = any(key in table for key in piece_worlds.KEYS)
        world = piece_worlds.read_world(table, outer) if has_world else None
        return Section(start=table.get("from"), world=world, **own)


def write(piece: Piece) -> bytes:
    """A piece that needs nothing new is written as version 1, which every release opens."""
    own = {key: getattr(piece, key) for key in _FIRST_SETTINGS} | settings.changed(piece)
    is_old = len(own) == len(_FIRST_SETTINGS) and all(map(_is_of_version_1, piece.voices))
    is_old = is_old and len(piece.voices) <= 8 and not (piece.sections or theme_of(piece).notes)
    rule = universe_of(piece.world).rule
    is_old = is_old and rule.is_life_like
    top = {"version": 1 if is_old else VERSION, **own, "form": piece.form}
    top |= piece_worlds.rule_keys(rule)
    tables = [table_text("# A lifemusic piece.", top), *_voice_tables(piece.voices, "")]
    for name, section in piece.sections.items():
        tables += _section_tables(f"sections.{key_text(name)}", section, piece.world)
    tables += piece_worlds.world_tables(piece.world)
    if piece.theme:
        tables.append(piece_theme.table_text(theme_of(piece)))
    text = "\n".join(tables).encode(errors="replace")
    files.check_size(len(text), "save an earlier generation")
    return text


def _is_of_version_1(voice: Voice) -> bool:
    if any(VOICE_SETTINGS[key].since > 1 for key in settings.changed(voice)):
        return False
    return not (
        voice.instrument in ("flute", "lead")
        or voice.step.endswith(".")
        or _LATER_CHORDS.search(voice.chords or "")
    )


def _voice_tables(voices: Sequence[Voice], prefix: str) -> list[str]:
    return [table_text(f"[[{prefix}voices]]", settings.changed(voice)) for voice in voices]


def _section_tables(title: str, section: Section, outer: World) -> Iterator[str]:
    own = settings.changed(section)
    own = {"from": own.pop("start", None), "generations": section.generations, **own}
    own["mute"] = section.mute or None
    if section.world:
        own |= piece_worlds.rule_keys(universe_of(section.world).rule, universe_of(outer).rule)
    yield table_text(f"[{title}]", own)
    if isinstance(section.voices, Mapping):
        for name, changes in section.voices.items():
            yield table_text(f"[{title}.voices.{key_text(name)}]", changes)
    elif section.voices:
        yield from _voice_tables(section.voices, f"{title}.")
    if section.world:
        yield from piece_worlds.world_tables(section.world, f"{title}.")
