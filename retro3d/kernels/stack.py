"""Scratch space on the stack, for kernels, which can't allocate."""

from typing import Any

import numba
import numpy as np

from retro3d.kernels.compiler.inline import intrinsic
from retro3d.kernels.records import CACHE_LINE, Record


def local_record(dtype: np.dtype[Any]) -> Record:
    """Return a record that lasts until the calling function returns. Each thread has its own.

    In a kernel it starts with any values. A stack may have only 1 MB, so keep well below that.
    """
    return np.zeros(1, dtype)[0]


@intrinsic
def _compiled_local_record(dtype: Any) -> Any:
    def emit(context: Any, builder: Any, *_: Any) -> Any:
        with builder.goto_entry_block():
            memory = builder.alloca(context.get_data_type(dtype.dtype))
        memory.align = CACHE_LINE
        return memory

    return dtype.dtype(dtype), emit


vars(local_record)["_numba_type_"] = numba.typeof(_compiled_local_record)
