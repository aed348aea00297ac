"""The land's triangles. Each clipmap level is a ring: a square with a hole for the finer level.

`cull_tiles` lists the tiles that may be visible, and `triangulate_tiles` writes their triangles.
A tile is as wide as the SIMD lanes, so each row of its cells is handled at once.
"""

from typing import NamedTuple

import numpy as np

from retro3d.geometry.vector import Vector
from retro3d.gfx.terrain.gbuffer import STEEPNESS_SHIFT, light_level, pack_water, steepness_of
from retro3d.gfx.terrain.grid import (
    HIGH,
    LOW,
    TILE,
    Focus,
    Grids,
    morphed_point,
    origin_from_focus,
    origin_in_coarser,
)
from retro3d.kernels.binding import Unchecked
from retro3d.kernels.jit import helper, kernel, signed
from retro3d.kernels.signatures import Array1D, Array2D
from retro3d.kernels.simd import (
    LANES,
    Lanes,
    ints,
    load,
    maximum,
    minimum,
    ramp,
    square_root,
    store,
    where,
    within,
)
from retro3d.kernels.threads import parallel_job, unchecked

_STRIDE = TILE + 1  # vertices in a row of a tile
VERTICES_PER_TILE = -(-(_STRIDE**2) // LANES) * LANES  # rounded up; the last vertex is repeated
FACES_PER_TILE = 2 * TILE * TILE
_SHORE_HEIGHT = 8.0  # meters; ground that is no higher above its water may be a beach
_ROWS, _COLUMNS = divmod(np.arange(VERTICES_PER_TILE, dtype="i4").clip(0, _STRIDE**2 - 1), _STRIDE)


class Frustum(NamedTuple):
    sides: tuple[Vector, Vector, Vector, Vector]  # the inward normals of planes through the camera
    camera_y: float
    distance: float  # fog hides everything farther


class Tile(NamedTuple):
    level: int
    column: int  # the tile's first cell in its level
    row: int


class Triangles(NamedTuple):
    vertices: Array2D[np.float32]  # (3, vertices): x, y and z
    faces: Array2D[np.uint32]  # (3, faces): vertex indices
    colors: Array1D[np.uint32]  # each face's G-buffer word


class Rings(NamedTuple):
    grids: Grids
    focus: Focus
    sun: Vector
    tiles: Array2D[np.int64]  # each row is a Tile
    sunlight: Array1D[np.float32]  # scratch space for each vertex's sunlight


@helper
def is_in_frustum(frustum: Frustum, center: Vector, half_size: Vector) -> bool:
    """Return whether part of an axis-aligned box may be visible. x and z are camera-relative."""
    y = center.y - frustum.camera_y
    for a, b, c in frustum.sides:
        # The box is outside a plane if its center is farther out than it extends along the normal.
        extent = abs(a) * half_size.x + abs(b) * half_size.y + abs(c) * half_size.z
        if a * center.x + b * y + c * center.z < -extent:
            return False
    nearest_x = max(abs(center.x) - half_size.x, 0.0)
    nearest_z = max(abs(center.z) - half_size.z, 0.0)
    return nearest_x * nearest_x + nearest_z * nearest_z < frustum.distance * frustum.distance


@helper
def _hole_origin(rings: Rings, level: int) -> tuple[int, int]:
    """Return the first cell that the finer level covers. The hole is half as wide as the level."""
    if level == rings.focus.finest:
        return rings.grids.side, rings.grids.side  # outside the level, which has no hole
    return origin_in_coarser(rings.grids, level - 1)


@Unchecked
@kernel
def cull_tiles(rings: Rings, frustum: Frustum, min_height: float) -> int:
    """List in `rings.tiles` those that pass frustum culling, and return their count.

    Sea bed that is all below `min_height` is left out.
    """
    grids, focus = rings.grids, rings.focus
    last_in_hole = grids.side // 2 - TILE
    count = 0
    for level in range(focus.finest, focus.stop):
        first_column, first_row = origin_from_focus(grids, focus, level)
        left, top = _hole_origin(rings, level)
        half = grids.cell * ((TILE // 2) << level)  # half a tile, in meters
        for row in range(0, grids.side, TILE):
            for column in range(0, grids.side, TILE):
                bounds = grids.bounds[level, row // TILE, column // TILE]
                low, high = np.float64(bounds[LOW]), np.float64(bounds[HIGH])
                is_in_hole = 0 <= column - left <= last_in_hole and 0 <= row - top <= last_in_hole
                is_at_sea = grids.water_levels[level, row, column] == np.float32(grids.sea_level)
                if is_in_hole or (is_at_sea and high < min_height):
                    continue
                x = (first_column + (column << level)) * grids.cell - focus.x + half
                z = (first_row + (row << level)) * grids.cell - focus.z + half
                center = Vector(x, (low + high) / 2, z)
                if is_in_frustum(frustum, center, Vector(half, (high - low) / 2, half)):
                    tile = rings.tiles[count]
                    tile[0], tile[1], tile[2] = level, column, row
                    count += 1
    return count


@unchecked
@parallel_job
def triangulate_tiles(rings: Rings, out: Triangles, start: int, stop: int) -> None:
    """Write the listed tiles' triangles. Every tile has as many, so threads never overlap."""
    for n in range(start, stop):
        tile = Tile(signed(rings.tiles[n, 0]), signed(rings.tiles[n, 1]), signed(rings.tiles[n, 2]))
        _write_vertices(rings, tile, out, n * VERTICES_PER_TILE)
        _write_faces(rings, tile, out, n * VERTICES_PER_TILE, n * FACES_PER_TILE)


@helper
def _write_vertices(rings: Rings, tile: Tile, out: Triangles, first_vertex: int) -> None:
    for n in range(0, VERTICES_PER_TILE, LANES):
        column, row = load(_COLUMNS, n) + tile.column, load(_ROWS, n) + tile.row
        point = morphed_point(rings.grids, rings.focus, tile.level, column, row)
        store(out.vertices[0], first_vertex + n, point.x)
        store(out.vertices[1], first_vertex + n, point.y)
        store(out.vertices[2], first_vertex + n, point.z)
        store(rings.sunlight, first_vertex + n, point.sunlight)


@helper
def _write_faces(rings: Rings, tile: Tile, out: Triangles, first_vertex: int, face: int) -> None:
    """Cut each cell into two triangles, which are wound counter-clockwise as seen from above.

    Both have the diagonal from a, the cell's first corner, to c. Corner b is one step from a:
    along x in half 0, and along z in half 1.
    """
    side = rings.grids.side
    cell = rings.grids.cell * (1 << tile.level)
    left, top = _hole_origin(rings, tile.level)
    for row in range(TILE):
        # A tile may overlap the hole. Its triangles there collapse to a point, and draw nothing.
        is_in_hole = within(ramp() + (tile.column - left), side // 2)
        is_in_hole &= within(ints(tile.row + row - top), side // 2)
        a = _stitched_index(side, tile, ramp(), row) + first_vertex
        c = where(is_in_hole, a, _stitched_index(side, tile, ramp() + 1, row + 1) + first_vertex)
        water = _water_bits(rings.grids, tile, row, out.vertices[1], first_vertex)
        for half in range(2):
            b = _stitched_index(side, tile, ramp() + (1 - half), row + half) + first_vertex
            store(out.faces[0], face, a)
            store(out.faces[1 + half], face, c)
            store(out.faces[2 - half], face, where(is_in_hole, a, b))
            row_start = first_vertex + row * _STRIDE
            words = _gbuffer_words(rings, cell, out.vertices[1], row_start, half)
            store(out.colors, face, words | water)
            face += LANES


@helper
def _stitched_index(side: int, tile: Tile, column: Lanes, row: int) -> Lanes:
    """Return the indices of a tile's vertices. On a level's border, odd ones snap to even ones.

    An odd vertex there is a T-junction: it lies halfway along an edge of the coarser level, and
    rounding would open pinholes beside it.
    """
    is_east_or_west = (column == -tile.column) | (column == side - tile.column)
    if row == -tile.row or row == side - tile.row:  # the north or south border
        column = column & ~1
    return where(is_east_or_west, (row & ~1) * _STRIDE, row * _STRIDE) + column


@helper
def _water_bits(
    grids: Grids, tile: Tile, row: int, y: Array1D[np.float32], first_vertex: int
) -> Lanes:
    """Return the water's part of the G-buffer word for each cell of a row. It is 0 if it is dry."""
    levels, stride = grids.water_levels[tile.level], grids.side + 1
    point = (tile.row + row) * stride + tile.column
    level = maximum(load(levels, point), load(levels, point + 1))
    level = maximum(level, maximum(load(levels, point + stride), load(levels, point + stride + 1)))
    a = first_vertex + row * _STRIDE
    lowest = minimum(load(y, a), load(y, a + 1))
    lowest = minimum(lowest, minimum(load(y, a + _STRIDE), load(y, a + _STRIDE + 1)))
    return where(lowest < level + _SHORE_HEIGHT, pack_water(level - grids.sea_level), 0)


@helper
def _gbuffer_words(rings: Rings, cell: float, y: Array1D[np.float32], a: int, half: int) -> Lanes:
    """Flat-shade one triangle of each of the eight cells in the row that starts at vertex `a`."""
    b = a + (_STRIDE if half else 1)
    c = a + _STRIDE + 1
    # A triangle that falls by these amounts across its cell has the normal (fall_x, cell, fall_z).
    fall_ab, fall_bc = load(y, a) - load(y, b), load(y, b) - load(y, c)
    fall_x, fall_z = (fall_bc, fall_ab) if half else (fall_ab, fall_bc)
    inv_length = 1.0 / square_root(fall_x * fall_x + fall_z * fall_z + cell * cell)
    normal = Vector(fall_x * inv_length, inv_length * cell, fall_z * inv_length)
    sunlight = load(rings.sunlight, a) + load(rings.sunlight, b) + load(rings.sunlight, c)
    light = light_level(normal, rings.sun, sunlight * (1 / 3))
    return (steepness_of(normal.y) << STEEPNESS_SHIFT) | light
