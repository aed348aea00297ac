"""FLIP, a model of the difference that a viewer sees between two images.

Andersson et al., "FLIP: A Difference Evaluator for Alternating Images", 2020. Colors are blurred
as the eye blurs them and then compared, and a difference weighs more where an edge or a point has
come or gone. Each row's result needs only the rows near it, so a sample of rows can be asked for.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from retro3d.gfx.framebuffer import Framebuffer
from retro3d.gfx.post.palette_tables import srgb_to_linear
from retro3d.kernels.jit import helper
from retro3d.kernels.signatures import Array1D, Array2D, Array3D
from retro3d.kernels.simd import LANES, gather, load, multiply_add, store
from retro3d.kernels.threads import parallel_for, parallel_job

Floats = NDArray[np.float32]

_LIGHT_OF_LEVEL = srgb_to_linear(np.linspace(0, 1, 256, dtype=np.float32))
_SRGB_TO_XYZ = np.array(
    [
        [0.4124564, 0.3575761, 0.1804375],
        [0.2126729, 0.7151522, 0.0721750],
        [0.0193339, 0.1191920, 0.9503041],
    ]
)
_TO_XYZ = (_SRGB_TO_XYZ / _SRGB_TO_XYZ.sum(axis=1, keepdims=True)).astype("f4")  # white is 1, 1, 1
#: Brightness, red against green, and yellow against blue: the paper's YyCxCz without its factors.
_TO_OPPONENT = np.array([[0, 1, 0], [1, -1, 0], [0, 1, -1]], "f4") @ _TO_XYZ
_FROM_OPPONENT = np.linalg.inv(_TO_OPPONENT)
_XYZ_TO_LAB = np.array([[0, 116, 0], [500, -500, 0], [0, 200, -200]], "f4")

# The eye's contrast sensitivity, as Gaussians: a channel, and the paper's a and b.
_SENSITIVITY = ((0, 1.0, 0.0047), (1, 1.0, 0.0053), (2, 34.1, 0.04), (2, 13.5, 0.025))
_FEATURE_DEGREES = 0.082  # the width of the eye's edge detector
_COLOR_POWER, _FEATURE_POWER = 0.7, 0.5
_KNEE, _ERROR_AT_KNEE = 0.4, 0.95  # large color differences all look much alike


class Percept(NamedTuple):
    """A Percept is what a viewer sees in some rows. Each array ends in (rows, width)."""

    color: Floats  # blurred, in L*a*b*
    edges: Floats
    points: Floats


class _Filters(NamedTuple):
    """These separable filters are the four of `_SENSITIVITY`, then edges and points in x and y."""

    channels: Array1D[np.int64]
    vertical: Array2D[np.float32]  # (filters, taps)
    horizontal: Array2D[np.float32]


class _Buffers(NamedTuple):
    """Each buffer has an entry for each row asked for. All but `result` are padded at both ends."""

    opponent: Array3D[np.float32]  # (rows, 3, width): one row of the image
    columns: Array3D[np.float32]  # (rows, filters, width): filtered vertically
    result: Array3D[np.float32]  # (rows, filters, width)


def perceive(frame: Framebuffer, pixels_per_degree: float, rows: ArrayLike) -> Percept:
    """Filter some rows of a frame as the human eye does."""
    filters, asked = _filters(pixels_per_degree), np.asarray(rows, np.int64)
    count, taps = filters.vertical.shape
    padded = frame.width + taps - 1
    shapes = (3, padded), (count, padded), (count, frame.width)
    buffers = _Buffers(*(np.zeros((len(asked), *shape), np.float32) for shape in shapes))
    cost = len(asked) * padded * taps / 200
    parallel_for(_convolve, len(asked), cost, frame.pixels, asked, filters, buffers)
    bright, red, blue, more_blue, edge_x, edge_y, point_x, point_y = buffers.result.swapaxes(0, 1)
    light = _transformed(_FROM_OPPONENT, np.array([bright, red, blue + more_blue])).clip(0, 1)
    return Percept(_lab(light), np.sqrt(edge_x**2 + edge_y**2), np.sqrt(point_x**2 + point_y**2))


def flip_error(reference: Percept, test: Percept) -> Floats:
    """Return each pixel's error, from 0 where no difference can be seen to 1."""
    green, blue = _lab(np.eye(3, dtype=np.float32)[:, 1:]).T
    color = (_hyab(reference.color, test.color) / _hyab(green, blue)) ** _COLOR_POWER
    color = np.minimum(
        color * (_ERROR_AT_KNEE / _KNEE),
        _ERROR_AT_KNEE + (color - _KNEE) * ((1 - _ERROR_AT_KNEE) / (1 - _KNEE)),
    )
    feature = np.maximum(abs(reference.edges - test.edges), abs(reference.points - test.points))
    return color ** (1 - (feature / math.sqrt(2)) ** _FEATURE_POWER)


def lab_colors(pixels: NDArray[np.uint32]) -> Floats:
    """Convert 0xRRGGBB pixels to L*a*b*, along a new last axis."""
    levels = np.array([pixels >> 16, pixels >> 8, pixels]) & 255
    lab = _lab(_LIGHT_OF_LEVEL[levels])
    # Undo half of the Hunt effect, since large areas of navy and of brown are easy to tell apart.
    lab[1:] /= np.sqrt(lab[0].clip(min=1) / 100)
    return np.moveaxis(lab, 0, -1)


