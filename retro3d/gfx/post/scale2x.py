"""Andrea Mazzoleni's Scale2x and Scale3x, which round off diagonal steps and add no colors."""

from typing import NamedTuple

import numpy as np

from retro3d.geometry.placement import max_factor
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.gfx.post.effects import PassContext
from retro3d.kernels.jit import helper
from retro3d.kernels.signatures import Array1D, Array2D
from retro3d.kernels.simd import LANES, Lanes, clamp, floats, gather, ints, ramp, store, where
from retro3d.kernels.threads import parallel_for, parallel_job


class _Row(NamedTuple):
    """A _Row is three adjacent source pixels. `near` is on the side of the subpixel to fill."""

    near: Lanes
    middle: Lanes
    far: Lanes


def pixel_art_factor(frame: Framebuffer, scaling: str, screen_height: int) -> int:
    """Choose Scale2x (2), neither (1), or Scale3x (3) where only that leaves the pixels even."""
    room = screen_height // frame.height if scaling == "scale2x" else 1
    factor = 3 if room % 6 == 3 else 2 if room >= 2 else 1
    return min(factor, max_factor((frame.width, frame.height)))


def apply_scale2x(frame: Framebuffer, scaling: str, context: PassContext) -> Framebuffer:
    factor = pixel_art_factor(frame, scaling, context.height)
    if factor == 1:
        return frame
    target = context.target(factor * frame.width, factor * frame.height, frame.pixel_aspect)
    scale_pixel_art(frame, target)
    return target


def scale_pixel_art(source: Framebuffer, target: Framebuffer) -> None:
    if target.pixels.shape not in [(n * source.height, n * source.width) for n in (2, 3)]:
        raise ValueError("Scale2x needs a target of two or three times the width and height")
    parallel_for(_enlarge, source.height, target.pixels.size / 600, source.pixels, target.pixels)


@helper
def _colors(row: Array1D[np.uint32], columns: Lanes) -> Lanes:
    return gather(row, clamp(columns, 0, len(row) - 1)) & 0xFFFFFF


@helper
def _read_row(source: Array2D[np.uint32], y: int, columns: Lanes, side: Lanes) -> _Row:
    row = source[min(max(y, 0), len(source) - 1)]
    return _Row(_colors(row, columns + side), _colors(row, columns), _colors(row, columns - side))


@helper
def _top_or_bottom(row: _Row, adjacent: _Row, is_middle: Lanes) -> Lanes:
    """Return the subpixels that touch the `adjacent` source row."""
    # A corner takes the color of the two neighbors that it touches, if they agree.
    near_cut = row.near == adjacent.middle
    far_cut = row.far == adjacent.middle
    # Scale3x's middle subpixel joins such a corner, where the diagonal goes on past the pixel.
    joins = (near_cut & (row.middle != adjacent.far)) | (far_cut & (row.middle != adjacent.near))
    return where(where(is_middle, joins, near_cut), adjacent.middle, row.middle)


@helper
def _left_or_right(row: _Row, above: _Row, below: _Row) -> Lanes:
    """Return Scale3x's subpixels at the sides, which join a corner by the same rule."""
    joins_top = (row.near == above.middle) & (row.middle != below.near)
    joins_bottom = (row.near == below.middle) & (row.middle != above.near)
    return where(joins_top | joins_bottom, row.near, row.middle)


@parallel_job
def _enlarge(
    source: Array2D[np.uint32], target: Array2D[np.uint32], first_row: int, stop_row: int
) -> None:
    """Split each source pixel into 2x2 or 3x3 subpixels. Each lane fills one target column."""
    width = target.shape[1]
    factor = len(target) // len(source)
    for y in range(first_row, stop_row):
        for x in range(0, width, LANES):
            # Find each lane's source pixel, and which side of it the lane is on.
            columns = ints((floats(ramp() + x) + 0.5) * (1 / factor))
            subpixel = ramp() + x - columns * factor
            is_middle = subpixel * 2 == factor - 1
            side = where(subpixel == 0, -1, ints(1))
            # Read the 3x3 neighborhood. Where opposite neighbors agree, there is no diagonal.
            row = _read_row(source, y, columns, side)
            above = _read_row(source, y - 1, columns, side)
            below = _read_row(source, y + 1, columns, side)
            is_flat = (above.middle == below.middle) | (row.near == row.far)
            # Write the two or three target rows.
            start = factor * y * width + x
            top = where(is_flat, row.middle, _top_or_bottom(row, above, is_middle))
            bottom = where(is_flat, row.middle, _top_or_bottom(row, below, is_middle))
            store(target, start, top, width - x)
            store(target, start + (factor - 1) * width, bottom, width - x)
            if factor == 3:
                center = where(is_flat | is_middle, row.middle, _left_or_right(row, above, below))
                store(target, start + width, center, width - x)
