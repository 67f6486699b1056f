"""The dialog that exports generations, or the song."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

from lifemusic.formats.exports.export import Export
from lifemusic.formats.exports.table import LISTING
from lifemusic.graphics import palette
from lifemusic.values import parse_whole
from lifemusic.window.dialog import MARGIN, TALL, Dialog
from lifemusic.window.file_dialogs import unless_it_exists
from lifemusic.window.shell import Shell
from lifemusic.window.widgets import Button, Entry, Face, Readout


def export(shell: Shell) -> None:
    (_song if shell.studio.document.song.form else _generations)(shell)


def _song(shell: Shell) -> None:
    studio, dialog = shell.studio, Dialog(shell, "Export the song", (560, 274))

    def length() -> str:
        outline = studio.song.outline
        return f"{outline.minutes} minutes: {len(outline.cards)} sections, {outline.bars} bars"

    def generations() -> None:
        dialog.close()
        _generations(shell)

    def job(target: str) -> Export:
        return Export.of_song(target, studio.document.song, 0, studio.document.origin.source)

    dialog.label("Length", (MARGIN, 56, 110, TALL))
    Readout(dialog, (134, 56, 250, TALL), length, "", palette.TEXT)
    Button(dialog, (390, 56, 150, TALL), Face("Generations instead…"), generations)
    _destination(dialog, "section", lambda: "", job).select()


def _generations(shell: Shell) -> None:
    dialog, document = Dialog(shell, "Export", (560, 274)), shell.studio.document
    now = document.world.generation
    dialog.label("From generation", (MARGIN, 56, 110, TALL))
    dialog.label("How many", (346, 56, 70, TALL))
    first = Entry(dialog, (134, 56, 196, TALL), lambda: str(now))
    count = Entry(dialog, (424, 56, 116, TALL), lambda: "1")

    def ending() -> str:
        single = count.text.strip() == "1" and first.text.isdigit()
        return f"-gen-{first.text:0>4}" if single else ""

    def job(target: str) -> Export:
        many = max(parse_whole(count.text), 0)
        return Export.to(target, parse_whole(first.text), many, document.origin.source)

    _destination(dialog, "generation", ending, job)
    count.select()


def _destination(
    dialog: Dialog, unit: str, ending: Callable[[], str], job: Callable[[str], Export]
) -> Entry:
    """Add the choice of one file or a folder, the path, and the answers."""
    shell, each = dialog.shell, False
    folder, name = shell.studio.files.folder, shell.studio.document.origin.name

    def set_each(value: bool) -> None:
        nonlocal each
        each = value

    def start() -> None:
        target = str(folder / os.path.expanduser(path.text.strip()))
        target += "/" if each else "" if Path(target).suffix else ".mid"
        chosen = job(target)
        unless_it_exists(shell, chosen.paths(), partial(shell.perform, "export", chosen))

    dialog.label("As", (MARGIN, 96, 110, TALL))
    dialog.label("To", (MARGIN, 136, 110, TALL))
    one, many = (
        lambda: Face("One file", lit=not each),
        lambda: Face(f"A .mid for each {unit}", lit=each),
    )
    Button(dialog, (134, 96, 201, TALL), one, partial(set_each, False))
    Button(dialog, (339, 96, 201, TALL), many, partial(set_each, True))
    path = Entry(
        dialog,
        (134, 136, 406, TALL),
        lambda: str(folder / (name if each else f"{name}{ending()}.mid")),
    )
    dialog.label(f"One file may be {LISTING}", (134, 170, 406, 44))
    dialog.or_cancel("Export", start)
    return path
