"""The G-buffer: what a terrain triangle writes to the frame in place of a color.

Each pixel is one word, 0x00MMSSLL: a material, a steepness and a light level. Ground that is in or
beside water has a negative word, 0xWWWWSSLL, with the water's level in place of a material.
`add_water` replaces those with dry ground, water or sky. Then no word is negative, and the more top
bits two words share, the more alike they look. The shaders turn words and depths into colors.
"""

from retro3d.geometry.vector import Vector
from retro3d.kernels.jit import helper
from retro3d.kernels.simd import (
    Lanes,
    clamp,
    float_bits,
    floats,
    from_float_bits,
    ints,
    maximum,
    split_channels,
    where,
)

GROUND = 0  # the material of the land itself; props have the others
MATERIAL_SHIFT, STEEPNESS_SHIFT = 16, 8
STEEPNESSES, LIGHT_LEVELS = 32, 256
MAX_AMBIENT = 72  # the light levels that the sky gives; the sun adds the rest
#: Water levels are counted in steps above the sea. The lowest is 1,024 m below it.
_STEPS_PER_METER, _LOWEST_STEP, _HIGHEST_STEP = 2, -2048, 30_719
_SEA_CODE = (1 << 15) - _LOWEST_STEP  # the top bit makes the word negative
_DECAL = 1 << 15  # marks ground that keeps its own light
_BY_SEA = 1 << 14  # marks ground that may be a beach
SEA_WORD = (_SEA_CODE << MATERIAL_SHIFT) | _BY_SEA
WATER, SKY = 1 << 29, 1 << 30  # The lower bits of water hold the inverse depth of its bed.
_STEEPNESS_SCALE = 2 * STEEPNESSES  # the last steepness is at a normal's y of 0.5, or 60 degrees


@helper
def steepness_of(normal_y: Lanes) -> Lanes:
    return ints(clamp((1.0 - normal_y) * _STEEPNESS_SCALE, 0, STEEPNESSES - 1))


def pack_decal(normal_y: float, light: int, is_coastal: bool = True) -> int:
    """Return the G-buffer word of a decal, such as a shadow. This is for Python, not kernels."""
    steepness = int(min((1 - normal_y) * _STEEPNESS_SCALE, STEEPNESSES - 1))
    sea = SEA_WORD if is_coastal else 0  # so that a beach stays sand under it
    return sea | _DECAL | (steepness << STEEPNESS_SHIFT) | light


@helper
def pack_water(above_sea: Lanes) -> Lanes:
    """Return the part of a word that holds a water level, in meters above the sea."""
    steps = above_sea * _STEPS_PER_METER + 0.1  # Round down, but not for a rounding error.
    steps = clamp(steps, _LOWEST_STEP, _HIGHEST_STEP) - _LOWEST_STEP
    codes = ints(steps) + (_SEA_CODE + _LOWEST_STEP)
    return where(codes == _SEA_CODE, SEA_WORD, codes << MATERIAL_SHIFT)


@helper
def water_above_sea(words: Lanes) -> Lanes:
    """Return the water levels in negative words, in meters above the sea."""
    return floats((words >> MATERIAL_SHIFT) - _SEA_CODE) * (1 / _STEPS_PER_METER)


@helper
def dry_words(words: Lanes) -> Lanes:
    """Take the water's level out of negative words."""
    return where(words < 0, words & 0xFFFF, words)


@helper
def water_words(bed_inv_depth: Lanes) -> Lanes:
    return (float_bits(bed_inv_depth) >> 2) | WATER


@helper
def bed_inv_depth_of(words: Lanes) -> Lanes:
    return from_float_bits((words & (WATER - 1)) << 2)


@helper
def is_water(words: Lanes) -> Lanes:
    return (words & WATER) != 0


@helper
def is_by_sea(words: Lanes) -> Lanes:
    return (words & _BY_SEA) != 0


@helper
def material_of(words: Lanes) -> Lanes:
    return split_channels(words)[1]


@helper
def steepness_in(words: Lanes) -> Lanes:
    return (words >> STEEPNESS_SHIFT) & (STEEPNESSES - 1)


@helper
def is_plain_ground(words: Lanes) -> Lanes:
    """Return which G-buffer words are neither props nor decals."""
    return words < _DECAL


@helper
def light_level(normal: Vector, sun: Vector, sunlight: Lanes) -> Lanes:
    """Add Lambertian sunlight to an ambient term. `sunlight` is 0 in shadow and 1 outside it."""
    cosine = normal.x * sun.x + normal.y * sun.y + normal.z * sun.z
    # Ambient light is stronger from above and from the sun's side, so shaded hills keep their form.
    ambient = (cosine + normal.y + 1.5) * (MAX_AMBIENT / 3.5)
    diffuse = maximum(cosine, 0.0) * sunlight * (LIGHT_LEVELS - MAX_AMBIENT)
    return ints(clamp(ambient + diffuse, 0, LIGHT_LEVELS - 1))
