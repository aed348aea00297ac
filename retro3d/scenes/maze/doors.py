"""Sliding doors and secret walls. Only those in use are tracked, so a map may have any number."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from retro3d.gfx.raycast.grid import BLOCK, EMPTY, PANEL_ALONG_X, PANEL_ALONG_Y, WIDE_OPEN, Grid
from retro3d.scenes.maze.board import RING, lone_doors
from retro3d.scenes.maze.player import Player

SLIDE_SECONDS = 0.6
OPEN_SECONDS = 4.0
PASSABLE = 0.75 * WIDE_OPEN


@dataclass
class _Motion:
    openness: float
    open_for: float  # seconds until it starts to close


class Doors:
    def __init__(self, board: Grid) -> None:
        self._board = board
        # Edge-on, a panel would be a wall that can't be seen, so these are blocks while shut.
        self._is_lone = lone_doors(board)[RING:, RING:]
        self._shapes[self._is_lone & (self._slides == 0)] = BLOCK
        self._moving: dict[tuple[int, int], _Motion] = {}

    # Views that were kept would come loose from the board in a copy of the maze.
    @property
    def _slides(self) -> NDArray[np.uint8]:
        return self._board.slides[RING:, RING:]

    @property
    def _shapes(self) -> NDArray[np.uint8]:
        return self._board.shapes[RING:, RING:]

    def is_passable(self, x: int, y: int) -> bool:
        return bool(self._slides[y, x] >= PASSABLE)

    def is_opening(self, x: int, y: int) -> bool:
        """Whether it is open or on its way there."""
        motion = self._moving.get((x, y))
        return motion.open_for > 0 if motion else self.is_passable(x, y)

    def toggle(self, x: int, y: int) -> None:
        open_for = 0.0 if self.is_opening(x, y) else SLIDE_SECONDS + OPEN_SECONDS
        self._moving[x, y] = _Motion(int(self._slides[y, x]) / WIDE_OPEN, open_for)

    def slide_away(self, x: int, y: int) -> None:
        """Open a secret wall, for good."""
        self._moving[x, y] = _Motion(0.0, math.inf)

    def update(self, dt: float, player: Player) -> list[tuple[int, int]]:
        """Returns the doors that have just shut."""
        shut = []
        for (x, y), motion in list(self._moving.items()):
            motion.open_for -= dt
            if player.overlaps(x, y):
                motion.open_for = max(motion.open_for, SLIDE_SECONDS)
            change = dt / SLIDE_SECONDS if motion.open_for > 0 else -dt / SLIDE_SECONDS
            motion.openness = min(max(motion.openness + change, 0), 1)
            self._slides[y, x] = round(motion.openness * WIDE_OPEN)
            if self._shapes[y, x] == BLOCK:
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
