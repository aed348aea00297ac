"""Floor casting, which also draws the ceiling.

A screen row of the floor has one depth. So it has one brightness and one mipmap, and its texture
coordinates advance by a constant step. A row is painted in spans: the runs of strips that walls
don't completely cover.
"""

from typing import NamedTuple

import numpy as np

from retro3d import limits
from retro3d.gfx.color import WHITE, gray, shade_across
from retro3d.gfx.raycast.buffers import BAND_ROWS, Buffers
from retro3d.gfx.raycast.camera import GridCamera, ray_direction
from retro3d.gfx.raycast.lightmap import SAMPLES_PER_CELL, apply_light, sample_lightmap, to_samples
from retro3d.gfx.raycast.shading import COLORED, TILED, PaintTables, distance_light, mip_level
from retro3d.gfx.texture import HEIGHT, START, WIDTH
from retro3d.kernels.jit import helper, signed
from retro3d.kernels.records import Record, record_type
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
    look_up,
    multiply_colors,
    ramp,
    store,
    where,
)
from retro3d.kernels.stack import local_record

Tiles = Array2D[np.uint8]
_UNROLLED_PIXELS = 8 * LANES
_LEAD = 3 * LANES  # Texel indices are computed this many pixels ahead of their lookups.
_LIGHT_WIDTH = LANES // 2  # On the near floor, this many pixels share one light.
_SCRATCH = record_type(
    ("values", "u4", limits.FRAME_WIDTH + _LEAD + LANES),
    ("samples", "u4", limits.FRAME_WIDTH // LANES + 2 * LANES),
)


class Row(NamedTuple):
    """A Row is one screen row of floor, ceiling or sky."""

    pixels: Array1D[np.uint32]
    y: int
    depth: float
    tint: int
    span_count: int
    span_ends: Array1D[np.int32]  # the left and right end of each span


class _Line(NamedTuple):
    """A _Line is a row's path over the map: its first pixel's position and the step per pixel."""

    x: float
    y: float
    step_x: float
    step_y: float


class _Mipmap(NamedTuple):
    texels: Array1D[np.uint32]  # from its first one on
    width: int
    height: int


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
    return Row(pixels, y, depth, band.color[index], count // 2, ends)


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
    start = signed(levels[START, texture, level])
    width, height = signed(levels[WIDTH, texture, level]), signed(levels[HEIGHT, texture, level])
    line = _line_on_map(camera, row.depth)
    for span in range(row.span_count):
        left, right = get_span(row, span)
        while left < right:
            # Paint a run of pixels that show one texture.
            stop = right
            if is_tiled:
                tile, stop = _run_of_tile(tiles, line, left, right)
                start = signed(tables.floor_starts[level, tile])
            mipmap = _Mipmap(tables.texels[start:], width, height)
            # Each call is compiled for its case, with no test in its loop.
            if width & (width - 1) or height & (height - 1) or min(width, height) == 1:
                _texture_run(row.pixels, left, stop, line, mipmap, False)
            else:
                _texture_run(row.pixels, left, stop, line, mipmap, True)
            left = stop


@helper
def _texture_run(
    pixels: Array1D[np.uint32], left: int, right: int, line: _Line, mipmap: _Mipmap, shifts: bool
) -> None:
    """Texture a run, and up to seven pixels after it, which the next run or a wall will cover.

    The vector units work out indices some blocks ahead, while the integer units fetch texels.
    """
    # The texture coordinates are the position within a cell, in 0.32 fixed point.
    du, dv = _fixed_fraction(line.step_x), _fixed_fraction(line.step_y)
    u = (ramp() + left) * du + _fixed_fraction(line.x)
    v = (ramp() + left) * dv + _fixed_fraction(line.y)
    indices, x = local_record(_SCRATCH).values, left
    for ahead in range(0, _LEAD, LANES):
        store(indices, left + ahead, _texel_indices(u, v, mipmap, shifts))
        u, v = u + du * LANES, v + dv * LANES
    while x < min(right, len(pixels) - LANES + 1):
        store(indices, x + _LEAD, _texel_indices(u, v, mipmap, shifts))
        look_up(pixels, x, mipmap.texels, indices)
        x, u, v = x + LANES, u + du * LANES, v + dv * LANES
    if x < right:  # The row ends within this block.
        store(pixels, x, gather(mipmap.texels, load(indices, x)), right - x)


@helper
def _texel_indices(u: Lanes, v: Lanes, mipmap: _Mipmap, shifts: bool) -> Lanes:
    """Scale u and v to the mipmap's size. `shifts` is quicker, for sides of 2, 4, 8 and so on."""
    _, width, height = mipmap
    if shifts:
        return (u >> (32 - _log2(width))) * (height + 1) + (v >> (32 - _log2(height)))
    return (((u >> 16) * width) >> 16) * (height + 1) + (((v >> 16) * height) >> 16)


@helper
def _row_level(depth: float, camera: GridCamera, texture_width: int) -> int:
    """Return a row's mipmap level."""
    # A distant pixel covers much more floor ahead than sideways, so compromise between the two.
    footprint = depth * camera.plane_step * (0.7 + 0.3 * depth)
    return lane(mip_level(floats(footprint * texture_width)), 0)


@helper
def _log2(size: int) -> int:
    return (lane(float_bits(floats(size)), 0) >> 23) - 127  # the float's exponent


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
def _run_of_tile(tiles: Tiles, line: _Line, left: int, right: int) -> tuple[int, int]:
    """Return the tile that column `left` shows, and the first column that shows another."""
    first, column = -1, left
    while column < right:
        x, leaves_x = _cell_on_axis(line.x, line.step_x, column, tiles.shape[1])
        y, leaves_y = _cell_on_axis(line.y, line.step_y, column, tiles.shape[0])
        tile = signed(tiles[np.uintp(y), np.uintp(x)])
        if first not in (-1, tile):
            break
        first, column = tile, max(int(min(leaves_x, leaves_y, right - 1.0)), column) + 1
    return first, column


@helper
def _cell_on_axis(origin: float, step: float, column: int, cells: int) -> tuple[int, float]:
    """Return the cell that a column shows on one axis, and the column where the row leaves it."""
    cell = int(min(max(origin + column * step, 0.0), cells - 1.0))
    edge = cell + (step > 0.0)
    # The outermost cells stand for everything beyond them.
    return cell, (edge - origin) * (1 / step) if step and 0 < edge < cells else np.inf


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
    scratch = local_record(_SCRATCH)
    # Each sample is interpolated into eight lights. Where the lightmap is magnified enough, each
    # of those serves several pixels.
    is_near = row.depth * camera.plane_step * (SAMPLES_PER_CELL * LANES * _LIGHT_WIDTH) < 1.0
    spacing = LANES * _LIGHT_WIDTH if is_near else LANES
    for span in range(row.span_count):
        left, right = get_span(row, span)
        count = -(-(right - left) // spacing)
        for n in range(0, count + 1, LANES):
            # A shared light is sampled one pixel further on, near the middle of its pixels.
            steps = floats(((ramp() + n) * spacing + left + is_near) * SAMPLES_PER_CELL)
            xs, ys = steps * line.step_x + left_x, steps * line.step_y + left_y
            light = sample_lightmap(lightmap, xs, ys)
            store(scratch.samples, n, multiply_colors(light, row.tint))
        for n in range(count):
            first, after = scratch.samples[n], scratch.samples[n + 1]
            store(scratch.values, n * LANES, shade_across(first, after))
        if is_near:
            _apply_lights(row.pixels[left:right], scratch.values, True)
        else:
            _apply_lights(row.pixels[left:right], scratch.values, False)


@helper
def _apply_lights(pixels: Array1D[np.uint32], lights: Array1D[np.uint32], is_near: bool) -> None:
    for block in range(-(-len(pixels) // LANES)):
        x, light = block * LANES, load(lights, block * LANES)
        if is_near:
            light = where(ramp() < _LIGHT_WIDTH, lights[2 * block], lights[2 * block + 1])
        colors = load(pixels, x, len(pixels) - x)
        store(pixels, x, apply_light(colors, light, True), len(pixels) - x)
