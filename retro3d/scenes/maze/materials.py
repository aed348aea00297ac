"""A .cub map's pictures as the raycaster's materials."""

from collections.abc import Sequence

from retro3d.formats.cub.cells import Shape
from retro3d.formats.cub.model import CubMap, Tile
from retro3d.formats.cub.textures import bundled_frames, tiled_floor_size
from retro3d.formats.image import Picture
from retro3d.gfx.raycast.materials import Material, Materials
from retro3d.scenes.maze.lighting import is_lit
from retro3d.scenes.maze.markers import marker

_INDOOR_GLOOM, _OUTDOOR_GLOOM = 0.02, 0.003
_PART = {Shape.BLOCK: "wall", Shape.PANEL: "door", Shape.BILLBOARD: "prop", Shape.FLAT: "floor"}
# Programs on MiniLibX, which has no alpha, leave out a sprite's black or magenta background.
_BACKDROPS = (0xFF000000, 0xFFFF00FF, 0xFF980088)


def materials_of(cub: CubMap, plain: bool, sprites: Sequence[Picture] = ()) -> Materials:
    return Materials(
        [_material(tile, is_lit(cub)) for tile in cub.tiles],
        cub.faces,
        cub.floor,
        cub.ceiling,
        sprites=sprites,
        has_sky=cub.has_sky,
        can_be_lit=is_lit(cub),
        gloom=0.0 if plain else _OUTDOOR_GLOOM if cub.has_sky else _INDOOR_GLOOM,
        floor_size=tiled_floor_size(cub),
        cut_out=without_backdrop,
    )


def _material(tile: Tile, has_jambs: bool) -> Material:
    frames = (marker(tile.mark),) if tile.mark else tile.frames
    jamb = bundled_frames("jamb.png") if has_jambs and tile.kind.shape == Shape.PANEL else ()
    return Material(**{_PART[tile.kind.shape]: frames}, jamb=jamb)


def without_backdrop(sprite: Picture) -> Picture:
    """Give transparency to a sprite that has none, if its top corners show a usual backdrop."""
    backdrop = sprite[0, 0]
    if backdrop in _BACKDROPS and sprite[0, -1] == backdrop and sprite.min() >= 2**31:
        is_figure = sprite != backdrop
        return sprite * is_figure if is_figure.any() else sprite
    return sprite
