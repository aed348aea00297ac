"""Resample rasters in any projection onto one grid, which has true scale and north up."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from retro3d import limits
from retro3d.formats.elevation.model import Elevation, Spacing
from retro3d.formats.elevation.placement import LATTICE, MAX_REACH, Placement, Plane, lattice_over
from retro3d.geometry.geography import Origin
from retro3d.kernels.jit import helper
from retro3d.kernels.signatures import Array2D, Array3D
from retro3d.kernels.threads import parallel_for, parallel_job
from retro3d.scenes.land.heightmap_land import grid_cell

# A small file is resampled finely, which keeps its peaks. This many samples are cheap enough.
_CHEAP_SAMPLES = 8_000_000
_MAX_EMPTINESS = 12  # The joined rectangle may be this many times the area of the files.
_MARGIN = 0.05  # samples; a raster's outer samples reach this much further, to absorb rounding


class Window(NamedTuple):
    """A Window is a grid of samples over a rectangle of the Earth, or of a plane."""

    center: Origin | Plane
    spacing: Spacing
    shape: tuple[int, int]


def join(tiles: Sequence[Elevation]) -> tuple[NDArray[np.float32], Window]:
    """Return the heights of placed tiles on one grid, with NaN where none of them has any."""
    window = _window_around(tiles)
    heights = np.full(window.shape, np.nan, np.float32)
    # Where tiles overlap, the finest has the last word, and then the first that was named.
    for tile in sorted(tiles, key=lambda tile: round(math.log(min(_spacing(tile))), 1))[::-1]:
        assert tile.placement
        warp(tile.heights, tile.placement, heights, window)
    if np.isnan(heights).all():
        raise ValueError("it has too few heights to make land of")
    return heights, window


def _spacing(tile: Elevation) -> Spacing:
    assert tile.spacing
    return tile.spacing


def _window_around(tiles: Sequence[Elevation]) -> Window:
    placements = [tile.placement for tile in tiles if tile.placement]
    center = _middle_of(placements)
    outlines = np.hstack([placement.outline(center) for placement in placements])
    width, depth = 2 * np.abs(outlines).max(axis=1).clip(max=MAX_REACH).round(2) + 0.01
    if width * depth > _MAX_EMPTINESS * sum(4 * math.prod(each.reach) for each in placements):
        raise ValueError("they lie too far apart to be joined; name only neighboring tiles")
    finest = min(tiles, key=lambda tile: min(_spacing(tile)))
    own = _spacing(finest)
    cheap = max(grid_cell(min(own)), math.sqrt(width * depth / _CHEAP_SAMPLES))
    east = max(min(own.east, cheap), width / limits.RASTER_SIDE)
    south = max(min(own.south, cheap), depth / limits.RASTER_SIDE)
    excess = max(math.sqrt(width / east * depth / south) / limits.IMAGE_SIDE, 1)
    spacing = Spacing(*(float(f"{side * excess:.7g}") for side in (east, south)))
    # A sample lies at the center, unless the file's own samples can be kept where they are.
    columns, rows = (
        _count_with_parity(length / side, count if side == own_side else 1)
        for length, side, own_side, count in zip(
            (width, depth), spacing, own, finest.heights.shape[::-1], strict=True
        )
    )
    return Window(center, spacing, (rows, columns))


def _count_with_parity(count: float, like: int) -> int:
    """Round a number of samples, so that it is odd or even just as `like` is."""
    return max(2 * round((count - like) / 2) + like, 2 - like % 2)


def _middle_of(placements: Sequence[Placement]) -> Origin | Plane:
    """Return the middle of the range of the rasters' coordinates, across the date line too."""
    first = placements[0].center
    if len(placements) == 1:
        return first
    sides = np.array([[-1, 1, 0, 0], [0, 0, -1, 1]])
    norths, easts = np.hstack(
        [each.center.coordinates(*sides * np.array(each.reach)[:, None]) for each in placements]
    )
    if isinstance(first, Origin):
        easts -= 360 * np.round((easts - first.longitude) / 360)
    north, east = (round(float(side.min() + side.max()) / 2, 6) for side in (norths, easts))
    return (
        Origin(north, (east + 180) % 360 - 180) if isinstance(first, Origin) else Plane(north, east)
    )


