"""How surfaces look: the kernels' material tables, distance shading and mipmap selection."""

from typing import Annotated, NamedTuple

import numpy as np

from retro3d.gfx.raycast.lightmap import LIGHTMAP, UNLIT
from retro3d.gfx.texture import MIP_LEVELS
from retro3d.kernels.jit import helper
from retro3d.kernels.records import Records, record_type
from retro3d.kernels.signatures import Array1D, Array2D, Array3D
from retro3d.kernels.simd import Lanes, absolute, clamp, float_bits

#: A floor or ceiling is one color, one texture, a texture for each tile, or a panorama.
COLORED, TEXTURED, TILED, SKY = range(4)
JAMB = 4  # after a tile's four faces comes the texture of its door's frame, or -1
MIRRORED = 1 << 30  # a flag on a texture's index: `u` runs westwards or northwards
SIDE_LIGHT = 0.78  # east and west faces are darker, so that corners stand out
INDOOR_FALLOFF, OUTDOOR_FALLOFF = 0.02, 0.003
_MIN_LIGHT = 0.2
_MIP_BIAS = int(np.float32(0.75).view(np.int32)) + 1  # the bits of the first float above 0.75

#: A SPRITE_INFO describes a sprite's image, scaled so that its longer side is 1. The four edges
#: bound its opaque texels, as fractions of its width and height.
SPRITE_INFO = record_type(
    ("texture", "i4"),
    *((name, "f8") for name in ("width", "height", "left", "top", "right", "bottom")),
)


class CastTables(NamedTuple):
    """CastTables holds what the cast pass needs of the materials."""

    levels: Array3D[np.int32]  # see Atlas
    faces: Array2D[np.int32]  # (MAX_TILES, 5): the texture of each face, and of the JAMB
    sprite_infos: Annotated[Records, SPRITE_INFO]  # MAX_TILES props, and then the sprites' images
    light_falloff: float  # 0 turns off shading and mipmaps


class PaintTables(NamedTuple):
    """PaintTables holds what the paint pass needs of the materials."""

    texels: Array1D[np.uint32]  # see Atlas
    levels: Array3D[np.int32]
    floor_starts: Array2D[np.int32]  # (MIP_LEVELS, MAX_TILES): each tiled floor's first texel
    light_falloff: float
    ceiling_kind: int
    ceiling: int  # a color or a texture's index
    floor_kind: int
    floor: int
    lightmaps: Annotated[Records, LIGHTMAP] = UNLIT  # one record


@helper
def distance_light(depth: Lanes, light_falloff: float) -> Lanes:
    """Return the brightness at a depth, which falls from 1 at the camera towards _MIN_LIGHT."""
    return _MIN_LIGHT + (1.0 - _MIN_LIGHT) / (depth * depth * light_falloff + 1.0)


@helper
def wall_anisotropy(facing: Lanes) -> Lanes:
    """Return how much to enlarge a pixel's footprint, given its ray's part along the normal."""
    # At a grazing angle a pixel covers more texels sideways than down, so take the average.
    return 0.5 + 0.5 / clamp(absolute(facing), 0.2, 1.0)


@helper
def mip_level(texels_per_pixel: Lanes) -> Lanes:
    """Return the mipmap level whose texels are nearest in size to a pixel."""
    # A float's exponent starts at bit 23, so the shift takes log2. The bias makes the levels
    # change at 1.5, 3, 6 and so on.
    size = clamp(texels_per_pixel, 1.0, 2.0 ** (MIP_LEVELS - 1))
    return (float_bits(size) - _MIP_BIAS) >> 23
