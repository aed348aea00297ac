"""Walls: project each ray's hit to a range of rows, and fill those rows from a texture's column.

A wall's column has one depth, so linear interpolation of `v` down it is perspective-correct.
Everything here works on a strip of eight columns at once.
"""

from typing import NamedTuple

import numpy as np

from retro3d.gfx.color import gray
from retro3d.gfx.raycast.buffers import Buffers
from retro3d.gfx.raycast.camera import GridCamera, ray_direction
from retro3d.gfx.raycast.cells import WEST
from retro3d.gfx.raycast.lightmap import apply_light
from retro3d.gfx.raycast.shading import (
    MIRRORED,
    SIDE_LIGHT,
    CastTables,
    PaintTables,
    distance_light,
    mip_level,
    wall_anisotropy,
)
from retro3d.gfx.texture import HEIGHT, MIP_LEVELS, START, WIDTH
from retro3d.kernels.jit import helper, signed
from retro3d.kernels.records import Record
from retro3d.kernels.signatures import Array1D, Array2D
from retro3d.kernels.simd import (
    LANES,
    Lanes,
    ceiling,
    clamp,
    floats,
    gather,
    gather_pairs,
    greatest,
    ints,
    least,
    load,
    ramp,
    store,
    where,
    within,
)

Pixels = Array2D[np.uint32]
_ONE_TEXEL = 1 << 16  # in 16.16 fixed point
_MIN_DEPTH = 1e-3  # a wall that touches the camera is drawn this far away


class _Intersection(NamedTuple):
    """An _Intersection is where eight rays meet their walls."""

    is_x_face: Lanes  # whether the face is WEST or EAST
    depth: Lanes
    u: Lanes  # the fraction of the face that lies west or north of the hit
    facing: Lanes  # the ray's component along the face's normal, which is small at grazing angles


@helper
def project_walls(camera: GridCamera, tables: CastTables, buffers: Buffers) -> None:
    """Fill in the strips from the columns' hits."""
    state, hits = buffers.states[0], buffers.hits[0]
    state.all_top = state.cover_bottom = state.any_bottom = 0
    state.all_bottom = state.cover_top = state.any_top = len(buffers.pixels)
    for index in range(len(buffers.strips)):
        strip = buffers.strips[index]
        x = index * LANES
        # Find each wall's depth. Its height on screen is inversely proportional to that.
        hit = _intersect(camera, hits, x)
        store(strip.depth, 0, hit.depth)
        wall_height = camera.focal_length / hit.depth
        _find_rows(strip, camera, wall_height)
        _record_coverage(buffers, index, strip)
        # Map the texture: `u` picks its column, and `v` steps down that column.
        texture_height = _map_u(strip, hit, load(hits.texture, x), wall_height, tables)
        _map_v(strip, camera, hit.depth, texture_height)
        # Shade by distance and by the direction of the face.
        if tables.light_falloff:
            light = distance_light(hit.depth, tables.light_falloff)
            store(strip.light, 0, gray(light * where(hit.is_x_face, SIDE_LIGHT, 1.0)))


@helper
def _intersect(camera: GridCamera, hits: Record, x: int) -> _Intersection:
    """Intersect the rays of eight columns, from x on, with the planes of their faces."""
    ray_x, ray_y = ray_direction(camera, floats(ramp() + x))
    is_x_face = load(hits.face, x) >= WEST
    ray_across, ray_along = where(is_x_face, ray_x, ray_y), where(is_x_face, ray_y, ray_x)
    # `plane` and `edge` are measured from the camera.
    depth = clamp(load(hits.plane, x) / ray_across, 0.0, 1e5)
    u = depth * ray_along - load(hits.edge, x)
    return _Intersection(is_x_face, clamp(depth, _MIN_DEPTH, 1e5), u, ray_across)


