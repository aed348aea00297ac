"""From queued pieces to pixels: the depth test, interpolation, shading and blending.

A fragment is a triangle's contribution to one pixel, and a piece has up to eight. The z-buffer
holds 1 / depth, which is linear on screen, so a greater value is nearer.
"""

from typing import NamedTuple

import numpy as np

from retro3d.gfx.mesh.commands import ADD, ALPHA_BLEND, FLOAT32, MULTIPLY, OPAQUE, UINT32
from retro3d.gfx.mesh.shading import Material, inv_depths_of, material_of, shade
from retro3d.gfx.mesh.workspace import ALPHA, BLUE, FIXED_ONE, GREEN, RED, U, V
from retro3d.kernels.jit import helper, signed, subroutine
from retro3d.kernels.pointers import array_at
from retro3d.kernels.records import Record
from retro3d.kernels.signatures import Array1D
from retro3d.kernels.simd import (
    LANES,
    Lanes,
    absolute,
    add_colors,
    bits,
    clamp,
    float_bits,
    floats,
    ints,
    lane,
    load,
    maximum,
    minimum,
    mix_colors,
    multiply_add,
    multiply_colors,
    pack_colors,
    ramp,
    shorts,
    store,
    where,
)

#: A float's bits, read as an integer, are nearly its logarithm: they grow by this when it doubles.
_DOUBLING = 1 << 23
#: Equal steps across n pixels stray from the exact texture coordinate by (n - 1)² / 4 times its
#: curvature: texels per pixel, times the fraction by which depth changes per pixel. For each n,
#: this is the logarithm of the curvature at which they stray by `_MAX_ERROR`.
_MAX_ERROR = 1 / 16  # of a texel, or of a pixel if that is smaller
_MAX_CURVATURES = 4 * _MAX_ERROR / np.maximum(np.arange(LANES + 1) - 1, 1) ** 2
_LOG_MAX_CURVATURES = (np.log2(_MAX_CURVATURES) * _DOUBLING).astype(np.int64)
_MAX_STEPPED_SIDE = 2048  # In a larger mipmap, a 16-bit step is too coarse.
_ROUNDING_BIAS = 1.5 * 2**23  # Adding this to a float leaves the nearest integer in its low bits.
_NEARLY_OPAQUE = 247  # of 255

#: Eight of these, read from the right index, are 0 past a piece's end.
_LIMITS = np.repeat(np.array([np.inf, 0], np.float32), LANES)
_LAST_OFFSETS = np.arange(-1, LANES, dtype=np.float32)  # for each length of a piece
#: For each byte, a lane of ones for each bit that is set.
_MASKS = -((np.arange(256, dtype=np.int32)[:, None] >> np.arange(8, dtype=np.int32)) & 1)


class _Band(NamedTuple):
    pixels: Array1D[np.uint32]
    depth: Array1D[np.float32]
    stop: int  # the first pixel past the band, where another thread may be at work


class _Fragments(NamedTuple):
    """The varyings of eight fragments, as shorts."""

    blue: Lanes
    green: Lanes
    red: Lanes
    alpha: Lanes
    u: Lanes
    v: Lanes


@helper
def _cut_off(inv_depths: Lanes, length: int) -> Lanes:
    """Move the lanes after the first `length` infinitely far away, so that they fail the test."""
    return minimum(inv_depths, load(_LIMITS, LANES - signed(length)))


@helper
def _put_flat(band: _Band, at: int, inv_depths: Lanes, color: Lanes, room: int) -> None:
    old_inv_depths = load(band.depth, at, room)
    is_nearer = inv_depths > old_inv_depths
    store(band.pixels, at, where(is_nearer, color, load(band.pixels, at, room)), room)
    store(band.depth, at, maximum(inv_depths, old_inv_depths), room)


@helper
def _fill_flat(work: Record, band: _Band, count: int) -> None:
    """Draw spans of one color, which need no shading and may have any length."""
    for n in range(count):
        piece = work.queued[n]
        triangle, at = work.piece_triangle[piece], signed(work.piece_pixel[piece])
        color, ddx = ints(work.flat_color[triangle]), work.inv_depth_ddx[triangle]
        first, offsets = floats(work.piece_inv_depth[piece]), floats(ramp())
        stop = at + signed(work.piece_length[piece])
        while stop - at > LANES:
            _put_flat(band, at, multiply_add(offsets, ddx, first), color, LANES)
            at += LANES
            offsets += LANES
        inv_depths = _cut_off(multiply_add(offsets, ddx, first), stop - at)
        _put_flat(band, at, inv_depths, color, band.stop - at)


