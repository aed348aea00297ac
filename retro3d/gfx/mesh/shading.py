"""The fragment shader: from a fragment's interpolated varyings to its color.

`locate_texels` notes where fragments sample the texture, `fetch_texels` reads it, and `shade`
applies their colors and the fog. To color pixels in a new way, add a step to `shade`.

A piece of a span has one or two blocks of eight fragments. The pieces that pass the depth test are
listed in `work.shown`, and `slot` numbers their blocks in that order.
"""

from typing import NamedTuple

import numpy as np

from retro3d import limits
from retro3d.gfx.mesh.commands import DRAW, OPAQUE, UINT32
from retro3d.gfx.mesh.workspace import LONG_PIECE
from retro3d.kernels.jit import helper, signed
from retro3d.kernels.pointers import array_at
from retro3d.kernels.records import Record, record_type
from retro3d.kernels.signatures import Array1D
from retro3d.kernels.simd import (
    LANES,
    Lanes,
    clamp,
    gather_pairs,
    ints,
    load,
    mix_colors,
    multiply_add,
    multiply_colors,
    shorts,
    spread_byte,
    store,
    where,
)

MIP_LEVELS = 14  # 8192 texels halve to one in 13 steps
WIDTH, HEIGHT, ROW_LENGTH = range(3)
#: A texture is an array of uint32 that begins with this. The rest is its mipmaps, as rows of
#: 0xAARRGGBB. Each has a border of one texel, so that a bilinear filter never has to wrap around.
TEXTURE = record_type(
    ("sizes", "u2", (MIP_LEVELS, 4, LANES)),  # each level's WIDTH and so on, in every lane
    ("starts", "u4", MIP_LEVELS),  # the index of each level's first texel, inside the border
    ("last_level", "u4"),
    ("length", "u4"),  # of the whole array
    *((name, "?") for name in ("is_bilinear", "is_cut_out", "clamps_u", "clamps_v")),
)
#: For each length of a piece, its pixels' offsets from the first, and NaN past its end.
_OFFSETS = np.where(np.tri(LONG_PIECE + 1, LONG_PIECE, -1), np.arange(LONG_PIECE), np.nan).astype(
    "f4"
)


class Material(NamedTuple):
    """How an instance's fragments are colored, and how they meet the frame."""

    instance: Record
    draw: Record
    texture: Record
    piece_length: int  # the most pixels in a piece, unless setup allows a long one
    is_flat: bool  # whether each face is just one opaque color
    is_solid: bool  # whether every fragment that passes the depth test hides what is behind it
    is_textured: bool
    is_bilinear: bool
    is_affine: bool
    has_fog: bool


class MipSize(NamedTuple):
    width: Lanes
    height: Lanes
    row_length: Lanes


@helper
def material_of(instance: Record) -> Material:
    draw, is_textured = array_at(instance.draw, 1, DRAW)[0], instance.texture != 0
    # With no texture, the record only has to be readable.
    texture = array_at(instance.texture if is_textured else instance.draw, 1, TEXTURE)[0]
    length = limits.FRAME_WIDTH if instance.is_flat else LANES
    is_solid = instance.blend == OPAQUE and not (is_textured and texture.is_cut_out)
    is_bilinear, has_fog = is_textured and texture.is_bilinear, draw.fog_density != 0
    is_flat, is_affine = instance.is_flat, draw.is_affine
    return Material(
        instance,
        draw,
        texture,
        length,
        is_flat,
        is_solid,
        is_textured,
        is_bilinear,
        is_affine,
        has_fog,
    )


@helper
def inv_depths_of(work: Record, piece: int, block: int) -> Lanes:
    """Return 1 / depth at a block of a piece. Past its end that is NaN, which fails any test."""
    offsets = load(_OFFSETS, signed(work.piece_length[piece]) * LONG_PIECE + block * LANES)
    ddx = work.inv_depth_ddx[work.piece_triangle[piece]]
    # Counting from the span's start makes every material round alike, so that two can't z-fight.
    return multiply_add(offsets + work.piece_offset[piece], ddx, work.span_inv_depth[piece])


