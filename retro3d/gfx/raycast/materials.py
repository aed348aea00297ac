"""Materials: pack a grid's images into a texture atlas, and build the kernels' lookup tables."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from retro3d import limits
from retro3d.errors import check_range
from retro3d.formats.image import Picture
from retro3d.gfx.color import WHITE
from retro3d.gfx.raycast.cells import MAX_TILES, SOUTH, WEST
from retro3d.gfx.raycast.shading import (
    COLORED,
    JAMB,
    MIRRORED,
    SKY,
    SPRITE_INFO,
    TEXTURED,
    TILED,
    CastTables,
    PaintTables,
)
from retro3d.gfx.raycast.sky import Panorama, with_zenith, zenith_rows
from retro3d.gfx.texture import HEIGHT, START, AtlasBuilder, TextureOptions


class Material(NamedTuple):
    """A Material holds one tile's images. Each field is an animation, one image, or empty."""

    wall: Sequence[Picture] = ()
    door: Sequence[Picture] = ()  # is used instead of `wall`
    prop: Sequence[Picture] = ()
    floor: Sequence[Picture] = ()
    jamb: Sequence[Picture] = ()  # for the walls on either side of a door


class Materials:
    """Materials holds every texture and color that the raycaster draws a grid with."""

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
        light_falloff: float = 0.0,
        floor_size: tuple[int, int] | None = None,
        cut_out: Callable[[Picture], Picture] | None = None,
    ) -> None:
        """`faces` are the default wall textures, in the order NORTH, SOUTH, WEST and EAST.

        Floor and ceiling are each a color or an image. `has_sky` makes the ceiling a sky.
        `light_falloff` is how fast light fades with distance. 0 is plain mode: it turns off
        shading and mipmaps. Tiles' floors are all resized to `floor_size`, by default the largest.
        `cut_out` gives transparency to the images of props and sprites.
        """
        check_range("the number of tiles", len(tiles), 0, MAX_TILES)
        if len(faces) != 4:
            raise ValueError(f"there must be 4 faces, not {len(faces)}")
        self.light_falloff = check_range("light_falloff", light_falloff, 0, 1e6)
        self.can_be_lit = can_be_lit and light_falloff > 0
        if self.can_be_lit:  # only the textured path can vary the light along a row
            floor, ceiling = _as_image(floor), _as_image(ceiling)
        self._builder = AtlasBuilder()
        self._cut_out = cut_out
        self._sprite_infos: dict[int, tuple[Any, ...]] = {}
        self._faces = [self._add(face) for face in faces]
        self._is_door = [bool(len(tile.door)) for tile in tiles]
        self._walls = [[self._add(frame) for frame in tile.door or tile.wall] for tile in tiles]
        self._jambs = [[self._add(frame) for frame in tile.jamb] for tile in tiles]
        self._props = [[self._add_sprite(frame) for frame in tile.prop] for tile in tiles]
        self._sprites = np.array([self._add_sprite(image) for image in sprites], SPRITE_INFO)
        self._floors, self._floor = self._add_floors(tiles, floor, floor_size)
        self._ceiling = self._add_background(ceiling, has_sky)
        self.atlas = self._builder.build()
        del self._builder, self._sprite_infos

        self.sky = None
        kind, texture = self._ceiling
        if kind == SKY:
            start, stored_height = self.atlas.levels[[START, HEIGHT], texture, 0].tolist()
            height, width = np.shape(ceiling)
            self.sky = Panorama(start, width, height, stored_height)
        self.is_animated = any(len(frames) > 1 for tile in tiles for frames in tile)
        self.has_tiled_floor = bool(self._floors)
        self.has_textured_background = kind != COLORED or self._floor[0] != COLORED

    def tables_at(self, tick: int) -> tuple[CastTables, PaintTables]:
        """Return the tables with every animation at frame `tick`. Animations loop."""
        # The tables have a row for every byte, so that no tile can index out of bounds.
        faces = np.full((MAX_TILES, JAMB + 1), [*self._faces, -1], np.int32)
        sprite_infos = np.zeros(MAX_TILES + len(self._sprites), SPRITE_INFO)
        sprite_infos[MAX_TILES:] = self._sprites
        floor_kind, floor = self._floor
        floors = np.full(MAX_TILES, floor if floor_kind == TILED else 0)
        _select_frames(faces[:, :JAMB], self._walls, tick)
        _select_frames(faces[:, JAMB], self._jambs, tick)
        _select_frames(sprite_infos, self._props, tick)
        _select_frames(floors, self._floors, tick)
        # A wall reads from left to right on every face. A door is one thing seen from two sides,
        # so its image's left edge is always its west or north end, where the gap opens.
        faces[:, [SOUTH, WEST]] |= MIRRORED
        faces[np.flatnonzero(self._is_door), :JAMB] &= ~MIRRORED
        texels, levels = self.atlas
        floor_starts = levels[START, floors].T.copy()
        return (
            CastTables(levels, faces, sprite_infos, self.light_falloff),
            PaintTables(
                texels, levels, floor_starts, self.light_falloff, *self._ceiling, *self._floor
            ),
        )

    def _add(self, image: Picture, size: tuple[int, int] | None = None) -> int:
        return self._builder.add(
            _checked(image), TextureOptions(size or image.shape, self.light_falloff > 0)
        )

    def _add_background(self, surface: int | Picture, is_sky: bool = False) -> tuple[int, int]:
        """Add a floor or a ceiling, and return its kind and its color or texture."""
        if isinstance(surface, int | np.integer):
            return COLORED, int(surface) & WHITE
        if not is_sky:
            return TEXTURED, self._add(surface)
        height, width = _checked(surface).shape
        form = TextureOptions(
            (height + zenith_rows(height), width), mipmaps=False, prepare=with_zenith
        )
        return SKY, self._builder.add(surface, form)

    def _add_floors(
        self, tiles: Sequence[Material], default: int | Picture, size: tuple[int, int] | None
    ) -> tuple[list[list[int]], tuple[int, int]]:
        """Return each tile's floor textures, and the kind and value of the default floor."""
        images = [_checked(frame) for tile in tiles for frame in tile.floor]
        if not images:
            return [], self._add_background(default)
        default = _as_image(default)
        height, width = size or max([*images, _checked(default)], key=np.size).shape
        for side in height, width:
            check_range("a side of floor_size", side, 1, limits.IMAGE_SIDE)
        floors = [[self._add(frame, (height, width)) for frame in tile.floor] for tile in tiles]
        return floors, (TILED, self._add(default, (height, width)))

    def _add_sprite(self, image: Picture) -> tuple[Any, ...]:
        """Add a sprite's image once, however many tiles show it, and return its SPRITE_INFO."""
        if id(image) not in self._sprite_infos:
            height, width = _checked(image).shape
            form = TextureOptions(
                image.shape, self.light_falloff > 0, transparent=True, prepare=self._cut_out
            )
            texture = self._builder.add(image, form)
            side = max(width, height)
            bounds = _opaque_bounds(self._cut_out(image) if self._cut_out else image)
            self._sprite_infos[id(image)] = (texture, width / side, height / side, *bounds)
        return self._sprite_infos[id(image)]


