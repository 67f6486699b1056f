"""Pieces as TOML. docs/pieces.md describes the format, and docs/songs.md what version 2 adds."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from lifemusic import limits
from lifemusic.composer.choices import checked_choices
from lifemusic.errors import InputError, check_keys, within
from lifemusic.formats import files, piece_theme, piece_worlds, toml_text
from lifemusic.formats.toml_text import key_text, table_text
from lifemusic.life.world import World, universe_of
from lifemusic.piece import settings
from lifemusic.piece.piece import PIECE_SETTINGS, Piece, theme_of
from lifemusic.piece.section import SECTION_SETTINGS, Section
from lifemusic.piece.voice import VOICE_SETTINGS, Voice
from lifemusic.theory import chart
from lifemusic.theory.key import key_of_released_file
from lifemusic.theory.released_chords import for_release

VERSION = 3
SUFFIX = ".toml"

_FIRST_SETTINGS = ("bpm", "revive", "follow", "seed")  # Those of version 1 are always written.
_DRAWING_KEYS = (*PIECE_SETTINGS, *piece_worlds.KEYS, "theme", "voices")
_KEYS = ("version", "title", *_DRAWING_KEYS, "form", "sections", "choices", "drawing")
_OWN_KEYS = ("generations", "mute", "voices", *(key for key in SECTION_SETTINGS if key != "start"))
_FIRST_VOICE_KEYS = [key for key in VOICE_SETTINGS if key not in (*_OWN_KEYS, "name")]
_CHORDS = re.compile(r"(?m)^chords = .*")
_MARK = re.compile(rb"(?m)^[ \t]*+(?:version[ \t]*=[ \t]*\d+[ \t]*$|\[world\]|\[\[voices\]\])")


def is_piece(text: bytes) -> bool:
    return bool(_MARK.search(text, 0, 100_000))


def read(data: bytes) -> Piece:
    try:
        table = toml_text.parsed(_plain(data))
    except (ValueError, RecursionError) as error:
        raise InputError(f"this is not valid TOML: {str(error)[:100]}; mend it there") from None
    version = table.get("version")
    if type(version) is int and version > VERSION:
        raise InputError(
            f"this piece has format version {version}, newer than this lifemusic's {VERSION}; "
            "upgrade lifemusic"
        )
    check_keys(table, _KEYS)
    if version is not None and type(version) not in (int, float):
        raise InputError("the version must be a number; write it with no quotes")
    if version not in range(1, VERSION + 1) or "world" not in table:
        raise InputError("a piece needs the line version = 1, 2 or 3, and a [world]; add them")
    if version in (1, 2):
        _keep_released_meanings(table)
    piece = _piece(table)
    if "drawing" not in table:
        return piece
    with within("[drawing]"):
        check_keys(table["drawing"], _DRAWING_KEYS)
        drawing = _piece(table["drawing"])
    with within("[choices]"):
        return replace(piece, drawing=drawing, choices=checked_choices(table.get("choices", {})))


def _keep_released_meanings(owner: dict[str, Any]) -> None:
    """Respell the chords and key of a piece or a section from a file of version 1 or 2."""
    if isinstance(owner.get("chords"), str):
        owner["chords"] = chart.from_released_file(owner["chords"])
    if isinstance(owner.get("key"), str):
        owner["key"] = key_of_released_file(owner["key"])
    for voice in _tables_in(owner.get("voices")):
        if isinstance(voice.get("chords"), str):
            voice["chords"] = chart.from_released_file(voice["chords"], of_voice=True)
    for section in _tables_in(owner.get("sections")):
        _keep_released_meanings(section)


def _tables_in(value: object) -> list[dict[str, Any]]:
    items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return [each for each in items if isinstance(each, dict)]


def _piece(table: Mapping[str, Any]) -> Piece:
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
        **{key: table[key] for key in (*PIECE_SETTINGS, "form", "title") if key in table},
    )


def _plain(data: bytes) -> bytes:
    """Return a file without invisible characters, which are slips of pasting, except in names."""
    parts = re.split(rb'(?m)^((?:name|title) = ".*")$', files.exact_text(data))
    return b"".join(part if i % 2 else files.plain_text(part) for i, part in enumerate(parts))


def _voices(tables: list[Any]) -> list[Voice]:
    voices = []
    for number, table in enumerate(tables, 1):
        with within(f"voice {number}"):
            check_keys(table, VOICE_SETTINGS)
            voices.append(Voice(**table))
    return voices


def _section(name: str, table: Any, outer: World) -> Section:
    with within(f"section {name[:40]}"):
        check_keys(table, ("from", "tune", *_OWN_KEYS, *piece_worlds.KEYS, *_FIRST_VOICE_KEYS))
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
        tune = piece_theme.read_notes(table["tune"], "tune") if "tune" in table else None
        return Section(start=table.get("from"), world=world, tune=tune, **own)


def write(piece: Piece) -> bytes:
    first = {key: getattr(piece, key) for key in ("title", *_FIRST_SETTINGS)}
    version = _version(piece)
    tables = [*_tables(piece, "# A lifemusic piece.", {"version": version, **first}, "")]
    if version < 3:
        tables = [_CHORDS.sub(lambda line: for_release(line[0]), each) for each in tables]
    if piece.drawing:
        choices = dict(piece.choices)
        voice = choices.pop("voice", None)
        tables.append(table_text("[choices]", choices))
        tables += [table_text("[choices.voice]", voice)] if voice else []
        tables += _tables(piece.drawing, "[drawing]", {}, "drawing.")
    text = "\n".join(tables).encode(errors="replace")
    files.check_size(len(text), "save an earlier generation")
    return text


def _tables(piece: Piece, title: str, first: Mapping[str, Any], prefix: str) -> Iterator[str]:
    rule = piece_worlds.rule_keys(universe_of(piece.world).rule)
    yield table_text(title, {**first, **settings.changed(piece), "form": piece.form, **rule})
    yield from _voice_tables(piece.voices, prefix)
    for name, section in piece.sections.items():
        yield from _section_tables(f"sections.{key_text(name)}", section, piece.world)
    yield from piece_worlds.world_tables(piece.world, prefix)
    if piece.theme:
        yield piece_theme.table_text(theme_of(piece), prefix)


def _version(piece: Piece) -> int:
    """Return the lowest version that holds a piece, so that older releases open what they can."""
    voices = [settings.changed(voice) for voice in piece.voices]
    for section in piece.sections.values():
        own = section.voices or ()
        voices += (
            map(dict, own.values()) if isinstance(own, Mapping) else map(settings.changed, own)
        )
    needs_2 = piece.sections or len(piece.voices) > 8 or theme_of(piece).notes
    has_tunes = any(section.tune is not None for section in piece.sections.values())
    has_marks = any(re.search(r"[^\w. -]", name) for name in piece.sections)
    return max(
        3
        if piece.title or piece.drawing or has_tunes or has_marks or theme_of(piece).changes
        else 1,
        2 if needs_2 or not universe_of(piece.world).rule.is_life_like else 1,
        *(settings.version_needed(Voice, each) for each in voices),
        *(
            settings.version_needed(type(each), settings.changed(each))
            for each in (piece, *piece.sections.values())
        ),
    )


def _voice_tables(voices: Sequence[Voice], prefix: str) -> list[str]:
    return [table_text(f"[[{prefix}voices]]", settings.changed(voice)) for voice in voices]


def _section_tables(title: str, section: Section, outer: World) -> Iterator[str]:
    own = settings.changed(section)
    own = {"from": own.pop("start", None), "generations": section.generations, **own}
    own["mute"] = section.mute or None
    if section.world:
        own |= piece_worlds.rule_keys(universe_of(section.world).rule, universe_of(outer).rule)
    tune = "" if section.tune is None else piece_theme.notes_text("tune", section.tune)
    yield table_text(f"[{title}]", own) + tune
    if isinstance(section.voices, Mapping):
        for name, changes in section.voices.items():
            yield table_text(f"[{title}.voices.{key_text(name)}]", changes)
    elif section.voices:
        yield from _voice_tables(section.voices, f"{title}.")
    if section.world:
        yield from piece_worlds.world_tables(section.world, f"{title}.")
