"""The G-buffer: what a terrain triangle writes to the frame in place of a color.

Each pixel is one word, 0xMMSSLL: a material, a steepness and a light level. The shading pass reads
these and the depth, and replaces the word with a color.
"""

from retro3d.geometry.vector import Vector
from retro3d.kernels.jit import helper
from retro3d.kernels.simd import Lanes, clamp, ints, maximum

GROUND = 0  # the material of the land itself; props have the others
MATERIAL_SHIFT, STEEPNESS_SHIFT = 16, 8
STEEPNESSES, LIGHT_LEVELS = 32, 256
MAX_AMBIENT = 72  # the light levels that the sky gives; the sun adds the rest
_DECAL = 1 << 15  # a spare bit, which marks ground that keeps its own light
_STEEPNESS_SCALE = 2 * STEEPNESSES  # the last steepness is at a normal's y of 0.5, or 60 degrees


@helper
def steepness_of(normal_y: Lanes) -> Lanes:
    return ints(clamp((1.0 - normal_y) * _STEEPNESS_SCALE, 0, STEEPNESSES - 1))


def pack_decal(normal_y: float, light: int) -> int:
    """Return the G-buffer word of a decal, such as a shadow. This is for Python, not kernels."""
    steepness = int(min((1 - normal_y) * _STEEPNESS_SCALE, STEEPNESSES - 1))
    return _DECAL | (steepness << STEEPNESS_SHIFT) | light


@helper
def is_plain_ground(words: Lanes) -> Lanes:
    """Return which G-buffer words are neither props nor decals."""
    return (words & ((255 << MATERIAL_SHIFT) | _DECAL)) == 0


@helper
def light_level(normal: Vector, sun: Vector, sunlight: Lanes) -> Lanes:
    """Add Lambertian sunlight to an ambient term. `sunlight` is 0 in shadow and 1 outside it."""
    cosine = normal.x * sun.x + normal.y * sun.y + normal.z * sun.z
    # Ambient light is stronger from above and from the sun's side, so shaded hills keep their form.
    ambient = (cosine + normal.y + 1.5) * (MAX_AMBIENT / 3.5)
    diffuse = maximum(cosine, 0.0) * sunlight * (LIGHT_LEVELS - MAX_AMBIENT)
    return ints(clamp(ambient + diffuse, 0, LIGHT_LEVELS - 1))
