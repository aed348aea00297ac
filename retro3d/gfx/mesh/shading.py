"""The fragment shader: from a fragment's interpolated varyings to its color.

This is the pipeline's one seam. A new way to color pixels is a new step in `shade`.
"""

from typing import NamedTuple

import numpy as np

from retro3d.gfx.mesh.commands import DRAW, OPAQUE, UINT32
from retro3d.kernels.jit import helper, signed
from retro3d.kernels.pointers import array_at
from retro3d.kernels.records import Record, record_type
from retro3d.kernels.signatures import Array1D
from retro3d.kernels.simd import (
    LANES,
    Lanes,
    clamp,
    floats,
    gather,
    gather_pairs,
    ints,
    load,
    mix_colors,
    multiply_add,
    multiply_colors,
    ramp,
    shorts,
    store,
    where,
)

MIP_LEVELS = 14  # 8192 texels halve to one in 13 steps
#: A texture is an array of uint32 that begins with this. The rest is its mipmaps, as rows of
#: 0xAARRGGBB. Each has a border of one texel, so that a bilinear filter never has to wrap around.
TEXTURE = record_type(
    ("starts", "u4", MIP_LEVELS),  # the index of each level's first texel, inside the border
    *((name, "u2", MIP_LEVELS) for name in ("widths", "heights", "row_lengths")),
    ("last_level", "u4"),
    ("length", "u4"),  # of the whole array
    *((name, "?") for name in ("is_bilinear", "is_cut_out", "clamps_u", "clamps_v")),
)


class Material(NamedTuple):
    """How an instance's fragments are colored, and how they meet the frame."""

    is_flat: bool  # whether each face is just one opaque color
    is_solid: bool  # whether every fragment that passes the depth test hides what is behind it
    is_textured: bool
    is_affine: bool
    blend: int
    texture: Record
    texels: Array1D[np.uint32]
    draw: Record


@helper
def material_of(instance: Record) -> Material:
    draw, is_textured = array_at(instance.draw, 1, DRAW)[0], instance.texture != 0
    address = instance.texture if is_textured else instance.draw  # the second is never read
    texture = array_at(address, 1, TEXTURE)[0]
    texels = array_at(address, signed(texture.length) if is_textured else 0, UINT32)
    is_solid = instance.blend == OPAQUE and not (is_textured and texture.is_cut_out)
    blend = signed(instance.blend)
    return Material(
        instance.is_flat, is_solid, is_textured, draw.is_affine, blend, texture, texels, draw
    )


@helper
def inv_depths_of(work: Record, piece: int) -> Lanes:
    """Return 1 / depth at the eight pixels from a piece's first on."""
    ddx = work.inv_depth_ddx[work.piece_triangle[piece]]
    return multiply_add(floats(ramp()), ddx, work.piece_inv_depth[piece])


@helper
def _product(fractions: Lanes, size: int) -> Lanes:
    """Multiply shorts by a 16-bit number, and keep all 32 bits."""
    return ints(fractions) * ints(shorts(size))


@helper
def _sample_nearest(material: Material, level: int, u: Lanes, v: Lanes) -> Lanes:
    texture = material.texture
    column = _product(u, texture.widths[level]) >> 16
    row = shorts(_product(v, texture.heights[level]) >> 16)
    indices = _product(row, texture.row_lengths[level]) + column
    return gather(material.texels, indices, texture.starts[level])


@helper
def _sample_bilinear(material: Material, level: int, u: Lanes, v: Lanes) -> Lanes:
    """Mix the four texels whose centers lie around each point."""
    texture = material.texture
    stride = signed(texture.row_lengths[level])

    # Measure in 16.16 fixed point from the center of the border's first texel.
    x = _product(u, texture.widths[level]) + 0x8000
    y = _product(v, texture.heights[level]) + 0x8000
    indices = _product(shorts(y >> 16), stride) + (x >> 16)
    start = signed(texture.starts[level]) - stride - 1
    top_left, top_right = gather_pairs(material.texels, indices, start)
    bottom_left, bottom_right = gather_pairs(material.texels, indices, start + stride)
    across, down = ((x >> 8) & 255) * 0x01010101, ((y >> 8) & 255) * 0x01010101
    top = mix_colors(top_left, top_right, across)
    texels = mix_colors(top, mix_colors(bottom_left, bottom_right, across), down)
    if texture.is_cut_out:  # The alpha test. A texel that is at least half opaque is negative.
        texels = where(texels < 0, texels | 0xFF000000, 0)
    return texels


@helper
def shade(work: Record, material: Material, count: int) -> None:
    """Turn `work.fragment_colors` from interpolated colors into final ones, for `count` pieces.

    Each step is a short loop of its own, so that the processor can overlap many turns of it.
    """
    colors, us, vs = work.fragment_colors, work.fragment_us, work.fragment_vs
    if material.is_textured and material.texture.is_bilinear:
        for n in range(count):
            at = n * LANES
            texels = _sample_bilinear(material, work.mip_level[n], load(us, at), load(vs, at))
            store(colors, at, multiply_colors(texels, load(colors, at)))
    elif material.is_textured:
        for n in range(count):
            at = n * LANES
            texels = _sample_nearest(material, work.mip_level[n], load(us, at), load(vs, at))
            store(colors, at, multiply_colors(texels, load(colors, at)))

    # Fog is linear in depth.
    draw = material.draw
    if draw.fog_density:
        fog_color, density = ints(draw.fog_color), floats(draw.fog_density) * 255.0
        at_camera = 0.5 - density * draw.fog_start
        for n in range(count):
            fog = clamp(density / inv_depths_of(work, work.shown[n]) + at_camera, 0.0, 255.0)
            fogged = mix_colors(load(colors, n * LANES), fog_color, ints(fog) * 0x010101)
            store(colors, n * LANES, fogged)
