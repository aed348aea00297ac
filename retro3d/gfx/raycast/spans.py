"""The stretches of a row that walls leave bare, in whole strips: where floor or ceiling shows."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from retro3d.gfx.raycast.buffers import Canvas
from retro3d.kernels.jit import helper, signed
from retro3d.kernels.records import Record
from retro3d.kernels.simd import LANES, least, load, ramp, where


class Row(NamedTuple):
    """One of floor, ceiling or sky."""

    pixels: NDArray[np.uint32]
    y: int
    depth: float
    tint: int
    spans: int  # how many
    ends: NDArray[np.int32]  # the left and the right one of each span
    by_strip: NDArray[np.int32]  # room for a number for each


@helper
def _next_strip(canvas: Canvas, y: int, strip: int, is_bare: bool) -> int:
    """The first from this one on that is bare in a row, or that is not."""
    strips = len(canvas.strips)
    while strip < strips:
        tops, bottoms = load(canvas.covered[0], strip), load(canvas.covered[1], strip)
        found = least(where(((tops > y) | (bottoms <= y)) == is_bare, ramp(), LANES))
        if found < LANES:
            return min(strip + found, strips)
        strip += LANES
    return strips


@helper
def row_of(canvas: Canvas, y: int, band: Record) -> Row:
    """Also lists its spans in the band."""
    shot, pixels, ends = canvas.shots[0], canvas.pixels[y], 0
    if shot.bare_until <= y < shot.bare_from:
        strip = _next_strip(canvas, y, 0, True)
        while strip < len(canvas.strips):
            stop = _next_strip(canvas, y, strip, False)
            band.ends[ends], band.ends[ends + 1] = strip * LANES, min(stop * LANES, len(pixels))
            strip, ends = _next_strip(canvas, y, stop, True), ends + 2
    else:
        band.ends[0], band.ends[1], ends = 0, len(pixels), 2
    depth, tint = band.depth[np.uintp(y - band.top)], band.color[np.uintp(y - band.top)]
    return Row(pixels, y, np.float64(depth), tint, ends // 2, band.ends[:], band.by_strip[:])


@helper
def span_of(row: Row, number: int) -> tuple[int, int]:
    """Its first column, which is a strip's, and the first past it."""
    return signed(row.ends[np.uintp(2 * number)]), signed(row.ends[np.uintp(2 * number + 1)])
