"""Calling a kernel again and again with the same arrays, without Numba looking them over each time.

That takes longer than casting a small frame's rays. It is safe to skip, since the arrays can't be
swapped for others: only numbers are passed anew, and Numba converts or refuses those.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numba


def entry_for(kernel: Any, *examples: Any) -> Callable[..., Any]:
    """The compiled code for arguments of just these types. It checks no array that it is given."""
    kinds = tuple(map(numba.typeof, examples))
    if compiled := kernel.overloads.get(kinds):  # `compile` would wait for another thread's work
        return compiled.entry_point
    return kernel.compile(kinds)


def bind(kernel: Any, *fixed: Any, then: tuple[Any, ...] = ()) -> Callable[..., Any]:
    """As `partial(kernel, *fixed)`. `then` has examples of the numbers that each call passes."""
    if numba.config.DISABLE_JIT:
        return partial(kernel, *fixed)
    return partial(entry_for(kernel, *fixed, *then), *fixed)
