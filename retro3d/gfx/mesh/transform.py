"""The matrix that takes a mesh's vertices to clip space.

Clip space here has x to the right and y downwards, both in pixels times depth from the middle of
the frame. Its z is the depth, which is the distance along the camera's line of sight.
"""

import math
from typing import NamedTuple

import numpy as np

from retro3d.geometry.vector import Vector
from retro3d.geometry.vector_helpers import dot, vector_of
from retro3d.gfx.mesh.commands import FACING_CAMERA, UPRIGHT
from retro3d.kernels.jit import helper
from retro3d.kernels.records import Record
from retro3d.kernels.signatures import Array1D, Array2D
from retro3d.kernels.simd import Lanes, load, multiply_add

#: Screen coordinates are moved by this much, so that pixel centers are whole numbers. The hair over
#: a half keeps rounding from moving an edge off a center that it passes through.
PIXEL_CENTER = 0.5 + 2**-13


class Axes(NamedTuple):
    """A rotation matrix, as the directions that it turns x, y and z to."""

    right: Vector
    up: Vector
    back: Vector


@helper
def load_vectors(rows: Array1D[np.float32], row_length: int, first: int) -> Vector:
    """Read eight vectors from rows of x, y and z."""
    return Vector(
        load(rows, first), load(rows, row_length + first), load(rows, 2 * row_length + first)
    )


@helper
def unrotate(axes: Axes, vector: Vector) -> Vector:
    """Turn a vector by the inverse of a rotation."""
    return Vector(dot(axes.right, vector), dot(axes.up, vector), dot(axes.back, vector))


@helper
def axes_of(quaternion: Array1D[np.float64]) -> Axes:
    w, x, y, z = quaternion[0], quaternion[1], quaternion[2], quaternion[3]
    return Axes(
        Vector(1 - 2 * (y * y + z * z), 2 * (x * y + w * z), 2 * (x * z - w * y)),
        Vector(2 * (x * y - w * z), 1 - 2 * (x * x + z * z), 2 * (y * z + w * x)),
        Vector(2 * (x * z + w * y), 2 * (y * z - w * x), 1 - 2 * (x * x + y * y)),
    )


@helper
def instance_axes(draw: Record, pose: Record) -> Axes:
    """Return how an instance is turned in the world."""
    is_billboard = draw.facing == FACING_CAMERA or draw.facing == UPRIGHT
    axes = axes_of(draw.camera_orientation if is_billboard else pose.orientation)
    if draw.facing != UPRIGHT:
        return axes
    # Face against the camera's heading, which its roll does not change.
    x, z = axes.back.x, axes.back.z
    length = math.sqrt(x * x + z * z)
    x, z = (x / length, z / length) if length > 1e-9 else (0.0, 1.0)
    return Axes(Vector(z, 0.0, -x), Vector(0.0, 1.0, 0.0), Vector(x, 0.0, z))


@helper
def write_matrix(
    matrix: Array2D[np.float32],
    draw: Record,
    pose: Record,
    origin: Vector,
    focal: tuple[float, float],
) -> None:
    """Write the (3, 4) model-view-projection matrix for vertices measured from `origin`.

    The camera's position is subtracted in float64, so float32 is as good 1,000 km out as at home.
    """
    camera, axes = axes_of(draw.camera_orientation), instance_axes(draw, pose)
    scale = vector_of(pose.scale)
    position, eye = vector_of(pose.position), vector_of(draw.camera_position)
    offset = Vector(position.x - eye.x, position.y - eye.y, position.z - eye.z)
    for row in range(3):
        # Each row measures along one of the camera's axes.
        factor = (focal[0], -focal[1], -1.0)[row]
        x, y, z = unrotate(axes, camera[row])
        along = Vector(x * scale.x, y * scale.y, z * scale.z)
        matrix[row, 0] = along.x * factor
        matrix[row, 1] = along.y * factor
        matrix[row, 2] = along.z * factor
        matrix[row, 3] = (dot(camera[row], offset) + dot(along, origin)) * factor
    for column in range(4):
        matrix[1, column] += draw.shear * focal[1] * np.float64(matrix[2, column])


@helper
def _row_times(row: Array1D[np.float32], points: Vector) -> Lanes:
    x, y, z = points
    return multiply_add(x, row[0], multiply_add(y, row[1], multiply_add(z, row[2], row[3])))


@helper
def transform(matrix: Array2D[np.float32], points: Vector) -> Vector:
    """Multiply eight points by a (3, 4) matrix."""
    return Vector(
        _row_times(matrix[0], points), _row_times(matrix[1], points), _row_times(matrix[2], points)
    )
