"""Andrea Mazzoleni's Scale2x and Scale3x, which round off diagonal steps and add no colors."""

from typing import NamedTuple

import numpy as np

from retro3d.geometry.placement import max_factor
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.gfx.post.effects import PassContext
from retro3d.kernels.jit import helper
from retro3d.kernels.signatures import Array1D, Array2D
from retro3d.kernels.simd import LANES, Lanes, clamp, gather, load, ramp, store_interleaved, where
from retro3d.kernels.threads import parallel_for, parallel_job


class _Row(NamedTuple):
    """A _Row is eight source pixels, with the neighbors of each."""

    left: Lanes
    middle: Lanes
    right: Lanes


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
    parallel_for(_enlarge, source.height, target.pixels.size / 3000, source.pixels, target.pixels)


@helper
def _read_row(source: Array2D[np.uint32], x: int, y: int) -> _Row:
    """Read eight pixels with their neighbors. Past the frame's edges, the outer pixels repeat."""
    row = source[min(max(y, 0), len(source) - 1)]
    if 0 < x < len(row) - LANES:
        left, middle, right = load(row, x - 1), load(row, x), load(row, x + 1)
    else:
        left = gather(row, clamp(ramp() + (x - 1), 0, len(row) - 1))
        middle = gather(row, clamp(ramp() + x, 0, len(row) - 1))
        right = gather(row, clamp(ramp() + (x + 1), 0, len(row) - 1))
    return _Row(left & 0xFFFFFF, middle & 0xFFFFFF, right & 0xFFFFFF)


@helper
def _cuts(row: _Row, adjacent: _Row, is_diagonal: Lanes) -> tuple[Lanes, Lanes]:
    """Return where the two corners beside the `adjacent` row are cut off.

    A corner takes the color of the two neighbors that it touches, if they agree.
    """
    return is_diagonal & (row.left == adjacent.middle), is_diagonal & (row.right == adjacent.middle)


@helper
def _write_outer_row(
    target: Array1D[np.uint32], x: int, factor: int, row: _Row, adjacent: _Row, is_diagonal: Lanes
) -> None:
    """Write the subpixels that touch the `adjacent` source row."""
    left_cut, right_cut = _cuts(row, adjacent, is_diagonal)
    left = where(left_cut, adjacent.middle, row.middle)
    right = where(right_cut, adjacent.middle, row.middle)
    if factor == 2:
        store_interleaved(target, 2 * x, left, right)
        return
    # Scale3x's middle subpixel joins a cut corner, where the diagonal goes on past the pixel.
    joins = (left_cut & (row.middle != adjacent.right)) | (
        right_cut & (row.middle != adjacent.left)
    )
    store_interleaved(target, 3 * x, left, where(joins, adjacent.middle, row.middle), right)


@helper
def _write_inner_row(
    target: Array1D[np.uint32], x: int, row: _Row, above: _Row, below: _Row, is_diagonal: Lanes
) -> None:
    """Write Scale3x's center, and its sides, which join a corner by the same rule."""
    top_left, top_right = _cuts(row, above, is_diagonal)
    bottom_left, bottom_right = _cuts(row, below, is_diagonal)
    center = row.middle
    left = (top_left & (center != below.left)) | (bottom_left & (center != above.left))
    right = (top_right & (center != below.right)) | (bottom_right & (center != above.right))
    left, right = where(left, row.left, center), where(right, row.right, center)
    store_interleaved(target, 3 * x, left, center, right)


@parallel_job
def _enlarge(
    source: Array2D[np.uint32], target: Array2D[np.uint32], first_row: int, stop_row: int
) -> None:
    """Split each source pixel into 2x2 or 3x3 subpixels."""
    factor = len(target) // len(source)
    for y in range(first_row, stop_row):
        top, inner, bottom = (
            target[factor * y],
            target[factor * y + 1],
            target[factor * y + factor - 1],
        )
        for x in range(0, source.shape[1], LANES):
            # Read the 3x3 neighborhood. Where opposite neighbors agree, there is no diagonal.
            row = _read_row(source, x, y)
            above, below = _read_row(source, x, y - 1), _read_row(source, x, y + 1)
            is_diagonal = (above.middle != below.middle) & (row.left != row.right)
            _write_outer_row(top, x, factor, row, above, is_diagonal)
            _write_outer_row(bottom, x, factor, row, below, is_diagonal)
            if factor == 3:
                _write_inner_row(inner, x, row, above, below, is_diagonal)
