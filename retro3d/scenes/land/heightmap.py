"""Open the land that `--heightmap` names, and guess what its files and the options leave unsaid."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import NamedTuple, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from retro3d.errors import printable
from retro3d.formats.elevation.encodings import LOWEST_LAND
from retro3d.formats.elevation.model import Elevation, Spacing
from retro3d.formats.elevation.reader import elevation_of_array, read_elevation
from retro3d.formats.elevation.voids import fill_voids, sea_voids, white_margins
from retro3d.formats.image import read_gray
from retro3d.formats.source import FilePath, Files, UnreadableError
from retro3d.geometry.geography import Origin
from retro3d.scenes.land import options
from retro3d.scenes.land.colormap import read_colormap
from retro3d.scenes.land.fields import CELL, GRAY_LINES, GRAY_SEA, Land, TiledLand, gray_relief
from retro3d.scenes.land.heightmap_land import Heightmap, HeightmapLand
from retro3d.scenes.land.mosaic import Window, join
from retro3d.scenes.land.options import HEIGHT_LIMIT
from retro3d.scenes.land.water import LAKE, NO_WATER, find_lakes, mapped_water, water_levels

#: A heightmap is a file, several neighboring files, or an array of heights.
HeightmapSource = FilePath | Sequence[FilePath] | ArrayLike

_MIDDLE_LINES = 2300.0, 3067.0  # the tree line and the snow line at a middle latitude, in meters
_FLAT_SEA_FRACTION, _DRY_MARGIN = 0.02, 50.0
_MAP_DETAIL = 400.0  # meters; the map of water is coarser than this
_MIN_RELIEF = 3.0  # meters; flatter land was probably saved without its scale


class Overrides(NamedTuple):
    """Overrides holds the options that replace what a heightmap says, or what we would guess."""

    encoding: str = "auto"
    cell_size: tuple[float, float] | None = None
    height_range: tuple[float, float] | None = None
    sea_level: float | None = None
    exaggerate: float = 1.0

    def given(self) -> list[str]:
        """Return the names of the overrides that are set."""
        return [k for k, default in self._field_defaults.items() if getattr(self, k) != default]


def open_heightmap(
    heightmap: HeightmapSource,
    overrides: Overrides,
    colormap: str | None,
    seed: int,
    source: Files,
    old_rules: bool = False,
) -> tuple[Land, list[str]]:
    """Return the land, and notes for the user on what was read."""
    names, encoding = _file_names(heightmap), overrides.encoding
    paths = source.resolve(names) if names else []
    if encoding == "tiled":
        if len(paths) != 1 or colormap or overrides.given() != ["encoding"]:
            raise ValueError("the encoding 'tiled' takes one image file, and no other land option")
        return TiledLand(source.load(read_gray, paths[0])), []
    tiles = [source.load(read_elevation, path, encoding, len(paths)) for path in paths]
    if len(tiles) > 1:
        _check_joinable(tiles, paths, overrides)
    tiles = tiles or [elevation_of_array(cast(ArrayLike, heightmap), encoding)]
    file = tiles[0].placement if len(tiles) == 1 and not overrides.cell_size else None
    try:
        prepared, window = _prepare(tiles, overrides, old_rules)
    except ValueError as error:
        if not paths:
            raise
        raise UnreadableError(", ".join(map(str, paths)), str(error)) from None
    # A colormap that is added to a replay must leave the land past the edges as it was flown.
    is_mirrored = colormap is not None and not source.was_recorded_without("colormap")
    land = HeightmapLand(prepared, seed, is_mirrored, old_rules)
    title = ", ".join(Path(path).name for path in paths) or "heightmap"
    notes = [printable(f"{title}: {prepared.summary}")]
    if colormap and (drape := source.load_cosmetic(partial(read_colormap, window, file), colormap)):
        land.drape(drape[0])
        notes += drape[1]
    return land, notes


def _file_names(heightmap: HeightmapSource) -> list[str]:
    """Return the files that a heightmap names. An array names none."""
    first = heightmap[0] if isinstance(heightmap, list | tuple) and heightmap else heightmap
    if not isinstance(first, str | bytes | PathLike):
        return []
    names = options.HEIGHTMAP.check(heightmap)
    return [names] if isinstance(names, str) else list(names)


def _check_joinable(
    tiles: list[Elevation], paths: Sequence[FilePath], overrides: Overrides
) -> None:
    if overrides.cell_size:
        raise ValueError("several heightmaps are joined at their own scale, so set no cell size")
    kinds = [type(tile.placement and tile.placement.center) for tile in tiles]
    for tile, path, kind in zip(tiles, paths, kinds, strict=True):
        if not tile.placement or (kind is not Origin and Origin in kinds):
            raise UnreadableError(path, "does not say where it lies, so it can't be joined")
        if tile.is_gray != tiles[0].is_gray:
            raise UnreadableError(path, "can't be joined, since only some files are gray")


class _Grid(NamedTuple):
    """A Grid holds the tiles' heights once they are joined, in meters and with no voids."""

    elevation: Elevation
    window: Window | None  # It has one if the tiles were resampled.
    lowest: float  # These are the files' own extremes, since resampling rounds off the peaks.
    highest: float
    gray_meters: float  # from black to white, if the user gives no range

    @property
    def origin(self) -> Origin | None:
        center = self.window and self.window.center
        return center if isinstance(center, Origin) else None


