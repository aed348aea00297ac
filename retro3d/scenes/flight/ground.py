"""Collision with the land, on the same triangles that are drawn around the aircraft."""

import math
from itertools import pairwise

from retro3d.geometry.vector import Vector
from retro3d.scenes.flight.land import Land, grid_points

_TILE = 8  # cells
_MAX_TILES = 64


class Ground:
    """Ground answers height and collision queries. It caches heights in square tiles."""

    def __init__(self, land: Land) -> None:
        self._land, self._cell = land, land.cell
        self._tiles: dict[tuple[int, int], list[list[float]]] = {}

    def __reduce__(self) -> tuple[type["Ground"], tuple[Land]]:
        """Leave the cache out of a copy or a pickle."""
        return Ground, (self._land,)

    def _tile(self, x: int, z: int) -> list[list[float]]:
        tile = self._tiles.get((x, z))
        if tile is None:
            if len(self._tiles) >= _MAX_TILES:
                self._tiles.clear()
            heights = self._land.heights(grid_points(x * _TILE, z * _TILE, _TILE + 1))
            heights = heights.clip(min=self._land.sea_level)
            tile = self._tiles[x, z] = heights.reshape(_TILE + 1, -1).tolist()
        return tile

    def height(self, x: float, z: float) -> float:
        """Interpolate the height of land or water. A cell's diagonal is where dx equals dz."""
        (column, dx), (row, dz) = divmod(x / self._cell, 1), divmod(z / self._cell, 1)
        (tile_x, column), (tile_z, row) = divmod(int(column), _TILE), divmod(int(row), _TILE)
        tile = self._tile(tile_x, tile_z)
        near, far = tile[row][column], tile[row + 1][column + 1]
        side = tile[row][column + 1] if dx > dz else tile[row + 1][column]
        return near + (side - near) * max(dx, dz) + (far - side) * min(dx, dz)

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
