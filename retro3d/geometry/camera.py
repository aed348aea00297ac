"""Places in 3D, and a camera's projection of them onto pixels."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from retro3d.errors import check_range
from retro3d.geometry.quaternion import NO_TURN, Quaternion
from retro3d.geometry.vector import ORIGIN, UP, Vector
from retro3d.slips import public


class Pose(NamedTuple):
    position: Vector = ORIGIN
    orientation: Quaternion = NO_TURN

    def lerp(self, other: "Pose", share: float) -> "Pose":
        if share == 1:
            return other
        orientation = self.orientation.lerp(other.orientation, share)
        return Pose(self.position.lerp(other.position, share), orientation)

    def place(self, local: Vector) -> Vector:
        return self.position + self.orientation.rotate(local)


@public
@dataclass
class Camera:
    """At the origin, looking along -Z with +Y up, until moved. `fov` is horizontal degrees."""

    fov: float = 60.0
    position: Vector = ORIGIN
    orientation: Quaternion = NO_TURN
    near: float = 0.01

    def __post_init__(self) -> None:
        self.half_width()

    def half_width(self) -> float:
        """Of the view, at distance 1."""
        return math.tan(math.radians(check_range("fov", self.fov, 0.01, 179)) / 2)

    def look_at(self, target: Vector, up: Vector = UP) -> None:
        self.orientation = Quaternion.facing(Vector(*target) - Vector(*self.position), up)

    def fit(self, bounds: Iterable[Iterable[float]], aspect: float = 16 / 9) -> None:
        """Without turning, move to where the box between two corners is wholly in view."""
        try:
            low, high = (Vector(*map(float, corner)) for corner in bounds)
        except (TypeError, ValueError):
            raise TypeError("bounds must be two corners of three numbers each") from None
        aspect = check_range("aspect", aspect, 1e-12, 1e12)
        radius = (high - low).length() / 2 or 1.0
        narrowest = math.atan(self.half_width() / max(aspect, 1))
        way_back = Quaternion(*self.orientation).forward * (-radius / math.sin(narrowest))
        self.position, self.near = low.lerp(high, 0.5) + way_back, min(max(radius / 100, 1e-9), 1e9)


def focal_length(camera: Camera, columns: int) -> float:
    """Return how many pixels wide one unit is at depth 1, in a picture of so many columns."""
    return columns / 2 / camera.half_width()


def horizontal_fov(vertical_fov: float, aspect: float) -> float:
    half_width = math.tan(math.radians(vertical_fov) / 2) * aspect
    return min(max(2 * math.degrees(math.atan(half_width)), 1), 160)
