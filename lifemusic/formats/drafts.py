"""The hidden folder in which files are written before they are put in place.

Its owner holds a lock inside it, so a folder whose lock is free was left by a killed program. While
several files are being put in place, the folder keeps the old ones and a journal, which is enough
for the owner or a later program to undo the work.
"""

import json
import os
import re
import secrets
import shutil
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

_NAME = re.compile(r"\.lifemusic-[0-9a-f]{12}")
_ABANDONED_S = 24 * 3600  # For what has no lock to go by.


class Drafts:
    """Files are written in `new`, under the names that they will have beside `folder`."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.lock = folder, folder / "lock"
        self.new, self._old, self._journal = folder / "new", folder / "old", folder / "journal"

    def begin(self, names: Iterable[str]) -> None:
        """Until `commit`, whatever `place` does to these files can be undone."""
        self._old.mkdir()
        pending = self.folder / "pending"
        pending.write_text(json.dumps({name: _stamp(self.new / name) for name in names}))
        pending.replace(self._journal)

    def place(self, name: str) -> None:
        target = self.folder.parent / name
        with suppress(FileNotFoundError):
            shutil.copymode(target, self.new / name)
        with suppress(FileNotFoundError):
            target.replace(self._old / name)
        (self.new / name).replace(target)

    def commit(self) -> None:
        self._journal.unlink()

    def undo(self) -> None:
        """Put the old files back, but not over later changes. It may be broken off and rerun."""
        if not self._journal.exists():
            return
        stamps = json.loads(self._journal.read_text())
        for name in filter(lambda name: name == Path(name).name, stamps):
            new, old, target = self.new / name, self._old / name, self.folder.parent / name
            if not new.exists() and target.exists() and _stamp(target) == stamps[name]:
                target.replace(new)
            if os.path.lexists(old) and not os.path.lexists(target):
                old.replace(target)
        self._journal.unlink()


def _stamp(path: Path) -> list[int]:
    status = path.stat()
    return [status.st_size, status.st_mtime_ns]


def _lock(file: BinaryIO) -> None:
    """Hold a file until it is closed or the program ends. Raises OSError if another holds it."""
    if sys.platform == "win32":
        import msvcrt

        msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
    else:
        import fcntl

        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)


@contextmanager
def within(parent: Path) -> Iterator[Drafts]:
    """Lend a hidden folder. On the way out, what was placed but not committed is undone."""
    parent.mkdir(parents=True, exist_ok=True)
    _clear_up(parent)
    # Not tempfile's: on Windows that hangs where it may not write, and makes the files private.
    drafts, lock = Drafts(parent / f".lifemusic-{secrets.token_hex(6)}"), None
    try:
        drafts.folder.mkdir()
        lock = drafts.lock.open("xb")
        with suppress(OSError):  # On a disk with no locks, nobody can find this one free either.
            _lock(lock)
        drafts.new.mkdir()
        yield drafts
    finally:
        _remove(drafts, lock)


def _remove(drafts: Drafts, lock: BinaryIO | None) -> None:
    """Ctrl-C waits for this. If the old files cannot be put back, the folder stays with them."""
    interrupt = None
    while True:
        try:
            try:
                drafts.undo()
            except OSError:
                if lock:
                    lock.close()
                raise
            if lock:
                lock.close()  # Windows cannot remove an open file.
            shutil.rmtree(drafts.folder, ignore_errors=True)
            break
        except (KeyboardInterrupt, SystemExit) as error:
            interrupt = error
    if interrupt:
        raise interrupt


def _clear_up(parent: Path) -> None:
    """Remove what this user's killed programs left in a folder."""
    try:
        found = [parent / name for name in os.listdir(parent) if _NAME.fullmatch(name)]
    except OSError:
        return
    for path in found:
        with suppress(OSError, ValueError):
            status, drafts = path.lstat(), Drafts(path)
            if path.is_symlink() or (sys.platform != "win32" and status.st_uid != os.geteuid()):
                continue
            if drafts.new.exists() and drafts.lock.exists():  # `new` is made under the lock.
                with drafts.lock.open("r+b") as lock:
                    _lock(lock)
                    _remove(drafts, lock)
            elif time.time() - status.st_mtime > _ABANDONED_S:
                (shutil.rmtree if path.is_dir() else os.unlink)(path)
