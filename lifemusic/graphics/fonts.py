"""Finding a font for each letter of a text: one of pygame_gui's, or else one of the system's."""

import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import suppress

import pygame

from lifemusic.graphics.text import font_folder

_IN_NO_FONT = "\U0010ffff"
_TRIAL_PX = 16


def fonts_for(letters: Iterable[str]) -> dict[str, str]:
    """Return the path of a bold font for each letter, using as few fonts as will do.

    A letter that no font has gets the usual one, which draws a box.
    """
    pygame.font.init()
    usual = str(font_folder() / "NotoSans-Bold.ttf")
    found = dict.fromkeys(letters, usual)
    lacking = found.keys() - _drawn_by(usual, found)
    symbols = {letter for letter in lacking if unicodedata.category(letter) in ("So", "Sk")}
    for wanted, paths in (lacking - symbols, _all_fonts()), (symbols, _system_fonts()):
        has: dict[str, set[str]] = {}
        while wanted and wanted not in has.values() and (path := next(paths, None)):
            has[path] = _drawn_by(path, wanted)
        for path in sorted(has, key=lambda each: len(has[each]), reverse=True):
            found |= dict.fromkeys(has[path] & wanted, path)
            wanted -= has[path]
    return found


def _all_fonts() -> Iterator[str]:
    yield from map(str, sorted(font_folder().glob("NotoSans?*-Bold.*")))
    yield from _system_fonts()


def _system_fonts() -> Iterator[str]:
    """Yield those with emoji first, and then those that look most like ours."""
    names = sorted(
        pygame.font.get_fonts(),
        key=lambda name: ("emoji" not in name, "notosans" not in name, name),
    )
    yield from filter(None, (pygame.font.match_font(name, bold=True) for name in names))


def _drawn_by(path: str, letters: Iterable[str]) -> set[str]:
    """Return the letters that a font has. pygame cannot be asked, so each is drawn."""

    def pixels(letter: str) -> bytes:
        return pygame.image.tobytes(face.render(letter + " ", True, "white"), "RGBA")

    with suppress(pygame.error, OSError):  # Not every installed font is one that SDL can draw.
        face = pygame.Font(path, _TRIAL_PX)
        box = pixels(_IN_NO_FONT)
        return {letter for letter in letters if pixels(letter) != box}
    return set()
