"""The appearance of the land: what grows where, its colors, and how far it can be seen."""

import math
from functools import cache

import numpy as np

from retro3d.bundled import ASSETS
from retro3d.formats.image import read_image
from retro3d.geometry.vector import Vector
from retro3d.gfx.terrain.cover import (
    CROPS,
    RELIEF,
    TOWN,
    WOODS,
    ByteMipmaps,
    Cover,
    Mipmaps,
    mipmaps_of,
)
from retro3d.gfx.terrain.ground import Drape, GroundShader, ZoneColors
from retro3d.gfx.terrain.renderer import Props
from retro3d.scenes.land import zones
from retro3d.scenes.land.climate import Climate, climate_at
from retro3d.scenes.land.daylight import Daylight
from retro3d.scenes.land.fields import Colormap, Land
from retro3d.scenes.land.ground import samples_at
from retro3d.scenes.land.landscapes import LANDSCAPES
from retro3d.scenes.land.prop_types import PROPS, prop_types_for, record_of

_COVER_TEXEL = 12.0  # meters
_CLIMATE_STEP = 125.0  # meters; over this distance the landscape changes too little to be seen
_MAX_DRAPE_SIZE = 4096
_MAX_START_DISTANCE = 30_000.0  # meters
_MAX_STREAMED_DISTANCE = 3000.0  # Streamed land downloads whatever is searched.
_NO_DRAPE = Drape(Mipmaps(np.zeros(1, np.uint32), 0), 0.0, 0.0, 0.0, 0.0, False)


def visibility(height: float) -> float:
    """Return the fog distance in meters, for a camera at this height above the valleys."""
    return 16_000 + 5.0 * max(height, 0)


@cache
def _cover_texture(has_dunes: bool = False) -> Mipmaps:
    """Return the land cover. Dunes take the place of the fields, and have no villages' lamps."""
    cover = read_image(ASSETS / "flight" / "cover.png")
    if has_dunes:
        dunes = read_image(ASSETS / "flight" / "dunes.png") & np.uint32(255)
        kept = cover & np.uint32((255 << RELIEF) | (255 << WOODS))
        return mipmaps_of(kept | (dunes << np.uint32(CROPS)))
    return mipmaps_of(cover)


@cache
def _detail_texture() -> ByteMipmaps:
    texels, bits = mipmaps_of(read_image(ASSETS / "flight" / "grain.png"))
    return ByteMipmaps(texels.astype(np.uint8), bits)


