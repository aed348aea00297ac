"""Land cover: a repeating texture of woods, crops and towns, and the zones where each may be.

A zone is a pair of steepness and elevation. The ground's shader and the props read the same cover
and zones, so trees stand where the ground is painted as woods.
"""

from typing import NamedTuple

import numpy as np

from retro3d.gfx.terrain.gbuffer import STEEPNESSES
from retro3d.gfx.texture import mip_chain
from retro3d.kernels.jit import helper
from retro3d.kernels.signatures import Array1D, Array2D
from retro3d.kernels.simd import Lanes, clamp, float_bits, gather, ints, minimum, multiply_add

#: The shifts of a cover texel's four channels. RELIEF is fractal noise with a mean of 128.
RELIEF, WOODS, CROPS, TOWN = 0, 8, 16, 24
ELEVATIONS = 256
ZONES = STEEPNESSES * ELEVATIONS
DETAIL_BITS = 6  # a cover texel is 2**6 detail texels wide
UV_BIAS = 1 << 21  # keeps texel coordinates positive, so that truncating them rounds down


class Mipmaps(NamedTuple):
    """Mipmaps holds a square texture 2**bits wide. Its levels lie end to end, smallest first."""

    texels: Array1D[np.uint32]
    bits: int


class ByteMipmaps(NamedTuple):
    texels: Array1D[np.uint8]
    bits: int


class Cover(NamedTuple):
    texture: Mipmaps
    detail: ByteMipmaps  # noise with a mean of 128; all but its two largest levels fit the L1 cache
    meters_per_texel: float
    min_height: float  # the height of the first elevation
    elevations_per_meter: float
    elevations_per_relief: float


def mipmaps_of(image: Array2D[np.uint32]) -> Mipmaps:
    chain = mip_chain(image)
    return Mipmaps(np.concatenate(chain[::-1], axis=None), len(chain) - 1)


@helper
def coarse(detail: ByteMipmaps) -> ByteMipmaps:
    """Leave out the detail's two largest levels, which only smooth the next one."""
    return ByteMipmaps(detail.texels, detail.bits - 2)


@helper
def mip_level(texels_per_pixel: Lanes) -> Lanes:
    """Return log2 of a pixel's footprint, rounded down, which is simply the float's exponent."""
    return (float_bits(texels_per_pixel) >> 23) - 127


@helper
def sample(texture: Mipmaps | ByteMipmaps, column: Lanes, row: Lanes, level: Lanes) -> Lanes:
    """Return the nearest texels of a mip level. Coordinates are in level 0's texels, and wrap."""
    return gather(texture.texels, texel_indices(texture, column, row, level))


@helper
def texel_indices(texture: Mipmaps | ByteMipmaps, column: Lanes, row: Lanes, level: Lanes) -> Lanes:
    level = clamp(level, 0, texture.bits)
    # The smaller levels come first, and hold 1 + 4 + 16 + ... texels.
    start = ints(((1 << (2 * texture.bits)) - 1) // 3) >> (level + level)
    mask = (1 << texture.bits) - 1
    column, row = (column & mask) >> level, (row & mask) >> level
    return start + (row << (texture.bits - level)) + column


@helper
def channel(texels: Lanes, shift: int) -> Lanes:
    return (texels >> shift) & 255


@helper
def zone_of(cover: Cover, height: Lanes, steepness: Lanes, texels: Lanes) -> Lanes:
    """Return indices into a (STEEPNESSES, ELEVATIONS) table. RELIEF makes zones' edges ragged."""
    first = cover.min_height * cover.elevations_per_meter + 128 * cover.elevations_per_relief
    relief = channel(texels, RELIEF)
    noise = multiply_add(relief, cover.elevations_per_relief, -first)
    elevation = multiply_add(height, cover.elevations_per_meter, noise)
    # Without noise in the steepness, rock would have the outlines of the triangles.
    steepness = minimum((steepness * (relief + 128)) >> 8, STEEPNESSES - 1)
    return steepness * ELEVATIONS + ints(clamp(elevation, 0, ELEVATIONS - 1))
