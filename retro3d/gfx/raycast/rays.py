"""Ray casting: find the wall face that each screen column shows, with as few rays as possible."""

from typing import NamedTuple

import numpy as np

from retro3d.gfx.raycast.buffers import Buffers
from retro3d.gfx.raycast.camera import GridCamera, project_point, ray_direction
from retro3d.gfx.raycast.cells import (
    BLOCK,
    COORDINATE_BITS,
    EAST,
    EMPTY,
    NORTH,
    PANEL_ALONG_X,
    PROP,
    SOUTH,
    WEST,
    WIDE_OPEN,
    Cells,
    VisibleProps,
)
from retro3d.gfx.raycast.shading import JAMB, CastTables
from retro3d.kernels.jit import helper, signed
from retro3d.kernels.simd import LANES, store

# A hit is packed into one int, so that comparing two is cheap. From the lowest bit, it holds the
# cell's x and y, the face, and whether the ray passed through a door's cell.
_COORDINATE_MASK = 2**COORDINATE_BITS - 1
_FACE_SHIFT = 2 * COORDINATE_BITS
_PASSED_DOOR = 1 << (_FACE_SHIFT + 2)


class _Face(NamedTuple):
    """A _Face holds the fields of HITS for one column."""

    face: int
    texture: int
    plane: float
    edge: float


@helper
def cast_ray(
    grid: Cells, camera: GridCamera, column: int, props: VisibleProps, prop_count: int
) -> tuple[int, int]:
    """Return a column's packed hit, and the new count of visible props.

    This is DDA grid traversal (Amanatides and Woo, 1987): always step to the nearer grid line.
    A step moves along one axis only, so a ray can't slip between walls that touch at a corner.
    """
    ray_x, ray_y = ray_direction(camera, column)
    step_x, next_x, delta_x = _start_dda(camera.x, ray_x)
    step_y, next_y, delta_y = _start_dda(camera.y, ray_y)
    face_x = EAST if step_x > 0 else WEST
    face_y = SOUTH if step_y > 0 else NORTH
    x, y = int(camera.x), int(camera.y)
    face = -1  # the face that the ray entered this cell by; the first cell has none
    flags = 0
    while True:
        # Test what is in the cell.
        cell = np.uintp(y), np.uintp(x)  # unsigned, or Numba checks for negative indices
        shape = grid.shapes[cell]
        if shape == EMPTY:
            pass
        elif shape == BLOCK:
            if face >= 0:  # a camera inside a block sees out of it
                break
        elif shape == PROP:
            prop_count = _list_prop(props, prop_count, y * grid.shapes.shape[1] + x)
        else:
            if shape == PANEL_ALONG_X:
                face = face_y
                across, along, ray_across, ray_along = camera.y - y, camera.x - x, ray_y, ray_x
            else:
                face = face_x
                across, along, ray_across, ray_along = camera.x - x, camera.y - y, ray_x, ray_y
            if _hits_door(across, along, ray_across, ray_along, grid.slides[cell]):
                break
            flags = _PASSED_DOOR

        # Cross the nearer grid line into the next cell.
        if next_y <= next_x:
            y += step_y
            next_y += delta_y
            face = face_y
        else:
            x += step_x
            next_x += delta_x
            face = face_x
    return x | (y << COORDINATE_BITS) | (face << _FACE_SHIFT) | flags, prop_count


@helper
def unpack_hit(hit: int) -> tuple[int, int, int]:
    """Return the cell's x and y, and the face."""
    x, y = hit & _COORDINATE_MASK, (hit >> COORDINATE_BITS) & _COORDINATE_MASK
    return x, y, (hit >> _FACE_SHIFT) & 3


@helper
def _start_dda(position: float, direction: float) -> tuple[int, float, float]:
    """Return one axis's step, the depth of its first grid line, and the depth between its lines."""
    delta = 1.0 / (abs(direction) + 1e-300)  # a ray parallel to the lines never reaches one
    fraction = position - int(position)
    if direction < 0.0:
        return -1, fraction * delta, delta
    return 1, (1.0 - fraction) * delta, delta


