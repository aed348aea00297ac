"""The SIMD operations in NumPy, for reading and debugging. Every access is bounds-checked."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from retro3d.kernels.simd.checks import LANES, NOT_FOUR_WIDE, LanesError
from retro3d.kernels.simd.numpy_type import (
    FLOAT,
    INT,
    SHORT,
    NumpyLanes,
    common,
    eight_of,
    items_of,
    kind_of,
)

Array = NDArray[Any]


def ramp() -> NumpyLanes:
    return NumpyLanes(np.arange(LANES, dtype=INT))


def ints(value: Any) -> NumpyLanes:
    return NumpyLanes(eight_of(value, INT))


def floats(value: Any) -> NumpyLanes:
    return NumpyLanes(eight_of(value, FLOAT))


def shorts(value: Any) -> NumpyLanes:
    return NumpyLanes(eight_of(value, SHORT))


def absolute(values: NumpyLanes) -> NumpyLanes:
    return NumpyLanes(np.abs(values.items))


def ceiling(values: NumpyLanes) -> NumpyLanes:
    return NumpyLanes(np.ceil(values.items).astype(INT))


def round_down(values: NumpyLanes) -> NumpyLanes:
    return NumpyLanes(np.floor(values.items))


def float_bits(values: NumpyLanes) -> NumpyLanes:
    return NumpyLanes(values.items.view(INT))


def from_float_bits(values: NumpyLanes) -> NumpyLanes:
    return NumpyLanes(values.items.view(FLOAT))


def square_root(values: NumpyLanes) -> NumpyLanes:
    return NumpyLanes(np.sqrt(values.items))


def multiply_add(a: Any, b: Any, c: Any) -> NumpyLanes:
    a, b, c = (eight_of(operand, FLOAT).astype(np.float64) for operand in (a, b, c))
    product = a * b  # exact, in twice the bits
    rounded = product + c
    added = rounded - product
    lost = (product - (rounded - added)) + (c - added)
    # Rounding twice can go wrong at a tie. An inexact sum whose last bit is odd is never a tie.
    may_tie = (np.abs(lost) > 0) & (rounded.view(np.int64) & 1 == 0)
    np.nextafter(rounded, lost * np.inf, out=rounded, where=may_tie)
    return NumpyLanes(rounded.astype(FLOAT))


def minimum(a: Any, b: Any) -> NumpyLanes:
    item = common(kind_of(a), kind_of(b))
    return NumpyLanes(np.fmin(eight_of(a, item), items_of(b, item)))


def maximum(a: Any, b: Any) -> NumpyLanes:
    item = common(kind_of(a), kind_of(b))
    return NumpyLanes(np.fmax(eight_of(a, item), items_of(b, item)))


def clamp(values: NumpyLanes, low: Any, high: Any) -> NumpyLanes:
    item = values.items.dtype
    return NumpyLanes(np.fmin(np.fmax(values.items, items_of(low, item)), items_of(high, item)))


def where(mask: NumpyLanes, if_set: Any, if_clear: Any) -> NumpyLanes:
    item = common(kind_of(if_set), kind_of(if_clear))
    return NumpyLanes(np.where(mask.items, items_of(if_set, item), items_of(if_clear, item)))


def within(values: NumpyLanes, stop: Any) -> NumpyLanes:
    return NumpyLanes(values.items.view(np.uint32) < items_of(stop, INT).view(np.uint32))


# Ints leave the lanes as int64, which is what compiled code widens them to for any arithmetic.


def lane(values: NumpyLanes, position: int) -> Any:
    value = _span(values.items, position, 1)[0]
    return np.int64(value) if values.items.dtype in (INT, SHORT) else value


def any_set(mask: NumpyLanes) -> bool:
    return bool(mask.items.any())


def bits(mask: NumpyLanes) -> np.int64:
    return np.int64(np.packbits(mask.items, bitorder="little")[0])


def least(values: NumpyLanes) -> Any:
    return lane(NumpyLanes(np.fmin.accumulate(values.items)), LANES - 1)


def greatest(values: NumpyLanes) -> Any:
    return lane(NumpyLanes(np.fmax.accumulate(values.items)), LANES - 1)


def _flat(array: Array) -> Array:
    """Return a flat view of an array, with uint32 seen as int32."""
    flat = array.ravel()
    return flat.view(INT) if flat.dtype == np.uint32 else flat


def _span(array: Array, index: int, count: int) -> Array:
    start, stop = int(index), int(index) + count
    if count and (start < 0 or stop > array.size):
        raise IndexError(f"items {start} to {stop - 1} are not all within {array.size} items")
    return _flat(array)[start:stop]


def _lanes_reached(count: int | None) -> int:
    return LANES if count is None else min(max(int(count), 0), LANES)


def _take(items: Array, indices: NumpyLanes) -> Array:
    try:
        return items.take(indices.items.view(np.uint32), axis=0)  # unsigned, so none wraps around
    except IndexError:
        raise IndexError(f"{indices} are not all within 0 to {len(items) - 1}") from None


def _rows(array: Array) -> Array:
    if array.shape[-1] != 4:
        raise LanesError(NOT_FOUR_WIDE)
    return _flat(array).reshape(-1, 4)


def load(array: Array, index: int, count: int | None = None) -> NumpyLanes:
    span = _span(array, index, _lanes_reached(count))
    items = np.zeros(LANES, span.dtype)
    items[: len(span)] = span
    return NumpyLanes(items)


def store(array: Array, index: int, values: Any, count: int | None = None) -> None:
    span = _span(array, index, _lanes_reached(count))
    span[:] = eight_of(values, span.dtype)[: len(span)]


def load_interleaved(array: Array, index: int) -> tuple[NumpyLanes, NumpyLanes]:
    return gather_pairs(array, NumpyLanes(np.arange(0, 2 * LANES, 2, dtype=INT)), index)


def store_interleaved(array: Array, index: int, *values: Any) -> None:
    items = np.column_stack([eight_of(each, array.dtype) for each in values]).ravel()
    span = _span(array, index, max(min(len(items), array.size - index), 1))
    span[:] = items[: len(span)]


def prefetch(array: Array, index: int) -> None:
    pass


def gather(array: Array, indices: NumpyLanes, start: int | None = None) -> NumpyLanes:
    items = _take(_span(array, start or 0, array.size - (start or 0)), indices)
    return NumpyLanes(items.astype(INT) if items.dtype == np.uint8 else items)


def look_up(array: Array, index: int, table: Array, indices: Array) -> None:
    store(array, index, gather(table, load(indices, index)))


def gather_pairs(array: Array, indices: NumpyLanes, start: int | None = None) -> Any:
    return gather(array, indices, start), gather(array, NumpyLanes(indices.items + 1), start)


def gather_rows(array: Array, rows: NumpyLanes) -> tuple[NumpyLanes, ...]:
    return tuple(map(NumpyLanes, _take(_rows(array), rows).T.copy()))


def store_rows(array: Array, row: int, a: Any, b: Any, c: Any, d: Any) -> None:
    rows = _span(_rows(array), 4 * int(row), 4 * LANES).reshape(LANES, 4)
    for column, values in enumerate((a, b, c, d)):
        rows[:, column] = items_of(values, rows.dtype)


def store_transposed(array: Array, index: int, *columns: Any) -> None:
    rows = _span(array, index, LANES * LANES).reshape(LANES, LANES)
    rows.T[:] = [eight_of(values, rows.dtype) for values in columns]


def _channels(colors: Any) -> Array:
    """Return the 32 bytes of eight colors, widened so that they can be multiplied."""
    return eight_of(colors, INT).view(np.uint8).astype(np.uint16)


def _colors(channels: Array) -> NumpyLanes:
    return NumpyLanes(channels.astype(np.uint8).view(INT))


def join_channels(red: NumpyLanes, green: NumpyLanes, blue: NumpyLanes) -> NumpyLanes:
    return NumpyLanes(red.items << 8 & 0xFF0000 | green.items & 0xFF00 | blue.items >> 8 & 0xFF)


def pack_colors(*levels: NumpyLanes) -> NumpyLanes:
    return _colors(np.stack([each.items >> 8 for each in levels[::-1]], axis=1).ravel())


def step_colors(first: NumpyLanes, step: NumpyLanes) -> tuple[NumpyLanes, ...]:
    levels = first.items[:4] + np.arange(2 * LANES, dtype=SHORT)[:, None] * step.items[:4]
    return tuple(map(_colors, (levels >> 8).reshape(2, -1)))


def split_channels(colors: NumpyLanes) -> tuple[NumpyLanes, ...]:
    return tuple(NumpyLanes(colors.items >> shift & 255) for shift in (24, 16, 8, 0))


def spread_byte(values: NumpyLanes) -> NumpyLanes:
    return NumpyLanes((values.items & 255) * 0x010101)


def multiply_colors(colors: Any, tints: Any) -> NumpyLanes:
    return _colors(_channels(colors) * _channels(tints) + 255 >> 8)


def add_colors(colors: Any, light: Any) -> NumpyLanes:
    return _colors(np.minimum(_channels(colors) + _channels(light), 255))


def mix_colors(first: Any, second: Any, weights: Any) -> NumpyLanes:
    weight = _channels(weights)
    return _colors(_channels(first) * (255 - weight) + _channels(second) * weight + 255 >> 8)
