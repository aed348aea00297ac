"""Interpolating the varyings across pieces of spans.

As in Quake, they are exact at both ends of a piece and linear between. That needs no division for
each pixel, and the steps fit in 16-bit lanes. The few pieces that would stray too far that way are
worked out again exactly.
"""

from retro3d.gfx.mesh.shading import Material, locate_texels, mip_size
from retro3d.gfx.mesh.workspace import ALPHA, BLUE, FIXED_ONE, GRAY, GREEN, RED, U, V
from retro3d.kernels.jit import helper, signed
from retro3d.kernels.records import Record
from retro3d.kernels.simd import (
    LANES,
    ROUNDING_BIAS,
    Lanes,
    clamp,
    float_bits,
    floats,
    ints,
    lane,
    load,
    multiply_add,
    pack_colors,
    ramp,
    shorts,
    step_colors,
    store,
)

#: A float's bits, read as an integer, are nearly its logarithm. They grow by 1 << _DOUBLING_BITS
#: when it doubles.
_DOUBLING_BITS = 23
_LOG_OF_ONE, _LOG_OF_ROOT_TWO = 127 << _DOUBLING_BITS, 1 << (_DOUBLING_BITS - 1)


@helper
def _first_and_slope(work: Record, piece: int) -> tuple[Lanes, Lanes]:
    """Return all the varyings at a piece's first pixel, and their slopes.

    At k pixels further each is greater by `slope * k * depth`, with the depth of that pixel.
    """
    triangle = signed(work.piece_triangle[piece])
    ddx, ddy = load(work.ddx, triangle * LANES), load(work.ddy, triangle * LANES)
    # `piece_dx` and `piece_dy` have already been multiplied by the first pixel's depth.
    rise = multiply_add(ddx, work.piece_dx[piece], ddy * work.piece_dy[piece])
    first = load(work.at_anchor, triangle * LANES) + rise
    return first, multiply_add(rise, -work.perspective[triangle], ddx)


@helper
def _float_bits(value: float) -> int:
    return signed(lane(float_bits(floats(value)), 0))


@helper
def _mip_level(work: Record, piece: int, last_level: int) -> int:
    """Return the mipmap whose texels best match the longer side of a pixel's footprint.

    That side is `max(sideways, lengthways * depth) * depth` texels long. This adds logarithms.
    """
    triangle, log_depth = work.piece_triangle[piece], _float_bits(work.piece_last_depth[piece])
    sideways = _float_bits(work.sideways[triangle])
    lengthways = _float_bits(work.lengthways[triangle]) + log_depth - _LOG_OF_ONE
    log_footprint = max(sideways, lengthways) + log_depth - 2 * _LOG_OF_ONE
    return min(max((log_footprint + _LOG_OF_ROOT_TWO) >> _DOUBLING_BITS, 0), last_level)


@helper
def _stepped(first: Lanes, step: Lanes, varying: int, block: int) -> Lanes:
    """Return one varying at a block's eight pixels. `first` and `step` hold all the varyings."""
    return shorts(ramp() + block * LANES) * lane(step, varying) + lane(first, varying)


@helper
def _interpolate_linearly(
    work: Record, material: Material, count: int, blocks: int, is_gray: bool
) -> None:
    last_level = signed(material.texture.last_level) if material.is_textured else 0
    for n in range(count):
        piece = work.shown[n]
        first, slope = _first_and_slope(work, piece)
        first = shorts(ints(first))
        step = shorts(float_bits(multiply_add(slope, work.piece_last_depth[piece], ROUNDING_BIAS)))
        level = _mip_level(work, piece, last_level)
        size = mip_size(material.texture, level)
        work.mip_level[n] = level
        for block in range(blocks):
            if is_gray:
                gray = _stepped(first, step, GRAY, block)
                colors = pack_colors(shorts(0), gray, gray, gray)
            else:
                colors = step_colors(first, step)[block]
            store(work.fragment_colors, (n * blocks + block) * LANES, colors)
            u, v = _stepped(first, step, U, block), _stepped(first, step, V, block)
            locate_texels(work, material, n * blocks + block, size, u, v)


@helper
def _exact(first: Lanes, slope: Lanes, offsets: Lanes, varying: int, is_clamped: bool) -> Lanes:
    values = multiply_add(offsets, lane(slope, varying), lane(first, varying))
    low, high = (0.0, FIXED_ONE - 1) if is_clamped else (-(2.0**30), 2.0**30)
    return shorts(ints(clamp(values, low, high)))


@helper
def _correct_steep_pieces(work: Record, material: Material, count: int) -> None:
    """Interpolate again where setup ruled out equal steps: in floats, dividing at every pixel."""
    texture = material.texture
    for n in range(count):
        piece = work.shown[n]
        triangle, last_depth = work.piece_triangle[piece], work.piece_last_depth[piece]
        if not abs(last_depth) >= work.max_stepped_depth[triangle]:
            continue
        first, slope = _first_and_slope(work, piece)
        from_last = ramp() - (signed(work.piece_length[piece]) - 1)
        inv_depths = multiply_add(from_last, work.perspective[triangle], 1.0 / floats(last_depth))
        offsets = floats(ramp()) / inv_depths
        alpha, red = (
            _exact(first, slope, offsets, ALPHA, True),
            _exact(first, slope, offsets, RED, True),
        )
        green, blue = (
            _exact(first, slope, offsets, GREEN, True),
            _exact(first, slope, offsets, BLUE, True),
        )
        store(work.fragment_colors, n * LANES, pack_colors(alpha, red, green, blue))
        if material.is_textured:
            u = _exact(first, slope, offsets, U, texture.clamps_u)
            v = _exact(first, slope, offsets, V, texture.clamps_v)
            locate_texels(work, material, n, mip_size(texture, work.mip_level[n]), u, v)


@helper
def interpolate(work: Record, material: Material, count: int, blocks: int) -> None:
    """Write the colors of the shown pieces' fragments, and where they sample the texture."""
    if work.is_gray:  # A constant argument gives each call a loop of its own.
        _interpolate_linearly(work, material, count, blocks, True)
    else:
        _interpolate_linearly(work, material, count, blocks, False)
    if blocks == 1 and work.needs_correcting:  # Setup has checked that long pieces are accurate.
        _correct_steep_pieces(work, material, count)
