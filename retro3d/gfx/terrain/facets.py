"""What a triangle leaves in the frame in place of a color, for the shading pass to read.

Its three bytes are a material, a steepness and a level of light: a G-buffer of one word a pixel.
"""

from typing import NamedTuple

from retro3d.geometry.vector import Vector
from retro3d.kernels.jit import helper
from retro3d.kernels.simd import Lanes, clamp, ints, maximum

GROUND = 0  # the material that is colored by its place
MATERIAL_SHIFT, STEEPNESS_SHIFT = 16, 8
STEEPNESSES, LIGHT_LEVELS = 32, 256
#: The levels up to this are shade, which the sky lights unevenly. The sun adds the rest.
BRIGHTEST_SHADE = 72
_STEPS = (
    2 * STEEPNESSES
)  # as the upward part of the normal goes from 1 to 0; they end at 60 degrees


class Frustum(NamedTuple):
    sides: tuple[Vector, Vector, Vector, Vector]  # inward normals of planes through the eye
    eye_y: float
    distance: float  # past which fog hides everything


@helper
def is_in_view(frustum: Frustum, center: Vector, half: Vector) -> bool:
    """Whether any of a box may show. x and z are measured from the eye."""
    y = center.y - frustum.eye_y
    for a, b, c in frustum.sides:
        reach = abs(a) * half.x + abs(b) * half.y + abs(c) * half.z
        if a * center.x + b * y + c * center.z < -reach:
            return False
    x, z = max(abs(center.x) - half.x, 0.0), max(abs(center.z) - half.z, 0.0)
    return x * x + z * z < frustum.distance * frustum.distance


@helper
def steepness_of(upward: Lanes) -> Lanes:
    return ints(clamp((1.0 - upward) * _STEPS, 0, STEEPNESSES - 1))


def plain_facet(upward: float, light: int) -> int:
    """One of ground, for Python to make."""
    return int(min((1 - upward) * _STEPS, STEEPNESSES - 1)) << STEEPNESS_SHIFT | light


@helper
def light_on(normal: Vector, sun: Vector, sunlight: Lanes) -> Lanes:
    """Lambert's law for the sun, over a glow from its side of the sky that gives shade its form."""
    facing = normal.x * sun.x + normal.y * sun.y + normal.z * sun.z
    glow = (facing + normal.y + 1.5) * (BRIGHTEST_SHADE / 3.5)
    direct = maximum(facing, 0.0) * sunlight * (LIGHT_LEVELS - BRIGHTEST_SHADE)
    return ints(clamp(glow + direct, 0, LIGHT_LEVELS - 1))
