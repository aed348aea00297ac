"""The lightmap: a small image of the light on the floor near the camera, made anew each frame.

Lamps cast no shadow rays. Light propagates outwards: each sample interpolates its two neighbors
on the lamp's side, and a wall passes nothing on. This takes a few operations for each sample, and
gives shadows soft edges.
"""

import math
from typing import NamedTuple

import numpy as np

from retro3d.gfx.color import gray
from retro3d.gfx.raycast.cells import BLOCK, PANEL_ALONG_X, PANEL_ALONG_Y, WIDE_OPEN, Cells
from retro3d.kernels.jit import helper
from retro3d.kernels.records import Record, record_type
from retro3d.kernels.signatures import Array2D
from retro3d.kernels.simd import (
    LANES,
    Lanes,
    add_colors,
    clamp,
    floats,
    gather_pairs,
    ints,
    load,
    maximum,
    mix_colors,
    multiply_colors,
    ramp,
    spread_byte,
    store,
)
from retro3d.limits import LIGHT_RADIUS

_CELL_SHIFT = 2
SAMPLES_PER_CELL = 1 << _CELL_SHIFT  # along each axis
MAX_DISTANCE = 56  # in cells from the camera; beyond it there is only ambient light
_MAX_SIDE = (2 * MAX_DISTANCE + 4) * SAMPLES_PER_CELL
_MAX_RADIUS = int(LIGHT_RADIUS) * SAMPLES_PER_CELL + 1
_MIN_VISIBILITY = 1 / 128

#: A LIGHTMAP covers a rectangle of the grid, measured in samples. A channel of 128 leaves a color
#: unchanged, so lamps can make it up to twice as bright. With 0 columns, lighting is off.
LIGHTMAP = record_type(
    *((name, "i4") for name in ("left", "top", "columns", "rows")),
    ("lamps", "i4", 512),  # the cell indices of the lamps that may reach it, nearest first
    ("samples", "i4", _MAX_SIDE**2 + LANES),
)
UNLIT = np.zeros(1, LIGHTMAP)

#: Visibility is the fraction of a lamp's light that no wall has blocked. The scratch array has two
#: rows of it: what each sample passes on, and what arrives there, with the lamp at _MAX_RADIUS.
Scratch = Array2D[np.float32]
SCRATCH_SHAPE = 2, 2 * _MAX_RADIUS + LANES


class Emitter(NamedTuple):
    """An Emitter is a point light inside the grid. Lengths are in samples."""

    x: float
    y: float
    radius: float
    color: int
    intensity: float  # at 1, it doubles the colors under it
    is_in_wall: bool  # if so, that wall lets its light out


class _Quadrant(NamedTuple):
    """A _Quadrant is a quarter of a lamp's disc: its first sample, and the steps outwards."""

    x: int
    y: int
    step_x: int
    step_y: int


@helper
def to_samples(lightmap: Record, x: float, y: float) -> tuple[float, float]:
    """Convert a position in cells to lightmap coordinates, which are small enough for float32."""
    return x * SAMPLES_PER_CELL - lightmap.left - 0.5, y * SAMPLES_PER_CELL - lightmap.top - 0.5


@helper
def sample_lightmap(lightmap: Record, xs: Lanes, ys: Lanes) -> Lanes:
    """Return the light at lightmap coordinates, with bilinear filtering."""
    # Convert to 24.8 fixed point, and fetch the four nearest samples.
    x = ints(clamp(xs * 256.0, 0, (lightmap.columns - 1) * 256 - 1))
    y = ints(clamp(ys * 256.0, 0, (lightmap.rows - 1) * 256 - 1))
    offset = (y >> 8) * lightmap.columns + (x >> 8)
    north_west, north_east = gather_pairs(lightmap.samples, offset)
    south_west, south_east = gather_pairs(lightmap.samples, offset + lightmap.columns)
    # Interpolate by the fractional bits, which are copied into all three channels.
    weight_x, weight_y = spread_byte(x), spread_byte(y)
    north = mix_colors(north_west, north_east, weight_x)
    south = mix_colors(south_west, south_east, weight_x)
    return mix_colors(north, south, weight_y)


@helper
def apply_light(colors: Lanes, light: Lanes, has_lightmap: bool) -> Lanes:
    """Multiply colors by light. A lightmap's light is stored at half strength, so double it."""
    colors = multiply_colors(colors, light)
    return add_colors(colors, colors) if has_lightmap else colors


def as_tint(light: int) -> int:
    """Return a lightmap's light as a color: double each channel, and saturate it at 255."""
    return ((light << 1) & 0xFEFEFE) | (((light >> 7) & 0x010101) * 255)


