"""The dialog that exports generations, or the song."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

from lifemusic.formats.exports.export import Export
from lifemusic.formats.exports.format import Format
from lifemusic.formats.exports.table import BY_SUFFIX, FORMATS
from lifemusic.formats.exports.video import SIZES
from lifemusic.graphics import palette
from lifemusic.values import parse_whole
from lifemusic.window.dialog import MARGIN, TALL, Dialog
from lifemusic.window.dialogs import menu
from lifemusic.window.file_dialogs import confirm_replace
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


def _label(kind: Format | None) -> str:
    return f"{kind.suffixes[0]}  {kind.about}" if kind else "choose…"


def _destination(
    dialog: Dialog, unit: str, ending: Callable[[], str], job: Callable[[str], Export]
) -> Entry:
    """Add the choice of one file or a folder, the path, and the answers."""
    shell, each, shape = dialog.shell, False, "wide"
    folder, name = shell.studio.files.folder, shell.studio.document.origin.name

    def set_each(value: bool) -> None:
        nonlocal each
        each = value

    def kind() -> Format | None:
        return None if each else BY_SUFFIX.get(Path(path.text.strip()).suffix.lower())

    def has_size() -> bool:
        return bool((chosen := kind()) and chosen.has_size)

    def set_kind(chosen: Format) -> None:
        text = path.text.strip()
        path.element.set_text(
            (text[: -len(Path(text).suffix)] if kind() else text) + chosen.suffixes[0]
        )

    def set_shape(value: str) -> None:
        nonlocal shape
        shape = value

    def ask_kind() -> None:
        menu(shell, [(_label(each), partial(set_kind, each)) for each in FORMATS], _label(kind()))

    def ask_shape() -> None:
        menu(shell, [(name, partial(set_shape, name)) for name in SIZES], shape)

    def start() -> None:
        target = str(folder / os.path.expanduser(path.text.strip()))
        target += "/" if each else "" if Path(target).suffix else ".mid"
        chosen = job(target)
        chosen = chosen.sized(SIZES[shape] if has_size() and shape != "wide" else None)
        confirm_replace(shell, chosen.paths(), partial(shell.perform, "export", chosen))

    dialog.label("As", (MARGIN, 96, 110, TALL))
    dialog.label("To", (MARGIN, 136, 110, TALL))
    one, many = "One file", f"A .mid for each {unit}"
    Button(dialog, (134, 96, 201, TALL), lambda: Face(one, lit=not each), partial(set_each, False))
    Button(dialog, (339, 96, 201, TALL), lambda: Face(many, lit=each), partial(set_each, True))
    path = Entry(
        dialog,
        (134, 136, 406, TALL),
        lambda: str(folder / (name if each else f"{name}{ending()}.mid")),
    )
    dialog.label("Format", (MARGIN, 176, 110, TALL))
    kinds, shapes = (
        lambda: Face(_label(FORMATS[0] if each else kind()), enabled=not each, menu=True),
        lambda: Face(shape, menu=True) if has_size() else None,
    )
    Button(dialog, (134, 176, 286, TALL), kinds, ask_kind, "The kind of file")
    Button(dialog, (424, 176, 116, TALL), shapes, ask_shape, "The shape of the picture")
    dialog.or_cancel("Export", start)
    return path
