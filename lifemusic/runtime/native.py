"""Intrinsics: functions for kernels that are written as LLVM instructions.

Most here serve kernels that C code calls, or that share memory with another thread. All that one
thread wrote before its `store_release` is there for another whose `load_acquire` sees that value.
x86 keeps this order anyway, and ARM only when told to.
"""

import sys
from collections.abc import Callable
from functools import wraps
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils

I32, I64 = ir.IntType(32), ir.IntType(64)


def intrinsic(result: Any = types.void) -> Callable[[Callable[..., Any]], Any]:
    """Make an intrinsic of a function that takes an LLVM builder and then the arguments.

    An array arrives as a pointer to its data, a tuple as a list of int64, and all else as an int64.
    """

    def decorate(emit: Callable[..., Any]) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            def unpacked(kind: Any, value: Any) -> Any:
                if isinstance(kind, types.Array):
                    return context.make_array(kind)(context, builder, value).data
                return value if kind == types.int64 else cgutils.unpack_tuple(builder, value)

            return emit(builder, *map(unpacked, signature.args, arguments))

        @wraps(emit)
        def typed(_: Any, *kinds: Any) -> Any:
            return result(*map(_as_words, kinds)), generate

        return extending.intrinsic(typed)

    return decorate


def _as_words(kind: Any) -> Any:
    if isinstance(kind, types.BaseTuple):
        return types.UniTuple(types.int64, len(kind))
    return kind if isinstance(kind, types.Array) else types.int64


def call_named(builder: Any, name: str, result: Any, *values: Any) -> Any:
    """Emit a call to a function of C's or of LLVM's."""
    kind = ir.FunctionType(result, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), values)


def call_at(builder: Any, address: Any, result: Any, *values: Any) -> Any:
    """Emit a call to the function at an address."""
    kind = ir.FunctionType(result, [value.type for value in values])
    return builder.call(builder.inttoptr(address, kind.as_pointer()), values)


@intrinsic(types.voidptr)
def pointer(builder: Any, address: Any) -> Any:
    """Return an address as `numba.carray` takes it."""
    return builder.inttoptr(address, cgutils.voidptr_t)


@intrinsic(types.int64)
def trailing_zeros(builder: Any, word: Any) -> Any:
    return builder.cttz(word, cgutils.false_bit)


@intrinsic(types.int64)
def call(builder: Any, address: Any, words: Any) -> Any:
    """Call a C function with a tuple of int64. It returns an int64."""
    return call_at(builder, address, I64, *words)


@intrinsic(types.int64)
def perf_counter_ns(builder: Any) -> Any:
    """Return `time.perf_counter_ns()`, by the function of Python's that needs no GIL."""
    if sys.version_info < (3, 13):
        return call_named(builder, "_PyTime_GetPerfCounter", I64)
    time_ns = cgutils.alloca_once(builder, I64)
    call_named(builder, "PyTime_PerfCounterRaw", I32, time_ns)
    return builder.load(time_ns)


@intrinsic(types.int64)
def load_acquire(builder: Any, words: Any, index: Any) -> Any:
    return builder.load_atomic(builder.gep(words, [index]), "acquire", 8)


@intrinsic()
def store_release(builder: Any, words: Any, index: Any, value: Any) -> None:
    builder.store_atomic(value, builder.gep(words, [index]), "release", 8)
