"""Opening, saving and exporting, and the questions that keep work from being lost."""

import os
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

import pygame

from lifemusic.formats.patterns import library, pattern_file
from lifemusic.formats.piece_file import SUFFIX as PIECE
from lifemusic.studio.recovery import Recovery
from lifemusic.window.dialog import Answer, Dialog
from lifemusic.window.dialogs import question
from lifemusic.window.file_browser import browse
from lifemusic.window.shell import Shell

_SAVED = (PIECE, *pattern_file.WRITERS, ".gz")
_OPENED = (*_SAVED, ".lif", ".life", ".mid", ".midi")


def open_file(shell: Shell) -> None:
    def chosen(path: Path) -> None:
        shell.open(path.name if library.find(path.name) and not os.path.exists(path) else path)

    hint = "A piece, a pattern file, a .mid tune, or a name from the library"
    browse(shell, "Open", "Open", "", chosen, _OPENED, hint)


def confirm_replace(shell: Shell, paths: Iterable[Path], write: Callable[[], object]) -> None:
    """Write, or ask first if a file exists. Cancel goes back to the dialog that named it."""
    existing = [path for path in paths if os.path.exists(path)]
    if not existing:
        write()
        return
    more = f" and {len(existing) - 1:,} more files exist" if existing[1:] else " exists"
    go_back = partial(shell.dialogs.append, shell.dialogs[-1])
    dialog = question(shell, "Replace?", f"{existing[0]}{more} already.")
    dialog.answers(("Replace", None, write), ("Cancel", pygame.K_ESCAPE, go_back))


def save(shell: Shell, then: Callable[[], object] = lambda: None) -> None:
    origin = shell.studio.document.origin

    def chosen(path: Path) -> None:
        path = path if path.suffix else path.with_suffix(PIECE)
        if path.suffix.lower() != PIECE:
            pattern_file.writer(path)
        own = origin.piece_path and os.path.abspath(origin.piece_path) == os.path.abspath(path)
        confirm_replace(shell, [] if own else [path], partial(shell.perform, "save", path, then))

    if origin.piece_path:
        shell.studio.files.folder = origin.piece_path.parent
    name = origin.piece_path.name if origin.piece_path else origin.name + PIECE
    hint = ".toml keeps the whole piece; .rle, .cells or .mc keeps this generation's cells"
    browse(shell, "Save", "Save", name, chosen, _SAVED, hint)


def confirm_discard(shell: Shell, proceed: Callable[[], object]) -> None:
    _ask_to_save(shell, "Save before opening another?", proceed, proceed)


def _ask_to_save(
    shell: Shell, title: str, once_saved: Callable[[], object], discard: Callable[[], object]
) -> None:
    saves: list[Answer] = [("Save", None, partial(save, shell, once_saved))]
    if shell.studio.performance.neutral:
        dialog = question(shell, title, "There are changes that have not been saved.")
    else:
        text = "The tempo, the mutes and the faders that you set are not part of the song yet."
        dialog = question(shell, title, text, 680)

        def keep() -> None:
            shell.perform("keep_mix")
            save(shell, once_saved)

        saves = [("Keep them and save", None, keep), ("Save without", pygame.K_w, saves[0][2])]
    dialog.answers(
        *saves, ("Don't save", pygame.K_d, discard), ("Cancel", pygame.K_ESCAPE, dialog.close)
    )


def ask_to_quit(shell: Shell, drop_export: bool = False, drop_mix: bool = False) -> None:
    studio, titles = shell.studio, ("Quit before the export is done?", "Save before quitting?")
    again = partial(ask_to_quit, shell, drop_export)
    if any(isinstance(each, Dialog) and each.title in titles for each in shell.dialogs):
        return
    if studio.workers.exports.jobs and not drop_export:
        dialog = question(
            shell, titles[0], "An export is still running. No part of it would be kept."
        )

        def drop() -> None:
            dialog.close()
            ask_to_quit(shell, drop_export=True)

        dialog.answers(
            ("Finish it first", None, partial(studio.files.after_exports, again)),
            ("Drop it", pygame.K_d, drop),
            ("Cancel", pygame.K_ESCAPE, dialog.close),
        )
    elif studio.document.unsaved or studio.inbox.busy or (studio.files.has_mix and not drop_mix):
        _ask_to_save(shell, titles[1], partial(again, drop_mix=True), shell.quit)
    else:
        shell.quit()


def offer_recovery(shell: Shell, recovery: Recovery, path: Path) -> None:
    def recovered() -> None:
        origin = shell.studio.document.origin
        origin.name, origin.source, origin.piece_path = "recovered", None, None
        shell.studio.document.mark_saved(None)
        recovery.adopt(path)
        shell.studio.notices.say("Recovered your work; save it with Ctrl+S")

    text = (
        "lifemusic ended last time with changes that had not been saved. A copy of them was kept."
    )
    dialog = question(shell, "Recover your work?", text)
    dialog.answers(
        ("Recover", None, partial(shell.perform, "open", path, recovered)),
        ("Discard", pygame.K_d, partial(recovery.discard, path)),
        ("Later", pygame.K_ESCAPE, dialog.close),
    )
