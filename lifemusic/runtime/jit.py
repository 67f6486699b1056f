"""Kernels: functions that numba compiles on first use, caches on disk and runs without the GIL.

Importing this module imports numba, so only modules of kernels do, and those are themselves
imported late. A kernel has one signature, so nothing is compiled again in the middle of a piece.
"""

import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event, registry

from lifemusic.runtime import compiling

Function = TypeVar("Function", bound=Callable[..., Any])

# Kernels allocate nothing, so they need no reference counts and raise no errors.
_OPTIONS = {"nogil": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}

# numba notices a change only in a kernel's own file. Kernels also hold code from the vector
# module, so its checksum goes into the name that they are cached under.
_SHARED_CODE = zlib.crc32((Path(__file__).parents[1] / "life" / "vectors.py").read_bytes())


class _Listener(event.Listener):  # type: ignore[misc]
    def on_start(self, compiled: Any) -> None:
        if compiled.data["dispatcher"].py_func.__module__.startswith("lifemusic"):
            compiling.started()

    def on_end(self, compiled: Any) -> None:
        pass


event.register("numba:compile", _Listener())
# numba makes this on first use, under two locks that two threads can take in opposite orders.
_CONTEXT = registry.cpu_target.target_context


def cached(compiler: Callable[..., Any], function: Callable[..., Any], **options: Any) -> Any:
    """Compile through the disk cache, or without it where no cache folder is writable."""
    function.__qualname__ += f"_{_SHARED_CODE:08x}"
    try:
        return compiler(cache=True, **options)(function)
    except RuntimeError:
        compiling.cacheable = False
        return compiler(**options)(function)


def kernel(function: Function) -> Function:
    """Make a kernel that Python calls."""
    return cast(Function, cached(numba.njit, function, **_OPTIONS))


def sound_kernel(function: Function) -> Function:
    """Make a kernel that may reorder its floating-point sums, so that they vectorise."""
    return cast(Function, cached(numba.njit, function, fastmath=True, **_OPTIONS))


def inlined(function: Function) -> Function:
    """Make a helper that is folded into the kernels that call it."""
    compiler = numba.njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)
    return cast(Function, compiler(function))
