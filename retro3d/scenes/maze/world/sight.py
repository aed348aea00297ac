"""What the player can see. This is a rule of the game, so it depends on no frame or renderer."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from retro3d.gfx.raycast.cells import BLOCK, PANEL_ALONG_X, PANEL_ALONG_Y, RING, WIDE_OPEN, Cells
from retro3d.kernels.binding import Unchecked
from retro3d.kernels.jit import helper, kernel
from retro3d.kernels.signatures import Array2D
from retro3d.scenes.maze.world.player import Player

_EXPLORE_RAYS, _EXPLORE_HALF_WIDTH = 96, 1.0
EXPLORE_RANGE, _EXPLORE_STEP = 24.0, 0.5  # cells ahead

#: Kernels take these as plain tuples, which Numba passes faster than named ones.
GridArrays = tuple[Array2D[np.uint8], Array2D[np.uint8], Array2D[np.uint8]]
FanFields = tuple[float, float, float, float, float]


@helper
def _first_hit(
    board: Cells, x: float, y: float, dx: float, dy: float, max_t: float
) -> tuple[float, int, int]:
    """Walk a ray through the grid (DDA), and return its distance and the cell where it ends.

    Each step moves along one axis, so a ray can't slip between two walls that touch at a corner.
    """
    # Tilt a ray that runs along an axis, to avoid dividing by zero.
    dx, dy = dx if dx else 1e-30, dy if dy else 1e-30
    column, row = int(x), int(y)
    while True:
        # A door is a panel across the middle of its cell, and the ray may pass through its gap.
        shape = board.shapes[row, column]
        gap = board.slides[row, column] / WIDE_OPEN
        if shape == PANEL_ALONG_X:
            to_panel = (row + 0.5 - y) / dy
            if to_panel > 0.0 and gap <= x + to_panel * dx - column < 1.0:
                return to_panel, column, row
        if shape == PANEL_ALONG_Y:
            to_panel = (column + 0.5 - x) / dx
            if to_panel > 0.0 and gap <= y + to_panel * dy - row < 1.0:
                return to_panel, column, row
        # Step to whichever grid line is nearer.
        to_next_column = (column + (dx > 0.0) - x) / dx
        to_next_row = (row + (dy > 0.0) - y) / dy
        if to_next_row <= to_next_column:
            row, distance = row + (1 if dy > 0.0 else -1), to_next_row
        else:
            column, distance = column + (1 if dx > 0.0 else -1), to_next_column
        if board.shapes[row, column] == BLOCK or distance >= max_t:
            return distance, column, row


@helper
def distance_to_wall(board: Cells, x: float, y: float, dx: float, dy: float, max_t: float) -> float:
    """Return the distance to the first wall or door, in multiples of (dx, dy).

    The ray starts at a position on the board, and gives up once it has passed `max_t`.
    """
    return _first_hit(board, x, y, dx, dy, max_t)[0]


def cells_ahead(player: Player, reach: float) -> Iterator[tuple[int, int]]:
    """Yield the map cells that the player faces. Each shares a side with the one before it."""
    (x, y, _), (dx, dy) = player.pose, player.direction
    dy = dy or 1e-30
    column, row, distance = int(x), int(y), 0.0
    while distance <= reach:
        yield column, row
        to_next_column, to_next_row = (column + (dx > 0) - x) / dx, (row + (dy > 0) - y) / dy
        if to_next_row <= to_next_column:
            row, distance = row + (1 if dy > 0 else -1), to_next_row
        else:
            column, distance = column + (1 if dx > 0 else -1), to_next_column


def old_cells_ahead(player: Player) -> Iterator[tuple[int, int]]:
    """Yield the cells at four points ahead, as the old rules do. This can skip a corner's walls."""
    dx, dy = player.direction
    for reach in 0.4, 0.8, 1.2, 1.6:
        yield math.floor(player.x + reach * dx), math.floor(player.y + reach * dy)


class Fan(NamedTuple):
    """A Fan is a spread of rays from a position on the board."""

    x: float
    y: float
    forward_x: float
    forward_y: float
    half_width: float  # the tangent of half its angle


