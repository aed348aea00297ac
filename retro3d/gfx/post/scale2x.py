"""Scale2x and Scale3x: enlarging with diagonal steps rounded off, and no new colors."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from retro3d.gfx.framebuffer import Framebuffer
from retro3d.kernels.jit import helper
from retro3d.kernels.signatures import Array2D
from retro3d.kernels.simd import LANES, Lanes, clamp, floats, gather, ints, ramp, store, where
from retro3d.kernels.threads import parallel_for, parallel_job


class _Row(NamedTuple):
    """Three pixels side by side. The near one is on the side of the part that is being filled."""

    near: Lanes
    middle: Lanes
    far: Lanes


def pixel_art_factor(source_rows: int, shown_rows: int) -> int:
    """3 where 2 would leave the rest of the way uneven, and 1 where there is no room for 2."""
    whole = shown_rows // source_rows
    return 3 if whole % 6 == 3 else 2 if whole >= 2 else 1


def scale_pixel_art(source: Framebuffer, target: Framebuffer) -> None:
    factor = target.width // source.width
    if factor not in (2, 3) or target.pixels.shape != (
        factor * source.height,
        factor * source.width,
    ):
        raise ValueError("Scale2x needs a target of two or three times the width and height")
    parallel_for(_enlarge, source.height, target.pixels.size / 600, source.pixels, target.pixels)


@helper
def _colors(line: NDArray[np.uint32], columns: Lanes) -> Lanes:
    return gather(line, clamp(columns, 0, len(line) - 1)) & 0xFFFFFF


@helper
def _row(source: Array2D[np.uint32], y: int, columns: Lanes, outwards: Lanes) -> _Row:
    line = source[min(max(y, 0), len(source) - 1)]
    return _Row(
        _colors(line, columns + outwards), _colors(line, columns), _colors(line, columns - outwards)
    )


@helper
def _outer_part(own: _Row, next_row: _Row, is_middle: Lanes) -> Lanes:
    """A top or bottom corner takes the color of the two neighbors that it touches, if they agree.

    The part between two corners joins one that does, where the diagonal goes on past the pixel.
    """
    is_cut = own.near == next_row.middle
    is_other_cut = own.far == next_row.middle
    joins = (is_cut & (own.middle != next_row.far)) | (is_other_cut & (own.middle != next_row.near))
    return where(where(is_middle, joins, is_cut), next_row.middle, own.middle)


@helper
def _side_part(own: _Row, above: _Row, below: _Row) -> Lanes:
    """The same for Scale3x's parts at the left and right."""
    joins_top = (own.near == above.middle) & (own.middle != below.near)
    joins_bottom = (own.near == below.middle) & (own.middle != above.near)
    return where(joins_top | joins_bottom, own.near, own.middle)


@parallel_job
def _enlarge(
    source: Array2D[np.uint32], target: Array2D[np.uint32], first_row: int, stop_row: int
) -> None:
    width, factor = target.shape[1], len(target) // len(source)
    for y in range(first_row, stop_row):
        for x in range(0, width, LANES):
            columns = ints((floats(ramp() + x) + 0.5) * (1 / factor))
            part = ramp() + x - columns * factor
            is_middle, outwards = part * 2 == factor - 1, where(part == 0, -1, ints(1))
            own = _row(source, y, columns, outwards)
            above = _row(source, y - 1, columns, outwards)
            below = _row(source, y + 1, columns, outwards)
            is_flat = (above.middle == below.middle) | (own.near == own.far)
            at, count = factor * y * width + x, width - x
            top, bottom = _outer_part(own, above, is_middle), _outer_part(own, below, is_middle)
            store(target, at, where(is_flat, own.middle, top), count)
            store(target, at + (factor - 1) * width, where(is_flat, own.middle, bottom), count)
            if factor == 3:
                side = where(is_flat | is_middle, own.middle, _side_part(own, above, below))
                store(target, at + width, side, count)
