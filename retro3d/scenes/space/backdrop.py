"""Draw the stars, the grid and the dust, which show the pilot how the ship is moving."""

import math
from dataclasses import replace
from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray

from retro3d.geometry.camera import Camera
from retro3d.geometry.vector import ORIGIN, Vector
from retro3d.gfx.color import dimmed
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.gfx.mesh.lines import draw_lines_3d

_DUST_POINTS, _DUST_CUBE, _STREAK_SECONDS = 255, 25.0, 0.02
_STARS, _STAR_DISTANCE, _FULL_STRENGTH_ROWS = 3500, 1e5, 240
_GRID_Y, _GRID_SPACING, _GRID_RADIUS = -30.0, 20.0, 16  # The radius is in cells.
_FADE_STEPS = 6  # The grid's fading is cached for this many camera positions across a cell.


class Backdrop:
    def __init__(self, seed: int) -> None:
        rng = np.random.default_rng(seed)
        self._dust = rng.random((_DUST_POINTS, 3)) * _DUST_CUBE
        stars = rng.normal(size=(_STARS, 3))
        stars[::2, 1] = stars[::2] @ (0.5, 0.12, -0.2)  # Half of them lie in a galaxy's band.
        stars *= _STAR_DISTANCE / np.linalg.norm(stars, axis=1, keepdims=True)
        self._stars = np.stack([stars, stars], axis=1)
        self._star_brightness = 0.25 + 0.75 * rng.random(_STARS) ** 3
        self._star_tints = np.where(rng.random(_STARS) < 0.25, 0xFFD8A8, 0xD8E4FF)

    def draw_stars(self, frame: Framebuffer, camera: Camera) -> None:
        """Draw fewer and fainter stars in a small frame, since each is always a pixel wide."""
        strength = math.sqrt(min(frame.height / _FULL_STRENGTH_ROWS, 1))
        shown = slice(round(_STARS * strength**2))
        colors = dimmed(self._star_tints[shown], self._star_brightness[shown] * strength)
        at_origin = replace(camera, position=ORIGIN)
        draw_lines_3d(frame, self._stars[shown], colors, at_origin, additive=True)

    def draw_dust(self, frame: Framebuffer, camera: Camera, velocity: Vector) -> None:
        """Draw streaks of dust, in a cube that wraps around the camera."""
        offsets = (self._dust - camera.position) % _DUST_CUBE - _DUST_CUBE / 2
        brightness = 3 * (1 - np.linalg.norm(offsets, axis=1) / (_DUST_CUBE / 2))
        heads = offsets + camera.position
        streaks = np.stack([heads, heads + velocity * _STREAK_SECONDS], axis=1)
        draw_lines_3d(frame, streaks, dimmed(0xA0B0C8, brightness), camera, additive=True)


def draw_grid(frame: Framebuffer, camera: Camera) -> None:
    """Draw a grid that seems endless, because it follows the camera a whole cell at a time."""
    column, east = divmod(camera.position.x / _GRID_SPACING, 1)
    row, south = divmod(camera.position.z / _GRID_SPACING, 1)
    strength = min(frame.height / _FULL_STRENGTH_ROWS, 1)
    lines, colors = _grid(int(east * _FADE_STEPS), int(south * _FADE_STEPS), strength)
    corner = Vector(column * _GRID_SPACING, _GRID_Y, row * _GRID_SPACING)
    over_grid = replace(camera, position=camera.position - corner)
    draw_lines_3d(frame, lines, colors, over_grid, additive=True)


@lru_cache(maxsize=8 * _FADE_STEPS**2)
def _grid(east: int, south: int, strength: float) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
    """Return the grid's lines and colors, faded with distance from a point in the center cell."""
    lines, midpoints = _grid_lines()
    center = (np.array([east, south]) + 0.5) / _FADE_STEPS
    brightness = 1 - np.hypot(*(midpoints - center).T) / (_GRID_RADIUS - 2)
    shown = brightness > 0
    return lines[shown], dimmed(0x2080A8, brightness[shown] * strength)


@cache
def _grid_lines() -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Return two sides of each cell, and the x and z of their midpoints, in cells."""
    xs, zs = np.indices((2 * _GRID_RADIUS,) * 2).reshape(2, -1) - _GRID_RADIUS
    corners = np.stack([xs, np.zeros(len(xs)), zs], axis=1)
    lines = np.concatenate([np.stack([corners, corners + side], axis=1) for side in np.eye(3)[::2]])
    return lines * _GRID_SPACING, lines.mean(axis=1)[:, ::2]
