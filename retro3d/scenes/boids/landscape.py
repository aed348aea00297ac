"""Draw the sky, the clouds, the hills and the ground, as a camera at the side sees them."""

import math
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from retro3d.gfx.color import mix
from retro3d.gfx.draw2d.shapes import clipped, fill_rect
from retro3d.gfx.draw2d.sprites import draw_sprites, sized_sprite
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.kernels.jit import helper, kernel
from retro3d.kernels.signatures import Array1D, Array2D
from retro3d.kernels.simd import LANES, ints, load, store, where

#: The sky has these colors at these heights, which are fractions of that at which the air ends.
_SKY_HEIGHTS = 0.0, 0.004, 0.013, 0.1, 0.4, 0.9
_SKY_COLORS = 0xD0E8F4, 0x88BCF0, 0x4C8CE0, 0x3468C8, 0x14286C, 0x030410
#: From far to near, each range has a color, a height in meters, and a speed relative to the ground.
_HILLS = (0xA0C0DC, 17.0, 0.22), (0x78A8A8, 11.0, 0.3), (0x589860, 6.5, 0.36), (0x408048, 3.5, 0.7)
_GRASS, _SOIL = 0x58A840, 0x2C5C2C
_LOWEST_CLOUD, _HIGHEST_CLOUD = 120.0, 9000.0
#: A ridge is a sum of sines, from 0 to 2 times its range's height. This table holds one period.
_RIDGE_STEPS, _RIDGE_PERIOD = 4096, 20 * math.pi
_PHASES = np.linspace(0, _RIDGE_PERIOD, _RIDGE_STEPS + 1)
_RIDGE = 1 + 0.55 * np.sin(_PHASES) + 0.3 * np.sin(2.3 * _PHASES + 1) + 0.1 * np.sin(5.1 * _PHASES)


class SideCamera(NamedTuple):
    """A SideCamera is an orthographic projection from meters to pixels."""

    left: float  # the pixel column of x = 0
    ground: float  # the pixel row of height 0
    zoom_x: float
    zoom_y: float

    def pixels(self, x: Any, height: Any) -> tuple[Any, Any]:
        return self.left + x * self.zoom_x, self.ground - height * self.zoom_y


def aim_camera(frame: Framebuffer, x: float, height: float, span: float) -> SideCamera:
    """Show `span` meters from top to bottom around a point, but little below the ground."""
    x, height = float(x), float(height)  # Arithmetic on NumPy's numbers is slower.
    zoom_y = frame.height / span
    zoom_x = zoom_y / frame.pixel_aspect
    ground = frame.height / 2 + max(height, 0.38 * span) * zoom_y
    return SideCamera(0.66 * frame.width - x * zoom_x, ground, zoom_x, zoom_y)


def draw_landscape(frame: Framebuffer, camera: SideCamera, air_height: float) -> None:
    _paint_sky(frame.pixels, camera, air_height)
    _draw_clouds(frame, camera, min(_HIGHEST_CLOUD, 0.3 * air_height))
    _paint_hills(frame.pixels, camera, _RIDGE, np.empty(frame.width, np.float32))
    fill_rect(frame, 0, round(camera.ground), frame.width, frame.height, _SOIL)
    fill_rect(frame, 0, round(camera.ground), frame.width, math.ceil(frame.height / 90), _GRASS)


@helper
def _foot(camera: SideCamera, rows: int, parallax: float) -> float:
    """Return a range's lowest row. Far hills sink more slowly, which keeps a horizon in view."""
    horizon = 0.84 * rows
    return horizon + (camera.ground - horizon) * parallax**2


@helper
def _sky_color(height: float) -> int:
    for n in range(1, len(_SKY_HEIGHTS)):
        low, high = _SKY_HEIGHTS[n - 1], _SKY_HEIGHTS[n]
        if height < high:
            weight = int(256 * max(height - low, 0.0) / (high - low))
            return mix(_SKY_COLORS[n - 1], _SKY_COLORS[n], weight)
    return _SKY_COLORS[-1]


@kernel
def _paint_sky(pixels: Array2D[np.uint32], camera: SideCamera, air_height: float) -> None:
    """Paint the sky, which darkens with height and fades to haze at the farthest hills."""
    rows, width = pixels.shape
    foot = _foot(camera, rows, _HILLS[0][2])
    for y in range(clipped(foot + 1, rows)):
        height = (camera.ground - (y + 0.5)) / camera.zoom_y
        clearness = min(max(1.6 * (foot - (y + 0.5)) / rows, 0.0), 1.0)
        colors = ints(_sky_color(height / air_height * clearness))
        for x in range(0, width, LANES):
            store(pixels, y * width + x, colors, width - x)


@helper
def _ridge_at(ridge: Array1D[np.float64], phase: float) -> float:
    position = phase * (_RIDGE_STEPS / _RIDGE_PERIOD)
    step = math.floor(position)
    before, after = ridge[step % _RIDGE_STEPS], ridge[step % _RIDGE_STEPS + 1]
    return before + (after - before) * (position - step)


@kernel
def _paint_hills(
    pixels: Array2D[np.uint32],
    camera: SideCamera,
    ridge: Array1D[np.float64],
    skyline: Array1D[np.float32],
) -> None:
    """Paint the ranges from far to near. `skyline` is room for a number in each column."""
    rows, width = pixels.shape
    for n in range(len(_HILLS)):
        # Find the row of the ridge in each column.
        color, height, parallax = _HILLS[n]
        foot = top = _foot(camera, rows, parallax)
        first_x = 0.5 - width / 2 + parallax * (width / 2 - camera.left)
        phase_per_pixel = 1 / (2.5 * height * camera.zoom_x)
        for x in range(width):
            row = foot - _ridge_at(ridge, (first_x + x) * phase_per_pixel) * height * camera.zoom_y
            skyline[x], top = row, min(top, row)

        # Fill what is under it, down to where the next range or the ground covers everything.
        bottom = _foot(camera, rows, _HILLS[n + 1][2] if n + 1 < len(_HILLS) else 1.0)
        for y in range(clipped(top, rows), clipped(bottom + 1, rows)):
            for x in range(0, width, LANES):
                at, room = y * width + x, width - x
                is_hill = load(skyline, x, room) < y + 0.5
                store(pixels, at, where(is_hill, color, load(pixels, at, room)), room)


def _draw_clouds(frame: Framebuffer, camera: SideCamera, highest: float) -> None:
    spacing = 0.55 * frame.height / camera.zoom_y
    first_x = -camera.left / camera.zoom_x // spacing - 1
    first_y = (camera.ground - frame.height) / camera.zoom_y // spacing
    columns = min(int(frame.width / camera.zoom_x / spacing), 64) + 3
    xs, heights = _clouds(first_x, first_y, columns, spacing, highest)
    sprite = sized_sprite("cloud", frame.height // 5, frame.pixel_aspect)
    draw_sprites(frame, sprite, *camera.pixels(xs, heights))


@lru_cache(maxsize=8)
def _clouds(
    first_x: float, first_y: float, columns: int, spacing: float, highest: float
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Place clouds on a jittered grid: one in each cell, moved by a hash of the cell."""
    cells = np.indices((columns, 4)).reshape(2, -1) + np.array([[first_x], [first_y]])
    jitter = np.sin(12.9 * cells[0] + 78.2 * cells[1] + [[0], [1]]) * 437.5 % 0.8
    xs, heights = spacing * (cells + jitter)
    shown = (heights > _LOWEST_CLOUD + 0.2 * spacing) & (heights < highest)
    return xs[shown], heights[shown]
