"""Clipping a triangle to the near plane and the guard band, by the Sutherland-Hodgman algorithm.

Nothing behind the near plane can be projected. The frame's sides need no clipping, since spans are
simply held to them. But float32 is too coarse far off screen, so triangles are also clipped to a
guard band: a square well outside the frame, which few of them cross.
"""

import math

import numpy as np

from retro3d.geometry.vector import Vector
from retro3d.gfx.mesh.transform import PIXEL_CENTER
from retro3d.gfx.mesh.workspace import MAX_POLYGON, Cluster
from retro3d.kernels.jit import helper, signed
from retro3d.kernels.records import Record
from retro3d.kernels.signatures import Array1D, Array2D
from retro3d.kernels.simd import Lanes, where

#: An outcode has a bit for each plane that a vertex is outside of. The first five are clipped to:
#: the near plane and the guard band's sides. The next four are the sides of the band being drawn.
CLIPPING_PLANES = 0b11111
#: The fields of a polygon's corner. VERTEX is its index in the cluster, or -1 if a cut has made it.
_X, _Y, _DEPTH, _U, _V, _BLUE, _VERTEX = 0, 1, 2, 3, 4, 5, 9


@helper
def outcodes_of(work: Record, points: Vector, near: float) -> Lanes:
    """Return the outcodes of eight points in clip space."""
    x, y, depth = points
    guard, side = depth * work.guard_band, depth * (work.width / 2 + 1)
    top = depth * (work.top - work.height / 2 - 1)
    bottom = depth * (work.bottom - work.height / 2 + 1)
    codes = where(depth >= near, 0, 1)  # NaN is outside
    codes |= where(x > guard, 2, 0) | where(x < 0.0 - guard, 4, 0)
    codes |= where(y > guard, 8, 0) | where(y < 0.0 - guard, 16, 0)
    codes |= where(x > side, 32, 0) | where(x < 0.0 - side, 64, 0)
    return codes | where(y > bottom, 128, 0) | where(y < top, 256, 0)


@helper
def start_polygon(work: Record, corner: int, vertex: int, color: int) -> None:
    """Make one of the cluster's vertices a corner of the triangle to be clipped."""
    fields = work.polygons[0, corner]
    for axis in range(3):
        fields[_X + axis] = work.clip_space[axis, vertex]
    fields[_U] = work.uvs[work.vertex_count + vertex, 0]
    fields[_V] = work.uvs[work.vertex_count + vertex, 1]
    for channel in range(4):
        fields[_BLUE + channel] = (color >> (8 * channel)) & 255
    fields[_VERTEX] = vertex


@helper
def _distance(corner: Array1D[np.float64], plane: int, near: float, guard_band: float) -> float:
    """Return how far inside one of the five planes a corner is."""
    if plane == 0:
        return corner[_DEPTH] - near
    offset = corner[_X] if plane < 3 else corner[_Y]
    return guard_band * corner[_DEPTH] - (offset if plane % 2 else -offset)


@helper
def clip_polygon(work: Record, near: float) -> Array2D[np.float64]:
    """Clip the triangle that `start_polygon` began, and return the corners that remain."""
    polygon, clipped, count = work.polygons[0], work.polygons[1], 3
    for plane in range(5):
        kept = 0
        for n in range(count):
            corner, following = polygon[n], polygon[(n + 1) % count]
            distance = _distance(corner, plane, near, work.guard_band)
            following_distance = _distance(following, plane, near, work.guard_band)
            if not math.isfinite(distance):
                return polygon[:0]
            if distance >= 0 and kept < MAX_POLYGON:
                for field in range(_VERTEX + 1):
                    clipped[kept, field] = corner[field]
                kept += 1
            if (distance >= 0) != (following_distance >= 0) and kept < MAX_POLYGON:
                # Both triangles on an edge measure from its inner end, so they get the same point.
                if distance < 0:
                    corner, following = following, corner
                    distance, following_distance = following_distance, distance
                t = distance / (distance - following_distance)
                for field in range(_VERTEX):
                    clipped[kept, field] = corner[field] + t * (following[field] - corner[field])
                clipped[kept, _VERTEX] = -1
                kept += 1
        polygon, clipped, count = clipped, polygon, kept
    return polygon[:count]


@helper
def project_corner(work: Record, cluster: Cluster, corner: Array1D[np.float64], vertex: int) -> int:
    """Write a clipped polygon's corner as a new vertex on screen, and return its color."""
    original = int(corner[_VERTEX])
    inv_depth = 1.0 / max(corner[_DEPTH], cluster.draw.near)
    work.screen[vertex, 0] = corner[_X] * inv_depth + (work.width / 2 - PIXEL_CENTER)
    work.screen[vertex, 1] = corner[_Y] * inv_depth + (work.height / 2 - PIXEL_CENTER)
    work.screen[vertex, 2] = inv_depth
    if original >= 0 and not signed(work.outcodes[original]) & CLIPPING_PLANES:
        # It must be exactly where the neighbors that are not clipped have it, or cracks would open.
        for axis in range(3):
            work.screen[vertex, axis] = work.screen[work.vertex_count + original, axis]
    work.uvs[vertex, 0] = corner[_U]
    work.uvs[vertex, 1] = corner[_V]
    color = 0
    for channel in range(4):
        color |= int(corner[_BLUE + channel] + 0.5) << (8 * channel)
    return color
