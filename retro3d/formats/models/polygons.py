"""Cutting concave polygons into triangles. A fan from one corner would spill out of them."""

import numpy as np
from numpy.typing import NDArray

#: Each ear is tested against every corner, so the cost grows with the square.
MAX_CORNERS = 1024


def recut_concave(
    vertices: NDArray[np.floating], faces: NDArray[np.integer], sizes: NDArray[np.intp]
) -> bool:
    """Mend `faces`, which are fans of `sizes` triangles each. False if one was too large for it."""
    if len(sizes) == len(faces):
        return True
    starts, first = np.cumsum(sizes) - sizes, vertices[faces[:, 0]]
    normals = np.cross(vertices[faces[:, 1]] - first, vertices[faces[:, 2]] - first)
    facing = np.add.reduceat(normals, starts)
    is_backward = np.einsum("ij,ij->i", normals, facing.repeat(sizes, axis=0)) < 0
    spills = np.logical_or.reduceat(is_backward, starts)

    quads = starts[spills & (sizes == 2)]  # of which there may be millions: take the other diagonal
    (a, b, c), d = faces[quads].T, faces[quads + 1, 2]
    faces[quads], faces[quads + 1] = np.stack([a, b, d], axis=1), np.stack([b, c, d], axis=1)

    fits = sizes + 2 <= MAX_CORNERS
    for number in np.flatnonzero(spills & (sizes > 2) & fits):
        fan = faces[starts[number] : starts[number] + sizes[number]]
        corners = np.concatenate([fan[0, :2], fan[:, 2]])
        fan[:] = corners[_clip_ears(_flattened(vertices[corners], facing[number]))]
    return not (spills & ~fits).any()


def _flattened(points: NDArray[np.floating], normal: NDArray[np.floating]) -> list[complex]:
    """As x + iy, seen along the nearest axis from the side where they run counter-clockwise."""
    axis = np.abs(normal).argmax()
    x, y = points[:, (axis + 1) % 3], points[:, (axis + 2) % 3]
    return (x + 1j * y * np.sign(normal[axis])).tolist()


def _turn(a: complex, b: complex, c: complex) -> float:
    """Positive if c is to the left of the line from a to b."""
    return ((b - a).conjugate() * (c - a)).imag


def _clip_ears(points: list[complex]) -> list[list[int]]:
    """Cut off corners that point outward and have no other corner in them, until three are left."""
    ring, triangles, place, misses = list(range(len(points))), [], 0, 0
    # If any corner lies in a would-be ear, then one that points inward does.
    dents = {ring[n - 1] for n in ring if _turn(points[n - 2], points[n - 1], points[n]) <= 0}
    while len(ring) > 3 and misses < len(ring):
        place %= len(ring)
        ear = [ring[place - 2], ring[place - 1], ring[place]]
        a, b, c = (points[n] for n in ear)
        if _turn(a, b, c) >= 0 and not any(_is_inside(points[n], a, b, c) for n in dents):
            triangles.append(ear)
            dents.discard(ring.pop(place - 1))
            misses = 0
        else:
            misses += 1
        place += 1
    # More than three are left only of a polygon that crosses itself.
    return triangles + [[ring[0], ring[n - 1], ring[n]] for n in range(2, len(ring))]


def _is_inside(point: complex, a: complex, b: complex, c: complex) -> bool:
    sides = (a, b), (b, c), (c, a)
    return all(_turn(start, end, point) >= 0 for start, end in sides) and point not in (a, b, c)
