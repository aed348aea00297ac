"""A map's cells as the arrays that movement and rays walk through."""

import numpy as np
from numpy.typing import NDArray

from retro3d.formats.cub import cells
from retro3d.formats.cub.cells import Shape
from retro3d.formats.cub.model import CubMap
from retro3d.gfx.raycast.grid import (
    BLOCK,
    EMPTY,
    PANEL_ALONG_X,
    PANEL_ALONG_Y,
    PROP,
    WIDE_OPEN,
    Grid,
)

#: The board has a ring of blocks around the map, so no ray leaves it. Map cell (0, 0) is (1, 1).
RING = 1


def build_board(cub: CubMap) -> Grid:
    tiles = np.pad(cub.grid, RING)
    codes = {Shape.FLAT: EMPTY, Shape.BILLBOARD: PROP, Shape.PANEL: PANEL_ALONG_X}
    kinds = [tile.kind for tile in cub.tiles]
    # An enemy only starts in its cell.
    of_tiles = [EMPTY if kind.breed else codes.get(kind.shape, BLOCK) for kind in kinds]
    shapes = np.array(of_tiles, np.uint8)[tiles]
    ys, xs = np.nonzero(shapes == PANEL_ALONG_X)
    # A door spans the gap between its posts: walls, or failing that other doors.
    post = np.array([0, 0, 1, 1, 2])
    along_x = post[shapes[ys, xs - 1]] + post[shapes[ys, xs + 1]]
    along_y = post[shapes[ys - 1, xs]] + post[shapes[ys + 1, xs]]
    shapes[ys, xs] = np.where(along_y > along_x, PANEL_ALONG_Y, PANEL_ALONG_X)
    slides = [WIDE_OPEN if tile.kind == cells.OPEN_DOOR else 0 for tile in cub.tiles]
    return Grid(shapes, tiles, np.array(slides, np.uint8)[tiles])


def lone_doors(board: Grid) -> NDArray[np.bool_]:
    """The doors that lack a post on one side or both, and so could be seen edge-on."""
    is_post = board.shapes >= PANEL_ALONG_X
    is_lone = is_post & (board.shapes != BLOCK)
    ys, xs = np.nonzero(is_lone)
    has_posts = (is_post[ys, xs - 1] & is_post[ys, xs + 1]) | (
        is_post[ys - 1, xs] & is_post[ys + 1, xs]
    )
    is_lone[ys, xs] = ~has_posts
    return is_lone
