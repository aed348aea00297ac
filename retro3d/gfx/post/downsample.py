"""Shrinking a frame with a box filter, for supersampling."""

import math
from functools import lru_cache

import numpy as np

from retro3d.gfx.color import Rgb, pack_rgb, unpack_rgb
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.kernels.signatures import Array2D
from retro3d.kernels.simd import LANES, floats, gather, load, square_root, store
from retro3d.kernels.threads import parallel_for, parallel_job


def downsample(source: Framebuffer, target: Framebuffer) -> None:
    """Give each pixel of `target` the mean light of the part of `source` that it covers."""
    columns, rows = _samples(source.width, target.width), _samples(source.height, target.height)
    cost = source.pixels.size / 1000
    parallel_for(_average, target.height, cost, source.pixels, target.pixels, columns, rows)


@lru_cache(maxsize=128)
def _samples(source: int, target: int) -> Array2D[np.int32]:
    """Return the source indices to sample along one axis, as a column for each target pixel."""
    count = math.ceil(source / target)
    offsets = (np.arange(count)[:, None] + 0.5) / count
    return ((np.arange(target) + offsets) * source / target).astype(np.int32)


@parallel_job
def _average(
    source: Array2D[np.uint32],
    target: Array2D[np.uint32],
    columns: Array2D[np.int32],
    rows: Array2D[np.int32],
    first_row: int,
    stop_row: int,
) -> None:
    """Average with a gamma of 2, since a plain mean of sRGB levels would darken bright edges."""
    width = target.shape[1]
    weight = 1 / (len(columns) * len(rows))
    for y in range(first_row, stop_row):
        for x in range(0, width, LANES):
            # Sum the squares, which stand for linear light.
            red = green = blue = floats(0)
            for i in range(len(columns)):
                indices = load(columns, i * width + x, width - x)
                for j in range(len(rows)):
                    sample = unpack_rgb(gather(source[rows[j, y]], indices))
                    red += sample.red * sample.red
                    green += sample.green * sample.green
                    blue += sample.blue * sample.blue
            # Take the root of the mean, to get back to sRGB levels.
            red, green, blue = red * weight, green * weight, blue * weight
            mean = Rgb(square_root(red), square_root(green), square_root(blue))
            store(target, y * width + x, pack_rgb(mean), width - x)
