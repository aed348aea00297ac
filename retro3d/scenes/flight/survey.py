"""From what a file holds, and the options, to heights in meters with their size and sea level."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from retro3d.formats.elevation.encodings import LOWEST_LAND
from retro3d.formats.elevation.model import Elevation, Spacing
from retro3d.formats.elevation.voids import fill_voids, white_margins
from retro3d.scenes.flight.entry import HEIGHT_LIMIT
from retro3d.scenes.flight.land import CELL, GRAY_LINES, GRAY_SEA, gray_relief

# By latitude, in meters. With none, they are those of the middle latitudes.
_LATITUDES, _USUAL_LATITUDE = (25, 40, 46, 60, 70, 80), 44.0
_TREE_LINES, _SNOW_LINES = (3900, 2900, 2000, 900, 250, 0), (5200, 3700, 2800, 1600, 900, 300)
_FLAT_SEA_SHARE, _DRY_MARGIN = 0.02, 50.0
_MIN_RELIEF = 3.0  # meters. Noise from -1 to 1 has less


class Overrides(NamedTuple):
    cell_size: tuple[float, float] | None = None
    height_range: tuple[float, float] | None = None
    sea_level: float | None = None
    exaggerate: float = 1.0

    def first_flag(self) -> str:
        """Of those that are set, if any."""
        names = [
            name for name, usual in self._field_defaults.items() if getattr(self, name) != usual
        ]
        return f"--{names[0].replace('_', '-')}" if names else ""


class Survey(NamedTuple):
    heights: NDArray[np.float32]  # with no voids
    spacing: Spacing
    center: tuple[float, float]  # the column and row that are at the origin
    may_tile: bool  # a real place never does
    sea_level: float
    tree_line: float
    snow_line: float
    summary: str


def survey(elevation: Elevation, overrides: Overrides) -> Survey:
    """Raises ValueError if the heights are past the limit."""
    notes = [note for note in elevation.notes if not (overrides.cell_size and "--cell" in note)]
    heights, (rows, columns) = (
        _in_meters(elevation, overrides.height_range),
        elevation.heights.shape,
    )
    if elevation.is_gray and (margins := white_margins(elevation.heights)) is not None:
        heights[margins] = np.nan
        notes.append("its white margins are taken for voids")
    if voids := np.count_nonzero(np.isnan(heights)):
        notes.append(f"{voids:,} voids filled")
        heights = fill_voids(heights)
    lowest, highest, stretch = float(heights.min()), float(heights.max()), overrides.exaggerate
    if max(-lowest, highest, abs(overrides.sea_level or 0)) * stretch > HEIGHT_LIMIT:
        raise ValueError(
            f"its heights, {lowest * stretch:.0f} to {highest * stretch:.0f} m, are past the limit "
            f"of {HEIGHT_LIMIT:,} m; set --height-range, --encoding or a lower --exaggerate"
        )
    sea_level = overrides.sea_level
    if sea_level is None:
        sea_level = _guess_sea_level(heights, lowest, elevation, notes)
    if highest <= sea_level:
        notes.append("all of it is under water (--sea-level)")
    elif (highest - lowest) * stretch < _MIN_RELIEF:
        notes.append("it is all but flat (--height-range)")
    latitude = abs(_USUAL_LATITUDE if elevation.latitude is None else elevation.latitude)
    lines = [float(np.interp(latitude, _LATITUDES, line)) for line in (_TREE_LINES, _SNOW_LINES)]
    center = (columns - 1) / 2, (rows - 1) / 2
    if elevation.is_gray and not overrides.height_range:
        lines = [share * gray_relief(heights) for share in GRAY_LINES]
        center = columns // 2, rows // 2
        notes.append("gray has no true scale (--height-range)")
    if stretch != 1:
        heights = heights * np.float32(stretch)
        notes.append(f"exaggerated {stretch:g} times")
    spacing = Spacing(*overrides.cell_size or elevation.spacing or (CELL, CELL))
    cell = " x ".join(dict.fromkeys(f"{side:.{1 if side >= 10 else 2}f}" for side in spacing))
    is_assumed = not (overrides.cell_size or elevation.spacing)
    facts = (
        f"{elevation.format}, {columns}x{rows}, {cell} m a cell{' (assumed)' * is_assumed}, "
        f"{round(lowest)} to {round(highest)} m high"
    )
    sea_level, tree_line, snow_line = (height * stretch for height in (sea_level, *lines))
    summary, may_tile = "; ".join([facts, *notes]), elevation.spacing is None
    return Survey(heights, spacing, center, may_tile, sea_level, tree_line, snow_line, summary)


def _in_meters(elevation: Elevation, wanted: tuple[float, float] | None) -> NDArray[np.float32]:
    """`wanted` is for black and white, or else for the lowest and highest points."""
    heights = elevation.heights
    if wanted is None:
        if not elevation.is_gray:
            return heights
        return (heights - np.float32(GRAY_SEA)) * np.float32(gray_relief(heights))
    low, high = (0, 1) if elevation.is_gray else (np.nanmin(heights), np.nanmax(heights))
    shares = (heights - np.float32(low)) / np.float32(high - low or 1)
    return shares * np.float32(wanted[1] - wanted[0]) + np.float32(wanted[0])


def _guess_sea_level(
    heights: NDArray[np.float32], lowest: float, elevation: Elevation, notes: list[str]
) -> float:
    """What is below 0 may be a sea bed, or dry like Death Valley."""
    if lowest >= 0 or elevation.is_gray:
        return 0.0
    has_flat_sea = np.count_nonzero(heights == 0) > _FLAT_SEA_SHARE * heights.size
    if has_flat_sea or lowest < LOWEST_LAND or elevation.encoding == "terrarium":
        notes.append("water covers what is below 0 (--sea-level)")
        return 0.0
    notes.append("land below 0 is kept dry (--sea-level 0 floods it)")
    return lowest - _DRY_MARGIN
