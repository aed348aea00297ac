"""The whole Earth as a land, sampled from tiles that stream in: fine nearby and coarse far away.

The rules always get the finest heights that the source has, and wait for them if they must, so a
run does not depend on the network's speed. Drawing makes do with coarser tiles in the meantime.
"""

import math
from collections.abc import Callable, Collection
from copy import copy

import numpy as np

from retro3d import limits
from retro3d.errors import FileError
from retro3d.formats.coordinates import format_coordinates
from retro3d.formats.tiles.terrarium import CREDIT, HIGHEST, SIDE, TileKey, TileSource
from retro3d.geometry.geography import EARTH_RADIUS, Origin, to_mercator
from retro3d.progress import progress_bar
from retro3d.scenes.land.fields import CELL, Floats, Land, Points, Start, Stream
from retro3d.scenes.land.options import HEIGHT_LIMIT
from retro3d.scenes.land.places import Place
from retro3d.scenes.land.tile_store import Tiles, TileStore
from retro3d.scenes.land.viewpoint import first_view, surface_at
from retro3d.scenes.land.water import NO_WATER

_MAX_LATITUDE = 85.0511  # where Web Mercator ends
_POLES = np.array([[2835.0, NO_WATER], [-100.0, 0.0]])  # height and water level: south, then north
_MAX_ZOOM = 12  # Finer tiles only enlarge the 30 m survey, in most of the world.
_CORNER_COLUMNS, _CORNER_ROWS = np.array([[0, 1, 0, 1], [0, 0, 1, 1]])[..., None]
_LEVELS = np.arange(9)[:, None]  # the levels of detail that a view may draw
_VIEW_RADII = 66 * CELL * 2.0**_LEVELS  # meters
_LOOK_AHEAD = 2500.0  # meters; the jet takes ten seconds to fly this far
#: Positions are rounded to a square of this size. The ground is loaded for some squares around.
_SQUARE, _NEEDED_SQUARES, _AWAITED_SQUARES = 256.0, 3, 4
#: These points cover a square, closely enough to touch every tile in it. The nearest come first.
_AROUND = np.array(sorted(np.ndindex(5, 5), key=lambda at: math.dist(at, (2, 2)))).T / 2 - 1
_SURROUNDINGS = 12_000.0  # meters