@helper
def _hits_door(
    across: float, along: float, ray_across: float, ray_along: float, slide: int
) -> bool:
    """Return whether a ray hits the part of a door's panel that has not slid away.

    The ray starts at (across, along) from the cell's corner. The panel is at `across` = 0.5.
    """
    if ray_across == 0.0:
        return False
    depth = (0.5 - across) / ray_across
    return depth > 0.0 and slide / WIDE_OPEN <= along + depth * ray_along < 1.0


@helper
def _list_prop(props: VisibleProps, count: int, cell: int) -> int:
    """Append a cell to the list unless it is already there, and return the list's new length."""
    if props.is_listed[np.uintp(cell)]:
        return count
    props.is_listed[np.uintp(cell)] = 1
    props.cells[np.uintp(count)] = cell
    return count + 1


@helper
def find_faces(
    grid: Cells, camera: GridCamera, tables: CastTables, props: VisibleProps, buffers: Buffers
) -> int:
    """Fill in every column's hit, and return the count of visible props.

    If two rays hit the same face, the wedge between them is too narrow to hold a cell, so every
    ray in it hits that face too and needs no casting. Only a door's panel is small enough to hide.
    So a face takes two rays, one at each end, unless something stands in front of it.
    """
    hits = buffers.hits[0]
    columns = len(buffers.strips) * LANES
    state = buffers.states[0]
    first = prop_count = state.sees_ring = 0
    while first < columns:
        # Cast a ray through the first column that has no face yet.
        hit, prop_count = cast_ray(grid, camera, first, props, prop_count)
        face = _describe_face(hit, grid, camera, tables)
        if first == 0:
            state.first_hit = hit
        state.sees_ring |= _is_in_ring(hit, grid)

        # The face's last column is from `last` to `limit`. Try the limit, and then bisect.
        last = first
        column = limit = first if hit & _PASSED_DOOR else _last_column(face, camera, columns)
        while last < limit:
            other, prop_count = cast_ray(grid, camera, column, props, prop_count)
            last, limit = (column, limit) if other == hit else (last, column - 1)
            column = (last + limit + 1) >> 1

        # Store the face in all of its columns. The next face overwrites any that are too many.
        for x in range(first, last + 1, LANES):
            store(hits.face, x, face.face)
            store(hits.texture, x, face.texture)
            store(hits.plane, x, face.plane)
            store(hits.edge, x, face.edge)
        first = last + 1
    return prop_count


@helper
def _is_in_ring(hit: int, grid: Cells) -> bool:
    x, y, _ = unpack_hit(hit)
    rows, columns = grid.shapes.shape
    return not (0 < x < columns - 1 and 0 < y < rows - 1)


@helper
def _describe_face(hit: int, grid: Cells, camera: GridCamera, tables: CastTables) -> _Face:
    """Return the texture of the face that was hit, and its position relative to the camera."""
    x, y, face = unpack_hit(hit)
    texture = signed(tables.faces[grid.tiles[y, x], face])
    inset = 0.5  # from the cell's north or west side to the face; a door is in the middle
    if grid.shapes[y, x] == BLOCK:
        inset = 1.0 * (face in (NORTH, WEST))
        # A wall that is seen from a door's cell shows the door's frame, except in plain mode.
        in_front = y + (face == NORTH) - (face == SOUTH), x + (face == WEST) - (face == EAST)
        jamb = signed(tables.faces[grid.tiles[in_front], JAMB])
        if tables.light_falloff and jamb >= 0:
            texture = jamb
    dx, dy = x - camera.x, y - camera.y
    across, along = (dx, dy) if face >= WEST else (dy, dx)
    return _Face(face, texture, across + inset, along + grid.slides[y, x] * (1 / WIDE_OPEN))


@helper
def _last_column(face: _Face, camera: GridCamera, columns: int) -> int:
    """Return the column of a face's right end, or the last column if that end is off screen."""
    end = face.edge + (face.face in (NORTH, EAST))
    dx, dy = (face.plane, end) if face.face >= WEST else (end, face.plane)
    depth, column = project_point(camera, dx, dy)
    return int(column) if depth > 0.0 and 0.0 <= column < columns else columns - 1
