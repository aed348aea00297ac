"""What everything in the grid looks like: pictures in, and an atlas and the kernels' tables out."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from retro3d import limits
from retro3d.errors import check_range
from retro3d.formats.image import Picture
from retro3d.gfx.color import WHITE
from retro3d.gfx.raycast.grid import MAX_TILES, SOUTH, WEST
from retro3d.gfx.raycast.sky import Panorama, with_zenith, zenith_rows
from retro3d.gfx.raycast.tables import (
    COLORED,
    FIGURE,
    JAMB,
    MIRRORED,
    SKY,
    TEXTURED,
    TILED,
    CastTables,
    PaintTables,
)
from retro3d.gfx.texture import HEIGHT, START, AtlasBuilder, Form


class Material(NamedTuple):
    """How one tile looks. Each field holds the frames of an animation, or one picture, or none."""

    wall: Sequence[Picture] = ()
    door: Sequence[Picture] = ()  # takes the place of `wall`
    prop: Sequence[Picture] = ()
    floor: Sequence[Picture] = ()
    jamb: Sequence[Picture] = ()  # for the walls on either side of a door


class Materials:
    def __init__(
        self,
        tiles: Sequence[Material],
        faces: Sequence[Picture],
        floor: int | Picture,
        ceiling: int | Picture,
        *,
        sprites: Sequence[Picture] = (),
        has_sky: bool = False,
        can_be_lit: bool = False,
        gloom: float = 0.0,
        floor_size: tuple[int, int] | None = None,
        cut_out: Callable[[Picture], Picture] | None = None,
    ) -> None:
        """`faces` are for walls with no picture of their own: NORTH, SOUTH, WEST and EAST.

        The floor and the ceiling are a color or a picture, which `has_sky` makes a panorama.
        `gloom` is how fast light fades with distance. At 0 there is no shading, and no mipmaps.
        Where tiles have floors, all are stored at `floor_size`, by default that of the largest.
        `cut_out` gives transparency to the pictures of props and sprites.
        """
        check_range("the number of tiles", len(tiles), 0, MAX_TILES)
        if len(faces) != 4:
            raise ValueError(f"there must be 4 faces, not {len(faces)}")
        self.gloom = check_range("gloom", gloom, 0, 1e6)
        self.can_be_lit = can_be_lit and gloom > 0
        if self.can_be_lit:  # light varies along a row, as only a texture can
            floor, ceiling = _as_picture(floor), _as_picture(ceiling)
        self._builder, self._cut_out = AtlasBuilder(), cut_out
        self._measured: dict[int, tuple[Any, ...]] = {}
        self._faces = [self._add(face) for face in faces]
        self._is_door = [bool(len(tile.door)) for tile in tiles]
        self._walls = [[self._add(frame) for frame in tile.door or tile.wall] for tile in tiles]
        self._jambs = [[self._add(frame) for frame in tile.jamb] for tile in tiles]
        self._props = [[self._add_figure(frame) for frame in tile.prop] for tile in tiles]
        self._sprites = np.array([self._add_figure(picture) for picture in sprites], FIGURE)
        self._floors, self._floor = self._add_floors(tiles, floor, floor_size)
        self._ceiling = self._add_flat(ceiling, has_sky)
        self.atlas = self._builder.build()
        del self._builder, self._measured

        self.sky = None
        kind, texture = self._ceiling
        if kind == SKY:
            start, stored_height = self.atlas.levels[[START, HEIGHT], texture, 0].tolist()
            height, width = np.shape(ceiling)
            self.sky = Panorama(start, width, height, stored_height)
        self.is_animated = any(len(frames) > 1 for tile in tiles for frames in tile)
        self.has_tiled_floor = bool(self._floors)
        self.has_textured_flats = kind != COLORED or self._floor[0] != COLORED

    def tables_at(self, tick: int) -> tuple[CastTables, PaintTables]:
        """Every animation shows its frame number `tick`, and starts again after its last."""
        # The tables cover every byte, so that no tile's number can lead outside them.
        faces = np.full((MAX_TILES, JAMB + 1), [*self._faces, -1], np.int32)
        figures = np.zeros(MAX_TILES + len(self._sprites), FIGURE)
        figures[MAX_TILES:] = self._sprites
        floor_kind, floor = self._floor
        floors = np.full(MAX_TILES, floor if floor_kind == TILED else 0)
        _show_frame(faces[:, :JAMB], self._walls, tick)
        _show_frame(faces[:, JAMB], self._jambs, tick)
        _show_frame(figures, self._props, tick)
        _show_frame(floors, self._floors, tick)
        # A wall reads from left to right on every face. A door is one thing seen from two sides,
        # so its picture's left edge is always its west or north end, where the gap opens.
        faces[:, [SOUTH, WEST]] |= MIRRORED
        faces[np.flatnonzero(self._is_door), :JAMB] &= ~MIRRORED
        texels, levels = self.atlas
        floor_starts = levels[START, floors].T.copy()
        return (
            CastTables(levels, faces, figures, self.gloom),
            PaintTables(texels, levels, floor_starts, self.gloom, *self._ceiling, *self._floor),
        )

    def _add(self, picture: Picture, size: tuple[int, int] | None = None) -> int:
        return self._builder.add(_checked(picture), Form(size or picture.shape, self.gloom > 0))

    def _add_flat(self, look: int | Picture, is_sky: bool = False) -> tuple[int, int]:
        """Its kind, and its color or texture."""
        if isinstance(look, int | np.integer):
            return COLORED, int(look) & WHITE
        if not is_sky:
            return TEXTURED, self._add(look)
        height, width = _checked(look).shape
        form = Form((height + zenith_rows(height), width), mipmaps=False, prepare=with_zenith)
        return SKY, self._builder.add(look, form)

    def _add_floors(
        self, tiles: Sequence[Material], usual: int | Picture, size: tuple[int, int] | None
    ) -> tuple[list[list[int]], tuple[int, int]]:
        """Each tile's own textures, and the flat of the tiles that have none."""
        own = [_checked(frame) for tile in tiles for frame in tile.floor]
        if not own:
            return [], self._add_flat(usual)
        usual = _as_picture(usual)
        height, width = size or max([*own, _checked(usual)], key=np.size).shape
        for side in height, width:
            check_range("a side of floor_size", side, 1, limits.IMAGE_SIDE)
        floors = [[self._add(frame, (height, width)) for frame in tile.floor] for tile in tiles]
        return floors, (TILED, self._add(usual, (height, width)))

    def _add_figure(self, picture: Picture) -> tuple[Any, ...]:
        """The fields of a FIGURE. A picture is measured once, however many tiles show it."""
        if id(picture) not in self._measured:
            height, width = _checked(picture).shape
            form = Form(picture.shape, self.gloom > 0, transparent=True, prepare=self._cut_out)
            texture, side = self._builder.add(picture, form), max(width, height)
            edges = _opaque_edges(self._cut_out(picture) if self._cut_out else picture)
            self._measured[id(picture)] = (texture, width / side, height / side, *edges)
        return self._measured[id(picture)]


