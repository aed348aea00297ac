"""The player's pose, and collision with walls and props."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from retro3d.argument_errors import public
from retro3d.errors import check_range

RADIUS = 0.22
Vector2 = tuple[float, float]
#: This gives half the side of the square that a cell blocks: 0.5 for a wall, and less for a prop.
ObstacleSize = Callable[[int, int], float]


@public
class Player:
    """A Player has a position in cells, with x east and y south, and an angle in degrees.

    The angle is 0 for east and 90 for north.
    """

    __slots__ = ("_angle", "_limits", "_look", "_x", "_y")  # so that a misspelled name is an error

    def __init__(self, pose: tuple[float, float, float], rows: int, columns: int) -> None:
        self._limits = (columns - 1e-9, rows - 1e-9)
        self.x, self.y, self.angle = pose
        self.look = 0.0  # the tangent of the pitch

    # Rays trust the position to be on the map, so it is checked whenever it is set.
    @property
    def x(self) -> float:
        return self._x

    @x.setter
    def x(self, value: float) -> None:
        self._x = check_range("the player's x", value, 0, self._limits[0])

    @property
    def y(self) -> float:
        return self._y

    @y.setter
    def y(self, value: float) -> None:
        self._y = check_range("the player's y", value, 0, self._limits[1])

    @property
    def angle(self) -> float:
        return self._angle

    @angle.setter
    def angle(self, value: float) -> None:
        self._angle = check_range("the player's angle", value, -1e15, 1e15) % 360

    @property
    def look(self) -> float:
        return self._look

    @look.setter
    def look(self, value: float) -> None:
        self._look = check_range("the player's look", value, -1, 1)

    @property
    def pose(self) -> tuple[float, float, float]:
        return self._x, self._y, self._angle

    @property
    def direction(self) -> Vector2:
        """The unit vector that the player faces."""
        radians = math.radians(self._angle)
        return math.cos(radians), -math.sin(radians)

    def turn_to(self, x: ArrayLike, y: ArrayLike) -> Any:
        """Return how many degrees to the right each point lies, from -180 to 180."""
        bearing = np.degrees(np.arctan2(self._y - np.asarray(y), np.asarray(x) - self._x))
        return (self._angle - bearing + 180) % 360 - 180

    def overlaps(self, cell_x: int, cell_y: int) -> bool:
        offset = _offset_from_square((cell_x, cell_y, 0.5), self._x, self._y)
        return math.hypot(*offset) < RADIUS - 1e-6

    def move(self, dx: float, dy: float, obstacle: ObstacleSize) -> None:
        """Move by less than RADIUS, as a disc that is pushed back out of whatever it enters.

        The push is along the surface's normal, so the rest of the motion slides along it.
        """
        x, y = self._x + dx, self._y + dy
        near = [
            (cell_x, cell_y, half)
            for cell_y in range(math.floor(y - RADIUS), math.floor(y + RADIUS) + 1)
            for cell_x in range(math.floor(x - RADIUS), math.floor(x + RADIUS) + 1)
            if (half := obstacle(cell_x, cell_y))
        ]
        # Resolve the nearest first, or the corner between two wall cells would snag the disc.
        near.sort(key=lambda square: math.hypot(*_offset_from_square(square, x, y)))
        for square in near:
            away_x, away_y = _offset_from_square(square, x, y)
            gap = math.hypot(away_x, away_y)
            if 0 < gap < RADIUS:
                x, y = x + away_x * (RADIUS / gap - 1), y + away_y * (RADIUS / gap - 1)
        cell = math.floor(x), math.floor(y)
        if cell != (int(self._x), int(self._y)) and obstacle(*cell) == 0.5:
            return  # wedged beside a prop, whose push would put the disc inside a wall
        self.x, self.y = min(max(x, 0), self._limits[0]), min(max(y, 0), self._limits[1])


def _offset_from_square(square: tuple[int, int, float], x: float, y: float) -> Vector2:
    """Return the vector to (x, y) from the nearest point of a square centered in a cell."""
    cell_x, cell_y, half = square
    dx, dy = x - cell_x - 0.5, y - cell_y - 0.5
    return dx - min(max(dx, -half), half), dy - min(max(dy, -half), half)
