"""The sprite blitter. A sprite is kept as chunks of eight pixels, less its empty parts.

A cel is one frame of a sprite at one angle. docs/sprites.md goes through the steps.
"""

from typing import NamedTuple

import numpy as np

from retro3d.kernels.jit import helper
from retro3d.kernels.signatures import Array1D, Array2D, Array3D
from retro3d.kernels.simd import LANES, add_colors, load, multiply_colors, store
from retro3d.kernels.threads import parallel_job

_BAND_PIXELS = 2**17  # rows are drawn in bands that stay in the processor's cache
_NO_TINT = -1


class Sheet(NamedTuple):
    """A sprite's cels, one below the other. Each fills the same box."""

    left: int  # of the box, from the sprite's corner: a turned cel reaches further out
    top: int
    width: int
    height: int
    row_starts: Array1D[np.uint32]  # the first chunk of each row, and one more at the end
    chunk_xs: Array1D[np.uint32]  # each chunk's place in the box
    chunk_ys: Array1D[np.uint32]
    chunks: Array3D[np.uint32]  # (chunks, 2, LANES): color times alpha, and then 1 - alpha
    is_solid: Array1D[np.bool_]  # whether a chunk hides all that is behind it
    is_soft: bool  # whether any pixel is only partly transparent


class Batch(NamedTuple):
    """Where to draw one sprite, many times over."""

    xs: Array1D[np.float64]
    ys: Array1D[np.float64]
    cels: Array1D[np.int32]  # places in the sheet: one for all, or one each
    tints: Array1D[np.uint32]  # empty if none is tinted


class _Instance(NamedTuple):
    """What one sprite has to draw in one band."""

    x: int  # the corner of its box, in the frame
    y: int
    first_chunk: int
    stop_chunk: int
    tint: int


@parallel_job
def blit(
    pixels: Array2D[np.uint32], sheet: Sheet, batch: Batch, first_row: int, stop_row: int
) -> None:
    """Each band takes the sprites in the order given, so the picture is that of one pass."""
    width = pixels.shape[1]
    band_height = _BAND_PIXELS // width + 1
    for band_top in range(first_row, stop_row, band_height):
        band_bottom = min(band_top + band_height, stop_row)
        for n in range(len(batch.xs)):
            top, left = batch.ys[n] + sheet.top, batch.xs[n] + sheet.left
            if not ((top < band_bottom) & (top > band_top - sheet.height)):  # NaN is nowhere
                continue
            if not -sheet.width < left < width:
                continue
            instance = _clip_to_band(sheet, batch, n, band_top, band_bottom)
            if instance.x >= 0 and instance.x + sheet.width <= width:
                _blit_whole_chunks(pixels, sheet, instance)
            else:
                _blit_clipped_chunks(pixels, sheet, instance)


@helper
def _clip_to_band(sheet: Sheet, batch: Batch, n: int, band_top: int, band_bottom: int) -> _Instance:
    """Chunks are stored row by row, so those of a band are one stretch of them."""
    x, y = int(np.floor(batch.xs[n] + sheet.left)), int(np.floor(batch.ys[n] + sheet.top))
    cel_top = int(batch.cels[n if len(batch.cels) > 1 else 0]) * sheet.height
    first_chunk = sheet.row_starts[np.uintp(cel_top + max(band_top - y, 0))]
    stop_chunk = sheet.row_starts[np.uintp(cel_top + min(band_bottom - y, sheet.height))]
    tint = batch.tints[n] if len(batch.tints) else _NO_TINT
    return _Instance(x, y, first_chunk, stop_chunk, tint)


@helper
def _corner_of(sheet: Sheet, instance: _Instance, chunk: int) -> tuple[int, int]:
    x = instance.x + np.int64(sheet.chunk_xs[chunk])
    y = instance.y + np.int64(sheet.chunk_ys[chunk])
    return int(x), int(y)


@helper
def _blit_whole_chunks(pixels: Array2D[np.uint32], sheet: Sheet, instance: _Instance) -> None:
    width, tint = pixels.shape[1], instance.tint
    if tint == _NO_TINT and not sheet.is_soft:  # apart, so that the loop has no other test
        for chunk in range(instance.first_chunk, instance.stop_chunk):
            (x, y), source = _corner_of(sheet, instance, chunk), 2 * LANES * int(chunk)
            if sheet.is_solid[chunk]:
                store(pixels, y * width + x, load(sheet.chunks, source))
            else:
                _composite(pixels, y * width + x, sheet, source, LANES, _NO_TINT)
        return
    for chunk in range(instance.first_chunk, instance.stop_chunk):
        x, y = _corner_of(sheet, instance, chunk)
        _composite(pixels, y * width + x, sheet, 2 * LANES * int(chunk), LANES, tint)


@helper
def _blit_clipped_chunks(pixels: Array2D[np.uint32], sheet: Sheet, instance: _Instance) -> None:
    """For a sprite that hangs over the frame's left or right edge."""
    width = pixels.shape[1]
    for chunk in range(instance.first_chunk, instance.stop_chunk):
        x, y = _corner_of(sheet, instance, chunk)
        skipped = max(-x, 0)
        count = min(width - x, LANES) - skipped
        if count > 0:
            source = 2 * LANES * int(chunk) + skipped
            _composite(pixels, y * width + x + skipped, sheet, source, count, instance.tint)


@helper
def _composite(
    pixels: Array2D[np.uint32], at: int, sheet: Sheet, source: int, count: int, tint: int
) -> None:
    """The "over" operator, for premultiplied alpha."""
    color = load(sheet.chunks, source, count)
    transparency = load(sheet.chunks, source + LANES, count)
    behind = load(pixels, at, count)
    if sheet.is_soft or tint != _NO_TINT:
        color = add_colors(multiply_colors(color, tint), multiply_colors(behind, transparency))
    else:
        color |= behind & transparency  # all ones or all zeros, so it serves as a mask
    store(pixels, at, color, count)
