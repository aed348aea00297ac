"""A bounding volume hierarchy (BVH) of triangles, split at medians.

The tree is complete, so it needs no pointers: node 1 is the root, and the children of node n are
2n and 2n + 1. The nodes of each level share the triangles evenly, in order.
"""

import math

import numpy as np

from retro3d.geometry.vector import Vector
from retro3d.geometry.vector_helpers import cross, dot, length, scaled, subtract, vector_of
from retro3d.kernels.jit import helper, kernel
from retro3d.kernels.signatures import Array1D, Array2D, Array3D

_LEAF_SIZE = 4
_ROOT, _DONE = 1, 0
_LOW, _HIGH = 0, 1
_PADDING = 1e-13  # Boxes grow by this fraction of their coordinates, which outweighs rounding.


def build_bvh(triangles: Array3D[np.float64]) -> tuple[Array3D[np.float64], Array3D[np.float64]]:
    """Return the triangles in the tree's order, and each node's lowest and highest corner."""
    leaves = 1 << (max(len(triangles) - 1, 0) // _LEAF_SIZE).bit_length()
    order, boxes = np.arange(len(triangles), dtype=np.int64), np.zeros((2 * leaves, 2, 3))
    _split(triangles[:, 0] + triangles[:, 1] + triangles[:, 2], order, leaves)
    triangles = triangles.take(order, axis=0)
    _fit_boxes(triangles, boxes)
    return triangles, boxes


@helper
def _triangle_range(node: int, level_size: int, count: int) -> tuple[int, int]:
    """Return where a node's triangles start and stop. A level's first node is `level_size`."""
    return (node - level_size) * count // level_size, (node + 1 - level_size) * count // level_size


@helper
def _widest_axis(centers: Array2D[np.float64], start: int, stop: int) -> int:
    widest, max_width = 0, 0.0
    for axis in range(3):
        low, high = math.inf, -math.inf
        for n in range(start, stop):
            low, high = min(low, centers[n, axis]), max(high, centers[n, axis])
        if high - low > max_width:
            widest, max_width = axis, high - low
    return widest


@helper
def _partition(
    centers: Array2D[np.float64], order: Array1D[np.int64], start: int, middle: int, stop: int
) -> None:
    """Move the lower centers along the widest axis to before `middle`, by Hoare's quickselect."""
    axis, first, last = _widest_axis(centers, start, stop), start, stop - 1
    while first < last:
        # The pivot is scattered, since the regular order of a mesh can defeat any fixed choice.
        pivot = centers[first + (first + last) * 2654435761 % (last - first), axis]
        left, right = first, last
        while left <= right:
            while centers[left, axis] < pivot:
                left += 1
            while centers[right, axis] > pivot:
                right -= 1
            if left <= right:
                order[left], order[right] = order[right], order[left]
                for k in range(3):
                    centers[left, k], centers[right, k] = centers[right, k], centers[left, k]
                left, right = left + 1, right - 1
        first = left if right < middle else first
        last = right if middle < left else last


@kernel
def _split(centers: Array2D[np.float64], order: Array1D[np.int64], leaves: int) -> None:
    """Divide each node's triangles between its children, from the root down."""
    level_size = 1
    while level_size < leaves:
        for node in range(level_size, 2 * level_size):
            start, middle = _triangle_range(2 * node, 2 * level_size, len(order))
            _, stop = _triangle_range(node, level_size, len(order))
            _partition(centers, order, start, middle, stop)
        level_size *= 2


@kernel
def _fit_boxes(triangles: Array3D[np.float64], boxes: Array3D[np.float64]) -> None:
    """Fit a box around each leaf's triangles, and then around each other node's children."""
    leaves = len(boxes) // 2
    for node in range(len(boxes) - 1, 0, -1):
        for axis in range(3):
            low, high = math.inf, -math.inf
            if node >= leaves:
                start, stop = _triangle_range(node, leaves, len(triangles))
                for n in range(start, stop):
                    a, b, c = vector_of(triangles[n, :, axis])
                    low, high = min(low, a, b, c), max(high, a, b, c)
                padding = _PADDING * max(abs(low), abs(high), 1.0)
                low, high = low - padding, high + padding
            else:
                low = min(boxes[2 * node, _LOW, axis], boxes[2 * node + 1, _LOW, axis])
                high = max(boxes[2 * node, _HIGH, axis], boxes[2 * node + 1, _HIGH, axis])
            boxes[node, _LOW, axis], boxes[node, _HIGH, axis] = low, high


@helper
def _skip(node: int) -> int:
    """Return the node that follows this one's subtree in depth-first order, or _DONE."""
    while node & 1:  # A second child is the last of its parent's.
        node >>= 1
    return node + 1 if node else _DONE


@kernel
def find_in_box(
    boxes: Array3D[np.float64],
    triangle_count: int,
    low: tuple[float, float, float],
    high: tuple[float, float, float],
    found: Array1D[np.int64],
) -> int:
    """Count the triangles in the leaves that overlap a box, and list as many as fit in `found`."""
    node, leaves, count = _ROOT, len(boxes) // 2, 0
    while node != _DONE:
        overlaps = True
        for axis in range(3):
            if boxes[node, _LOW, axis] > high[axis] or boxes[node, _HIGH, axis] < low[axis]:
                overlaps = False
        if overlaps and node >= leaves:
            start, stop = _triangle_range(node, leaves, triangle_count)
            for index in range(start, stop):
                if count < len(found):
                    found[count] = index
                count += 1
        node = 2 * node if overlaps and node < leaves else _skip(node)
    return count


@helper
def _meets_box(box: Array2D[np.float64], origin: Vector, direction: Vector, reach: float) -> bool:
    """Return whether a ray is ever between all three pairs of a box's sides: the slab test."""
    enter, leave = 0.0, reach
    for axis in range(3):
        inverse = 1 / direction[axis] if abs(direction[axis]) > 1e-200 else 1e200
        at_low = (box[_LOW, axis] - origin[axis]) * inverse
        at_high = (box[_HIGH, axis] - origin[axis]) * inverse
        enter, leave = max(enter, min(at_low, at_high)), min(leave, max(at_low, at_high))
    return enter <= leave * (1 + _PADDING)


@helper
def _to_ray_space(
    corner: Array1D[np.float64], origin: Vector, axes: tuple[Vector, Vector, Vector]
) -> Vector:
    offset = subtract(vector_of(corner), origin)
    return Vector(dot(offset, axes[0]), dot(offset, axes[1]), dot(offset, axes[2]))


@helper
def _distance_along_z(a: Vector, b: Vector, c: Vector) -> float:
    """Return where the z axis meets a triangle, or -1.

    Two triangles get the very same number for an edge that they share, so no ray slips between
    them (Woop, Benthin and Wald, "Watertight Ray/Triangle Intersection").
    """
    u, v, w = b.x * c.y - b.y * c.x, c.x * a.y - c.y * a.x, a.x * b.y - a.y * b.x
    is_inside = (min(u, v, w) >= 0) != (max(u, v, w) <= 0)
    # Seen edge-on, a triangle that is off to one side could pass that test by rounding.
    is_beside = min(_dot_xy(a, b), _dot_xy(b, c), _dot_xy(c, a)) > 0
    return (u * a.z + v * b.z + w * c.z) / (u + v + w) if is_inside and not is_beside else -1.0


@helper
def _dot_xy(a: Vector, b: Vector) -> float:
    return a.x * b.x + a.y * b.y


@kernel
def cast_ray(
    triangles: Array3D[np.float64],
    boxes: Array3D[np.float64],
    start: tuple[float, float, float],
    unit: tuple[float, float, float],
    reach: float,
) -> tuple[float, float, float, float]:
    """Return the distance to the first hit, or -1, and then the normal that faces the ray."""
    # Choose axes in which the ray runs along z.
    origin, direction = Vector(start[0], start[1], start[2]), Vector(unit[0], unit[1], unit[2])
    side = cross(direction, Vector(1.0, 0.0, 0.0) if abs(unit[0]) < 0.5 else Vector(0.0, 1.0, 0.0))
    axes = side, cross(direction, side), direction

    node, leaves = _ROOT, len(boxes) // 2
    nearest, normal = -1.0, direction
    while node != _DONE:
        meets = _meets_box(boxes[node], origin, direction, reach)
        if meets and node >= leaves:
            first, stop = _triangle_range(node, leaves, len(triangles))
            for index in range(first, stop):
                a, b, c = triangles[index, 0], triangles[index, 1], triangles[index, 2]
                distance = _distance_along_z(
                    _to_ray_space(a, origin, axes),
                    _to_ray_space(b, origin, axes),
                    _to_ray_space(c, origin, axes),
                )
                if 0 <= distance <= reach:
                    corner = vector_of(a)
                    face = cross(subtract(vector_of(b), corner), subtract(vector_of(c), corner))
                    if length(face) > 0:  # Each hit shortens the ray, so that it meets fewer boxes.
                        nearest = reach = distance
                        sign = -1.0 if dot(face, direction) > 0 else 1.0
                        normal = scaled(face, sign / length(face))
        node = 2 * node if meets and node < leaves else _skip(node)
    return nearest, normal.x, normal.y, normal.z
