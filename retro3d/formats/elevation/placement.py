"""A placement says where a raster lies, in plain numbers that a recording can hold.

It stands in for the raster's projection, so a replay does not depend on PROJ's version.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from retro3d.geometry.geography import Origin

Floats = NDArray[np.float64]

LATTICE = 33  # points a side; between them, a one-degree tile is out by less than a meter
MAX_REACH = 3_000_000.0  # meters from the center; further out, a flat world is too distorted


class Plane(NamedTuple):
    """A Plane stands in for an Origin on a grid whose place on Earth is unknown."""

    northing: float
    easting: float

    def locate(self, northings: Floats, eastings: Floats) -> tuple[Floats, Floats]:
        return eastings - self.easting, self.northing - northings

    def coordinates(self, xs: Floats, zs: Floats) -> tuple[Floats, Floats]:
        return self.northing - zs, self.easting + xs


class Placement(NamedTuple):
    """A Placement tabulates which part of a raster lies at each point around its center."""

    center: Origin | Plane
    reach: tuple[float, float]  # The raster lies within these meters east and south of the center.
    #: For a lattice over that rectangle, these are fractions of the raster's width and height.
    uvs: Floats  # (2, rows, columns)

    def uvs_at(self, center: Origin | Plane, xs: Floats, zs: Floats) -> Floats:
        """Interpolate the table at points that are given in meters from another center."""
        own = self.center.locate(*center.coordinates(xs, zs))
        last = self.uvs.shape[1] - 1
        x, z = ((side / reach + 1) * last / 2 for side, reach in zip(own, self.reach, strict=True))
        left, top = (index.clip(0, last - 1).astype(int) for index in (x, z))
        upper, lower = (
            self.uvs[:, row, left] * (left + 1 - x) + self.uvs[:, row, left + 1] * (x - left)
            for row in (top, top + 1)
        )
        return np.asarray(upper * (top + 1 - z) + lower * (z - top))

    def outline(self, center: Origin | Plane) -> Floats:
        """Return the x and z of points all over its rectangle, in meters from another center."""
        east, south = self.reach
        xs, zs = lattice_over(-east, east, -south, south, 3)
        return np.array(center.locate(*self.center.coordinates(xs.ravel(), zs.ravel())))


def lattice_over(
    west: float, east: float, north: float, south: float, count: int
) -> tuple[Floats, Floats]:
    """Return the x and z of `count` by `count` points that span a rectangle."""
    xs, zs = np.meshgrid(np.linspace(west, east, count), np.linspace(north, south, count))
    return xs, zs
