"""Pieces as TOML. docs/pieces.md describes the format."""

import re
import tomllib
import warnings
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from lifemusic import limits
from lifemusic.errors import InputError, LifeMusicWarning, suggestion
from lifemusic.formats import files
from lifemusic.formats.patterns import macrocell, pattern_file, plaintext, runs
from lifemusic.formats.patterns.pattern import Pattern, lost_to_wrap
from lifemusic.life.rule import parse_rule
from lifemusic.life.universe import Universe, cells_of, tiles_of
from lifemusic.life.world import universe_of, world_of
from lifemusic.music import settings
from lifemusic.music.piece import PIECE_SETTINGS, Piece
from lifemusic.music.voice import VOICE_SETTINGS, Voice
from lifemusic.text import decoded
from lifemusic.values import pair

VERSION = 1
SUFFIX = ".toml"

_KEYS = ("version", *PIECE_SETTINGS, "rule", "wrap", "world", "held", "theme", "voices")
_MARK = re.compile(rb"(?m)^[ \t]*+(?:version[ \t]*=[ \t]*\d+[ \t]*$|\[world\]|\[\[voices\]\])")
_LARGEST_DRAWN = 80  # A side, in cells.
_LARGEST_LISTED = 1_000_000


def is_piece(text: bytes) -> bool:
    return bool(_MARK.search(text, 0, 100_000))


def read(data: bytes) -> Piece:
    try:
        table = _parsed(files.plain_text(data))
    except (ValueError, RecursionError) as error:
        raise InputError(f"this is not valid TOML: {str(error)[:100]}; mend it there") from None
    version = table.get("version")
    if type(version) is int and version > VERSION:
        raise InputError(
            f"this piece has format version {version}, newer than this lifemusic's {VERSION}; "
            "upgrade lifemusic"
        )
    _check_keys(table, _KEYS)
    if version is not None and not isinstance(version, int | float):
        raise InputError(f"the version must be a number; write version = {VERSION} with no quotes")
    if version != VERSION or "world" not in table:
        raise InputError(f"a piece needs the line version = {VERSION} and a [world]; add them")

    if not isinstance(spelling := table.get("rule", ""), str):
        raise InputError('rule must be text in quotes, such as "B3/S23"')
    start, held, theme = (
        _cells(table, "world"),
        _cells(table, "held").cells,
        _cells(table, "theme").cells,
    )
    rule = parse_rule(spelling) if spelling else start.rule
    if "wrap" in table:
        rule = rule.wrapped(pair(table["wrap"], "wrap"))
    for each in (held, theme):
        limits.check_listed(each.body.population, "hold fewer cells")
    voices = table.get("voices", [{}])
    if not isinstance(voices, list):
        raise InputError("each voice must start with the line [[voices]]")
    _restore_names(voices, data)
    flat = start.cells.pinned(held.placed())
    world = flat.under(rule)
    for remark in lost_to_wrap(flat, world):
        warnings.warn(remark, LifeMusicWarning, 2)
    return Piece(
        world_of(world),
        [_voice(voice, number) for number, voice in enumerate(voices, 1)],
        theme=cells_of(theme.placed()),
        **{key: table[key] for key in PIECE_SETTINGS if key in table},
    )


def _parsed(text: bytes) -> dict[str, Any]:
    """Each line is decoded alone, so that a comment in Latin-1 does not garble a name in UTF-8."""
    return tomllib.loads("\n".join(map(decoded, text.split(b"\n"))))


def _restore_names(voices: list[Any], data: bytes) -> None:
    """Give names back their invisible characters, which elsewhere are slips of pasting."""
    text = files.exact_text(data)
    if text != files.plain_text(data):
        with suppress(ValueError, TypeError, RecursionError):
            exact = _parsed(text).get("voices", [])
            for voice, spelt in zip(voices, exact, strict=True):
                if "name" in spelt:
                    voice["name"] = spelt["name"]


@contextmanager
def _within(place: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def _check_keys(table: Any, known: Collection[str]) -> None:
    if not isinstance(table, dict):
        raise InputError(f"this must be a table of keys such as {next(iter(known))}")
    for key in table:
        if key not in known:
            raise InputError(
                f"unknown key {key[:40]!r}{suggestion(key, known)}; the keys are {', '.join(known)}"
            )


def _voice(table: Any, number: int) -> Voice:
    with _within(f"voice {number}"):
        _check_keys(table, VOICE_SETTINGS)
        return Voice(**table)


def _cells(piece: dict[str, Any], key: str) -> Pattern:
    with _within(f"[{key}]"):
        table = piece.get(key, {"cells": "."})
        _check_keys(table, ("at", "cells"))
        if not isinstance(table.get("cells"), str):
            raise InputError('cells must be a pattern in quotes, such as "3o$2bo$bo!"')
        universe, rule, _ = pattern_file.read(files.plain_text(table["cells"].encode()))
        return Pattern(universe.at(*pair(table["at"], "at")) if "at" in table else universe, rule)


def write(piece: Piece) -> bytes:
    universe = universe_of(piece.world)
    top = {"version": VERSION} | {key: getattr(piece, key) for key in PIECE_SETTINGS}
    top |= {"rule": universe.rule.notation, "wrap": universe.rule.wrap}
    sections = [_section("# A lifemusic piece.", top)]
    sections += [_section("[[voices]]", settings.changed(voice)) for voice in piece.voices]
    tables = {
        "world": universe,
        "held": universe.holding(),
        "theme": Universe(tiles_of(piece.theme)),
    }
    for key, cells in tables.items():
        if cells.bounds or key == "world":
            at = [limits.COORDINATE.check(each) for each in (cells.bounds or (0, 0))[:2]]
            drawing = _drawing(Universe(cells.body)).decode()
            sections.append(_section(f"[{key}]", {"at": at}) + f"cells = '''\n{drawing}'''\n")
    text = "\n".join(sections).encode(errors="replace")
    files.check_size(len(text), "save an earlier generation")
    return text


def _section(title: str, table: dict[str, Any]) -> str:
    import tomli_w

    text = f"{title}\n"
    for key, value in table.items():
        if isinstance(value, list | tuple):  # tomli-w would give each number a line of its own.
            text += f"{key} = {list(value)}\n"
        elif value is not None:
            is_whole = isinstance(value, float) and value.is_integer()
            line = tomli_w.dumps({key: int(value) if is_whole else value}).removesuffix("\n")
            text += "".join(map(_visible, line)) + "\n"
    return text


def _visible(letter: str) -> str:
    """Return an invisible character as its TOML escape, which no editor or terminal acts on."""
    if letter.isprintable() or "\ud800" <= letter <= "\udfff":  # TOML has no lone surrogates.
        return letter
    return f"\\u{ord(letter):04x}" if letter <= "\uffff" else f"\\U{ord(letter):08x}"


def _drawing(universe: Universe) -> bytes:
    """Return cells in the most readable format that suits their size."""
    if max((universe.bounds or (0, 0, 0, 0))[2:]) <= _LARGEST_DRAWN:
        return plaintext.rows(universe)
    if universe.body.population <= _LARGEST_LISTED and universe.body.tile_count <= 100_000:
        return runs.encode(universe.body) + b"!\n"
    return macrocell.write(universe)