@helper
def _test_depth(work: Record, band: _Band, count: int, writes_depth: bool) -> int:
    """List the pieces with a fragment that is nearer than the frame, and return how many they are.

    Testing before shading (early z) spares the hidden ones the work.
    """
    shown = 0
    for n in range(count):
        piece = work.queued[n]
        at = signed(work.piece_pixel[piece])
        inv_depths = _cut_off(inv_depths_of(work, piece), work.piece_length[piece])
        old_inv_depths = load(band.depth, at, band.stop - at)
        coverage = bits(inv_depths > old_inv_depths)
        if writes_depth:
            store(band.depth, at, maximum(inv_depths, old_inv_depths), band.stop - at)
        work.shown[np.uintp(shown)] = piece
        work.coverage[np.uintp(shown)] = coverage
        shown += int(coverage != 0)
    return shown


@helper
def _log(values: Lanes, index: int) -> int:
    return signed(lane(float_bits(values), index))


@helper
def _stepped(first: Lanes, step: Lanes, varying: int) -> Lanes:
    return shorts(ramp()) * lane(step, varying) + lane(first, varying)


@helper
def _interpolate_linearly(first: Lanes, step: Lanes) -> _Fragments:
    """Take equal steps across a piece, in 16 bits."""
    first, step = shorts(ints(first)), shorts(float_bits(step + _ROUNDING_BIAS))
    return _Fragments(
        _stepped(first, step, BLUE),
        _stepped(first, step, GREEN),
        _stepped(first, step, RED),
        _stepped(first, step, ALPHA),
        _stepped(first, step, U),
        _stepped(first, step, V),
    )


@helper
def _exact(first: Lanes, slope: Lanes, offsets: Lanes, varying: int, is_clamped: bool) -> Lanes:
    values = multiply_add(offsets, lane(slope, varying), lane(first, varying))
    low, high = (0.0, FIXED_ONE - 1) if is_clamped else (-(2.0**30), 2.0**30)
    return shorts(ints(clamp(values, low, high)))


@helper
def _interpolate_exactly(material: Material, first: Lanes, slope: Lanes, offsets: Lanes) -> Lanes:
    """Work each fragment out in floats, and clamp it. `offsets` are in pixels times depth."""
    return _Fragments(
        _exact(first, slope, offsets, BLUE, True),
        _exact(first, slope, offsets, GREEN, True),
        _exact(first, slope, offsets, RED, True),
        _exact(first, slope, offsets, ALPHA, True),
        _exact(first, slope, offsets, U, material.is_textured and material.texture.clamps_u),
        _exact(first, slope, offsets, V, material.is_textured and material.texture.clamps_v),
    )


