"""Height fields: the land's height in meters at each point of an endless square grid."""

import math
from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from retro3d.geometry.geography import Origin
from retro3d.geometry.noise import hash_2d, noise_octaves
from retro3d.gfx.texture import mip_chain

CELL = 30.0  # meters
LOWEST_DRY = -450.0  # meters; the shore of the Dead Sea is the Earth's lowest land
GRAY_SEA = 0.02  # the fraction of black to white that is under water
GRAY_LINES = 0.4, 0.65  # the fractions where trees end and snow begins
Floats = NDArray[np.float64]
Points = NDArray[np.int64]  # (2, n) of x and z, in cells
Start = tuple[float, float, float, float]  # x, z, altitude and heading


class Colormap(NamedTuple):
    """A Colormap is an image draped over the land. Past its edges it repeats or is mirrored."""

    pixels: NDArray[np.uint32]  # (rows, columns) of 0xAARRGGBB; the first row is the north
    west: float  # x and z of the outer corner of the first pixel
    north: float
    width: float  # meters
    depth: float
    repeats: bool

    def colors_at(self, xs: Floats, zs: Floats) -> NDArray[np.uint32]:
        """Return the pixels nearest to a grid of positions, shaped (len(zs), len(xs))."""
        uv = (zs - self.north) / self.depth, (xs - self.west) / self.width
        rows, columns = (
            wrapped(np.floor(fraction * side).astype(np.int64), side, self.repeats)
            for fraction, side in zip(uv, self.pixels.shape, strict=True)
        )
        return self.pixels[rows[:, None], columns]


def wrapped(indices: NDArray[np.int64], side: int, repeats: bool) -> NDArray[np.int64]:
    """Wrap indices into range(side), by repeating or by mirroring, which leaves no seam."""
    if repeats:
        return indices % side
    indices = indices % (2 * side)
    return np.minimum(indices, 2 * side - 1 - indices)


class Clearing(NamedTuple):
    """A Clearing is a circle with no trees or houses."""

    x: float
    z: float
    radius: float


class Stream:
    """A Stream brings a land's heights in as they are needed. This one has them all already."""

    credit = ""  # a line for the screen, that says whose heights they are

    @property
    def revision(self) -> int:
        """This goes up whenever better heights have arrived."""
        return 0

    def follow(self, x: float, z: float) -> None:
        """Start to load what a traveler at this position will soon need."""

    def load_view(self, x: float, z: float) -> None:
        """Wait for all that can be seen from a position, as far as it can be had."""

    def require_ground(self, x: float, z: float) -> None:
        """Wait for the ground within 600 m of a position. Raise FileError if it can't be had."""

    def waiting_for(self, x: float, z: float) -> str:
        """Return a notice if `require_ground` would have to wait, here or a few steps on."""
        return ""


class Land(ABC):
    """A Land is the renderer's HeightField, with what the scenery and the rules need to know."""

    top: float  # no point is higher
    cruise: float  # flying north from the origin at this altitude never hits the ground
    cell = CELL  # meters between points
    sea_level = 0.0  # water covers whatever is lower, unless `sample` says otherwise
    lowland = 0.0  # the height of the valleys' floors
    tree_line, snow_line = 2000.0, 2800.0  # A real place takes these from its climate instead.
    origin: Origin | None = None  # where on Earth it is, if it is a real place
    landscape: str | None = None  # the name of the one that was asked for, if any was
    exaggeration = 1.0  # how many times its true heights it has
    stream = Stream()
    colormap: Colormap | None = None
    clearings: tuple[Clearing, ...] = ()
    half_size = (math.inf, math.inf)  # how far east and south of the origin a heightmap extends

    @abstractmethod
    def heights(self, points: Points, level: int = 0) -> Floats:
        """Return the heights at points, without the features that would alias in 2**level cells."""

    def sample(self, points: Points, level: int = 0) -> Floats:
        """Return two rows: the heights at points, and the level of the water there.

        A point is wet if its height is below that level.
        """
        return np.array([self.heights(points, level), np.full(points.shape[1], self.sea_level)])

    def water_levels(self, points: Points, level: int = 0) -> Floats:
        return np.asarray(self.sample(points, level)[1])

    @property
    def bottom(self) -> float:
        """No dry point is lower than this."""
        return self.sea_level + (LOWEST_DRY * self.exaggeration if self.origin else 0)

    @property
    def revision(self) -> int:
        return self.stream.revision

    @property
    def preview(self) -> "Land":
        """This is the land as it is known so far. Unlike the land, it never waits for heights."""
        return self

    def heights_near(self, xs: Floats, zs: Floats, detail: float = 0.0) -> Floats:
        """Return the heights nearest to positions in meters, with no feature under `detail`."""
        return self.heights(*self._nearest(xs, zs, detail)).reshape(xs.shape)

    def sample_near(self, xs: Floats, zs: Floats, detail: float = 0.0) -> Floats:
        """Return what `heights_near` does, and then the level of the water at each position."""
        return self.sample(*self._nearest(xs, zs, detail)).reshape(2, *xs.shape)

    def _nearest(self, xs: Floats, zs: Floats, detail: float) -> tuple[Points, int]:
        points = np.rint(np.array([xs.ravel(), zs.ravel()]) / self.cell).astype(np.int64)
        return points, int(math.log2(max(detail / self.cell, 1)))

    def start(self) -> Start:
        """Return where a flight begins."""
        return 0.0, 0.0, self.cruise, 0.0


