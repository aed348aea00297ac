"""From queued pieces to pixels: the depth test, and merging shaded colors into the frame.

A fragment is a triangle's contribution to one pixel. The z-buffer holds 1 / depth, which is linear
on screen, so a greater value is nearer.
"""

from typing import NamedTuple

import numpy as np

from retro3d.gfx.mesh.commands import ADD, ALPHA_BLEND, FLOAT32, MULTIPLY, OPAQUE, UINT32
from retro3d.gfx.mesh.interpolation import interpolate
from retro3d.gfx.mesh.shading import (
    Material,
    fetch_texels,
    inv_depths_of,
    material_of,
    shade,
)
from retro3d.gfx.mesh.workspace import LONG_PIECE
from retro3d.kernels.jit import helper, signed, subroutine
from retro3d.kernels.pointers import array_at
from retro3d.kernels.records import Record
from retro3d.kernels.signatures import Array1D
from retro3d.kernels.simd import (
    LANES,
    Lanes,
    add_colors,
    bits,
    floats,
    ints,
    load,
    maximum,
    minimum,
    mix_colors,
    multiply_add,
    multiply_colors,
    prefetch,
    ramp,
    spread_byte,
    store,
    where,
)

_NEARLY_OPAQUE = 247  # of 255

#: Eight of these, read from the right index, are 0 past a piece's end.
_LIMITS = np.repeat(np.array([np.inf, 0], np.float32), LANES)
#: For each byte, a lane of ones for each bit that is set.
_MASKS = -((np.arange(256, dtype=np.int32)[:, None] >> np.arange(8, dtype=np.int32)) & 1)


class _Band(NamedTuple):
    pixels: Array1D[np.uint32]
    depth: Array1D[np.float32]
    stop: int  # the first pixel past the band, where another thread may be at work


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
        first, offsets = floats(work.span_inv_depth[piece]), floats(ramp())
        stop = at + signed(work.piece_length[piece])
        while stop - at > LANES:
            _put_flat(band, at, multiply_add(offsets, ddx, first), color, LANES)
            at += LANES
            offsets += LANES
        inv_depths = _cut_off(multiply_add(offsets, ddx, first), stop - at)
        _put_flat(band, at, inv_depths, color, band.stop - at)


@helper
def _test_depth(work: Record, band: _Band, count: int, blocks: int, writes_depth: bool) -> int:
    """List the pieces with a fragment that is nearer than the frame, and return how many they are.

    Testing before shading (early z) spares the hidden ones the work.
    """
    shown = 0
    for n in range(count):
        piece, any_coverage = work.queued[n], 0
        first = signed(work.piece_pixel[piece])
        both_blocks = inv_depths_of(work, piece, 0), inv_depths_of(work, piece, 1)
        prefetch(band.pixels, first + blocks * LANES)  # for merging
        if blocks > 1:
            prefetch(band.depth, first + 2 * LONG_PIECE)  # for the pieces further along the row
        for block in range(blocks):
            at, inv_depths = first + block * LANES, both_blocks[block]
            old_inv_depths = load(band.depth, at, band.stop - at)
            coverage = bits(inv_depths > old_inv_depths)
            if writes_depth:
                store(band.depth, at, maximum(inv_depths, old_inv_depths), band.stop - at)
            work.coverage[np.uintp(shown * blocks + block)] = coverage
            any_coverage |= coverage
        work.shown[np.uintp(shown)] = piece
        shown += (any_coverage + 255) >> 8  # This adds 1 unless it is 0, with no branch.
    return shown


@helper
def _merge_solid(work: Record, material: Material, band: _Band, count: int, blocks: int) -> None:
    """Write the fragments that passed the depth test. The rest of each eight stay as they are."""
    for n in range(count):
        piece = work.shown[n]
        first = signed(work.piece_pixel[piece])
        for block in range(blocks):
            at, slot = first + block * LANES, n * blocks + block
            mask = load(_MASKS, signed(work.coverage[np.uintp(slot)]) * LANES)
            new = shade(work, material, piece, block, slot)
            old = load(band.pixels, at, band.stop - at)
            store(band.pixels, at, (new & mask) | (old & (mask ^ -1)), band.stop - at)


@helper
def _merge_blended(work: Record, material: Material, band: _Band, count: int, blocks: int) -> None:
    """Test depth again, now that alpha is known, and blend."""
    blend = signed(material.instance.blend)
    hiding_alpha = 1 if blend == OPAQUE else _NEARLY_OPAQUE if blend == ALPHA_BLEND else 256
    for slot in range(count * blocks):
        piece, block = work.shown[slot >> (blocks - 1)], slot & (blocks - 1)
        at = signed(work.piece_pixel[piece]) + block * LANES
        inv_depths = inv_depths_of(work, piece, block)
        new = shade(work, material, piece, block, slot)
        old_inv_depths = load(band.depth, at, band.stop - at)
        old = load(band.pixels, at, band.stop - at)
        alpha = where(inv_depths > old_inv_depths, new >> 24, 0)
        if blend == ADD:
            new = add_colors(old, new)
        elif blend == MULTIPLY:
            new = multiply_colors(old, new)
        store(band.pixels, at, mix_colors(old, new, spread_byte(alpha)), band.stop - at)
        inv_depths = where(alpha >= hiding_alpha, inv_depths, old_inv_depths)
        store(band.depth, at, inv_depths, band.stop - at)


@helper
def _draw_shaded(work: Record, material: Material, band: _Band, count: int, blocks: int) -> int:
    """Run the passes that are compiled for each length of piece. Return how many pieces show."""
    shown = _test_depth(work, band, count, blocks, material.is_solid)
    interpolate(work, material, shown, blocks)
    fetch_texels(work, material, shown, blocks)
    if material.is_solid:
        _merge_solid(work, material, band, shown, blocks)
    return shown


@subroutine
def draw_pieces(work: Record, instance: Record, count: int, piece_length: int) -> None:
    """Draw the first `count` queued pieces with an instance's material."""
    size = signed(work.width) * signed(work.height) + LANES
    pixels, depth = array_at(work.pixels, size, UINT32), array_at(work.depth, size, FLOAT32)
    band = _Band(pixels, depth, signed(work.bottom) * signed(work.width))
    material = material_of(instance)
    if material.is_flat:
        _fill_flat(work, band, count)
        return
    if piece_length == LANES:
        shown = _draw_shaded(work, material, band, count, 1)
    else:
        shown = _draw_shaded(work, material, band, count, 2)
    if not material.is_solid:
        _merge_blended(work, material, band, shown, piece_length // LANES)
