"""Floor casting, which also draws the ceiling.

A screen row of the floor has one depth. So it has one brightness and one mipmap, and its texture
coordinates advance by a constant step. A row is painted in spans: the runs of strips that walls
don't completely cover.
"""

from typing import NamedTuple

import numpy as np

from retro3d.gfx.color import WHITE, gray
from retro3d.gfx.raycast.buffers import BAND_ROWS, Buffers
from retro3d.gfx.raycast.camera import GridCamera, ray_direction
from retro3d.gfx.raycast.lightmap import SAMPLES_PER_CELL, apply_light, sample_lightmap, to_samples
from retro3d.gfx.raycast.shading import COLORED, TILED, PaintTables, distance_light, mip_level
from retro3d.gfx.texture import HEIGHT, START, WIDTH
from retro3d.kernels.jit import helper, signed
from retro3d.kernels.records import Record
from retro3d.kernels.signatures import Array1D, Array2D
from retro3d.kernels.simd import (
    LANES,
    Lanes,
    clamp,
    float_bits,
    floats,
    gather,
    ints,
    lane,
    least,
    load,
    maximum,
    mix_colors,
    multiply_colors,
    ramp,
    store,
    where,
)

Tiles = Array2D[np.uint8]
_UNROLLED_PIXELS = 8 * LANES


class Row(NamedTuple):
    """A Row is one screen row of floor, ceiling or sky."""

    pixels: Array1D[np.uint32]
    y: int
    depth: float
    tint: int
    span_count: int
    span_ends: Array1D[np.int32]  # the left and right end of each span
    scratch: Array1D[np.int32]  # one int for each strip


class _Line(NamedTuple):
    """A _Line is a row's path over the map: its first pixel's position and the step per pixel."""

    x: float
    y: float
    step_x: float
    step_y: float


@helper
def prepare_band(band: Record, top: int, camera: GridCamera, tables: PaintTables) -> None:
    """Compute the depth and the shaded color of each row in the band that starts at row `top`."""
    ceiling = tables.ceiling if tables.ceiling_kind == COLORED else WHITE
    floor = tables.floor if tables.floor_kind == COLORED else WHITE
    band.top = top
    for row in range(0, BAND_ROWS, LANES):
        below_horizon = floats(ramp() + (top + row)) + (0.5 - camera.horizon)
        is_floor = below_horizon >= 0.0
        # By similar triangles, depth / focal_length = height above the plane / rows below horizon.
        height = where(is_floor, camera.height, camera.height - 1.0)
        depth = clamp(height * camera.focal_length / below_horizon, 0.0, 4 * camera.focal_length)
        light = gray(distance_light(depth, tables.light_falloff))
        store(band.depth, row, depth)
        store(band.color, row, multiply_colors(where(is_floor, floor, ceiling), light))


