"""The floor and the ceiling. A row of either lies at one depth, so they are painted by rows."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from retro3d.kernels.jit import helper, signed
from retro3d.kernels.records import Record
from retro3d.kernels.simd import (
    LANES,
    Lanes,
    bits,
    clamp,
    float_bits,
    floats,
    gather,
    ints,
    lane,
    load,
    maximum,
    mix_colors,
    multiply_colors,
    ramp,
    store,
    where,
)
from retro3d.render.color import WHITE, gray
from retro3d.render.raycast.buffers import BAND_ROWS, Canvas, bare_strips, is_all_bare
from retro3d.render.raycast.eye import Eye
from retro3d.render.raycast.light import light_at, mip_level
from retro3d.render.raycast.lightmap import DETAIL, light_in, place_in, shaded
from retro3d.render.raycast.tables import COLORED, TILED, PaintTables
from retro3d.render.texture import HEIGHT, START, WIDTH


class _Line(NamedTuple):
    """A row is a straight line on the floor: its first pixel's place, and the step to the next."""

    x: float
    y: float
    step_x: float
    step_y: float


@helper
def light_band(band: Record, top: int, eye: Eye, tables: PaintTables) -> None:
    """Fill in the band whose first row is `top`."""
    ceiling = tables.ceiling if tables.ceiling_kind == COLORED else WHITE
    floor = tables.floor if tables.floor_kind == COLORED else WHITE
    band.top = top
    for row in range(0, BAND_ROWS, LANES):
        below = floats(ramp() + (top + row)) + (0.5 - eye.horizon)
        drop = where(below >= 0.0, eye.height, eye.height - 1.0)
        depth = clamp(drop * eye.focal / below, 0.0, 4 * eye.focal)
        light = gray(light_at(depth, tables.gloom))
        store(band.depth, row, depth)
        store(band.color, row, multiply_colors(where(below >= 0.0, floor, ceiling), light))


