"""Call a kernel repeatedly with the same arrays, without Numba checking their types each time.

That check takes longer than casting a small frame's rays. It is safe to skip, because the arrays
are fixed. Only numbers are passed anew, and Numba still converts or refuses those.
"""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Any

import numba


def bind(kernel: Any, *fixed: Any, then: tuple[Any, ...] = ()) -> Callable[..., Any]:
    """Return a fast `partial(kernel, *fixed)`. `then` holds examples of the remaining arguments."""
    if numba.config.DISABLE_JIT:
        return partial(kernel, *fixed)
    return partial(kernel.entry_for(*fixed, *then), *fixed)


class Unchecked:
    """An Unchecked wraps a kernel that has one signature, so that `call` skips the type check.

    Unlike `bind`, it takes new arrays each time. One of the wrong type can corrupt memory, so only
    our own code may make them. With NUMBA_BOUNDSCHECK=1, the types are checked after all.
    """

    def __init__(self, kernel: Any) -> None:
        self._kernel = kernel

    @cached_property
    def call(self) -> Callable[..., Any]:
        if numba.config.DISABLE_JIT or numba.config.BOUNDSCHECK:
            return self._kernel
        (signature,) = self._kernel.declared()
        return self._kernel.entry_point(signature)
