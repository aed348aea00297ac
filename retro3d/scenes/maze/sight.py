"""What the player can see, as a rule of the game: it depends on no frame and no renderer."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from retro3d.gfx.raycast.grid import BLOCK, PANEL_ALONG_X, PANEL_ALONG_Y, WIDE_OPEN, Grid
from retro3d.kernels.jit import helper, kernel
from retro3d.kernels.signatures import Array2D
from retro3d.scenes.maze.board import RING
from retro3d.scenes.maze.player import Player

_NEAREST = 1e-3  # so that a ray always has a length
_SURVEY_RAYS, _SURVEY_HALF_WIDTH = 96, 1.0
SURVEY_REACH, _SURVEY_STEP = 24.0, 0.5  # cells ahead

#: Kernels take these as plain tuples, which Numba passes faster than named ones.
GridArrays = tuple[Array2D[np.uint8], Array2D[np.uint8], Array2D[np.uint8]]
FanFields = tuple[float, float, float, float, float]


@helper
def _first_hit(
    board: Grid, x: float, y: float, dx: float, dy: float, enough: float
) -> tuple[float, int, int]:
    """The distance that `line_of_sight` gives, and the column and row where the ray ends.

    Each step moves along one axis only, so a ray can't slip between two walls that touch corners.
    """
    # A ray along an axis leans a hair, so that the other axis's lines are far, not undefined.
    dx, dy = dx if dx else 1e-30, dy if dy else 1e-30
    column, row = int(x), int(y)
    while True:
        shape, gap = board.shapes[row, column], board.slides[row, column] / WIDE_OPEN
        if shape == PANEL_ALONG_X:
            to_panel = (row + 0.5 - y) / dy
            if to_panel > 0.0 and gap <= x + to_panel * dx - column < 1.0:
                return to_panel, column, row
        if shape == PANEL_ALONG_Y:
            to_panel = (column + 0.5 - x) / dx
            if to_panel > 0.0 and gap <= y + to_panel * dy - row < 1.0:
                return to_panel, column, row
        to_next_column = (column + (dx > 0.0) - x) / dx
        to_next_row = (row + (dy > 0.0) - y) / dy
        if to_next_row <= to_next_column:
            row, distance = row + (1 if dy > 0.0 else -1), to_next_row
        else:
            column, distance = column + (1 if dx > 0.0 else -1), to_next_column
        if board.shapes[row, column] == BLOCK or distance >= enough:
            return distance, column, row


@helper
def line_of_sight(board: Grid, x: float, y: float, dx: float, dy: float, enough: float) -> float:
    """How many times (dx, dy) fits between a place on the board and the first wall or door.

    The search ends early, at some answer that is `enough` or more.
    """
    return _first_hit(board, x, y, dx, dy, enough)[0]


def cells_ahead(player: Player, reach: float) -> Iterator[tuple[int, int]]:
    """The map's cells along the player's gaze. Each shares a side with the one before it."""
    x, y, angle = player.pose
    dx, dy = math.cos(math.radians(angle)), -math.sin(math.radians(angle)) or 1e-30
    column, row, distance = int(x), int(y), 0.0
    while distance <= reach:
        yield column, row
        to_next_column, to_next_row = (column + (dx > 0) - x) / dx, (row + (dy > 0) - y) / dy
        if to_next_row <= to_next_column:
            row, distance = row + (1 if dy > 0 else -1), to_next_row
        else:
            column, distance = column + (1 if dx > 0 else -1), to_next_column


@kernel
def stretch_to_walls(board: Grid, x: float, y: float, rays: Array2D[np.float64]) -> None:
    for n in range(len(rays)):
        dx, dy = rays[n, 0], rays[n, 1]
        distance = line_of_sight(board, x, y, dx, dy, np.inf)
        distance = distance if distance > _NEAREST else _NEAREST
        rays[n, 0], rays[n, 1] = dx * distance, dy * distance


class Fan(NamedTuple):
    """Rays from a place on the board."""

    x: float
    y: float
    ahead_x: float
    ahead_y: float
    half_width: float  # the tangent of half its angle


def fan_of(player: Player, half_width: float) -> FanFields:
    """The fields of a `Fan`, in a plain tuple, which is quicker to pass to a kernel."""
    x, y, angle = player.pose
    turn = math.radians(angle)
    return x + RING, y + RING, math.cos(turn), -math.sin(turn), float(half_width)


@helper
def fan_ray(fan: Fan, number: int, count: int) -> tuple[float, float]:
    """From left to right. Each reaches 1 ahead."""
    sideways = fan.half_width * ((2 * number + 1) / count - 1.0)
    return fan.ahead_x - sideways * fan.ahead_y, fan.ahead_y + sideways * fan.ahead_x


def look_around(board: Grid, player: Player, half_width: float, count: int) -> NDArray[np.float64]:
    """From the player to the wall along each ray of a fan, as (count, 2) offsets in cells."""
    fan = Fan(*fan_of(player, half_width))
    rays = np.array([fan_ray(fan, number, count) for number in range(count)])
    stretch_to_walls(board, fan.x, fan.y, rays)
    return rays


@helper
def _mark(seen: NDArray[np.bool_], corners: NDArray[np.float64], x: int, y: int) -> None:
    if not seen[y, x]:
        seen[y, x] = True
        corners[0, 0], corners[0, 1] = min(corners[0, 0], x), min(corners[0, 1], y)
        corners[1, 0], corners[1, 1] = max(corners[1, 0], x + 1), max(corners[1, 1], y + 1)


@kernel
def _mark_seen(
    layers: GridArrays,
    fields: FanFields,
    seen: Array2D[np.bool_],
    corners: Array2D[np.float64],
) -> None:
    board, fan = Grid(*layers), Fan(*fields)
    for number in range(_SURVEY_RAYS):
        dx, dy = fan_ray(fan, number, _SURVEY_RAYS)
        reach, column, row = _first_hit(board, fan.x, fan.y, dx, dy, SURVEY_REACH)
        _mark(seen, corners, column, row)
        for step in range(math.ceil(reach / _SURVEY_STEP)):
            distance = step * _SURVEY_STEP
            _mark(seen, corners, int(fan.x + dx * distance), int(fan.y + dy * distance))


class Explored:
    """The cells of the board that the player has seen."""

    def __init__(self, board: Grid, player: Player) -> None:
        self.seen = np.zeros(board.shapes.shape, bool)
        #: The least and the greatest (x, y) of all that was seen.
        self.corners = np.array([(player.x, player.y)] * 2) + RING
        self._surveyed: tuple[int, ...] = ()

    def survey(self, board: Grid, player: Player, seconds: float) -> None:
        """Mark what is in front of the player. Its fan is fixed, whatever the frame's size."""
        x, y, angle = player.pose
        roughly = (int(4 * x), int(4 * y), int(angle / 6), int(5 * seconds))
        if roughly != self._surveyed:
            self._surveyed = roughly
            _mark_seen(board[:], fan_of(player, _SURVEY_HALF_WIDTH), self.seen, self.corners)
