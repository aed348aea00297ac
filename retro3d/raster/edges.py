"""Projected 3D lines, tested against the depth buffer."""

import numpy as np
from numpy.typing import NDArray

from retro3d.jit import helper, kernel
from retro3d.raster.lanes import add_colors, lane
from retro3d.raster.vertices import (
    BEHIND,
    OPAQUE,
    Point,
    Projected,
    Target,
    cut_at_near,
)

_LIFT = 1.03  # a line on a surface must win against that surface


@helper
def _point(projected: Projected, vertex: int) -> Point:
    points = projected.points
    return (
        np.float64(points[0, vertex]),
        np.float64(points[1, vertex]),
        np.float64(points[2, vertex]),
    )


@helper
def _first_center(place: float, stop: int) -> int:
    """The first pixel whose center is at or past a place, held to 0..stop. NaN gives 0."""
    return int(np.ceil(place - 0.5 if place < stop else stop)) if place > 0.0 else 0


@helper
def _stroke(target: Target, a: Point, b: Point, color: int) -> None:
    """One pixel for each center passed along the longer axis, and at least one in all."""
    height, width = target.pixels.shape
    steep = abs(b[1] - a[1]) > abs(b[0] - a[0])
    if steep:
        a, b, height, width = (a[1], a[0], a[2]), (b[1], b[0], b[2]), width, height
    if b[0] < a[0]:
        a, b = b, a
    first, stop = _first_center(a[0], width), _first_center(b[0], width)
    length = b[0] - a[0]
    if first == stop:
        if not (0.0 <= a[0] < width and length < 1.0):
            return
        first, stop, length = int(a[0]), int(a[0]) + 1, np.inf
    for along in range(first, stop):
        share = (along + 0.5 - a[0]) / length
        aside, nearness = a[1] + (b[1] - a[1]) * share, a[2] + (b[2] - a[2]) * share
        if 0.0 <= aside < height:
            pixel = (along, int(aside)) if steep else (int(aside), along)
            if nearness * _LIFT > target.depth[pixel]:
                if target.blend == OPAQUE:
                    target.pixels[pixel], target.depth[pixel] = color, nearness
                else:
                    target.pixels[pixel] = lane(add_colors(target.pixels[pixel], color), 0)


@kernel
def stroke_edges(
    target: Target, projected: Projected, faces: NDArray[np.uint32], colors: NDArray[np.uint32]
) -> None:
    """Outline faces of any number of corners; a line is a face of two.

    Each edge is met once in each direction, and is drawn the time that its indices rise.
    """
    codes, corners = projected.codes, len(faces)
    for face in range(len(colors)):
        for corner in range(corners):
            i, j = faces[corner - 1, face], faces[corner, face]
            if i >= j or codes[i] & codes[j] & BEHIND:
                continue
            if codes[i] == BEHIND:
                i, j = j, i
            a, b = _point(projected, i), _point(projected, j)
            if codes[j] == BEHIND:
                b = cut_at_near(a, b, projected.near)
            _stroke(target, a, b, colors[face])
