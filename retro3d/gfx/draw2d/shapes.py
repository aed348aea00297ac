"""2D lines, ellipses and rectangles. Pixel (x, y) covers x to x + 1 and y to y + 1."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

from retro3d.errors import check_range
from retro3d.gfx.color import Color, color_of, colors_for, mix
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.gfx.lines import LineEnd, LineStyle, stroke_thin, stroke_wide
from retro3d.kernels.jit import helper, kernel
from retro3d.kernels.signatures import Array1D, Array2D
from retro3d.kernels.simd import LANES, load, store
from retro3d.slips import public

_ANGLES = np.linspace(0, 2 * np.pi, 49)
_UNIT_CIRCLE = np.stack([np.cos(_ANGLES), np.sin(_ANGLES)], axis=1)
_CIRCLE_SEGMENTS = np.hstack([_UNIT_CIRCLE[:-1], _UNIT_CIRCLE[1:]])


@public
def fill_rect(
    frame: Framebuffer,
    x: float,
    y: float,
    width: float,
    height: float,
    color: Color,
    opacity: float = 1.0,
) -> None:
    """Fill a rectangle, given its top-left corner."""
    if not all(map(math.isfinite, (x, y, width, height))):
        return
    left, right = (int(min(max(edge, 0), frame.width)) for edge in (x, x + width))
    top, bottom = (int(min(max(edge, 0), frame.height)) for edge in (y, y + height))
    if opacity == 1:
        frame.pixels[top:bottom, left:right] = color_of(color)
    else:
        weight = round(256 * check_range("opacity", opacity, 0, 1))
        _blend_rect(frame.pixels, (left, top, right, bottom), color_of(color), weight)


def outline_rect(
    frame: Framebuffer, x: int, y: int, width: int, height: int, color: int, thickness: int = 1
) -> None:
    """Draw a border just inside a rectangle."""
    for top in (y, y + height - thickness):
        fill_rect(frame, x, top, width, thickness, color)
    for left in (x, x + width - thickness):
        fill_rect(frame, left, y, thickness, height, color)


@public
def draw_lines(
    frame: Framebuffer, segments: ArrayLike, colors: ArrayLike, thickness: int = 1
) -> None:
    """Draw (n, 4) segments of x0, y0, x1, y1 in one color or one each. Skip non-finite ones."""
    ends = np.array(segments, np.float64, order="C")
    if ends.size == 0:
        return
    if ends.ndim != 2 or ends.shape[1] != 4:
        raise ValueError(f"segments must have the shape (n, 4), not {ends.shape}")
    packed = colors_for(colors, len(ends))
    _draw_lines(frame.pixels, ends, packed, int(check_range("thickness", thickness, 1, 256)))


@public
def draw_line(
    frame: Framebuffer, x0: float, y0: float, x1: float, y1: float, color: Color, thickness: int = 1
) -> None:
    """Draw a line from (x0, y0) to (x1, y1), including the pixels at both ends."""
    ends = [(float(x0), float(y0), float(x1), float(y1))]
    draw_lines(frame, ends, color_of(color), thickness)


def path_segments(points: ArrayLike) -> NDArray[np.float64]:
    """Return the segments that join (n, 2) points in order."""
    corners = np.asarray(points, np.float64)
    return np.hstack([corners[:-1], corners[1:]])


def ellipse_segments(
    x: ArrayLike, y: ArrayLike, radius_x: ArrayLike, radius_y: ArrayLike
) -> NDArray[np.float64]:
    """Return the segments that outline one ellipse, or many."""
    radii, centers = (
        np.array([*pair, *pair]).T.reshape(-1, 1, 4) for pair in ((radius_x, radius_y), (x, y))
    )
    return (_CIRCLE_SEGMENTS * radii + centers).reshape(-1, 4)


@kernel
def _blend_rect(
    pixels: Array2D[np.uint32], box: tuple[int, int, int, int], color: int, weight: int
) -> None:
    """Blend a color over a clipped rectangle, with a weight from 0 to 256."""
    left, top, right, bottom = box
    for y in range(top, bottom):
        for x in range(left, right, LANES):
            offset, count = y * pixels.shape[1] + x, right - x
            store(pixels, offset, mix(load(pixels, offset, count), color, weight), count)


@helper
def _center_of_pixel(x: float, y: float) -> LineEnd:
    return LineEnd(np.floor(x) + 0.5, np.floor(y) + 0.5, 0.0)


@kernel
def _draw_lines(
    pixels: Array2D[np.uint32],
    ends: Array2D[np.float64],
    colors: Array1D[np.uint32],
    thickness: int,
) -> None:
    for n in range(len(ends)):
        x0, y0, x1, y1 = ends[n]
        if not math.isfinite((x1 - x0) + (y1 - y0)):
            continue
        a, b = _center_of_pixel(x0, y0), _center_of_pixel(x1, y1)
        if thickness == 1:
            stroke_thin(pixels, None, a, b, LineStyle(colors[n], False, 1.0))
        else:
            stroke_wide(pixels, a, b, colors[n], thickness)