def _transformed(matrix: Floats, colors: Floats) -> Floats:
    return np.einsum("ij,j...->i...", matrix, colors)  # `@` would wake BLAS's threads


def _lab(light: Floats) -> Floats:
    """Convert linear RGB to L*a*b*, with the Hunt effect: darker colors show less hue."""
    xyz, toe = _transformed(_TO_XYZ, light), 6 / 29
    curved = np.where(xyz > toe**3, np.cbrt(xyz), xyz / (3 * toe**2) + 4 / 29)
    lab = _transformed(_XYZ_TO_LAB, curved)
    lab[0] -= 16
    lab[1:] *= lab[0] / 100
    return lab


def _hyab(first: Floats, second: Floats) -> Floats:
    """Return the HyAB distance, which stays accurate for colors that are far apart."""
    lightness, a, b = first - second
    return abs(lightness) + np.sqrt(a * a + b * b)


@lru_cache(maxsize=16)
def _filters(pixels_per_degree: float) -> _Filters:
    # Make a Gaussian blur for each term of the contrast sensitivity.
    widest = math.sqrt(max(b for _, _, b in _SENSITIVITY) / 2) / math.pi
    radius = math.ceil(3 * widest * pixels_per_degree)
    x = np.arange(-radius, radius + 1)
    degrees = x / pixels_per_degree
    blurs = [
        math.sqrt(a * math.sqrt(math.pi / b)) * np.exp(-((math.pi * degrees) ** 2) / b)
        for _, a, b in _SENSITIVITY
    ]
    channels = [channel for channel, _, _ in _SENSITIVITY]
    totals = np.bincount(channels, [blur.sum() ** 2 for blur in blurs])
    blurs = [blur / math.sqrt(totals[n]) for n, blur in zip(channels, blurs, strict=True)]

    # Edges and points are found by a Gaussian's first and second derivatives.
    sigma = _FEATURE_DEGREES / 2 * pixels_per_degree
    gauss = np.exp(-((x / sigma) ** 2) / 2) * (abs(x) <= math.ceil(3 * sigma))
    edge, point = _balanced(-x * gauss), _balanced(((x / sigma) ** 2 - 1) * gauss)
    gauss /= gauss.sum()
    vertical = np.array([*blurs, gauss, edge, gauss, point], np.float32)
    horizontal = np.array([*blurs, edge, gauss, point, gauss], np.float32)
    for weights in vertical, horizontal:
        weights[abs(weights) < 1e-7] = 0  # The kernel skips zeros.
    return _Filters(np.array([*channels, 0, 0, 0, 0], np.int64), vertical, horizontal)


def _balanced(weights: NDArray[np.float64]) -> NDArray[np.float64]:
    """Scale the positive weights to add up to 1, and the negative ones to -1."""
    return weights / np.where(weights > 0, weights.clip(min=0).sum(), -weights.clip(max=0).sum())


@helper
def _to_opponent(line: NDArray[np.uint32], opponent: Floats, margin: int) -> None:
    """Convert a row to opponent colors, and pad it by repeating its first and last pixels."""
    width = len(line)
    for x in range(0, width, LANES):
        rgb = load(line, x, width - x)
        red = gather(_LIGHT_OF_LEVEL, (rgb >> 16) & 255)
        green = gather(_LIGHT_OF_LEVEL, (rgb >> 8) & 255)
        blue = gather(_LIGHT_OF_LEVEL, rgb & 255)
        for n in range(3):
            value = red * _TO_OPPONENT[n, 0] + green * _TO_OPPONENT[n, 1]
            store(opponent[n], margin + x, value + blue * _TO_OPPONENT[n, 2], width - x)
    for n in range(3):
        for x in range(margin):
            opponent[n, x] = opponent[n, margin]
            opponent[n, margin + width + x] = opponent[n, margin + width - 1]


@helper
def _accumulate(sums: Floats, values: Floats, first: int, weight: float) -> None:
    """Add `values[first:] * weight` to `sums`."""
    if weight:
        for x in range(0, len(sums), LANES):
            count = len(sums) - x
            added = multiply_add(load(values, first + x, count), weight, load(sums, x, count))
            store(sums, x, added, count)


@parallel_job
def _convolve(
    pixels: Array2D[np.uint32],
    rows: Array1D[np.int64],
    filters: _Filters,
    buffers: _Buffers,
    start: int,
    stop: int,
) -> None:
    count, taps = filters.vertical.shape
    radius = taps // 2
    for n in range(start, stop):
        opponent, columns, result = buffers.opponent[n], buffers.columns[n], buffers.result[n]
        # Filter vertically, over the rows around this one.
        for tap in range(taps):
            y = min(max(rows[n] + tap - radius, 0), len(pixels) - 1)
            _to_opponent(pixels[y], opponent, radius)
            for f in range(count):
                channel = opponent[filters.channels[f]]
                _accumulate(columns[f], channel, 0, filters.vertical[f, tap])
        # Filter that result horizontally.
        for f in range(count):
            for tap in range(taps):
                _accumulate(result[f], columns[f], tap, filters.horizontal[f, tap])
