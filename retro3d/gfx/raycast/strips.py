"""Painting walls, a strip of eight columns at a time."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from retro3d.gfx.raycast.buffers import ONE_TEXEL
from retro3d.gfx.raycast.lightmap import shaded
from retro3d.gfx.raycast.tables import PaintTables
from retro3d.kernels.jit import helper, signed
from retro3d.kernels.records import Record
from retro3d.kernels.simd import (
    LANES,
    Lanes,
    clamp,
    gather,
    gather_pairs,
    load,
    store,
    where,
    within,
)

Pixels = NDArray[np.uint32]


class _Pen(NamedTuple):
    """A STRIP, read once: the compiler can't tell that writing pixels leaves it alone."""

    texels: NDArray[np.uint32]
    first_texel: Lanes
    v: Lanes
    step: Lanes
    last_v: Lanes
    run: int
    top: Lanes
    height: Lanes
    all_top: int
    all_bottom: int
    columns: int  # from the strip's first to the frame's edge
    light: Lanes
    is_shaded: bool
    is_lit: bool


@helper
def _put_where_it_shows(pixels: Pixels, at: int, y: int, colors: Lanes, pen: _Pen) -> None:
    shows = within(y - pen.top, pen.height)
    store(pixels, at, where(shows, colors, load(pixels, at, pen.columns)), pen.columns)


@helper
def _lit(colors: Lanes, pen: _Pen) -> Lanes:
    return shaded(colors, pen.light, pen.is_lit) if pen.is_shaded else colors


@helper
def _texel_at(v: Lanes, pen: _Pen) -> Lanes:
    return _lit(gather(pen.texels, pen.first_texel + (clamp(v, 0, pen.last_v) >> 16)), pen)


@helper
def _paint_far(pixels: Pixels, x: int, y: int, stop: int, pen: _Pen) -> None:
    """Each row shows other texels."""
    width = pixels.shape[1]
    v, at = pen.v + pen.step * y, y * width + x
    while y < stop:
        if pen.all_top <= y < pen.all_bottom:  # all eight are wall, so no mask is needed
            end = min(pen.all_bottom, stop)
            while y < end:
                store(pixels, at, _texel_at(v, pen))
                v, y, at = v + pen.step, y + 1, at + width
        else:
            _put_where_it_shows(pixels, at, y, _texel_at(v, pen), pen)
            v, y, at = v + pen.step, y + 1, at + width


@helper
def _paint_near(pixels: Pixels, x: int, y: int, stop: int, pen: _Pen) -> None:
    """One read of two texels a column serves a run of rows."""
    width = pixels.shape[1]
    v, at = pen.v + pen.step * y, y * width + x
    while y < stop:
        held = clamp(v, 0, pen.last_v)
        upper, lower = gather_pairs(pen.texels, pen.first_texel + (held >> 16))
        upper, lower = _lit(upper, pen), _lit(lower, pen)
        border, end = held | ONE_TEXEL - 1, min(y + pen.run, stop)
        if (pen.all_top <= y) & (end <= pen.all_bottom):
            store(pixels, at, upper)
            v, y, at = v + pen.step, y + 1, at + width
            while y < end:
                store(pixels, at, where(v > border, lower, upper))
                v, y, at = v + pen.step, y + 1, at + width
        while y < end:
            _put_where_it_shows(pixels, at, y, where(v > border, lower, upper), pen)
            v, y, at = v + pen.step, y + 1, at + width


@helper
def paint_wall(
    pixels: Pixels, x: int, y: int, stop: int, strip: Record, tables: PaintTables
) -> None:
    """The strip that starts at column x, from row y to `stop`."""
    top, columns = load(strip.top, 0), pixels.shape[1] - x
    pen = _Pen(
        texels=tables.texels,
        first_texel=load(strip.first_texel, 0),
        v=load(strip.v, 0),
        step=load(strip.v_step, 0),
        last_v=load(strip.last_v, 0),
        run=signed(strip.run),
        top=top,
        height=load(strip.bottom, 0) - top,
        all_top=signed(strip.all_top),
        all_bottom=signed(strip.all_bottom if columns >= LANES else strip.all_top),
        columns=columns,
        light=load(strip.light, 0),
        is_shaded=tables.gloom > 0,
        is_lit=tables.lightmaps[0].columns > 0,
    )
    if pen.run == 1:
        _paint_far(pixels, x, y, stop, pen)
    else:
        _paint_near(pixels, x, y, stop, pen)
