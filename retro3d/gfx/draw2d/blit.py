"""The blitter alpha-blends prepared sprites onto the frame. See docs/how-it-works/sprites.md.

A variant is one sprite frame at one angle. It is stored as chunks of eight pixels in a row, and
chunks that are fully transparent are left out.
"""

from typing import NamedTuple

import numpy as np

from retro3d.kernels.binding import Unchecked
from retro3d.kernels.jit import helper, kernel, signed
from retro3d.kernels.signatures import Array1D, Array2D, Array3D
from retro3d.kernels.simd import LANES, add_colors, load, multiply_colors, prefetch, store
from retro3d.kernels.threads import parallel_job

_BAND_PIXELS = 2**18  # rows are drawn in bands that stay in the processor's cache
NO_TINT = -1


class Sheet(NamedTuple):
    """A Sheet holds a sprite's variants, one below the other. All have the same bounding box."""

    left: int  # the box's offset from the sprite's corner, since a rotated variant is larger
    top: int
    width: int
    height: int
    row_starts: Array1D[np.uint32]  # the first chunk of each row, and one more at the end
    chunk_xs: Array1D[np.uint32]  # each chunk's position in the box
    chunk_ys: Array1D[np.uint32]
    chunks: Array3D[np.uint32]  # (chunks, 2, LANES): color times alpha, and then 1 - alpha
    is_opaque: Array1D[np.bool_]  # whether all eight pixels of a chunk are opaque
    is_translucent: bool  # whether any pixel is only partly transparent


class Batch(NamedTuple):
    """A Batch lists the instances of one sprite to draw."""

    xs: Array1D[np.float64]
    ys: Array1D[np.float64]
    variants: Array1D[np.int32]  # indices into the sheet: one for all, or one each
    tints: Array1D[np.uint32]  # empty if none is tinted


class _Instance(NamedTuple):
    """An _Instance is one sprite of a batch, clipped to a band of rows."""

    x: int  # the corner of its box, in the frame
    y: int
    first_chunk: int
    stop_chunk: int
    tint: int


@parallel_job
def blit(
    pixels: Array2D[np.uint32], sheet: Sheet, batch: Batch, first_row: int, stop_row: int
) -> None:
    """Draw a batch one band of rows at a time, always in order, so later sprites stay on top."""
    band_height = _BAND_PIXELS // pixels.shape[1] + 1
    for band_top in range(first_row, stop_row, band_height):
        band = band_top, min(band_top + band_height, stop_row)
        # Each sprite waits until the next is known, whose pixels are prefetched as it is drawn.
        waiting = _Instance(0, 0, 0, 0, NO_TINT)
        for n in range(len(batch.xs) + 1):
            instance = waiting
            if n < len(batch.xs):
                if not _is_in_band(pixels, sheet, batch.xs[n], batch.ys[n], band):
                    continue
                variant = signed(batch.variants[n if len(batch.variants) > 1 else 0])
                tint = signed(batch.tints[n]) if len(batch.tints) else NO_TINT
                instance = _clipped(sheet, (batch.xs[n], batch.ys[n]), variant, tint, band)
            to_next = (instance.y - waiting.y) * pixels.shape[1] + instance.x - waiting.x
            _draw(pixels, sheet, waiting, to_next)
            waiting = instance


@Unchecked
@kernel
def blit_one(
    pixels: Array2D[np.uint32], sheet: Sheet, x: float, y: float, variant: int, tint: int
) -> None:
    band = 0, len(pixels)
    if _is_in_band(pixels, sheet, x, y, band):
        _draw(pixels, sheet, _clipped(sheet, (x, y), variant, tint, band), 0)


@helper
def _is_in_band(
    pixels: Array2D[np.uint32], sheet: Sheet, x: float, y: float, band: tuple[int, int]
) -> bool:
    """Return whether any of a sprite's box is in a band of rows. At NaN, none is."""
    left, top = x + sheet.left, y + sheet.top
    is_in_rows = (top < band[1]) & (top > band[0] - sheet.height)
    return is_in_rows and -sheet.width < left < pixels.shape[1]


@helper
def _clipped(
    sheet: Sheet, position: tuple[float, float], variant: int, tint: int, band: tuple[int, int]
) -> _Instance:
    """Clip a sprite's rows. Chunks are stored row by row, so those in the band are one range."""
    x, y = int(np.floor(position[0] + sheet.left)), int(np.floor(position[1] + sheet.top))
    variant_top = variant * sheet.height
    first_chunk = sheet.row_starts[np.uintp(variant_top + max(band[0] - y, 0))]
    stop_chunk = sheet.row_starts[np.uintp(variant_top + min(band[1] - y, sheet.height))]
    return _Instance(x, y, signed(first_chunk), signed(stop_chunk), tint)


@helper
def _draw(pixels: Array2D[np.uint32], sheet: Sheet, instance: _Instance, to_next: int) -> None:
    if instance.x >= 0 and instance.x + sheet.width <= pixels.shape[1]:
        _blit_unclipped(pixels, sheet, instance, to_next)
    else:
        _blit_clipped(pixels, sheet, instance)


@helper
def _chunk_position(sheet: Sheet, instance: _Instance, chunk: int) -> tuple[int, int]:
    at = np.uintp(chunk)
    return instance.x + signed(sheet.chunk_xs[at]), instance.y + signed(sheet.chunk_ys[at])


@helper
def _blit_unclipped(
    pixels: Array2D[np.uint32], sheet: Sheet, instance: _Instance, to_next: int
) -> None:
    """Draw a sprite that lies between the frame's left and right edges."""
    width = pixels.shape[1]
    if instance.tint == NO_TINT and not sheet.is_translucent:  # the fast path only copies or masks
        for chunk in range(instance.first_chunk, instance.stop_chunk):
            x, y = _chunk_position(sheet, instance, chunk)
            source = 2 * LANES * chunk
            prefetch(pixels, y * width + x + to_next)
            if sheet.is_opaque[np.uintp(chunk)]:
                store(pixels, y * width + x, load(sheet.chunks, source))
            else:
                _composite(pixels, y * width + x, sheet, source, LANES, NO_TINT)
        return
    for chunk in range(instance.first_chunk, instance.stop_chunk):
        x, y = _chunk_position(sheet, instance, chunk)
        prefetch(pixels, y * width + x + to_next)
        _composite(pixels, y * width + x, sheet, 2 * LANES * chunk, LANES, instance.tint)


@helper
def _blit_clipped(pixels: Array2D[np.uint32], sheet: Sheet, instance: _Instance) -> None:
    """Draw a sprite that crosses the frame's left or right edge."""
    width = pixels.shape[1]
    for chunk in range(instance.first_chunk, instance.stop_chunk):
        x, y = _chunk_position(sheet, instance, chunk)
        skipped = max(-x, 0)
        count = min(width - x, LANES) - skipped
        if count > 0:
            source = 2 * LANES * chunk + skipped
            _composite(pixels, y * width + x + skipped, sheet, source, count, instance.tint)


@helper
def _composite(
    pixels: Array2D[np.uint32], offset: int, sheet: Sheet, source: int, count: int, tint: int
) -> None:
    """Blend `count` pixels with Porter and Duff's "over" operator, for premultiplied alpha."""
    color = load(sheet.chunks, source, count)
    transparency = load(sheet.chunks, source + LANES, count)
    behind = load(pixels, offset, count)
    if sheet.is_translucent or tint != NO_TINT:
        color = add_colors(multiply_colors(color, tint), multiply_colors(behind, transparency))
    else:
        color |= behind & transparency  # all ones or all zeros, so it serves as a mask
    store(pixels, offset, color, count)