@helper
def _find_rows(strip: Record, camera: GridCamera, wall_height: Lanes) -> None:
    """Store each wall's top and bottom. A row shows the wall if the row's center lies on it."""
    top = ceiling(clamp(camera.horizon - 0.5 - wall_height * (1.0 - camera.height), -1e6, 1e6))
    bottom = ceiling(clamp(camera.horizon - 0.5 + wall_height * camera.height, -1e6, 1e6))
    store(strip.top, 0, top)
    store(strip.bottom, 0, bottom)
    strip.any_top, strip.any_bottom = least(top), greatest(bottom)
    strip.all_top, strip.all_bottom = greatest(top), least(bottom)


@helper
def _record_coverage(buffers: Buffers, index: int, strip: Record) -> None:
    """Record the rows in which a strip is all wall, so that no floor is painted under them."""
    state = buffers.states[0]
    top, bottom = strip.all_top, strip.all_bottom
    buffers.covered[0, index], buffers.covered[1, index] = top, bottom
    state.all_top, state.all_bottom = max(state.all_top, top), min(state.all_bottom, bottom)
    state.cover_top, state.cover_bottom = min(state.cover_top, top), max(state.cover_bottom, bottom)
    state.any_top = min(state.any_top, strip.any_top)
    state.any_bottom = max(state.any_bottom, strip.any_bottom)


@helper
def _map_u(
    strip: Record, hit: _Intersection, texture: Lanes, wall_height: Lanes, tables: CastTables
) -> Lanes:
    """Choose a mipmap and a texel column for each screen column. Return the mipmaps' heights."""
    levels = tables.levels
    u = where(texture >= MIRRORED, 1.0 - hit.u, hit.u)
    mipmap = (texture & (MIRRORED - 1)) * MIP_LEVELS  # an index into the flattened `levels`
    if tables.light_falloff:
        anisotropy = wall_anisotropy(hit.facing)
        mipmap += mip_level(floats(gather(levels[HEIGHT], mipmap)) * anisotropy / wall_height)
    width, height = floats(gather(levels[WIDTH], mipmap)), gather(levels[HEIGHT], mipmap)
    texel_column = ints(clamp(u * width, 0.0, width - 1.0))
    # The atlas is column-major, with one texel of padding after each column.
    store(strip.first_texel, 0, gather(levels[START], mipmap) + texel_column * (height + 1))
    store(strip.max_v, 0, (height - 1) * _ONE_TEXEL)
    return floats(height)


@helper
def _map_v(strip: Record, camera: GridCamera, depth: Lanes, texture_height: Lanes) -> None:
    """Store each column's `v` at row 0, and its step from one row to the next."""
    step = clamp(texture_height * depth * (_ONE_TEXEL / camera.focal_length), 0.0, 2.0**30)
    fixed_step = ints(step + 0.5)
    # The step's rounding error grows with each row, so make `v` exact at the horizon, which every
    # wall crosses. Going back from there to row 0 may overflow, but stepping forward undoes that.
    row = int(camera.horizon)
    v = texture_height * ((1.0 - camera.height) * _ONE_TEXEL) + step * (row + 0.5 - camera.horizon)
    store(strip.v, 0, ints(v) - fixed_step * row)
    store(strip.v_step, 0, fixed_step)
    strip.run_length = int(_ONE_TEXEL / (greatest(fixed_step) + 1.0)) + 1


class _Wall(NamedTuple):
    """A _Wall is a STRIP held in registers, or the compiler would reload it after every store."""

    texels: Array1D[np.uint32]
    first_texel: Lanes
    v: Lanes
    v_step: Lanes
    max_v: Lanes
    run_length: int
    top: Lanes
    height: Lanes
    all_top: int
    all_bottom: int
    columns: int  # from the strip's first column to the frame's right edge
    light: Lanes
    is_shaded: bool
    has_lightmap: bool


