"""The floor and the ceiling. A row of either lies at one depth, so they are painted by rows."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from retro3d.gfx.color import WHITE, gray
from retro3d.gfx.raycast.buffers import BAND_ROWS
from retro3d.gfx.raycast.eye import Eye
from retro3d.gfx.raycast.light import light_at, mip_level
from retro3d.gfx.raycast.lightmap import DETAIL, light_in, place_in, shaded
from retro3d.gfx.raycast.spans import Row, span_of
from retro3d.gfx.raycast.tables import COLORED, TILED, PaintTables
from retro3d.gfx.texture import HEIGHT, START, WIDTH
from retro3d.kernels.jit import helper
from retro3d.kernels.records import Record
from retro3d.kernels.simd import (
    LANES,
    Lanes,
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

_FILL = 8 * LANES  # pixels


class _Line(NamedTuple):
    """A row is a straight line on the floor: its first pixel's place, and the step to the next."""

    x: float
    y: float
    step_x: float
    step_y: float


class _Floor(NamedTuple):
    """Each cell's tile, and where each tile's texels start."""

    tiles: NDArray[np.uint8]
    starts: NDArray[np.int32]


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
def paint_colored(pixels: NDArray[np.uint32], color: int) -> None:
    """A whole row, walls or not: whole cache lines are written without being read."""
    whole = len(pixels) // _FILL * _FILL
    for x in range(0, whole, _FILL):  # several strips a turn, or counting would be half the work
        for strip in range(_FILL // LANES):
            store(pixels, x + strip * LANES, color)
    for x in range(whole, len(pixels), LANES):
        store(pixels, x, color, len(pixels) - x)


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
def _find_tiles(row: Row, left: int, right: int, line: _Line, floor: _Floor) -> None:
    """Note where each strip's texels start, or -1 if it may lie on several tiles."""
    tiles = floor.tiles
    for x in range(left, right, LANES * LANES):
        lefts = floats(ramp() * LANES + x)
        one, other = _cells_along(tiles, line, lefts), _cells_along(tiles, line, lefts + LANES - 1)
        # A strip's two ends stand for it, if they are in one cell or in two that share a side.
        apart, tile = maximum(one - other, other - one), gather(tiles, one)
        is_one_tile = ((apart <= 1) | (apart == tiles.shape[1])) & (tile == gather(tiles, other))
        store(row.by_strip, x // LANES, where(is_one_tile, gather(floor.starts, tile), -1))


@helper
def _shift_for(side: int) -> int:
    """What takes a 32-bit fraction to a texel, if the side is a power of two above 1; else 0."""
    log = (lane(float_bits(floats(side)), 0) >> 23) - 127
    return 0 if side & side - 1 else (32 - log) & 31


@helper
def paint_textured(row: Row, eye: Eye, tables: PaintTables, tiles: NDArray[np.uint8]) -> None:
    line, is_floor = _line_at(eye, row.depth), row.y + 0.5 >= eye.horizon
    is_tiled = is_floor & (tables.floor_kind == TILED)
    texture, levels = tables.floor if is_floor else tables.ceiling, tables.levels
    level = _level_at(row.depth, eye, levels[WIDTH, texture, 0]) if tables.gloom else 0
    start, floor = levels[START, texture, level], _Floor(tiles, tables.floor_starts[level])
    width, height = levels[WIDTH, texture, level], levels[HEIGHT, texture, level]
    shift_u, shift_v = _shift_for(width), _shift_for(height)
    du, dv = _fraction(line.step_x), _fraction(line.step_y)
    row_u, row_v = ramp() * du + _fraction(line.x), ramp() * dv + _fraction(line.y)
    for number in range(row.spans):
        x, right = span_of(row, number)
        u, v = row_u + du * x, row_v + dv * x
        if is_tiled:
            _find_tiles(row, x, right, line, floor)
        while x < right:
            # The usual case has a loop of its own, with no multiplication by a side.
            while shift_u and shift_v and x + LANES <= right:
                if is_tiled:
                    start = row.by_strip[np.uintp(x // LANES)]
                    if start < 0:
                        break
                texel = (u >> shift_u) * (height + 1) + (v >> shift_v)
                store(row.pixels, x, gather(tables.texels, texel, start))
                x, u, v = x + LANES, u + du * LANES, v + dv * LANES
            if x < right:
                texel = ((u >> 16) * width >> 16) * (height + 1) + ((v >> 16) * height >> 16)
                if is_tiled:
                    cells = _cells_along(tiles, line, floats(ramp() + x))
                    texel, start = texel + gather(floor.starts, gather(tiles, cells)), 0
                store(row.pixels, x, gather(tables.texels, texel, start), right - x)
                x, u, v = x + LANES, u + du * LANES, v + dv * LANES


@helper
def shade_row(row: Row) -> None:
    """A pass of its own: inside the texturing loop, LLVM would do it for the plain look too."""
    for number in range(row.spans):
        left, right = span_of(row, number)
        for x in range(left, right, LANES):
            colors = load(row.pixels, x, right - x)
            store(row.pixels, x, multiply_colors(colors, ints(row.tint)), right - x)


@helper
def light_row(row: Row, eye: Eye, lightmap: Record) -> None:
    """The lightmap is read at the strips' edges, and then mixed across each strip."""
    line, edges = _line_at(eye, row.depth), row.by_strip
    left_x, left_y = place_in(lightmap, line.x, line.y)
    across = ramp() * (256 // LANES * 0x010101)
    for number in range(row.spans):
        left, right = span_of(row, number)
        for x in range(left, right + LANES, LANES * LANES):
            steps = floats((ramp() * LANES + x) * DETAIL)
            light = light_in(lightmap, steps * line.step_x + left_x, steps * line.step_y + left_y)
            store(edges, x // LANES, multiply_colors(light, row.tint))
        for x in range(left, right, LANES):
            strip = np.uintp(x // LANES)
            light = mix_colors(edges[strip], edges[strip + np.uintp(1)], across)
            store(row.pixels, x, shaded(load(row.pixels, x, right - x), light, True), right - x)
