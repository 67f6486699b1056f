"""The searchable list of patterns to stamp."""

from functools import cache, partial

import pygame

from lifemusic.formats.patterns import library
from lifemusic.graphics import palette
from lifemusic.graphics.cells import thumbnail
from lifemusic.window.dialog import MARGIN, TALL, Dialog
from lifemusic.window.focus import ENTER
from lifemusic.window.shell import Shell
from lifemusic.window.widgets import Button, Entry, Face

_COLUMNS, _WIDE, _HIGH = 8, 103, 80


@cache
def _picture(name: str, size: tuple[int, int]) -> pygame.Surface:
    universe, image = library.entries()[name].universe(), pygame.Surface(size, pygame.SRCALPHA)
    assert universe.bounds
    cells = thumbnail(universe.grid(universe.bounds), size, palette.NEWBORN)
    image.blit(cells, cells.get_rect(center=image.get_rect().center))
    return image


@cache
def _found(words: str) -> list[library.Entry]:
    """Return the patterns that fit a search, with the closest names first."""
    wanted, every = words.lower().split(), library.entries().values()
    fits = [e for e in every if all(w in f"{e.name} {e.kind} {e.about}".lower() for w in wanted)]
    return sorted(fits, key=lambda e: (e.name != "-".join(wanted), "-".join(wanted) not in e.name))


def pick(shell: Shell) -> None:
    rows = -(-len(library.entries()) // _COLUMNS)
    dialog = Dialog(
        shell, "Stamp a pattern", (_COLUMNS * _WIDE + 2 * MARGIN - 3, rows * _HIGH + 114)
    )
    search = Entry(dialog, (dialog.width - 300, 14, 280, TALL), lambda: "", blank="Search")
    size = shell.screen.px(84), shell.screen.px(50)

    def choose(slot: int) -> None:
        if found := _found(search.text)[slot : slot + 1]:
            dialog.close()
            shell.set_stamp(found[0].universe())

    def face(slot: int) -> Face | None:
        for entry in _found(search.text)[slot : slot + 1]:
            buttons[slot].tip = f"{entry.name}: {entry.about}"
            first = slot == 0 and bool(search.text)
            return Face(entry.name, lit=first, picture=_picture(entry.name, size))
        return None

    buttons = []
    for slot in range(len(library.entries())):
        rect = MARGIN + slot % _COLUMNS * _WIDE, 58 + slot // _COLUMNS * _HIGH, _WIDE - 3, _HIGH - 3
        buttons.append(Button(dialog, rect, partial(face, slot), partial(choose, slot)))
    dialog.answers(("Cancel", pygame.K_ESCAPE, dialog.close))
    dialog.keys |= dict.fromkeys(ENTER, partial(choose, 0))
    dialog.popup = True
    search.select()
