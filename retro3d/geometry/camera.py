"""Poses in 3D, and the perspective camera."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from retro3d.argument_errors import public
from retro3d.errors import check_range
from retro3d.geometry.quaternion import NO_TURN, Quaternion
from retro3d.geometry.vector import ORIGIN, UP, Vector


class Pose(NamedTuple):
    """A Pose is a rigid transform: a position and an orientation."""

    position: Vector = ORIGIN
    orientation: Quaternion = NO_TURN

    def lerp(self, other: "Pose", t: float) -> "Pose":
        if t == 1:
            return other
        orientation = self.orientation.lerp(other.orientation, t)
        return Pose(self.position.lerp(other.position, t), orientation)

    def to_world(self, local: Vector) -> Vector:
        """Transform a point from local space to world space."""
        return self.position + self.orientation.rotate(local)


@public
@dataclass
class Camera:
    """A Camera starts at the origin, looking along -Z with +Y up. `fov` is horizontal degrees."""

    fov: float = 60.0
    position: Vector = ORIGIN
    orientation: Quaternion = NO_TURN
    near: float = 0.01

    def __post_init__(self) -> None:
        self.half_width()  # this checks `fov`

    def half_width(self) -> float:
        """Return half the width of the view at depth 1."""
        return math.tan(math.radians(check_range("fov", self.fov, 0.01, 179)) / 2)

    def look_at(self, target: Vector, up: Vector = UP) -> None:
        self.orientation = Quaternion.facing(Vector(*target) - Vector(*self.position), up)

    def fit(self, bounds: Iterable[Iterable[float]], aspect: float = 16 / 9) -> None:
        """Move, without turning, to where the box between two corners is wholly in view."""
        try:
            low, high = (Vector(*map(float, corner)) for corner in bounds)
        except (TypeError, ValueError):
            raise TypeError("bounds must be two corners of three numbers each") from None
        aspect = check_range("aspect", aspect, 1e-12, 1e12)
        radius = (high - low).length() / 2 or 1.0
        half_angle = math.atan(self.half_width() / max(aspect, 1))
        offset = Quaternion(*self.orientation).forward * (-radius / math.sin(half_angle))
        self.position = low.lerp(high, 0.5) + offset
        self.near = min(max(radius / 100, 1e-9), 1e9)


def focal_length(camera: Camera, columns: int) -> float:
    """Return how many pixels wide one unit is at depth 1, in an image of so many columns."""
    return columns / 2 / camera.half_width()


def horizontal_fov(vertical_fov: float, aspect: float) -> float:
    """Convert a vertical field of view to a horizontal one. Both are in degrees."""
    half_width = math.tan(math.radians(vertical_fov) / 2) * aspect
    return min(max(2 * math.degrees(math.atan(half_width)), 1), 160)
