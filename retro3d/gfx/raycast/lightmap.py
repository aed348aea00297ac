"""The light on the floor around the view, as a small picture that every surface reads from."""

import numpy as np

from retro3d.kernels.jit import helper
from retro3d.kernels.records import Record, record_type
from retro3d.kernels.simd import (
    LANES,
    Lanes,
    add_colors,
    clamp,
    gather_pairs,
    ints,
    mix_colors,
    multiply_colors,
)

DETAIL_BITS = 2
DETAIL = 1 << DETAIL_BITS  # samples to a cell, each way
REACH = 56  # cells from the eye; beyond, there is only ambient light
_LONGEST_SIDE = (2 * REACH + 4) * DETAIL

#: A window on the grid, counted in samples. A channel of 128 shows a color as it is, so a lamp
#: can make it up to twice as bright. With no columns, the picture is not lit.
LIGHTMAP = record_type(
    *((name, "i4") for name in ("left", "top", "columns", "rows")),
    ("lamps", "i4", 512),  # the cells of those that may shine on it, nearest first
    ("samples", "i4", _LONGEST_SIDE**2 + LANES),
)
UNLIT = np.zeros(1, LIGHTMAP)


@helper
def place_in(lightmap: Record, x: float, y: float) -> tuple[float, float]:
    """From cells to samples. Offsets from here are small enough for float32."""
    return x * DETAIL - lightmap.left - 0.5, y * DETAIL - lightmap.top - 0.5


@helper
def light_in(lightmap: Record, xs: Lanes, ys: Lanes) -> Lanes:
    """Between the four nearest samples."""
    x = ints(clamp(xs * 256.0, 0, (lightmap.columns - 1) * 256 - 1))
    y = ints(clamp(ys * 256.0, 0, (lightmap.rows - 1) * 256 - 1))
    at = (y >> 8) * lightmap.columns + (x >> 8)
    north_west, north_east = gather_pairs(lightmap.samples, at)
    south_west, south_east = gather_pairs(lightmap.samples, at + lightmap.columns)
    east, south = (x & 255) * 0x010101, (y & 255) * 0x010101
    northern = mix_colors(north_west, north_east, east)
    return mix_colors(northern, mix_colors(south_west, south_east, east), south)


@helper
def shaded(colors: Lanes, light: Lanes, is_lit: bool) -> Lanes:
    colors = multiply_colors(colors, light)
    return add_colors(colors, colors) if is_lit else colors
