"""The `Lanes` type without the compiler: a NumPy array of eight, with LLVM's operators."""

import inspect
from collections.abc import Callable
from functools import cache, wraps
from typing import Any

import numpy as np
from numpy.typing import NDArray

from retro3d.kernels.simd import checks
from retro3d.kernels.simd.checks import LANES, ValueKind

INT, FLOAT, BOOL = np.dtype(np.int32), np.dtype(np.float32), np.dtype(np.bool_)
SHORT = np.dtype(np.uint16)
_LANES_KINDS = {item: ValueKind("lanes", item.name) for item in (INT, SHORT, FLOAT, BOOL)}
_silently = np.errstate(all="ignore")  # Vector instructions overflow without a warning.


class NumpyLanes:
    """Lanes are immutable, so `a += b` makes a new value, as it does for a number."""

    __slots__ = ("items",)
    __array_ufunc__ = None  # This stops a NumPy scalar on the left from handling the operator.

    def __init__(self, items: NDArray[Any]) -> None:
        self.items = items

    def __repr__(self) -> str:
        if self.items.dtype == BOOL:
            return f"mask({' '.join('1' if is_set else '0' for is_set in self.items)})"
        name = f"{kind_of(self).holds}s"
        return f"{name}({', '.join(map(str, self.items))})"

    def __format__(self, spec: str) -> str:
        """Format each lane, so that f"{colors:06x}" shows colors."""
        if not spec:
            return repr(self)
        items = (
            self.items.view(np.uint32)
            if spec[-1] in "xXb" and self.items.dtype == INT
            else self.items
        )
        return " ".join(format(item, spec) for item in items.tolist())


@cache
def _kind_of_type(given: type) -> ValueKind:
    if issubclass(given, int | float | np.integer | np.floating | np.bool_):
        return ValueKind(
            "scalar", np.dtype(given if issubclass(given, np.generic) else _base(given)).name
        )
    return ValueKind("other", "None" if given is type(None) else f"a {given.__name__}")


def _base(given: type) -> type:
    return next(base for base in (bool, int, float) if issubclass(given, base))


@cache
def _kind_of_array(item: np.dtype[Any], *traits: Any) -> ValueKind:
    return ValueKind("array", str(item), *traits)


def kind_of(value: Any) -> ValueKind:
    if type(value) is NumpyLanes:
        return _LANES_KINDS[value.items.dtype]
    if isinstance(value, np.ndarray):
        flags = value.flags
        return _kind_of_array(value.dtype, flags.c_contiguous, flags.writeable, value.ndim)
    given: type = type(value)
    return _kind_of_type(given)


def items_of(value: Any, item: np.dtype[Any]) -> Any:
    """Convert lanes to an array of `item`, or a scalar to one `item` for NumPy to broadcast."""
    if type(value) is NumpyLanes:
        return value.items.astype(item, copy=False)
    if item is INT:
        return np.int32((int(value) + 2**31) % 2**32 - 2**31)  # the low 32 bits
    return item.type(int(value) % 2**16 if item == SHORT else value)


def eight_of(value: Any, item: np.dtype[Any]) -> NDArray[Any]:
    items = np.empty(LANES, item)
    items[:] = items_of(value, item)
    return items


def common(*kinds: ValueKind) -> np.dtype[Any]:
    """Return the item type that mixed operands are promoted to."""
    if any(kind.holds == "float" for kind in kinds):
        return FLOAT
    return next((item for item in (BOOL, SHORT) if _LANES_KINDS[item] in kinds), INT)


def as_function(form: Callable[..., Any]) -> Any:
    """Let kernels call an operation of `numpy_form`."""
    signature, run = inspect.signature(form), _silently(form)

    @wraps(form)
    def checked(*values: Any, **named: Any) -> Any:
        if named:
            values = signature.bind(*values, **named).args
        checks.check_call(form.__name__, tuple(map(kind_of, values)))
        return run(*values)

    return checked


@cache
def _operand_item(symbol: str, left: ValueKind, right: ValueKind) -> np.dtype[Any]:
    checks.check_operator(symbol, (left, right))
    return common(left, right)


def _shift_zeros_in(values: Any, places: Any) -> Any:
    unsigned = f"u{values.itemsize}"
    return (values.view(unsigned) >> places.view(unsigned)).view(values.dtype)


def _differs(left: Any, right: Any) -> Any:
    """Like every other comparison with NaN, this one is false."""
    return (left < right) | (left > right)


def _define_operator(name: str, symbol: str, compute: Any) -> None:
    compute_silently = _silently(lambda a, b: compute(items_of(a, FLOAT), items_of(b, FLOAT)))

    def apply(left: Any, right: Any = None) -> NumpyLanes:
        item = _operand_item(symbol, kind_of(left), kind_of(right))
        if item is FLOAT:
            return NumpyLanes(compute_silently(left, right))
        return NumpyLanes(compute(items_of(left, item), items_of(right, item)))

    setattr(NumpyLanes, f"__{name}__", apply)
    setattr(NumpyLanes, f"__r{name}__", lambda right, left: apply(left, right))


_COMPUTE = {"+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide}
_COMPUTE_BITS = {"&": np.bitwise_and, "|": np.bitwise_or, "^": np.bitwise_xor}
_SHIFT = {"<<": np.left_shift, ">>": _shift_zeros_in}
_ORDER = {"<": np.less, "<=": np.less_equal, ">": np.greater, ">=": np.greater_equal}
_ALL = {**_COMPUTE, **_COMPUTE_BITS, **_SHIFT, **_ORDER, "==": np.equal, "!=": _differs}
for _name, _symbol in (checks.OPERATORS | checks.COMPARISONS | checks.MISSING_OPERATORS).items():
    _define_operator(_name, _symbol, _ALL.get(_symbol))
