"""The pictures of enemies, shots and loot, and the tables that say which one to show."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from retro3d.bundled import ASSETS
from retro3d.formats.cub import cells
from retro3d.formats.cub.model import CubMap
from retro3d.formats.cub.textures import bundled_frames
from retro3d.formats.image import Picture, read_picture
from retro3d.gfx.color import WHITE, mix
from retro3d.gfx.raycast.grid import MAX_TILES
from retro3d.gfx.texture import resized
from retro3d.scenes.maze.materials import without_backdrop

#: A sheet has so many rows and columns. A column is a side, but in the last row a moment.
SHEET_SIDE = 8
WALK_ROWS = 4
WARN_ROW, STRIKE_ROW, FLINCH_ROW, DYING_ROW = range(WALK_ROWS, SHEET_SIDE)
_MOTE_FILES = ("bolt.png", "rocket.png", "puff.png", "explosion.png")  # by kind of mote
_LARGEST_POSE = 128  # pixels, of those that are made from a map's own picture
Sheet = list[list[Picture]]


class Figures:
    def __init__(self, cub: CubMap) -> None:
        self.pictures: list[Picture] = []
        self._numbers: dict[int, int] = {}
        #: These hold positions in `pictures`: by tile, row and column; by kind and moment.
        self.enemies = np.zeros((MAX_TILES, SHEET_SIDE, SHEET_SIDE), np.int32)
        self.motes = self._add([_stretched(bundled_frames(name)) for name in _MOTE_FILES])
        self.loot = int(self._add([[bundled_frames(cells.AMMO.texture)[0]]])[0, 0])
        for number, tile in enumerate(cub.tiles):
            if breed := tile.kind.breed:
                sheet = _improvised_sheet(tile.frames) if tile.frames else _bundled_sheet(breed)
                self.enemies[number] = self._add(sheet)

    def _add(self, sheet: Sheet) -> NDArray[np.int32]:
        for picture in (picture for row in sheet for picture in row):
            if id(picture) not in self._numbers:
                self._numbers[id(picture)] = len(self.pictures)
                self.pictures.append(picture)
        return np.array([[self._numbers[id(each)] for each in row] for row in sheet], np.int32)


def _stretched(frames: tuple[Picture, ...], count: int = SHEET_SIDE) -> list[Picture]:
    return [frames[moment * len(frames) // count] for moment in range(count)]


@cache
def _bundled_sheet(breed: str) -> Sheet:
    picture = read_picture(ASSETS / "maze" / f"{breed}.png")
    return [list(np.hsplit(row, SHEET_SIDE)) for row in np.vsplit(picture, SHEET_SIDE)]


def _improvised_sheet(frames: tuple[Picture, ...]) -> Sheet:
    """A plain picture looks the same from all sides. Color and shape show what it is doing."""
    height, width = frames[0].shape
    scale = min(_LARGEST_POSE / max(height, width), 1)
    size = max(round(height * scale), 1), max(round(width * scale), 1)
    figure = resized(without_backdrop(frames[0]), *size)
    poses = [
        *_stretched(frames, WALK_ROWS),
        _tinted(_squashed(figure, 0.9), 0xFFD020, 140),
        _tinted(figure, WHITE, 190),
        _tinted(_squashed(figure, 0.94), 0xFF2010, 150),
    ]
    dying = [
        _tinted(_squashed(figure, 0.9 - 0.11 * moment), mix(0xFF2010, 0x301010, 36 * moment), 150)
        for moment in range(SHEET_SIDE)
    ]
    return [*([pose] * SHEET_SIDE for pose in poses), dying]


def _tinted(picture: Picture, color: int, weight: int) -> Picture:
    mixed = mix(picture.astype(np.int64), color, weight)  # type: ignore[arg-type]
    return picture & np.uint32(0xFF000000) | np.asarray(mixed, np.uint32)


def _squashed(picture: Picture, share: float) -> Picture:
    """Towards its foot."""
    height, width = picture.shape
    rows = max(round(height * share), 1)
    return np.pad(resized(picture, rows, width), ((height - rows, 0), (0, 0)))
