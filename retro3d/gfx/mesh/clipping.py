"""Cutting at the near plane, behind which nothing can be projected. The other sides need no cut."""

import numpy as np
from numpy.typing import NDArray

from retro3d.gfx.color import mix
from retro3d.gfx.mesh.vertices import Paint, Place
from retro3d.kernels.jit import helper, signed


@helper
def place_at(places: NDArray[np.float32], vertex: int) -> Place:
    row = places[vertex]
    return Place(np.float64(row[0]), np.float64(row[1]), np.float64(row[2]), np.float64(row[3]))


@helper
def cut_at_near(front: Place, behind: Place, near: float) -> tuple[Place, float]:
    """Where an edge meets the near plane, and how far along the edge that is.

    Both triangles on an edge pass its ends in this same order, so they get the very same point.
    """
    depth, depth_behind = 1.0 / front.nearness, behind.nearness
    along = (depth - near) / (depth - depth_behind)
    x = front.x * depth + (behind.x - front.x * depth) * along
    y = front.y * depth + (behind.y - front.y * depth) * along
    return Place(x / near, y / near, 1.0 / near, 0.0), along


@helper
def _paint_between(paints: NDArray[np.float32], first: int, second: int, along: float) -> Paint:
    a, b = paints[first], paints[second]
    weight = int(256 * along + 0.5) if 0.0 <= along <= 1.0 else 0
    u, v = a[0] + (b[0] - a[0]) * along, a[1] + (b[1] - a[1]) * along
    front, back = mix(int(a[2]), int(b[2]), weight), mix(int(a[3]), int(b[3]), weight)
    return Paint(np.float64(u), np.float64(v), np.float64(front), np.float64(back))


@helper
def clip(
    places: NDArray[np.float32],
    paints: NDArray[np.float32],
    corners: tuple[int, int, int],
    near: float,
    spare: int,
) -> tuple[int, int, int, int]:
    """What is in front, as a quadrilateral whose last two corners may be the same.

    One or two of the corners are behind. The two new vertices are written from `spare` on.
    """
    a, b, c = signed(corners[0]), signed(corners[1]), signed(corners[2])
    for _ in range(2):  # turn the triangle until a is in front and c is not
        if place_at(places, a).is_behind or not place_at(places, c).is_behind:
            a, b, c = b, c, a
    keeps_b = not place_at(places, b).is_behind
    for new in range(2):
        front, behind = (a, c) if new else (b, c) if keeps_b else (a, b)
        place, along = cut_at_near(place_at(places, front), place_at(places, behind), near)
        for field in range(4):
            places[spare + new, field] = place[field]
        if len(paints):
            between = _paint_between(paints, front, behind, along)
            for field in range(4):
                paints[spare + new, field] = between[field]
    return (a, b, spare, spare + 1) if keeps_b else (a, spare, spare + 1, spare + 1)
