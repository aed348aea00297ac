"""A map's `AMBIENT` and `LIGHT` lines as the raycaster's lighting."""

import numpy as np

from retro3d.formats.cub.cells import Shape
from retro3d.formats.cub.model import CubMap
from retro3d.gfx.raycast.lighting import Fixture, Lighting
from retro3d.scenes.maze.board import RING

_USUAL_AMBIENT = 0x606068  # where a map has lamps and says no more


def is_lit(cub: CubMap) -> bool:
    return cub.ambient is not None or bool(cub.lights)


def lighting_of(cub: CubMap) -> Lighting:
    fixtures, numbers = [], np.zeros(len(cub.tiles), np.uint8)
    for tile, (char, kind) in enumerate(cub.plan.kinds.items()):
        if light := cub.lights.get(char):
            fixtures.append(Fixture(*light, kind.shape == Shape.BILLBOARD and not kind.breed))
            numbers[tile] = len(fixtures)
    ambient = _USUAL_AMBIENT if cub.ambient is None else cub.ambient
    return Lighting(ambient, fixtures, np.pad(numbers[cub.grid], RING))
