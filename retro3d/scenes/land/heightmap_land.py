"""Land from a heightmap, which is resampled onto the square grid and extended past its edges."""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from retro3d.formats.elevation.model import Spacing
from retro3d.geometry.geography import Origin
from retro3d.geometry.noise import noise_octaves
from retro3d.gfx.texture import mip_chain
from retro3d.scenes.land.fields import Colormap, Floats, Land, Points, Start, soft_limit, wrapped
from retro3d.scenes.land.ground import in_cells
from retro3d.scenes.land.viewpoint import first_view, view_of_peak
from retro3d.scenes.land.water import NO_WATER, with_bed

_MIN_CELL, _MAX_CELL = 4.0, 45.0
#: This Catmull-Rom matrix turns the powers of t into the weights of four samples in a row.
_CUBIC = np.array([[0, -1, 2, -1], [2, 0, -5, 3], [0, 1, 4, -3], [0, 0, -1, 1]]) / 2
_TAPS, _POWERS = np.arange(-1, 3)[:, None], np.arange(4)[:, None]
# These are the size in meters and the amplitude of each octave of the hills beyond the edge.
_HILL_SIZES = np.array([7000, 3400, 1600, 750, 340, 150.0])
_HILL_AMPLITUDES = np.array([1.0, 0.9, 0.55, 0.26, 0.11, 0.04])
_MAX_WARP = 3000.0
_ISLAND_RIM = 0.75  # If this much of a heightmap's edge is sea, the sea goes on all around it.
_OPEN_SEA_DEPTH = 30.0  # meters


class Heightmap(NamedTuple):
    """A Heightmap holds heights in meters, with everything else that makes land of them."""

    heights: NDArray[np.float32]  # with no voids
    spacing: Spacing
    center: tuple[float, float]  # the column and row that are at the origin
    may_tile: bool  # false for a real place
    sea_level: float
    tree_line: float
    snow_line: float
    summary: str
    origin: Origin | None
    water_levels: NDArray[np.float32] | None  # at each height; None means the sea's everywhere


