"""Where the player is, and how they move among walls."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from retro3d.errors import check_range
from retro3d.slips import public

RADIUS = 0.22
#: Half the side of the square that a cell blocks: 0.5 for a wall, less for a prop, 0 for nothing.
Obstacle = Callable[[int, int], float]


@public
class Player:
    """x grows east and y south, in cells. The angle is in degrees: east 0, north 90."""

    __slots__ = ("_angle", "_limits", "_look", "_x", "_y")  # so that a misspelled name is an error

    def __init__(self, pose: tuple[float, float, float], rows: int, columns: int) -> None:
        self._limits = (columns - 1e-9, rows - 1e-9)
        self.x, self.y, self.angle = pose
        #: How far up the player looks, as the tangent of the angle.
        self.look = 0.0

    # Rays trust the place to be on the map, so it is checked whenever it is set.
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

    def turn_to(self, x: ArrayLike, y: ArrayLike) -> Any:
        """How many degrees to the right a place is, or each of several, from -180 to 180."""
        bearing = np.degrees(np.arctan2(self._y - np.asarray(y), np.asarray(x) - self._x))
        return (self._angle - bearing + 180) % 360 - 180

    def overlaps(self, cell_x: int, cell_y: int) -> bool:
        return math.hypot(*_away_from((cell_x, cell_y, 0.5), self._x, self._y)) < RADIUS - 1e-6

    def move(self, dx: float, dy: float, obstacle: Obstacle) -> None:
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
        # Nearest first, or the hidden corner between two wall cells would snag the disc.
        near.sort(key=lambda square: math.hypot(*_away_from(square, x, y)))
        for square in near:
            away_x, away_y = _away_from(square, x, y)
            gap = math.hypot(away_x, away_y)
            if 0 < gap < RADIUS:
                x, y = x + away_x * (RADIUS / gap - 1), y + away_y * (RADIUS / gap - 1)
        cell = math.floor(x), math.floor(y)
        if cell != (int(self._x), int(self._y)) and obstacle(*cell) == 0.5:
            return  # wedged beside a prop, whose push would put the disc inside a wall
        self.x, self.y = min(max(x, 0), self._limits[0]), min(max(y, 0), self._limits[1])


def _away_from(square: tuple[int, int, float], x: float, y: float) -> tuple[float, float]:
    """From the nearest point of a square in a cell's middle to (x, y)."""
    cell_x, cell_y, half = square
    dx, dy = x - cell_x - 0.5, y - cell_y - 0.5
    return dx - min(max(dx, -half), half), dy - min(max(dy, -half), half)
