"""What covers the ground at a place: read from a repeating texture, and from a table of zones."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from retro3d.gfx.terrain.facets import STEEPNESSES
from retro3d.gfx.texture import mip_chain
from retro3d.kernels.jit import helper
from retro3d.kernels.signatures import Array1D
from retro3d.kernels.simd import Lanes, clamp, float_bits, floats, gather, ints

#: The bytes of a texel of cover, as shifts. RELIEF is noise of every size, about 128.
RELIEF, WOODS, CROPS, TOWN = 0, 8, 16, 24
ELEVATIONS = 256
ZONES = STEEPNESSES * ELEVATIONS
_ROUGHNESS = 0.09  # the elevations by which a step of RELIEF moves a zone's edge
GRAIN_BITS = 4  # a grain is a sixteenth of a texel
FAR_FROM_ZERO = 1 << 18  # texels; a whole number of repeats that keeps every place positive


class Mipmaps(NamedTuple):
    """A square texture whose side is a power of two, after all its halvings, smallest first."""

    texels: Array1D[np.uint32]
    bits: int  # of its side


class ByteMipmaps(NamedTuple):
    texels: Array1D[np.uint8]
    bits: int


class Cover(NamedTuple):
    texture: Mipmaps
    grain: ByteMipmaps  # of bytes, about 128; small enough to stay in the nearest cache
    texel: float  # meters
    floor: float  # the height of the first elevation
    elevations_per_meter: float


def mipmaps_of(image: NDArray[np.uint32]) -> Mipmaps:
    chain = mip_chain(image)
    return Mipmaps(np.concatenate(chain[::-1], axis=None), len(chain) - 1)


@helper
def level_for(footprint: Lanes) -> Lanes:
    """Of the mipmap whose texel is as wide as a footprint. A float's exponent is its log."""
    return (float_bits(footprint) >> 23) - 127


@helper
def sample(texture: Mipmaps | ByteMipmaps, column: Lanes, row: Lanes, level: Lanes) -> Lanes:
    """The nearest texel of a level, given a column and row of the whole texture, which repeats."""
    level, last = clamp(level, 0, texture.bits), (1 << texture.bits) - 1
    start = ints(((1 << 2 * texture.bits) - 1) // 3) >> level + level  # 1 + 4 + 16 + ...
    column, row = (column & last) >> level, (row & last) >> level
    return gather(texture.texels, start + (row << texture.bits - level) + column)


@helper
def byte_of(texels: Lanes, shift: int) -> Lanes:
    return texels >> shift & 255


@helper
def zone_of(cover: Cover, height: Lanes, steepness: Lanes, texels: Lanes) -> Lanes:
    """The place in a table of (STEEPNESSES, ELEVATIONS). Relief roughens the lines between."""
    start = cover.floor * cover.elevations_per_meter + 128 * _ROUGHNESS
    elevation = height * cover.elevations_per_meter + floats(texels & 255) * _ROUGHNESS - start
    return steepness * ELEVATIONS + ints(clamp(elevation, 0, ELEVATIONS - 1))
