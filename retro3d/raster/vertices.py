"""The first stage for triangles and 3D lines: vertices to the screen, and the near plane."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from retro3d.geometry.camera import Matrix
from retro3d.jit import helper, hot_kernel
from retro3d.raster.lanes import LANES, ceiling, clamp, load, store, where

#: How a fill meets what is there. Only the first writes depth; all test it.
OPAQUE, ADDITIVE, MULTIPLIED = range(3)
#: A vertex's code holds the first column and row whose centers are not before it, held to the
#: frame. A triangle covers no center if its three columns, or its three rows, are the same.
ROW_SHIFT, COLUMN_MASK, BEHIND = 14, 2**14 - 1, 2**30
#: A span starts at the first pixel whose center is at or past its edge: the top-left rule. The
#: hair more keeps rounding from moving an edge off a center that it passes through.
CENTER = 0.5 + 2**-13

Point = tuple[float, float, float]  # x and y in pixels, and 1 / depth


class Target(NamedTuple):
    pixels: NDArray[np.uint32]
    depth: NDArray[np.float32]
    blend: int


class Projected(NamedTuple):
    #: (3, n) of Points. A vertex BEHIND the near plane has none, and keeps its undivided values.
    points: NDArray[np.float32]
    codes: NDArray[np.int32]
    near: float


@hot_kernel
def project(
    vertices: NDArray[np.float32], matrix: Matrix, size: tuple[int, int], out: Projected
) -> None:
    """`vertices` is (3, n), with n a multiple of LANES."""
    per_a, per_b, per_c, offset = matrix
    for n in range(0, vertices.shape[1], LANES):
        a, b, c = load(vertices[0], n), load(vertices[1], n), load(vertices[2], n)
        x = a * per_a[0] + b * per_b[0] + c * per_c[0] + offset[0]
        y = a * per_a[1] + b * per_b[1] + c * per_c[1] + offset[1]
        depth = a * per_a[2] + b * per_b[2] + c * per_c[2] + offset[2]
        in_front = depth >= out.near  # false for NaN
        x, y = where(in_front, x / depth, x), where(in_front, y / depth, y)
        store(out.points[0], n, x)
        store(out.points[1], n, y)
        store(out.points[2], n, where(in_front, 1.0 / depth, depth))
        column, row = ceiling(clamp(x - CENTER, 0, size[0])), ceiling(clamp(y - 0.5, 0, size[1]))
        store(out.codes, n, where(in_front, column | row << ROW_SHIFT, BEHIND))


@helper
def cut_at_near(front: Point, behind: Point, near: float) -> Point:
    """Where an edge meets the near plane.

    Both triangles on an edge pass its ends in this same order, so they get the very same point.
    """
    depth = 1.0 / front[2]
    share = (depth - near) / (depth - behind[2])
    x = front[0] * depth + (behind[0] - front[0] * depth) * share
    y = front[1] * depth + (behind[1] - front[1] * depth) * share
    return x / near, y / near, 1.0 / near
