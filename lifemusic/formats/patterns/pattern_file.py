"""Pattern files of any format: told apart by content when read, and by name when written."""

import re
from collections.abc import Callable
from pathlib import Path

from lifemusic.errors import InputError
from lifemusic.formats import files
from lifemusic.formats.patterns import apgcode, macrocell, plaintext, rle
from lifemusic.formats.patterns.pattern import Pattern
from lifemusic.life.universe import Universe

WRITERS: dict[str, Callable[[Universe], bytes]] = {
    ".rle": rle.write,
    ".cells": plaintext.write,
    ".txt": plaintext.write,
    ".mc": macrocell.write,
}
_FIRST_DATA = re.compile(rb"(?m)^[ \t]*+([^\s#!].*)")


def read(text: bytes) -> Pattern:
    """Read a pattern from what `files.plain_text` returned."""
    opening = text[:1000].lstrip().lower()
    if opening.startswith(b"[m2]"):
        return macrocell.read(text)
    if opening.startswith(b"#mcell"):
        raise InputError(_mcell_refusal(text))
    if opening.startswith(b"@rule"):
        raise InputError("this is a rule table, which does not run; give a pattern file")
    if rle.HEADER.search(text):
        return rle.read(text)
    if re.match(rb"#life\s*1\.06", opening):
        return plaintext.read_life_106(text)
    life_105 = re.match(rb"#life\s*1\.05", opening) or re.search(rb"(?m)^#P[ \t]+-?\d", text)
    first = _FIRST_DATA.search(text)
    if first is None:
        if life_105:
            return plaintext.read_life_105(text)
        raise InputError("there are no cells in it; give a pattern such as 3o$2bo$bo!")
    if apgcode.is_apgcode(code := first[1].decode("latin-1")):
        if _FIRST_DATA.search(text, first.end()):
            raise InputError("there is more after the apgcode; give one pattern to a file")
        return Pattern(apgcode.read(code))
    data = rle.COMMENT.sub(b"", text[first.start() :])
    drawn = re.fullmatch(rb"[.Oo* \t]+", first[1])
    if rle.is_bare(data) and (b"$" in data.partition(b"!")[0] or not drawn):
        return rle.read(text, first.start())
    if drawn or opening.startswith(b"!") or life_105:
        return plaintext.read_life_105(text) if life_105 else plaintext.read_plaintext(text)
    problem = f"{files.quoted(first[1])} is not RLE, plaintext, Life 1.0x or macrocell"
    raise files.error_at(text, first.start(), f"{problem}; give a pattern file")


def _mcell_refusal(text: bytes) -> str:
    game = re.search(rb"(?m)^#GAME[ \t]+(\S.*)", text)
    if game is None or game[1].strip().lower() == b"life":
        return "this is an MCell file, which is not read; save it from Golly as RLE"
    family = files.quoted(game[1].strip())
    return f"this is an MCell file of the family {family}; only Life-like and isotropic rules run"


def suffix(path: Path) -> str:
    """Return the suffix that names a file's format, ignoring a final .gz."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def writer(path: Path) -> Callable[[Universe], bytes]:
    if suffix(path) not in WRITERS:
        raise InputError(f"cannot tell the format of {path}; end its name in .rle, .cells or .mc")
    return WRITERS[suffix(path)]


def save(universe: Universe, path: Path) -> str:
    """Write a pattern file. Returns advice if the format cannot record all of the world."""
    write = writer(path)
    files.write_bytes(path, write(universe))
    if universe.held.tile_count:
        return "this format cannot mark held cells: save as .toml to keep them held"
    x, y, _, _ = universe.bounds or (0, 0, 0, 0)
    if write is rle.write or (x, y) == (0, 0):
        return ""
    return f"this format keeps no position: open it with --at {x},{y} to hear the same notes"
