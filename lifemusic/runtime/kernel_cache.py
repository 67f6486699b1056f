"""numba's disk cache, with a checksum on each file.

numba trusts its files, so a damaged one raises, or is run as machine code. Here it counts as
missing, and the kernel is compiled again.
"""

import io
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numba  # noqa: F401  `jit.py` says why this comes first.
from numba.core import caching

from lifemusic.runtime import compiling


def _checksum(data: bytes) -> bytes:
    return (zlib.crc32(data) + 1).to_bytes(8)  # Never all zeros, as a file lost in a crash is.


def _is_whole(path: str) -> bool:
    try:
        data = Path(path).read_bytes()
    except OSError:
        return False
    return data[-8:] == _checksum(data[:-8])


class _CheckedFiles(caching.IndexDataCacheFile):  # type: ignore[misc]
    """Cache files that end in a checksum, after the pickle, where numba does not read."""

    def _load_index(self) -> Any:
        return super()._load_index() if _is_whole(self._index_path) else {}

    def _load_data(self, name: str) -> Any:
        return super()._load_data(name) if _is_whole(self._data_path(name)) else None

    @contextmanager
    def _open_for_write(self, path: str) -> Iterator[io.BytesIO]:
        yield (buffer := io.BytesIO())
        with super()._open_for_write(path) as file:
            file.write(buffer.getvalue() + _checksum(buffer.getvalue()))


class KernelCache(caching.FunctionCache):  # type: ignore[misc]
    """The disk cache of one kernel. Making it raises RuntimeError if no folder is writable."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        stamp = self._impl.locator.get_source_stamp()
        self._cache_file = _CheckedFiles(self.cache_path, self._impl.filename_base, stamp)

    def is_filled(self) -> bool:
        return bool(self._cache_file._load_index())

    def save_overload(self, signature: Any, compiled: Any) -> None:
        try:
            super().save_overload(signature, compiled)
        except OSError:
            compiling.cacheable = False
