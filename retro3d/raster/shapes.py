"""Flat lines, circles and rectangles, clipped to the frame.

Pixel (x, y) covers x to x + 1 and y to y + 1.
"""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

from retro3d.errors import check_range
from retro3d.jit import helper, kernel
from retro3d.raster.color import colors_for, mix
from retro3d.raster.framebuffer import Framebuffer

_TURN = np.linspace(0, 2 * np.pi, 49)
_UNIT_CIRCLE = np.stack([np.cos(_TURN), np.sin(_TURN)], axis=1)
_CIRCLE_SEGMENTS = np.hstack([_UNIT_CIRCLE[:-1], _UNIT_CIRCLE[1:]])


def fill_rect(
    frame: Framebuffer, x: int, y: int, width: int, height: int, color: int, opacity: float = 1.0
) -> None:
    """Fill a rectangle, given its top-left corner."""
    if not all(map(math.isfinite, (x, y, width, height))):
        return
    left, right = (int(min(max(edge, 0), frame.width)) for edge in (x, x + width))
    top, bottom = (int(min(max(edge, 0), frame.height)) for edge in (y, y + height))
    if opacity == 1:
        frame.pixels[top:bottom, left:right] = color & 0xFFFFFF
    else:
        weight = round(256 * check_range("opacity", opacity, 0, 1))
        _blend_rect(frame.pixels, (left, top, right, bottom), int(color) & 0xFFFFFF, weight)


def outline_rect(
    frame: Framebuffer, x: int, y: int, width: int, height: int, color: int, thickness: int = 1
) -> None:
    """Draw a border just inside a rectangle."""
    for top in (y, y + height - thickness):
        fill_rect(frame, x, top, width, thickness, color)
    for left in (x, x + width - thickness):
        fill_rect(frame, left, y, thickness, height, color)


def draw_lines(
    frame: Framebuffer, segments: ArrayLike, colors: ArrayLike, thickness: int = 1
) -> None:
    """Draw (n, 4) segments of x0, y0, x1, y1, in one color or one each. Non-finite ones vanish."""
    ends = np.array(segments, np.float64, order="C")
    if ends.size == 0:
        return
    if ends.ndim != 2 or ends.shape[1] != 4:
        raise ValueError(f"segments must have the shape (n, 4), not {ends.shape}")
    inks = colors_for(colors, len(ends))
    _draw_lines(frame.pixels, ends, inks, int(check_range("thickness", thickness, 1, 256)))


def draw_line(
    frame: Framebuffer, x0: float, y0: float, x1: float, y1: float, color: int, thickness: int = 1
) -> None:
    """Draw one line, both ends included."""
    draw_lines(frame, [(x0, y0, x1, y1)], color, thickness)


def path_segments(points: ArrayLike) -> NDArray[np.float64]:
    """The segments that join (n, 2) points in order."""
    corners = np.asarray(points, np.float64)
    return np.hstack([corners[:-1], corners[1:]])


def ellipse_segments(
    x: ArrayLike, y: ArrayLike, radius_x: ArrayLike, radius_y: ArrayLike
) -> NDArray[np.float64]:
    """The outline of one ellipse, or of many."""
    radii, centers = (
        np.array([*pair, *pair]).T.reshape(-1, 1, 4) for pair in ((radius_x, radius_y), (x, y))
    )
    return (_CIRCLE_SEGMENTS * radii + centers).reshape(-1, 4)


@kernel
def _blend_rect(
    pixels: NDArray[np.uint32], box: tuple[int, int, int, int], color: int, weight: int
) -> None:
    left, top, right, bottom = box
    for y in range(top, bottom):
        row = pixels[y, left:right]
        for x in range(len(row)):
            row[x] = mix(row[x], color, weight)


@helper
def _draw_along(
    pixels: NDArray[np.uint32], ends: tuple[float, float, float, float], color: int, thickness: int
) -> None:
    """Draw a line that is wider than it is tall: a short vertical stroke in each column."""
    height, width = pixels.shape
    x0, y0, x1, y1 = ends
    slope = (y1 - y0) / (x1 - x0) if x1 != x0 else 0.0
    left, right = min(x0, x1), max(x0, x1)
    if not (right >= 0.0 and left < width):
        return
    for x in range(math.floor(max(left, 0.0)), math.floor(min(right, width - 1.0)) + 1):
        top = y0 + (min(max(x + 0.5, left), right) - x0) * slope - (thickness - 1) / 2
        if -thickness < top < height:  # false for NaN
            for y in range(math.floor(top), math.floor(top) + thickness):
                if 0 <= y < height:
                    pixels[y, x] = color


@kernel
def _draw_lines(
    pixels: NDArray[np.uint32], ends: NDArray[np.float64], inks: NDArray[np.uint32], thickness: int
) -> None:
    for n in range(len(ends)):
        x0, y0, x1, y1 = ends[n, 0], ends[n, 1], ends[n, 2], ends[n, 3]
        if not math.isfinite(x0 + y0 + x1 + y1):
            continue
        # A steep line is a shallow one in the transposed picture.
        steep = abs(y1 - y0) > abs(x1 - x0)
        line = (y0, x0, y1, x1) if steep else (x0, y0, x1, y1)
        _draw_along(pixels.T if steep else pixels, line, inks[n], thickness)
