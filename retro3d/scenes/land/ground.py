"""Collision with the land, on the same triangles that are drawn around the camera."""

import math
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from retro3d.geometry.vector import UP, Vector
from retro3d.scenes.land.fields import Floats, Land, grid_points

_TILE = 8  # cells
_MAX_TILES = 64
_RAY_CELLS = 256  # a ray is followed across this many cells at a time
_MAX_RAY_SPAN = 100_000.0  # meters; a level ray could cross the endless sea for ever
_MAX_BOX_CELLS = 512
_TOUCHING = 1e-6  # meters; a ray that starts on the ground, give or take rounding, may leave it
#: These are the rows and columns of the corners of a cell's two triangles.
_CORNER_ROWS, _CORNER_COLUMNS = [0, 1, 0, 0, 1, 1], [0, 1, 1, 0, 0, 1]


class _Tile(NamedTuple):
    heights: list[list[float]]  # at each point
    water_levels: list[list[float]]  # in each cell
    top: float  # the highest of them all


class Ground:
    """Ground answers height and collision queries. It caches heights in square tiles."""

    def __init__(self, land: Land, high_shores: bool = False) -> None:
        """`high_shores` raises wet grid points to the water's surface, as older recordings need."""
        self._land, self._cell, self._high_shores = land, land.cell, high_shores
        self._tiles: dict[tuple[int, int], _Tile] = {}

    def __reduce__(self) -> tuple[type["Ground"], tuple[Land, bool]]:
        """Leave the cache out of a copy or a pickle."""
        return Ground, (self._land, self._high_shores)

    def _tile(self, x: int, z: int) -> _Tile:
        tile = self._tiles.get((x, z))
        if tile is None:
            if len(self._tiles) >= _MAX_TILES:
                self._tiles.clear()
            points = grid_points(x * _TILE, z * _TILE, _TILE + 1)
            heights, water = self._land.sample(points).reshape(2, _TILE + 1, -1)
            surface = np.maximum(heights, water)
            heights = surface if self._high_shores else heights
            tile = _Tile(heights.tolist(), in_cells(water).tolist(), float(surface.max()))
            self._tiles[x, z] = tile
        return tile

    def _triangle(self, x: float, z: float) -> tuple[float, float, float, float, float]:
        """Return the heights of the three corners around a point, and its offset in their cell.

        A cell's diagonal runs from the near corner to the far one, where dx equals dz.
        """
        (column, dx), (row, dz) = divmod(x / self._cell, 1), divmod(z / self._cell, 1)
        (tile_x, column), (tile_z, row) = divmod(int(column), _TILE), divmod(int(row), _TILE)
        tile = self._tile(tile_x, tile_z).heights
        near, far = tile[row][column], tile[row + 1][column + 1]
        side = tile[row][column + 1] if dx > dz else tile[row + 1][column]
        return near, side, far, dx, dz

    def height(self, x: float, z: float) -> float:
        """Return the height of the land, or of the water over it."""
        return max(self._bed(x, z), self._cover(x, z))

    def _cover(self, x: float, z: float) -> float:
        """Return the level of the water, unless the grid points have been raised to it already."""
        return -math.inf if self._high_shores else self.water_level(x, z)

    def _bed(self, x: float, z: float) -> float:
        near, side, far, dx, dz = self._triangle(x, z)
        return near + (side - near) * max(dx, dz) + (far - side) * min(dx, dz)

    def water_level(self, x: float, z: float) -> float:
        tile_x, column = divmod(int(x // self._cell), _TILE)
        tile_z, row = divmod(int(z // self._cell), _TILE)
        return self._tile(tile_x, tile_z).water_levels[row][column]

    def is_wet(self, x: float, z: float) -> bool:
        return self._bed(x, z) <= self.water_level(x, z)

    def normal(self, x: float, z: float) -> Vector:
        if self._bed(x, z) <= self._cover(x, z):
            return UP
        near, side, far, dx, dz = self._triangle(x, z)
        fall_x, fall_z = (near - side, side - far) if dx > dz else (side - far, near - side)
        return Vector(fall_x, self._cell, fall_z).unit()

    def clearance(self, point: Vector) -> float:
        return point.y - self.height(point.x, point.z)

    def first_hit(self, start: Vector, end: Vector) -> Vector | None:
        """Return where a line segment of any length first hits the surface, if it does.

        Clearance is linear over each triangle, so it is only tested where the path crosses an edge.
        """
        # Most steps of a flight stay within one tile, and above all of it.
        side, top = _TILE * self._cell, self._land.top
        if (tile := (start.x // side, start.z // side)) == (end.x // side, end.z // side):
            top = self._tile(int(tile[0]), int(tile[1])).top
        if min(start.y, end.y) > top:
            return None
        crossings = [0.0, 1.0]
        for a, b in (start.x, end.x), (start.z, end.z), (start.x - start.z, end.x - end.z):
            lines = range(math.floor(min(a, b) / self._cell) + 1, math.ceil(max(a, b) / self._cell))
            crossings += [(line * self._cell - a) / (b - a) for line in lines if a != b]
        points = [start, *(start.lerp(end, t) for t in sorted(crossings)[1:-1]), end]
        for near, far in pairwise(points):
            water = self._cover((near.x + far.x) / 2, (near.z + far.z) / 2)
            over_land = near.y - self._bed(near.x, near.z), far.y - self._bed(far.x, far.z)
            clearances = over_land, (near.y - water, far.y - water)
            if min(above for above, _ in clearances) <= 0:
                return near
            if hits := [above / (above - beyond) for above, beyond in clearances if beyond <= 0]:
                return near.lerp(far, min(hits))
        return None


def in_cells(water_levels: NDArray[Any]) -> NDArray[Any]:
    """Return each cell's water level, which is the highest of those at its corners."""
    higher = np.maximum(water_levels[:-1], water_levels[1:])
    return np.maximum(higher[:, :-1], higher[:, 1:])


def samples_at(land: Land, xs: Floats, zs: Floats) -> Floats:
    """Return the ground's heights at many positions, and then the water's levels there."""
    corners, (dx, dz) = np.divmod(np.array([xs.ravel(), zs.ravel()]) / land.cell, 1)
    first = corners.astype(np.int64)
    points = np.hstack([first + np.array([[x], [z]]) for x, z in ((0, 0), (1, 0), (0, 1), (1, 1))])
    (near, east, south, far), water_levels = land.sample(points).reshape(2, 4, -1)
    side = np.where(dx > dz, east, south)
    heights = near + (side - near) * np.maximum(dx, dz) + (far - side) * np.minimum(dx, dz)
    return np.reshape([heights, water_levels.max(axis=0)], (2, *xs.shape))


def ray_distance(land: Land, origin: Vector, direction: Vector, reach: float) -> float | None:
    """Return how far a unit ray goes before it hits land or water, if it does within `reach`.

    As in `Ground.first_hit`, clearance is tested only where the ray crosses a triangle's edge.
    """
    (x, y, z), (dx, dy, dz) = origin, direction
    if y < land.bottom - _TOUCHING:
        return 0.0
    # Only the part of the ray between the highest peak and the lowest surface can hit anything.
    spread = max(math.hypot(dx, dz), 1e-12)
    to_bottom = max(y - land.bottom, 0) / -dy if dy < 0 else math.inf
    start = max(y - land.top, 0) / -dy if dy < 0 else 0.0
    to_top = max(land.top - y, 0) / dy if dy > 0 else math.inf
    end = min(reach, to_bottom, to_top, _MAX_RAY_SPAN / spread)
    while start <= end:
        stop = min(start + _RAY_CELLS * land.cell / spread, end)
        # The edges lie where x, z or x - z is a whole number of cells.
        crossings = [np.array([start, stop])]
        for offset, rate in (x, dx), (z, dz), (x - z, dx - dz):
            low, high = sorted((offset + rate * t) / land.cell for t in (start, stop))
            lines = np.arange(math.floor(low) + 1, math.ceil(high))
            crossings.append((lines * land.cell - offset) / rate)
        ts = np.sort(np.concatenate(crossings)).clip(start, stop)
        clearances = y + dy * ts - samples_at(land, x + dx * ts, z + dz * ts)
        if (is_under := clearances.min(axis=0) < -_TOUCHING).any():
            n = int(is_under.argmax())
            before = max(n - 1, 0)
            clearances[1, before] = clearances[1, n] + dy * (ts[before] - ts[n])  # Water is level.
            pairs = (each for each in clearances[:, [n, before]] if each[0] < -_TOUCHING)
            return min(float(np.interp(0, pair, ts[[n, before]])) for pair in pairs)
        start = stop if stop < end else math.inf
    return to_bottom if to_bottom * spread <= _MAX_RAY_SPAN else None


def triangles_in(land: Land, low: Vector, high: Vector) -> Floats:
    """Return the (n, 3, 3) corners of the land's and the water's triangles in a box's columns."""
    side = math.ceil(max(high.x - low.x, high.z - low.z) / land.cell) + 1
    if side > _MAX_BOX_CELLS:
        raise ValueError("radius is too large for this land")
    points = grid_points(math.floor(low.x / land.cell), math.floor(low.z / land.cell), side + 1)
    heights, water_levels = land.sample(points)
    vertices = np.column_stack([points[0] * land.cell, heights, points[1] * land.cell])
    cells = sliding_window_view(vertices.reshape(side + 1, side + 1, 3), (2, 2), axis=(0, 1))
    ground = cells[..., _CORNER_ROWS, _CORNER_COLUMNS].swapaxes(2, 3).reshape(-1, 3, 3)
    levels = in_cells(water_levels.reshape(side + 1, -1)).repeat(2)
    is_wet = ground[..., 1].min(axis=1) < levels
    water = ground[is_wet]
    water[..., 1] = levels[is_wet, None]
    return np.concatenate([ground, water])
