"""The CRT effect: a soft beam, scanlines and a vignette. assets/report/scaling.js repeats it."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from retro3d import limits
from retro3d.geometry.placement import Rect, prescale
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.gfx.post.effects import PassContext
from retro3d.gfx.post.resample import Taps, copy_row, repeats_row_above, taps
from retro3d.kernels.jit import helper
from retro3d.kernels.signatures import Array1D, Array2D
from retro3d.kernels.simd import (
    LANES,
    Lanes,
    add_colors,
    clamp,
    gather,
    load,
    mix_colors,
    multiply_colors,
    ramp,
    store,
)
from retro3d.kernels.threads import parallel_for, parallel_job

_GAP_DARKNESS = 0.4
# A pixel and its left neighbor get these weights. They exceed white, to make up for the dark gaps.
_BEAM, _TRAIL = 0xE0F0F0, 0x584848


class _Tints(NamedTuple):
    """A pixel is multiplied by its column's gray and by its row's."""

    columns: Array1D[np.int32]  # the vignette
    rows: Array1D[np.int32]  # the vignette and the scanlines


def apply_crt(frame: Framebuffer, _: bool, context: PassContext) -> Framebuffer:
    """Return a frame with a row for each screen row, since scaled scanlines would show moiré."""
    width, height = frame.width, min(context.height, limits.FRAME_HEIGHT)
    target = context.target(width, height, context.aspect * height / width)
    draw_crt(frame, target, context.scaling)
    return target


def draw_crt(source: Framebuffer, target: Framebuffer, scaling: str) -> None:
    """Stretch `source` to the height of `target`, with a scanline for each of its rows."""
    if target.width != source.width or target is source:
        raise ValueError("the CRT's target must be another frame of the same width")
    rect = Rect(0, 0, target.width, target.height)
    _, factor = prescale((source.width, source.height), rect, scaling) or (0, 0)
    rows = taps(source.height, target.height, factor)
    tints = _tints(target.width, target.height, source.height, factor)
    cost = target.pixels.size / 6000
    parallel_for(_scan, target.height, cost, source.pixels, target.pixels, rows, tints)


def _gap_coverage(height: int, scanlines: int) -> Array1D[np.float64]:
    """Return the fraction of each row that lies in the dark gap under a scanline.

    Every scanline needs one fully lit row and one fully dark row, or some look fainter than others.
    Below four rows per scanline, only an integer period gives that.
    """
    period = height / scanlines
    if period >= 4:
        gap = max(period / 3, 2)
    else:
        period = max(round(period), 2)
        gap = 1
    scanlines_above, offset = np.divmod(np.arange(height + 1), period)
    dark_above = scanlines_above * gap + np.maximum(offset - (period - gap), 0)
    return np.diff(dark_above)


def _vignette(positions: Array1D[np.float64], length: int) -> Array1D[np.float64]:
    return 1 - 0.2 * (2 * positions / max(length - 1, 1) - 1) ** 4


@lru_cache(maxsize=16)
def _tints(width: int, height: int, scanlines: int, factor: int) -> _Tints:
    columns = _vignette(np.arange(width, dtype=float), width)
    # The rows of a scanline share its middle's vignette, so that the lit ones are alike.
    middles = (taps(scanlines, height, factor).before + 0.5) * (height / scanlines) - 0.5
    rows = _vignette(middles, height)
    rows *= 1 - _GAP_DARKNESS * _gap_coverage(height, scanlines)
    return _Tints(*((255 * light).astype(np.int32) * 0x010101 for light in (columns, rows)))


@helper
def _smear(row: Array1D[np.uint32], x: int) -> Lanes:
    """Blend eight pixels with their left neighbors, as the moving beam does."""
    count = len(row) - x
    left = load(row, x - 1, count) if x else gather(row, clamp(ramp() - 1, 0, count - 1))
    trail = multiply_colors(left, _TRAIL)
    return add_colors(multiply_colors(load(row, x, count), _BEAM), trail)


@parallel_job
def _scan(
    source: Array2D[np.uint32],
    target: Array2D[np.uint32],
    rows: Taps,
    tints: _Tints,
    first_row: int,
    stop_row: int,
) -> None:
    width = source.shape[1]
    top = first_row
    while top < stop_row:
        # Take the target rows that show one source row, or the same blend of two.
        bottom = top + 1
        while bottom < stop_row and repeats_row_above(rows, bottom):
            bottom += 1
        upper, lower, weight = source[rows.before[top]], source[rows.after[top]], rows.weights[top]
        # Smear it once, into the last of those rows.
        last = target[bottom - 1]
        for x in range(0, width, LANES):
            color = _smear(upper, x)
            if weight:
                color = mix_colors(color, _smear(lower, x), weight)
            store(last, x, multiply_colors(color, load(tints.columns, x, width - x)), width - x)
        # Darken it for each row. Rows with the same tint are copies.
        for y in range(top, bottom):
            row, tint = target[y], tints.rows[y]
            if y > top and tint == tints.rows[y - 1]:
                copy_row(target[y - 1], row)
                continue
            for x in range(0, width, LANES):
                store(row, x, multiply_colors(load(last, x, width - x), tint), width - x)
        top = bottom
