"""The error log, and the one-line message for any error."""

import time
import traceback
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from lifemusic.errors import LifeMusicError

_LARGEST_LOG = 1 << 20


def explained(error: BaseException) -> str:
    """Return an error as one line, and log an unexpected one's traceback. It is thread-safe."""
    if isinstance(error, LifeMusicError):
        return str(error)
    import platformdirs

    folder = platformdirs.user_log_path("lifemusic", appauthor=False)
    path = _logged(folder, "".join(traceback.format_exception(error)))
    cause = " ".join(f"unexpected {type(error).__name__}: {error}".split())[:300]
    return f"{cause}; please report it" + (f" with the details in {path}" if path else "")


@lru_cache(1)  # A fault that recurs in every frame is logged once.
def _logged(folder: Path, details: str) -> Path | None:
    entry = f"{time.strftime('%Y-%m-%d %H:%M:%S')}\n{details}\n".encode(errors="backslashreplace")
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
        path = folder / "errors.log"
        is_full = path.exists() and path.stat().st_size > _LARGEST_LOG
        with path.open("wb" if is_full else "ab") as file:
            file.write(entry)
        return path
    return None
