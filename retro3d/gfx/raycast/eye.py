"""Where the picture is seen from."""

import math
from typing import NamedTuple

from retro3d.kernels.jit import helper
from retro3d.kernels.records import Record


class Viewpoint(NamedTuple):
    """A camera on the grid, for a frame of any size. Lengths are in cells."""

    x: float
    y: float
    angle: float  # in degrees: east 0, north 90
    half_width: float = math.tan(math.radians(30))  # the tangent of half the field of view
    look: float = 0.0  # the tangent of the angle above the horizon
    height: float = 0.5  # above the floor
    stretch: float = 1.0  # how much taller than it is wide a wall looks


class Eye(NamedTuple):
    """A viewpoint as the kernels use it, fitted to one frame."""

    x: float
    y: float
    ahead_x: float
    ahead_y: float
    #: The ray of column c is `ahead + right * (leftmost + c * spread)`. Its length makes its
    #: parameter the distance to the projection plane, not to the eye, which is what avoids fisheye.
    leftmost: float
    spread: float
    focal: float  # how many rows tall a wall is at distance 1
    horizon: float  # a row
    height: float


@helper
def aim(viewpoint: Viewpoint, columns: int, rows: int, pixel_aspect: float) -> Eye:
    x, y, angle, half_width, look, height, stretch = viewpoint
    turn, spread = math.radians(angle), 2 * half_width / columns
    leftmost, focal = spread / 2 - half_width, columns / 2 / half_width * (pixel_aspect * stretch)
    horizon = rows / 2 + look * focal
    return Eye(x, y, math.cos(turn), -math.sin(turn), leftmost, spread, focal, horizon, height)


@helper
def eye_of(shot: Record) -> Eye:
    at = shot.eye
    return Eye(at[0], at[1], at[2], at[3], at[4], at[5], at[6], at[7], at[8])


@helper
def is_sound(viewpoint: Viewpoint, rows: int, columns: int) -> bool:
    """Whether it is inside a grid's outermost cells, with a usable lens. NaN fails each test."""
    x, y, angle, half_width, look, height, stretch = viewpoint
    is_inside = 1 <= x < columns - 1 and 1 <= y < rows - 1 and 0 < height < 1
    has_lens = 1e-3 <= half_width <= 1e3 and 1e-2 <= stretch <= 1e2
    return is_inside and has_lens and abs(angle) <= 1e15 and abs(look) <= 2
