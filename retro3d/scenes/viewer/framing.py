"""Bringing any model to one size and place, and finding how far away it all fits in view."""

import math
from typing import NamedTuple

import numpy as np

from retro3d.formats.models.parts import Part, bounds_of
from retro3d.scenes.viewer.orbit import RESTING_PITCH

VERTICAL_FOV = 32.0
_FILLED = 0.88  # of the picture's height or width
_Z_UP_TO_Y_UP = np.array([(1, 0, 0), (0, 0, -1), (0, 1, 0)])


class ModelOutline(NamedTuple):
    """What a model sweeps as it turns about the vertical."""

    width: float  # its greatest distance from the axis
    bottom: float
    distance: float  # from which all its height shows

    def distance_for(self, aspect: float) -> float:
        half_width = math.tan(math.radians(VERTICAL_FOV / 2)) * aspect * _FILLED
        return max(self.distance, self.width * math.hypot(1, 1 / half_width))


def normalized(parts: list[Part], up: str) -> list[Part]:
    """Centered, upright and of radius 1. A survey's coordinates would not survive float32."""
    low, high = bounds_of(parts)
    radius, turn = math.dist(low, high) / 2 or 1, _Z_UP_TO_Y_UP if up == "z" else np.eye(3)
    return [
        part._replace(
            vertices=(part.vertices - (low + high) / 2) @ (turn / radius),
            normals=None if part.normals is None else part.normals @ turn,
        )
        for part in parts
    ]


def outline_of(parts: list[Part]) -> ModelOutline:
    x, y, z = np.concatenate([part.vertices for part in parts]).T
    across, pitch = np.hypot(x, z), math.radians(RESTING_PITCH)
    half_height = math.tan(math.radians(VERTICAL_FOV / 2)) * _FILLED
    distance = 0.1
    for toward in across, -across:  # a vertex is highest or lowest when nearest or farthest
        rise = y * math.cos(pitch) - toward * math.sin(pitch)
        nearer = y * math.sin(pitch) + toward * math.cos(pitch)
        distance = max(distance, (nearer + np.abs(rise) / half_height).max())
    return ModelOutline(float(across.max()), float(y.min()), float(distance))
