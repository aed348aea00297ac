"""Sky and fog in one pass over a drawn frame: each pixel fades into the sky that lies behind it."""

from typing import NamedTuple

import numpy as np

from retro3d.geometry.camera import Camera
from retro3d.geometry.vector import Vector
from retro3d.gfx.color import gray
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.kernels.jit import helper
from retro3d.kernels.signatures import Array1D, Array2D
from retro3d.kernels.simd import (
    LANES,
    Lanes,
    add_colors,
    bits,
    clamp,
    floats,
    gather,
    ints,
    load,
    mix_colors,
    multiply_colors,
    ramp,
    square_root,
    store,
    where,
)
from retro3d.kernels.threads import parallel_for, parallel_job

SHADES = 1024
_SUN_EDGE, _NEAR_SUN, _HALO_EDGE = 0.9994, 0.998, 0.8  # cosines of angles from the sun
_TALLEST_BAND = 8


class Sky(NamedTuple):
    shades: Array1D[np.uint32]  # SHADES colors, from straight down to straight up
    sun: Vector  # the direction towards it
    sun_color: int  # negative for no disc
    halo_color: int


class _Target(NamedTuple):
    pixels: Array2D[np.uint32]
    depth: Array2D[np.float32]  # as nearness: 1 / depth, and 0 where nothing was drawn
    band_height: int


class Rays(NamedTuple):
    """The ray through pixel (x, y) is corner + x * across + y * down. It ends at depth 1."""

    corner: Vector
    across: Vector
    down: Vector


class _Air(NamedTuple):
    """What eight rays meet if nothing is in their way."""

    color: Lanes
    sun_cosine: Lanes
    ray_length: Lanes


def draw_sky(frame: Framebuffer, camera: Camera, sky: Sky, fog_distance: float) -> None:
    """Fill what nothing has covered, and fog the rest: wholly from `fog_distance` on."""
    if sky.shades.shape != (SHADES,):
        raise ValueError(f"a sky has {SHADES} shades")
    target = _Target(frame.pixels, frame.depth, min(frame.height // 120 + 1, _TALLEST_BAND))
    bands, cost = -(-frame.height // target.band_height), frame.pixels.size / 1200
    rays = view_rays(frame, camera)
    parallel_for(_shade, bands, cost, target, rays, sky, np.float64(fog_distance), finely=True)


def view_rays(frame: Framebuffer, camera: Camera) -> Rays:
    axes, step = camera.orientation, 2 * camera.half_width() / frame.width
    across, down = axes.right * step, axes.up * (-step / frame.pixel_aspect)
    corner = axes.forward + across * (0.5 - frame.width / 2) + down * (0.5 - frame.height / 2)
    return Rays(corner, across, down)


@parallel_job
def _shade(
    target: _Target, rays: Rays, sky: Sky, fog_distance: float, first_band: int, stop_band: int
) -> None:
    """The sky changes so slowly that a band of rows can share it, except around the sun's disc."""
    height, width = target.pixels.shape
    for band in range(first_band, stop_band):
        top = band * target.band_height
        bottom = min(top + target.band_height, height)
        for x in range(0, width, LANES):
            air = _air(rays, sky, x, top + (target.band_height - 1) / 2)
            is_near_sun = sky.sun_color >= 0 and bits(air.sun_cosine > _NEAR_SUN)
            fog_nearness = air.ray_length * (1 / fog_distance)  # where the fog hides everything
            for y in range(top, bottom):
                at, count = y * width + x, width - x
                color, nearness = air.color, load(target.depth, at, count)
                if is_near_sun:
                    is_sun = _air(rays, sky, x, float(y)).sun_cosine > _SUN_EDGE
                    color = where(is_sun & (nearness <= fog_nearness), sky.sun_color, color)
                if bits(nearness > fog_nearness):
                    color = _fogged(load(target.pixels, at, count), color, fog_nearness / nearness)
                store(target.pixels, at, color, count)


@helper
def _air(rays: Rays, sky: Sky, x: int, y: float) -> _Air:
    columns = floats(ramp() + x)
    ray_x = columns * rays.across.x + (rays.corner.x + y * rays.down.x)
    ray_y = columns * rays.across.y + (rays.corner.y + y * rays.down.y)
    ray_z = columns * rays.across.z + (rays.corner.z + y * rays.down.z)
    length = square_root(ray_x * ray_x + ray_y * ray_y + ray_z * ray_z)
    per_length = 1.0 / length
    shade = ints(clamp((ray_y * per_length + 1.0) * (SHADES / 2), 0, SHADES - 1))
    sun_cosine = (ray_x * sky.sun.x + ray_y * sky.sun.y + ray_z * sky.sun.z) * per_length
    color = gather(sky.shades, shade)
    if bits(sun_cosine > _HALO_EDGE):
        color = add_colors(color, _halo(sky, sun_cosine))
    return _Air(color, sun_cosine, length)


@helper
def _halo(sky: Sky, sun_cosine: Lanes) -> Lanes:
    closeness = clamp((sun_cosine - _HALO_EDGE) * (1 / (1 - _HALO_EDGE)), 0.0, 1.0)
    squared = closeness * closeness
    return multiply_colors(sky.halo_color, gray((squared * squared + squared) * 0.5))


@helper
def _fogged(colors: Lanes, fog_colors: Lanes, distance: Lanes) -> Lanes:
    """`distance` is 1 where the fog hides everything."""
    distance = clamp(distance, 0.0, 1.0)
    haze = gray(distance * (distance * (2 / 3) + 1 / 3))
    return mix_colors(colors, fog_colors, haze)
