"""Find what rays and balls meet in a grid: the walls, doors, floor and ceiling that are drawn."""

import math
from itertools import product

import numpy as np

from retro3d.geometry.collision import Solid, box_triangles
from retro3d.geometry.vector import UP, Vector
from retro3d.gfx.raycast.cells import BLOCK, PANEL_ALONG_X, PANEL_ALONG_Y, RING, WIDE_OPEN
from retro3d.gfx.raycast.raycaster import Raycaster
from retro3d.kernels.signatures import Array2D, Array3D

_MAX_RADIUS = 16  # in cells, which bounds how many walls a ball can touch
_DOOR_THICKNESS = 1e-6
_Found = tuple[float, Vector]  # a distance and a normal
_NOTHING = math.inf, UP


class GridSolid(Solid):
    """A GridSolid gives a raycaster's cells `ray` and `slide`. The ring is not part of it."""

    _raycaster: Raycaster
    _max_step = 2.0

    @property
    def _map(self) -> Array2D[np.uint8]:
        """Return the cells' shapes, without the ring."""
        return self._raycaster.cells.shapes[RING:-RING, RING:-RING]

    def _box(self, column: int, row: int) -> tuple[Vector, Vector]:
        """Return the lowest and highest corners of a wall, or of what is left of a door."""
        shape = self._map.item(row, column)
        opening = self._raycaster.cells.slides.item(row + RING, column + RING) / WIDE_OPEN
        near, far = 0.5 - _DOOR_THICKNESS, 0.5 + _DOOR_THICKNESS
        if shape == PANEL_ALONG_X:
            return Vector(column + opening, 0, row + near), Vector(column + 1, 1, row + far)
        if shape == PANEL_ALONG_Y:
            return Vector(column + near, 0, row + opening), Vector(column + far, 1, row + 1)
        return Vector(column, 0, row), Vector(column + 1, 1, row + 1)

    def _blocks(self, column: int, row: int) -> bool:
        """Return whether a cell holds a wall, or a door that is not wide open."""
        cells, index = self._raycaster.cells, (row + RING, column + RING)
        return cells.shapes.item(index) >= PANEL_ALONG_X and cells.slides.item(index) < WIDE_OPEN

    def _cast(self, origin: Vector, direction: Vector, reach: float) -> _Found | None:
        # The floor and the ceiling are endless, and stop only the rays that face them.
        plane: _Found = _NOTHING
        if direction.y < 0 <= origin.y:
            plane = origin.y / -direction.y, UP
        elif direction.y > 0 and origin.y <= 1 and not self._raycaster.materials.sky:
            plane = (1 - origin.y) / direction.y, Vector(0, -1, 0)

        # Walk through the cells that the ray crosses, by DDA.
        rows, columns = self._map.shape
        enter, leave, _ = _clip(origin, direction, Vector(0, 0, 0), Vector(columns, 1, rows))
        distance = max(enter, 0.0)
        if distance <= leave:
            x, _, z = origin + direction * distance
            column, row = min(max(int(x), 0), columns - 1), min(max(int(z), 0), rows - 1)
            while distance <= min(leave, reach) and 0 <= column < columns and 0 <= row < rows:
                if self._blocks(column, row):
                    near, far, normal = _clip(origin, direction, *self._box(column, row))
                    if 0 <= near <= far:
                        return near, normal
                next_x = _to_line(column, origin.x, direction.x)
                next_z = _to_line(row, origin.z, direction.z)
                if (distance := min(next_x, next_z)) == math.inf:
                    break
                if next_x < next_z:
                    column += 1 if direction.x > 0 else -1
                else:
                    row += 1 if direction.z > 0 else -1
        return None if plane is _NOTHING else plane

    def _triangles_in(self, low: Vector, high: Vector) -> Array3D[np.float64]:
        left, top, right, bottom = (max(int(n), 0) for n in (low.x, low.z, high.x, high.z))
        rows, columns = self._map.shape
        near = product(range(left, min(right + 1, columns)), range(top, min(bottom + 1, rows)))
        boxes = [self._box(*cell) for cell in near if self._blocks(*cell)]
        # The floor is a thick slab, and so is the ceiling for a ball that is under it.
        boxes.append((Vector(low.x, -1, low.z), Vector(high.x, 0, high.z)))
        if (low.y + high.y) / 2 < 1 and not self._raycaster.materials.sky:
            boxes.append((Vector(low.x, 1, low.z), Vector(high.x, 2, high.z)))
        return box_triangles(*np.swapaxes(boxes, 0, 1))

    def _escape(self, position: Vector, radius: float) -> Vector:
        if radius > _MAX_RADIUS:
            raise ValueError(f"radius must be at most {_MAX_RADIUS} cells, not {radius}")
        x, y, z = position
        y = y if y > 0 else radius
        rows, columns = self._map.shape
        if not (y < 1 and 0 <= x < columns and 0 <= z < rows) or self._map[int(z), int(x)] != BLOCK:
            return Vector(x, y, z)
        # The ball is in a wall. Take it to the nearest open cell in its row or its column.
        xs = np.flatnonzero(self._map[int(z)] != BLOCK)
        zs = np.flatnonzero(self._map[:, int(x)] != BLOCK)
        margin = min(radius, 0.5)
        exits = [Vector(n, y, z) for n in np.clip(x, xs + margin, xs + 1 - margin).tolist()]
        exits += [Vector(x, y, n) for n in np.clip(z, zs + margin, zs + 1 - margin).tolist()]
        return min(exits, key=lambda each: math.dist(each, position), default=Vector(x, y, z))


def _to_line(cell: int, origin: float, direction: float) -> float:
    """Return the distance at which a ray leaves a cell along one axis."""
    return (cell + (direction > 0) - origin) / direction if direction else math.inf


def _clip(
    origin: Vector, direction: Vector, low: Vector, high: Vector
) -> tuple[float, float, Vector]:
    """Return where a ray enters and leaves a box, and the normal where it enters (slab method).

    If it misses, it leaves before it enters.
    """
    enter, leave, normal = -math.inf, math.inf, UP
    for axis, (start, step) in enumerate(zip(origin, direction, strict=True)):
        if step:
            near, far = sorted(((low[axis] - start) / step, (high[axis] - start) / step))
            if near > enter:
                enter = near
                normal = Vector(*(-math.copysign(1, step) if n == axis else 0 for n in range(3)))
            leave = min(leave, far)
        elif not low[axis] <= start <= high[axis]:
            return math.inf, -math.inf, UP
    return enter, leave, normal
