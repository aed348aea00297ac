"""Collision with the land, on the same triangles that are drawn around the camera."""

import math
from itertools import pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from retro3d.geometry.vector import Vector
from retro3d.scenes.land.fields import Land, grid_points

_TILE = 8  # cells
_MAX_TILES = 64
_RAY_CELLS = 256  # a ray is followed across so many cells at a time
_MAX_RAY_SPAN = 100_000.0  # meters; a level ray could cross the endless sea for ever
_MAX_BOX_CELLS = 512
_TOUCHING = 1e-6  # meters; a ray that starts on the ground, give or take rounding, may leave it
#: These are the rows and columns of the corners of a cell's two triangles.
_CORNER_ROWS, _CORNER_COLUMNS = [0, 1, 0, 0, 1, 1], [0, 1, 1, 0, 0, 1]


class Ground:
    """Ground answers height and collision queries. It caches heights in square tiles."""

    def __init__(self, land: Land, floor: float | None = None) -> None:
        """Grid points below `floor` are raised to it. By default it is the sea's surface."""
        self._land, self._cell = land, land.cell
        self._floor = land.sea_level if floor is None else floor
        self._tiles: dict[tuple[int, int], list[list[float]]] = {}

    def __reduce__(self) -> tuple[type["Ground"], tuple[Land, float]]:
        """Leave the cache out of a copy or a pickle."""
        return Ground, (self._land, self._floor)

    def _tile(self, x: int, z: int) -> list[list[float]]:
        tile = self._tiles.get((x, z))
        if tile is None:
            if len(self._tiles) >= _MAX_TILES:
                self._tiles.clear()
            heights = self._land.heights(grid_points(x * _TILE, z * _TILE, _TILE + 1))
            heights = heights.clip(min=self._floor)
            tile = self._tiles[x, z] = heights.reshape(_TILE + 1, -1).tolist()
        return tile

    def _triangle(self, x: float, z: float) -> tuple[float, float, float, float, float]:
        """Return the heights of the three corners around a point, and its offset in their cell.

        A cell's diagonal runs from the near corner to the far one, where dx equals dz.
        """
        (column, dx), (row, dz) = divmod(x / self._cell, 1), divmod(z / self._cell, 1)
        (tile_x, column), (tile_z, row) = divmod(int(column), _TILE), divmod(int(row), _TILE)
        tile = self._tile(tile_x, tile_z)
        near, far = tile[row][column], tile[row + 1][column + 1]
        side = tile[row][column + 1] if dx > dz else tile[row + 1][column]
        return near, side, far, dx, dz

    def height(self, x: float, z: float) -> float:
        near, side, far, dx, dz = self._triangle(x, z)
        return near + (side - near) * max(dx, dz) + (far - side) * min(dx, dz)

    def normal(self, x: float, z: float) -> Vector:
        near, side, far, dx, dz = self._triangle(x, z)
        fall_x, fall_z = (near - side, side - far) if dx > dz else (side - far, near - side)
        return Vector(fall_x, self._cell, fall_z).unit()

    def clearance(self, point: Vector) -> float:
        return point.y - self.height(point.x, point.z)

    def first_hit(self, start: Vector, end: Vector) -> Vector | None:
        """Return where a line segment of any length first hits the surface, if it does.

        Clearance is linear over each triangle, so it is only tested where the path crosses an edge.
        """
        if min(start.y, end.y) > self._land.top:
            return None
        crossings = [0.0, 1.0]
        for a, b in (start.x, end.x), (start.z, end.z), (start.x - start.z, end.x - end.z):
            lines = range(math.floor(min(a, b) / self._cell) + 1, math.ceil(max(a, b) / self._cell))
            crossings += [(line * self._cell - a) / (b - a) for line in lines if a != b]
        points = [start, *(start.lerp(end, t) for t in sorted(crossings)[1:-1]), end]
        for (near, above), (far, beyond) in pairwise((p, self.clearance(p)) for p in points):
            if above <= 0 or beyond <= 0:
                return near if above <= 0 else near.lerp(far, above / (above - beyond))
        return None


def heights_at(land: Land, xs: NDArray[np.float64], zs: NDArray[np.float64]) -> NDArray[np.float64]:
    """Interpolate many heights at once, as `Ground.height` does one. The sea is left out."""
    corners, (dx, dz) = np.divmod(np.array([xs.ravel(), zs.ravel()]) / land.cell, 1)
    first = corners.astype(np.int64)
    points = np.hstack([first, first + np.array([dx > dz, dx <= dz]), first + 1])
    near, side, far = land.heights(points).reshape(3, -1)
    heights = near + (side - near) * np.maximum(dx, dz) + (far - side) * np.minimum(dx, dz)
    return np.reshape(heights, xs.shape)


def ray_distance(land: Land, origin: Vector, direction: Vector, reach: float) -> float | None:
    """Return how far a unit ray goes before it hits land or water, if it does within `reach`.

    As in `Ground.first_hit`, clearance is tested only where the ray crosses a triangle's edge.
    """
    (x, y, z), (dx, dy, dz) = origin, direction
    if y < land.sea_level - _TOUCHING:
        return 0.0
    # Only the part of the ray between the highest peak and the sea can hit the land.
    spread = max(math.hypot(dx, dz), 1e-12)
    to_sea = max(y - land.sea_level, 0) / -dy if dy < 0 else math.inf
    start = max(y - land.top, 0) / -dy if dy < 0 else 0.0
    to_top = max(land.top - y, 0) / dy if dy > 0 else math.inf
    end = min(reach, to_sea, to_top, _MAX_RAY_SPAN / spread)
    while start <= end:
        stop = min(start + _RAY_CELLS * land.cell / spread, end)
        # The edges lie where x, z or x - z is a whole number of cells.
        crossings = [np.array([start, stop])]
        for offset, rate in (x, dx), (z, dz), (x - z, dx - dz):
            low, high = sorted((offset + rate * t) / land.cell for t in (start, stop))
            lines = np.arange(math.floor(low) + 1, math.ceil(high))
            crossings.append((lines * land.cell - offset) / rate)
        ts = np.sort(np.concatenate(crossings)).clip(start, stop)
        clearances = y + dy * ts - heights_at(land, x + dx * ts, z + dz * ts)
        if (is_under := clearances < -_TOUCHING).any():
            n = int(is_under.argmax())
            pair = [n, max(n - 1, 0)]
            return float(np.interp(0, clearances[pair], ts[pair]))
        start = stop if stop < end else math.inf
    return to_sea if to_sea * spread <= _MAX_RAY_SPAN else None


def triangles_in(land: Land, low: Vector, high: Vector) -> NDArray[np.float64]:
    """Return the (n, 3, 3) corners of the land's and the water's triangles in a box's columns."""
    side = math.ceil(max(high.x - low.x, high.z - low.z) / land.cell) + 1
    if side > _MAX_BOX_CELLS:
        raise ValueError("radius is too large for this land")
    points = grid_points(math.floor(low.x / land.cell), math.floor(low.z / land.cell), side + 1)
    vertices = np.column_stack([points[0] * land.cell, land.heights(points), points[1] * land.cell])
    cells = sliding_window_view(vertices.reshape(side + 1, side + 1, 3), (2, 2), axis=(0, 1))
    ground = cells[..., _CORNER_ROWS, _CORNER_COLUMNS].swapaxes(2, 3).reshape(-1, 3, 3)
    water = ground[ground[..., 1].min(axis=1) < land.sea_level]
    water[..., 1] = land.sea_level
    return np.concatenate([ground, water])
