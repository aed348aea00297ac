"""The public `Terrain` and `draw_terrain`: the land of the flight, for any game."""

import math
from copy import copy
from dataclasses import replace
from functools import cached_property
from os import PathLike
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from retro3d.argument_errors import public
from retro3d.errors import check_range
from retro3d.formats.source import Files
from retro3d.geometry.camera import Camera
from retro3d.geometry.collision import Solid
from retro3d.geometry.quaternion import Quaternion
from retro3d.geometry.vector import Vector
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.gfx.mesh.environment import Fog, Light
from retro3d.scenes.base import check_seed
from retro3d.scenes.land import options
from retro3d.scenes.land.climate import climate_at, landscape_note
from retro3d.scenes.land.daylight import daylight
from retro3d.scenes.land.fields import Clearing, Land, NoiseLand, RandomLand
from retro3d.scenes.land.ground import Ground, ray_distance, samples_at, triangles_in
from retro3d.scenes.land.heightmap import HeightmapSource, Overrides, open_heightmap
from retro3d.scenes.land.options import TIME_OF_DAY
from retro3d.scenes.land.places import Place
from retro3d.scenes.land.scenery import open_spot, visibility
from retro3d.scenes.land.view import LandView
from retro3d.scenes.land.zones import blended_color
from retro3d.scenes.options import COORDINATE, spelled_for_python

_LANDS = {"noise": NoiseLand, "random": RandomLand}
_START_CLEARING = 1.5  # meters; a prop keeps its own height away from this circle too
_JUMP = 5000.0  # meters; a camera that moves so far at once waits for its view to load
_MAX_CLEARINGS = 1000  # Every prop is tested against each of them.