@helper
def _interpolate(work: Record, material: Material, count: int) -> None:
    """Find the varyings of each shown piece's fragments, and choose its mipmap.

    They are exact at both ends of a piece, and linear between, as in Quake. A piece for which that
    is not close enough has a division for every pixel instead.
    """
    texture, is_textured = material.texture, material.is_textured
    width, height, last_level, first_stepped_level = 1, 1, 0, 0
    if is_textured:
        width, height = signed(texture.widths[0]), signed(texture.heights[0])
        last_level = signed(texture.last_level)
    texels_per_unit = where(ramp() == U, width / FIXED_ONE, height / FIXED_ONE)
    while max(width, height) >> first_stepped_level > _MAX_STEPPED_SIDE:
        first_stepped_level += 1

    for n in range(count):
        piece = work.shown[n]
        triangle = signed(work.piece_triangle[piece])
        inv_depth = work.piece_inv_depth[piece]
        inv_depth_ddx, inv_depth_ddy = work.inv_depth_ddx[triangle], work.inv_depth_ddy[triangle]
        if material.is_affine:
            inv_depth, inv_depth_ddx, inv_depth_ddy = np.float32(1), np.float32(0), np.float32(0)

        # All the varyings at the first pixel. At k pixels further, each is greater by
        # `slope * k * depth`, with the depth of that pixel.
        ddx, ddy = load(work.ddx, triangle * LANES), load(work.ddy, triangle * LANES)
        rise = multiply_add(ddx, work.piece_dx[piece], ddy * work.piece_dy[piece])
        rise *= np.float32(1) / inv_depth
        first = load(work.at_anchor, triangle * LANES) + rise
        slope = multiply_add(rise, -inv_depth_ddx, ddx)

        # Choose the mipmap in which a pixel covers about one texel, along its longer side.
        slope_down = multiply_add(rise, -inv_depth_ddy, ddy)
        footprint = maximum(absolute(slope), absolute(slope_down)) * texels_per_unit
        log_inv_depth = _log(floats(inv_depth), 0)
        log_footprint = max(_log(footprint, U), _log(footprint, V)) - log_inv_depth
        level = min(max((log_footprint + _DOUBLING // 2) >> 23, 0), last_level)
        work.mip_level[n] = level

        log_texels_per_pixel = max(log_footprint - level * _DOUBLING, 0)
        log_curvature = log_texels_per_pixel + signed(work.steepness[triangle]) - log_inv_depth
        length = work.piece_length[piece]
        if log_curvature < _LOG_MAX_CURVATURES[length] and level >= first_stepped_level:
            last_inv_depth = inv_depth + inv_depth_ddx * _LAST_OFFSETS[length]
            fragments = _interpolate_linearly(first, slope * (np.float32(1) / last_inv_depth))
        else:
            offsets = floats(ramp()) / multiply_add(floats(ramp()), inv_depth_ddx, inv_depth)
            fragments = _interpolate_exactly(material, first, slope, offsets)
        blue, green, red, alpha, u, v = fragments
        store(work.fragment_colors, n * LANES, pack_colors(alpha, red, green, blue))
        store(work.fragment_us, n * LANES, u)
        store(work.fragment_vs, n * LANES, v)


@helper
def _merge_solid(work: Record, band: _Band, count: int) -> None:
    """Write the fragments that passed the depth test. The rest of each eight stay as they are."""
    for n in range(count):
        at = signed(work.piece_pixel[work.shown[n]])
        mask = load(_MASKS, signed(work.coverage[n]) * LANES)
        old = load(band.pixels, at, band.stop - at)
        new = load(work.fragment_colors, n * LANES)
        store(band.pixels, at, (new & mask) | (old & (mask ^ -1)), band.stop - at)


@helper
def _merge_blended(work: Record, band: _Band, count: int, blend: int) -> None:
    """Test depth again, now that alpha is known, and blend."""
    hiding_alpha = 1 if blend == OPAQUE else _NEARLY_OPAQUE if blend == ALPHA_BLEND else 256
    for n in range(count):
        piece = work.shown[n]
        at = signed(work.piece_pixel[piece])
        inv_depths = _cut_off(inv_depths_of(work, piece), work.piece_length[piece])
        old_inv_depths = load(band.depth, at, band.stop - at)
        old, new = load(band.pixels, at, band.stop - at), load(work.fragment_colors, n * LANES)
        alpha = where(inv_depths > old_inv_depths, new >> 24, 0)
        if blend == ADD:
            new = add_colors(old, new)
        elif blend == MULTIPLY:
            new = multiply_colors(old, new)
        store(band.pixels, at, mix_colors(old, new, alpha * 0x010101), band.stop - at)
        inv_depths = where(alpha >= hiding_alpha, inv_depths, old_inv_depths)
        store(band.depth, at, inv_depths, band.stop - at)


@subroutine
def draw_pieces(work: Record, instance: Record, count: int) -> None:
    """Draw the first `count` queued pieces with an instance's material."""
    size = signed(work.width) * signed(work.height)
    pixels, depth = array_at(work.pixels, size, UINT32), array_at(work.depth, size, FLOAT32)
    band = _Band(pixels, depth, signed(work.bottom) * signed(work.width))
    material = material_of(instance)
    if material.is_flat:
        _fill_flat(work, band, count)
        return
    shown = _test_depth(work, band, count, material.is_solid)
    _interpolate(work, material, shown)
    shade(work, material, shown)
    if material.is_solid:
        _merge_solid(work, band, shown)
    else:
        _merge_blended(work, band, shown, material.blend)
