"""Which face of which cell each column of the picture shows, found with as few rays as will do."""

from typing import NamedTuple

from retro3d.gfx.raycast.buffers import Canvas
from retro3d.gfx.raycast.eye import Eye
from retro3d.gfx.raycast.grid import BLOCK, EAST, NORTH, SOUTH, WEST, WIDE_OPEN, Grid
from retro3d.gfx.raycast.rays import PAST_A_DOOR, Sightings, cast_ray, parts_of
from retro3d.gfx.raycast.tables import JAMB, CastTables
from retro3d.kernels.jit import helper, signed
from retro3d.kernels.simd import LANES, store


class _Face(NamedTuple):
    """The fields of HITS, for one."""

    face: int
    texture: int
    plane: float
    edge: float


@helper
def _face_of(hit: int, grid: Grid, eye: Eye, tables: CastTables) -> _Face:
    x, y, face = parts_of(hit)
    texture, inset = signed(tables.faces[grid.tiles[y, x], face]), 0.5  # as for a door's panel
    if grid.shapes[y, x] == BLOCK:
        inset = 1.0 * (face in (NORTH, WEST))  # it shows its cell's far edge
        front = y + (face == NORTH) - (face == SOUTH), x + (face == WEST) - (face == EAST)
        jamb = signed(tables.faces[grid.tiles[front], JAMB])
        if tables.gloom and jamb >= 0:  # it is seen from a door's cell
            texture = jamb
    across, along = (x - eye.x, y - eye.y) if face >= WEST else (y - eye.y, x - eye.x)
    return _Face(face, texture, across + inset, along + grid.slides[y, x] * (1 / WIDE_OPEN))


@helper
def _last_column_of(face: _Face, eye: Eye, columns: int) -> int:
    """Where its right end is, or else the picture's."""
    end = face.edge + (face.face in (NORTH, EAST))
    dx, dy = (face.plane, end) if face.face >= WEST else (end, face.plane)
    depth, sideways = dx * eye.ahead_x + dy * eye.ahead_y, dy * eye.ahead_x - dx * eye.ahead_y
    column = (sideways / depth - eye.leftmost) / eye.spread
    return int(column) if depth > 0.0 and 0.0 <= column < columns else columns - 1


@helper
def find_faces(
    grid: Grid, eye: Eye, tables: CastTables, sightings: Sightings, canvas: Canvas
) -> int:
    """Fill in the canvas's hits, and return how many props the rays listed.

    If two rays hit the same face, the wedge between them is too narrow to hold a cell, so every
    ray in it hits that face too and needs no casting. Only a door's panel is small enough to hide.
    So a face takes two rays, one at each end, unless something stands in front of it.
    """
    hits, columns, listed, first = canvas.hits[0], len(canvas.strips) * LANES, 0, 0
    while first < columns:
        hit, listed = cast_ray(grid, eye, first, sightings, listed)
        face, last = _face_of(hit, grid, eye, tables), first
        # The last column to show it is from `last` to `most`. Try the end, and then halve.
        column = most = first if hit & PAST_A_DOOR else _last_column_of(face, eye, columns)
        while last < most:
            other, listed = cast_ray(grid, eye, column, sightings, listed)
            last, most = (column, most) if other == hit else (last, column - 1)
            column = (last + most + 1) >> 1
        if first == 0:
            canvas.shots[0].first_hit = hit
        for at in range(first, last + 1, LANES):  # the next face overwrites any too many
            store(hits.face, at, face.face)
            store(hits.texture, at, face.texture)
            store(hits.plane, at, face.plane)
            store(hits.edge, at, face.edge)
        first = last + 1
    return listed
