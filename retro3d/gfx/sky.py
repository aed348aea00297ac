"""Sky and distance fog in one pass over a drawn frame. Each pixel fades into the sky behind it."""

import math
from typing import NamedTuple

import numpy as np

from retro3d import limits
from retro3d.geometry.camera import Camera, focal_length
from retro3d.geometry.quaternion import Quaternion
from retro3d.geometry.vector import Vector
from retro3d.gfx.color import gray, shade_across
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.kernels.jit import helper, kernel
from retro3d.kernels.records import Record, record_type
from retro3d.kernels.signatures import Array1D, Array2D
from retro3d.kernels.simd import (
    LANES,
    Lanes,
    add_colors,
    any_set,
    clamp,
    floats,
    gather,
    ints,
    load,
    minimum,
    mix_colors,
    multiply_add,
    multiply_colors,
    ramp,
    square_root,
    store,
    where,
)
from retro3d.kernels.stack import local_record
from retro3d.kernels.threads import parallel_for, parallel_job, unchecked

SHADES = 1024
_SUN_EDGE, _HALO_EDGE = 0.9994, 0.8  # cosines of angles from the sun
_SUN_RADIUS = math.acos(_SUN_EDGE)
_HALO_FADE = 0.2  # in a unit ray's y
_MAX_SMOOTH_PIXEL = 0.006  # radians; between smaller pixels, the sky may be interpolated
BAND_COUNT, _MAX_BAND_HEIGHT = 120, 8
#: A row of the sky's colors, and the inverse depths beyond which the fog hides everything.
SKY_ROW = record_type(("colors", "u4", limits.FRAME_WIDTH), ("limits", "f4", limits.FRAME_WIDTH))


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


class SkyTarget(NamedTuple):
    pixels: Array2D[np.uint32]
    inv_depth: Array2D[np.float32]  # 0 where nothing was drawn
    rays: Rays
    fog_distance: float


