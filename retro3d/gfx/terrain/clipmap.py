"""The heights and shadows around the eye, kept from frame to frame."""

import math

import numpy as np

from retro3d.geometry.vector import Vector
from retro3d.gfx.terrain.grid import HEIGHT, TILE, Focus, Grids, HeightField, ease_range
from retro3d.gfx.terrain.shadows import survey

_MAX_LEVELS = 22
_NOWHERE = 2**40, 2**40


class Patch:
    """A square of one level's heights, which asks the field only for what a move uncovers."""

    def __init__(self, field: HeightField, level: int, points_per_side: int) -> None:
        self._field, self._level = field, level
        self.origin = _NOWHERE  # the first point's column and row
        self.heights = np.zeros((points_per_side, points_per_side), np.float32)

    def move_to(self, origin: tuple[int, int]) -> None:
        (column, row), side = origin, len(self.heights)
        from_columns, to_columns = _overlap(column - self.origin[0], side)
        from_rows, to_rows = _overlap(row - self.origin[1], side)
        heights = np.full_like(self.heights, np.nan)
        heights[to_rows, to_columns] = self.heights[from_rows, from_columns]
        rows, columns = np.divmod(np.flatnonzero(np.isnan(heights)), side)
        points = np.array([column + columns, row + rows]) << self._level
        heights[rows, columns] = self._field.heights(points, self._level)
        self.heights, self.origin = heights, origin


def _overlap(shift: int, side: int) -> tuple[slice, slice]:
    """The lines that a move keeps: where they were, and where they go."""
    kept = max(side - abs(shift), 0)
    first, last = slice(kept), slice(side - kept, None)
    return (last, first) if shift > 0 else (first, last)


class Clipmap:
    def __init__(self, field: HeightField, side: int) -> None:
        """`side` is a multiple of TILE, and at least two of them."""
        self._field, points = field, (_MAX_LEVELS, side + 1, side + 1)
        self.grids = Grids(
            np.zeros((*points, 2), np.float32),
            np.zeros((_MAX_LEVELS, 2), np.int64),
            np.zeros((_MAX_LEVELS, side // TILE, side // TILE, 2), np.float32),
            side,
            float(field.cell),
        )
        self._shadow_tops = np.zeros(points, np.float32)
        self._patches = [Patch(field, level, side + 1) for level in range(_MAX_LEVELS)]
        self._surveyed: tuple[Vector, int, int] | None = None

    def follow(self, eye: Vector, distance: float, sun: Vector) -> Focus:
        """Center the levels that reach `distance` on the eye. Only a change makes any work."""
        focus, half = self._focus(eye, distance), self.grids.side // 2
        stale = focus.stop if self._surveyed != (sun, focus.finest, focus.stop) else -1
        for level in range(focus.finest, focus.stop + 1):
            # A level moves two cells at a time, as the eye crosses one of its odd lines. Those
            # are never another level's, so no two levels make their work in the same frame.
            column, row = (focus.column >> level) + 1 & ~1, (focus.row >> level) + 1 & ~1
            origin, patch = (column - half, row - half), self._patches[level]
            if origin != patch.origin:
                patch.move_to(origin)
                self.grids.points[level, ..., HEIGHT] = patch.heights
                self.grids.origins[level], stale = origin, max(stale, level)
        for level in range(stale, focus.finest - 1, -1):  # shadows reach in from the level outside
            survey(self.grids, level, level == focus.stop, sun, self._shadow_tops)
        self._surveyed = sun, focus.finest, focus.stop
        return focus

    def _focus(self, eye: Vector, distance: float) -> Focus:
        cell = self.grids.cell
        reach = cell * ease_range(self.grids.side)[1]
        lift = max(eye.y - self._field.top, 0.0) / 2
        # From the first level that has not wholly eased into the next, to the first that reaches.
        finest = max(math.floor(math.log2(lift / reach + 1e-9)) + 1, 0)
        stop = min(max(math.ceil(math.log2(distance / reach)), finest) + 1, _MAX_LEVELS - 1)
        (column, x), (row, z) = divmod(float(eye.x), cell), divmod(float(eye.z), cell)
        return Focus(int(column), int(row), x, z, float(lift), min(finest, stop - 1), stop)