def _as_image(surface: int | Picture) -> Picture:
    is_color = isinstance(surface, int | np.integer)
    return np.full((1, 1), surface & WHITE, np.uint32) if is_color else np.asarray(surface)


def _select_frames(table: NDArray[Any], animations: Sequence[Sequence[Any]], tick: int) -> None:
    """Put the current frame of each tile's animation in that tile's row of a table."""
    for tile, frames in enumerate(animations):
        if frames:
            table[tile] = frames[tick % len(frames)]


def _opaque_bounds(image: Picture) -> tuple[float, float, float, float]:
    """Return the opaque texels' left, top, right and bottom, as fractions of the image's size."""
    height, width = image.shape
    ys, xs = (np.flatnonzero(image.max(axis=axis) >= 2**31) for axis in (1, 0))
    if not len(xs):
        return 0, 0, 0, 0
    return xs[0] / width, ys[0] / height, (xs[-1] + 1) / width, (ys[-1] + 1) / height


def _checked(image: Picture) -> Picture:
    if not (isinstance(image, np.ndarray) and image.dtype == np.uint32 and image.ndim == 2):
        raise ValueError("an image must be a (height, width) uint32 array of 0xAARRGGBB")
    for side in image.shape:
        check_range("an image's side", side, 1, limits.IMAGE_SIDE)
    return image