def _prepare(
    tiles: list[Elevation], overrides: Overrides, old_rules: bool
) -> tuple[Heightmap, Window | None]:
    """Join the tiles, apply the overrides, fill voids and guess the rest.

    This empties `tiles`, to free their memory. It raises ValueError if the land is too high.
    """
    notes, facts = _notes_of(tiles, overrides), _describe(tiles, overrides)
    may_have_sea = not (old_rules or tiles[0].is_gray or overrides.height_range)
    has_sea = may_have_sea and _flood(tiles, overrides.sea_level)
    notes += ["no data along a low shore is taken for the sea (--sea-level)"] * has_sea
    grid = _make_grid(tiles, overrides, notes)
    elevation, window, lowest, highest, gray_meters = grid
    heights, stretch = elevation.heights, overrides.exaggerate
    if max(-lowest, highest, abs(overrides.sea_level or 0)) * stretch > HEIGHT_LIMIT:
        raise ValueError(
            f"its heights, {lowest * stretch:.0f} to {highest * stretch:.0f} m, are past the limit "
            f"of {HEIGHT_LIMIT:,} m; set --height-range, --encoding or a lower --exaggerate"
        )
    sea_level, water = _find_water(grid, overrides.sea_level, has_sea, old_rules, notes)
    if highest <= sea_level:
        notes.append("all of it is under water (--sea-level)")
    elif (highest - lowest) * stretch < _MIN_RELIEF:
        notes.append("it is all but flat (--height-range)")
    rows, columns = heights.shape
    lines, center = list(_MIDDLE_LINES), ((columns - 1) / 2, (rows - 1) / 2)
    if elevation.is_gray and not overrides.height_range:
        lines = [fraction * gray_meters for fraction in GRAY_LINES]
        center = center if window else (columns // 2, rows // 2)
        notes.append("gray has no true scale (--height-range)")
    if stretch != 1:
        heights = heights * np.float32(stretch)
        water = None if water is None else water * np.float32(stretch)
        notes.append(f"exaggerated {stretch:g} times")
    sea_level, tree_line, snow_line = (height * stretch for height in (sea_level, *lines))
    heightmap = Heightmap(
        heights,
        window.spacing if window else _spacing_of(elevation, overrides),
        center,
        elevation.spacing is None,
        sea_level,
        tree_line,
        snow_line,
        "; ".join([f"{facts}, {round(lowest)} to {round(highest)} m high", *notes]),
        grid.origin,
        water,
    )
    return heightmap, window


def _make_grid(tiles: list[Elevation], overrides: Overrides, notes: list[str]) -> _Grid:
    if tiles[0].is_gray and (margins := white_margins(tiles[0].heights)) is not None:
        tiles[0] = replace(tiles[0], heights=np.where(margins, np.nan, tiles[0].heights))
        notes.append("its white margins are taken for voids")
    if voids := sum(np.count_nonzero(np.isnan(tile.heights)) for tile in tiles):
        notes.append(f"{voids:,} voids filled")
    extremes = np.array([(np.nanmin(tile.heights), np.nanmax(tile.heights)) for tile in tiles])
    extremes = np.array([extremes.min(), extremes.max()])
    elevation, window, gray_meters = tiles[0], None, gray_relief(tiles[0].heights)
    if elevation.placement and not overrides.cell_size:  # At another scale it is no real place.
        heights, window = join(tiles)
        elevation = replace(elevation, heights=heights)
    tiles.clear()
    heights, extremes = (
        _in_meters(each, elevation.is_gray, gray_meters, extremes, overrides.height_range)
        for each in (elevation.heights, extremes)
    )
    lowest, highest = sorted(extremes.tolist())
    elevation = replace(elevation, heights=fill_voids(heights))
    return _Grid(elevation, window, lowest, highest, gray_meters)


def _find_water(
    grid: _Grid, sea_level: float | None, has_sea: bool, old_rules: bool, notes: list[str]
) -> tuple[float, NDArray[np.float32] | None]:
    """Return the sea's level and, for a real place, the water's level at each sample."""
    heights, origin = grid.elevation.heights, None if old_rules else grid.origin
    mapped = None
    if grid.window and origin and sea_level is None:
        mapped = _mapped_water(heights.shape, grid.window.spacing, origin)
    if mapped is not None and mapped.max() > NO_WATER:
        sea_level = 0.0  # The map knows where the sea is, and what is dry.
    else:
        if sea_level is None:
            sea_level = 0.0 if has_sea else _guess_sea_level(grid.elevation, notes)
        mapped = np.broadcast_to(np.float32(sea_level), heights.shape)
    return sea_level, water_levels(heights, mapped, find_lakes(heights) == LAKE) if origin else None


def _mapped_water(shape: tuple[int, ...], spacing: Spacing, origin: Origin) -> NDArray[np.float32]:
    """Look up the sea and the great lakes for a grid that is centered on an origin."""
    step = max(int(_MAP_DETAIL / max(spacing)), 1)
    zs, xs = (
        (np.arange(0, side, step) + (step - side) / 2) * meters
        for side, meters in zip(shape, spacing[::-1], strict=True)
    )
    coarse = np.array([mapped_water(*origin.coordinates(xs, 0 * xs + z)) for z in zs])
    return coarse.repeat(step, axis=0).repeat(step, axis=1)[: shape[0], : shape[1]]


def _notes_of(tiles: list[Elevation], overrides: Overrides) -> list[str]:
    """Return what was guessed or left out in reading the tiles, each thing once."""
    notes = []
    for tile in tiles:
        notes += [f"averaged {tile.step} to 1, to fit in memory"] * (tile.step > 1)
        notes += [*(() if overrides.cell_size else tile.spacing_notes), *tile.notes]
    return list(dict.fromkeys(notes))


def _spacing_of(tile: Elevation, overrides: Overrides) -> Spacing:
    if overrides.cell_size:
        return Spacing(*(side * tile.step for side in overrides.cell_size))
    return tile.spacing or Spacing(CELL, CELL)


def _describe(tiles: list[Elevation], overrides: Overrides) -> str:
    """Return the format, the size and the cell of the first tile."""
    tile = tiles[0]
    (rows, columns), spacing = tile.heights.shape, _spacing_of(tile, overrides)
    cell = " x ".join(dict.fromkeys(f"{side:.{1 if side >= 10 else 2}f}" for side in spacing))
    joined = f"{len(tiles)} files joined, the first " * (len(tiles) > 1)
    assumed = "" if overrides.cell_size or tile.spacing else " (assumed)"
    return f"{joined}{tile.format}, {columns}x{rows}, {cell} m a cell{assumed}"


def _flood(tiles: list[Elevation], sea_level: float | None) -> bool:
    """Set the voids that are the sea to its level, and return whether there are any."""
    level, has_sea = sea_level or 0.0, False
    for index, tile in enumerate(tiles):
        if (sea := sea_voids(tile.heights, tile.spacing or (CELL, CELL), level)).any():
            tiles[index] = replace(tile, heights=np.where(sea, np.float32(level), tile.heights))
            has_sea = True
    return has_sea


def _in_meters(
    samples: NDArray[np.float32],
    is_gray: bool,
    gray_meters: float,
    extremes: NDArray[np.float32],
    wanted: tuple[float, float] | None,
) -> NDArray[np.float32]:
    """Scale samples so that black and white, or else the extremes, are at `wanted`."""
    if wanted is None:
        return (samples - np.float32(GRAY_SEA)) * np.float32(gray_meters) if is_gray else samples
    low, high = (0, 1) if is_gray else extremes
    fractions = (samples - np.float32(low)) / np.float32(high - low or 1)
    return fractions * np.float32(wanted[1] - wanted[0]) + np.float32(wanted[0])


def _guess_sea_level(elevation: Elevation, notes: list[str]) -> float:
    """Decide whether land below 0 is a sea bed, or dry like Death Valley."""
    heights = elevation.heights
    lowest = float(heights.min())
    if lowest >= 0 or elevation.is_gray:
        return 0.0
    has_flat_sea = np.count_nonzero(heights == 0) > _FLAT_SEA_FRACTION * heights.size
    if has_flat_sea or lowest < LOWEST_LAND or elevation.encoding == "terrarium":
        notes.append("water covers what is below 0 (--sea-level)")
        return 0.0
    notes.append("land below 0 is kept dry (--sea-level 0 floods it)")
    return lowest - _DRY_MARGIN
