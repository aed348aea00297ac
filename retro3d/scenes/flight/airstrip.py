"""The airstrip: where it is, the land that is leveled for it, and what counts as a landing."""

import math
from copy import copy
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from retro3d.geometry.vector import Vector
from retro3d.scenes.flight.aircraft import Aircraft
from retro3d.scenes.land.fields import Clearing, Land, Points

Meters = TypeVar("Meters", float, NDArray[np.float64])

LENGTH, WIDTH = 1200.0, 80.0  # meters
TOUCHDOWN = 200.0  # the aiming point, in meters past the threshold
APPROACH, GLIDE = 2600.0, 0.06  # the final approach's length and slope
GEAR = 2.0  # the jet's center is this high when it stands
MAX_CRAB = 20.0  # degrees
_SHOULDER, _BANK_WIDTH = 60.0, 350.0


class Airstrip(NamedTuple):
    threshold: Vector  # the middle of the end that the course arrives at
    forward: Vector  # a level unit vector

    def point(self, along: float, height: float = 0.0) -> Vector:
        return self.threshold + self.forward * along + Vector(0.0, height, 0.0)

    def glide_path(self, along: float) -> Vector:
        return self.point(along, GEAR + (TOUCHDOWN - along) * GLIDE)

    def offsets(self, x: Meters, z: Meters) -> tuple[Meters, Meters]:
        """Return the meters past the threshold, and to the right of the center line."""
        x, z = x - self.threshold.x, z - self.threshold.z
        return x * self.forward.x + z * self.forward.z, z * self.forward.x - x * self.forward.z

    def is_under(self, point: Vector) -> bool:
        along, across = self.offsets(point.x, point.z)
        return 0 <= along <= LENGTH and abs(across) <= WIDTH / 2

    def is_touched(self, point: Vector) -> bool:
        return point.y <= self.threshold.y + GEAR and self.is_under(point)

    def landing_problem(self, aircraft: Aircraft) -> str:
        """Return what is wrong with the jet's touchdown, or nothing. Either direction will do."""
        alignment = abs(aircraft.pose.orientation.forward.dot(self.forward))
        crab = "Not lined up" if alignment < math.cos(math.radians(MAX_CRAB)) else ""
        return aircraft.touchdown_problem(-aircraft.climb_rate) or crab

    def roll_direction(self, aircraft: Aircraft) -> tuple[Vector, float]:
        """Return the direction to roll along the strip, and the meters that are left."""
        position, attitude = aircraft.pose
        along, _ = self.offsets(position.x, position.z)
        if attitude.forward.dot(self.forward) > 0:
            return self.forward, LENGTH - along
        return self.forward * -1, along


class LeveledLand(Land):
    """LeveledLand wraps another land, flattens it for an airstrip and clears the approach."""

    def __init__(self, land: Land, strip: Airstrip) -> None:
        self._land, self._strip, self.stream = land, strip, land.stream
        self.top, self.cruise = max(land.top, strip.threshold.y), land.cruise
        self.cell, self.sea_level, self.colormap = land.cell, land.sea_level, land.colormap
        self.tree_line, self.snow_line = land.tree_line, land.snow_line
        self.lowland, self.half_size, self.origin = land.lowland, land.half_size, land.origin
        self.landscape, self.exaggeration = land.landscape, land.exaggeration
        centers = (strip.point(along) for along in np.arange(-400, LENGTH + 150, 150.0).tolist())
        self.clearings = tuple(Clearing(center.x, center.z, 130.0) for center in centers)

    def heights(self, points: Points, level: int = 0) -> NDArray[np.float64]:
        return np.asarray(self.sample(points, level)[0])

    def sample(self, points: Points, level: int = 0) -> NDArray[np.float64]:
        heights, water_levels = self._land.sample(points, level)
        along, across = self._strip.offsets(*points * self.cell)
        # Each triangle under the strip must be flat, however coarse the grid.
        margin = _SHOULDER + 1.5 * self.cell * 2**level
        aside = np.maximum(np.abs(across) - WIDTH / 2 - margin, 0)
        past = np.maximum(np.abs(along - LENGTH / 2) - LENGTH / 2 - margin, 0)
        elevation = self._strip.threshold.y
        # Cut away what rises above a bowl around the strip and its approach.
        further = np.maximum(past - np.where(along < 0, APPROACH, 0), 0)
        ceiling = elevation + 0.5 * GLIDE * past + (aside**2 + further**2) / 500
        # Blend from the strip's elevation to the land's with a smoothstep.
        t = np.minimum(np.hypot(aside, past) / _BANK_WIDTH, 1)
        filled = heights + (elevation - heights) * (1 - t * t * (3 - 2 * t))
        # A lake can't stay above the strip beside it.
        water_levels = np.minimum(water_levels, np.maximum(ceiling - 1, self.sea_level))
        return np.array([np.minimum(filled, ceiling), water_levels])

    @property
    def preview(self) -> Land:
        preview = copy(self)
        preview._land = self._land.preview
        return preview
