"""Where each copy of a mesh stands before the camera. Those that are out of view go no further."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from retro3d.geometry.quaternion import Quaternion
from retro3d.geometry.vector import Vector
from retro3d.kernels.jit import helper, kernel

#: Where each part of a copy starts in its row of floats.
POSITION, ORIENTATION, SCALE, TINT, COPY_LENGTH = 0, 3, 7, 10, 11
#: A transform is four rows: what the x, y and z axes become, and then the origin. The world is
#: measured from the camera, so float32 is as good 1,000 km out as at home.
PLACEMENT = np.dtype(
    [
        ("to_view", "f4", (4, 3)),
        ("to_world", "f4", (4, 3)),
        ("normal_to_world", "f4", (4, 3)),
        ("handedness", "f4"),  # -1 if it is mirrored, which turns its faces round
        ("tint", "u4"),
    ]
)
Fields = tuple[Any, ...]  # those of a Lens or a Sphere, in plain tuples


class Viewport(NamedTuple):
    """From view space, where x is right, y is up and the camera looks along -z, to pixels."""

    focal_x: float  # pixels across one unit, at depth 1
    focal_y: float
    width: int
    height: int
    near: float
    snaps: bool  # vertices to whole pixels


class Lens(NamedTuple):
    position: Vector
    orientation: Quaternion
    viewport: Viewport


class Sphere(NamedTuple):
    center: Vector
    radius: float


@helper
def _rotate(turn: Quaternion, v: Vector) -> Vector:
    w, x, y, z = turn
    i, j, k = 2 * (y * v.z - z * v.y), 2 * (z * v.x - x * v.z), 2 * (x * v.y - y * v.x)
    return Vector(
        v.x + w * i + y * k - z * j, v.y + w * j + z * i - x * k, v.z + w * k + x * j - y * i
    )


@helper
def transform(rows: NDArray[np.float32], point: Vector) -> Vector:
    """For one point, or for eight in lanes."""
    x, y, z = point
    return Vector(
        x * rows[0, 0] + y * rows[1, 0] + z * rows[2, 0] + rows[3, 0],
        x * rows[0, 1] + y * rows[1, 1] + z * rows[2, 1] + rows[3, 1],
        x * rows[0, 2] + y * rows[1, 2] + z * rows[2, 2] + rows[3, 2],
    )


@helper
def _set_row(rows: NDArray[np.float32], row: int, vector: Vector, factor: float) -> None:
    rows[row, 0] = vector.x * factor
    rows[row, 1] = vector.y * factor
    rows[row, 2] = vector.z * factor


@helper
def _is_out_of_view(viewport: Viewport, sphere: Sphere) -> bool:
    """Whether a sphere in view space is wholly behind the camera, or past a side of the picture."""
    (x, y, z), radius = sphere
    half_width, half_height = (
        viewport.width / 2 / viewport.focal_x,
        viewport.height / 2 / viewport.focal_y,
    )
    return (
        z > radius
        or abs(x) + z * half_width > radius * math.sqrt(1 + half_width * half_width)
        or abs(y) + z * half_height > radius * math.sqrt(1 + half_height * half_height)
    )


@kernel
def place_copies(
    copies: NDArray[np.float64], lens: Fields, sphere: Fields, placements: NDArray[np.void]
) -> int:
    """Write a placement for each copy that may show, and return how many those are."""
    eye, facing, viewport = Vector(*lens[0]), Quaternion(*lens[1]), Viewport(*lens[2])
    bounds, count = Sphere(Vector(*sphere[0]), sphere[1]), 0
    to_view = Quaternion(facing.w, -facing.x, -facing.y, -facing.z)
    for n in range(len(copies)):
        copy, placement = copies[n], placements[count]
        place, turn, scale = copy[POSITION:], copy[ORIENTATION:], copy[SCALE:]
        orientation = Quaternion(turn[0], turn[1], turn[2], turn[3])
        for row in range(4):
            if row < 3:
                axis = Vector(1.0 * (row == 0), 1.0 * (row == 1), 1.0 * (row == 2))
                world, stretch = _rotate(orientation, axis), scale[row]
            else:
                world, stretch = Vector(place[0] - eye.x, place[1] - eye.y, place[2] - eye.z), 1.0
            _set_row(placement["to_world"], row, world, stretch)
            _set_row(placement["to_view"], row, _rotate(to_view, world), stretch)
            # Stretching a surface along an axis tips its normals away from that axis.
            _set_row(placement["normal_to_world"], row, world, 1 / stretch if row < 3 else 0.0)
        placement["handedness"] = -1.0 if scale[0] * scale[1] * scale[2] < 0 else 1.0
        placement["tint"] = int(copy[TINT])
        radius = bounds.radius * max(abs(scale[0]), abs(scale[1]), abs(scale[2]))
        center = transform(placement["to_view"], bounds.center)
        count += not _is_out_of_view(viewport, Sphere(center, radius))
    return count
