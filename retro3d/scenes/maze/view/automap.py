"""The minimap and the full map. Both show only what the player has seen."""

import numpy as np
from numpy.typing import NDArray

from retro3d.formats.cub import cells
from retro3d.geometry.placement import Rect
from retro3d.gfx.color import BLACK, WHITE
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.gfx.lines import LineEnd, LineStyle, rasterize_line
from retro3d.gfx.raycast.cells import EMPTY, MAX_TILES, RING, Cells
from retro3d.kernels.binding import Unchecked
from retro3d.kernels.jit import helper, kernel, signed
from retro3d.kernels.signatures import Array1D, Array2D
from retro3d.scenes.maze.level import Level
from retro3d.scenes.maze.world.player import Vector2
from retro3d.scenes.maze.world.sight import (
    EXPLORE_RANGE,
    Fan,
    FanFields,
    GridArrays,
    distance_to_wall,
    fan_fields,
    fan_ray,
)
from retro3d.ui.layout import MARGIN, draw_labels, to_pixels

_FAN_COLOR, _FAN_RAYS = 0xB8A040, 14
_FULL_MAP_MARGIN, _MAX_CELL_SIZE = 16, 12  # dots
_UNSEEN, _FLOOR, _BORDER = cells.OUTSIDE.map_color, cells.FLOOR.map_color, cells.WALL.map_color
_MARKED = (cells.DOOR, cells.LOCKED, cells.KEY, cells.PICKUP, cells.EXIT)
_LEGEND = [("M: close", WHITE), *((kind.name, kind.map_color) for kind in _MARKED)]
_UNLOCKED = MAX_TILES - 1  # no map has this tile, so it can give an unlocked door its color


#: The min x and y of the part of the board that shows, in pixels, and the pixels per cell.
_Window = tuple[int, int, int]


@helper
def _fill_square(inset: NDArray[np.uint32], left: int, top: int, side: int, color: int) -> None:
    """Fill a square, clipped to the inset."""
    for y in range(max(top, 0), min(top + side, inset.shape[0])):
        for x in range(max(left, 0), min(left + side, inset.shape[1])):
            inset[np.uintp(y), np.uintp(x)] = color


@helper
def _paint_player(inset: NDArray[np.uint32], board: Cells, fan: Fan, window: _Window) -> None:
    left, top, zoom = window
    x, y = fan.x * zoom - left, fan.y * zoom - top
    for index in range(_FAN_RAYS):
        dx, dy = fan_ray(fan, index, _FAN_RAYS)
        reach = zoom * min(
            distance_to_wall(board, fan.x, fan.y, dx, dy, EXPLORE_RANGE), EXPLORE_RANGE
        )
        end = LineEnd(x + dx * reach, y + dy * reach, 0.0)
        rasterize_line(inset, None, LineEnd(x, y, 0.0), end, LineStyle(_FAN_COLOR, False, 1.0))
    for side, color in (zoom // 2 + 3, BLACK), (zoom // 2 + 1, WHITE):
        _fill_square(inset, round(x - side / 2), round(y - side / 2), side, color)


@Unchecked
@kernel
def _paint_map(
    inset: Array2D[np.uint32],
    arrays: GridArrays,
    tiles: Array2D[np.uint8],
    seen: Array2D[np.bool_],
    tile_colors: Array1D[np.uint32],
    window: _Window,
    fan: FanFields,
) -> None:
    """Paint the cells, then the player with their field of view, and then a border."""
    board, (left, top, zoom) = Cells(*arrays), window
    (height, width), (rows, columns) = inset.shape, seen.shape
    for y in range(top // zoom, (top + height) // zoom + 1):
        for x in range(left // zoom, (left + width) // zoom + 1):
            color = _UNSEEN
            if 0 <= x < columns and 0 <= y < rows and seen[y, x]:
                color = _FLOOR if board.shapes[y, x] == EMPTY else signed(tile_colors[tiles[y, x]])
            _fill_square(inset, x * zoom - left, y * zoom - top, zoom, color)
    _paint_player(inset, board, Fan(*fan), window)
    for x in range(width):
        inset[0, x] = inset[height - 1, x] = _BORDER
    for y in range(height):
        inset[y, 0] = inset[y, width - 1] = _BORDER


def minimap_box(frame: Framebuffer) -> Rect:
    side, margin = min(frame.width, frame.height) // 4, to_pixels(frame, MARGIN)
    return Rect(frame.width - margin - side, margin, side, side)


class Automap:
    def __init__(self, level: Level) -> None:
        self._level = level
        self._colors = np.full(MAX_TILES, cells.DOOR.map_color, np.uint32)
        self._colors[: len(level.kinds)] = [kind.map_color for kind in level.kinds]
        self._tiles = level.board.tiles.copy()

    def draw_minimap(self, frame: Framebuffer, half_width: float) -> None:
        """Draw the player's surroundings. `half_width` is the tangent of half the field of view."""
        (x, y, _), box = self._level.player.pose, minimap_box(frame)
        self._draw(frame, box, (x + RING, y + RING), max(2, box.width // 15), half_width)

    def draw_full_map(self, frame: Framebuffer, half_width: float) -> None:
        """Draw all that was seen, or the part around the player if that would be too small."""
        margin = to_pixels(frame, _FULL_MAP_MARGIN)
        box = Rect(margin, margin, frame.width - 2 * margin, frame.height - 2 * margin)
        low, high = self._level.explored.bounds
        zoom = int(min((box[2:] / (high - low + 2)).min(), to_pixels(frame, _MAX_CELL_SIZE)))
        x, y, _ = self._level.player.pose
        center = (low + high) / 2 if zoom >= 2 else (x + RING, y + RING)
        self._draw(frame, box, (center[0], center[1]), max(zoom, 2), half_width)
        draw_labels(frame, _LEGEND)

    def _draw(
        self, frame: Framebuffer, box: Rect, center: Vector2, zoom: int, half_width: float
    ) -> None:
        (left, top, width, height), level = box, self._level
        if min(width, height) < 8:
            return
        for x, y in level.unlocked:
            self._tiles[y + RING, x + RING] = _UNLOCKED
        window = round(center[0] * zoom) - width // 2, round(center[1] * zoom) - height // 2, zoom
        inset = np.empty((height, width), np.uint32)
        coloring = self._tiles, level.explored.seen, self._colors
        fan = fan_fields(level.player, half_width)
        _paint_map.call(inset, level.board[:], *coloring, window, fan)
        frame.pixels[top : top + height, left : left + width] = inset
