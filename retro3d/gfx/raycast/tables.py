"""The materials at one moment, as the kernels read them."""

from typing import Annotated, NamedTuple

import numpy as np

from retro3d.gfx.raycast.lightmap import LIGHTMAP, UNLIT
from retro3d.kernels.records import Records, record_type
from retro3d.kernels.signatures import Array1D, Array2D, Array3D

#: What a floor or ceiling is: one color, one texture, a texture for each tile, or a panorama.
COLORED, TEXTURED, TILED, SKY = range(4)
JAMB = 4  # beside a tile's four faces: the texture of the walls that its door runs into, or -1
MIRRORED = 1 << 30  # beside a texture's number: it runs westwards or northwards along the face

#: A sprite's picture. Its longer side is 1. The edges bound what is not transparent, as shares of
#: its width and height.
FIGURE = record_type(
    ("texture", "i4"),
    *((name, "f8") for name in ("width", "height", "left", "top", "right", "bottom")),
)


class CastTables(NamedTuple):
    """For working out what is in view."""

    levels: Array3D[np.int32]  # as in Atlas
    faces: Array2D[np.int32]  # (MAX_TILES, 5): each face's texture, and whether it is MIRRORED
    figures: Annotated[Records, FIGURE]
    gloom: float  # how fast light fades with distance; 0 turns off shading and walls' mipmaps


class PaintTables(NamedTuple):
    """For filling the pixels."""

    texels: Array1D[np.uint32]  # as in Atlas
    levels: Array3D[np.int32]
    floor_starts: Array2D[np.int32]  # (MIP_LEVELS, MAX_TILES); tiled floors all have one size
    gloom: float
    ceiling_kind: int
    ceiling: int  # a color or a texture's number
    floor_kind: int
    floor: int
    lightmaps: Annotated[Records, LIGHTMAP] = UNLIT  # one LIGHTMAP