@helper
def paint_colored(canvas: Canvas, y: int, color: int) -> None:
    """Eight strips at a time, walls or not: whole cache lines are written without being read."""
    row, group = canvas.pixels[y], LANES * LANES
    whole, skips_walls = len(row) // group * group, not is_all_bare(canvas, y)
    for first in range(0, whole, group):
        if not skips_walls or bare_strips(canvas, y, first // LANES):
            for strip in range(LANES):
                store(row, first + strip * LANES, color)
    for x in range(whole, len(row), LANES):
        store(row, x, color, len(row) - x)


@helper
def _fraction(cells: float) -> int:
    """A position within a cell as 32 bits, where overflow wraps the texture for free."""
    return int((cells - np.floor(cells)) * 2.0**32)


@helper
def _level_at(depth: float, eye: Eye, texels_wide: int) -> int:
    # Far off, a pixel covers much more floor ahead than sideways: go partway.
    footprint = depth * eye.spread * (0.7 + 0.3 * depth)
    return lane(mip_level(floats(footprint * texels_wide)), 0)


@helper
def _line_at(eye: Eye, depth: float) -> _Line:
    left_x = eye.x + depth * (eye.ahead_x - eye.ahead_y * eye.leftmost)
    left_y = eye.y + depth * (eye.ahead_y + eye.ahead_x * eye.leftmost)
    step = depth * eye.spread
    return _Line(left_x, left_y, -eye.ahead_y * step, eye.ahead_x * step)


@helper
def _cells_along(tiles: NDArray[np.uint8], line: _Line, columns: Lanes) -> Lanes:
    xs = ints(clamp(columns * line.step_x + line.x, 0, tiles.shape[1] - 1))
    ys = ints(clamp(columns * line.step_y + line.y, 0, tiles.shape[0] - 1))
    return ys * tiles.shape[1] + xs


@helper
def _only_tile(tiles: NDArray[np.uint8], line: _Line, x: int) -> int:
    """The tile under eight strips from column x on, or -1 if there may be several."""
    lefts = floats(ramp() * LANES + x)
    left, right = _cells_along(tiles, line, lefts), _cells_along(tiles, line, lefts + (LANES - 1))
    # A strip's two ends stand for it, if they are in one cell or in two that share a side.
    apart = maximum(right - left, left - right)
    may_skip_a_cell = (apart > 1) & (apart != tiles.shape[1])
    at_lefts, at_rights = gather(tiles, left), gather(tiles, right)
    tile = lane(at_lefts, 0)
    return -1 if bits(may_skip_a_cell | (at_lefts != tile) | (at_rights != tile)) else signed(tile)


@helper
def _shift_for(side: int) -> int:
    """What takes a 32-bit fraction to a texel, if the side is a power of two above 1; else 0."""
    log = (lane(float_bits(floats(side)), 0) >> 23) - 127
    return 0 if side & side - 1 else (32 - log) & 31


@helper
def paint_textured(
    canvas: Canvas, y: int, depth: float, eye: Eye, tables: PaintTables, tiles: NDArray[np.uint8]
) -> None:
    row, line, is_floor = canvas.pixels[y], _line_at(eye, depth), y + 0.5 >= eye.horizon
    is_tiled = is_floor & (tables.floor_kind == TILED)
    texture, levels = tables.floor if is_floor else tables.ceiling, tables.levels
    level = _level_at(depth, eye, levels[WIDTH, texture, 0]) if tables.gloom else 0
    start, starts = levels[START, texture, level], tables.floor_starts[level]
    width, height = levels[WIDTH, texture, level], levels[HEIGHT, texture, level]
    shift_u, shift_v = _shift_for(width), _shift_for(height)
    du, dv = _fraction(line.step_x), _fraction(line.step_y)
    row_u, row_v = ramp() * du + _fraction(line.x), ramp() * dv + _fraction(line.y)
    has_shifts, first = shift_u > 0 and shift_v > 0, 0
    while first < len(canvas.strips):
        x, bare = first * LANES, bare_strips(canvas, y, first)
        u, v = row_u + du * x, row_v + dv * x
        # The usual case has a loop of its own, with no test and no multiplication by a side.
        usual = LANES if bare == 255 and x + LANES * LANES <= len(row) and has_shifts else 0
        if usual and is_tiled:
            tile = _only_tile(tiles, line, x)
            start, usual = starts[max(tile, 0)], LANES * (tile >= 0)
        elif usual and is_all_bare(canvas, y):
            usual = (len(row) - x) // LANES
        first += usual or LANES
        if usual:
            texels = tables.texels[start:]
            for strip in range(usual):
                colors = gather(texels, (u >> shift_u) * (height + 1) + (v >> shift_v))
                store(row, x + strip * LANES, colors)
                u, v = u + du * LANES, v + dv * LANES
            continue
        while bare:
            if bare & 1:
                texel = ((u >> 16) * width >> 16) * (height + 1) + ((v >> 16) * height >> 16)
                if is_tiled:
                    cells = _cells_along(tiles, line, floats(ramp() + x))
                    texel += gather(starts, gather(tiles, cells))
                else:
                    texel += start
                store(row, x, gather(tables.texels, texel), len(row) - x)
            x, bare, u, v = x + LANES, bare >> 1, u + du * LANES, v + dv * LANES


@helper
def shade_row(canvas: Canvas, y: int, tint: int) -> None:
    """A pass of its own: inside the texturing loop, LLVM would do it for the plain look too."""
    row = canvas.pixels[y]
    for first in range(0, len(canvas.strips), LANES):
        x, bare = first * LANES, bare_strips(canvas, y, first)
        while bare:
            if bare & 1:
                count = len(row) - x
                store(row, x, multiply_colors(load(row, x, count), ints(tint)), count)
            x, bare = x + LANES, bare >> 1


@helper
def light_row(
    canvas: Canvas, y: int, depth: float, band: Record, eye: Eye, lightmap: Record
) -> None:
    """The lightmap is read at the edges of seven strips at once, and mixed across each."""
    row, line = canvas.pixels[y], _line_at(eye, depth)
    left_x, left_y = place_in(lightmap, line.x, line.y)
    tint, across = band.color[y - band.top], ramp() * (256 // LANES * 0x010101)
    for first in range(0, len(canvas.strips), LANES - 1):
        x, edge, bare = first * LANES, 0, bare_strips(canvas, y, first) & 127
        if bare:
            edges = floats((ramp() + first) * (LANES * DETAIL))
            light = light_in(lightmap, edges * line.step_x + left_x, edges * line.step_y + left_y)
            store(band.edges, 0, multiply_colors(light, tint))
        while bare:
            if bare & 1:
                left, right = band.edges[np.uintp(edge)], band.edges[np.uintp(edge + 1)]
                light, count = mix_colors(left, right, across), len(row) - x
                store(row, x, shaded(load(row, x, count), light, True), count)
            x, edge, bare = x + LANES, edge + 1, bare >> 1
