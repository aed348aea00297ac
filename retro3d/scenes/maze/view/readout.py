"""The readout shows the numbers that a student's raycaster should get for the middle column."""

from typing import NamedTuple

from retro3d.formats.cub.cells import Shape
from retro3d.formats.cub.model import FACES
from retro3d.gfx.color import BLACK
from retro3d.gfx.draw2d.text import LINE_HEIGHT, text_width
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.gfx.raycast.cells import RING, SOUTH, WEST, WIDE_OPEN
from retro3d.gfx.raycast.raycaster import Hit
from retro3d.scenes.maze.level import Level
from retro3d.ui.layout import CENTER, LEFT, MARGIN, MIDDLE, TOP, anchor
from retro3d.ui.overlay import ACCENT

_CROSSHAIR = ((-5, 0, -2, 0), (2, 0, 5, 0), (0, -5, 0, -2), (0, 2, 0, 5))
_VALUES_X = 46  # dots from the names


class ColumnReading(NamedTuple):
    cell: tuple[int, int]
    char: str
    side: str  # the .cub element that textures the face, such as NO when looking north
    distance: float
    texture_column: int
    texture_width: int


def read_column(level: Level, hit: Hit) -> ColumnReading:
    cub, board = level.cub, level.board
    player, index = level.player, board.tiles[hit.y, hit.x]
    east, south = player.direction
    # Find how far along its face the ray hit, which is the texture's u coordinate.
    if hit.face >= WEST:
        along = player.y + RING + hit.depth * south - hit.y
    else:
        along = player.x + RING + hit.depth * east - hit.x
    along -= int(board.slides[hit.y, hit.x]) / WIDE_OPEN
    tile = cub.tiles[index]
    if hit.face in (SOUTH, WEST) and tile.kind.shape != Shape.PANEL:
        along = 1 - along
    width = (tile.frames[0] if tile.frames else cub.faces[hit.face]).shape[1]
    column = min(max(int(along * width), 0), width - 1)
    cell, char = (hit.x - RING, hit.y - RING), list(cub.plan.kinds)[index]
    return ColumnReading(cell, char, FACES[hit.face], hit.depth, column, width)


def draw_readout(frame: Framebuffer, level: Level, plane: float, hit: Hit) -> None:
    x, y, angle = level.player.pose
    east, south = level.player.direction
    column = read_column(level, hit)
    rows = {
        "position": f"{x:.3f}, {y:.3f}",
        "dir": f"{east:z.3f}, {south:z.3f}  ({angle % 360:.1f}°)",
        "plane": f"{-south * plane:z.3f}, {east * plane:z.3f}",
        "cell": f"{column.cell[0]}, {column.cell[1]}  '{column.char}'",
        "side": f"{column.side}  ({'0: x' if hit.face >= WEST else '1: y'} side)",
        "distance": f"{column.distance:.3f}",
        "texture": f"column {column.texture_column} of {column.texture_width}",
    }
    names, values = "\n".join(rows), "\n".join(rows.values())
    corner = anchor(frame, LEFT, TOP).moved(MARGIN, MARGIN)
    width = _VALUES_X + text_width(values)
    corner.plate(-2, -2, width + 4, len(rows) * LINE_HEIGHT + 2, BLACK, 0.7)
    corner.text(0, 0, names, ACCENT)
    corner.text(_VALUES_X, 0, values)
    anchor(frame, CENTER, MIDDLE).lines(_CROSSHAIR, ACCENT)
