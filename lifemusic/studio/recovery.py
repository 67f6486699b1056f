"""A copy of unsaved work, to be offered after a crash.

Each window holds a lock beside its own copy. A copy whose lock is free was left behind.
"""

import math
import os
import secrets
from contextlib import suppress
from pathlib import Path

import platformdirs
from filelock import FileLock

from lifemusic.errors import LifeMusicError
from lifemusic.formats import files, piece_file
from lifemusic.piece.piece import Piece
from lifemusic.studio.studio import Studio

_EVERY_S = 2.0


class Recovery:
    """One window's recovery file, which is rewritten at most every two seconds."""

    def __init__(self, studio: Studio) -> None:
        self._studio = studio
        self._folder = platformdirs.user_state_path("lifemusic", appauthor=False)
        self._path = self._folder / f"recovery-{secrets.token_hex(6)}.toml"
        self._lock = FileLock(self._path.with_suffix(".lock"), thread_local=False)
        self._kept: Piece | None = None
        self._kept_s = -math.inf

    def left_behind(self) -> Path | None:
        """Return the newest copy that no running window owns."""
        with suppress(OSError):
            for path in sorted(self._folder.glob("recovery-*.toml"), key=os.path.getmtime)[::-1]:
                with suppress(TimeoutError), FileLock(path.with_suffix(".lock"), timeout=0):
                    return path
        return None

    def adopt(self, path: Path) -> None:
        """Replace a recovered copy by this window's own, which is written first."""
        piece = self._studio.document.song
        self._studio.workers.recovery.submit(
            lambda _: self._keep(piece), lambda kept: self.discard(path) if kept else None
        )

    @staticmethod
    def discard(path: Path) -> None:
        for each in (path, path.with_suffix(".lock")):
            with suppress(OSError):
                each.unlink()

    @property
    def _unsaved(self) -> Piece | None:
        return self._studio.document.song if self._studio.document.unsaved else None

    def update(self) -> None:
        piece = self._unsaved
        if piece is not self._kept and self._studio.now() > self._kept_s + _EVERY_S:
            self._kept, self._kept_s = piece, self._studio.now()
            self._studio.workers.recovery.submit(lambda _: self._keep(piece), lambda _: None)

    def _keep(self, piece: Piece | None) -> bool:
        """Write the recovery file, or delete it for None. Return whether that succeeded."""
        try:
            if piece is None:
                self._path.unlink(missing_ok=True)
                return True
            self._folder.mkdir(parents=True, exist_ok=True)
            if not self._lock.is_locked:
                self._lock.acquire()
            files.write_bytes(self._path, piece_file.write(piece))
        except (OSError, LifeMusicError) as error:
            self._studio.notices.say(
                f"no recovery copy is kept, so save often: {error}", error=True
            )
            return False
        return True

    def close(self, keep: bool) -> None:
        """Delete the recovery file, or with `keep` update it. Close the Studio first."""
        unsaved = self._unsaved if keep else None
        if unsaved:
            self._keep(unsaved)
        self._lock.release(force=True)
        if not unsaved:
            self.discard(self._path)
