"""Turn a map's textures and lights into the raycaster's materials and lighting."""

import colorsys
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from retro3d.formats.cub.cells import Shape
from retro3d.formats.cub.model import CubMap, Tile
from retro3d.formats.cub.textures import bundled_frames, tiled_floor_size
from retro3d.formats.image import Picture
from retro3d.gfx.draw2d.text import text_mask
from retro3d.gfx.raycast.cells import RING
from retro3d.gfx.raycast.lighting import DEFAULT_AMBIENT, LampType, Lighting
from retro3d.gfx.raycast.materials import Material, Materials
from retro3d.gfx.raycast.shading import INDOOR_FALLOFF, OUTDOOR_FALLOFF

_PART = {Shape.BLOCK: "wall", Shape.PANEL: "door", Shape.BILLBOARD: "prop", Shape.FLAT: "floor"}
# MiniLibX has no alpha, so programs that use it treat black or magenta as transparent.
_COLOR_KEYS = (0xFF000000, 0xFFFF00FF, 0xFF980088)
_MARKER_SIDE, _MARKER_RADIUS, _GLYPH_SCALE = 64, 17, 3
_INK, _RIM, _POLE = 0xFF101018, 0xFFFFFFFF, 0xFF585C68


def build_materials(cub: CubMap, plain: bool, sprites: Sequence[Picture] = ()) -> Materials:
    is_lit = cub.ambient is not None or bool(cub.lights)
    return Materials(
        [_material(tile, is_lit) for tile in cub.tiles],
        cub.faces,
        cub.floor,
        cub.ceiling,
        sprites=sprites,
        has_sky=cub.has_sky,
        can_be_lit=is_lit,
        light_falloff=0.0 if plain else OUTDOOR_FALLOFF if cub.has_sky else INDOOR_FALLOFF,
        floor_size=tiled_floor_size(cub),
        cut_out=apply_color_key,
    )


def _material(tile: Tile, has_jambs: bool) -> Material:
    frames = (_marker(tile.mark),) if tile.mark else tile.frames
    jamb = bundled_frames("jamb.png") if has_jambs and tile.kind.shape == Shape.PANEL else ()
    return Material(**{_PART[tile.kind.shape]: frames}, jamb=jamb)


def apply_color_key(sprite: Picture) -> Picture:
    """Make the background of an opaque sprite transparent, if its top corners show a color key."""
    key = sprite[0, 0]
    if key in _COLOR_KEYS and sprite[0, -1] == key and sprite.min() >= 2**31:
        is_opaque = sprite != key
        return sprite * is_opaque if is_opaque.any() else sprite
    return sprite


def build_lighting(cub: CubMap) -> Lighting:
    lamps, lamp_numbers = [], np.zeros(len(cub.tiles), np.uint8)
    for tile, (char, kind) in enumerate(cub.plan.kinds.items()):
        if light := cub.lights.get(char):
            lamps.append(LampType(*light, kind.shape == Shape.BILLBOARD and not kind.enemy_type))
            lamp_numbers[tile] = len(lamps)
    ambient = DEFAULT_AMBIENT if cub.ambient is None else cub.ambient
    return Lighting(ambient, lamps, np.pad(lamp_numbers[cub.grid], RING))


def marker_color(char: str) -> int:
    """Return a character's color. Golden-angle steps keep neighboring characters' hues apart."""
    red, green, blue = (int(255 * c) for c in colorsys.hsv_to_rgb(ord(char) * 0.382 % 1, 0.55, 1))
    return (red << 16) | (green << 8) | blue


@lru_cache(maxsize=256)
def _marker(char: str) -> Picture:
    """Draw the round sign that stands in for a missing texture. It shows the map's character."""
    center = _MARKER_SIDE // 2
    ys, xs = np.indices((_MARKER_SIDE, _MARKER_SIDE)) + 0.5
    off_center = np.abs(xs - center)
    distance = np.hypot(off_center, ys - center)
    image = np.zeros((_MARKER_SIDE, _MARKER_SIDE), np.uint32)
    image[(ys > center) & (off_center < np.where(ys > _MARKER_SIDE - 2, 7, 1.5))] = _POLE
    image[distance < _MARKER_RADIUS] = _RIM
    image[distance < _MARKER_RADIUS - 1.5] = 0xFF000000 | marker_color(char)

    ink = text_mask(char) > 1
    if ink.any():
        dots = np.argwhere(ink.repeat(_GLYPH_SCALE, 0).repeat(_GLYPH_SCALE, 1))
        dots += center - (dots.min(axis=0) + dots.max(axis=0) + 1) // 2
        image[tuple(dots.T)] = _INK
    return image
