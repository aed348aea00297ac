"""A kernel's annotations are its signature, so it can be compiled before anything calls it.

int, float, bool, np.float32...     a number; `int` and `float` have 64 bits
Array2D[np.uint32]                  a C-contiguous array; there are also 1D, 3D and 4D
Annotated[Records, ENEMY]           a 1D array of records with the dtype ENEMY
tuple[int, int], or a NamedTuple    a tuple of any of these
A | B                               either one, so the kernel is compiled for each
"""

import inspect
from collections.abc import Callable, Iterable
from itertools import product
from types import NoneType, UnionType
from typing import Annotated, Any, TypeVar, Union, get_args, get_origin, get_type_hints

import numba
import numpy as np
from numba import types
from numpy.typing import NDArray

Item = TypeVar("Item", bound=np.generic)
Array1D = Annotated[NDArray[Item], 1]
Array2D = Annotated[NDArray[Item], 2]
Array3D = Annotated[NDArray[Item], 3]
Array4D = Annotated[NDArray[Item], 4]

Signature = tuple[types.Type, ...]
_PLAIN = {int: types.int64, float: types.float64, bool: types.boolean, NoneType: types.none}


def signatures_of(function: Callable[..., Any]) -> list[Signature]:
    """Return each set of Numba types that the function's annotations allow."""
    hints = get_type_hints(function, include_extras=True)
    try:
        return _combinations(hints[name] for name in inspect.signature(function).parameters)
    except (KeyError, TypeError) as error:
        raise TypeError(f"the kernel {function.__name__} lacks a full type: {error}") from None


def _combinations(hints: Iterable[Any]) -> list[Signature]:
    return list(product(*map(_numba_types, hints)))


def _numba_types(hint: Any) -> list[types.Type]:
    """Return the Numba types that one annotation allows."""
    origin, arguments = get_origin(hint), get_args(hint)
    if origin is Annotated:
        array, detail = arguments
        if isinstance(detail, np.dtype):
            return [types.Array(numba.from_dtype(detail), 1, "C")]
        # Before NumPy 2.5, NDArray[X] expands to ndarray[shape, dtype[X]].
        item = get_args(array)[-1]
        (item,) = get_args(item) or (item,)
        return [types.Array(numba.from_dtype(item), detail, "C")]
    if origin in (Union, UnionType):
        return [kind for option in arguments for kind in _numba_types(option)]
    if origin is tuple:
        return [types.BaseTuple.from_types(items) for items in _combinations(arguments)]
    if hasattr(hint, "_fields"):
        fields = get_type_hints(hint, include_extras=True).values()
        return [types.BaseTuple.from_types(items, hint) for items in _combinations(fields)]
    if hint in _PLAIN:
        return [_PLAIN[hint]]
    if isinstance(hint, type) and issubclass(hint, np.number | np.bool_):
        return [numba.from_dtype(hint)]
    raise TypeError(f"{hint} does not say enough")


def accepts(declared: types.Type, given: types.Type) -> bool:
    """Return whether a given type fits a declared one. Numbers convert, but arrays must match."""
    if isinstance(declared, types.BaseTuple):
        is_alike = isinstance(given, types.BaseTuple) and len(given) == len(declared)
        return is_alike and all(map(accepts, declared, given))
    if isinstance(declared, types.Float):
        return isinstance(given, types.Integer | types.Float)
    if isinstance(declared, types.Integer):
        return isinstance(given, types.Integer | types.Boolean)
    if declared != given and isinstance(given, types.Array):
        return bool(declared == given.copy(readonly=False))
    return bool(declared == given)
