"""Which texture each tile wears at each moment."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from retro3d.formats.cub.cells import Shape
from retro3d.formats.cub.model import CubMap, Tile
from retro3d.formats.image import Picture
from retro3d.scenes.maze import paint
from retro3d.scenes.maze.atlas import START, AtlasBuilder, resized, without_backdrop
from retro3d.scenes.maze.billboards import SHAPE
from retro3d.scenes.maze.board import Board, floor_tiles
from retro3d.scenes.maze.columns import Skin

FRAMES_A_SECOND = 8
_INDOOR_GLOOM, _OUTDOOR_GLOOM = 0.02, 0.003
_LARGEST_TILED_FLOOR = 512  # tiled floors are brought to one size, which must not balloon


class Outfit(NamedTuple):
    skin: Skin
    surfaces: paint.Surfaces
    billboards: NDArray[np.void]  # a SHAPE for each tile


class Wardrobe:
    def __init__(self, cub: CubMap, board: Board, plain: bool) -> None:
        self.gloom = 0.0 if plain else _OUTDOOR_GLOOM if cub.has_sky else _INDOOR_GLOOM
        self.is_animated = any(len(tile.frames) > 1 for tile in cub.tiles)
        self._builder = builder = AtlasBuilder(mipmaps=not plain)
        self._faces = [builder.add(face) for face in cub.faces]
        self._frames = [
            [self._shape(tile, frame) for frame in tile.frames] for tile in _upright(cub)
        ]
        self._floors = self._add_floors(cub)
        self._floor_tiles = floor_tiles(board) if self._floors else board.tiles
        ceiling = self._flat(cub.ceiling, paint.SKY if cub.has_sky else paint.TEXTURED)
        floor = (paint.TILED, self._floors[0][0]) if self._floors else self._flat(cub.floor)
        self.flats = (*ceiling, *floor)
        self.atlas = builder.build()
        del self._builder
        # Without mipmaps, large textures miss the cache at nearly every pixel.
        is_quick = ceiling[0] == floor[0] == paint.COLORED and not (
            plain and self.atlas.texels.size > 2**19
        )
        self.pixels_a_microsecond = 4000 if is_quick else 1400
        self.outfit = lru_cache(maxsize=1)(self._outfit)
        self.still = self.outfit(0)

    def _flat(self, look: int | Picture, kind: int = paint.TEXTURED) -> tuple[int, int]:
        return (paint.COLORED, look) if isinstance(look, int) else (kind, self._builder.add(look))

    def _shape(self, tile: Tile, frame: Picture) -> tuple[int, float, float, tuple[float, ...]]:
        if tile.kind.shape != Shape.BILLBOARD:
            return self._builder.add(frame), 1, 1, (0, 0, 1, 1)
        frame = without_backdrop(frame)
        height, width = frame.shape
        ys, xs = (np.flatnonzero(frame.max(axis=axis) >= 2**31) for axis in (1, 0))
        box = (0.0,) * 4
        if len(xs):
            box = (xs[0] / width, ys[0] / height, (xs[-1] + 1) / width, (ys[-1] + 1) / height)
        side = max(width, height)
        return self._builder.add(frame, transparent=True), width / side, height / side, box

    def _add_floors(self, cub: CubMap) -> list[list[int]]:
        """Each tile's floor textures, or nothing if no tile has a floor of its own."""
        own = [tile.frames if tile.kind.shape == Shape.FLAT else () for tile in cub.tiles]
        if not any(own):
            return []
        usual = np.full((1, 1), cub.floor, np.uint32) if isinstance(cub.floor, int) else cub.floor
        sizes = [usual.shape, *(frames[0].shape for frames in own if frames)]
        height, width = np.max(sizes, axis=0).clip(max=_LARGEST_TILED_FLOOR)
        usual = resized(usual, height, width)
        return [
            [self._builder.add(resized(frame, height, width)) for frame in frames or (usual,)]
            for frames in own
        ]

    def _outfit(self, tick: int) -> Outfit:
        textures = np.tile(np.array(self._faces, np.int32), (len(self._frames), 1))
        billboards = np.zeros(len(self._frames), SHAPE)
        for tile, frames in enumerate(self._frames):
            if frames:
                billboards[tile] = shape = frames[tick % len(frames)]
                textures[tile] = shape[0]
        floors = [frames[tick % len(frames)] for frames in self._floors]
        texels, levels = self.atlas
        floor_starts = levels[START, floors].T.copy()
        return Outfit(
            Skin(levels, textures, self.gloom),
            paint.Surfaces(texels, levels, self._floor_tiles, floor_starts, self.flats, self.gloom),
            billboards,
        )


def _upright(cub: CubMap) -> list[Tile]:
    """The tiles, less the frames that lie on the floor."""
    return [Tile(tile.kind) if tile.kind.shape == Shape.FLAT else tile for tile in cub.tiles]
