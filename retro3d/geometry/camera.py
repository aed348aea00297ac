"""Places in 3D, and a camera's projection of them onto pixels."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from retro3d.errors import check_range
from retro3d.geometry.quaternion import NO_TURN, Quaternion
from retro3d.geometry.vector import ORIGIN, UP, Vector

Matrix = tuple[tuple[float, float, float], ...]  # what x, y, z and 1 each become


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

    def projection(self, width: int, height: int, pixel_aspect: float, pose: Pose) -> Matrix:
        """From a point of a thing at `pose` to (x * depth, y * depth, depth), in pixels."""
        to_view = Quaternion(*map(float, self.orientation)).inverse()
        turn = to_view * Quaternion(*map(float, pose.orientation))
        # The offset is taken first and in float64, so a scene is as steady far out as near home.
        offset = to_view.rotate(
            Vector(*map(float, pose.position)) - Vector(*map(float, self.position))
        )
        focal, (ax, ay, az) = width / 2 / self.half_width(), turn.forward
        return tuple(
            (x * focal - z * width / 2, -y * focal * pixel_aspect - z * height / 2, -z)
            for x, y, z in (turn.right, turn.up, (-ax, -ay, -az), offset)
        )


def horizontal_fov(vertical_fov: float, aspect: float) -> float:
    half_width = math.tan(math.radians(vertical_fov) / 2) * aspect
    return min(max(2 * math.degrees(math.atan(half_width)), 1), 160)
