"""Filling projected triangles scanline by scanline, against a depth buffer.

Most triangles are a few pixels large, and cost more to set up than to fill. So eight are culled,
clipped, sorted and stepped down together, one in each lane, and only their spans go one by one.
"""

import numpy as np
from numpy.typing import NDArray

from retro3d.jit import helper, hot_kernel
from retro3d.raster.lanes import (
    LANES,
    Lanes,
    bits,
    ceiling,
    clamp,
    floats,
    gather,
    greatest,
    load,
    where,
)
from retro3d.raster.spans import CAPACITY, Spans, fill_spans, make_spans, queue_spans
from retro3d.raster.vertices import (
    BEHIND,
    CENTER,
    COLUMN_MASK,
    ROW_SHIFT,
    Projected,
    Target,
    cut_at_near,
)

STRIP = 16  # threads share the frame by columns, in whole cache lines
_A, _B, _C = 1, 2, 4  # a bit for each corner that is behind the near plane
Points = tuple[Lanes, Lanes, Lanes]  # eight of x and y in pixels, and of 1 / depth
_Job = tuple[Target, Spans, tuple[int, int]]  # and the columns that this thread draws


@helper
def _pick(mask: Lanes, if_set: Points, if_clear: Points) -> Points:
    return (
        where(mask, if_set[0], if_clear[0]),
        where(mask, if_set[1], if_clear[1]),
        where(mask, if_set[2], if_clear[2]),
    )


@helper
def _anchor(a: Points, b: Points) -> Points:
    """The end nearer the screen. The other may be too far off for float32 to measure from."""
    return _pick(a[0] * a[0] + a[1] * a[1] < b[0] * b[0] + b[1] * b[1], a, b)


@helper
def _scan_eight(job: _Job, a: Points, b: Points, c: Points, colors: Lanes, slots: int) -> int:
    """Queue the triangles' spans after the `slots` in use, and return how many are in use then."""
    target, spans, (first, stop) = job
    bx, by, bw = b[0] - a[0], b[1] - a[1], b[2] - a[2]
    cx, cy, cw = c[0] - a[0], c[1] - a[1], c[2] - a[2]
    area = bx * cy - by * cx
    across, down = (bw * cy - cw * by) / area, (cw * bx - bw * cx) / area
    a, b = _pick(b[1] < a[1], b, a), _pick(b[1] < a[1], a, b)
    b, c = _pick(c[1] < b[1], c, b), _pick(c[1] < b[1], b, c)
    a, b = _pick(b[1] < a[1], b, a), _pick(b[1] < a[1], a, b)

    # An edge's line depends on its two ends alone, so the triangles that share it agree exactly.
    long, upper, lower = _anchor(a, c), _anchor(a, b), _anchor(b, c)
    long_slope = (c[0] - a[0]) / (c[1] - a[1])
    upper_slope, lower_slope = (b[0] - a[0]) / (b[1] - a[1]), (c[0] - b[0]) / (c[1] - b[1])
    height = len(target.pixels)
    y, bend = ceiling(clamp(a[1] - 0.5, 0, height)), ceiling(clamp(b[1] - 0.5, 0, height))
    # y points down, so counter-clockwise is negative. A bad vertex makes the area infinite or NaN.
    faces_us = (area < 0.0) & (area > -np.inf)
    bottom = where(faces_us, ceiling(clamp(c[1] - 0.5, 0, height)), 0)
    for _ in range(greatest(bottom - y)):
        center = floats(y) + 0.5
        short, slope = _pick(y < bend, upper, lower), where(y < bend, upper_slope, lower_slope)
        one = ceiling(clamp(long[0] + (center - long[1]) * long_slope - CENTER, first, stop))
        other = ceiling(clamp(short[0] + (center - short[1]) * slope - CENTER, first, stop))
        left = where(one < other, one, other)
        lengths = where(y < bottom, where(one < other, other, one) - left, 0)
        nearness = short[2] + (center - short[1]) * down + (0.5 - short[0]) * across
        queue_spans(spans, slots, (y, left, lengths, colors), (nearness, across))
        y, slots = y + 1, slots + LANES
        if slots == CAPACITY:
            fill_spans(target, spans, slots, stop)
            slots = 0
    return slots


