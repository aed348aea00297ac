"""How kernels are compiled: every Numba flag is here.

Kernels run without Numba's memory runtime. They can't allocate, so callers own all buffers, and
in return passing an array to a helper costs no reference counting. Division by zero gives
infinity, as in NumPy. There is no `fastmath`: it breaks NaN checks and repeatable runs.

With NUMBA_DISABLE_JIT=1 nothing is compiled, and a debugger can step through a kernel.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar, cast

import numba
import numpy as np

from retro3d.kernels.cache import KernelCache
from retro3d.kernels.compiler.inline import Inline
from retro3d.kernels.compiler.lowering import define_helper
from retro3d.kernels.compiler.pipeline import KernelCompiler

Function = TypeVar("Function", bound=Callable[..., Any])

_FLAGS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
#: A number read from an array keeps its narrow or unsigned type, which `int` does not change.
signed = cast(Callable[[Any], int], np.int64)


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It is cached, and releases the GIL while it runs."""
    if numba.config.DISABLE_JIT:  # compiled arithmetic overflows without a warning
        return np.errstate(all="ignore")(function)
    dispatcher = numba.njit(nogil=True, pipeline_class=KernelCompiler, **_FLAGS)(function)
    dispatcher._cache = KernelCache(function)
    return cast(Function, dispatcher)


def helper(function: Function) -> Function:
    """Compile a function that only kernels call. It is inlined into them."""
    vars(function)["_numba_type_"] = Inline(function, partial(define_helper, function))
    return function