def fan_fields(player: Player, half_width: float) -> FanFields:
    """Return the fields of the Fan that the player sees."""
    return player.x + RING, player.y + RING, *player.direction, float(half_width)


@helper
def fan_ray(fan: Fan, index: int, count: int) -> tuple[float, float]:
    """Return the direction of a ray, counted from the left. Its forward component is 1."""
    sideways = fan.half_width * ((2 * index + 1) / count - 1.0)
    return fan.forward_x - sideways * fan.forward_y, fan.forward_y + sideways * fan.forward_x


def cast_fan(board: Cells, player: Player, half_width: float, count: int) -> NDArray[np.float64]:
    """Return the offset from the player to the wall along each ray of a fan, as (count, 2)."""
    offsets = np.empty((count, 2))
    _cast_fan.call(board[:], fan_fields(player, half_width), offsets)
    return offsets


@Unchecked
@kernel
def _cast_fan(arrays: GridArrays, fields: FanFields, offsets: Array2D[np.float64]) -> None:
    board, fan = Cells(*arrays), Fan(*fields)
    for n in range(len(offsets)):
        dx, dy = fan_ray(fan, n, len(offsets))
        distance = distance_to_wall(board, fan.x, fan.y, dx, dy, np.inf)
        offsets[n, 0], offsets[n, 1] = dx * distance, dy * distance


@helper
def distance_in_view(board: Cells, fan: Fan, map_x: float, map_y: float) -> float:
    """Return the distance to a point of the map, or infinity if it is hidden or outside the fan."""
    dx, dy = map_x + RING - fan.x, map_y + RING - fan.y
    ahead, aside = dx * fan.forward_x + dy * fan.forward_y, dy * fan.forward_x - dx * fan.forward_y
    is_in_fan = abs(aside) <= ahead * fan.half_width
    if is_in_fan and distance_to_wall(board, fan.x, fan.y, dx, dy, 1.0) >= 1.0:
        return math.hypot(dx, dy)
    return math.inf


@helper
def _mark(seen: NDArray[np.bool_], bounds: NDArray[np.float64], x: int, y: int) -> None:
    if not seen[y, x]:
        seen[y, x] = True
        bounds[0, 0], bounds[0, 1] = min(bounds[0, 0], x), min(bounds[0, 1], y)
        bounds[1, 0], bounds[1, 1] = max(bounds[1, 0], x + 1), max(bounds[1, 1], y + 1)


@Unchecked
@kernel
def _mark_seen(
    arrays: GridArrays, fields: FanFields, seen: Array2D[np.bool_], bounds: Array2D[np.float64]
) -> None:
    board, fan = Cells(*arrays), Fan(*fields)
    for index in range(_EXPLORE_RAYS):
        dx, dy = fan_ray(fan, index, _EXPLORE_RAYS)
        reach, column, row = _first_hit(board, fan.x, fan.y, dx, dy, EXPLORE_RANGE)
        _mark(seen, bounds, column, row)
        for step in range(math.ceil(reach / _EXPLORE_STEP)):
            distance = step * _EXPLORE_STEP
            _mark(seen, bounds, int(fan.x + dx * distance), int(fan.y + dy * distance))


class Explored:
    """Explored remembers which cells of the board the player has seen, for the automap."""

    def __init__(self, board: Cells, player: Player) -> None:
        self.seen = np.zeros(board.shapes.shape, bool)
        #: The min and max (x, y) of all that was seen.
        self.bounds = np.array([(player.x, player.y)] * 2) + RING
        self._last_pose: tuple[int, ...] = ()

    def update(self, board: Cells, player: Player, seconds: float) -> None:
        """Mark the cells in front of the player, unless that was just done from this pose."""
        x, y, angle = player.pose
        rough_pose = (int(4 * x), int(4 * y), int(angle / 6), int(5 * seconds))
        if rough_pose != self._last_pose:
            self._last_pose = rough_pose
            fan = fan_fields(player, _EXPLORE_HALF_WIDTH)
            _mark_seen.call(board[:], fan, self.seen, self.bounds)
