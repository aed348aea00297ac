"""The land's triangles: each level's square, less the hole that the level inside it fills."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from retro3d.geometry.vector import Vector
from retro3d.gfx.terrain.facets import (
    STEEPNESS_SHIFT,
    Frustum,
    is_in_view,
    light_on,
    steepness_of,
)
from retro3d.gfx.terrain.grid import (
    HIGH,
    LOW,
    TILE,
    Focus,
    Grids,
    first_point,
    place_in_outer,
    point_at,
)
from retro3d.kernels.jit import helper, kernel, signed
from retro3d.kernels.signatures import Array1D, Array2D
from retro3d.kernels.simd import LANES, Lanes, ints, load, ramp, square_root, store, where, within
from retro3d.kernels.threads import parallel_job

_ROW = TILE + 1  # a tile's points
VERTICES_PER_TILE, FACES_PER_TILE = -(-_ROW * _ROW // LANES) * LANES, 2 * TILE * TILE
_ROWS, _COLUMNS = np.divmod(np.arange(VERTICES_PER_TILE, dtype=np.int32).clip(0, _ROW**2 - 1), _ROW)


class LandTile(NamedTuple):
    level: int
    column: int  # of its first cell
    row: int


class Triangles(NamedTuple):
    vertices: Array2D[np.float32]
    faces: Array2D[np.uint32]
    colors: Array1D[np.uint32]


class Rings(NamedTuple):
    grids: Grids
    focus: Focus
    sun: Vector
    tiles: Array2D[np.int64]  # a LandTile in each row
    sunlight: Array1D[np.float32]  # room for that of each vertex


@helper
def _hole(rings: Rings, level: int) -> tuple[int, int]:
    """The first cell that the level inside covers. The hole is half as wide as the square."""
    if level == rings.focus.finest:
        return rings.grids.side, rings.grids.side
    return place_in_outer(rings.grids, level - 1)


@kernel
def choose_tiles(rings: Rings, frustum: Frustum, lowest: float) -> int:
    """List the tiles that may show, and return how many. None shows below `lowest`."""
    grids, focus, count = rings.grids, rings.focus, 0
    for level in range(focus.finest, focus.stop):
        first_column, first_row = first_point(grids, focus, level)
        (left, top), last = _hole(rings, level), grids.side // 2 - TILE
        half = grids.cell * (TILE // 2 << level)
        for row in range(0, grids.side, TILE):
            for column in range(0, grids.side, TILE):
                bounds = grids.bounds[level, row // TILE, column // TILE]
                low, high = np.float64(bounds[LOW]), np.float64(bounds[HIGH])
                if high < lowest or (0 <= column - left <= last and 0 <= row - top <= last):
                    continue
                x = (first_column + (column << level)) * grids.cell - focus.x + half
                z = (first_row + (row << level)) * grids.cell - focus.z + half
                center, size = Vector(x, (low + high) / 2, z), Vector(half, (high - low) / 2, half)
                if is_in_view(frustum, center, size):
                    tile = rings.tiles[count]
                    tile[0], tile[1], tile[2] = level, column, row
                    count += 1
    return count


@helper
def _place_vertices(rings: Rings, tile: LandTile, out: Triangles, first: int) -> None:
    for n in range(0, VERTICES_PER_TILE, LANES):
        column, row = load(_COLUMNS, n) + tile.column, load(_ROWS, n) + tile.row
        point = point_at(rings.grids, rings.focus, tile.level, column, row)
        store(out.vertices[0], first + n, point.x)
        store(out.vertices[1], first + n, point.y)
        store(out.vertices[2], first + n, point.z)
        store(rings.sunlight, first + n, point.sunlight)


@helper
def _stitched(side: int, tile: LandTile, column: Lanes, row: int) -> Lanes:
    """The number of a tile's vertex. On a level's rim an odd point joins its even neighbor.

    One that lay on the coarser level's edge without being a corner there would let pixels drop
    through.
    """
    is_on_side = (column == -tile.column) | (column == side - tile.column)
    if row == -tile.row or row == side - tile.row:
        column = column & ~1
    return where(is_on_side, (row & ~1) * _ROW, row * _ROW) + column


@helper
def _facet(rings: Rings, cell: float, heights: NDArray[np.float32], near: int, half: int) -> Lanes:
    """From `near` to the far corner by way of a side: along x first in half 0, along z in 1."""
    side, far = near + (_ROW if half else 1), near + _ROW + 1
    first, second = (
        load(heights, near) - load(heights, side),
        load(heights, side) - load(heights, far),
    )
    fall_x, fall_z = (second, first) if half else (first, second)
    per_length = 1.0 / square_root(fall_x * fall_x + fall_z * fall_z + cell * cell)
    normal = Vector(fall_x * per_length, per_length * cell, fall_z * per_length)
    sunlight = load(rings.sunlight, near) + load(rings.sunlight, side) + load(rings.sunlight, far)
    return steepness_of(normal.y) << STEEPNESS_SHIFT | light_on(
        normal, rings.sun, sunlight * (1 / 3)
    )


@helper
def _join_faces(rings: Rings, tile: LandTile, out: Triangles, first: int, face: int) -> None:
    """Both halves of a cell run counter-clockwise from above. Those in the hole have no area."""
    side, cell = rings.grids.side, rings.grids.cell * (1 << tile.level)
    left, top = _hole(rings, tile.level)
    for row in range(TILE):
        is_in_hole = within(ramp() + (tile.column - left), side // 2)
        is_in_hole &= within(ints(tile.row + row - top), side // 2)
        near = _stitched(side, tile, ramp(), row) + first
        far = where(is_in_hole, near, _stitched(side, tile, ramp() + 1, row + 1) + first)
        for half in range(2):
            corner = _stitched(side, tile, ramp() + (1 - half), row + half) + first
            store(out.faces[0], face, near)
            store(out.faces[1 + half], face, far)
            store(out.faces[2 - half], face, where(is_in_hole, near, corner))
            store(out.colors, face, _facet(rings, cell, out.vertices[1], first + row * _ROW, half))
            face += LANES


@parallel_job
def add_tiles(rings: Rings, out: Triangles, start: int, stop: int) -> None:
    for n in range(start, stop):
        tile = LandTile(
            signed(rings.tiles[n, 0]), signed(rings.tiles[n, 1]), signed(rings.tiles[n, 2])
        )
        _place_vertices(rings, tile, out, n * VERTICES_PER_TILE)
        _join_faces(rings, tile, out, n * VERTICES_PER_TILE, n * FACES_PER_TILE)
