"""Eight pixels at a time: a portable SIMD type for kernels.

Numba vectorizes long, simple loops by itself. A rasterizer's loops are short and read textures,
so it spells the vectors out. A `Lanes` value is eight int32, float32 or uint16 ("shorts", which
fill half as many registers), or a mask of eight bools.
A scalar operand is broadcast to all eight lanes, and ints that meet floats become floats.

    + - *              ints wrap around
    /                  floats only
    & | ^ << >>        ints, shifted by 0 to 31; `>>` shifts zeros in; masks have & | ^
    < <= > >= == !=    give a mask, which is clear wherever there is a NaN

Arrays are C-contiguous, of 32-bit items, and indexed flat: pixel (x, y) is `y * width + x`.
Negative indices do not wrap. A wrong type raises `LanesError`.

This file says what each operation does. `llvm_form` and `llvm_colors` do it in AVX2, SSE or NEON,
whichever the machine has, and check bounds only with NUMBA_BOUNDSCHECK=1. With
NUMBA_DISABLE_JIT=1, `numpy_form` does the same in plain Python, and always checks them.
"""

from collections.abc import Callable
from typing import Any

from numba import config

from retro3d.kernels.simd import checks, llvm_colors, llvm_form, llvm_type, numpy_form, numpy_type
from retro3d.kernels.simd.checks import (
    AnyInts,
    AnyLanes,
    AnyNumbers,
    AnySource,
    AnyTarget,
    Count,
    FloatLanes,
    Index,
    IntLanes,
    Ints,
    Mask,
    NumberLanes,
    Numbers,
    OptionalLanes,
    ShortLanes,
    Source,
    SourceRows,
    Table,
    Target,
    TargetRows,
    Values,
)

LANES, LanesError = checks.LANES, checks.LanesError
#: Adding this to a float leaves the nearest integer in its low bits, which beats converting it.
ROUNDING_BIAS = 1.5 * 2**23

# For annotations.
Lanes = Any
Scalar = Any
Several = Any  # a tuple of lanes


def _operation(declared: Callable[..., Any]) -> Callable[..., Any]:
    """Replace a declaration with its implementation. Its annotations list the allowed types."""
    checks.declare(declared)
    if config.DISABLE_JIT:
        operation = numpy_type.as_function(getattr(numpy_form, declared.__name__))
    else:
        operation = llvm_type.as_intrinsic((vars(llvm_form) | vars(llvm_colors))[declared.__name__])
    operation.__doc__ = declared.__doc__
    return operation


# Making lanes


@_operation
def ramp() -> IntLanes:
    """Return the ints 0, 1, ... 7."""


@_operation
def ints(value: AnyNumbers) -> IntLanes:
    """Broadcast a scalar, or truncate floats. Clamp floats to the range of int32 first."""


@_operation
def floats(value: Numbers) -> FloatLanes:
    """Broadcast a scalar, or convert ints to floats."""


@_operation
def shorts(value: AnyInts) -> ShortLanes:
    """Broadcast a scalar or convert ints, keeping the low 16 bits."""


# Arithmetic


@_operation
def absolute(values: FloatLanes) -> FloatLanes:
    """Return the absolute value of each float."""


@_operation
def ceiling(values: FloatLanes) -> IntLanes:
    """Round floats up to ints. Clamp them to the range of int32 first."""


@_operation
def round_down(values: FloatLanes) -> FloatLanes:
    """Return the floor of each float, as a float."""


@_operation
def float_bits(values: FloatLanes) -> IntLanes:
    """Reinterpret floats as ints: a sign bit, 8 exponent bits and 23 mantissa bits."""


@_operation
def from_float_bits(values: IntLanes) -> FloatLanes:
    """Reinterpret ints as floats, which undoes `float_bits`."""


@_operation
def square_root(values: FloatLanes) -> FloatLanes:
    """Return each square root, or NaN where a value is negative."""


@_operation
def multiply_add(a: Numbers, b: Numbers, c: Numbers) -> FloatLanes:
    """Return a * b + c in floats, as a fused multiply-add where the processor has one."""


@_operation
def minimum(a: Numbers, b: Numbers) -> NumberLanes:
    """Return the smaller value in each lane. If one is NaN, return the other."""


@_operation
def maximum(a: Numbers, b: Numbers) -> NumberLanes:
    """Return the larger value in each lane. If one is NaN, return the other."""


@_operation
def clamp(values: NumberLanes, low: Numbers, high: Numbers) -> NumberLanes:
    """Clamp each lane to low..high. NaN becomes `low`."""


# Masks, which stand in for `if`


@_operation
def where(mask: Mask, if_set: Values, if_clear: Values) -> AnyLanes:
    """Select one of two values in each lane, as `np.where` does."""


