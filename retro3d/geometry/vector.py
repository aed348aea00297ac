"""3D points and directions. For one at a time, plain floats are faster than NumPy."""

import math
import operator
from collections.abc import Callable
from typing import Any, NamedTuple

#: `new_tuple(Vector, items)` makes a NamedTuple in half the time that its constructor takes.
new_tuple: Any = tuple.__new__


class Vector(NamedTuple):
    """A Vector is a point or a direction. It is a tuple, but its operators act on each component.

    The other operand may be a number, or three numbers in a tuple, a list or an array.
    """

    x: float
    y: float
    z: float

    def __add__(self, other: Any) -> "Vector":
        if type(other) is not Vector:
            return _componentwise(operator.add, self, other)
        return new_tuple(Vector, (self.x + other.x, self.y + other.y, self.z + other.z))

    def __sub__(self, other: Any) -> "Vector":
        if type(other) is not Vector:
            return _componentwise(operator.sub, self, other)
        return new_tuple(Vector, (self.x - other.x, self.y - other.y, self.z - other.z))

    def __mul__(self, other: Any) -> "Vector":
        if not isinstance(other, (float, int)):
            return _componentwise(operator.mul, self, other)
        return new_tuple(Vector, (self.x * other, self.y * other, self.z * other))

    def __radd__(self, other: Any) -> "Vector":
        return self + other

    def __rmul__(self, other: Any) -> "Vector":
        return self * other

    def __rsub__(self, other: Any) -> "Vector":
        return -self + other

    def __truediv__(self, other: Any) -> "Vector":
        return _componentwise(operator.truediv, self, other)

    def __rtruediv__(self, other: Any) -> "Vector":
        return _componentwise(lambda own, given: given / own, self, other)

    def __neg__(self) -> "Vector":
        return new_tuple(Vector, (-self.x, -self.y, -self.z))

    def dot(self, other: "Vector") -> float:
        u, v, w = other
        return self.x * u + self.y * v + self.z * w

    def cross(self, other: "Vector") -> "Vector":
        (x, y, z), (u, v, w) = self, other
        return new_tuple(Vector, (y * w - z * v, z * u - x * w, x * v - y * u))

    def length(self) -> float:
        return math.hypot(*self)

    def unit(self) -> "Vector":
        """Return the same direction with length 1. The zero vector stays zero."""
        (x, y, z), scale = self, 1 / (math.hypot(*self) or 1)
        return new_tuple(Vector, (x * scale, y * scale, z * scale))

    def lerp(self, other: "Vector", t: float) -> "Vector":
        (x, y, z), (u, v, w) = self, other
        return new_tuple(Vector, (x + (u - x) * t, y + (v - y) * t, z + (w - z) * t))


# A NumPy number on the left of an operator yields to this priority, but an array stays an array.
Vector.__array_priority__ = -1.0  # type: ignore[attr-defined]


def _componentwise(operation: Callable[[Any, Any], Any], vector: Vector, other: Any) -> Vector:
    if getattr(other, "ndim", 0) > 1:
        return NotImplemented  # NumPy then applies the vector to each row.
    other = other.tolist() if hasattr(other, "tolist") else other
    items = other if isinstance(other, (tuple, list)) else (other, other, other)
    if len(items) != 3:
        raise ValueError(f"a Vector combines with 1 number or 3, not with {len(items)}")
    return new_tuple(Vector, map(operation, vector, items))


ORIGIN = Vector(0.0, 0.0, 0.0)
RIGHT, UP, FORWARD = Vector(1.0, 0.0, 0.0), Vector(0.0, 1.0, 0.0), Vector(0.0, 0.0, -1.0)