@helper
def prepare_row(buffers: Buffers, y: int, band: Record) -> Row:
    """Return row y, with its spans listed in the band's memory."""
    state = buffers.states[0]
    pixels, ends = buffers.pixels[y], band.span_ends[:]
    count = 0
    if state.cover_top <= y < state.cover_bottom:
        start = _next_strip(buffers, y, 0, True)
        while start < len(buffers.strips):
            stop = _next_strip(buffers, y, start, False)
            ends[count], ends[count + 1] = start * LANES, min(stop * LANES, len(pixels))
            count += 2
            start = _next_strip(buffers, y, stop, True)
    else:  # no strip is covered, so the whole row is one span
        ends[0], ends[1] = 0, len(pixels)
        count = 2
    index = np.uintp(y - band.top)
    depth = np.float64(band.depth[index])
    return Row(pixels, y, depth, band.color[index], count // 2, ends, band.scratch[:])


@helper
def _next_strip(buffers: Buffers, y: int, strip: int, is_open: bool) -> int:
    """Return the next strip that shows floor in row y, or if not `is_open`, that shows none."""
    count = len(buffers.strips)
    while strip < count:  # test eight strips at a time
        tops, bottoms = load(buffers.covered[0], strip), load(buffers.covered[1], strip)
        found = least(where(((tops > y) | (bottoms <= y)) == is_open, ramp(), LANES))
        if found < LANES:
            return min(strip + found, count)
        strip += LANES
    return count


@helper
def get_span(row: Row, index: int) -> tuple[int, int]:
    """Return a span's first column, which begins a strip, and the first column after it."""
    ends = row.span_ends
    return signed(ends[np.uintp(2 * index)]), signed(ends[np.uintp(2 * index + 1)])


@helper
def fill_row(pixels: Array1D[np.uint32], color: int) -> None:
    """Fill a whole row, even under walls, since full cache lines are written without a read."""
    unrolled = len(pixels) // _UNROLLED_PIXELS * _UNROLLED_PIXELS
    for x in range(0, unrolled, _UNROLLED_PIXELS):  # unrolled, or counting is half of the work
        for strip in range(_UNROLLED_PIXELS // LANES):
            store(pixels, x + strip * LANES, color)
    for x in range(unrolled, len(pixels), LANES):
        store(pixels, x, color, len(pixels) - x)


@helper
def texture_row(row: Row, camera: GridCamera, tables: PaintTables, tiles: Tiles) -> None:
    """Fill a row's spans with the floor's or the ceiling's texture, unshaded."""
    # Choose the texture and its mipmap. Tiled floors all have one size, so only `start` differs.
    is_floor = row.y + 0.5 >= camera.horizon
    is_tiled = is_floor & (tables.floor_kind == TILED)
    texture = tables.floor if is_floor else tables.ceiling
    levels = tables.levels
    level = _row_level(row.depth, camera, levels[WIDTH, texture, 0]) if tables.light_falloff else 0
    start, tile_starts = levels[START, texture, level], tables.floor_starts[level]
    width, height = levels[WIDTH, texture, level], levels[HEIGHT, texture, level]
    shift_u, shift_v = _texel_shift(width), _texel_shift(height)

    # The texture coordinates are the position within a cell, in 0.32 fixed point.
    line = _line_on_map(camera, row.depth)
    du, dv = _fixed_fraction(line.step_x), _fixed_fraction(line.step_y)
    row_u, row_v = ramp() * du + _fixed_fraction(line.x), ramp() * dv + _fixed_fraction(line.y)
    for span in range(row.span_count):
        x, right = get_span(row, span)
        u, v = row_u + du * x, row_v + dv * x
        if is_tiled:
            _find_tiles(row, x, right, line, tiles, tile_starts)
        while x < right:
            # The fast path is for a full strip on one texture whose sides are powers of two.
            while shift_u and shift_v and x + LANES <= right:
                if is_tiled:
                    start = row.scratch[np.uintp(x // LANES)]
                    if start < 0:
                        break
                texel = (u >> shift_u) * (height + 1) + (v >> shift_v)
                store(row.pixels, x, gather(tables.texels, texel, start))
                x, u, v = x + LANES, u + du * LANES, v + dv * LANES
            # Any other strip multiplies by the texture's size, and looks up each pixel's tile.
            if x < right:
                texel = (((u >> 16) * width) >> 16) * (height + 1) + (((v >> 16) * height) >> 16)
                if is_tiled:
                    cells = _cells_at(tiles, line, floats(ramp() + x))
                    texel += gather(tile_starts, gather(tiles, cells))
                    start = 0
                store(row.pixels, x, gather(tables.texels, texel, start), right - x)
                x, u, v = x + LANES, u + du * LANES, v + dv * LANES


@helper
def _row_level(depth: float, camera: GridCamera, texture_width: int) -> int:
    """Return a row's mipmap level."""
    # A distant pixel covers much more floor ahead than sideways, so compromise between the two.
    footprint = depth * camera.plane_step * (0.7 + 0.3 * depth)
    return lane(mip_level(floats(footprint * texture_width)), 0)


@helper
def _texel_shift(size: int) -> int:
    """Return the shift from a 0.32 fraction to a texel, or 0 unless `size` is 2, 4, 8 and so on."""
    log2 = (lane(float_bits(floats(size)), 0) >> 23) - 127  # the float's exponent
    return 0 if size & (size - 1) else (32 - log2) & 31


@helper
def _line_on_map(camera: GridCamera, depth: float) -> _Line:
    ray_x, ray_y = ray_direction(camera, 0)
    step = depth * camera.plane_step
    left_x, left_y = camera.x + depth * ray_x, camera.y + depth * ray_y
    return _Line(left_x, left_y, -camera.forward_y * step, camera.forward_x * step)


@helper
def _fixed_fraction(cells: float) -> int:
    """Return the fractional part in 0.32 fixed point, where overflow repeats the texture."""
    return int((cells - np.floor(cells)) * 2.0**32)


@helper
def _cells_at(tiles: Tiles, line: _Line, columns: Lanes) -> Lanes:
    """Return the indices of the cells that eight screen columns show."""
    xs = ints(clamp(columns * line.step_x + line.x, 0, tiles.shape[1] - 1))
    ys = ints(clamp(columns * line.step_y + line.y, 0, tiles.shape[0] - 1))
    return ys * tiles.shape[1] + xs


@helper
def _find_tiles(
    row: Row, left: int, right: int, line: _Line, tiles: Tiles, tile_starts: Array1D[np.int32]
) -> None:
    """Put the start of each strip's texture in `row.scratch`, or -1 if it may show several."""
    for x in range(left, right, LANES * LANES):  # each lane is a whole strip here
        lefts = floats(ramp() * LANES + x)
        first, last = _cells_at(tiles, line, lefts), _cells_at(tiles, line, lefts + LANES - 1)
        # If a strip's ends are in one cell, or in two that share a side, it crosses no other.
        gap = maximum(first - last, last - first)
        tile = gather(tiles, first)
        is_one_tile = ((gap <= 1) | (gap == tiles.shape[1])) & (tile == gather(tiles, last))
        store(row.scratch, x // LANES, where(is_one_tile, gather(tile_starts, tile), -1))


@helper
def shade_row(row: Row) -> None:
    """Darken a row by distance. Inside `texture_row`, LLVM would multiply in plain mode too."""
    for span in range(row.span_count):
        left, right = get_span(row, span)
        for x in range(left, right, LANES):
            colors = load(row.pixels, x, right - x)
            store(row.pixels, x, multiply_colors(colors, ints(row.tint)), right - x)


@helper
def light_row(row: Row, camera: GridCamera, lightmap: Record) -> None:
    """Darken a row by distance, and multiply it by the lightmap."""
    line = _line_on_map(camera, row.depth)
    left_x, left_y = to_samples(lightmap, line.x, line.y)
    weights = ramp() * (256 // LANES * 0x010101)
    for span in range(row.span_count):
        left, right = get_span(row, span)
        # Sample the lightmap only at the edges between strips.
        for x in range(left, right + LANES, LANES * LANES):
            steps = floats((ramp() * LANES + x) * SAMPLES_PER_CELL)
            xs, ys = steps * line.step_x + left_x, steps * line.step_y + left_y
            light = sample_lightmap(lightmap, xs, ys)
            store(row.scratch, x // LANES, multiply_colors(light, row.tint))
        # Interpolate the light across each strip.
        for x in range(left, right, LANES):
            strip = np.uintp(x // LANES)
            light = mix_colors(row.scratch[strip], row.scratch[strip + np.uintp(1)], weights)
            colors = load(row.pixels, x, right - x)
            store(row.pixels, x, apply_light(colors, light, True), right - x)
