"""The appearance of the land: what grows where, its colors, and how far it can be seen."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from retro3d.bundled import ASSETS
from retro3d.formats.image import read_image
from retro3d.geometry.vector import Vector
from retro3d.gfx.color import gradient, mix
from retro3d.gfx.terrain.cover import (
    ELEVATIONS,
    TOWN,
    WOODS,
    ByteMipmaps,
    Cover,
    Mipmaps,
    mipmaps_of,
)
from retro3d.gfx.terrain.gbuffer import STEEPNESSES
from retro3d.gfx.terrain.ground import Drape, GroundShader, ZoneColors
from retro3d.gfx.terrain.renderer import Props
from retro3d.scenes.land.daylight import Daylight
from retro3d.scenes.land.fields import Colormap, Land
from retro3d.scenes.land.ground import heights_at
from retro3d.scenes.land.prop_types import Habitat, material_colors, prop_types_for

_COVER_TEXEL = 12.0  # meters
_CROP, _SAND, _ROCK, _SNOW = 0xE4D070, 0xF0E0A8, 0xACA098, 0xFCFCFF
#: These are the colors of open ground and of woods, by climate.
_OPEN = {0: 0x8CC450, 0.5: 0x80B84C, 1: 0x9CB858, 1.35: 0xB8B070, 1.7: 0xB0A498, 1.99: 0xB4B0B0}
_WOODS = {0: 0x3C8038, 0.5: 0x2C6C38, 1: 0x285838}
_MAX_DRAPE_SIZE = 4096
_MAX_START_DISTANCE = 30_000.0  # meters
_NO_DRAPE = Drape(Mipmaps(np.zeros(1, np.uint32), 0), 0.0, 0.0, 0.0, 0.0, False)


def visibility(height: float) -> float:
    """Return the fog distance in meters, for a camera at this height above the valleys."""
    return 16_000 + 5.0 * max(height, 0)


@cache
def _cover_textures() -> tuple[Mipmaps, ByteMipmaps]:
    cover, detail = (read_image(ASSETS / "flight" / name) for name in ("cover.png", "grain.png"))
    texels, bits = mipmaps_of(detail)
    return mipmaps_of(cover), ByteMipmaps(texels.astype(np.uint8), bits)


def _ramp(values: NDArray[np.float64], start: float, end: float) -> NDArray[np.float64]:
    return ((values - start) / (end - start)).clip(0, 1)


def _mixed(first: NDArray, second: int, t: NDArray[np.float64]) -> NDArray[np.int64]:
    return np.asarray(mix(first.astype(np.int64), second, (256 * t).astype(np.int64)))  # type: ignore[arg-type]


def climate_of(land: Land, heights: NDArray[np.float64]) -> NDArray[np.float64]:
    """Map heights to a climate: 0 in the valleys, 1 at the tree line and 2 at the snow line."""
    valley = min(land.lowland, land.tree_line - 200)
    snow = max(land.snow_line, land.tree_line + 1)
    return np.interp(heights, [valley, land.tree_line, snow, 2 * snow - land.tree_line], range(4))


def open_ground(climate: NDArray[np.float64], steepness: NDArray[np.float64]) -> NDArray[np.int64]:
    """Return the colors of unwooded ground. Steep slopes are rock, and hold less snow."""
    colors = _mixed(gradient(climate, _OPEN), _ROCK, _ramp(steepness + climate / 8, 0.45, 0.7))
    return _mixed(colors, _SNOW, _ramp(climate - 0.9 * _ramp(steepness, 0.5, 1), 1.97, 2.03))


def _zones(climate: NDArray[np.float64]) -> tuple[NDArray[np.uint32], Habitat]:
    """Return the palette of zones and materials, and what can grow in each zone."""
    steepness = np.linspace(0, 1, STEEPNESSES)[:, None]
    farmed = (1 - _ramp(steepness, 0.07, 0.3)) * (1 - _ramp(climate, 0.4, 0.7))
    barren = np.maximum(_ramp(steepness, 0.45, 0.7), _ramp(climate, 0.85, 1.2))
    min_woods = 112 + 38 * farmed + 143 * barren
    first = open_ground(climate, steepness) | ((255 * farmed).astype(np.int64) << 24)
    second = gradient(climate, _WOODS) | (min_woods.clip(0, 255).astype(np.int64) << 24)
    zones = np.stack([first.ravel(), second.ravel()], axis=1)
    colors = np.concatenate([zones, material_colors()]).astype(np.uint32)
    return colors, Habitat(climate + 0 * steepness, min_woods, farmed, steepness + 0 * climate)


def open_spot(land: Land) -> tuple[float, float]:
    """Return the x and z of a place near the origin that is dry, gentle, and far from props."""
    # The candidates lie on a sunflower spiral, which is densest near the origin.
    count = np.arange(1500)
    distances = min(*land.half_size, _MAX_START_DISTANCE) * count / len(count)
    spots = np.round(distances * np.exp(2.4j * count))
    # Each is judged with three rings of points around it.
    around = spots + np.outer([2, 20, 60], np.exp(2j * np.pi * np.arange(8) / 8)).reshape(-1, 1)
    heights = heights_at(land, around.real, around.imag)
    texels, bits = _cover_textures()[0]
    cover = texels[-(4**bits) :].reshape(2**bits, -1)
    rows, columns = (np.array([around.imag, around.real]) // _COVER_TEXEL % 2**bits).astype(int)
    woods, town = ((cover[rows, columns] >> shift) & 255 for shift in (WOODS, TOWN))
    is_wet = heights <= land.sea_level + 1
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


class Scenery:
    """Scenery gives the terrain renderer its ground shader and its props."""

    def __init__(self, land: Land) -> None:
        min_height = float(land.lowland - 100)
        span = max(min(land.top, 2 * land.snow_line - land.tree_line) - min_height, 1200.0)
        self._cover = Cover(*_cover_textures(), _COVER_TEXEL, min_height, ELEVATIONS / span)
        elevations = np.linspace(min_height, min_height + span, ELEVATIONS)
        colors, habitat = _zones(climate_of(land, elevations))
        self._palette = ZoneColors(colors, _CROP, _SAND)
        self._colormap = land.colormap
        self._texture = _drape_texture(land.colormap) if land.colormap else _NO_DRAPE.texture
        clearings = np.array(land.clearings, float).reshape(-1, 3)
        far, close = (prop_types_for(habitat, is_close) for is_close in (False, True))
        # A colormap shows its own woods and towns.
        self.props = None if land.colormap else Props(far, self._cover, clearings)
        self._close_props = Props(close, self._cover, clearings)
        self._undergrowth = close[len(far) :]
        self._undergrowth_ranges = self._undergrowth["range"].copy()

    def props_for(self, closeup: float) -> Props | None:
        """Return the props for a view. Undergrowth spreads outwards as the camera sinks."""
        if not (closeup and self.props):
            return self.props
        self._undergrowth["range"] = self._undergrowth_ranges * closeup
        return self._close_props

    def ground(self, camera: Vector, day: Daylight) -> GroundShader:
        drape = self._drape(camera)
        return GroundShader(self._cover, self._palette, drape, day.light_colors, day.colors["lamp"])

    def _drape(self, camera: Vector) -> Drape:
        if not self._colormap:
            return _NO_DRAPE
        _, west, north, width, depth, repeats = self._colormap
        u, v = (camera.x - west) / width % 2, (camera.z - north) / depth % 2
        return Drape(self._texture, float(u), float(v), 1 / width, 1 / depth, not repeats)
