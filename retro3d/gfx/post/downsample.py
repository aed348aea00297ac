"""Shrinking a frame with a box filter, for supersampling."""

import math
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from retro3d.gfx.color import Rgb, pack_rgb, unpack_rgb
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.kernels.signatures import Array2D
from retro3d.kernels.simd import LANES, floats, gather, load, square_root, store
from retro3d.kernels.threads import parallel_for, parallel_job


def downsample(source: Framebuffer, target: Framebuffer) -> None:
    """Each pixel of `target` gets the mean light of the part of `source` that it covers."""
    columns, rows = _samples(source.width, target.width), _samples(source.height, target.height)
    cost = source.pixels.size / 1000
    parallel_for(_average, target.height, cost, source.pixels, target.pixels, columns, rows)


@lru_cache(maxsize=128)
def _samples(source: int, target: int) -> NDArray[np.int32]:
    """(samples, target): the source pixels, evenly spread, under each target pixel of an axis."""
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
    """A level's square stands for its light: a mean of levels would darken every bright edge."""
    width, share = target.shape[1], 1 / (len(columns) * len(rows))
    for y in range(first_row, stop_row):
        for x in range(0, width, LANES):
            red = green = blue = floats(0)
            for across in range(len(columns)):
                places = load(columns, across * width + x, width - x)
                for down in range(len(rows)):
                    sample = unpack_rgb(gather(source[rows[down, y]], places))
                    red += sample.red * sample.red
                    green += sample.green * sample.green
                    blue += sample.blue * sample.blue
            mean = Rgb(
                square_root(red * share), square_root(green * share), square_root(blue * share)
            )
            store(target, y * width + x, pack_rgb(mean), width - x)