def shade_sky(
    frame: Framebuffer, camera: Camera, sky: Sky, fog_distance: float, band_count: int = BAND_COUNT
) -> None:
    """Fill empty pixels with sky, and fog the others. Fog hides all that is past `fog_distance`.

    The rows are shaded in about `band_count` bands. A steep gradient needs more of them.
    """
    if sky.shades.shape != (SHADES,) or sky.shades.dtype != np.uint32:
        raise ValueError(f"a sky has {SHADES} shades")
    target = SkyTarget(frame.pixels, frame.depth, view_rays(frame, camera), float(fog_distance))
    rows = band_height(frame.height, band_count)
    cost = target.pixels.size / 1500
    parallel_for(_shade, -(-frame.height // rows), cost, target, sky, rows, finely=True)
    draw_sun(target, camera, sky)


def band_height(height: int, band_count: int = BAND_COUNT) -> int:
    return min(height // band_count + 1, _MAX_BAND_HEIGHT)


def draw_sun(target: SkyTarget, camera: Camera, sky: Sky) -> None:
    """Draw the sun's disc wherever the fog hides everything else."""
    depth = sky.sun.dot(Quaternion(*camera.orientation).forward)
    if sky.sun_color < 0 or not depth > _SUN_RADIUS:
        return
    # Find the square of pixels around the disc, which perspective stretches towards the edges.
    corner, ddx, ddy = target.rays
    offset, radius = sky.sun * (1 / depth) - corner, 2 * _SUN_RADIUS / depth / depth
    bounds = []
    for step, size in zip((ddy, ddx), target.pixels.shape, strict=True):
        center, pixels = offset.dot(step) / step.dot(step), radius / step.length() + 1
        bounds += [int(min(max(0.0, edge), size)) for edge in (center - pixels, center + pixels)]
    if bounds[0] < bounds[1] and bounds[2] < bounds[3]:
        _fill_disc(target, sky.sun, sky.sun_color, *bounds)


def view_rays(frame: Framebuffer, camera: Camera) -> Rays:
    """Return the rays through the centers of a frame's pixels."""
    axes = Quaternion(*camera.orientation)
    pixel_width = 1 / focal_length(camera, frame.width)
    ddx, ddy = axes.right * pixel_width, axes.up * (-pixel_width / frame.pixel_aspect)
    middle = axes.forward + axes.up * camera._shear
    corner = middle + ddx * (0.5 - frame.width / 2) + ddy * (0.5 - frame.height / 2)
    return Rays(corner, ddx, ddy)


@helper
def block_rays(rays: Rays, x: int, y: float) -> Vector:
    """Return the view rays of the eight pixels from (x, y) on."""
    return _rays_through(rays, floats(ramp()) + x, y)


@helper
def _rays_through(rays: Rays, columns: Lanes, y: float) -> Vector:
    corner, ddx, ddy = rays
    return Vector(
        multiply_add(columns, ddx.x, corner.x + y * ddy.x),
        multiply_add(columns, ddx.y, corner.y + y * ddy.y),
        multiply_add(columns, ddx.z, corner.z + y * ddy.z),
    )


@helper
def ray_length(ray: Vector) -> Lanes:
    return square_root(multiply_add(ray.x, ray.x, multiply_add(ray.y, ray.y, ray.z * ray.z)))


@helper
def _dot(ray: Vector, sun: Vector) -> Lanes:
    return multiply_add(ray.x, sun.x, multiply_add(ray.y, sun.y, ray.z * sun.z))


@kernel
def _fill_disc(
    target: SkyTarget, sun: Vector, color: int, top: int, bottom: int, left: int, right: int
) -> None:
    width = target.pixels.shape[1]
    for y in range(top, bottom):
        for x in range(left, right, LANES):
            at, ray = y * width + x, block_rays(target.rays, x, y)
            length = ray_length(ray)
            is_sun = _dot(ray, sun) > length * _SUN_EDGE
            is_sun &= load(target.inv_depth, at, width - x) * target.fog_distance <= length
            behind = load(target.pixels, at, width - x)
            store(target.pixels, at, where(is_sun, color, behind), width - x)


@unchecked
@parallel_job
def _shade(target: SkyTarget, sky: Sky, rows: int, first_band: int, stop_band: int) -> None:
    """Shade bands of rows. The sky changes so slowly that a band can share one row of it."""
    (height, width), row = target.pixels.shape, local_record(SKY_ROW)
    for top in range(first_band * rows, stop_band * rows, rows):
        bottom = min(top + rows, height)
        fill_sky_row(row, width, target.rays, (top + bottom - 1) / 2, sky, target.fog_distance)
        for y in range(top, bottom):
            fog_row(target.pixels[y], target.inv_depth[y], row)


@helper
def fog_row(pixels: Array1D[np.uint32], inv_depth: Array1D[np.float32], row: Record) -> None:
    """Blend a row of pixels towards a SKY_ROW."""
    whole = len(pixels) // LANES * LANES
    for x in range(0, whole, LANES):  # With a constant count, the loop needs no test of it.
        _fog_block(pixels, inv_depth, row, x, LANES)
    if whole < len(pixels):
        _fog_block(pixels, inv_depth, row, whole, len(pixels) - whole)


@helper
def _fog_block(
    pixels: Array1D[np.uint32], depths: Array1D[np.float32], row: Record, x: int, count: int
) -> None:
    color, limit, inv_depth = load(row.colors, x), load(row.limits, x), load(depths, x, count)
    if any_set(inv_depth > limit):
        color = _fogged(load(pixels, x, count), color, limit / inv_depth)
    store(pixels, x, color, count)


@helper
def fill_sky_row(
    row: Record, count: int, rays: Rays, y: float, sky: Sky, fog_distance: float
) -> None:
    """Sample the sky at every pixel of a small frame, or at the blocks' edges of a larger one."""
    ddx = rays.ddx
    spacing = LANES if ddx.x**2 + ddx.y**2 + ddx.z**2 < _MAX_SMOOTH_PIXEL**2 else 1
    blocks = -(-count // LANES)
    for n in range(0, blocks + 1 if spacing > 1 else count, LANES):
        ray = _rays_through(rays, floats(ramp() * spacing) + n * spacing, y)
        length = ray_length(ray)
        store(row.colors, n, _sky_color(sky, ray, 1.0 / length))
        store(row.limits, n, length * (1 / fog_distance))
    # Interpolate across each block. Going backwards overwrites no sample that is still needed.
    for block in range(blocks - 1 if spacing > 1 else -1, -1, -1):
        before, after = np.uintp(block), np.uintp(block + 1)
        colors = shade_across(row.colors[before], row.colors[after])
        rise = floats(row.limits[after]) - row.limits[before]
        ramped = multiply_add(rise, floats(ramp()) * (1 / LANES), row.limits[before])
        store(row.colors, block * LANES, colors)
        store(row.limits, block * LANES, ramped)


@helper
def _sky_color(sky: Sky, ray: Vector, inv_length: Lanes) -> Lanes:
    """Return the sky along eight rays, with the sun's halo but no disc."""
    # The gradient is indexed by the y of the unit ray.
    rise = ray.y * inv_length
    color = gather(
        sky.shades, ints(clamp(multiply_add(rise, SHADES / 2, SHADES / 2), 0, SHADES - 1))
    )
    sun_cosine = _dot(ray, sky.sun) * inv_length
    if any_set(sun_cosine > _HALO_EDGE):
        closeness = clamp((sun_cosine - _HALO_EDGE) * (1 / (1 - _HALO_EDGE)), 0.0, 1.0)
        squared = closeness * closeness
        fade = clamp((rise - sky.halo_floor) * (1 / _HALO_FADE), 0.0, 1.0)
        halo = multiply_colors(sky.halo_color, gray((squared * squared + squared) * 0.5 * fade))
        color = add_colors(color, halo)
    return color


@helper
def _fogged(colors: Lanes, fog_colors: Lanes, distance: Lanes) -> Lanes:
    """Blend towards the fog along a quadratic curve. `distance` is 1 where it hides everything."""
    distance = minimum(distance, 1.0)
    return mix_colors(colors, fog_colors, gray(distance * multiply_add(distance, 2 / 3, 1 / 3)))
