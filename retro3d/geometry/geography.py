"""Convert between the Earth's latitudes and longitudes and a flat world's meters.

The world is an azimuthal equidistant projection. Every straight line from the origin is a great
circle at its true length, so a flight can cross the date line or a pole. Across those lines the
scale is 0.1% too large at 500 km from the origin, and 1.7% at 2,000 km.
"""

import math
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

Numbers = TypeVar("Numbers", float, NDArray[np.float64])

EARTH_RADIUS, _ECCENTRICITY_SQUARED = 6_378_137.0, 0.00669438  # WGS 84


def radii_of_curvature(latitude: float) -> tuple[float, float]:
    """Return the meters in a radian of arc that runs east, and in one that runs north."""
    w_squared = 1 - _ECCENTRICITY_SQUARED * math.sin(math.radians(latitude)) ** 2
    east = EARTH_RADIUS / math.sqrt(w_squared)
    return east, east * (1 - _ECCENTRICITY_SQUARED) / w_squared


def to_mercator(latitudes: Numbers, longitudes: Numbers) -> tuple[Numbers, Numbers]:
    """Return positions on the Web Mercator map of tiles: from 0 to 1, eastwards and southwards."""
    return longitudes / 360 + 0.5, 0.5 - np.arcsinh(np.tan(np.radians(latitudes))) / (2 * math.pi)


def from_mercator(us: Numbers, vs: Numbers) -> tuple[Numbers, Numbers]:
    """Return the latitudes and longitudes of positions on the Web Mercator map."""
    return np.degrees(np.arctan(np.sinh(np.pi * (1 - 2 * vs)))), us * 360 - 180


class Origin(NamedTuple):
    """An Origin is the point of the Earth, in degrees, that lies at x = 0 and z = 0."""

    latitude: float
    longitude: float

    def locate(self, latitude: Numbers, longitude: Numbers) -> tuple[Numbers, Numbers]:
        """Return the x and z of points of the Earth: meters east and south of the origin."""
        sine, cosine = self._tilt()
        φ, λ = np.radians(latitude), np.radians(longitude - self.longitude)
        # Find each point on a unit sphere, in the origin's own directions.
        outward, polar = np.cos(φ) * np.cos(λ), np.sin(φ)
        east = np.cos(φ) * np.sin(λ)
        north = polar * cosine - outward * sine
        up = polar * sine + outward * cosine
        # Unroll the arc that leads to it.
        sideways = np.maximum(np.hypot(east, north), 1e-300)
        stretch = np.arctan2(sideways, up) / sideways
        east_radius, north_radius = radii_of_curvature(self.latitude)
        return east * stretch * east_radius, -north * stretch * north_radius

    def coordinates(self, x: Numbers, z: Numbers) -> tuple[Numbers, Numbers]:
        """Return the latitudes and longitudes, from -180 to 180, of points of the world."""
        sine, cosine = self._tilt()
        east_radius, north_radius = radii_of_curvature(self.latitude)
        east, north = x / east_radius, -z / north_radius
        # Roll each point's distance onto a unit sphere.
        arc = np.maximum(np.hypot(east, north), 1e-300)
        shrink, up = np.sin(arc) / arc, np.cos(arc)
        east, north = east * shrink, north * shrink
        outward, polar = up * cosine - north * sine, up * sine + north * cosine
        latitude = np.degrees(np.arctan2(polar, np.hypot(outward, east)))
        longitude = np.degrees(np.arctan2(east, outward)) + self.longitude
        return latitude, (longitude + 180) % 360 - 180

    def north_at(self, x: float, z: float) -> float:
        """Return the world's heading, in degrees, that points to true north from a point."""
        latitude, longitude = self.coordinates(x, z)
        to_x, to_z = self.locate(latitude + 1e-4, longitude)
        from_x, from_z = self.locate(latitude, longitude)
        return math.degrees(math.atan2(to_x - from_x, from_z - to_z))

    def _tilt(self) -> tuple[float, float]:
        angle = math.radians(self.latitude)
        return math.sin(angle), math.cos(angle)
