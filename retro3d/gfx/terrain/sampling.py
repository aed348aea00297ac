"""Variable-rate shading: a large frame is shaded at a fraction of its pixels, and then enlarged.

The land's textures are coarser than such a frame's pixels, so only edges would suffer. To keep them
sharp, each pixel takes the color of the nearby sample whose G-buffer word is most like its own,
which is usually a sample of the same triangle. This is a kind of joint bilateral upsampling.
"""

from typing import Annotated, NamedTuple

import numpy as np

from retro3d.gfx.sky import block_rays
from retro3d.gfx.terrain.gbuffer import MATERIAL_SHIFT, material_of
from retro3d.gfx.terrain.strips import SCRATCH, STRIP_WIDTH, GBuffer
from retro3d.gfx.terrain.water import intersect_plane, words_and_depths
from retro3d.kernels.jit import helper
from retro3d.kernels.records import Records
from retro3d.kernels.signatures import Array1D, Array2D
from retro3d.kernels.simd import (
    LANES,
    Lanes,
    any_set,
    gather,
    ints,
    load,
    load_interleaved,
    maximum,
    minimum,
    prefetch,
    ramp,
    store,
    store_interleaved,
    where,
)
from retro3d.kernels.threads import parallel_job, unchecked

#: A key says what a pixel shows. The more top bits two keys share, the more alike they look.
_WATER_KEY, _SKY_KEY = 1 << 29, 1 << 30


class Samples(NamedTuple):
    """Samples hold a reduced copy of a frame's G-buffer, and a key for each of its pixels."""

    gbuffer: GBuffer
    keys: Array2D[np.int32]
    columns: int  # pixels from one sample to the next: 1 or 2
    rows: int


class _Choice(NamedTuple):
    colors: Lanes
    keys: Lanes


@helper
def take_samples(frame: GBuffer, samples: Samples, row: int) -> None:
    """Copy a row of samples from the frame, and note their keys before they are shaded."""
    small, y = samples.gbuffer, row * samples.rows
    width = small.pixels.shape[1]
    for x in range(0, width, LANES):
        at, count = row * width + x, width - x
        next_row = (y + samples.rows) * frame.pixels.shape[1] + x * samples.columns
        prefetch(frame.pixels, next_row)
        prefetch(frame.inv_depth, next_row)
        store(small.pixels, at, _sampled(frame.pixels[y], x, samples.columns), count)
        store(small.inv_depth, at, _sampled(frame.inv_depth[y], x, samples.columns), count)
        store(samples.keys, at, _classify(small, x, row)[0], count)


@helper
def _sampled(row: Array1D[np.uint32] | Array1D[np.float32], x: int, step: int) -> Lanes:
    if step == 1:
        return load(row, x, len(row) - x)
    if 2 * (x + LANES) <= len(row):
        return load_interleaved(row, 2 * x)[0]
    return gather(row, minimum((ramp() + x) * 2, len(row) - 1))


@helper
def _classify(gbuffer: GBuffer, x: int, y: int) -> tuple[Lanes, Lanes, bool]:
    """Return a block's keys, its inverse depths with the water's, and whether it may be wet."""
    words, land = words_and_depths(gbuffer, x, y)
    if not any_set(words < 0):
        return words, land, False
    if not any_set((land > 0.0) | (block_rays(gbuffer.rays, x, y).y < 0.0)):
        return ints(_SKY_KEY), land, False
    water, _ = intersect_plane(gbuffer, words, x, y)
    dry = (material_of(words) << MATERIAL_SHIFT) | (words & ((1 << MATERIAL_SHIFT) - 1))
    keys = where(water > land, _WATER_KEY, where(land > 0.0, dry, _SKY_KEY))
    return keys, maximum(water, land), True


@unchecked
@parallel_job
def upsample(
    frame: GBuffer,
    samples: Samples,
    scratch: Annotated[Records, SCRATCH],
    first_row: int,
    stop_row: int,
) -> None:
    """Color the frame from rows of shaded samples, and add the water to its depths."""
    height, width = frame.pixels.shape
    keys = scratch[first_row]["word"]
    for row in range(first_row, stop_row):
        for y in range(row * samples.rows, min((row + 1) * samples.rows, height)):
            # Ties go to the nearer row of samples. A pixel in such a row needs no other.
            near, far = row, min(row + (y > row * samples.rows), len(samples.keys) - 1)
            if 2 * (y - row * samples.rows) > samples.rows:
                near, far = far, near
            for left in range(0, width, STRIP_WIDTH):
                right = min(left + STRIP_WIDTH, width)
                for x in range(left, right, LANES):
                    block_keys, inv_depth, may_be_wet = _classify(frame, x, y)
                    store(keys, x - left, block_keys)
                    if may_be_wet:
                        store(frame.inv_depth, y * width + x, inv_depth, width - x)
                _fill_strip(frame.pixels[y], left, right, keys, samples, near, far)


@helper
def _fill_strip(
    pixels: Array1D[np.uint32],
    left: int,
    right: int,
    keys: Array1D[np.int32],
    samples: Samples,
    near: int,
    far: int,
) -> None:
    """Color part of a row of pixels from two rows of samples."""
    if samples.columns == 1:
        for x in range(left, right, LANES):
            best = _best_in_column(samples, x, near, far, load(keys, x - left))
            store(pixels, x, best.colors, right - x)
        return
    for x in range(left, right, 2 * LANES):
        # An even pixel is in a column of samples, and an odd one is between two.
        even_keys, odd_keys = load_interleaved(keys, x - left)
        even = _best_in_column(samples, x // 2, near, far, even_keys)
        before = _best_in_column(samples, x // 2, near, far, odd_keys)
        after = _read(samples, x // 2 + 1, near)
        store_interleaved(pixels, x, even.colors, _better(before, after, odd_keys).colors)


@helper
def _best_in_column(samples: Samples, x: int, near: int, far: int, keys: Lanes) -> _Choice:
    best = _read(samples, x, near)
    return best if near == far else _better(best, _read(samples, x, far), keys)


@helper
def _read(samples: Samples, x: int, row: int) -> _Choice:
    """Read eight samples. Those past a row's end repeat its last."""
    colors, keys = samples.gbuffer.pixels[row], samples.keys[row]
    if x + LANES <= len(keys):
        return _Choice(load(colors, x), load(keys, x))
    columns = minimum(ramp() + x, len(keys) - 1)
    return _Choice(gather(colors, columns), gather(keys, columns))


@helper
def _better(first: _Choice, second: _Choice, keys: Lanes) -> _Choice:
    is_closer = (second.keys ^ keys) < (first.keys ^ keys)
    return _Choice(
        where(is_closer, second.colors, first.colors), where(is_closer, second.keys, first.keys)
    )
