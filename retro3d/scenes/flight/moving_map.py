"""A small relief map around the aircraft, with north up."""

import math

import numpy as np
from numpy.typing import NDArray

from retro3d.geometry.vector import Vector
from retro3d.gfx.color import dimmed, gradient
from retro3d.gfx.terrain.clipmap import Patch
from retro3d.scenes.land.fields import Land
from retro3d.scenes.land.zones import map_colors

_SPAN, _MAX_POINTS = 9000.0, 73  # meters across, roughly
_TONES, _SHADES, _SEA_TONES = 64, 16, 2
_LIGHTS = np.linspace(0.4, 1, _SHADES)
_SEA = {0.0: 0x1C5C9C, 1.0: 0x3890C0}


class MovingMap:
    def __init__(self, land: Land, coordinates: NDArray[np.float32], diameter: int) -> None:
        """`coordinates` holds each pixel's x and y, from -1 to 1 over `diameter` pixels."""
        points = min(diameter, _MAX_POINTS) | 1
        level = max(round(math.log2(_SPAN / points / land.cell)), 0)
        self._patch = Patch(land.preview, level, points + 1)
        self._cell = land.cell * 2**level
        columns, rows = ((coordinates + 1) * (points / 2)).astype(np.intp)
        self._texels = rows * points + columns
        self._sea_level, self._step = land.sea_level, max(land.top - land.sea_level, 1) / _TONES
        heights = land.sea_level + self._step * (np.arange(_TONES) + 0.5)
        ground = map_colors(land, heights)
        shaded = dimmed(ground[:, None], _LIGHTS)
        sea = gradient(range(_SEA_TONES), _SEA).repeat(_SHADES)
        self._colors = np.concatenate([sea, shaded.ravel()]).astype(np.uint32)
        self._colormap = land.colormap
        self._pixels = np.zeros(len(self._texels), np.uint32)

    def around(self, center: Vector) -> NDArray[np.uint32]:
        """Return each pixel's color. They are recomputed only after a move of a whole cell."""
        half = len(self._patch.heights) // 2 - 1
        # The odd offset keeps this work out of the frames in which the clipmap's levels move.
        column, row = (math.floor(at / self._cell + 0.43) - half for at in (center.x, center.z))
        if (column, row) != self._patch.origin or self._patch.is_outdated:
            self._patch.move_to((column, row))
            heights = self._patch.heights[:-1, :-1]
            depths = self._patch.water_levels[:-1, :-1] - heights
            is_dry = depths <= 0
            land_tones = ((heights - self._sea_level) / self._step).clip(0, _TONES - 1) + _SEA_TONES
            tones = np.where(is_dry, land_tones, depths < self._step)
            # Hillshade from the northwest, as maps do.
            shades = (self._patch.heights[1:, 1:] - heights) * (14 / self._cell) + 0.6 * _SHADES
            entries = tones.astype(int) * _SHADES + shades.clip(0, _SHADES - 1).astype(int)
            colors = self._colors.take(entries)
            if self._colormap:
                xs, zs = ((at + np.arange(len(heights))) * self._cell for at in (column, row))
                draped = self._colormap.colors_at(xs, zs).astype(np.int64)
                colors[is_dry] = dimmed(draped, _LIGHTS[entries % _SHADES])[is_dry]
            self._pixels = colors.take(self._texels)
        return self._pixels
