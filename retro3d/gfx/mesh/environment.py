"""What meshes are drawn in: light and fog."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from retro3d.argument_errors import public
from retro3d.errors import check_range
from retro3d.geometry.camera import Camera
from retro3d.geometry.quaternion import Quaternion
from retro3d.geometry.vector import ORIGIN, Vector
from retro3d.gfx.color import BLACK, WHITE, Color, parse_color
from retro3d.gfx.mesh.commands import (
    ADD,
    FOG,
    LIGHT,
    MAX_POINT_LIGHTS,
    MULTIPLY,
    POINT_LIGHT,
    Packed,
    by_value,
)
from retro3d.kernels.pointers import address_of

_OVER_THE_SHOULDER = Vector(-0.45, 0.6, 0.66)
#: Fog hides what is added or multiplied by fading it to the color that changes nothing.
_NEUTRAL_COLORS = {ADD: BLACK, MULTIPLY: WHITE}
NO_LIGHT, NO_FOG = Packed(bytes(LIGHT.size)), bytes(FOG.size)


@public
@dataclass
class PointLight:
    """A PointLight shines in all directions, and fades smoothly to nothing at `radius`."""

    position: Vector
    color: Color = WHITE
    radius: float = 10.0
    strength: float = 1.0


@public
@dataclass
class Light:
    """A Light is the sum of ambient light, a sun and point lights. White shows a color as it is.

    `sun` is the direction towards the sun.
    """

    sun: Vector | None = None
    sun_color: Color = 0x999999
    ambient: Color = 0x666666
    points: Sequence[PointLight] = ()


@public
@dataclass
class Fog:
    """Fog thickens from none at the depth `start` to nothing but `color` at the depth `end`."""

    color: Color
    start: float
    end: float


def shoulder_light(camera: Camera) -> Light:
    """Return a light that shows any shape well, from wherever it is seen."""
    return _shoulder_light(*camera.orientation)


@lru_cache(maxsize=4)
def _shoulder_light(*orientation: float) -> Light:
    return Light(Quaternion(*orientation).rotate(_OVER_THE_SHOULDER), 0xA0A0A0, 0x707070)


def pack_light(light: Light) -> Packed:
    """Check a light, and return its part of a DRAW."""
    points = [(each.position, each.color, each.radius, each.strength) for each in light.points]
    return _pack_light(light.sun, light.sun_color, light.ambient, *points)


@by_value
def _pack_light(sun: Vector | None, sun_color: Color, ambient: Color, *points: Any) -> Packed:
    if len(points) > MAX_POINT_LIGHTS:
        raise ValueError(f"the limit is {MAX_POINT_LIGHTS} point lights")
    rows = []
    for position, color, radius, strength in points:
        levels = _levels(color, check_range("a light's strength", strength, 0, 1000))
        radius = check_range("a light's radius", radius, 1e-9, 1e15)
        rows.append((Vector(*position) * 1.0, levels, radius))
    table = np.array(rows, POINT_LIGHT) if rows else None
    direction = ORIGIN if sun is None else Vector(*sun).unit()
    fields = *_levels(ambient), *direction, *_levels(sun_color), True, len(rows)
    return Packed(LIGHT.pack(*fields, 0 if table is None else address_of(table)), table)


@by_value
def pack_fog(color: Color, start: float, end: float, blend: int) -> bytes:
    """Check a fog's fields, and return its part of a DRAW."""
    if not -math.inf < start < end < math.inf:
        raise ValueError(f"fog must start before it ends, not at {start} and {end}")
    start, density = min(max(start, -1e18), 1e18), min(1 / (end - start), 1e15)
    return FOG.pack(_NEUTRAL_COLORS.get(blend, parse_color(color)), start, density)


def _levels(color: Color, strength: float = 1.0) -> tuple[float, float, float]:
    red, green, blue = parse_color(color).to_bytes(3)
    return red * strength / 255, green * strength / 255, blue * strength / 255
