"""The board is a map's cells as the arrays that rays and movement use. Its doors slide."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from retro3d.formats.cub import cells
from retro3d.formats.cub.cells import Shape
from retro3d.formats.cub.model import CubMap
from retro3d.gfx.raycast.cells import (
    BLOCK,
    EMPTY,
    PANEL_ALONG_X,
    PANEL_ALONG_Y,
    PROP,
    RING,
    WIDE_OPEN,
    Cells,
    orient_doors,
)
from retro3d.scenes.maze.world.player import Player

PASSABLE = 0.75 * WIDE_OPEN
_SLIDE_SECONDS, _OPEN_SECONDS = 0.6, 4.0


def build_board(cub: CubMap) -> Cells:
    tiles = np.pad(cub.grid, RING)
    codes = {Shape.FLAT: EMPTY, Shape.BILLBOARD: PROP, Shape.PANEL: PANEL_ALONG_X}
    kinds = [tile.kind for tile in cub.tiles]
    # An enemy's cell is empty, since the enemy only starts there.
    tile_shapes = [EMPTY if kind.enemy_type else codes.get(kind.shape, BLOCK) for kind in kinds]
    shapes = np.array(tile_shapes, np.uint8)[tiles]
    orient_doors(shapes)
    slides = [WIDE_OPEN if tile.kind == cells.OPEN_DOOR else 0 for tile in cub.tiles]
    return Cells(shapes, tiles, np.array(slides, np.uint8)[tiles])


def _lone_doors(board: Cells) -> NDArray[np.bool_]:
    """Return a mask of the doors that lack a post on some side, and so could be seen edge-on."""
    is_post = board.shapes >= PANEL_ALONG_X
    is_lone = is_post & (board.shapes != BLOCK)
    ys, xs = np.nonzero(is_lone)
    has_posts = (is_post[ys, xs - 1] & is_post[ys, xs + 1]) | (
        is_post[ys - 1, xs] & is_post[ys + 1, xs]
    )
    is_lone[ys, xs] = ~has_posts
    return is_lone


@dataclass
class _Motion:
    openness: float
    open_for: float  # seconds until it starts to close


class Doors:
    """Doors moves doors and secret walls. It tracks only those in use, so any number is cheap."""

    def __init__(self, board: Cells) -> None:
        self._board = board
        # Edge-on, a panel would be a wall that can't be seen, so a lone door is a block while shut.
        self._is_lone = _lone_doors(board)[RING:, RING:]
        self._shapes[self._is_lone & (self._slides == 0)] = BLOCK
        self._moving: dict[tuple[int, int], _Motion] = {}

    # These NumPy views are not stored, because a copy of the maze would detach them from its board.
    @property
    def _slides(self) -> NDArray[np.uint8]:
        return self._board.slides[RING:, RING:]

    @property
    def _shapes(self) -> NDArray[np.uint8]:
        return self._board.shapes[RING:, RING:]

    def is_passable(self, x: int, y: int) -> bool:
        return bool(self._slides[y, x] >= PASSABLE)

    def is_opening(self, x: int, y: int) -> bool:
        """Return whether a door is open or on its way to being so."""
        motion = self._moving.get((x, y))
        return motion.open_for > 0 if motion else self.is_passable(x, y)

    def toggle(self, x: int, y: int) -> None:
        open_for = 0.0 if self.is_opening(x, y) else _SLIDE_SECONDS + _OPEN_SECONDS
        self._moving[x, y] = _Motion(int(self._slides[y, x]) / WIDE_OPEN, open_for)

    def slide_away(self, x: int, y: int) -> None:
        """Open a secret wall, for good."""
        self._moving[x, y] = _Motion(0.0, math.inf)

    def update(self, dt: float, player: Player) -> list[tuple[int, int]]:
        """Slide the doors, and return those that have just shut."""
        shut = []
        for (x, y), motion in list(self._moving.items()):
            motion.open_for -= dt
            if player.overlaps(x, y):
                motion.open_for = max(motion.open_for, _SLIDE_SECONDS)
            change = dt / _SLIDE_SECONDS if motion.open_for > 0 else -dt / _SLIDE_SECONDS
            motion.openness = min(max(motion.openness + change, 0), 1)
            self._slides[y, x] = round(motion.openness * WIDE_OPEN)
            if self._shapes[y, x] == BLOCK:  # it turns into a panel that faces the player
                is_beside = abs(player.x - x - 0.5) > abs(player.y - y - 0.5)
                self._shapes[y, x] = PANEL_ALONG_Y if is_beside else PANEL_ALONG_X
            if motion.openness == 1 and motion.open_for == math.inf:
                del self._moving[x, y]
                self._shapes[y, x] = EMPTY
            elif motion.openness == 0 and motion.open_for <= 0:
                del self._moving[x, y]
                shut.append((x, y))
                if self._is_lone[y, x]:
                    self._shapes[y, x] = BLOCK
        return shut