@helper
def _clip(a: Points, b: Points, c: Points, behind: Lanes, near: float) -> tuple[Points, ...]:
    """What is in front of the near plane, as a quadrilateral whose last corners may coincide.

    The corners are first turned until a is in front and c is not.
    """
    for _ in range(2):
        turn = (behind != 0) & (behind & (_A | _C) != _C)
        a, b, c = _pick(turn, b, a), _pick(turn, c, b), _pick(turn, a, c)
        behind = where(turn, behind >> 1 | (behind & _A) << 2, behind)
    last = _pick(behind == 0, c, cut_at_near(a, c, near))
    cut = cut_at_near(_pick(behind == _B | _C, a, b), _pick(behind == _B | _C, b, c), near)
    return a, _pick(behind == _B | _C, cut, b), _pick(behind == _C, cut, last), last


@helper
def _may_show(a: Lanes, b: Lanes, c: Lanes, columns: tuple[int, int]) -> Lanes:
    """From vertex codes: false where a triangle is sure to cover no pixel center in `columns`."""
    first, stop = columns
    column_a = clamp(a & COLUMN_MASK, first, stop)
    column_b = clamp(b & COLUMN_MASK, first, stop)
    column_c = clamp(c & COLUMN_MASK, first, stop)
    differing = (a ^ b) | (a ^ c)
    spans_columns = ((column_a ^ column_b) | (column_a ^ column_c)) != 0
    spans_rows, crosses_near = (differing >> ROW_SHIFT) != 0, (differing & BEHIND) != 0
    return (spans_columns & spans_rows) | crosses_near


@helper
def _points(projected: Projected, vertices: Lanes) -> Points:
    points = projected.points
    return gather(points[0], vertices), gather(points[1], vertices), gather(points[2], vertices)


def fill_triangles(
    target: Target,
    projected: Projected,
    faces: NDArray[np.uint32],
    colors: NDArray[np.uint32],
    first_strip: int,
    stop_strip: int,
) -> None:
    """Draw within some strips of the frame. The last strip takes the columns that are left over."""
    width = target.pixels.shape[1]
    stop = width if stop_strip >= width // STRIP else stop_strip * STRIP
    _fill((target, make_spans(), (first_strip * STRIP, stop)), projected, faces, colors)


@hot_kernel
def _fill(
    job: _Job, projected: Projected, faces: NDArray[np.uint32], colors: NDArray[np.uint32]
) -> None:
    (target, spans, columns), codes, slots = job, projected.codes, 0
    for face in range(0, len(colors), LANES):
        count = len(colors) - face
        i, j, k = (
            load(faces[0], face, count),
            load(faces[1], face, count),
            load(faces[2], face, count),
        )
        code_a, code_b, code_c = gather(codes, i), gather(codes, j), gather(codes, k)
        if not bits(_may_show(code_a, code_b, code_c, columns)):
            continue
        a, b, c = _points(projected, i), _points(projected, j), _points(projected, k)
        behind = (
            where(code_a == BEHIND, _A, 0)
            | where(code_b == BEHIND, _B, 0)
            | where(code_c == BEHIND, _C, 0)
        )
        d, pieces = c, 1
        if bits(behind != 0):
            a, b, c, d = _clip(a, b, c, behind, projected.near)
            a, pieces = (where(behind == _A | _B | _C, np.nan, a[0]), a[1], a[2]), 2
        for _ in range(pieces):
            slots = _scan_eight(job, a, b, c, load(colors, face, count), slots)
            b, c = c, d
    fill_spans(target, spans, slots, columns[1])
