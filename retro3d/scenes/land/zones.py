"""Turn landscapes into the terrain renderer's tables, which go by steepness and elevation.

The elevations are belts, not meters. So each landscape's tables are made once, and fit any tree
line and snow line. Where landscapes meet, their tables are blended.
"""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from retro3d.gfx.color import gradient
from retro3d.gfx.terrain.cover import ELEVATIONS, ZONES
from retro3d.gfx.terrain.gbuffer import STEEPNESSES
from retro3d.gfx.terrain.ground import MATERIALS, ZoneColors
from retro3d.scenes.land.climate import Climate, climate_at
from retro3d.scenes.land.fields import Floats, Land
from retro3d.scenes.land.landscapes import LANDSCAPES, Landscape
from retro3d.scenes.land.prop_models import COLORS, GRASS, STONE, VARIANTS
from retro3d.scenes.land.prop_types import PROPS, Habitat

_BELTS = np.linspace(-2, 2.6, ELEVATIONS)
_STEEPNESS = np.linspace(0, 1, STEEPNESSES)[:, None]
_BEDDING = 1 + 0.06 * np.sin(np.arange(ELEVATIONS) * 1.3)[:, None]  # Even plain rock has beds.
_SNOW = 0xFCFCFF
_SHADES = np.array([[1.0], [0.88], [1.08], [0.78]])  # the variants of a stone or a tuft
#: This is the cover's WOODS threshold that makes each fraction of the ground woods.
_WOODS_THRESHOLDS = (0, 0.3, 0.5, 1), (255, 174, 128, 10)
_ONE_HUE_LIFT = 0.3


class _Tables(NamedTuple):
    palette: NDArray[np.float32]  # the bytes of ZoneColors.colors, as (rows, 2, 4)
    soil: NDArray[np.float32]  # the part of each that takes the climate's tint
    abundances: dict[str, NDArray[np.uint8]]  # for each prop, 255 less its thresholds


def _ramp(values: Floats, start: float, end: float) -> Floats:
    return ((values - start) / (end - start)).clip(0, 1)


def _channels(colors: ArrayLike) -> Floats:
    """Split colors into blue, green and red, along a new last axis."""
    return np.asarray((np.asarray(colors)[..., None] >> (0, 8, 16)) & 255, float)


def _packed(channels: NDArray[np.floating]) -> NDArray[np.int64]:
    return np.asarray(channels.clip(0, 255).astype(np.int64) @ (1, 1 << 8, 1 << 16))


def _mixed(first: Floats, second: Floats, weights: Floats) -> Floats:
    return first + (second - first) * weights[..., None]


def _habitat(landscape: Landscape) -> Habitat:
    belt, steepness = np.broadcast_arrays(_BELTS, _STEEPNESS)
    # Rock shows on steep slopes, and sooner high up. Steep slopes hold less snow too.
    cliffs = landscape.cliffs
    rock = _ramp(steepness + belt.clip(0) * cliffs / 3.6, cliffs, cliffs + min(cliffs + 0.04, 0.25))
    snow = _ramp(belt - 1.2 * _ramp(steepness, 0.42, 0.95), 1.97, 2.03) * landscape.has_snow_line
    level = 1 - _ramp(steepness, 0.07, 0.3)
    farmed = landscape.farmed * level * (1 - _ramp(belt, 0.25, 0.62))
    bare = np.maximum(rock, snow)
    wooded = np.interp(belt, list(landscape.wooded), list(landscape.wooded.values()))
    woods = np.interp(wooded * (1 - bare), *_WOODS_THRESHOLDS) + 38 * farmed
    return Habitat(belt, steepness, level, rock, snow, bare, farmed, woods)


