"""Orientations as unit quaternions, which rotate about any axis with no gimbal lock."""

import math
from typing import NamedTuple

from retro3d.argument_errors import public
from retro3d.geometry.vector import UP, Vector, new_tuple


class Quaternion(NamedTuple):
    """The default is the identity, which faces -Z with +Y up. `a * b` rotates by b, then by a."""

    w: float = 1.0
    x: float = 0.0
    y: float = 0.0
    z: float = 0.0

    @classmethod
    @public
    def about(cls, axis: Vector, degrees: float) -> "Quaternion":
        """Return a rotation that is counter-clockwise as seen from the tip of the axis."""
        half = math.radians(degrees) / 2 if any(axis) else 0.0  # A zero axis turns nothing.
        return cls(math.cos(half), *(Vector(*axis).unit() * math.sin(half)))

    @classmethod
    @public
    def facing(cls, forward: Vector, up: Vector = UP) -> "Quaternion":
        """Return the orientation that looks along `forward`, with its top nearest to `up`."""
        return look_rotation(forward, up)

    def __mul__(self, other: "Quaternion") -> "Quaternion":  # type: ignore[override]
        (a, b, c, d), (w, x, y, z) = self, other
        return Quaternion(
            a * w - b * x - c * y - d * z,
            a * x + b * w + c * z - d * y,
            a * y - b * z + c * w + d * x,
            a * z + b * y - c * x + d * w,
        )

    def unit(self) -> "Quaternion":
        """Normalize. Rounding makes the length drift over many products, which scales vectors."""
        length = math.hypot(*self)
        return Quaternion(self.w / length, self.x / length, self.y / length, self.z / length)

    def turned(self, pitch: float, yaw: float, roll: float) -> "Quaternion":
        """Rotate about the local axes at once, in degrees: nose up, nose right, right wing down."""
        axis = Vector(pitch, -yaw, -roll)
        return (self * Quaternion.about(axis, axis.length())).unit()

    def lerp(self, other: "Quaternion", t: float) -> "Quaternion":
        """Interpolate along the shorter arc. This is nlerp, which is near slerp at small angles."""
        sign = math.copysign(1, sum(a * b for a, b in zip(self, other, strict=True)))
        parts = (a + (sign * b - a) * t for a, b in zip(self, other, strict=True))
        return Quaternion(*parts).unit()

    @property
    def right(self) -> Vector:
        w, x, y, z = self
        return Vector(1 - 2 * (y * y + z * z), 2 * (x * y + w * z), 2 * (x * z - w * y))

    @property
    def up(self) -> Vector:
        w, x, y, z = self
        return Vector(2 * (x * y - w * z), 1 - 2 * (x * x + z * z), 2 * (y * z + w * x))

    @property
    def forward(self) -> Vector:
        w, x, y, z = self
        return Vector(-2 * (x * z + w * y), -2 * (y * z - w * x), 2 * (x * x + y * y) - 1)

    @property
    def bank(self) -> float:
        """Return the roll in degrees, from -180 to 180. It is positive with the right wing down."""
        return math.degrees(math.atan2(-self.right.y, self.up.y))

    def rotate(self, vector: Vector) -> Vector:
        (w, x, y, z), (a, b, c) = self, vector
        i, j, k = 2 * (y * c - z * b), 2 * (z * a - x * c), 2 * (x * b - y * a)
        return Vector(
            a + w * i + y * k - z * j, b + w * j + z * i - x * k, c + w * k + x * j - y * i
        )

    def inverse(self) -> "Quaternion":
        return Quaternion(self.w, -self.x, -self.y, -self.z)


NO_TURN = Quaternion()


def look_rotation(forward: tuple[float, float, float], up: Vector) -> Quaternion:
    """Multiply out a yaw, a pitch and a roll. This is `Quaternion.facing` with no checks."""
    # Turn about the vertical, and then raise the nose.
    ahead_x, ahead_y, ahead_z = forward
    cos_yaw, sin_yaw = _half_angle(-ahead_x, -ahead_z)
    cos_pitch, sin_pitch = _half_angle(ahead_y, math.hypot(ahead_x, ahead_z))
    w, x, y, z = cos_yaw * cos_pitch, cos_yaw * sin_pitch, sin_yaw * cos_pitch, -sin_yaw * sin_pitch

    # Roll towards `up`, by how far it lies along that orientation's right and its top.
    a, b, c = up
    right = (1 - 2 * (y * y + z * z)) * a + 2 * (x * y + w * z) * b + 2 * (x * z - w * y) * c
    top = 2 * (x * y - w * z) * a + (1 - 2 * (x * x + z * z)) * b + 2 * (y * z + w * x) * c
    cos, sin = _half_angle(right, top)
    parts = w * cos + z * sin, x * cos - y * sin, y * cos + x * sin, z * cos - w * sin
    return new_tuple(Quaternion, parts)


def _half_angle(y: float, x: float) -> tuple[float, float]:
    """Return the cosine and sine of half of the angle of (x, y)."""
    # Recordings depend on the rounding of this trip through degrees.
    half = math.radians(math.degrees(math.atan2(y, x))) / 2
    return math.cos(half), math.sin(half)
