"""numba intrinsics for kernels that C code calls: pointers, calls by address and the clock."""

import sys
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

_WORD = ir.IntType(64)


@intrinsic
def pointer(_: Any, address: Any) -> Any:
    """Return an address as `numba.carray` takes it."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.inttoptr(arguments[0], cgutils.voidptr_t)

    return types.voidptr(types.int64), generate


@intrinsic
def call(_: Any, address: Any, words: Any) -> Any:
    """Call a C function with a tuple of int64. It returns an int64."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        values = cgutils.unpack_tuple(builder, arguments[1])
        kind = ir.FunctionType(_WORD, [_WORD] * len(values))
        return builder.call(builder.inttoptr(arguments[0], kind.as_pointer()), values)

    return types.int64(types.int64, types.UniTuple(types.int64, len(words))), generate


@intrinsic
def perf_counter_ns(_: Any) -> Any:
    """Return `time.perf_counter_ns()`, by the function of Python's that needs no GIL."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def called(name: str, result: Any, *values: Any) -> Any:
            kind = ir.FunctionType(result, [value.type for value in values])
            return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), values)

        if sys.version_info < (3, 13):
            return called("_PyTime_GetPerfCounter", _WORD)
        time_ns = cgutils.alloca_once(builder, _WORD)
        called("PyTime_PerfCounterRaw", ir.IntType(32), time_ns)
        return builder.load(time_ns)

    return types.int64(), generate
