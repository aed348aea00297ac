"""Arrays of records, which kernels read by field name."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

Record = Any  # for annotations: one item of `Records`
Records = NDArray[Any]
_CACHE_LINE = 64  # bytes


def record_type(*fields: tuple[Any, ...], **plain: type) -> np.dtype[Any]:
    """With `np.record`, `item.field` also works when the compiler is off."""
    return np.dtype((np.record, np.dtype([*fields, *plain.items()], align=True)))


def aligned_zeros(count: int, dtype: DTypeLike) -> NDArray[Any]:
    """Starting on a cache line, so that no eight lanes have to straddle two."""
    size = count * np.dtype(dtype).itemsize
    memory = np.zeros(size + _CACHE_LINE, np.uint8)
    start = -memory.__array_interface__["data"][0] % _CACHE_LINE
    return memory[start : start + size].view(dtype)
