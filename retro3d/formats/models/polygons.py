"""Triangulate concave polygons by ear clipping. A triangle fan would spill outside them."""

import numpy as np
from numpy.typing import NDArray

#: Each ear is tested against every corner, so the cost grows with the square.
MAX_CORNERS = 1024


def retriangulate_concave(
    vertices: NDArray[np.floating], faces: NDArray[np.integer], sizes: NDArray[np.intp]
) -> bool:
    """Fix `faces` in place, and return False if a concave polygon was too large to fix.

    `faces` holds one triangle fan for each polygon, and `sizes` holds each fan's triangle count.
    """
    if len(sizes) == len(faces):
        return True
    # A fan is wrong if one of its triangles faces away from the polygon's normal.
    starts = np.cumsum(sizes) - sizes
    first = vertices[faces[:, 0]]
    normals = np.cross(vertices[faces[:, 1]] - first, vertices[faces[:, 2]] - first)
    polygon_normals = np.add.reduceat(normals, starts)
    is_backward = np.einsum("ij,ij->i", normals, polygon_normals.repeat(sizes, axis=0)) < 0
    is_concave = np.logical_or.reduceat(is_backward, starts)

    quads = starts[is_concave & (sizes == 2)]  # A quad only needs its other diagonal.
    (a, b, c), d = faces[quads].T, faces[quads + 1, 2]
    faces[quads], faces[quads + 1] = np.stack([a, b, d], axis=1), np.stack([b, c, d], axis=1)

    fits = sizes + 2 <= MAX_CORNERS
    for number in np.flatnonzero(is_concave & (sizes > 2) & fits):
        fan = faces[starts[number] : starts[number] + sizes[number]]
        corners = np.concatenate([fan[0, :2], fan[:, 2]])
        fan[:] = corners[_clip_ears(_project_to_2d(vertices[corners], polygon_normals[number]))]
    return not (is_concave & ~fits).any()


def _project_to_2d(points: NDArray[np.floating], normal: NDArray[np.floating]) -> list[complex]:
    """Project points along the normal's major axis to x + iy, with counterclockwise winding."""
    axis = np.abs(normal).argmax()
    x, y = points[:, (axis + 1) % 3], points[:, (axis + 2) % 3]
    return (x + 1j * y * np.sign(normal[axis])).tolist()


def _cross(a: complex, b: complex, c: complex) -> float:
    """Return the 2D cross product, which is positive if c is left of the line from a to b."""
    return ((b - a).conjugate() * (c - a)).imag


def _clip_ears(points: list[complex]) -> list[list[int]]:
    """Cut off ears, which are convex corners that contain no other vertex, until three remain."""
    ring, triangles, index, misses = list(range(len(points))), [], 0, 0
    # Only reflex (inward) vertices need testing: if any vertex is inside an ear, a reflex one is.
    reflex = {ring[n - 1] for n in ring if _cross(points[n - 2], points[n - 1], points[n]) <= 0}
    while len(ring) > 3 and misses < len(ring):
        index %= len(ring)
        ear = [ring[index - 2], ring[index - 1], ring[index]]
        a, b, c = (points[n] for n in ear)
        if _cross(a, b, c) >= 0 and not any(_is_inside(points[n], a, b, c) for n in reflex):
            triangles.append(ear)
            reflex.discard(ring.pop(index - 1))
            misses = 0
        else:
            misses += 1
        index += 1
    # More than three vertices remain only if the polygon intersects itself.
    return triangles + [[ring[0], ring[n - 1], ring[n]] for n in range(2, len(ring))]


def _is_inside(point: complex, a: complex, b: complex, c: complex) -> bool:
    sides = (a, b), (b, c), (c, a)
    return all(_cross(start, end, point) >= 0 for start, end in sides) and point not in (a, b, c)
