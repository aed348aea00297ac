"""Open the land that `--heightmap` names, and guess what its file and the options leave unsaid."""

import os
from os import PathLike
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from retro3d.errors import printable
from retro3d.formats.elevation.encodings import LOWEST_LAND
from retro3d.formats.elevation.model import Elevation, Spacing
from retro3d.formats.elevation.reader import elevation_of_array, read_elevation
from retro3d.formats.elevation.voids import fill_voids, white_margins
from retro3d.formats.image import read_gray, read_image
from retro3d.formats.source import Files, UnreadableError
from retro3d.scenes.land.fields import CELL, GRAY_LINES, GRAY_SEA, Land, TiledLand, gray_relief
from retro3d.scenes.land.heightmap_land import Heightmap, HeightmapLand
from retro3d.scenes.land.options import HEIGHT_LIMIT

# The tree line and the snow line, in meters, are interpolated by latitude.
_LATITUDES, _DEFAULT_LATITUDE = (25, 40, 46, 60, 70, 80), 44.0
_TREE_LINES, _SNOW_LINES = (3900, 2900, 2000, 900, 250, 0), (5200, 3700, 2800, 1600, 900, 300)
_FLAT_SEA_FRACTION, _DRY_MARGIN = 0.02, 50.0
_MIN_RELIEF = 3.0  # meters; flatter land was probably saved without its scale


class Overrides(NamedTuple):
    """Overrides holds the options that replace what a heightmap says, or what we would guess."""

    cell_size: tuple[float, float] | None = None
    height_range: tuple[float, float] | None = None
    sea_level: float | None = None
    exaggerate: float = 1.0

    def first_flag(self) -> str:
        """Return the flag of the first override that is set, if any is."""
        names = [k for k, default in self._field_defaults.items() if getattr(self, k) != default]
        return f"--{names[0].replace('_', '-')}" if names else ""


def _prepare(elevation: Elevation, overrides: Overrides) -> Heightmap:
    """Apply the overrides, fill voids and guess the rest. Raise ValueError if it is too high."""
    notes = [*(() if overrides.cell_size else elevation.spacing_notes), *elevation.notes]
    heights = _in_meters(elevation, overrides.height_range)
    rows, columns = heights.shape
    if elevation.is_gray and (margins := white_margins(elevation.heights)) is not None:
        heights[margins] = np.nan
        notes.append("its white margins are taken for voids")
    if voids := np.count_nonzero(np.isnan(heights)):
        notes.append(f"{voids:,} voids filled")
        heights = fill_voids(heights)
    lowest, highest = float(heights.min()), float(heights.max())
    stretch = overrides.exaggerate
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
    latitude = abs(_DEFAULT_LATITUDE if elevation.latitude is None else elevation.latitude)
    lines = [float(np.interp(latitude, _LATITUDES, line)) for line in (_TREE_LINES, _SNOW_LINES)]
    center = (columns - 1) / 2, (rows - 1) / 2
    if elevation.is_gray and not overrides.height_range:
        lines = [fraction * gray_relief(heights) for fraction in GRAY_LINES]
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
    summary = "; ".join([facts, *notes])
    may_tile = elevation.spacing is None
    return Heightmap(heights, spacing, center, may_tile, sea_level, tree_line, snow_line, summary)


def _in_meters(elevation: Elevation, wanted: tuple[float, float] | None) -> NDArray[np.float32]:
    """Scale heights so that black and white, or the lowest and highest, are at `wanted`."""
    heights = elevation.heights
    if wanted is None:
        if not elevation.is_gray:
            return heights
        return (heights - np.float32(GRAY_SEA)) * np.float32(gray_relief(heights))
    low, high = (0, 1) if elevation.is_gray else (np.nanmin(heights), np.nanmax(heights))
    fractions = (heights - np.float32(low)) / np.float32(high - low or 1)
    return fractions * np.float32(wanted[1] - wanted[0]) + np.float32(wanted[0])


def _guess_sea_level(
    heights: NDArray[np.float32], lowest: float, elevation: Elevation, notes: list[str]
) -> float:
    """Decide whether land below 0 is a sea bed, or dry like Death Valley."""
    if lowest >= 0 or elevation.is_gray:
        return 0.0
    has_flat_sea = np.count_nonzero(heights == 0) > _FLAT_SEA_FRACTION * heights.size
    if has_flat_sea or lowest < LOWEST_LAND or elevation.encoding == "terrarium":
        notes.append("water covers what is below 0 (--sea-level)")
        return 0.0
    notes.append("land below 0 is kept dry (--sea-level 0 floods it)")
    return lowest - _DRY_MARGIN


def open_heightmap(
    heightmap: str | PathLike[str] | ArrayLike,
    encoding: str,
    overrides: Overrides,
    colormap: str | None,
    seed: int,
    source: Files,
) -> tuple[Land, list[str]]:
    """Return the land, and notes for the user on what was read."""
    if not isinstance(heightmap, str | bytes | PathLike):
        if encoding == "tiled":
            raise ValueError("the encoding 'tiled' is for image files")
        prepared, name = _prepare(elevation_of_array(heightmap, encoding), overrides), "heightmap"
    else:
        path = source.resolve([os.fsdecode(heightmap)])[0]
        if encoding == "tiled":
            if colormap or overrides != Overrides():
                raise ValueError("--encoding tiled takes no other option for the heightmap")
            return TiledLand(source.load(read_gray, path)), []
        elevation, name = source.load(read_elevation, path, encoding), os.fspath(path)
        try:
            prepared = _prepare(elevation, overrides)
        except ValueError as error:
            raise UnreadableError(path, str(error)) from None
    # A colormap that is added to a replay must leave the land past the edges as it was flown.
    is_mirrored = colormap is not None and not source.was_recorded_without("colormap")
    land = HeightmapLand(prepared, seed, is_mirrored)
    if colormap and (image := source.load_cosmetic(read_image, colormap)) is not None:
        land.drape(image)
    return land, [printable(f"{Path(name).name}: {prepared.summary}")]
