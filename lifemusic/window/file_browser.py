"""A dialog for choosing a file."""

import os
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

import pygame
import pygame_gui
from pygame_gui.elements import UISelectionList

from lifemusic.errors import InputError
from lifemusic.graphics.text import renderable
from lifemusic.window.dialog import MARGIN, TALL, Dialog
from lifemusic.window.shell import Shell
from lifemusic.window.widgets import Entry

_MOST_LISTED = 2000


def _listing(folder: Path, suffixes: tuple[str, ...]) -> list[str]:
    folders, names = [], []
    with suppress(OSError):
        for each in os.scandir(folder):
            if each.name.startswith(".") or renderable(each.name) != each.name:
                continue
            if each.is_dir():
                folders.append(each.name + "/")
            elif each.name.lower().endswith(suffixes):
                names.append(each.name)
    return ["../", *sorted(folders, key=str.lower), *sorted(names, key=str.lower)][:_MOST_LISTED]


def browse(
    shell: Shell,
    title: str,
    verb: str,
    name: str,
    then: Callable[[Path], object],
    suffixes: tuple[str, ...],
    hint: str = "",
) -> None:
    """Let the user pick or type a file's name, starting in the folder that was last used."""
    dialog = Dialog(shell, title, (560, 470))
    files = UISelectionList(shell.screen.rect((MARGIN, 72, 520, 268)), [], dialog.manager)
    entry = Entry(dialog, (MARGIN, 350, 520, TALL), lambda: name)
    dialog.label(hint, (MARGIN, 384, 520, 24))

    def enter(folder: Path) -> None:
        shell.studio.files.folder = Path(os.path.abspath(folder))
        dialog.label(str(shell.studio.files.folder)[-75:], (MARGIN, 46, 520, 20))
        files.set_item_list(list(_listing(shell.studio.files.folder, suffixes)))

    def accept() -> None:
        path = shell.studio.files.folder / os.path.expanduser(entry.text.strip())
        if not entry.text.strip():
            raise InputError("no file is named; pick one, or type its name")
        if os.path.isdir(path):
            enter(path)
            entry.element.set_text(name)
            entry.select()
            raise InputError("that is a folder; now pick a file in it")
        then(path)

    def on_event(event: pygame.Event) -> None:
        if event.type == pygame_gui.UI_SELECTION_LIST_NEW_SELECTION and event.ui_element is files:
            if event.text.endswith("/"):
                enter(shell.studio.files.folder / event.text)
            else:
                entry.element.set_text(event.text)
        elif event.type == pygame_gui.UI_SELECTION_LIST_DOUBLE_CLICKED_SELECTION:
            dialog.keys[pygame.K_RETURN]()

    def go(way: int) -> None:
        """Put the next name of the list, or the one before, into the field."""
        names = [item["text"] for item in files.item_list]
        here = names.index(entry.text) if entry.text in names else min(-way, 0)
        entry.element.set_text(names[(here + way) % len(names)])
        entry.select()

    enter(shell.studio.files.folder)
    entry.select()
    dialog.keys |= {pygame.K_UP: partial(go, -1), pygame.K_DOWN: partial(go, 1)}
    dialog.on_event = on_event
    dialog.or_cancel(verb, accept)