@helper
def add_lamp(grid: Cells, lamp: Emitter, lightmap: Record, scratch: Scratch) -> int:
    """Add a lamp's light to the lightmap, and return how many samples were visited."""
    center_x, center_y = int(lamp.x + 0.5), int(lamp.y + 0.5)
    radius = int(lamp.radius)
    visited = 0
    for index in range(4):
        west, north = index & 1, index >> 1
        quadrant = _Quadrant(center_x - west, center_y - north, 1 - 2 * west, 1 - 2 * north)
        # Clip the quadrant to the lightmap, which also keeps it inside the grid.
        columns = min(
            _to_edge(quadrant.x, quadrant.step_x, lightmap.left, lightmap.columns), radius
        )
        rows = min(_to_edge(quadrant.y, quadrant.step_y, lightmap.top, lightmap.rows), radius)
        # Sweep outwards row by row, until a row passes no light on.
        lit = 0
        for j in range(rows):
            length = min(columns, int(math.sqrt(lamp.radius**2 - j**2)) + 1)
            count, lit = _propagate_row(grid, lamp, quadrant, j, length, lit, scratch)
            _add_row(lightmap, lamp, quadrant, quadrant.y + j * quadrant.step_y, count, scratch)
            visited += count
            if not lit:
                break
    return visited


@helper
def _to_edge(start: int, step: int, first: int, count: int) -> int:
    """Return how many steps from `start` stay within the `count` samples from `first` on."""
    return first + count - start if step > 0 else start - first + 1


@helper
def _propagate_row(
    grid: Cells,
    lamp: Emitter,
    quadrant: _Quadrant,
    j: int,
    length: int,
    last_lit: int,
    scratch: Scratch,
) -> tuple[int, int]:
    """Compute the visibility in row j of a quadrant, from that in the previous row.

    Return how many samples light reaches, and how many there are up to the last that passes it on.
    `last_lit` is that second number for the previous row.
    """
    outgoing, incoming = scratch[0], scratch[1]
    y = quadrant.y + j * quadrant.step_y
    shapes, slides = grid.shapes[y >> _CELL_SHIFT], grid.slides[y >> _CELL_SHIFT]
    # The samples in a lamp's own wall don't block it.
    in_own_wall = SAMPLES_PER_CELL // 2 if lamp.is_in_wall and j < SAMPLES_PER_CELL // 2 else 0
    i = lit = 0
    from_side = 0.0 if j else 1.0  # what the previous sample in this row passes on
    while i < length and (i < last_lit or from_side > 0.0):
        x = quadrant.x + i * quadrant.step_x
        from_last_row = 0.0
        if i < last_lit:
            from_last_row = outgoing[np.uintp(i)]
        # A door blocks the light that crosses its panel.
        cell = np.uintp(x >> _CELL_SHIFT)
        shape = shapes[cell]
        if shape == PANEL_ALONG_X:
            from_last_row *= _through_door(slides[cell], y, quadrant.step_y, x)
        elif shape == PANEL_ALONG_Y and i:
            from_side *= _through_door(slides[cell], x, quadrant.step_x, y)
        # Interpolate the two neighbors, weighted by the direction to the lamp.
        t = (i + 1e-9) / (i + j + 1e-9)
        visibility = from_side * t + from_last_row * (1.0 - t)
        incoming[np.uintp(_MAX_RADIUS + i * quadrant.step_x)] = visibility
        # A wall receives light, but passes none on.
        is_blocked = (shape == BLOCK and i >= in_own_wall) or visibility < _MIN_VISIBILITY
        outgoing[np.uintp(i)] = from_side = 0.0 if is_blocked else visibility
        i += 1
        lit = lit if is_blocked else i
    return i, lit


@helper
def _through_door(slide: int, across: int, step: int, along: int) -> float:
    """Return the fraction of light that survives a step to this sample of a door's cell."""
    mask = SAMPLES_PER_CELL - 1
    if (across & mask) != (SAMPLES_PER_CELL + step) // 2:  # the panel is between the middle two
        return 1.0
    return min(max(slide * (SAMPLES_PER_CELL / WIDE_OPEN) - (along & mask), 0.0), 1.0)


@helper
def _add_row(
    lightmap: Record, lamp: Emitter, quadrant: _Quadrant, y: int, count: int, scratch: Scratch
) -> None:
    """Add `color * visibility * attenuation` to `count` samples of row y."""
    # The lightmap's border stays ambient, since everything beyond it is clamped to the border.
    if not lightmap.top < y < lightmap.top + lightmap.rows - 1:
        return
    first = quadrant.x if quadrant.step_x > 0 else quadrant.x - count + 1
    stop = min(first + count, lightmap.left + lightmap.columns - 1)
    row_offset = (y - lightmap.top) * lightmap.columns - lightmap.left
    inv_radius = 1 / lamp.radius
    dy = (y + 0.5 - lamp.y) * inv_radius
    for x in range(max(first, lightmap.left + 1), stop, LANES):
        # The attenuation is (1 - (distance / radius)²)², which falls smoothly to 0 at the radius.
        dx = (floats(ramp()) + (x + 0.5 - lamp.x)) * inv_radius
        falloff = maximum((1.0 - dy * dy) - dx * dx, 0.0)
        visibility = load(scratch[1], _MAX_RADIUS + x - quadrant.x)
        light = multiply_colors(lamp.color, gray(visibility * falloff * falloff * lamp.intensity))
        offset = row_offset + x
        store(lightmap.samples, offset, add_colors(load(lightmap.samples, offset), light), stop - x)
