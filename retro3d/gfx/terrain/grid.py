"""The clipmap's nested grids as kernels read them, eight points at a time, with geomorphing.

A point is a corner of a cell. Positions have x and z relative to the camera, which keeps float32
precise far from the origin, and y as an absolute height.
"""

from typing import NamedTuple

import numpy as np

from retro3d.gfx.terrain.gbuffer import steepness_of
from retro3d.kernels.jit import helper, signed
from retro3d.kernels.signatures import Array2D, Array3D, Array4D
from retro3d.kernels.simd import (
    Lanes,
    absolute,
    clamp,
    floats,
    gather,
    gather_pairs,
    ints,
    maximum,
    minimum,
    square_root,
    where,
)

TILE = 8  # cells along the side of a tile, the square that is culled as one
COLUMN, ROW = HEIGHT, SUNLIGHT = LOW, HIGH = range(2)


class Grids(NamedTuple):
    """Level k of the clipmap is a square of `side` by `side` cells, each cell * 2**k wide."""

    points: Array4D[np.float32]  # (levels, side + 1, side + 1, 2): HEIGHT and SUNLIGHT
    water_levels: Array3D[np.float32]  # (levels, side + 1, side + 1)
    origins: Array2D[np.int64]  # (levels, 2): the first point's COLUMN and ROW, in its own cells
    bounds: Array4D[np.float32]  # (levels, tiles, tiles, 2): each tile's LOW and HIGH heights
    side: int
    cell: float  # the width of a level 0 cell, in meters
    sea_level: float


class Focus(NamedTuple):
    """The Focus is where detail is finest, under the camera, with the levels to draw around it."""

    column: int  # the level 0 cell that the camera is over
    row: int
    x: float  # the camera's offset from that cell's corner, in meters
    z: float
    min_distance: float  # no point counts as nearer, so a high camera gets less detail
    finest: int  # the first level that is drawn
    stop: int  # the level after the last; it is only morphed into


class GridPoint(NamedTuple):
    x: Lanes
    y: Lanes
    z: Lanes
    sunlight: Lanes  # from 0 in shadow to 1


class Cells(NamedTuple):
    """Cells locates eight positions in the grid of one level."""

    level: int
    width: float  # meters
    column: Lanes
    row: Lanes
    u: Lanes  # from 0 to 1 across the cell
    v: Lanes


class GroundSample(NamedTuple):
    height: Lanes
    steepness: Lanes
    sunlight: Lanes


@helper
def morph_range(side: int) -> tuple[float, float]:
    """Return how many of its cells from the camera a level starts and finishes morphing.

    It starts outside the finer level and ends inside its own border, wherever the two have snapped.
    """
    return side / 4 + 1 + side // 24, side / 2 - 1.25


@helper
def origin_from_focus(grids: Grids, focus: Focus, level: int) -> tuple[int, int]:
    """Return the offset of a level's first point from the camera's cell, in level 0 cells."""
    column, row = signed(grids.origins[level, COLUMN]), signed(grids.origins[level, ROW])
    return (column << level) - focus.column, (row << level) - focus.row


@helper
def origin_in_coarser(grids: Grids, level: int) -> tuple[int, int]:
    """Return the column and row that a level's first point has in the next coarser level."""
    fine, coarse = grids.origins[level], grids.origins[level + 1]
    return (fine[COLUMN] >> 1) - coarse[COLUMN], (fine[ROW] >> 1) - coarse[ROW]


@helper
def stored_point(grids: Grids, level: int, column: Lanes, row: Lanes) -> tuple[Lanes, Lanes]:
    """Return the HEIGHT and SUNLIGHT of eight points, before morphing."""
    height, sunlight = gather_pairs(grids.points[level], (row * (grids.side + 1) + column) << 1)
    return height, sunlight


