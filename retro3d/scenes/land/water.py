"""Find the seas and lakes in real heights, which say nothing of what is wet.

A coarse map tells the sea from dry land below sea level. Smaller lakes are found in the heights,
where surveys store a lake as an exactly level patch with higher ground around it.
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from retro3d.bundled import ASSETS
from retro3d.kernels.jit import helper, kernel
from retro3d.kernels.signatures import Array1D, Array2D
from retro3d.scenes.land.fields import LOWEST_DRY

Heights = NDArray[np.float32]

NO_WATER = -20_000.0  # the water level where there is none
MAP_CELLS_PER_DEGREE = 60
_UNMAPPED_SEA_FRACTION = 0.02  # If this much ground is lower than any dry land, the map is wrong.
_LEVEL = 0.02  # meters; heights that differ by less are level
_CORE = 2  # A lake is level for this many cells around some cell, and a valley's floor seldom is.
_MIN_LAKE_CELLS, _MIN_RIM_CELLS = 50, 8
_RIM_DISTANCE = 3  # cells; resampling leaves ripples that are nearer to the shore
_HIGHER_RIM = 0.85  # the fraction of a lake's rim that is above it; the rest is its outlet or dam
_SHALLOWS, _DEEPS, _SHELF_CELLS = 3.0, 30.0, 6  # meters, meters and cells
#: These are the verdicts on a cell. A level patch is UNDECIDED if it fills the whole grid.
_UNSEEN, DRY, LAKE, UNDECIDED = range(4)


@cache
def _water_map() -> tuple[NDArray[np.int64], Heights]:
    """Return the map, which is run-length encoded: where each run ends, and its water's level."""
    with np.load(ASSETS / "flight" / "water.npz") as stored:
        ends = np.cumsum(stored["lengths"], dtype=np.int64)
        return ends, stored["levels"][stored["kinds"]]


def mapped_water(latitudes: NDArray[np.float64], longitudes: NDArray[np.float64]) -> Heights:
    """Return the level of the sea or great lake within about 3 km of points, or NO_WATER."""
    ends, levels = _water_map()
    rows = ((90 - latitudes) * MAP_CELLS_PER_DEGREE).clip(0, 180 * MAP_CELLS_PER_DEGREE - 1)
    columns = (longitudes + 180) * MAP_CELLS_PER_DEGREE
    width = 360 * MAP_CELLS_PER_DEGREE
    cells = rows.astype(np.int64) * width + columns.astype(np.int64) % width
    return levels[np.searchsorted(ends, cells, "right")]


def find_lakes(heights: Heights) -> NDArray[np.uint8]:
    """Return a verdict on each cell, which is LAKE for those of a lake."""
    verdicts = np.zeros(heights.shape, np.uint8)
    _judge_patches(np.array(heights, order="C"), verdicts, np.empty(heights.size, np.int32))
    return verdicts


def water_levels(heights: Heights, mapped: Heights, is_lake: NDArray[np.bool_]) -> Heights:
    """Return the water's level at each height, from the map's levels and the lakes' own."""
    is_inland = mapped == NO_WATER
    if np.mean(is_inland & (heights < LOWEST_DRY)) > _UNMAPPED_SEA_FRACTION:
        mapped = np.where(is_inland, np.float32(0), mapped)
    return np.where(is_lake & (heights > mapped), heights, mapped)


def with_bed(heights: Heights, levels: Heights | float) -> Heights:
    """Replace a water's surface, which many files have, with a bed that deepens offshore."""
    from PIL import Image, ImageFilter

    is_surface = np.abs(heights - np.float32(levels)) < 0.01
    if not is_surface.any():
        return np.ascontiguousarray(heights)
    wet = Image.fromarray(heights < levels + 0.01).convert("L")
    openness = np.asarray(wet.filter(ImageFilter.BoxBlur(_SHELF_CELLS)))[is_surface]
    depths = np.interp(np.arange(256), (128, 255), (_SHALLOWS, _DEEPS)).astype(np.float32)
    deepened = np.array(heights)
    deepened[is_surface] -= depths[openness]
    return deepened


@kernel
def _judge_patches(
    heights: Array2D[np.float32], verdicts: Array2D[np.uint8], queue: Array1D[np.int32]
) -> None:
    """Flood-fill each level patch, and judge it by its size and by the ground around it."""
    rows, columns = heights.shape
    for row in range(_CORE, rows - _CORE):
        for column in range(_CORE, columns - _CORE):
            if verdicts[row, column] != _UNSEEN or not _is_level_around(heights, row, column):
                continue
            cells, higher, lower = _fill_patch(heights, verdicts, queue, row, column)
            if higher + lower < _MIN_RIM_CELLS:
                verdict = UNDECIDED
            elif cells >= _MIN_LAKE_CELLS and higher >= _HIGHER_RIM * (higher + lower):
                verdict = LAKE
            else:
                continue
            for n in range(cells):
                verdicts[queue[n] // columns, queue[n] % columns] = verdict


@helper
def _is_level_around(heights: Array2D[np.float32], row: int, column: int) -> bool:
    for y in range(row - _CORE, row + _CORE + 1):
        for x in range(column - _CORE, column + _CORE + 1):
            if not abs(heights[y, x] - heights[row, column]) < _LEVEL:
                return False
    return True


@helper
def _fill_patch(
    heights: Array2D[np.float32],
    verdicts: Array2D[np.uint8],
    queue: Array1D[np.int32],
    row: int,
    column: int,
) -> tuple[int, int, int]:
    """List a level patch's cells in `queue`, by breadth-first search, and mark them DRY.

    Return their count, and how many cells of its rim are higher and lower than it.
    """
    rows, columns = heights.shape
    level = heights[row, column]
    queue[0] = row * columns + column
    verdicts[row, column] = DRY
    visited, count, higher, lower = 0, 1, 0, 0
    while visited < count:
        row, column = queue[visited] // columns, queue[visited] % columns
        visited += 1
        for down, across in (0, 1), (1, 0), (0, -1), (-1, 0):
            y, x = row + down, column + across
            if not (0 <= y < rows and 0 <= x < columns):
                continue
            if not abs(heights[y, x] - level) < _LEVEL:
                # This is the shore, so look a little farther inland.
                y = min(max(row + down * _RIM_DISTANCE, 0), rows - 1)
                x = min(max(column + across * _RIM_DISTANCE, 0), columns - 1)
                higher += heights[y, x] >= level + _LEVEL
                lower += heights[y, x] <= level - _LEVEL
            elif verdicts[y, x] == _UNSEEN:
                verdicts[y, x] = DRY
                queue[count] = y * columns + x
                count += 1
    return count, higher, lower