class HeightmapLand(Land):
    def __init__(self, heightmap: Heightmap, seed: int, is_mirrored: bool, old_rules: bool) -> None:
        """`is_mirrored` extends it by mirroring, since a colormap would not fit made-up hills."""
        self._is_mirrored, self._old_rules, self.origin = is_mirrored, old_rules, heightmap.origin
        self._seed, self.sea_level = seed, heightmap.sea_level
        self.tree_line, self.snow_line = heightmap.tree_line, heightmap.snow_line
        heights, (east, south) = heightmap.heights, heightmap.spacing
        rows, columns = heights.shape
        self.top = self.cruise = max(float(heights.max()), self.sea_level + 1)
        self.cell, self.half_size = _cell_for(heightmap), (columns * east / 2, rows * south / 2)
        self._repeats = heightmap.may_tile and _is_seamless(heights) and _is_seamless(heights.T)
        water = float(self.sea_level) if heightmap.water_levels is None else heightmap.water_levels
        self._levels = mip_chain(with_bed(heights, water))
        some = np.s_[:: rows // 256 + 1, :: columns // 256 + 1]
        sample = np.maximum(heights[some], np.broadcast_to(np.float32(water), heights.shape)[some])
        self._has_sea = bool(np.any(water == self.sea_level))
        self._water_levels = (
            None if isinstance(water, float) else in_cells(np.pad(water, 1, "edge"))
        )
        self._heightmap = heightmap._replace(water_levels=None)
        self.lowland, self._spread = float(np.quantile(sample, 0.1)), float(sample.std(dtype=float))
        rim = np.concatenate([sample[0], sample[-1], sample[:, 0], sample[:, -1]])
        self._is_island = not old_rules and np.mean(rim <= self.sea_level) > _ISLAND_RIM
        self._fade = min(max(min(self.half_size) / 2, 3 * self._spread, 600), 5000)

    def drape(self, image: NDArray[np.uint32]) -> None:
        """Stretch an image over the heightmap."""
        (east, south), (column, row) = self._heightmap.spacing, self._heightmap.center
        west, north, (half_width, half_depth) = -(column + 0.5), -(row + 0.5), self.half_size
        self.colormap = Colormap(
            image, west * east, north * south, 2 * half_width, 2 * half_depth, self._repeats
        )

    def start(self) -> Start:
        return self._start

    @cached_property
    def _start(self) -> Start:
        if self._old_rules:
            return view_of_peak(self, self._highest_in(self._heightmap.heights))
        # In a mipmap, one wrong sample is no peak.
        return first_view(self, self._highest_in(self._levels[min(3, len(self._levels) // 3)]))

    def _highest_in(self, grid: NDArray[np.float32]) -> complex:
        """Return x + z * 1j of the highest sample in the heightmap or in a mipmap of it."""
        row, column = (
            (index + 0.5) * full / side - 0.5
            for index, side, full in zip(
                divmod(int(grid.argmax()), grid.shape[1]),
                grid.shape,
                self._levels[0].shape,
                strict=True,
            )
        )
        (east, south), (middle_column, middle_row) = self._heightmap.spacing, self._heightmap.center
        return complex((column - middle_column) * east, (row - middle_row) * south)

    def heights(self, points: Points, level: int = 0) -> Floats:
        positions, detail = points.astype(np.float64) * self.cell, self.cell * 2**level
        heights = self._sample(positions, detail)
        if self._repeats or self._is_mirrored:
            return heights
        beyond = np.hypot(*(np.abs(positions) - np.array(self.half_size)[:, None]).clip(min=0))
        if (outside := beyond > 0).any():
            t = np.minimum(beyond[outside] / self._fade, 1)
            gap = self._hills(positions[:, outside], beyond[outside], detail) - heights[outside]
            heights[outside] += gap * t * t * (3 - 2 * t)
        return heights

    def sample(self, points: Points, level: int = 0) -> Floats:
        if self._water_levels is None:
            return super().sample(points, level)
        positions = points * self.cell
        rows, columns = self._levels[0].shape
        indices = positions / np.array(self._heightmap.spacing)[:, None]
        indices = np.floor(indices + np.array(self._heightmap.center)[:, None]).astype(np.int64) + 1
        water = self._water_levels[
            wrapped(indices[1], rows, False), wrapped(indices[0], columns, False)
        ]
        if not self._is_mirrored:  # Lakes end where the mirrored land has faded into hills.
            beyond = (np.abs(positions) - np.array(self.half_size)[:, None]).max(axis=0)
            water[beyond > self._fade] = NO_WATER
            np.maximum(water, self.sea_level, out=water, where=(beyond > 0) & self._has_sea)
        return np.array([self.heights(points, level), water])

    def _sample(self, positions: Floats, detail: float) -> Floats:
        """Sample bicubically, clamped to the four nearest heights so that it can't overshoot."""
        spacing = np.array(self._heightmap.spacing)[:, None]
        level = min(int(math.log2(max(detail / spacing.max(), 1))), len(self._levels) - 1)
        grid = self._levels[level]
        from_corner = positions / spacing + np.array(self._heightmap.center)[:, None] + 0.5
        shrink = np.array(grid.shape[::-1]) / self._levels[0].shape[::-1]
        firsts, fractions = np.divmod(from_corner * shrink[:, None] - 0.5, 1)
        columns, rows = (
            wrapped(first.astype(np.int64) + _TAPS, side, self._repeats)
            for first, side in zip(firsts, grid.shape[::-1], strict=True)
        )
        samples = grid[rows[:, None], columns]
        x_weights, z_weights = _CUBIC @ fractions[:, None] ** _POWERS
        nearest = samples[1:3, 1:3].reshape(4, -1)
        smooth: Floats = np.einsum("rcn,cn,rn->n", samples, x_weights, z_weights)
        return smooth.clip(nearest.min(axis=0), nearest.max(axis=0))

    def _hills(self, positions: Floats, beyond: Floats, detail: float) -> Floats:
        """Return noise as rugged as the heightmap, around the height of its nearest edge."""
        if self._is_island:
            return np.full(len(beyond), self.sea_level - _OPEN_SEA_DEPTH)
        half_size = np.array(self.half_size)[:, None]
        count = max(np.count_nonzero(1.5 * detail < _HILL_SIZES), 2)
        octaves = noise_octaves(positions, _HILL_SIZES[:count], self._seed)
        noise = _HILL_AMPLITUDES[:count] @ octaves
        # Warp the domain, or the edge's profile would run outwards in straight lines.
        warped = positions + octaves[:2] * np.minimum(beyond, _MAX_WARP)
        base = self._sample(warped.clip(-half_size, half_size), max(2 * self._fade, detail))
        room = np.maximum(base - self.sea_level, 0) + 1e-3
        rise = noise * np.minimum(2.2 * self._spread, 1.5 * room)
        # Valleys level out above the water, and peaks below the heightmap's highest.
        rise = -soft_limit(-soft_limit(rise, np.maximum(self.top - base, 1e-3)), 0.8 * room)
        return np.minimum(base + rise, self.top)


def _cell_for(heightmap: Heightmap) -> float:
    """Choose a cell that divides the heightmap's evenly, so that samples lie on grid points."""
    side = min(heightmap.spacing)
    is_origin_between = side == max(heightmap.spacing) and any(
        index % 1 for index in heightmap.center
    )
    return grid_cell(side / 2 if is_origin_between else side)


def grid_cell(step: float) -> float:
    """Return a whole fraction or multiple of `step` meters that suits the renderer."""
    cell = step / math.ceil(step / _MAX_CELL)
    return cell * math.ceil(_MIN_CELL / cell)


def _is_seamless(heights: NDArray[np.float32]) -> bool:
    """Return whether the last row leads into the first as smoothly as into its neighbor."""
    if len(heights) < 3:
        return False
    seam = np.abs(heights[0] - heights[-1])
    steps = np.abs(heights[[0, 1, -1, -2]] - heights[[1, 2, -2, -3]])
    return bool(seam.mean() <= 2 * steps.mean() + 0.1 and seam.max() <= 2 * steps.max() + 0.1)