@helper
def water_level_in(grids: Grids, cells: Cells) -> Lanes:
    """Return the level of the water in eight cells, as two opposite corners have it."""
    levels, first = grids.water_levels[cells.level], cells.row * (grids.side + 1) + cells.column
    return maximum(gather(levels, first), gather(levels, first + (grids.side + 2)))


@helper
def morphed_point(grids: Grids, focus: Focus, level: int, column: Lanes, row: Lanes) -> GridPoint:
    """Return eight points of a level, as they are drawn.

    This is geomorphing: towards its border a level blends into the next coarser one. The two agree
    where they meet, so nothing pops when that border moves.
    """
    # Subtract the camera's cell in integers, before any precision can be lost.
    first_column, first_row = origin_from_focus(grids, focus, level)
    x = floats((column << level) + first_column) * grids.cell - focus.x
    z = floats((row << level) + first_row) * grids.cell - focus.z

    # The morph factor rises from 0 to 1 with Chebyshev distance, since levels are square.
    start, end = morph_range(grids.side)
    distance = maximum(maximum(absolute(x), absolute(z)), focus.min_distance)
    cells_away = distance * (1 / (grids.cell * (1 << level)))
    morph = clamp((cells_away - start) * (1 / (end - start)), 0.0, 1.0)

    # In the coarser level, a point is the midpoint of an edge or diagonal from a to b. If its
    # column and row are both even it is a corner there too, and a and b are the same.
    left, top = origin_in_coarser(grids, level)
    a = stored_point(grids, level + 1, (column >> 1) + left, (row >> 1) + top)
    b = stored_point(grids, level + 1, ((column + 1) >> 1) + left, ((row + 1) >> 1) + top)

    # Interpolate from this level's values to the mean of a and b.
    fine = stored_point(grids, level, column, row)
    fine_weight, coarse_weight = 1.0 - morph, morph * 0.5
    y = fine[HEIGHT] * fine_weight + (a[HEIGHT] + b[HEIGHT]) * coarse_weight
    sunlight = fine[SUNLIGHT] * fine_weight + (a[SUNLIGHT] + b[SUNLIGHT]) * coarse_weight
    return GridPoint(x, y, z, sunlight)


@helper
def cells_under(grids: Grids, focus: Focus, x: Lanes, z: Lanes, max_distance: float) -> Cells:
    """Locate eight positions, all within `max_distance`, in the finest level that holds them."""
    radius = grids.cell * morph_range(grids.side)[1]  # the radius of level 0
    level = focus.finest
    while level + 1 < focus.stop and radius * (1 << level) < max_distance:
        level += 1
    width = grids.cell * (1 << level)
    left, top = origin_from_focus(grids, focus, level)
    u = clamp((x + (focus.x - left * grids.cell)) * (1 / width), 0.0, grids.side - 0.01)
    v = clamp((z + (focus.z - top * grids.cell)) * (1 / width), 0.0, grids.side - 0.01)
    column, row = ints(u), ints(v)
    return Cells(level, width, column, row, u - floats(column), v - floats(row))


@helper
def sample_ground(grids: Grids, focus: Focus, cells: Cells) -> GroundSample:
    """Interpolate on the triangles that are drawn, so that a prop neither floats nor sinks."""
    level, width, column, row, u, v = cells
    # A cell's two triangles share the diagonal from a to c. Corner b is on the position's side.
    along_x = where(u > v, 1, 0)
    a = morphed_point(grids, focus, level, column, row)
    b = morphed_point(grids, focus, level, column + along_x, row + 1 - along_x)
    c = morphed_point(grids, focus, level, column + 1, row + 1)
    rise_ab, rise_bc = b.y - a.y, c.y - b.y
    normal_y = width / square_root(rise_ab * rise_ab + rise_bc * rise_bc + width * width)
    height = a.y + rise_ab * maximum(u, v) + rise_bc * minimum(u, v)
    sunlight = (a.sunlight + b.sunlight + c.sunlight) * (1 / 3)
    return GroundSample(height, steepness_of(normal_y), sunlight)