@helper
def mip_size(texture: Record, level: int) -> MipSize:
    sizes = texture.sizes[np.uintp(level)]
    return MipSize(load(sizes[WIDTH], 0), load(sizes[HEIGHT], 0), load(sizes[ROW_LENGTH], 0))


@helper
def _texels_from(material: Material, start: int) -> Array1D[np.uint32]:
    address, length = material.instance.texture, signed(material.texture.length)
    return array_at(address + 4 * start, length - start, UINT32)


@helper
def locate_texels(
    work: Record, material: Material, slot: int, size: MipSize, u: Lanes, v: Lanes
) -> None:
    """Note where a block's fragments sample their mipmap. u and v are 16-bit fractions of it."""
    if material.is_bilinear:
        store(work.fragment_us, slot * LANES, u)
        store(work.fragment_vs, slot * LANES, v)
    elif material.is_textured:
        column = (ints(u) * ints(size.width)) >> 16
        row = shorts((ints(v) * ints(size.height)) >> 16)
        store(work.fragment_texels, slot * LANES, ints(row) * ints(size.row_length) + column)


@helper
def _sample_bilinear(material: Material, level: int, u: Lanes, v: Lanes) -> Lanes:
    """Mix the four texels whose centers lie around each point."""
    texture = material.texture
    size, row_length = mip_size(texture, level), signed(texture.sizes[level, ROW_LENGTH, 0])
    texels = _texels_from(material, signed(texture.starts[level]) - row_length - 1)

    # Measure in 16.16 fixed point from the center of the border's first texel.
    x = ints(u) * ints(size.width) + 0x8000
    y = ints(v) * ints(size.height) + 0x8000
    indices = ints(shorts(y >> 16)) * ints(size.row_length) + (x >> 16)
    top_left, top_right = gather_pairs(texels, indices)
    bottom_left, bottom_right = gather_pairs(texels, indices, row_length)
    across, down = ((x >> 8) & 255) * 0x01010101, ((y >> 8) & 255) * 0x01010101
    top = mix_colors(top_left, top_right, across)
    colors = mix_colors(top, mix_colors(bottom_left, bottom_right, across), down)
    if texture.is_cut_out:  # The alpha test. An alpha of 128 or more sets the sign bit.
        colors = where(colors < 0, colors | 0xFF000000, 0)
    return colors


@helper
def fetch_texels(work: Record, material: Material, count: int, blocks: int) -> None:
    """Read the texture in a pass of its own, so that many reads can wait for memory together."""
    if material.is_bilinear:
        for slot in range(count * blocks):
            u, v = load(work.fragment_us, slot * LANES), load(work.fragment_vs, slot * LANES)
            colors = _sample_bilinear(material, work.mip_level[slot // blocks], u, v)
            store(work.fragment_texels, slot * LANES, colors)
    elif material.is_textured:
        fours = work.fragment_texels  # It has rows of four, so that the loop below is unrolled.
        for n in range(count):
            texels = _texels_from(material, signed(material.texture.starts[work.mip_level[n]]))
            for offset in range(2 * blocks):  # Each index is replaced by its texel.
                four = fours[np.uintp(2 * blocks * n + offset)]
                four[0], four[1], four[2], four[3] = (
                    texels[four[0]],
                    texels[four[1]],
                    texels[four[2]],
                    texels[four[3]],
                )


@helper
def shade(work: Record, material: Material, piece: int, block: int, slot: int) -> Lanes:
    """Return the 0xAARRGGBB colors of a block of fragments."""
    colors = load(work.fragment_colors, slot * LANES)
    if material.is_textured:
        colors = multiply_colors(colors, load(work.fragment_texels, slot * LANES))
    if material.has_fog:
        draw, depth = material.draw, 1.0 / inv_depths_of(work, piece, block)
        fog = clamp((depth - draw.fog_start) * draw.fog_density, 0.0, 1.0)
        colors = mix_colors(
            colors, draw.fog_color, spread_byte(ints(multiply_add(fog, 255.0, 0.5)))
        )
    return colors
