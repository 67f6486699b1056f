"""Opening, saving and exporting, and the questions that keep work from being lost."""

import os
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import pygame

from lifemusic.formats.export import PIECE, Export
from lifemusic.formats.patterns import library, pattern_file
from lifemusic.values import parse_whole
from lifemusic.window.dialog import MARGIN, TALL, Dialog
from lifemusic.window.dialogs import question
from lifemusic.window.file_browser import browse
from lifemusic.window.widgets import Button, Entry, Face

if TYPE_CHECKING:
    from lifemusic.window.app import App

_SAVED = (PIECE, ".rle", ".cells", ".mc", ".gz")
_OPENED = (*_SAVED, ".lif", ".life", ".txt", ".mid", ".midi")


def open_file(app: "App") -> None:
    def chosen(path: Path) -> None:
        app.open(path.name if library.find(path.name) and not os.path.exists(path) else path)

    hint = "A piece, a pattern file, a .mid tune, or a name from the library"
    browse(app, "Open", "Open", "", chosen, _OPENED, hint)


def _unless_it_exists(app: "App", paths: Iterable[Path], write: Callable[[], object]) -> None:
    existing = [path for path in paths if os.path.exists(path)]
    if not existing:
        write()
        return
    more = f" and {len(existing) - 1:,} more files exist" if existing[1:] else " exists"
    question(app, "Replace?", f"{existing[0]}{more} already.").or_cancel("Replace", write)


def save(app: "App", then: Callable[[], object] = lambda: None) -> None:
    origin = app.file_actions.origin

    def chosen(path: Path) -> None:
        path = path if path.suffix else path.with_suffix(PIECE)
        if path.suffix.lower() != PIECE:
            pattern_file.writer(path)
        own = origin.piece_path and os.path.abspath(origin.piece_path) == os.path.abspath(path)
        _unless_it_exists(app, [] if own else [path], partial(app.file_actions.save, path, then))

    if origin.piece_path:
        app.folder = origin.piece_path.parent
    name = origin.piece_path.name if origin.piece_path else origin.name + PIECE
    hint = ".toml keeps the whole piece; .rle, .cells or .mc keeps this generation's cells"
    browse(app, "Save", "Save", name, chosen, _SAVED, hint)


def export(app: "App") -> None:
    dialog, now = Dialog(app, "Export", (560, 274)), app.studio.world.generation
    each = False

    def counted() -> int:
        return max(parse_whole(count.text), 0)

    def suggested() -> str:
        single = count.text.strip() == "1" and first.text.isdigit()
        ending = "" if each else f"-gen-{first.text:0>4}.mid" if single else ".mid"
        return str(app.folder / f"{app.file_actions.origin.name}{ending}")

    def set_each(value: bool) -> None:
        nonlocal each
        each = value

    def start() -> None:
        target = str(app.folder / os.path.expanduser(path.text.strip()))
        target += "/" if each else "" if Path(target).suffix else ".mid"
        job = Export.to(target, parse_whole(first.text), counted(), app.file_actions.origin.source)
        _unless_it_exists(app, job.paths(), partial(app.file_actions.export, job))

    for text, x, y in (
        ("From generation", MARGIN, 56),
        ("How many", 346, 56),
        ("As", MARGIN, 96),
        ("To", MARGIN, 136),
    ):
        dialog.label(text, (x, y, 110, TALL))
    first = Entry(dialog, (134, 56, 196, TALL), lambda: str(now))
    count = Entry(dialog, (424, 56, 116, TALL), lambda: "1")
    Button(
        dialog,
        (134, 96, 201, TALL),
        lambda: Face("One file", lit=not each),
        partial(set_each, False),
    )
    Button(
        dialog,
        (339, 96, 201, TALL),
        lambda: Face("A .mid each, in a folder", lit=each),
        partial(set_each, True),
    )
    path = Entry(dialog, (134, 136, 406, TALL), suggested)
    dialog.label("One file may be .mid, .wav, or a piano roll as .png", (134, 170, 406, 24))
    count.select()
    dialog.or_cancel("Export", start)


def ask_to_quit(app: "App") -> Dialog:
    dialog = question(app, "Save before quitting?", "There are changes that have not been saved.")
    dialog.answers(
        ("Save", None, partial(save, app, app.ask_to_quit)),
        ("Don't save", pygame.K_d, app.quit),
        ("Cancel", pygame.K_ESCAPE, dialog.close),
    )
    return dialog


def offer_recovery(app: "App", path: Path) -> None:
    def recovered() -> None:
        origin = app.file_actions.origin
        origin.name, origin.source, origin.piece_path = "recovered", None, None
        app.studio.document.saved(None)
        app.recovery.adopt(path)
        app.studio.say("Recovered your work; save it with Ctrl+S")

    text = (
        "lifemusic ended last time with changes that had not been saved. A copy of them was kept."
    )
    dialog = question(app, "Recover your work?", text)
    dialog.answers(
        ("Recover", None, partial(app.file_actions.open, path, recovered)),
        ("Discard", pygame.K_d, partial(app.recovery.discard, path)),
        ("Later", pygame.K_ESCAPE, dialog.close),
    )
