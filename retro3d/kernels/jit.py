"""The decorators that turn Python functions into kernels. Every Numba flag is set here.

Kernels run without Numba's memory runtime. They can't allocate, so callers own all buffers, and
in return passing an array to a helper costs no reference counting. Division by zero gives
infinity, as in NumPy. There is no `fastmath`: it breaks NaN checks and repeatable runs.

With NUMBA_DISABLE_JIT=1 nothing is compiled, and a debugger can step through a kernel.
"""

from collections.abc import Callable
from contextlib import nullcontext
from functools import cache, partial
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core.registry import CPUDispatcher

from retro3d import kernels
from retro3d.kernels.cache import KernelCache
from retro3d.kernels.compiler.inline import Inline
from retro3d.kernels.compiler.lowering import define_helper
from retro3d.kernels.compiler.pipeline import KernelCompiler
from retro3d.kernels.signatures import Signature, accepts, signatures_of

Function = TypeVar("Function", bound=Callable[..., Any])

_FLAGS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
#: Convert to int64. In a kernel, `int` leaves an array item's narrow or unsigned type as it is.
signed = cast(Callable[[Any], int], np.int64)
#: Every kernel of the modules that have been imported so far.
KERNELS: list["Kernel"] = []


class Kernel(CPUDispatcher):
    """A function that is compiled only for the argument types that it declares."""

    def __init__(self, function: Callable[..., Any], declare: Callable[[], list[Signature]]):
        options = {"nopython": True, "nogil": True, "boundscheck": None, **_FLAGS}
        super().__init__(function, {}, options, KernelCompiler)
        self._cache, self.declared = KernelCache(function), cache(declare)
        KERNELS.append(self)

    def is_ready(self, signature: Signature) -> bool:
        """Return whether a signature is loaded or has a cache file, so that it needs no compile."""
        return signature in self.overloads or signature in self._cache

    def entry_point(self, signature: Signature) -> Callable[..., Any]:
        """Return the compiled code for a signature. It does not check the arrays that it gets."""
        if compiled := self.overloads.get(signature):  # `compile` would take a lock
            return compiled.entry_point
        with nullcontext() if self.is_ready(signature) else kernels.compile_hook():
            return self.compile(signature)

    def entry_for(self, *examples: Any) -> Callable[..., Any]:
        """Return the compiled code for arguments like these."""
        given, declared = tuple(map(numba.typeof, examples)), self.declared()
        for signature in declared:
            if len(signature) == len(given) and all(map(accepts, signature, given)):
                return self.entry_point(signature)
        raise TypeError(f"{self.__name__} takes {' or '.join(map(str, declared))}, not {given}")

    _compile_for_args = entry_for  # Numba calls this for types that it has not met


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It is cached, and releases the GIL while it runs."""
    if numba.config.DISABLE_JIT:  # compiled arithmetic overflows without a warning
        return np.errstate(all="ignore")(function)
    return cast(Function, Kernel(function, partial(signatures_of, function)))


def helper(function: Function) -> Function:
    """Compile a function that only kernels call. It is inlined into them."""
    vars(function)["_numba_type_"] = Inline(function, partial(define_helper, function))
    return function


def subroutine(function: Function) -> Function:
    """Compile a long helper as a real call, since inlining it many times would slow compiling."""
    vars(function)["is_subroutine"] = True
    return helper(function)