def _as_picture(look: int | Picture) -> Picture:
    is_color = isinstance(look, int | np.integer)
    return np.full((1, 1), look & WHITE, np.uint32) if is_color else np.asarray(look)


def _show_frame(table: NDArray[Any], animations: Sequence[Sequence[Any]], tick: int) -> None:
    """Put each tile's present frame in its row of a table."""
    for tile, frames in enumerate(animations):
        if frames:
            table[tile] = frames[tick % len(frames)]


def _opaque_edges(picture: Picture) -> tuple[float, float, float, float]:
    """Left, top, right and bottom, as shares of the width and height."""
    height, width = picture.shape
    ys, xs = (np.flatnonzero(picture.max(axis=axis) >= 2**31) for axis in (1, 0))
    if not len(xs):
        return 0, 0, 0, 0
    return xs[0] / width, ys[0] / height, (xs[-1] + 1) / width, (ys[-1] + 1) / height


def _checked(picture: Picture) -> Picture:
    if not (isinstance(picture, np.ndarray) and picture.dtype == np.uint32 and picture.ndim == 2):
        raise ValueError("a picture must be a (height, width) uint32 array of 0xAARRGGBB")
    for side in picture.shape:
        check_range("a picture's side", side, 1, limits.IMAGE_SIDE)
    return picture
