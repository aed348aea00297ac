"""Resampling a frame: enlarging it as the window does, and shrinking it for supersampling."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from retro3d.geometry.placement import Rect, prescale
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.kernels.jit import helper
from retro3d.kernels.signatures import Array1D, Array2D
from retro3d.kernels.simd import (
    LANES,
    ROUNDING_BIAS,
    Lanes,
    float_bits,
    floats,
    gather,
    ints,
    join_channels,
    load,
    load_interleaved,
    mix_colors,
    multiply_add,
    split_channels,
    square_root,
    store,
)
from retro3d.kernels.threads import parallel_for, parallel_job


class Taps(NamedTuple):
    """Taps hold, for each target pixel along one axis, the two source pixels to interpolate."""

    before: Array1D[np.int32]
    after: Array1D[np.int32]
    weights: Array1D[np.int32]  # of the one after, as `mix_colors` takes them

    def between(self, start: int, stop: int) -> "Taps":
        return Taps(self.before[start:stop], self.after[start:stop], self.weights[start:stop])


class Rgb(NamedTuple):
    red: Lanes
    green: Lanes
    blue: Lanes


def upscale(
    source: Framebuffer, target: Framebuffer, rect: Rect, scaling: str, clip: Rect | None = None
) -> None:
    """Stretch `source` over `rect` of `target`, touching only what lies inside `clip`."""
    bounds = (rect, clip or rect, Rect(0, 0, target.width, target.height))
    left, right = max(b.x for b in bounds), min(b.x + b.width for b in bounds)
    top, bottom = max(b.y for b in bounds), min(b.y + b.height for b in bounds)
    if left >= right or top >= bottom:
        return
    factor_x, factor_y = prescale((source.width, source.height), rect, scaling) or (0, 0)
    columns = taps(source.width, rect.width, factor_x).between(left - rect.x, right - rect.x)
    rows = taps(source.height, rect.height, factor_y).between(top - rect.y, bottom - rect.y)
    corner = top * target.width + left
    cost = (right - left) * (bottom - top) / 1500
    parallel_for(_resample, bottom - top, cost, source.pixels, target.pixels, corner, columns, rows)


@lru_cache(maxsize=128)
def taps(source: int, target: int, factor: int) -> Taps:
    """Return taps that repeat each pixel `factor` times and then filter, or with 0 don't filter."""
    centers = (np.arange(target) + 0.5) * source / target
    if not factor:
        return Taps(*np.array([centers, centers, 0 * centers], np.int32))
    index, fraction = np.divmod(centers * factor - 0.5, 1)
    before, after = np.clip(np.array([index, index + 1]) // factor, 0, source - 1)
    weights = np.round(255 * fraction) * (before != after) * 0x010101
    return Taps(*np.array([before, after, weights], np.int32))


@parallel_job
def _resample(
    source: Array2D[np.uint32],
    target: Array2D[np.uint32],
    corner: int,
    columns: Taps,
    rows: Taps,
    first_row: int,
    stop_row: int,
) -> None:
    """Scale with bilinear filtering. `corner` is the flat index of the first pixel to write."""
    width, stride = len(columns.before), target.shape[1]
    for y in range(first_row, stop_row):
        start = corner + y * stride
        # When enlarging, most rows equal the one above, and copying is quicker.
        if y > first_row and repeats_row_above(rows, y):
            row, left = start // stride, start % stride
            copy_row(target[row - 1][left : left + width], target[row][left : left + width])
            continue
        # Interpolate along two source rows, and then between them.
        upper, lower = source[rows.before[y]], source[rows.after[y]]
        weight = rows.weights[y]
        for x in range(0, width, LANES):
            colors = _interpolate_row(upper, columns, x)
            if weight:
                colors = mix_colors(colors, _interpolate_row(lower, columns, x), weight)
            store(target, start + x, colors, width - x)


@helper
def copy_row(source: Array1D[np.uint32], target: Array1D[np.uint32]) -> None:
    for x in range(len(target)):
        target[x] = source[x]


@helper
def repeats_row_above(rows: Taps, y: int) -> bool:
    return bool(rows.before[y] == rows.before[y - 1] and rows.weights[y] == rows.weights[y - 1])


@helper
def _interpolate_row(row: Array1D[np.uint32], columns: Taps, x: int) -> Lanes:
    count = len(columns.before) - x
    before = gather(row, load(columns.before, x, count))
    after = gather(row, load(columns.after, x, count))
    return mix_colors(before, after, load(columns.weights, x, count))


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
    scale = 256 / math.sqrt(len(columns) * len(rows))  # to 8.8 fixed point
    # The usual case, of 2x2 samples, needs no gather.
    is_double = source.shape[1] == 2 * width and len(rows) == 2
    doubled = width // LANES * LANES if is_double else 0
    nothing = Rgb(ints(0), ints(0), ints(0))
    for y in range(first_row, stop_row):
        upper, lower = source[rows[0, y]], source[rows[-1, y]]
        for x in range(0, doubled, LANES):
            (a, b), (c, d) = load_interleaved(upper, 2 * x), load_interleaved(lower, 2 * x)
            sums = _add_squares(_add_squares(_add_squares(_add_squares(nothing, a), b), c), d)
            store(target, y * width + x, _root(sums, scale))
        for x in range(doubled, width, LANES):
            totals = Rgb(floats(0), floats(0), floats(0))  # Ints could overflow.
            for i in range(len(columns)):
                sums, indices = nothing, load(columns, i * width + x, width - x)
                for j in range(len(rows)):
                    sums = _add_squares(sums, gather(source[rows[j, y]], indices))
                red, green, blue = totals
                totals = Rgb(red + sums.red, green + sums.green, blue + sums.blue)
            store(target, y * width + x, _root(totals, scale), width - x)


@helper
def _add_squares(sums: Rgb, colors: Lanes) -> Rgb:
    """Add each channel's square, which stands for its linear light."""
    _, red, green, blue = split_channels(colors)
    return Rgb(sums.red + red * red, sums.green + green * green, sums.blue + blue * blue)


@helper
def _root(sums: Rgb, scale: float) -> Lanes:
    """Take the root of each sum, to get back to sRGB levels."""
    bias = ROUNDING_BIAS + 128
    red = float_bits(multiply_add(square_root(floats(sums.red)), scale, bias))
    green = float_bits(multiply_add(square_root(floats(sums.green)), scale, bias))
    blue = float_bits(multiply_add(square_root(floats(sums.blue)), scale, bias))
    return join_channels(red, green, blue)
