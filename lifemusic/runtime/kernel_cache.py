"""The disk cache of kernels: numba's own, with a checksum on each file.

This rests on private names of numba's. Where a release has changed one, the kernel is compiled
without the cache, as it is where no folder is writable.
"""

import io
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import numba

from lifemusic.runtime import compiling

_NUMBA_CHANGED = ImportError, AttributeError, TypeError


@contextmanager
def _or_no_cache() -> Iterator[None]:
    try:
        yield
    except (OSError, RuntimeError):  # numba raises the second if no folder is writable.
        compiling.uncached = "set NUMBA_CACHE_DIR to a writable folder"
    except _NUMBA_CHANGED:
        compiling.uncached = f"numba {numba.__version__} cannot keep the result; try an older numba"


def _checksum(data: bytes) -> bytes:
    return (zlib.crc32(data) + 1).to_bytes(8)  # Never all zeros, as a file lost in a crash is.


def _is_whole(path: str) -> bool:
    try:
        data = Path(path).read_bytes()
    except OSError:
        return False
    return data[-8:] == _checksum(data[:-8])


@cache
def _cache_class() -> Any:
    from numba.core.caching import FunctionCache, IndexDataCacheFile

    class CheckedFiles(IndexDataCacheFile):  # type: ignore[misc]
        """Cache files that end in a checksum, after the pickle, where numba does not read.

        numba would run a damaged file as machine code. Here it counts as missing.
        """

        def _load_index(self) -> Any:
            return super()._load_index() if _is_whole(self._index_path) else {}

        def _load_data(self, name: str) -> Any:
            return super()._load_data(name) if _is_whole(self._data_path(name)) else None

        @contextmanager
        def _open_for_write(self, path: str) -> Iterator[io.BytesIO]:
            yield (buffer := io.BytesIO())
            with super()._open_for_write(path) as file:
                file.write(buffer.getvalue() + _checksum(buffer.getvalue()))

    class KernelCache(FunctionCache):  # type: ignore[misc]
        def __init__(self, function: Callable[..., Any]) -> None:
            super().__init__(function)
            stamp = self._impl.locator.get_source_stamp()
            self._cache_file = CheckedFiles(self.cache_path, self._impl.filename_base, stamp)

        def load_overload(self, *arguments: Any) -> Any:
            with _or_no_cache():
                return super().load_overload(*arguments)

        def save_overload(self, *arguments: Any) -> None:
            with _or_no_cache():
                super().save_overload(*arguments)

    return KernelCache


def cached(compiled: Any, function: Callable[..., Any]) -> Any:
    """Give the cache to what numba has made of a function, and not yet compiled."""
    with _or_no_cache():
        ours = _cache_class()(function)
        del compiled._cache  # This fails if numba keeps it elsewhere, where setting it would not.
        compiled._cache = ours
    return compiled


def c_function(signature: Any, function: Callable[..., Any]) -> Any:
    """Return what `numba.cfunc` does, through the cache."""
    with _or_no_cache():
        from numba.core.ccallback import CFunc

        compiled = CFunc(function, (signature.args, signature.return_type), {}, {})
        cached(compiled, function).compile()
        return compiled
    return numba.cfunc(signature)(function)


def is_cached(compiled: Any) -> bool:
    """Return whether a kernel is in the cache, without loading it."""
    with _or_no_cache():
        return bool(compiled._cache._cache_file._load_index())
    return False
