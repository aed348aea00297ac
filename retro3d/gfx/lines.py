"""The line rasterizer, for 2D lines and for projected 3D lines with a depth test.

It is a DDA: a line takes one pixel in each column between its ends. A steep line is drawn as a
shallow one in the transposed image. The ends are sorted first, so their order changes no pixel.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from retro3d.kernels.jit import helper
from retro3d.kernels.simd import add_colors, lane

_DEPTH_TOLERANCE = 1.0001  # covers the rounding between a line and the triangle that it lies on


class LineEnd(NamedTuple):
    x: float
    y: float
    inv_depth: float  # 1 / depth, which is linear in screen space; larger is nearer


class LineStyle(NamedTuple):
    color: int
    is_additive: bool
    depth_bias: float  # multiplies inv_depth in the depth test


@helper
def rasterize_line(
    pixels: NDArray[np.uint32],
    depth: NDArray[np.float32] | None,
    a: LineEnd,
    b: LineEnd,
    style: LineStyle,
) -> None:
    """Draw a line one pixel wide. With no `depth` buffer there is no depth test."""
    a, b, is_steep = _sort_ends(a, b)
    height, width = pixels.shape[::-1] if is_steep else pixels.shape
    first, last = np.floor(a.x), np.floor(b.x)
    first_row, last_row = np.floor(a.y), np.floor(b.y)
    t_per_column = 1.0 / (b.x - a.x) if first < last else 0.0
    slope = min(max((b.y - a.y) * t_per_column, -1.0), 1.0)
    # Measure from the end nearer the screen. The other may be too far away to be precise.
    anchor = a if abs(a.x) < abs(b.x) else b
    for column in _clipped_range(first, last, width):
        row = np.floor(anchor.y + (column + 0.5 - anchor.x) * slope)
        # Stay within 45 degrees of both ends' pixels, so that the line joins them with no gap.
        row = min(max(row, first_row - (column - first)), first_row + (column - first))
        row = min(max(row, last_row - (last - column)), last_row + (last - column))
        if 0.0 <= row < height:
            # Interpolate the depth. A line of one pixel takes that of its nearer end.
            t = min(max((column + 0.5 - a.x) * t_per_column, 0.0), 1.0)
            inv_depth = a.inv_depth + (b.inv_depth - a.inv_depth) * t
            if first == last:
                inv_depth = max(a.inv_depth, b.inv_depth)
            x, y = (int(row), column) if is_steep else (column, int(row))
            if depth is None:
                pixels[y, x] = style.color
            elif _passes_depth_test(depth, x, y, inv_depth * style.depth_bias):
                if style.is_additive:
                    pixels[y, x] = lane(add_colors(pixels[y, x], style.color), 0)
                else:
                    pixels[y, x], depth[y, x] = style.color, inv_depth


@helper
def rasterize_wide_line(
    pixels: NDArray[np.uint32], a: LineEnd, b: LineEnd, color: int, thickness: int
) -> None:
    """Draw a thick line as a rectangle that extends half a pixel past each end."""
    a, b, is_steep = _sort_ends(a, b)
    height, width = pixels.shape[::-1] if is_steep else pixels.shape
    slope = (b.y - a.y) / (b.x - a.x) if a.x < b.x else 0.0
    secant = math.sqrt(1.0 + slope * slope)  # a column cuts a slanted line at an angle
    half = thickness * secant / 2
    anchor = a if abs(a.x) < abs(b.x) else b
    for column in _clipped_range(a.x - thickness, b.x + thickness, width):
        x = column + 0.5
        middle = anchor.y + (x - anchor.x) * slope - 0.5
        for row in _clipped_range(middle - half, np.ceil(middle + half) - 1.0, height):
            # Project the pixel's center onto the line, to cut the ends off square.
            y = row + 0.5
            past_a, past_b = x - a.x + (y - a.y) * slope, x - b.x + (y - b.y) * slope
            if past_a >= -secant / 2 and past_b <= secant / 2:
                pixels[(column, row) if is_steep else (row, column)] = color


@helper
def _sort_ends(a: LineEnd, b: LineEnd) -> tuple[LineEnd, LineEnd, bool]:
    """Return the ends from left to right, transposed if the line is steep, and whether it is."""
    is_steep = abs(np.floor(b.y) - np.floor(a.y)) > abs(np.floor(b.x) - np.floor(a.x))
    if is_steep:
        a, b = LineEnd(a.y, a.x, a.inv_depth), LineEnd(b.y, b.x, b.inv_depth)
    return (b, a, is_steep) if b.x < a.x else (a, b, is_steep)


@helper
def _clipped_range(first: float, last: float, count: int) -> range:
    """Return the integers from first to last that are within 0..count - 1. NaN gives none."""
    if not (first < count and last >= 0.0):
        return range(0)
    return range(math.ceil(max(first, 0.0)), math.floor(min(last, count - 1.0)) + 1)


@helper
def _passes_depth_test(depth: NDArray[np.float32], x: int, y: int, inv_depth: float) -> bool:
    """Test depth with a slope-scaled bias, or a line would z-fight with the surface under it."""
    behind_by = np.float64(depth[y, x]) - inv_depth * _DEPTH_TOLERANCE
    if not 0.0 <= behind_by < inv_depth:  # the line is in front, or far behind
        return bool(behind_by < 0.0)
    return bool(behind_by < _depth_slope(depth[y], x) + _depth_slope(depth[:, x], y))


@helper
def _depth_slope(depths: NDArray[np.float32], index: int) -> float:
    """Estimate a surface's change in inv_depth per pixel, along one row or column.

    The second smallest of the four nearest differences is neither a silhouette's nor a crease's.
    """
    smallest = second = np.inf
    for n in range(max(index - 2, 0), min(index + 2, len(depths) - 1)):
        step = np.float64(abs(depths[n + 1] - depths[n]))
        smallest, second = min(smallest, step), min(second, max(smallest, step))
    return second if second < np.inf else 0.0