@public
class Terrain(Solid):
    """A Terrain is endless land and sea, in meters: x is east, y is up and z is south."""

    _read_only = ("start",)
    _max_step = 100.0

    def __init__(
        self,
        seed: int = 0,
        terrain: str = options.TERRAIN.default,
        heightmap: HeightmapSource | None = options.HEIGHTMAP.default,
        *,
        place: str | tuple[float, float] | Place | None = options.PLACE.default,
        tiles: str | PathLike[str] | None = options.TILES.default,
        encoding: str = options.ENCODING.default,
        cell_size: float | tuple[float, float] | None = options.CELL_SIZE.default,
        height_range: tuple[float, float] | None = options.HEIGHT_RANGE.default,
        sea_level: float | None = options.SEA_LEVEL.default,
        exaggerate: float = options.EXAGGERATE.default,
        colormap: str | PathLike[str] | None = options.COLORMAP.default,
        landscape: str = options.LANDSCAPE.default,
        old_rules: bool = options.OLD_RULES.default,
        source: Files | None = None,
    ) -> None:
        seed = check_seed(seed)
        terrain, old_rules = options.TERRAIN.check(terrain), options.OLD_RULES.check(old_rules)
        colormap, landscape = options.COLORMAP.check(colormap), options.LANDSCAPE.check(landscape)
        overrides = Overrides(
            options.ENCODING.check(encoding),
            options.CELL_SIZE.check(cell_size),
            options.HEIGHT_RANGE.check(height_range),
            options.SEA_LEVEL.check(sea_level),
            options.EXAGGERATE.check(exaggerate),
        )
        #: These lines say what was read from a heightmap, and what had to be guessed.
        self.notes: list[str] = []
        self._clearings: tuple[Clearing, ...] = ()
        self._land: Land
        found, template = options.PLACE.check(place), options.TILES.check(tiles)
        given = [*overrides.given(), *["colormap"] * bool(colormap)]
        if old_rules and given == ["encoding"]:  # Old recordings name one even for seeded land.
            given = []
        # Only a command passes a source, and its user knows the options as flags.
        with spelled_for_python(() if source else options.LAND):
            if found:
                from retro3d.scenes.land.earth import open_place  # Only it needs the network.

                given += ["heightmap"] * (heightmap is not None)
                if refused := [name for name in given if name not in ("sea_level", "exaggerate")]:
                    raise ValueError(f"--{refused[0].replace('_', '-')} can't go with --place")
                tile_source = (source or Files()).open_tiles(template)
                self._land, self.notes = open_place(
                    found, tile_source, overrides.sea_level, overrides.exaggerate
                )
            elif template:
                raise ValueError("--tiles needs a --place")
            elif heightmap is not None:
                self._land, self.notes = open_heightmap(
                    heightmap, overrides, colormap, seed, source or Files(), old_rules
                )
            elif given:
                raise ValueError(f"--{given[0].replace('_', '-')} needs a --heightmap")
            else:
                self._land = _LANDS[terrain](seed)
        self._land.exaggeration = overrides.exaggerate
        if landscape != "auto":
            self._land.landscape = landscape
        elif self._land.origin and not self._land.colormap:
            self.notes.append(landscape_note(self._land))

    @classmethod
    def _of(cls, land: Land) -> "Terrain":
        terrain = cls()
        terrain._land = land
        return terrain

    def __getstate__(self) -> dict[str, Any]:
        """Leave the renderer and its caches out of a copy or a pickle."""
        return {name: value for name, value in vars(self).items() if name != "_view"}

    @cached_property
    def _view(self) -> LandView:
        land = copy(self._land)
        land.clearings += (Clearing(self.start.x, self.start.z, _START_CLEARING), *self._clearings)
        return LandView(land, jump=_JUMP)

    @cached_property
    def _ground(self) -> Ground:
        return Ground(self._land)

    @cached_property
    def _haze(self) -> int:
        return blended_color(climate_at(self._land), lambda landscape: landscape.haze)

    @property
    def sea_level(self) -> float:
        return float(self._land.sea_level)

    @cached_property
    def start(self) -> Vector:
        """This is a point on dry, gentle and open ground near the origin, if there is any."""
        x, z = open_spot(self._land)
        return Vector(x, self.height(x, z), z)

    def locate(self, latitude: float, longitude: float) -> tuple[float, float]:
        """Return the x and z of a point of the Earth: meters east and south of the origin."""
        if self._land.origin is None:
            raise ValueError("this land is no real place; give a place, or a georeferenced file")
        latitude = check_range("latitude", latitude, -90, 90)
        x, z = self._land.origin.locate(latitude, check_range("longitude", longitude, -360, 360))
        return float(x), float(z)

    @overload
    def height(self, x: float, z: float) -> float: ...
    @overload
    def height(self, x: ArrayLike, z: ArrayLike) -> NDArray[np.float64]: ...
    def height(self, x: ArrayLike, z: ArrayLike) -> float | NDArray[np.float64]:
        """Return the height of the land, or of the water over it. Arrays give an array."""
        if isinstance(x, int | float) and isinstance(z, int | float):
            return self._ground.height(COORDINATE.check("x", x), COORDINATE.check("z", z))
        xs, zs = np.broadcast_arrays(_coordinates("x", x), _coordinates("z", z))
        return np.maximum(*samples_at(self._land, xs, zs))

    def is_wet(self, x: float, z: float) -> bool:
        """Return whether a place is in the sea or in a lake."""
        return self._ground.is_wet(COORDINATE.check("x", x), COORDINATE.check("z", z))

    def normal(self, x: float, z: float) -> Vector:
        """Return the unit vector that points straight out of the land or the water."""
        return self._ground.normal(COORDINATE.check("x", x), COORDINATE.check("z", z))

    def clear_props(self, x: float, z: float, radius: float) -> None:
        """Remove the trees, houses, rocks and plants in a circle, to make room for a game's own."""
        x, z = COORDINATE.check("x", x), COORDINATE.check("z", z)
        clearing = Clearing(x, z, check_range("radius", radius, 0, 1e9))
        if clearing in self._clearings:
            return
        if len(self._clearings) == _MAX_CLEARINGS:
            raise ValueError(f"a Terrain can be cleared in at most {_MAX_CLEARINGS} circles")
        self._clearings += (clearing,)
        vars(self).pop("_view", None)  # The next draw builds it anew.

    def light(self, time_of_day: float = TIME_OF_DAY.default) -> Light:
        """Return the light of the sun or the moon at an hour, for meshes on this land."""
        return replace(daylight(TIME_OF_DAY.check(time_of_day), origin=self._land.origin).on_meshes)

    def fog(self, time_of_day: float = TIME_OF_DAY.default) -> Fog:
        """Return the haze at an hour, for meshes on this land."""
        # The land's fog thickens along a curve. This line follows its nearer half.
        day = daylight(TIME_OF_DAY.check(time_of_day), False, self._haze, self._land.origin)
        return Fog(day.colors["horizon"], 0.0, 1.8 * visibility(0))

    def _cast(self, origin: Vector, direction: Vector, reach: float) -> tuple[float, Vector] | None:
        distance = ray_distance(self._land, origin, direction, reach)
        if distance is None:
            return None
        x, _, z = origin + direction * distance
        return distance, self._ground.normal(x, z)

    def _triangles_in(self, low: Vector, high: Vector) -> NDArray[np.float64]:
        return triangles_in(self._land, low, high)

    def _escape(self, position: Vector, radius: float) -> Vector:
        height = self.height(position.x, position.z)
        return position._replace(y=height + radius) if position.y <= height else position


@public
def draw_terrain(
    frame: Framebuffer,
    land: Terrain,
    camera: Camera,
    time_of_day: float = TIME_OF_DAY.default,
    seconds: float = 0.0,
) -> None:
    """Fill a frame and its depths with land, water and sky. `seconds` moves the ripples."""
    hour, camera = TIME_OF_DAY.check(time_of_day), _checked(camera)
    seconds = check_range("seconds", seconds, -1e12, 1e12)
    painter = land._view
    day = painter.daylight(frame, camera, hour)
    view = painter.view_from(camera, day)
    painter.draw(frame, view, day, seconds)
    painter.clouds.draw(frame, view.camera, day, view.distance)


def _coordinates(name: str, values: ArrayLike) -> NDArray[np.float64]:
    array = np.asarray(values).astype(np.float64, casting="same_kind")
    COORDINATE.check(name, array.min(initial=0))
    COORDINATE.check(name, array.max(initial=0))
    return array


def _checked(camera: Camera) -> Camera:
    """Return a camera whose fields the kernels can trust: floats, in range and of unit length."""
    position = Vector(*(COORDINATE.check("camera.position", n) for n in camera.position))
    length = check_range("camera.orientation's length", math.hypot(*camera.orientation), 1e-9, 1e9)
    orientation = Quaternion(*(float(n) / length for n in camera.orientation))
    return Camera(camera.fov, position, orientation, check_range("near", camera.near, 1e-9, 1e9))
