"""Arrays of records, which kernels read by field name."""

from typing import Any

import numba
import numpy as np
from numpy.typing import DTypeLike, NDArray

from retro3d.kernels.compiler.inline import intrinsic

Record = Any  # This annotates one item of `Records`.
Records = NDArray[Any]
_CACHE_LINE = 64  # bytes


def record_type(*fields: tuple[Any, ...], **plain: type) -> np.dtype[Any]:
    """Return an aligned record dtype. `np.record` lets `item.field` work without the JIT too."""
    return np.dtype((np.record, np.dtype([*fields, *plain.items()], align=True)))


def aligned_zeros(count: int, dtype: DTypeLike) -> NDArray[Any]:
    """Return zeros that start on a cache line, so that a SIMD load need not straddle two."""
    size = count * np.dtype(dtype).itemsize
    memory = np.zeros(size + _CACHE_LINE, np.uint8)
    start = -memory.__array_interface__["data"][0] % _CACHE_LINE
    return memory[start : start + size].view(dtype)


def local_record(dtype: np.dtype[Any]) -> Record:
    """Return scratch space on the stack, which lasts until the calling function returns.

    Each thread thus has its own. In a kernel it starts with any values, and must be small.
    """
    return np.zeros(1, dtype)[0]


@intrinsic
def _compiled_local_record(dtype: Any) -> Any:
    def emit(context: Any, builder: Any, *_: Any) -> Any:
        with builder.goto_entry_block():
            memory = builder.alloca(context.get_data_type(dtype.dtype))
        memory.align = _CACHE_LINE
        return memory

    return dtype.dtype(dtype), emit


vars(local_record)["_numba_type_"] = numba.typeof(_compiled_local_record)
