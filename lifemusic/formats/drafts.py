"""Drafts: files written in a hidden folder, and moved into place once they are complete."""

import os
import secrets
import shutil
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

_PREFIX = ".lifemusic-"
_ABANDONED_S = 7 * 24 * 3600


def _hidden_name() -> str:
    return _PREFIX + secrets.token_hex(6)


@contextmanager
def temporary_folder(parent: Path) -> Iterator[Path]:
    """Make a hidden folder for drafts, and remove any that a killed program left a week ago."""
    parent.mkdir(parents=True, exist_ok=True)
    for other in parent.glob(_PREFIX + 12 * "[0-9a-f]"):
        with suppress(OSError):
            if time.time() - other.stat().st_mtime > _ABANDONED_S:
                shutil.rmtree(other)
    # Not tempfile's: on Windows that hangs where it may not write, and makes the files private.
    folder = parent / _hidden_name()
    try:
        folder.mkdir()
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def move_all(folder: Path, targets: Sequence[Path]) -> None:
    """Move the drafts in `folder` to the targets of the same names, or on any error move none."""
    backup = folder.with_name(_hidden_name())  # Not inside: it must outlive a failed rollback.
    backup.mkdir()
    try:
        for target in targets:
            with suppress(FileNotFoundError):
                shutil.copymode(target, folder / target.name)
                target.replace(backup / target.name)
            (folder / target.name).replace(target)
    except BaseException:
        for target in targets:
            if os.path.lexists(backup / target.name):
                (backup / target.name).replace(target)
            elif not (folder / target.name).exists():
                target.unlink()
        backup.rmdir()
        raise
    shutil.rmtree(backup, ignore_errors=True)