@cache
def tables_of(name: str) -> _Tables:
    """Return the tables of one landscape."""
    landscape = LANDSCAPES[name]
    habitat = _habitat(landscape)
    palette = np.zeros((ZONES + MATERIALS, 2, 4), np.float32)
    soil = np.zeros_like(palette)
    # The zones come first. Each elevation has the next of the rock's colors, which makes strata.
    strata = _channels(np.resize(landscape.rock, ELEVATIONS)) * _BEDDING
    ground = _mixed(_channels(gradient(_BELTS, landscape.ground)), strata, habitat.rock)
    pattern = habitat.farmed + landscape.dunes * habitat.level * (1 - habitat.bare)
    zones = palette[:ZONES].reshape(STEEPNESSES, ELEVATIONS, 2, 4)
    zones[..., 0, :3] = _mixed(ground, _channels(_SNOW), habitat.snow)
    zones[..., 0, 3] = 255 * pattern
    zones[..., 1, :3] = _channels(gradient(_BELTS, landscape.woods))
    zones[..., 1, 3] = habitat.woods.clip(0, 255)
    is_soil = (1 - _ramp(habitat.belt, 1.1, 1.7)) * (1 - 0.6 * habitat.rock)
    soil[:ZONES, :, :3] = palette[:ZONES, :, :3] * is_soil.reshape(-1, 1, 1)
    # The props' materials follow. Their top bytes turn the pattern and the woods off.
    materials = palette[ZONES:]
    materials[:, 1, 3] = 255
    for material, variants in COLORS.items():
        materials[material : material + VARIANTS, 0, :3] = _channels(variants)
    for material, color in (STONE, landscape.rock[0]), (GRASS, landscape.grass):
        materials[material : material + VARIANTS, 0, :3] = _channels(color) * _SHADES
    abundances = {
        prop: ((255 - PROPS[prop].thresholds(habitat)) * amount).clip(0, 255).astype(np.uint8)
        for prop, amount in landscape.props.items()
    }
    return _Tables(palette, soil, abundances)


def blended(climate: Climate, value: Callable[[Landscape], float]) -> float:
    """Return the mean of one number over a climate's landscapes."""
    return sum(share * value(LANDSCAPES[name]) for name, share in climate.shares.items())


def blended_color(climate: Climate, color: Callable[[Landscape], int], tint: bool = False) -> int:
    """Return the mean of one color over a climate's landscapes, tinted like its soil or not."""
    colors = _channels([color(LANDSCAPES[name]) for name in climate.shares])
    return int(
        _packed(list(climate.shares.values()) @ colors * (climate.tint if tint else 1) + 0.5)
    )


def dune_share(climate: Climate) -> float:
    return blended(climate, lambda landscape: landscape.dunes > 0)


def _palette(climate: Climate, rows: int) -> NDArray[np.float32]:
    """Blend and tint the first rows of the landscapes' palettes."""
    # NumPy is slow along a short axis, so the tint is repeated to the palette's size.
    tint = np.tile(np.array([*climate.tint, 1], np.float32) - 1, 2 * rows).reshape(rows, 2, 4)
    palette = np.full_like(tint, 0.5)
    for name, share in climate.shares.items():
        tables = tables_of(name)
        palette += (tables.palette[:rows] + tables.soil[:rows] * tint) * np.float32(share)
    return palette


def zone_colors(climate: Climate, is_one_hue: bool) -> ZoneColors:
    """Return the ground shader's palette for a climate."""
    palette = _palette(climate, ZONES + MATERIALS)
    # Fields and dunes share a channel of the cover. It fades out where one replaces the other.
    palette[:, 0, 3] *= abs(2 * dune_share(climate) - 1)
    if is_one_hue:  # The darkest shade is kept for water.
        palette[:ZONES, :, :3] += (255 - palette[:ZONES, :, :3]) * _ONE_HUE_LIFT
    return ZoneColors(
        np.minimum(palette, 255).astype(np.uint8).view(np.uint32)[..., 0],
        blended_color(climate, lambda landscape: landscape.pattern, tint=True),
        blended_color(climate, lambda landscape: landscape.beach),
    )


def prop_thresholds(climate: Climate) -> dict[str, NDArray[np.uint8]]:
    """Return the thresholds of a climate's props. Halfway between two landscapes, both have all."""
    abundances: dict[str, NDArray[np.uint8]] = {}
    for name, share in climate.shares.items():
        for prop, table in tables_of(name).abundances.items():
            amount = min(2 * share, 1) * climate.natives.get(prop, 1)
            scaled = table if amount == 1 else (table * np.float32(amount)).astype(np.uint8)
            abundances[prop] = (
                np.maximum(abundances[prop], scaled) if prop in abundances else scaled
            )
    return {prop: ~table.ravel() for prop, table in abundances.items()}


def elevation_scale(climate: Climate) -> tuple[float, float]:
    """Return the height of the tables' first elevation, and how many elevations a meter has."""
    meters_per_belt = climate.snow_line - climate.tree_line
    first = climate.tree_line + (_BELTS[0] - 1) * meters_per_belt
    return float(first), float(ELEVATIONS / (np.ptp(_BELTS) * meters_per_belt))


def map_colors(land: Land, heights: Floats, x: float = 0.0, z: float = 0.0) -> NDArray[np.int64]:
    """Return the colors of level, open ground at heights, in the landscape at x and z."""
    climate = climate_at(land, x, z)
    first, per_meter = elevation_scale(climate)
    elevations = ((heights - first) * per_meter).clip(0, ELEVATIONS - 1).astype(int)
    return _packed(_palette(climate, ELEVATIONS)[:, 0, :3])[elevations]
