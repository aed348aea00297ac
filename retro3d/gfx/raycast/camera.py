"""The raycaster's camera, and the conversions between the map and the screen."""

import math
from typing import NamedTuple

from retro3d.kernels.jit import helper
from retro3d.kernels.records import Record
from retro3d.kernels.simd import Lanes


class Viewpoint(NamedTuple):
    """A Viewpoint describes the camera for a frame of any size. Lengths are in cells."""

    x: float
    y: float
    angle: float  # in degrees: east is 0 and north is 90
    half_width: float = math.tan(math.radians(30))  # the tangent of half the field of view
    shear: float = 0.0  # the tangent of the pitch; looking up moves the horizon (y-shearing)
    height: float = 0.5  # above the floor
    stretch: float = 1.0  # scales the image vertically


class GridCamera(NamedTuple):
    """A GridCamera is a Viewpoint fitted to one frame. Its projection plane is one cell ahead."""

    x: float
    y: float
    forward_x: float  # the view direction, a unit vector
    forward_y: float
    plane_left: float  # the center of column 0 on the projection plane, whose middle is 0
    plane_step: float  # the width of a column on the projection plane
    focal_length: float  # in rows: the height of a wall at depth 1
    horizon: float  # a row
    height: float


@helper
def is_valid(viewpoint: Viewpoint, rows: int, columns: int) -> bool:
    """Return whether a viewpoint is safe to draw in a grid of this size. NaN fails every test."""
    x, y, angle, half_width, shear, height, stretch = viewpoint
    is_inside = 1 <= x < columns - 1 and 1 <= y < rows - 1 and 0 < height < 1
    can_project = 1e-3 <= half_width <= 1e3 and 1e-2 <= stretch <= 1e2
    return is_inside and can_project and abs(angle) <= 1e15 and abs(shear) <= 2


@helper
def fit_camera(viewpoint: Viewpoint, columns: int, rows: int, pixel_aspect: float) -> GridCamera:
    """Return the camera for a frame of this size."""
    x, y, angle, half_width, shear, height, stretch = viewpoint
    yaw = math.radians(angle)
    step = 2 * half_width / columns
    left = step / 2 - half_width
    focal_length = columns / 2 / half_width * (pixel_aspect * stretch)
    horizon = rows / 2 + shear * focal_length
    # The sine is negated because y grows southwards.
    forward_x, forward_y = math.cos(yaw), -math.sin(yaw)
    return GridCamera(x, y, forward_x, forward_y, left, step, focal_length, horizon, height)


@helper
def load_camera(state: Record) -> GridCamera:
    """Return the camera that the cast pass stored in a FRAME_STATE."""
    f = state.camera
    return GridCamera(f[0], f[1], f[2], f[3], f[4], f[5], f[6], f[7], f[8])


@helper
def ray_direction(camera: GridCamera, column: Lanes) -> tuple[Lanes, Lanes]:
    """Return the ray through one column, or through eight: `forward + right * offset`.

    The ray ends on the projection plane and is not normalized. So a hit at `t * ray` has the
    perpendicular distance, or depth, `t`. The Euclidean distance would give a fisheye effect.
    """
    offset = column * camera.plane_step + camera.plane_left
    forward_x, forward_y = camera.forward_x, camera.forward_y
    return forward_x - offset * forward_y, forward_y + offset * forward_x


@helper
def project_point(camera: GridCamera, dx: float, dy: float) -> tuple[float, float]:
    """Return the depth and column of a point at (dx, dy) from the camera."""
    depth = dx * camera.forward_x + dy * camera.forward_y
    right = dy * camera.forward_x - dx * camera.forward_y
    return depth, (right / depth - camera.plane_left) / camera.plane_step  # the perspective divide
