"""Reading a texture that repeats: which mipmap, and which texels of it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from retro3d.gfx.mesh.setup import Plane, Point
from retro3d.gfx.texture import HEIGHT, MIP_LEVELS, START, WIDTH
from retro3d.kernels.jit import helper, signed
from retro3d.kernels.simd import (
    Lanes,
    float_bits,
    gather_pairs,
    ints,
    maximum,
    mix_colors,
    square_root,
    where,
)

_ONE = 1 << 16  # places in a texture are 16-bit fractions of it, so that it repeats for free
#: A float's bits, as an integer, are nearly its logarithm: this much for each doubling.
_DOUBLING_BITS = 23
_LOG_OF_ONE, _LOG_OF_ROOT_TWO = 127 << _DOUBLING_BITS, 1 << _DOUBLING_BITS - 1


class Sampler(NamedTuple):
    texels: NDArray[np.uint32]  # as in an Atlas
    levels: NDArray[np.int32]  # (3, MIP_LEVELS): the START, WIDTH and HEIGHT of each


class Footprint(NamedTuple):
    """A pixel at some depth covers `sideways * depth` by `deep * depth**2` texels. As logs."""

    sideways: Lanes
    deep: Lanes


class MipLevel(NamedTuple):
    start: Lanes
    width: Lanes
    height: Lanes


@helper
def footprint_of(sampler: Sampler, nearness: Plane, u: Plane, v: Plane) -> Footprint:
    """From the planes of 1 / depth, u / depth and v / depth. docs/triangles.md derives it."""
    width, height = sampler.levels[WIDTH, 0], sampler.levels[HEIGHT, 0]
    # The direction on screen in which depth stays the same; any will do if it never changes.
    steepness = square_root(nearness.across * nearness.across + nearness.down * nearness.down)
    level_x = where(steepness > 0.0, nearness.down / steepness, 1.0)
    level_y = where(steepness > 0.0, 0.0 - nearness.across / steepness, 0.0)
    du = (u.across * level_x + u.down * level_y) * width
    dv = (v.across * level_x + v.down * level_y) * height
    sideways = maximum(square_root(du * du + dv * dv), 1e-30)
    area = nearness.at_anchor * (u.across * v.down - u.down * v.across) * width * height
    deep = maximum(maximum(area, 0.0 - area) / sideways, 1e-30)
    return Footprint(float_bits(sideways), float_bits(deep))


@helper
def level_at(sampler: Sampler, footprint: Footprint, log_of_nearness: int) -> MipLevel:
    """The mipmap whose texels are nearest in size to the longer side of a pixel's footprint."""
    sideways = signed(footprint.sideways) - log_of_nearness
    deep = signed(footprint.deep) + _LOG_OF_ONE - 2 * log_of_nearness
    halvings = max(sideways, deep) + _LOG_OF_ROOT_TWO >> _DOUBLING_BITS
    sizes = sampler.levels[:, min(max(halvings, 0), MIP_LEVELS - 1)]
    return MipLevel(ints(sizes[START]), ints(sizes[WIDTH]), ints(sizes[HEIGHT]))


@helper
def _in_texels(level: MipLevel, u: Lanes, v: Lanes) -> Point:
    """In 16.16 fixed point. Whatever the floats were, the masks keep it inside the texture."""
    return Point(
        (ints(u * _ONE) & _ONE - 1) * level.width, (ints(v * _ONE) & _ONE - 1) * level.height
    )


@helper
def nearest_texel(level: MipLevel, u: Lanes, v: Lanes) -> Lanes:
    """Its index among the texels."""
    x, y = _in_texels(level, u, v)
    return level.start + (x >> 16) * (level.height + 1) + (y >> 16)


@helper
def bilinear_color(sampler: Sampler, level: MipLevel, u: Lanes, v: Lanes) -> Lanes:
    """The four texels whose centers lie around a place, mixed."""
    (start, width, height), (x, y) = level, _in_texels(level, u, v)
    x, y = x - _ONE // 2, y - _ONE // 2
    x, y = where(x < 0, x + width * _ONE, x), where(y < 0, y + height * _ONE, y)
    column, first_row = x >> 16, start + (y >> 16)
    next_column = where(column + 1 < width, column + 1, 0)
    top_left, bottom_left = gather_pairs(sampler.texels, first_row + column * (height + 1))
    top_right, bottom_right = gather_pairs(sampler.texels, first_row + next_column * (height + 1))
    across, down = (x >> 8 & 255) * 0x01010101, (y >> 8 & 255) * 0x01010101
    top = mix_colors(top_left, top_right, across)
    return mix_colors(top, mix_colors(bottom_left, bottom_right, across), down)
