"""3D points and directions. For one at a time, plain floats are faster than NumPy."""

import math
from typing import NamedTuple


class Vector(NamedTuple):
    x: float
    y: float
    z: float

    def __add__(self, other: "Vector") -> "Vector":  # type: ignore[override]
        return Vector(self.x + other.x, self.y + other.y, self.z + other.z)

    def __sub__(self, other: "Vector") -> "Vector":
        return Vector(self.x - other.x, self.y - other.y, self.z - other.z)

    def __mul__(self, factor: float) -> "Vector":  # type: ignore[override]
        return Vector(self.x * factor, self.y * factor, self.z * factor)

    def dot(self, other: "Vector") -> float:
        return self.x * other.x + self.y * other.y + self.z * other.z

    def cross(self, other: "Vector") -> "Vector":
        (x, y, z), (u, v, w) = self, other
        return Vector(y * w - z * v, z * u - x * w, x * v - y * u)

    def length(self) -> float:
        return math.hypot(*self)

    def unit(self) -> "Vector":
        return self * (1 / (self.length() or 1))

    def lerp(self, other: "Vector", t: float) -> "Vector":
        (x, y, z), (u, v, w) = self, other
        return Vector(x + (u - x) * t, y + (v - y) * t, z + (w - z) * t)


ORIGIN = Vector(0.0, 0.0, 0.0)
RIGHT, UP, FORWARD = Vector(1.0, 0.0, 0.0), Vector(0.0, 1.0, 0.0), Vector(0.0, 0.0, -1.0)
