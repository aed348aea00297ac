"""The two kernels that make a frame: one finds what is in view, and the other paints it."""

import numpy as np

from retro3d.gfx.raycast.billboards import paint_billboard, project_billboards
from retro3d.gfx.raycast.buffers import BAND_ROWS, SLICE_ROWS, Canvas
from retro3d.gfx.raycast.eye import Viewpoint, aim, eye_of, is_sound
from retro3d.gfx.raycast.faces import find_faces
from retro3d.gfx.raycast.flats import (
    light_band,
    light_row,
    paint_colored,
    paint_textured,
    shade_row,
)
from retro3d.gfx.raycast.grid import Grid
from retro3d.gfx.raycast.rays import Sightings
from retro3d.gfx.raycast.sky import paint_sky
from retro3d.gfx.raycast.spans import row_of
from retro3d.gfx.raycast.strips import paint_wall
from retro3d.gfx.raycast.tables import COLORED, SKY, CastTables, PaintTables
from retro3d.gfx.raycast.walls import project_walls
from retro3d.kernels.jit import helper, kernel
from retro3d.kernels.records import Record
from retro3d.kernels.signatures import Array2D
from retro3d.kernels.simd import LANES
from retro3d.kernels.threads import parallel_job

BAD_VIEWPOINT = -1


@kernel
def cast(
    grid: Grid,
    tables: CastTables,
    sightings: Sightings,
    canvas: Canvas,
    view: tuple[float, float, float, float, float, float, float],
    sprites: int,
) -> int:
    """`view` is the fields of a Viewpoint. Returns how many billboards show, or BAD_VIEWPOINT."""
    viewpoint, shot = Viewpoint(*view), canvas.shots[0]
    if not is_sound(viewpoint, *grid.shapes.shape):
        return BAD_VIEWPOINT
    rows, columns = canvas.pixels.shape
    eye = aim(viewpoint, columns, rows, canvas.pixel_aspect)
    for field, value in enumerate(eye):
        shot.eye[field] = value
    props = find_faces(grid, eye, tables, sightings, canvas)
    project_walls(eye, tables, canvas)
    shot.billboards = project_billboards(
        grid.tiles,
        eye,
        tables,
        sightings,
        props,
        canvas.sprites[:sprites],
        canvas.billboards,
        canvas.strips,
    )
    return shot.billboards


@helper
def _paint_flat(
    canvas: Canvas, y: int, band: Record, tables: PaintTables, floor_tiles: Array2D[np.uint8]
) -> None:
    """One row of floor, ceiling or sky, before the walls go over it."""
    shot, lightmap = canvas.shots[0], tables.lightmaps[0]
    eye = eye_of(shot)
    kind = tables.floor_kind if y + 0.5 >= eye.horizon else tables.ceiling_kind
    if kind == COLORED:
        paint_colored(canvas.pixels[y], band.color[y - band.top])
        return
    row = row_of(canvas, y, band)
    if kind == SKY:
        paint_sky(row, canvas.strips, (eye.horizon - y - 0.5) * shot.sky_step, tables)
    else:
        paint_textured(row, eye, tables, floor_tiles)
        if lightmap.columns:
            light_row(row, eye, lightmap)
        elif tables.gloom:
            shade_row(row)


@parallel_job
def paint(
    canvas: Canvas,
    tables: PaintTables,
    floor_tiles: Array2D[np.uint8],
    first_slice: int,
    stop_slice: int,
) -> None:
    """From back to front: floor and ceiling, walls, and billboards.

    The classic raycaster writes one column at a time, so that every pixel lands in another cache
    line. This one goes across a band of rows, eight columns at a time.
    """
    pixels, strips, shot = canvas.pixels, canvas.strips, canvas.shots[0]
    start, stop = first_slice * SLICE_ROWS, min(stop_slice * SLICE_ROWS, len(pixels))
    band = canvas.bands[first_slice]
    for top in range(start, stop, BAND_ROWS):
        bottom = min(top + BAND_ROWS, stop)
        light_band(band, top, eye_of(shot), tables)
        for y in range(top, bottom):
            if not shot.walls_top <= y < shot.walls_bottom:
                _paint_flat(canvas, y, band, tables, floor_tiles)
        has_walls = shot.some_top < bottom and top < shot.some_bottom
        for column in range(len(strips) if has_walls else 0):
            strip = strips[column]
            first_row, stop_row = max(top, strip.some_top), min(bottom, strip.some_bottom)
            if first_row < stop_row:
                paint_wall(pixels, column * LANES, first_row, stop_row, strip, tables)

    for number in range(shot.billboards - 1, -1, -1):
        board = canvas.billboards[canvas.nearest_first[number]]
        first_row, stop_row = max(start, board.first_row), min(stop, board.stop_row)
        if first_row < stop_row:
            paint_billboard(pixels, first_row, stop_row, board, tables, strips)
