"""Draw the stars, the grid and the dust, which show the pilot how the ship is moving."""

import math

import numpy as np

from retro3d.geometry.camera import Camera
from retro3d.geometry.vector import Vector
from retro3d.geometry.vector_helpers import add_scaled, length, vector_of
from retro3d.gfx.color import BLACK, mix
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.gfx.lines import LineStyle
from retro3d.gfx.mesh.lines import View, outcode, projected, stroke, to_clip_space, view_of
from retro3d.kernels.binding import Unchecked
from retro3d.kernels.jit import helper, kernel
from retro3d.kernels.signatures import Array1D, Array2D
from retro3d.kernels.simd import add_colors, lane

_DUST, _DUST_POINTS, _DUST_CUBE, _STREAK_SECONDS = 0xA0B0C8, 255, 25.0, 0.02
_STARS, _FULL_STRENGTH_ROWS = 3500, 240
_GRID, _GRID_Y, _GRID_SPACING, _GRID_RADIUS = 0x2080A8, -30.0, 20.0, 14  # The radius is in cells.
#: With fewer rows, ribbons and flames are thinner than a pixel, and lines would fill the frame.
MIN_ROWS_FOR_LINES = 24


class Backdrop:
    def __init__(self, seed: int) -> None:
        rng = np.random.default_rng(seed)
        self._dust = rng.random((_DUST_POINTS, 3)) * _DUST_CUBE
        directions = rng.normal(size=(_STARS, 3))
        directions[::2, 1] = directions[::2] @ (0.5, 0.12, -0.2)  # Half lie in a galaxy's band.
        self._stars = np.column_stack([directions, 0.25 + 0.75 * rng.random(_STARS) ** 3])
        self._star_tints = np.where(rng.random(_STARS) < 0.25, 0xFFD8A8, 0xD8E4FF).astype(np.int64)

    def draw(self, frame: Framebuffer, camera: Camera, velocity: Vector) -> None:
        """Add the backdrop's light to a frame, wherever nothing solid hides it."""
        arrays = frame.pixels, frame.depth, self._stars, self._star_tints, self._dust
        _draw.call(*arrays, view_of(frame, camera), velocity)


@Unchecked
@kernel
def _draw(
    pixels: Array2D[np.uint32],
    depth: Array2D[np.float32],
    stars: Array2D[np.float64],
    star_tints: Array1D[np.int64],
    dust: Array2D[np.float64],
    view: View,
    velocity: Vector,
) -> None:
    # A small frame gets fewer and fainter stars and a fainter grid, since each is a pixel wide.
    strength = min(len(pixels) / _FULL_STRENGTH_ROWS, 1.0)
    _draw_stars(pixels, depth, view, stars, star_tints, strength)
    if len(pixels) >= MIN_ROWS_FOR_LINES:
        _draw_grid(pixels, depth, view, strength)
        _draw_dust(pixels, depth, view, dust, velocity)


@helper
def _glow(color: int, brightness: float) -> LineStyle:
    return LineStyle(mix(BLACK, color, int(256 * min(brightness, 1.0))), True, 1.0)


@helper
def _draw_stars(
    pixels: Array2D[np.uint32],
    depth: Array2D[np.float32],
    view: View,
    stars: Array2D[np.float64],
    tints: Array1D[np.int64],
    strength: float,
) -> None:
    """Draw stars, from rows of a direction and a brightness. They are infinitely far away."""
    height, width = pixels.shape
    for n in range(round(len(stars) * strength)):
        direction = to_clip_space(view, vector_of(stars[n]))
        if outcode(direction, pixels, 0.0):
            continue
        x, y, _ = projected(direction, pixels)
        if 0 <= x < width and 0 <= y < height and depth[int(y), int(x)] == 0:
            light = _glow(tints[n], stars[n, 3] * math.sqrt(strength)).color
            pixels[int(y), int(x)] = lane(add_colors(pixels[int(y), int(x)], light), 0)


@helper
def _draw_grid(
    pixels: Array2D[np.uint32], depth: Array2D[np.float32], view: View, strength: float
) -> None:
    """Draw two sides of each cell around the camera. They fade out, so the grid seems endless."""
    east, south = view.position.x % _GRID_SPACING, view.position.z % _GRID_SPACING
    for row in range(-_GRID_RADIUS, _GRID_RADIUS + 1):
        for column in range(-_GRID_RADIUS, _GRID_RADIUS + 1):
            x, z = column * _GRID_SPACING - east, row * _GRID_SPACING - south
            corner = Vector(x, _GRID_Y - view.position.y, z)
            for side in Vector(_GRID_SPACING, 0.0, 0.0), Vector(0.0, 0.0, _GRID_SPACING):
                distance = length(add_scaled(Vector(x, 0.0, z), side, 0.5))
                brightness = 1 - distance / (_GRID_RADIUS * _GRID_SPACING)
                if brightness > 0:
                    style = _glow(_GRID, brightness * strength)
                    stroke(pixels, depth, view, corner, add_scaled(corner, side, 1.0), style)


@helper
def _draw_dust(
    pixels: Array2D[np.uint32],
    depth: Array2D[np.float32],
    view: View,
    dust: Array2D[np.float64],
    velocity: Vector,
) -> None:
    """Draw streaks of dust, in a cube that wraps around the camera."""
    x, y, z = view.position
    for n in range(len(dust)):
        head = Vector(_wrapped(dust[n, 0] - x), _wrapped(dust[n, 1] - y), _wrapped(dust[n, 2] - z))
        brightness = 3 * (1 - length(head) / (_DUST_CUBE / 2))
        if brightness > 0:
            tail = add_scaled(head, velocity, _STREAK_SECONDS)
            stroke(pixels, depth, view, head, tail, _glow(_DUST, brightness))


@helper
def _wrapped(offset: float) -> float:
    return offset - (np.floor(offset / _DUST_CUBE) + 0.5) * _DUST_CUBE