def open_spot(land: Land) -> tuple[float, float]:
    """Return the x and z of a place near the origin that is dry, gentle, and far from props."""
    # The candidates lie on a sunflower spiral, which is densest near the origin.
    count = np.arange(1500)
    is_streamed = land.origin and math.isinf(land.half_size[0])
    reach = _MAX_STREAMED_DISTANCE if is_streamed else min(*land.half_size, _MAX_START_DISTANCE)
    distances = reach * count / len(count)
    spots = np.round(distances * np.exp(2.4j * count))
    # Each is judged with three rings of points around it.
    around = spots + np.outer([2, 20, 60], np.exp(2j * np.pi * np.arange(8) / 8)).reshape(-1, 1)
    heights, water_levels = samples_at(land, around.real, around.imag)
    texels, bits = _cover_texture()
    cover = texels[-(4**bits) :].reshape(2**bits, -1)
    rows, columns = (np.array([around.imag, around.real]) // _COVER_TEXEL % 2**bits).astype(int)
    woods, town = ((cover[rows, columns] >> shift) & 255 for shift in (WOODS, TOWN))
    is_wet = heights <= water_levels + 1
    costs = distances / 200 + 100 * np.ptp(heights[:8], axis=0) + 2 * np.ptp(heights[:16], axis=0)
    costs += 100 * (is_wet | (woods > 110) | (town > 10)).mean(axis=0)
    costs[is_wet[:8].any(axis=0)] += 1e6
    best = spots[costs.argmin()]
    return float(best.real), float(best.imag)


def _drape_texture(colormap: Colormap) -> Mipmaps:
    """Resize a colormap to a square whose side is a power of two, and build its mipmaps."""
    from PIL import Image

    rows, columns = colormap.pixels.shape
    side = min(1 << max(max(rows, columns) - 1, 1).bit_length(), _MAX_DRAPE_SIZE)
    image = Image.frombytes("RGBX", (columns, rows), colormap.pixels.tobytes())
    image = image.resize((side, side), Image.Resampling.BILINEAR)
    return mipmaps_of(np.frombuffer(image.tobytes(), np.uint32).reshape(side, side))


def _prepare_all_landscapes() -> None:
    """Fill the caches, so that no frame has to when the camera reaches another landscape."""
    for name in LANDSCAPES:
        zones.tables_of(name)
    for flag in False, True:
        _cover_texture(flag)
        for name in PROPS:
            record_of(name, flag)


class Scenery:
    """Scenery gives the terrain renderer its ground shader and its props, for one camera."""

    def __init__(self, land: Land) -> None:
        self._land = land
        self._colormap = land.colormap
        self._texture = _drape_texture(land.colormap) if land.colormap else _NO_DRAPE.texture
        self._clearings = np.array(land.clearings, float).reshape(-1, 3)
        self._step = 0, 0
        self._set_climate(climate_at(land))
        if land.origin and not land.landscape:
            _prepare_all_landscapes()

    def follow(self, camera: Vector) -> None:
        """Take on the landscape that is under the camera."""
        step = round(camera.x / _CLIMATE_STEP), round(camera.z / _CLIMATE_STEP)
        if step != self._step:
            self._step = step
            climate = climate_at(self._land, step[0] * _CLIMATE_STEP, step[1] * _CLIMATE_STEP)
            if climate != self._climate:
                self._set_climate(climate)

    def _set_climate(self, climate: Climate) -> None:
        self._climate = climate
        self._palettes: dict[bool, ZoneColors] = {}
        self._props: dict[bool, Props] = {}
        self.haze = zones.blended_color(climate, lambda landscape: landscape.haze)
        self.visibility = zones.blended(climate, lambda landscape: landscape.visibility)
        self.clouds = zones.blended(climate, lambda landscape: landscape.clouds)
        raggedness = zones.blended(climate, lambda landscape: landscape.raggedness)
        scale = _COVER_TEXEL, *zones.elevation_scale(climate), raggedness
        self._cover = Cover(_cover_texture(), _detail_texture(), *scale)
        texture = _cover_texture(zones.dune_share(climate) > 0.5)
        self._ground_cover = self._cover._replace(texture=texture)

    def props_for(self, closeup: float) -> Props | None:
        """Return the props for a view. Undergrowth spreads outwards as the camera sinks."""
        if self._colormap:  # A colormap shows its own woods and towns.
            return None
        is_close = closeup > 0
        if is_close not in self._props:
            thresholds = zones.prop_thresholds(self._climate)
            records = prop_types_for(thresholds, is_close)
            self._props[is_close] = Props(records, self._cover, self._clearings)
            self._names = list(thresholds)
        if is_close:
            props = (PROPS[name] for name in self._names)
            ranges = [prop.range * (closeup if prop.is_undergrowth else 1) for prop in props]
            self._props[is_close].prop_types["range"] = ranges
        return self._props[is_close]

    def ground(self, camera: Vector, day: Daylight) -> GroundShader:
        if day.is_one_hue not in self._palettes:
            self._palettes[day.is_one_hue] = zones.zone_colors(self._climate, day.is_one_hue)
        palette, drape = self._palettes[day.is_one_hue], self._drape(camera)
        return GroundShader(
            self._ground_cover, palette, drape, day.light_colors, day.colors["lamp"]
        )

    def _drape(self, camera: Vector) -> Drape:
        if not self._colormap:
            return _NO_DRAPE
        _, west, north, width, depth, repeats = self._colormap
        u, v = (camera.x - west) / width % 2, (camera.z - north) / depth % 2
        return Drape(self._texture, float(u), float(v), 1 / width, 1 / depth, not repeats)
