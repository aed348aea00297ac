"""Vector arithmetic for kernels, where a Vector is a plain tuple with no operators or methods."""

import numpy as np

from retro3d.geometry.vector import Vector
from retro3d.kernels.jit import helper
from retro3d.kernels.signatures import Array1D


@helper
def vector_of(values: Array1D[np.floating]) -> Vector:
    return Vector(np.float64(values[0]), np.float64(values[1]), np.float64(values[2]))


@helper
def subtract(a: Vector, b: Vector) -> Vector:
    return Vector(a.x - b.x, a.y - b.y, a.z - b.z)


@helper
def scaled(a: Vector, factor: float) -> Vector:
    return Vector(a.x * factor, a.y * factor, a.z * factor)


@helper
def add_scaled(a: Vector, b: Vector, factor: float) -> Vector:
    """Return a + b * factor."""
    return Vector(a.x + b.x * factor, a.y + b.y * factor, a.z + b.z * factor)


@helper
def dot(a: Vector, b: Vector) -> float:
    return a.x * b.x + a.y * b.y + a.z * b.z


@helper
def cross(a: Vector, b: Vector) -> Vector:
    return Vector(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x)


@helper
def length(a: Vector) -> float:
    return np.sqrt(dot(a, a))
