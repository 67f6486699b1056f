"""Kernels: functions that numba compiles on first use, caches on disk and runs without the GIL.

Importing this module imports numba, so only modules of kernels do, and those are themselves
imported late. A kernel has one signature, so nothing is compiled again in the middle of a piece.

Several threads may be the first to import numba. Python makes them wait for each other only if each
asks for `numba` itself before any of its modules.
"""

import zlib
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar, cast

import numba
from numba.core import event, registry

from lifemusic.runtime import compiling, kernel_cache

Function = TypeVar("Function", bound=Callable[..., Any])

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


def kernel(function: Function, **options: Any) -> Function:
    """Make a kernel that Python calls."""
    function.__qualname__ += f"_{_SHARED_CODE:08x}"
    return cast(Function, kernel_cache.cached(numba.njit(**_OPTIONS | options)(function), function))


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
    function.__qualname__ += f"_{_SHARED_CODE:08x}"
    return kernel_cache.c_function(signature, function)


def inlined(function: Function, **options: Any) -> Function:
    """Make a function that is inlined into the kernels that call it."""
    compiler = numba.njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS | options)
    return cast(Function, compiler(function))