class TileStream(Stream):
    """A TileStream samples the tiles around an origin, and loads them ahead of a traveler."""

    credit = "Terrain: Mapzen Terrain Tiles"

    def __init__(self, origin: Origin, source: TileSource) -> None:
        self._origin, self._store = origin, TileStore(source)
        self._followed = self._required = self._ready = (math.inf, math.inf)  # squares
        self._start_keys: list[TileKey] = []  # These stay in memory, so a restart never waits.

    @property
    def revision(self) -> int:
        return self._store.revision

    def follow(self, x: float, z: float) -> None:
        if (square := (x // _SQUARE, z // _SQUARE)) != self._followed:
            self._followed = square
            self._store.request(self._keys_in_view(x, z, _LOOK_AHEAD) + self._start_keys)

    def load_view(self, x: float, z: float) -> None:
        with progress_bar("Loading the land") as report:
            new, self._start_keys = self._keys_in_view(x, z, 0.0), []
            while new:  # A tile that the source lacks is replaced by its parent.
                self._start_keys += new
                tiles = self._store.wait_for(self._start_keys, is_needed=False, report=report)
                lacking = (key for key, tile in tiles.items() if tile is None and key.zoom)
                new = list({key.parent for key in lacking}.difference(self._start_keys))

    def require_ground(self, x: float, z: float) -> None:
        if (square := (x // _SQUARE, z // _SQUARE)) != self._required:
            self.sample(_points_around(square, _NEEDED_SQUARES), 0, waits=True)
            self._required = square

    def waiting_for(self, x: float, z: float) -> str:
        if (square := (x // _SQUARE, z // _SQUARE)) == self._ready:
            return ""
        absent: set[TileKey] = set()

        def look_up(keys: Collection[TileKey]) -> Tiles:
            tiles = self._store.request(keys)
            absent.update(key for key in keys if key not in tiles)
            return tiles

        heights, _ = self._sample(_points_around(square, _AWAITED_SQUARES), 0, look_up)
        if absent:
            return f"Waiting for the ground to load\n{self._store.error_in(absent) or ''}".strip()
        if np.isnan(heights).any():
            return str(self._no_tiles_error())
        self._ready = square
        return ""

    def has_finest(self, x: float, z: float) -> bool:
        """Return whether the source has the ground here in full detail."""
        keys = self._keys_in_view(x, z, 0.0)[:1]
        return self._store.wait_for(keys)[keys[0]] is not None

    def sample(self, positions: Floats, level: int, waits: bool) -> Floats:
        """Return heights and water levels. If it may not wait, a height may be coarse, or NaN."""
        samples = self._sample(positions, level, self._store.wait_for if waits else self._peek)
        if waits and np.isnan(samples[0]).any():
            raise self._no_tiles_error()
        return samples

    def _peek(self, keys: Collection[TileKey]) -> Tiles:
        return self._store.peek(keys) if len(keys) <= limits.TILES_AT_ONCE // 10 else {}

    def _no_tiles_error(self) -> FileError:
        return FileError(f"{self._store.source.name}: has no tiles here, or refuses to give them")

    def _keys_in_view(self, x: float, z: float, margin: float) -> list[TileKey]:
        """Return the tiles that a view from here needs, the finest and nearest first."""
        xs, zs = np.array([x, z])[:, None, None] + _AROUND[:, None] * (_VIEW_RADII + margin)
        us, vs, zooms = _map_positions(*self._origin.coordinates(xs, zs))
        zooms = (zooms - _LEVELS).clip(min=0)
        columns, rows = (((at * 2**zooms).astype(int) % 2**zooms).ravel() for at in (us, vs))
        keys = zip(zooms.ravel().tolist(), columns.tolist(), rows.tolist(), strict=True)
        return [TileKey(*key) for key in dict.fromkeys(keys)]

    def _sample(
        self, positions: Floats, level: int, look_up: Callable[[Collection[TileKey]], Tiles]
    ) -> Floats:
        """Sample at the zoom that suits a level, or the next coarser one that `look_up` has."""
        latitudes, longitudes = self._origin.coordinates(positions[0], positions[1])
        us, vs, zooms = _map_positions(latitudes, longitudes)
        zooms = np.maximum(zooms - level, 0)
        samples = _interpolate(us, vs, zooms, look_up)
        while (lacking := np.isnan(samples[0]) & (zooms > 0)).any():
            zooms -= lacking
            samples[:, lacking] = _interpolate(us[lacking], vs[lacking], zooms[lacking], look_up)
        if (is_polar := np.abs(latitudes) > _MAX_LATITUDE).any():
            # No tile reaches the poles, so the map's edge slopes evenly to each.
            t = (np.abs(latitudes[is_polar]) - _MAX_LATITUDE) / (90 - _MAX_LATITUDE)
            heights, samples[1, is_polar] = _POLES[(latitudes[is_polar] > 0).astype(int)].T
            samples[0, is_polar] += (heights - samples[0, is_polar]) * t
        return samples


def _points_around(square: tuple[float, float], count: int) -> Floats:
    return np.asarray((np.array(square)[:, None] + 0.5 + _AROUND * count) * _SQUARE)


def _map_positions(latitudes: Floats, longitudes: Floats) -> tuple[Floats, Floats, Points]:
    """Return Web Mercator's u and v, from 0 to 1, and the zoom whose pixels are nearest a cell."""
    on_map = np.minimum(np.maximum(latitudes, -_MAX_LATITUDE), _MAX_LATITUDE)
    cells_around = np.cos(np.radians(on_map)) * (2 * math.pi * EARTH_RADIUS / CELL)
    zooms = np.minimum(np.log2(cells_around / SIDE) + 0.5, _MAX_ZOOM).astype(np.int64)
    zooms[np.abs(latitudes) > _MAX_LATITUDE] = 0
    return *to_mercator(on_map, longitudes), zooms


def _interpolate(
    us: Floats, vs: Floats, zooms: Points, look_up: Callable[[Collection[TileKey]], Tiles]
) -> Floats:
    """Return bilinear heights and the water's levels. They are NaN where a tile is absent."""
    # Find the four pixels around each point. The map wraps around at the date line.
    sides = SIDE << zooms
    (left, across), (top, down) = np.divmod(us * sides - 0.5, 1), np.divmod(vs * sides - 0.5, 1)
    columns = (left.astype(np.int64) + _CORNER_COLUMNS) & (sides - 1)
    rows = np.minimum(np.maximum(top.astype(np.int64) + _CORNER_ROWS, 0), sides - 1)
    # Pack each pixel's tile into one number, and read the pixels a tile at a time.
    packed = (zooms << 32) | (columns // SIDE << 16) | (rows // SIDE)
    numbers = np.unique(packed).tolist()
    if len(numbers) > limits.TILES_AT_ONCE:
        raise ValueError(f"these points lie on more than {limits.TILES_AT_ONCE} tiles")
    keys = {
        TileKey(number >> 32, number >> 16 & 0xFFFF, number & 0xFFFF): number for number in numbers
    }
    pixels, corners = rows % SIDE * SIDE + columns % SIDE, np.full((2, *rows.shape), np.nan)
    for key, tile in look_up(keys).items():
        if tile is not None:
            np.copyto(corners, tile.reshape(2, -1).take(pixels, axis=1), where=packed == keys[key])
    heights, water_levels = corners
    upper, lower = heights[::2] + (heights[1::2] - heights[::2]) * across
    return np.array([upper + (lower - upper) * down, water_levels.max(axis=0)])


class EarthLand(Land):
    """An EarthLand is the endless land around a point of the Earth."""

    stream: TileStream

    def __init__(
        self, origin: Origin, source: TileSource, sea_level: float | None, exaggerate: float
    ) -> None:
        """Load the land around the origin. `sea_level` floods it, in place of the true sea."""
        self.origin, self.stream, self._waits = origin, TileStream(origin, source), True
        self.exaggeration, self._is_flooded = exaggerate, sea_level is not None
        self.sea_level = (sea_level or 0.0) * exaggerate
        self.top = self.cruise = max(min(HIGHEST * exaggerate, HEIGHT_LIMIT), self.sea_level + 1)
        self.stream.load_view(0.0, 0.0)
        xs, zs = np.mgrid[-1:1:41j, -1:1:41j] * _SURROUNDINGS
        self.lowland = float(np.quantile(surface_at(self, xs + 1j * zs, 250.0), 0.1))
        self._start = first_view(self)

    def sample(self, points: Points, level: int = 0) -> Floats:
        samples = self.stream.sample(points.astype(float) * self.cell, level, self._waits)
        samples *= self.exaggeration
        if not self._waits:  # Where nothing has arrived yet, draw a plain.
            samples[:, np.isnan(samples[0])] = [[self.lowland], [NO_WATER]]
        if self._is_flooded:
            samples[1] = np.maximum(samples[1], self.sea_level)
        return np.minimum(samples, self.top)

    def heights(self, points: Points, level: int = 0) -> Floats:
        return np.asarray(self.sample(points, level)[0])

    @property
    def preview(self) -> Land:
        preview = copy(self)
        preview._waits = False
        return preview

    def start(self) -> Start:
        return self._start


def open_place(
    place: Place, source: TileSource, sea_level: float | None, exaggerate: float
) -> tuple[Land, list[str]]:
    """Return the land around a place, and notes for the user on where it comes from."""
    land = EarthLand(Origin(place.latitude, place.longitude), source, sea_level, exaggerate)
    where = dict.fromkeys([place.name, format_coordinates(place.latitude, place.longitude, 4)])
    notes = [place.guess, f"Place: {', at '.join(where)}", f"Tiles: from {source.name}; {CREDIT}"]
    if abs(place.latitude) > _MAX_LATITUDE:
        notes.append("No tiles reach past 85 degrees, so the land here is a plain guess.")
    elif not land.stream.has_finest(0.0, 0.0):
        notes.append("The finest tiles are missing here, so the land is coarser than 30 m.")
    return land, [note for note in notes if note]
