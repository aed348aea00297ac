"""2D lines, ellipses and rectangles. Pixel (x, y) covers x to x + 1 and y to y + 1."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

from retro3d.argument_errors import public, raise_for_bad_argument
from retro3d.errors import check_range
from retro3d.gfx.color import Color, mix, parse_color, parse_colors
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.gfx.lines import LineEnd, LineStyle, rasterize_line, rasterize_wide_line
from retro3d.kernels.binding import Unchecked
from retro3d.kernels.jit import helper, kernel, signed
from retro3d.kernels.signatures import Array1D, Array2D
from retro3d.kernels.simd import LANES, ints, load, store

_ANGLES = np.linspace(0, 2 * np.pi, 49)
_UNIT_CIRCLE = np.stack([np.cos(_ANGLES), np.sin(_ANGLES)], axis=1)
_CIRCLE_SEGMENTS = np.hstack([_UNIT_CIRCLE[:-1], _UNIT_CIRCLE[1:]])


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
    try:
        if not 0 <= opacity <= 1:
            check_range("opacity", opacity, 0, 1)
        _fill_rect.call(frame._flush(), x, y, x + width, y + height, parse_color(color), opacity)
    except Exception as error:
        raise_for_bad_argument(fill_rect, error, locals())
        raise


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
    draw_figure(frame, segments, colors, int(check_range("thickness", thickness, 1, 256)))


def draw_figure(
    frame: Framebuffer,
    segments: ArrayLike,
    colors: ArrayLike,
    thickness: int = 1,
    origin: tuple[float, float] = (0.0, 0.0),
    zoom: tuple[float, float] = (1.0, 1.0),
) -> None:
    """Draw as `draw_lines` does, with each end multiplied by `zoom` and added to `origin`."""
    ends = np.array(segments, np.float64, order="C")
    if ends.size == 0:
        return
    if ends.ndim != 2 or ends.shape[1] != 4:
        raise ValueError(f"segments must have the shape (n, 4), not {ends.shape}")
    packed = parse_colors(colors, len(ends))
    _draw_lines.call(frame._flush(), ends, packed, thickness, *origin, *zoom)


def draw_line(
    frame: Framebuffer, x0: float, y0: float, x1: float, y1: float, color: Color, thickness: int = 1
) -> None:
    """Draw a line from (x0, y0) to (x1, y1), including the pixels at both ends."""
    try:
        if not 1 <= thickness <= 256:
            check_range("thickness", thickness, 1, 256)
        _draw_line.call(frame._flush(), x0, y0, x1, y1, parse_color(color), thickness)
    except Exception as error:
        raise_for_bad_argument(draw_line, error, locals())
        raise


def path_segments(points: ArrayLike) -> NDArray[np.float64]:
    """Return the segments that join (n, 2) points in order."""
    corners = np.asarray(points, np.float64)
    return np.concatenate([corners[:-1], corners[1:]], axis=-1)


def ellipse_segments(
    x: ArrayLike, y: ArrayLike, radius_x: ArrayLike, radius_y: ArrayLike
) -> NDArray[np.float64]:
    """Return the segments that outline one ellipse, or many."""
    radii, centers = (
        np.array([*pair, *pair]).T.reshape(-1, 1, 4) for pair in ((radius_x, radius_y), (x, y))
    )
    return (_CIRCLE_SEGMENTS * radii + centers).reshape(-1, 4)


@helper
def clipped(edge: float, size: int) -> int:
    """Return the row or column of an edge, limited to a frame of this size."""
    return int(min(max(edge, 0.0), size))


@Unchecked
@kernel
def _fill_rect(
    pixels: Array2D[np.uint32], x0: float, y0: float, x1: float, y1: float, color: int, alpha: float
) -> None:
    if not math.isfinite((x1 - x0) + (y1 - y0)):
        return
    (height, width), weight = pixels.shape, int(256 * alpha + 0.5)
    left, right = clipped(x0, width), clipped(x1, width)
    for y in range(clipped(y0, height), clipped(y1, height)):
        for x in range(left, right, LANES):
            offset, count = y * width + x, right - x
            colors = (
                ints(color) if weight == 256 else mix(load(pixels, offset, count), color, weight)
            )
            store(pixels, offset, colors, count)


@helper
def _stroke(
    pixels: Array2D[np.uint32], ends: tuple[float, ...], color: int, thickness: int
) -> None:
    """Draw a line between the centers of the pixels that hold its ends."""
    x0, y0, x1, y1 = ends
    if not math.isfinite((x1 - x0) + (y1 - y0)):
        return
    a = LineEnd(np.floor(x0) + 0.5, np.floor(y0) + 0.5, 0.0)
    b = LineEnd(np.floor(x1) + 0.5, np.floor(y1) + 0.5, 0.0)
    if thickness == 1:
        rasterize_line(pixels, None, a, b, LineStyle(color, False, 1.0))
    else:
        rasterize_wide_line(pixels, a, b, color, thickness)


@Unchecked
@kernel
def _draw_line(
    pixels: Array2D[np.uint32], x0: float, y0: float, x1: float, y1: float, color: int, width: float
) -> None:
    _stroke(pixels, (x0, y0, x1, y1), color, int(width))


@Unchecked
@kernel
def _draw_lines(
    pixels: Array2D[np.uint32],
    ends: Array2D[np.float64],
    colors: Array1D[np.uint32],
    thickness: int,
    x: float,
    y: float,
    zoom_x: float,
    zoom_y: float,
) -> None:
    for n in range(len(ends)):
        x0, y0, x1, y1 = ends[n]
        placed = x + x0 * zoom_x, y + y0 * zoom_y, x + x1 * zoom_x, y + y1 * zoom_y
        _stroke(pixels, placed, signed(colors[n]), thickness)
