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
        return rotation_about(axis, degrees)

    @classmethod
    @public
    def facing(cls, forward: Vector, up: Vector = UP) -> "Quaternion":
        """Return the orientation that looks along `forward`, with its top nearest to `up`."""
        return look_rotation(forward, up)

    def __mul__(self, other: "Quaternion") -> "Quaternion":  # type: ignore[override]
        (a, b, c, d), (w, x, y, z) = self, other
        parts = (
            a * w - b * x - c * y - d * z,
            a * x + b * w + c * z - d * y,
            a * y - b * z + c * w + d * x,
            a * z + b * y - c * x + d * w,
        )
        return new_tuple(Quaternion, parts)

    def unit(self) -> "Quaternion":
        """Normalize. Rounding makes the length drift over many products, which scales vectors."""
        (w, x, y, z), length = self, math.hypot(*self)
        return new_tuple(Quaternion, (w / length, x / length, y / length, z / length))

    def turned(self, pitch: float, yaw: float, roll: float) -> "Quaternion":
        """Rotate about the local axes at once, in degrees: nose up, nose right, right wing down."""
        axis = pitch, -yaw, -roll
        return (self * rotation_about(axis, math.hypot(*axis))).unit()

    def lerp(self, other: "Quaternion", t: float) -> "Quaternion":
        """Interpolate along the shorter arc. This is nlerp, which is near slerp at small angles."""
        (a, b, c, d), (w, x, y, z) = self, other
        if a * w + b * x + c * y + d * z < 0:
            w, x, y, z = -w, -x, -y, -z
        return Quaternion(a + (w - a) * t, b + (x - b) * t, c + (y - c) * t, d + (z - d) * t).unit()

    @property
    def right(self) -> Vector:
        w, x, y, z = self
        axis = 1 - 2 * (y * y + z * z), 2 * (x * y + w * z), 2 * (x * z - w * y)
        return new_tuple(Vector, axis)

    @property
    def up(self) -> Vector:
        w, x, y, z = self
        axis = 2 * (x * y - w * z), 1 - 2 * (x * x + z * z), 2 * (y * z + w * x)
        return new_tuple(Vector, axis)

    @property
    def forward(self) -> Vector:
        w, x, y, z = self
        axis = -2 * (x * z + w * y), -2 * (y * z - w * x), 2 * (x * x + y * y) - 1
        return new_tuple(Vector, axis)

    @property
    def bank(self) -> float:
        """Return the roll in degrees, from -180 to 180. It is positive with the right wing down."""
        return math.degrees(math.atan2(-self.right.y, self.up.y))

    def rotate(self, vector: Vector) -> Vector:
        (w, x, y, z), (a, b, c) = self, vector
        i, j, k = 2 * (y * c - z * b), 2 * (z * a - x * c), 2 * (x * b - y * a)
        turned = a + w * i + y * k - z * j, b + w * j + z * i - x * k, c + w * k + x * j - y * i
        return new_tuple(Vector, turned)

    def inverse(self) -> "Quaternion":
        return Quaternion(self.w, -self.x, -self.y, -self.z)


NO_TURN = Quaternion()


def rotation_about(axis: tuple[float, float, float], degrees: float) -> Quaternion:
    """Return a rotation about an axis. This is `Quaternion.about` with no checks."""
    (x, y, z), length = axis, math.hypot(*axis)
    half = math.radians(degrees) / 2 if length else 0.0  # A zero axis turns nothing.
    scale, sin = 1 / (length or 1), math.sin(half)
    parts = math.cos(half), x * scale * sin, y * scale * sin, z * scale * sin
    return new_tuple(Quaternion, parts)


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
    # Looking along `up`, both are only rounding errors, whose signs differ between systems.
    is_along_up = math.hypot(right, top) < 1e-15 * math.hypot(a, b, c)
    cos, sin = (1.0, 0.0) if is_along_up else _half_angle(right, top)
    parts = w * cos + z * sin, x * cos - y * sin, y * cos + x * sin, z * cos - w * sin
    return new_tuple(Quaternion, parts)


def _half_angle(y: float, x: float) -> tuple[float, float]:
    """Return the cosine and sine of half of the angle of (x, y)."""
    # Recordings depend on the rounding of this trip through degrees.
    half = math.radians(math.degrees(math.atan2(y, x))) / 2
    return math.cos(half), math.sin(half)
