"""Pointers, which let one kernel call reach the arrays of any number of meshes and textures.

Whoever stores an array's address must keep the array alive for as long as the address is used.
"""

import ctypes
from typing import Any

import numba
import numpy as np
from numba import types
from numba.core import cgutils
from numba.np.arrayobj import populate_array
from numpy.typing import NDArray

from retro3d.kernels.compiler.inline import intrinsic


def address_of(array: NDArray[Any]) -> int:
    """Return the address of an array's first item."""
    return array.ctypes.data


def array_at(address: int, length: int, dtype: np.dtype[Any]) -> NDArray[Any]:
    """Return the 1D array that starts at an address."""
    memory = (ctypes.c_char * int(length * dtype.itemsize)).from_address(int(address))
    return np.frombuffer(memoryview(memory), dtype)


def fill_with_zeros(array: NDArray[Any]) -> None:
    """Clear a contiguous array. In a kernel this is `memset`, which beats a loop."""
    array[...] = 0


@intrinsic
def _compiled_fill_with_zeros(array: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        fields = context.make_array(array)(context, builder, values[0])
        cgutils.memset(builder, fields.data, builder.mul(fields.nitems, fields.itemsize), 0)
        return context.get_dummy_value()

    return types.none(array), emit


@intrinsic
def _compiled_address_of(array: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        data = context.data_model_manager[array].get(builder, values[0], "data")
        return builder.ptrtoint(data, cgutils.intp_t)

    return types.intp(array), emit


@intrinsic
def _compiled_array_at(address: Any, length: Any, dtype: Any) -> Any:
    kind = types.Array(dtype.dtype, 1, "C")

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        array = context.make_array(kind)(context, builder)
        size = cgutils.intp_t(context.get_abi_sizeof(context.get_data_type(kind.dtype)))
        data = builder.inttoptr(values[0], array.data.type)
        return populate_array(array, data, [values[1]], [size], size, None)._getvalue()

    return kind(types.intp, types.intp, dtype), emit


# Python calls the plain functions, and kernels the compiled ones that these attributes name.
vars(address_of)["_numba_type_"] = numba.typeof(_compiled_address_of)
vars(fill_with_zeros)["_numba_type_"] = numba.typeof(_compiled_fill_with_zeros)
vars(array_at)["_numba_type_"] = numba.typeof(_compiled_array_at)


class Pinned:
    """A Pinned holds an array and its address, which is slow to look up. A copy gets its own."""

    __slots__ = ("address", "array")

    def __init__(self, array: NDArray[Any]) -> None:
        self.array = array
        self.address = address_of(array)

    def __reduce__(self) -> Any:
        return Pinned, (self.array,)
