"""The one line rasterizer, for flat lines and for projected ones that test depth.

A line takes one pixel in each column from one end's pixel to the other's. A steep line is a shallow
one in the transposed picture. The ends are sorted first, so their order can't change a pixel.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from retro3d.kernels.jit import helper
from retro3d.kernels.simd import add_colors, lane

_ROUNDING = 1.0001  # of nearness, between a line and the triangle that it lies on


class LineEnd(NamedTuple):
    x: float
    y: float
    nearness: float  # 1 / depth


class LineStyle(NamedTuple):
    color: int
    is_additive: bool
    lift: float  # what nearness is multiplied by for the depth test


@helper
def _order(a: LineEnd, b: LineEnd) -> tuple[LineEnd, LineEnd, bool]:
    """The ends from left to right, transposed if the line is steep, and whether it is."""
    is_steep = abs(np.floor(b.y) - np.floor(a.y)) > abs(np.floor(b.x) - np.floor(a.x))
    if is_steep:
        a, b = LineEnd(a.y, a.x, a.nearness), LineEnd(b.y, b.x, b.nearness)
    return (b, a, is_steep) if b.x < a.x else (a, b, is_steep)


@helper
def _pixels_between(first: float, last: float, count: int) -> range:
    """The whole numbers from first to last that are within 0..count - 1. NaN gives none."""
    if not (first < count and last >= 0.0):
        return range(0)
    return range(math.ceil(max(first, 0.0)), math.floor(min(last, count - 1.0)) + 1)


@helper
def _depth_step(line: NDArray[np.float32], middle: int) -> float:
    """How much the surface at a pixel changes from one pixel to the next, along a row or column.

    Of the four steps around it, the second smallest is neither a silhouette's nor a crease's.
    """
    smallest = second = np.inf
    for n in range(max(middle - 2, 0), min(middle + 2, len(line) - 1)):
        step = np.float64(abs(line[n + 1] - line[n]))
        smallest, second = min(smallest, step), min(second, max(smallest, step))
    return second if second < np.inf else 0.0


@helper
def _is_in_front(depth: NDArray[np.float32], x: int, y: int, nearness: float) -> bool:
    """A line misses a pixel's center, so it may seem behind the very surface that it lies on."""
    shortfall = np.float64(depth[y, x]) - nearness * _ROUNDING
    if not 0.0 <= shortfall < nearness:
        return bool(shortfall < 0.0)
    return bool(shortfall < _depth_step(depth[y], x) + _depth_step(depth[:, x], y))


@helper
def _plot(
    pixels: NDArray[np.uint32],
    depth: NDArray[np.float32] | None,
    point: tuple[int, int, float],
    pen: LineStyle,
) -> None:
    x, y, nearness = point
    if depth is None:
        pixels[y, x] = pen.color
    elif _is_in_front(depth, x, y, nearness * pen.lift):
        if pen.is_additive:
            pixels[y, x] = lane(add_colors(pixels[y, x], pen.color), 0)
        else:
            pixels[y, x], depth[y, x] = pen.color, nearness


@helper
def stroke_thin(
    pixels: NDArray[np.uint32],
    depth: NDArray[np.float32] | None,
    a: LineEnd,
    b: LineEnd,
    pen: LineStyle,
) -> None:
    a, b, is_steep = _order(a, b)
    height, width = pixels.shape[::-1] if is_steep else pixels.shape
    first, last = np.floor(a.x), np.floor(b.x)
    first_row, last_row = np.floor(a.y), np.floor(b.y)
    per_column = 1.0 / (b.x - a.x) if first < last else 0.0
    slope = min(max((b.y - a.y) * per_column, -1.0), 1.0)
    # Measure from the end nearer the screen. The other may be too far off to be exact.
    anchor = a if abs(a.x) < abs(b.x) else b
    for column in _pixels_between(first, last, width):
        row = np.floor(anchor.y + (column + 0.5 - anchor.x) * slope)
        # Stay within diagonal reach of both ends' pixels, so that the line joins them.
        row = min(max(row, first_row - (column - first)), first_row + (column - first))
        row = min(max(row, last_row - (last - column)), last_row + (last - column))
        if 0.0 <= row < height:
            along = min(max((column + 0.5 - a.x) * per_column, 0.0), 1.0)
            nearness = a.nearness + (b.nearness - a.nearness) * along
            if first == last:
                nearness = max(a.nearness, b.nearness)
            x, y = (int(row), column) if is_steep else (column, int(row))
            _plot(pixels, depth, (x, y, nearness), pen)


@helper
def stroke_wide(
    pixels: NDArray[np.uint32], a: LineEnd, b: LineEnd, color: int, thickness: int
) -> None:
    """Fill a rectangle: `thickness` across the line, and half a pixel past each end."""
    a, b, is_steep = _order(a, b)
    height, width = pixels.shape[::-1] if is_steep else pixels.shape
    slope = (b.y - a.y) / (b.x - a.x) if a.x < b.x else 0.0
    stretch = math.sqrt(1.0 + slope * slope)  # a column crosses a slanted line the long way
    half = thickness * stretch / 2
    anchor = a if abs(a.x) < abs(b.x) else b
    for column in _pixels_between(a.x - thickness, b.x + thickness, width):
        x = column + 0.5
        middle = anchor.y + (x - anchor.x) * slope - 0.5
        for row in _pixels_between(middle - half, np.ceil(middle + half) - 1.0, height):
            y = row + 0.5
            past_a, past_b = x - a.x + (y - a.y) * slope, x - b.x + (y - b.y) * slope
            if past_a >= -stretch / 2 and past_b <= stretch / 2:
                pixels[(column, row) if is_steep else (row, column)] = color
