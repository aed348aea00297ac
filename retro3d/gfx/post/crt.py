"""The look of a picture tube: a soft beam, scanlines and dark corners."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from retro3d.geometry.placement import Rect, prescale
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.gfx.post.upscale import Taps, taps
from retro3d.kernels.jit import helper
from retro3d.kernels.signatures import Array1D, Array2D
from retro3d.kernels.simd import LANES, Lanes, add_colors, load, mix_colors, multiply_colors, store
from retro3d.kernels.threads import parallel_for, parallel_job

_GAP_DARKNESS = 0.4
# The tints of a pixel and of its left neighbor. They add up to more than white, for the dark gaps.
_BEAM, _TRAIL = 0xE0F0F0, 0x584848


class _Tints(NamedTuple):
    """A pixel is multiplied by its column's gray and by its row's."""

    columns: Array1D[np.int32]  # the vignette
    rows: Array1D[np.int32]  # the vignette and the scanlines


def draw_crt(source: Framebuffer, target: Framebuffer, mode: str) -> None:
    """`target` is as wide, and has a row for each on screen: scaling scanlines makes them beat."""
    if target.width != source.width or target is source:
        raise ValueError("the CRT's target must be another frame of the same width")
    whole = Rect(0, 0, target.width, target.height)
    _, factor = prescale((source.width, source.height), whole, mode) or (0, 0)
    rows = taps(source.height, target.height, factor)
    tints = _tints(target.width, target.height, source.height)
    cost = target.pixels.size / 3000
    parallel_for(_scan, target.height, cost, source.pixels, target.pixels, rows, tints)


def _gaps(height: int, lines: int) -> NDArray[np.float64]:
    """How much of each row lies in the dark gap at the foot of a scanline.

    Every scanline needs a row that is wholly lit and one that is wholly dark, or some look fainter
    than others. Under four rows a line, only a whole number of rows gives that.
    """
    period = height / lines
    if period >= 4:
        gap = max(period / 3, 2)
    else:
        period, gap = max(round(period), 2), 1
    whole_lines, rest = np.divmod(np.arange(height + 1), period)
    dark_so_far = whole_lines * gap + np.maximum(rest - (period - gap), 0)
    return np.diff(dark_so_far)


@lru_cache(maxsize=16)
def _tints(width: int, height: int, lines: int) -> _Tints:
    def vignette(length: int) -> NDArray[np.float64]:
        return 1 - 0.2 * np.linspace(-1, 1, length) ** 4

    lights = vignette(width), vignette(height) * (1 - _GAP_DARKNESS * _gaps(height, lines))
    return _Tints(*((255 * light).astype(np.int32) * 0x010101 for light in lights))


@helper
def _glow(line: NDArray[np.uint32], x: int) -> Lanes:
    """The beam smears each pixel into the next."""
    count = len(line) - x
    trail = multiply_colors(load(line, x - 1 if x else x, count), _TRAIL)
    return add_colors(multiply_colors(load(line, x, count), _BEAM), trail)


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
    for y in range(first_row, stop_row):
        upper, lower, weight = source[rows.before[y]], source[rows.after[y]], rows.weights[y]
        row_tint = tints.rows[y]
        for x in range(0, width, LANES):
            glow = _glow(upper, x)
            if weight:
                glow = mix_colors(glow, _glow(lower, x), weight)
            glow = multiply_colors(glow, load(tints.columns, x, width - x))
            store(target, y * width + x, multiply_colors(glow, row_tint), width - x)
