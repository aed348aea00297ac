"""A geometry clipmap (Losasso and Hoppe, 2004): nested grids of heights that follow the camera.

Every level has the same number of cells, and each level's are twice as wide as the last's. Heights
and shadows are cached, so a frame pays only for the levels that have moved.
"""

import math
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from retro3d.geometry.vector import Vector
from retro3d.gfx.terrain.grid import HEIGHT, TILE, Focus, Grids, morph_range
from retro3d.gfx.terrain.shadows import update_level

_MAX_LEVELS = 22
_FAR_AWAY = 2**40, 2**40  # an origin that overlaps no real one


class HeightField(Protocol):
    """A HeightField gives the renderer its heights, in meters, on an endless square grid."""

    cell: float  # the distance between points
    top: float  # no point is higher
    sea_level: float

    @property
    def bottom(self) -> float:
        """No dry point is lower than this."""

    @property
    def revision(self) -> int:
        """This goes up whenever better heights have arrived."""

    def sample(self, points: NDArray[np.int64], level: int) -> NDArray[np.float64]:
        """Return a row of heights and one of water levels at (2, n) columns and rows.

        They are filtered for cells that are 2**level times as wide.
        """


class Patch:
    """A Patch is a square of one level's heights. A move fetches only those that are new."""

    def __init__(self, field: HeightField, level: int, points_per_side: int) -> None:
        self._field, self._level = field, level
        self.origin = _FAR_AWAY  # the first point's column and row
        self._samples = np.zeros((2, points_per_side, points_per_side), np.float32)
        self.heights, self.water_levels = self._samples
        self._revision = field.revision

    @property
    def is_outdated(self) -> bool:
        """Return whether better heights have arrived. If so, the next move fetches them all."""
        return self._revision != self._field.revision

    def move_to(self, origin: tuple[int, int]) -> None:
        if self.is_outdated:
            self.origin, self._revision = _FAR_AWAY, self._field.revision
        column, row = origin
        side = len(self.heights)
        # Scroll the heights that stay in the square, and mark the others as missing.
        from_columns, to_columns = _overlap(column - self.origin[0], side)
        from_rows, to_rows = _overlap(row - self.origin[1], side)
        samples = np.full_like(self._samples, np.nan)
        samples[:, to_rows, to_columns] = self._samples[:, from_rows, from_columns]
        # Fetch the missing ones in one call.
        rows, columns = np.divmod(np.flatnonzero(np.isnan(samples[0])), side)
        points = np.array([column + columns, row + rows]) << self._level
        samples[:, rows, columns] = self._field.sample(points, self._level)
        self._samples, self.origin = samples, origin
        self.heights, self.water_levels = samples


def _overlap(shift: int, side: int) -> tuple[slice, slice]:
    """Return the source and destination of the rows or columns that a move keeps."""
    kept = max(side - abs(shift), 0)
    first, last = slice(kept), slice(side - kept, None)
    return (last, first) if shift > 0 else (first, last)


class Clipmap:
    """A Clipmap keeps its `grids` up to date. `side` is a multiple of TILE, at least 2 * TILE."""

    def __init__(self, field: HeightField, side: int) -> None:
        self._field = field
        shape = _MAX_LEVELS, side + 1, side + 1
        self.grids = Grids(
            points=np.zeros((*shape, 2), np.float32),
            water_levels=np.zeros(shape, np.float32),
            origins=np.zeros((_MAX_LEVELS, 2), np.int64),
            bounds=np.zeros((_MAX_LEVELS, side // TILE, side // TILE, 2), np.float32),
            side=side,
            cell=float(field.cell),
            sea_level=float(field.sea_level),
        )
        self._shadow_heights = np.zeros(shape, np.float32)
        self._patches = [Patch(field, level, side + 1) for level in range(_MAX_LEVELS)]
        self._shadow_key: tuple[Vector, int, int] | None = None

    def follow(self, position: Vector, distance: float, sun: Vector) -> Focus:
        """Center on a camera's position as many levels as it takes to see to `distance`.

        Outdated levels are refreshed one a call, since all of them at once would cause a hitch.
        """
        focus = self._focus(position, distance)
        # A new sun, or a new range of levels, outdates every level's shadows.
        shadow_key = sun, focus.finest, focus.stop
        coarsest_stale = focus.stop if shadow_key != self._shadow_key else -1
        self._shadow_key = shadow_key
        may_refresh = True
        # Level `stop` is not drawn, but the last one that is drawn morphs into it.
        for level in range(focus.finest, focus.stop + 1):
            # Snap to even lines, which the coarser level shares. A level then moves as the camera
            # crosses one of its odd lines. No two levels share those, so the work is spread out.
            column = ((focus.column >> level) + 1) & ~1
            row = ((focus.row >> level) + 1) & ~1
            origin = column - self.grids.side // 2, row - self.grids.side // 2
            patch = self._patches[level]
            if origin != patch.origin or (may_refresh and patch.is_outdated):
                may_refresh &= not patch.is_outdated
                patch.move_to(origin)
                self.grids.water_levels[level] = patch.water_levels
                self.grids.points[level, ..., HEIGHT] = patch.heights
                self.grids.origins[level] = origin
                coarsest_stale = max(coarsest_stale, level)
        # Shadows fall into a level from the one around it, so update from coarse to fine.
        for level in range(coarsest_stale, focus.finest - 1, -1):
            update_level(self.grids, level, level == focus.stop, sun, self._shadow_heights)
        return focus

    def _focus(self, position: Vector, distance: float) -> Focus:
        cell = self.grids.cell
        radius = cell * morph_range(self.grids.side)[1]  # the radius of level 0
        min_distance = max(position.y - self._field.top, 0.0) / 2
        # Skip the levels that have wholly morphed away, and end with the first that is big enough.
        finest = max(math.floor(math.log2(min_distance / radius + 1e-9)) + 1, 0)
        # `update_level` reads the origin of the level after its own, so the last one stays spare.
        stop = min(max(math.ceil(math.log2(distance / radius)), finest) + 1, _MAX_LEVELS - 2)
        column, x = divmod(float(position.x), cell)
        row, z = divmod(float(position.z), cell)
        return Focus(int(column), int(row), x, z, float(min_distance), min(finest, stop - 1), stop)