@_operation
def within(values: IntLanes, stop: Ints) -> Mask:
    """Return the mask of 0 <= values < stop, in one comparison."""


@_operation
def any_set(mask: Mask) -> Scalar:
    """Return whether a mask is set in any lane."""


@_operation
def bits(mask: Mask) -> Scalar:
    """Return a mask as an int with a bit for each lane."""


# From lanes to one number


@_operation
def lane(values: AnyLanes, position: Index) -> Scalar:
    """Return the value in one lane."""


@_operation
def least(values: NumberLanes) -> Scalar:
    """Return the smallest of eight numbers, leaving out NaN."""


@_operation
def greatest(values: NumberLanes) -> Scalar:
    """Return the largest of eight numbers, leaving out NaN."""


# Memory


@_operation
def load(array: AnySource, index: Index, count: Count = None) -> NumberLanes:
    """Read eight items from `index` on. With a `count` below eight the other lanes are zero."""


@_operation
def store(array: AnyTarget, index: Index, values: AnyNumbers, count: Count = None) -> None:
    """Write the lanes from `index` on, or only the first `count` of them."""


@_operation
def load_interleaved(array: Source, index: Index) -> Several:
    """Read sixteen items from `index` on, and return the even ones and the odd ones."""


@_operation
def store_interleaved(
    array: Target, index: Index, a: Numbers, b: Numbers, c: OptionalLanes = None
) -> None:
    """Write a lane of each value in turn, from `index` on. What passes the array's end is lost."""


@_operation
def prefetch(array: Source, index: Index) -> None:
    """Start bringing an item into the cache, for later use. Any index is harmless."""


@_operation
def gather(array: Table, indices: IntLanes, start: Count = None) -> NumberLanes:
    """Read the item at each lane's index, counted from `start`. The array may also hold bytes."""


@_operation
def look_up(array: Target, index: Index, table: Table, indices: Source) -> None:
    """Do `array[n] = table[indices[n]]` for eight n from `index` on.

    Unlike `gather` it leaves the vector units free, so they can work out later indices meanwhile.
    """


@_operation
def gather_pairs(array: Source, indices: IntLanes, start: Count = None) -> Several:
    """Read the item at each lane's index and the one after it, for the price of one `gather`."""


@_operation
def gather_rows(array: SourceRows, rows: IntLanes) -> Several:
    """Read a row of an (n, 4) array for each lane, and return the four columns."""


@_operation
def store_rows(
    array: TargetRows, row: Index, a: Numbers, b: Numbers, c: Numbers, d: Numbers
) -> None:
    """Write eight rows of an (n, 4) array from `row` on, given their four columns."""


@_operation
def store_transposed(
    array: Target,
    index: Index,
    a: Numbers,
    b: Numbers,
    c: Numbers,
    d: Numbers,
    e: Numbers,
    f: Numbers,
    g: Numbers,
    h: Numbers,
) -> None:
    """Write 64 items from `index` on: the first lane of each value, then the second, and so on."""


# Colors: each lane is four channels of a byte


@_operation
def join_channels(red: IntLanes, green: IntLanes, blue: IntLanes) -> IntLanes:
    """Pack 0xRRGGBB from 8.8 fixed-point levels: bits 8 to 15 of each become its channel."""


@_operation
def pack_colors(
    alpha: ShortLanes, red: ShortLanes, green: ShortLanes, blue: ShortLanes
) -> IntLanes:
    """Pack 0xAARRGGBB from 8.8 fixed-point levels: the high byte of each becomes its channel."""


@_operation
def step_colors(first: ShortLanes, step: ShortLanes) -> Several:
    """Return sixteen 0xAARRGGBB colors, `first + n * step`, as two values.

    The first four lanes of each argument are blue, green, red and alpha, in 8.8 fixed point.
    """


@_operation
def split_channels(colors: IntLanes) -> Several:
    """Return the alpha, red, green and blue of 0xAARRGGBB colors, each from 0 to 255."""


@_operation
def spread_byte(values: IntLanes) -> IntLanes:
    """Copy the lowest byte of each lane into red, green and blue, which makes a gray."""


@_operation
def multiply_colors(colors: Ints, tints: Ints) -> IntLanes:
    """Multiply channel by channel: a tint of 0xFF keeps a channel and 0 makes it black."""


@_operation
def add_colors(colors: Ints, light: Ints) -> IntLanes:
    """Add channel by channel, saturating at 0xFF."""


@_operation
def mix_colors(first: Ints, second: Ints, weights: Ints) -> IntLanes:
    """Interpolate each channel, from `first` at a weight of 0 to `second` at 0xFF."""
