"""Kernels: functions that numba compiles on first use, caches on disk and runs without the GIL.

Importing this module imports numba, so only modules of kernels do, and those are themselves
imported late. A kernel has one signature, so nothing is compiled again in the middle of a piece.

Several threads may be the first to import numba. Python makes them wait for each other only if each
asks for `numba` itself before any of its modules.
"""

import io
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar, cast

import numba
from numba.core import caching, ccallback, event, registry
from numba.cpython.unsafe import numbers

from lifemusic.runtime import compiling

Function = TypeVar("Function", bound=Callable[..., Any])
trailing_zeros = numbers.trailing_zeros

# Kernels allocate nothing, so they need no reference counts and raise no errors.
_OPTIONS = {"nogil": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}

# numba notices a change only in a kernel's own file. Kernels also hold code from these modules,
# so their checksum goes into the name that they are cached under.
_SHARED_FILES = (
    "life/vectors.py",
    "life/tile_vectors.py",
    "life/leaf_vectors.py",
    "life/hash_tables.py",
    "runtime/native.py",
)
_SHARED_CODE = zlib.crc32(
    b"".join((Path(__file__).parents[1] / name).read_bytes() for name in _SHARED_FILES)
)


class _Listener(event.Listener):  # type: ignore[misc]
    def on_start(self, compiled: Any) -> None:
        if compiled.data["dispatcher"].py_func.__module__.startswith("lifemusic"):
            compiling.started()

    def on_end(self, compiled: Any) -> None:
        pass


event.register("numba:compile", _Listener())
# numba makes this on first use, under two locks that two threads can take in opposite orders.
CONTEXT = registry.cpu_target.target_context


def _checksum(data: bytes) -> bytes:
    return (zlib.crc32(data) + 1).to_bytes(8)  # Never all zeros, as a file lost in a crash is.


def _is_whole(path: str) -> bool:
    try:
        data = Path(path).read_bytes()
    except OSError:
        return False
    return data[-8:] == _checksum(data[:-8])


class _CheckedFiles(caching.IndexDataCacheFile):  # type: ignore[misc]
    """Cache files that end in a checksum, after the pickle, where numba does not read.

    numba trusts its files, and would run a damaged one as machine code. Here it counts as missing.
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


class _KernelCache(caching.FunctionCache):  # type: ignore[misc]
    """The disk cache of one kernel. Making it raises RuntimeError if no folder is writable."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        stamp = self._impl.locator.get_source_stamp()
        self._cache_file = _CheckedFiles(self.cache_path, self._impl.filename_base, stamp)

    def save_overload(self, signature: Any, compiled: Any) -> None:
        try:
            super().save_overload(signature, compiled)
        except OSError:
            compiling.cacheable = False


def _cached(compiled: Any, function: Callable[..., Any]) -> Any:
    """Compile through the disk cache, or without it where no cache folder is writable."""
    function.__qualname__ += f"_{_SHARED_CODE:08x}"
    try:
        compiled._cache = _KernelCache(function)
    except RuntimeError:
        compiling.cacheable = False
    return compiled


def kernel(function: Function, **options: Any) -> Function:
    """Make a kernel that Python calls."""
    return cast(Function, _cached(numba.njit(**_OPTIONS | options)(function), function))


def is_cached(compiled: Any) -> bool:
    """Return whether a kernel is in the disk cache, without loading it."""
    cache = compiled._cache
    return isinstance(cache, _KernelCache) and bool(cache._cache_file._load_index())


def sound_kernel(function: Function) -> Function:
    """Make a kernel that may reorder its floating-point sums, so that they vectorise.

    It skips numba's rewrites, which take a quarter of its compiling, and so cannot index a tuple.
    """
    return kernel(function, fastmath=True, no_rewrites=True)


def sound_inlined(function: Function) -> Function:
    """Make a part of a sound kernel."""
    return inlined(function, no_rewrites=True)


def filter_kernel(function: Function) -> Function:
    """Make a sound kernel whose sums keep their order, and so their tiny offsets."""
    return kernel(function, fastmath={"contract", "nnan", "nsz"}, no_rewrites=True)


def brief_kernel(function: Function) -> Function:
    """Make a kernel that keeps the GIL, for one so short that releasing it would cost more."""
    return kernel(function, nogil=False)


def callback(signature: Any, function: Callable[..., Any], *uses: ModuleType) -> Any:
    """Compile a function for C code to call, at the `address` of the result.

    `uses` are the other modules whose kernels it calls, so that a change to them is noticed.
    """
    for module in uses:
        function.__qualname__ += f"_{zlib.crc32(Path(str(module.__file__)).read_bytes()):08x}"
    compiled = ccallback.CFunc(function, (signature.args, signature.return_type), {}, {})
    _cached(compiled, function).compile()
    return compiled


def inlined(function: Function, **options: Any) -> Function:
    """Make a function that is inlined into the kernels that call it."""
    compiler = numba.njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS | options)
    return cast(Function, compiler(function))
