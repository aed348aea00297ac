"""What meshes are drawn in: light and fog."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from retro3d.errors import check_range
from retro3d.geometry.camera import Camera
from retro3d.geometry.quaternion import Quaternion
from retro3d.geometry.vector import Vector
from retro3d.gfx.color import WHITE, Color, Rgb, color_of
from retro3d.gfx.mesh.light import LAMP, MeshLighting
from retro3d.slips import public

MAX_POINT_LIGHTS = 16
_OVER_THE_SHOULDER = Vector(-0.45, 0.6, 0.66)


@public
@dataclass
class PointLight:
    """Its light falls smoothly to nothing at `radius`."""

    position: Vector
    color: Color = WHITE
    radius: float = 10.0
    strength: float = 1.0


@public
@dataclass
class Light:
    """`sun` is the direction towards it. The lights add up, and white shows a color as it is."""

    sun: Vector | None = None
    sun_color: Color = 0x999999
    ambient: Color = 0x666666
    points: Sequence[PointLight] = ()

    def _seen_from(self, eye: Vector) -> MeshLighting:
        if len(self.points) > MAX_POINT_LIGHTS:
            raise ValueError(f"the limit is {MAX_POINT_LIGHTS} point lights")
        lamps = []
        for lamp in self.points:
            strength = check_range("a light's strength", lamp.strength, 0, 1000)
            radius = check_range("a light's radius", lamp.radius, 1e-9, 1e15)
            lamps.append((Vector(*lamp.position), _levels(lamp.color, strength), radius))
        if self.sun is not None:
            lamps.append((Vector(*self.sun).unit(), _levels(self.sun_color), 0.0))
        return MeshLighting(_levels(self.ambient), np.array(lamps, LAMP), eye)


def shoulder_light(camera: Camera) -> Light:
    """A light that shows any shape well, from wherever it is seen."""
    return Light(Quaternion(*camera.orientation).rotate(_OVER_THE_SHOULDER), 0xA0A0A0, 0x707070)


@public
@dataclass
class Fog:
    """From none at the depth `start` to nothing but `color` at `end`."""

    color: Color
    start: float
    end: float

    def _rate(self) -> float:
        if not -math.inf < self.start < self.end < math.inf:
            raise ValueError(f"fog must start before it ends, not at {self.start} and {self.end}")
        return float(1 / (self.end - self.start))


def _levels(color: Color, strength: float = 1.0) -> Rgb:
    red, green, blue = color_of(color).to_bytes(3)
    return Rgb(red * strength / 255, green * strength / 255, blue * strength / 255)
