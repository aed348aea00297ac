"""The nested square grids, as kernels read them: eight points at a time."""

from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from retro3d.kernels.jit import helper, signed
from retro3d.kernels.signatures import Array2D, Array4D
from retro3d.kernels.simd import Lanes, clamp, floats, gather_pairs, maximum

TILE = 8  # cells to the side of the squares that are culled as one
COLUMN, ROW = HEIGHT, SUNLIGHT = LOW, HIGH = range(2)


class HeightField(Protocol):
    """Where the renderer gets its heights."""

    @property
    def cell(self) -> float:
        """Meters between points."""

    @property
    def top(self) -> float:
        """No point is higher."""

    @property
    def sea_level(self) -> float:
        """Water covers whatever is lower."""

    def heights(self, points: NDArray[np.int64], level: int) -> NDArray[np.float64]:
        """At (2, n) points of x and z, counted in the finest cells.

        `level` asks for the land as cells 2**level times as wide should show it.
        """


class Grids(NamedTuple):
    """Level k is a square of `side` cells, each 2**k times as wide as the finest."""

    points: Array4D[np.float32]  # (levels, side + 1, side + 1, 2): HEIGHT and SUNLIGHT
    origins: Array2D[np.int64]  # (levels, 2): the first point's COLUMN and ROW, in its own cells
    bounds: Array4D[np.float32]  # (levels, tiles, tiles, 2): each tile's LOW and HIGH
    side: int
    cell: float  # of the finest level, in meters


class Focus(NamedTuple):
    """The place where detail is finest, and the levels that are drawn around it."""

    column: int  # of the finest cell that the eye is over
    row: int
    x: float  # of the eye, in meters from that cell's corner
    z: float
    lift: float  # the least distance that any point counts as, so that height retires detail
    finest: int
    stop: int  # the level that the last one eases into


class GridPoint(NamedTuple):
    """x and z are measured from the eye, so float32 is as good 1,000 km out as at home."""

    x: Lanes
    y: Lanes
    z: Lanes
    sunlight: Lanes  # from 0 in shadow to 1


@helper
def ease_range(side: int) -> tuple[float, float]:
    """In a level's own cells from the eye: past the level inside it, and short of its rim."""
    return side / 4 + 1 + side // 24, side / 2 - 1.25


@helper
def magnitude(values: Lanes) -> Lanes:
    return maximum(values, 0.0 - values)


@helper
def first_point(grids: Grids, focus: Focus, level: int) -> tuple[int, int]:
    """In the finest cells from the eye's."""
    column, row = signed(grids.origins[level, COLUMN]), signed(grids.origins[level, ROW])
    return (column << level) - focus.column, (row << level) - focus.row


@helper
def place_in_outer(grids: Grids, level: int) -> tuple[int, int]:
    """The column and row that a level's first point has in the next level."""
    own, outer = grids.origins[level], grids.origins[level + 1]
    return (own[COLUMN] >> 1) - outer[COLUMN], (own[ROW] >> 1) - outer[ROW]


@helper
def stored_at(grids: Grids, level: int, column: Lanes, row: Lanes) -> tuple[Lanes, Lanes]:
    height, sunlight = gather_pairs(grids.points[level], row * (grids.side + 1) + column << 1)
    return height, sunlight


@helper
def point_at(grids: Grids, focus: Focus, level: int, column: Lanes, row: Lanes) -> GridPoint:
    """Towards its rim a level eases into the next, so that nothing jumps when a square moves on."""
    first_column, first_row = first_point(grids, focus, level)
    x = floats((column << level) + first_column) * grids.cell - focus.x
    z = floats((row << level) + first_row) * grids.cell - focus.z
    start, end = ease_range(grids.side)
    distance = maximum(maximum(magnitude(x), magnitude(z)), focus.lift)
    ease = (distance * (1 / (grids.cell * (1 << level))) - start) * (1 / (end - start))
    ease = clamp(ease, 0.0, 1.0)
    # A point is a corner of the next level, or halfway along one of its edges or diagonals.
    left, top = place_in_outer(grids, level)
    before = stored_at(grids, level + 1, (column >> 1) + left, (row >> 1) + top)
    after = stored_at(grids, level + 1, (column + 1 >> 1) + left, (row + 1 >> 1) + top)
    own, kept, half = stored_at(grids, level, column, row), 1.0 - ease, ease * 0.5
    y = own[HEIGHT] * kept + (before[HEIGHT] + after[HEIGHT]) * half
    return GridPoint(x, y, z, own[SUNLIGHT] * kept + (before[SUNLIGHT] + after[SUNLIGHT]) * half)
