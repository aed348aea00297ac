"""Calling a kernel again and again with the same arrays, without Numba looking them over each time.

That takes longer than casting a small frame's rays. It is safe to skip, since the arrays can't be
swapped for others: only numbers are passed anew, and Numba converts or refuses those.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numba


def bind(kernel: Any, *fixed: Any, then: tuple[Any, ...] = ()) -> Callable[..., Any]:
    """As `partial(kernel, *fixed)`. `then` has examples of the numbers that each call passes."""
    if numba.config.DISABLE_JIT:
        return partial(kernel, *fixed)
    return partial(kernel.entry_for(*fixed, *then), *fixed)
