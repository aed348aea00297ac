"""The two kernels that make a frame: `cast` finds what is visible, and `paint` fills the pixels."""

import numpy as np

from retro3d.gfx.raycast.billboards import paint_billboard, project_billboards
from retro3d.gfx.raycast.buffers import BAND_ROWS, SLICE_ROWS, Buffers
from retro3d.gfx.raycast.camera import Viewpoint, fit_camera, is_valid, load_camera
from retro3d.gfx.raycast.cells import Cells, VisibleProps
from retro3d.gfx.raycast.floors import (
    fill_row,
    light_row,
    prepare_band,
    prepare_row,
    shade_row,
    texture_row,
)
from retro3d.gfx.raycast.rays import find_faces
from retro3d.gfx.raycast.shading import COLORED, SKY, CastTables, PaintTables
from retro3d.gfx.raycast.sky import paint_sky
from retro3d.gfx.raycast.walls import paint_wall, project_walls
from retro3d.kernels.jit import helper, kernel
from retro3d.kernels.records import Record
from retro3d.kernels.signatures import Array2D
from retro3d.kernels.simd import LANES
from retro3d.kernels.threads import parallel_job

BAD_VIEWPOINT = -1


@kernel
def cast(
    grid: Cells,
    tables: CastTables,
    props: VisibleProps,
    buffers: Buffers,
    viewpoint_fields: tuple[float, float, float, float, float, float, float],
    sprite_count: int,
) -> int:
    """Fill in the strips and billboards. Return the count of billboards, or BAD_VIEWPOINT."""
    # Set up the camera, and store it for the later passes.
    viewpoint = Viewpoint(*viewpoint_fields)
    if not is_valid(viewpoint, *grid.shapes.shape):
        return BAD_VIEWPOINT
    rows, columns = buffers.pixels.shape
    camera = fit_camera(viewpoint, columns, rows, buffers.pixel_aspect)
    state = buffers.states[0]
    for field, value in enumerate(camera):
        state.camera[field] = value

    # Cast the rays, project the walls that they hit, and then the sprites in front of those.
    prop_count = find_faces(grid, camera, tables, props, buffers)
    project_walls(camera, tables, buffers)
    sprites = buffers.sprites[:sprite_count]
    state.billboard_count = project_billboards(
        grid.tiles, camera, tables, props, prop_count, sprites, buffers.billboards, buffers.strips
    )
    return state.billboard_count


@parallel_job
def paint(
    buffers: Buffers,
    tables: PaintTables,
    floor_tiles: Array2D[np.uint8],
    first_slice: int,
    stop_slice: int,
) -> None:
    """Paint one thread's rows from back to front, which is the painter's algorithm.

    The classic raycaster writes one column at a time, so that every pixel lands in another cache
    line. This one goes across a band of rows, eight columns at a time.
    """
    pixels, strips, state = buffers.pixels, buffers.strips, buffers.states[0]
    start, stop = first_slice * SLICE_ROWS, min(stop_slice * SLICE_ROWS, len(pixels))
    band = buffers.bands[first_slice]
    for top in range(start, stop, BAND_ROWS):
        bottom = min(top + BAND_ROWS, stop)
        # Paint the floor and the ceiling, in the rows that walls don't completely cover.
        prepare_band(band, top, load_camera(state), tables)
        for y in range(top, bottom):
            if not state.all_top <= y < state.all_bottom:
                _paint_background(buffers, y, band, tables, floor_tiles)
        # Paint the walls over them.
        has_walls = state.any_top < bottom and top < state.any_bottom
        for index in range(len(strips) if has_walls else 0):
            strip = strips[index]
            first_row, stop_row = max(top, strip.any_top), min(bottom, strip.any_bottom)
            if first_row < stop_row:
                paint_wall(pixels, index * LANES, first_row, stop_row, strip, tables)

    # Paint the billboards from far to near.
    for index in range(state.billboard_count - 1, -1, -1):
        board = buffers.billboards[buffers.nearest_first[index]]
        first_row, stop_row = max(start, board.first_row), min(stop, board.stop_row)
        if first_row < stop_row:
            paint_billboard(pixels, first_row, stop_row, board, tables, strips)


@helper
def _paint_background(
    buffers: Buffers, y: int, band: Record, tables: PaintTables, floor_tiles: Array2D[np.uint8]
) -> None:
    """Paint one row of floor, ceiling or sky."""
    state, lightmap = buffers.states[0], tables.lightmaps[0]
    camera = load_camera(state)
    kind = tables.floor_kind if y + 0.5 >= camera.horizon else tables.ceiling_kind
    if kind == COLORED:
        fill_row(buffers.pixels[y], band.color[y - band.top])
        return
    row = prepare_row(buffers, y, band)
    if kind == SKY:
        paint_sky(row, buffers.strips, (camera.horizon - y - 0.5) * state.sky_step, tables)
    else:
        texture_row(row, camera, tables, floor_tiles)
        if lightmap.columns:
            light_row(row, camera, lightmap)
        elif tables.light_falloff:
            shade_row(row)
