"""Sky and distance fog in one pass over a drawn frame. Each pixel fades into the sky behind it."""

from typing import NamedTuple

import numpy as np

from retro3d.geometry.camera import Camera, focal_length
from retro3d.geometry.quaternion import Quaternion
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
_HALO_FADE = 0.2  # in a unit ray's y
_MAX_BAND_HEIGHT = 8


class Sky(NamedTuple):
    shades: Array1D[np.uint32]  # a gradient of SHADES colors, from straight down to straight up
    sun: Vector  # a unit vector towards the sun
    sun_color: int  # a negative color hides the sun's disc
    halo_color: int
    halo_floor: float = -2.0  # The halo fades out as a unit ray's y falls to this.


class Rays(NamedTuple):
    """The view ray through pixel (x, y) is corner + x * ddx + y * ddy. It ends at depth 1."""

    corner: Vector
    ddx: Vector
    ddy: Vector


class _Target(NamedTuple):
    pixels: Array2D[np.uint32]
    inv_depth: Array2D[np.float32]  # 0 where nothing was drawn
    band_height: int


class _SkySample(NamedTuple):
    color: Lanes
    sun_cosine: Lanes
    ray_length: Lanes


def shade_sky(
    frame: Framebuffer, camera: Camera, sky: Sky, fog_distance: float, band_count: int = 120
) -> None:
    """Fill empty pixels with sky, and fog the others. Fog hides all that is past `fog_distance`.

    The rows are shaded in about `band_count` bands. A steep gradient needs more of them.
    """
    if sky.shades.shape != (SHADES,):
        raise ValueError(f"a sky has {SHADES} shades")
    target = _Target(
        frame.pixels, frame.depth, min(frame.height // band_count + 1, _MAX_BAND_HEIGHT)
    )
    bands = -(-frame.height // target.band_height)
    rays = view_rays(frame, camera)
    cost = frame.pixels.size / 1200
    parallel_for(_shade, bands, cost, target, rays, sky, float(fog_distance), finely=True)


def view_rays(frame: Framebuffer, camera: Camera) -> Rays:
    """Return the rays through the centers of a frame's pixels."""
    axes = Quaternion(*camera.orientation)
    pixel_width = 1 / focal_length(camera, frame.width)
    ddx, ddy = axes.right * pixel_width, axes.up * (-pixel_width / frame.pixel_aspect)
    middle = axes.forward + axes.up * camera._shear
    corner = middle + ddx * (0.5 - frame.width / 2) + ddy * (0.5 - frame.height / 2)
    return Rays(corner, ddx, ddy)


@parallel_job
def _shade(
    target: _Target, rays: Rays, sky: Sky, fog_distance: float, first_band: int, stop_band: int
) -> None:
    height, width = target.pixels.shape
    for band in range(first_band, stop_band):
        top = band * target.band_height
        bottom = min(top + target.band_height, height)
        for x in range(0, width, LANES):
            # The sky changes so slowly that a band of rows can share one sample.
            sample = _sample_sky(rays, sky, x, top + (target.band_height - 1) / 2)
            is_near_sun = sky.sun_color >= 0 and bits(sample.sun_cosine > _NEAR_SUN)
            fog_inv_depth = sample.ray_length * (1 / fog_distance)  # where fog hides everything
            for y in range(top, bottom):
                at = y * width + x
                color = sample.color
                inv_depth = load(target.inv_depth, at, width - x)
                if is_near_sun:  # the disc has a sharp edge, so each row needs its own sample
                    is_sun = _sample_sky(rays, sky, x, float(y)).sun_cosine > _SUN_EDGE
                    color = where(is_sun & (inv_depth <= fog_inv_depth), sky.sun_color, color)
                if bits(inv_depth > fog_inv_depth):
                    drawn = load(target.pixels, at, width - x)
                    color = _fogged(drawn, color, fog_inv_depth / inv_depth)
                store(target.pixels, at, color, width - x)


@helper
def _sample_sky(rays: Rays, sky: Sky, x: int, y: float) -> _SkySample:
    """Return the sky behind the eight pixels from (x, y) on, with the sun's halo but no disc."""
    columns = floats(ramp() + x)
    ray_x = columns * rays.ddx.x + (rays.corner.x + y * rays.ddy.x)
    ray_y = columns * rays.ddx.y + (rays.corner.y + y * rays.ddy.y)
    ray_z = columns * rays.ddx.z + (rays.corner.z + y * rays.ddy.z)
    length = square_root(ray_x * ray_x + ray_y * ray_y + ray_z * ray_z)
    inv_length = 1.0 / length
    # The gradient is indexed by the y of the unit ray.
    shade = ints(clamp((ray_y * inv_length + 1.0) * (SHADES / 2), 0, SHADES - 1))
    color = gather(sky.shades, shade)
    sun_cosine = (ray_x * sky.sun.x + ray_y * sky.sun.y + ray_z * sky.sun.z) * inv_length
    if bits(sun_cosine > _HALO_EDGE):
        closeness = clamp((sun_cosine - _HALO_EDGE) * (1 / (1 - _HALO_EDGE)), 0.0, 1.0)
        squared = closeness * closeness
        fade = clamp((ray_y * inv_length - sky.halo_floor) * (1 / _HALO_FADE), 0.0, 1.0)
        halo = multiply_colors(sky.halo_color, gray((squared * squared + squared) * 0.5 * fade))
        color = add_colors(color, halo)
    return _SkySample(color, sun_cosine, length)


@helper
def _fogged(colors: Lanes, fog_colors: Lanes, distance: Lanes) -> Lanes:
    """Blend towards the fog along a quadratic curve. `distance` is 1 where it hides everything."""
    distance = clamp(distance, 0.0, 1.0)
    return mix_colors(colors, fog_colors, gray(distance * (distance * (2 / 3) + 1 / 3)))