class NoiseLand(Land):
    """NoiseLand is fractal noise: four octaves of hills on six of mountain ranges."""

    top, cruise, tree_line, snow_line = 2400.0, 480.0, 600.0, 1080.0
    _SIZES = np.array([896, 448, 224, 112, 56, 28, 14, 7, 3.5, 1.75])  # cells
    _HEIGHTS = np.array([500, 1000, 1400, 1200, 700, 340, 240, 110, 48, 18])
    _FIRST_HILL = 6
    _VALLEY_TOP, _HILL_TOP = 190.0, 180.0

    def __init__(self, seed: int) -> None:
        self._seed = seed

    def heights(self, points: Points, level: int = 0) -> Floats:
        count = max(np.count_nonzero(1.5 * 2**level < self._SIZES), 1)
        octaves = noise_octaves(points, self._SIZES[:count], self._seed)
        # Carve a valley with ragged sides along x = 0, so that the first flight is clear.
        valley_half_width = 85 * np.abs(octaves[2:6].sum(axis=0))
        xs, _ = points
        from_valley = np.maximum(np.abs(xs) - valley_half_width, 0)
        ceiling = np.minimum(
            self._VALLEY_TOP + np.square(from_valley / 1.3), self.top - self._HILL_TOP
        )
        octaves *= self._HEIGHTS[:count, None]
        ranges = octaves[: self._FIRST_HILL].sum(axis=0) + 290
        ranges *= np.minimum(0.6 + np.abs(ranges) / 800, 1.7)  # gentle lowlands and steep peaks
        hills = octaves[self._FIRST_HILL :].sum(axis=0) * np.clip(0.6 + ranges / 700, 0.6, 1.2)
        return soft_limit(ranges, ceiling) + soft_limit(hills, self._HILL_TOP)


def soft_limit(heights: Floats, top: Floats | float) -> Floats:
    """Squeeze positive heights under `top` with tanh. A hard clamp would leave plateaus."""
    return np.where(heights > 0, top * np.tanh(heights / top), heights)


class RandomLand(Land):
    """RandomLand is white noise, for comparison: each height is independent of its neighbors."""

    top, cruise, tree_line, snow_line = 16 * CELL, 18 * CELL, 120.0, 216.0

    def __init__(self, seed: int) -> None:
        self._seed = seed

    def heights(self, points: Points, level: int = 0) -> Floats:
        xs, zs = points
        uniform = np.asarray(hash_2d(xs, zs, self._seed)) / 2**32
        return CELL * (2 + 7 * (uniform - 0.5) / 2 ** (level / 2))


class TiledLand(Land):
    """TiledLand repeats a gray image, whether or not its edges match. Black is under water."""

    def __init__(self, gray: NDArray[np.float32]) -> None:
        self.top = gray_relief(gray)
        self.tree_line, self.snow_line = (fraction * self.top for fraction in GRAY_LINES)
        self._levels = mip_chain((gray - np.float32(GRAY_SEA)) * np.float32(self.top))
        self.cruise = max(float(self._levels[0].max()), 0) + 4 * CELL

    def heights(self, points: Points, level: int = 0) -> Floats:
        level = min(level, len(self._levels) - 1)
        rows, columns = self._levels[0].shape
        xs, zs = points
        xs, zs = (xs + columns // 2) % columns, (zs + rows // 2) % rows
        return self._levels[level][zs >> level, xs >> level].astype(float)


def gray_relief(gray: NDArray[np.float32]) -> float:
    """Return the meters from black to white. A small image gets fewer, to avoid cliffs."""
    return float(np.clip(0.12 * CELL * max(gray.shape), 10 * CELL, 2000))


def grid_points(x: int, z: int, side: int, stride: int = 1) -> Points:
    """Return a square of points, row by row, whose first is (x, z) strides from the origin."""
    return (np.indices((side, side))[::-1].reshape(2, -1) + np.array([[x], [z]])) * stride
