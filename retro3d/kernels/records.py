"""Arrays of records, which kernels read by field name."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

Record = Any  # This annotates one item of `Records`.
Records = NDArray[Any]
CACHE_LINE = 64  # bytes


def record_type(*fields: tuple[Any, ...], **plain: type) -> np.dtype[Any]:
    """Return an aligned record dtype. `np.record` lets `item.field` work without the JIT too."""
    return np.dtype((np.record, np.dtype([*fields, *plain.items()], align=True)))


def aligned_zeros(count: int, dtype: DTypeLike) -> NDArray[Any]:
    """Return zeros that start on a cache line, so that a SIMD load need not straddle two."""
    size = count * np.dtype(dtype).itemsize
    memory = np.zeros(size + CACHE_LINE, np.uint8)
    start = -memory.__array_interface__["data"][0] % CACHE_LINE
    return memory[start : start + size].view(dtype)
