"""The drawn ground under any eight places, for what has to stand on it."""

from typing import NamedTuple

from retro3d.gfx.terrain.facets import steepness_of
from retro3d.gfx.terrain.grid import Focus, Grids, ease_range, first_point, point_at
from retro3d.kernels.jit import helper
from retro3d.kernels.simd import Lanes, clamp, floats, ints, maximum, minimum, square_root, where


class Cells(NamedTuple):
    level: int
    width: float  # meters
    column: Lanes
    row: Lanes
    u: Lanes  # from 0 to 1 across the cell
    v: Lanes


class Footing(NamedTuple):
    height: Lanes
    steepness: Lanes
    sunlight: Lanes


@helper
def cells_under(grids: Grids, focus: Focus, x: Lanes, z: Lanes, farthest: float) -> Cells:
    """In the first level that holds them all. x and z are from the eye, and within `farthest`."""
    level, reach = focus.finest, grids.cell * ease_range(grids.side)[1]
    while level + 1 < focus.stop and reach * (1 << level) < farthest:
        level += 1
    width, (left, top) = grids.cell * (1 << level), first_point(grids, focus, level)
    u = clamp((x + (focus.x - left * grids.cell)) * (1 / width), 0.0, grids.side - 0.01)
    v = clamp((z + (focus.z - top * grids.cell)) * (1 / width), 0.0, grids.side - 0.01)
    column, row = ints(u), ints(v)
    return Cells(level, width, column, row, u - floats(column), v - floats(row))


@helper
def footing_in(grids: Grids, focus: Focus, cells: Cells) -> Footing:
    level, width, column, row, u, v = cells
    along_x = where(u > v, 1, 0)
    near = point_at(grids, focus, level, column, row)
    side = point_at(grids, focus, level, column + along_x, row + 1 - along_x)
    far = point_at(grids, focus, level, column + 1, row + 1)
    first, second = side.y - near.y, far.y - side.y
    upward = width / square_root(first * first + second * second + width * width)
    height = near.y + first * maximum(u, v) + second * minimum(u, v)
    sunlight = (near.sunlight + side.sunlight + far.sunlight) * (1 / 3)
    return Footing(height, steepness_of(upward), sunlight)
