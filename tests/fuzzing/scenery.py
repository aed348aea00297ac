"""The flight's view of wild land, from wild places, on frames of any shape."""

from unittest import mock

import numpy as np

import retro3d
from retro3d.geometry.camera import Pose
from retro3d.geometry.geography import Origin
from retro3d.geometry.vector import Vector
from retro3d.scenes.flight.state import LandStyle
from retro3d.scenes.land.fields import Clearing, Colormap, Land
from retro3d.scenes.land.ground import Ground
from retro3d.scenes.land.options import LANDSCAPE_NAMES


class WildLand(Land):
    def __init__(self, rng):
        self.cell, self.sea_level = rng.choice([0.5, 4, 30.0, 45.0]), rng.choice([0, -430.0, 1900])
        self._relief, self._pace = rng.choice([1, 300, 9000.0]), rng.choice([0.003, 0.1, 2.7])
        self.lowland, self.top = self.sea_level, self.sea_level + self._relief
        self.cruise, self.tree_line = self.top + 100, rng.choice([-900.0, 0.0, 600.0, 4000.0])
        self.snow_line = self.tree_line + rng.choice([0, 800])
        self.landscape = rng.choice([None, None, rng.choice(LANDSCAPE_NAMES)])
        if rng.random() < 0.5:
            self.origin = Origin(
                rng.choice([-90, 90, rng.uniform(-90, 90)]), rng.uniform(-180, 180)
            )
            self.exaggeration = rng.choice([0.001, 1, 1000])
        self.clearings = (Clearing(0, 0, 300),) * rng.choice([0, 3])
        if rng.random() < 0.3:
            pixels = np.full((rng.randint(1, 70), rng.randint(1, 70)), 0xFF336699, np.uint32)
            sides = (rng.choice([1.0, 5000, 1e7]) for _ in range(2))
            self.colormap = Colormap(pixels, -50, 1e6, *sides, rng.random() < 0.5)

    def heights(self, points, level=0):
        return self.sea_level + self._relief * np.sin(points * self._pace).prod(axis=0)

    def sample(self, points, level=0):
        """Water is at any level, in stripes."""
        levels = self.sea_level + np.array([0, -20_000, self._relief / 2, 19_000])[points[0] % 4]
        return (
            np.array([self.heights(points, level), levels])
            if self.origin
            else super().sample(points, level)
        )


def fuzz_scenery(rng):
    rates = [(0, rng.choice([(1, 1), (1, 2), (2, 2), (2, 3)]))]
    with mock.patch("retro3d.gfx.terrain.renderer._RATES", rates):
        draw_wild_views(rng)


def draw_wild_views(rng):
    flight = retro3d.Flight(time_of_day=rng.uniform(0, 24))
    land = WildLand(rng)
    flight.terrain = retro3d.Terrain._of(land)
    flight.ground = Ground(land)
    for _ in range(3):
        x, z = (rng.choice([0.0, -1e9, 1e9, rng.uniform(-1e5, 1e5)]) for _ in range(2))
        y = flight.ground.height(x, z) + rng.choice([0, 2, 25, 50, 1500, 20_000])
        turns = (rng.choice([0, 90, -90, rng.uniform(0, 360)]) for _ in range(3))
        facing = retro3d.Quaternion(1.0, 0.0, 0.0, 0.0).turned(*turns)
        flight.aircraft.pose = Pose(Vector(x, y, z), facing)
        flight.seconds, flight.crashed = rng.choice([0.0, 0.4, 1e6]), rng.random() < 0.2
        flight.before, flight.in_cockpit = flight.now, rng.random() < 0.5
        flight.style = rng.choice([LandStyle.SOLID, *LandStyle])
        sides = (rng.choice([1, 7, 48, 49, 321, rng.randint(1, 400)]) for _ in range(2))
        frame = retro3d.Framebuffer(*sides, rng.choice([1, 1, 1, 0.3, 3, 1e-5, 1e5]))
        flight.draw(frame)
        flight.draw_hud(frame)
        assert not np.isnan(frame.depth).any()
        camera = retro3d.Camera(rng.choice([0.01, 70, 179]), (x, y, z), facing)
        retro3d.draw_terrain(frame, flight.terrain, camera)
        assert not np.isnan(frame.depth).any()


TARGETS = {"scenery": fuzz_scenery}
