"""The minimap and the large map. Both show only what the player has seen."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from retro3d.formats.cub import cells
from retro3d.geometry.placement import Rect
from retro3d.gfx.color import BLACK, WHITE
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.gfx.lines import LineEnd, LineStyle, stroke_thin
from retro3d.gfx.raycast.grid import EMPTY, MAX_TILES, Grid
from retro3d.kernels.jit import helper, kernel
from retro3d.kernels.signatures import Array1D, Array2D
from retro3d.scenes.maze.board import RING
from retro3d.scenes.maze.level import Level
from retro3d.scenes.maze.sight import (
    SURVEY_REACH,
    Fan,
    FanFields,
    GridArrays,
    fan_of,
    fan_ray,
    line_of_sight,
)
from retro3d.ui.layout import MARGIN, draw_labels, to_pixels

_FAN_COLOR, _FAN_RAYS = 0xB8A040, 14
_WHOLE_MARGIN, _LARGEST_CELL = 16, 12  # dots
_UNSEEN, _FLOOR, _BORDER = cells.OUTSIDE.map_color, cells.FLOOR.map_color, cells.WALL.map_color
_MARKED = (cells.DOOR, cells.LOCKED, cells.KEY, cells.PICKUP, cells.EXIT)
_LEGEND = [("M: close", WHITE), *((kind.name, kind.map_color) for kind in _MARKED)]
_UNLOCKED = MAX_TILES - 1  # a tile that no map has


class _Coloring(NamedTuple):
    """What decides each cell's color."""

    tiles: NDArray[np.uint8]
    seen: NDArray[np.bool_]
    colors: NDArray[np.uint32]  # of each tile


class _Window(NamedTuple):
    """The part of the board that shows. Its corner is in pixels from the board's."""

    left: int
    top: int
    zoom: int  # pixels to a cell


@helper
def _cell_color(board: Grid, coloring: _Coloring, x: int, y: int) -> int:
    rows, columns = board.shapes.shape
    if not (0 <= x < columns and 0 <= y < rows and coloring.seen[y, x]):
        return _UNSEEN
    return _FLOOR if board.shapes[y, x] == EMPTY else int(coloring.colors[coloring.tiles[y, x]])


@helper
def _fill(inset: NDArray[np.uint32], left: int, top: int, side: int, color: int) -> None:
    """A square, clipped."""
    for y in range(max(top, 0), min(top + side, inset.shape[0])):
        for x in range(max(left, 0), min(left + side, inset.shape[1])):
            inset[np.uintp(y), np.uintp(x)] = color


@helper
def _paint_cells(
    inset: NDArray[np.uint32], board: Grid, coloring: _Coloring, window: _Window
) -> None:
    (height, width), (left, top, zoom) = inset.shape, window
    for y in range(top // zoom, (top + height) // zoom + 1):
        for x in range(left // zoom, (left + width) // zoom + 1):
            _fill(inset, x * zoom - left, y * zoom - top, zoom, _cell_color(board, coloring, x, y))


@helper
def _paint_player(inset: NDArray[np.uint32], board: Grid, fan: Fan, window: _Window) -> None:
    left, top, zoom = window
    x, y = fan.x * zoom - left, fan.y * zoom - top
    for number in range(_FAN_RAYS):
        dx, dy = fan_ray(fan, number, _FAN_RAYS)
        reach = zoom * min(line_of_sight(board, fan.x, fan.y, dx, dy, SURVEY_REACH), SURVEY_REACH)
        end = LineEnd(x + dx * reach, y + dy * reach, 0.0)
        stroke_thin(inset, None, LineEnd(x, y, 0.0), end, LineStyle(_FAN_COLOR, False, 1.0))
    for side, color in (zoom // 2 + 3, BLACK), (zoom // 2 + 1, WHITE):
        _fill(inset, round(x - side / 2), round(y - side / 2), side, color)


@kernel
def _paint_map(
    inset: Array2D[np.uint32],
    layers: GridArrays,
    coloring: tuple[Array2D[np.uint8], Array2D[np.bool_], Array1D[np.uint32]],
    window: tuple[int, int, int],
    fan: FanFields,
) -> None:
    board, (height, width) = Grid(*layers), inset.shape
    _paint_cells(inset, board, _Coloring(*coloring), _Window(*window))
    _paint_player(inset, board, Fan(*fan), _Window(*window))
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
        self._tiles, self._unlocked = level.board.tiles.copy(), 0

    def draw_minimap(self, frame: Framebuffer, half_width: float) -> None:
        """`half_width` is that of the view, as a tangent."""
        (x, y, _), box = self._level.player.pose, minimap_box(frame)
        self._draw(frame, box, (x + RING, y + RING), max(2, box.width // 15), half_width)

    def draw_whole(self, frame: Framebuffer, half_width: float) -> None:
        """All that was seen, or the part around the player if that would be too fine to read."""
        margin = to_pixels(frame, _WHOLE_MARGIN)
        box = Rect(margin, margin, frame.width - 2 * margin, frame.height - 2 * margin)
        low, high = self._level.explored.corners
        zoom = int(min((box[2:] / (high - low + 2)).min(), to_pixels(frame, _LARGEST_CELL)))
        x, y, _ = self._level.player.pose
        center = (low + high) / 2 if zoom >= 2 else (x + RING, y + RING)
        self._draw(frame, box, (center[0], center[1]), max(zoom, 2), half_width)
        draw_labels(frame, _LEGEND)

    def _draw(
        self, frame: Framebuffer, box: Rect, center: tuple[float, float], zoom: int, spread: float
    ) -> None:
        (left, top, width, height), level = box, self._level
        if min(width, height) < 8:
            return
        if self._unlocked != len(level.unlocked):
            self._unlocked = len(level.unlocked)
            for x, y in level.unlocked:
                self._tiles[y + RING, x + RING] = _UNLOCKED
        window = round(center[0] * zoom) - width // 2, round(center[1] * zoom) - height // 2, zoom
        inset = np.empty((height, width), np.uint32)
        coloring = self._tiles, level.explored.seen, self._colors
        _paint_map(inset, level.board[:], coloring, window, fan_of(level.player, spread))
        frame.pixels[top : top + height, left : left + width] = inset