def warp(
    source: NDArray[np.float32], placement: Placement, target: NDArray[np.float32], window: Window
) -> None:
    """Paint a raster onto a window's samples. Those that it does not cover stay as they are."""
    spacing, middle = np.array(window.spacing), (np.array(target.shape[::-1]) - 1) / 2
    outline = placement.outline(window.center).T / spacing + middle
    first = np.floor(outline.min(axis=0).round(3)).clip(min=0)
    last = np.ceil(outline.max(axis=0).round(3)).clip(max=2 * middle)
    if not (first <= last).all():
        return
    (west, north), (east, south) = (first - middle) * spacing, (last - middle) * spacing
    uvs = placement.uvs_at(window.center, *lattice_over(west, east, north, south, LATTICE))
    # Rounding keeps the small differences between systems' cosines from changing a run.
    lattice = (uvs * np.array(source.shape[::-1])[:, None, None] - 0.5).round(3)
    (left, top), (columns, rows) = first.astype(int), (last - first + 1).astype(int)
    source = np.require(source, np.float32, ["C", "W"])
    arguments = source, np.ascontiguousarray(lattice), target, left, top, columns, rows
    parallel_for(_warp, int(rows), float(columns * rows) / 20, *arguments)


@helper
def _bilinear(table: Array2D[np.float64], x: float, z: float) -> float:
    left, top = min(int(x), LATTICE - 2), min(int(z), LATTICE - 2)
    upper = table[top, left] + (table[top, left + 1] - table[top, left]) * (x - left)
    lower = table[top + 1, left] + (table[top + 1, left + 1] - table[top + 1, left]) * (x - left)
    return upper + (lower - upper) * (z - top)


@helper
def _cubic(a: float, b: float, c: float, d: float, t: float) -> float:
    """Interpolate from b to c by Catmull-Rom. It stays between them, so a lake stays flat."""
    if math.isnan(b + c):
        return b if t < 0.5 else c
    if math.isnan(a + d):
        return b + (c - b) * t
    bend = 2 * a - 5 * b + 4 * c - d + t * (3 * (b - c) + d - a)
    return min(max(b + t * (c - a + t * bend) / 2, min(b, c)), max(b, c))


@helper
def _along_row(source: Array2D[np.float32], row: int, x: float) -> float:
    row, last = min(max(row, 0), source.shape[0] - 1), source.shape[1] - 1
    left = int(x)
    a, b = float(source[row, max(left - 1, 0)]), float(source[row, left])
    c, d = float(source[row, min(left + 1, last)]), float(source[row, min(left + 2, last)])
    return _cubic(a, b, c, d, x - left)


@parallel_job
def _warp(
    source: Array2D[np.float32],
    lattice: Array3D[np.float64],
    target: Array2D[np.float32],
    left: int,
    top: int,
    columns: int,
    rows: int,
    first_row: int,
    stop_row: int,
) -> None:
    """Resample into a rectangle of `target`. A lattice over it points into `source`."""
    last_row, last_column = source.shape[0] - 1, source.shape[1] - 1
    source_columns, source_rows = lattice[0], lattice[1]
    across, down = (LATTICE - 1) / max(columns - 1, 1), (LATTICE - 1) / max(rows - 1, 1)
    for row in range(first_row, stop_row):
        for column in range(columns):
            # Find where this sample lies in the source, and skip it if that is outside.
            x = _bilinear(source_columns, column * across, row * down)
            z = _bilinear(source_rows, column * across, row * down)
            if not (-_MARGIN < x < last_column + _MARGIN and -_MARGIN < z < last_row + _MARGIN):
                continue
            # Interpolate along four rows, and then between them.
            x, z = max(x, 0.0), max(z, 0.0)
            near = int(z)
            a, b = _along_row(source, near - 1, x), _along_row(source, near, x)
            c, d = _along_row(source, near + 1, x), _along_row(source, near + 2, x)
            height = _cubic(a, b, c, d, z - near)
            if not math.isnan(height):
                target[top + row, left + column] = height