@helper
def paint_wall(
    pixels: Pixels, x: int, first_row: int, stop_row: int, strip: Record, tables: PaintTables
) -> None:
    """Paint some rows of the strip that starts at column x."""
    top = load(strip.top, 0)
    columns = pixels.shape[1] - x
    wall = _Wall(
        texels=tables.texels,
        first_texel=load(strip.first_texel, 0),
        v=load(strip.v, 0),
        v_step=load(strip.v_step, 0),
        max_v=load(strip.max_v, 0),
        run_length=signed(strip.run_length),
        top=top,
        height=load(strip.bottom, 0) - top,
        all_top=signed(strip.all_top),
        # A strip that overhangs the frame's edge needs the masked store in every row.
        all_bottom=signed(strip.all_bottom if columns >= LANES else strip.all_top),
        columns=columns,
        light=load(strip.light, 0),
        is_shaded=tables.light_falloff > 0,
        has_lightmap=tables.lightmaps[0].columns > 0,
    )
    if wall.run_length == 1:
        _paint_minified(pixels, x, first_row, stop_row, wall)
    else:
        _paint_magnified(pixels, x, first_row, stop_row, wall)


@helper
def _paint_minified(pixels: Pixels, x: int, y: int, stop_row: int, wall: _Wall) -> None:
    """Paint a far wall, on which every row needs new texels."""
    width = pixels.shape[1]
    v = wall.v + wall.v_step * y
    offset = y * width + x
    while y < stop_row:
        if wall.all_top <= y < wall.all_bottom:  # all eight columns are wall, so skip the mask
            end = min(wall.all_bottom, stop_row)
            while y < end:
                store(pixels, offset, _sample(v, wall))
                y, v, offset = y + 1, v + wall.v_step, offset + width
        else:
            _store_masked(pixels, offset, y, _sample(v, wall), wall)
            y, v, offset = y + 1, v + wall.v_step, offset + width


@helper
def _paint_magnified(pixels: Pixels, x: int, y: int, stop_row: int, wall: _Wall) -> None:
    """Paint a near wall, on which two texels of each column serve a whole run of rows."""
    width = pixels.shape[1]
    v = wall.v + wall.v_step * y
    offset = y * width + x
    while y < stop_row:
        # Fetch and shade the texel at `v` and the one below it.
        clamped = clamp(v, 0, wall.max_v)
        upper, lower = gather_pairs(wall.texels, wall.first_texel + (clamped >> 16))
        upper, lower = _shade(upper, wall), _shade(lower, wall)
        boundary = clamped | (_ONE_TEXEL - 1)  # the last `v` that is still in the upper texel
        # Each row of the run picks one of the two. Only runs at a wall's ends need the mask.
        end = min(y + wall.run_length, stop_row)
        if (wall.all_top <= y) & (end <= wall.all_bottom):
            store(pixels, offset, upper)
            y, v, offset = y + 1, v + wall.v_step, offset + width
            while y < end:
                store(pixels, offset, where(v > boundary, lower, upper))
                y, v, offset = y + 1, v + wall.v_step, offset + width
        while y < end:
            _store_masked(pixels, offset, y, where(v > boundary, lower, upper), wall)
            y, v, offset = y + 1, v + wall.v_step, offset + width


@helper
def _sample(v: Lanes, wall: _Wall) -> Lanes:
    return _shade(gather(wall.texels, wall.first_texel + (clamp(v, 0, wall.max_v) >> 16)), wall)


@helper
def _shade(colors: Lanes, wall: _Wall) -> Lanes:
    return apply_light(colors, wall.light, wall.has_lightmap) if wall.is_shaded else colors


@helper
def _store_masked(pixels: Pixels, offset: int, y: int, colors: Lanes, wall: _Wall) -> None:
    """Store colors only in the columns whose wall covers row y."""
    is_wall = within(y - wall.top, wall.height)
    store(pixels, offset, where(is_wall, colors, load(pixels, offset, wall.columns)), wall.columns)
