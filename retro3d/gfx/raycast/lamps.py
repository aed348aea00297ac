"""One lamp's light, added to the lightmap.

No ray is cast. A sample takes its light from its two neighbors towards the lamp, in the shares
that the direction gives, and a wall passes none on. That is a few steps a sample, so nothing is
kept between frames, and shadows have soft edges.
"""

import math
from typing import NamedTuple

import numpy as np

from retro3d.gfx.color import gray
from retro3d.gfx.raycast.grid import BLOCK, PANEL_ALONG_X, PANEL_ALONG_Y, WIDE_OPEN, Grid
from retro3d.gfx.raycast.lightmap import DETAIL, DETAIL_BITS
from retro3d.kernels.jit import helper
from retro3d.kernels.records import Record
from retro3d.kernels.signatures import Array2D
from retro3d.kernels.simd import (
    LANES,
    add_colors,
    floats,
    load,
    maximum,
    multiply_colors,
    ramp,
    store,
)
from retro3d.limits import LIGHT_RADIUS

_LONGEST_ROW = int(LIGHT_RADIUS) * DETAIL + 1
#: Two rows of samples: the light that has been passed on, and the light that arrives.
ROWS_SHAPE = 2, 2 * _LONGEST_ROW + LANES
_FAINTEST = 1 / 128
Rows = Array2D[np.float32]


class Lamp(NamedTuple):
    """It lies inside the grid. Lengths are in samples."""

    x: float
    y: float
    radius: float
    color: int
    strength: float  # 1 is twice the color
    is_in_wall: bool  # if so, that wall lets its light out


class _Quadrant(NamedTuple):
    """Its sample nearest to the lamp, and the way from there."""

    x: int
    y: int
    step_x: int
    step_y: int


@helper
def _through_door(slide: int, across: int, step: int, along: int) -> float:
    """How much passes on a step to this sample. The panel lies between a cell's middle two."""
    if across & DETAIL - 1 != (DETAIL + step) // 2:
        return 1.0
    return min(max(slide * (DETAIL / WIDE_OPEN) - (along & DETAIL - 1), 0.0), 1.0)


@helper
def _sweep(
    grid: Grid, lamp: Lamp, way: _Quadrant, down: int, length: int, was_lit: int, rows: Rows
) -> tuple[int, int]:
    """One row. Returns how many samples light reaches, and up to which they pass it on."""
    passed, arriving, y = rows[0], rows[1], way.y + down * way.step_y
    shapes, slides = grid.shapes[y >> DETAIL_BITS], grid.slides[y >> DETAIL_BITS]
    inside = DETAIL // 2 if lamp.is_in_wall and down < DETAIL // 2 else 0
    across = lit = 0
    beside = 0.0 if down else 1.0
    while across < length and (across < was_lit or beside > 0.0):
        x, before = way.x + across * way.step_x, 0.0
        if across < was_lit:
            before = passed[np.uintp(across)]
        cell = np.uintp(x >> DETAIL_BITS)
        shape = shapes[cell]
        if shape == PANEL_ALONG_X:
            before *= _through_door(slides[cell], y, way.step_y, x)
        elif shape == PANEL_ALONG_Y and across:
            beside *= _through_door(slides[cell], x, way.step_x, y)
        share = (across + 1e-9) / (across + down + 1e-9)
        light = beside * share + before * (1.0 - share)
        arriving[np.uintp(_LONGEST_ROW + across * way.step_x)] = light
        is_stopped = (shape == BLOCK and across >= inside) or light < _FAINTEST
        passed[np.uintp(across)] = beside = 0.0 if is_stopped else light
        across += 1
        lit = lit if is_stopped else across
    return across, lit


@helper
def _add_row(lightmap: Record, lamp: Lamp, way: _Quadrant, y: int, count: int, rows: Rows) -> None:
    """The lightmap's outermost samples stay ambient, since they stand for all beyond."""
    if not lightmap.top < y < lightmap.top + lightmap.rows - 1:
        return
    first = way.x if way.step_x > 0 else way.x - count + 1
    stop = min(first + count, lightmap.left + lightmap.columns - 1)
    start_of_row, per_radius = (
        (y - lightmap.top) * lightmap.columns - lightmap.left,
        1 / lamp.radius,
    )
    below = (y + 0.5 - lamp.y) * per_radius
    for x in range(max(first, lightmap.left + 1), stop, LANES):
        aside = (floats(ramp()) + (x + 0.5 - lamp.x)) * per_radius
        left = maximum((1.0 - below * below) - aside * aside, 0.0)
        arriving = load(rows[1], _LONGEST_ROW + x - way.x)
        light = multiply_colors(lamp.color, gray(arriving * left * left * lamp.strength))
        at = start_of_row + x
        store(lightmap.samples, at, add_colors(load(lightmap.samples, at), light), stop - x)


@helper
def _steps_within(start: int, step: int, first: int, count: int, most: int) -> int:
    """How far a sweep need go: to the lightmap's far edge, which lies within the grid."""
    return min(first + count - start if step > 0 else start - first + 1, most)


@helper
def add_lamp(grid: Grid, lamp: Lamp, lightmap: Record, rows: Rows) -> int:
    """Returns how many samples that took."""
    corner_x, corner_y, reach, work = int(lamp.x + 0.5), int(lamp.y + 0.5), int(lamp.radius), 0
    for quarter in range(4):
        west, north = quarter & 1, quarter >> 1
        way = _Quadrant(corner_x - west, corner_y - north, 1 - 2 * west, 1 - 2 * north)
        length, lit = _steps_within(way.x, way.step_x, lightmap.left, lightmap.columns, reach), 0
        for down in range(_steps_within(way.y, way.step_y, lightmap.top, lightmap.rows, reach)):
            in_disc = min(length, int(math.sqrt(lamp.radius**2 - down**2)) + 1)
            count, lit = _sweep(grid, lamp, way, down, in_disc, lit, rows)
            _add_row(lightmap, lamp, way, way.y + down * way.step_y, count, rows)
            work += count
            if not lit:
                break
    return work
