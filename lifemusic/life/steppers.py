"""Compiles an isotropic rule to machine code of its own, which the kernels call by its address.

The code lives for as long as a `Rule` that has used it, and a few recent rules are kept besides.
Nothing of it is written to disk. Any thread may ask for it.
"""

import threading
from functools import lru_cache
from typing import Any
from weakref import WeakValueDictionary

import numpy as np
from llvmlite import binding

from lifemusic.life import circuit, stepper_source, vectors
from lifemusic.runtime import jit

_KEPT_RULES = 32


class Steppers:
    """The machine code of one rule. `code` is the number that `vectors.py` calls it by."""

    def __init__(self, births: int, survivals: int) -> None:
        triple, processor, features = jit.CONTEXT.codegen().magic_tuple()
        source = stepper_source.source(circuit.of_rule(births, survivals), vectors.lane_count())
        target = binding.Target.from_triple(triple)

        def machine() -> Any:
            return target.create_target_machine(processor, features, jit=True)

        # An engine keeps all that it has compiled with, so it is given only the finished code.
        with (
            binding.create_context() as scratch,
            machine() as compiler,
            binding.parse_assembly(source, scratch) as module,
        ):
            module.triple, module.data_layout = triple, str(compiler.target_data)
            compiled = compiler.emit_object(module)
        self._engine = binding.create_mcjit_compiler(binding.parse_assembly(""), machine())
        self._engine.add_object_file(binding.ObjectFileRef.from_data(compiled))
        self._engine.finalize_object()
        addresses = map(self._engine.get_function_address, stepper_source.FUNCTIONS)
        self._table = np.array(list(addresses), np.uint64)
        self.code = -self._table.ctypes.data


_lock = threading.Lock()
_in_use: WeakValueDictionary[tuple[int, int], Steppers] = WeakValueDictionary()


@lru_cache(_KEPT_RULES)
def of_rule(births: int, survivals: int) -> Steppers:
    """Return a rule's machine code. Threads that ask at once get the same object."""
    with _lock:
        steppers = _in_use.get((births, survivals)) or Steppers(births, survivals)
        _in_use[births, survivals] = steppers
        return steppers
