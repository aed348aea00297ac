"""The water shader: a color by depth, the sky's reflection, and the sun's glitter.

Water has no triangles. Each pixel of ground knows the level of the water there, if it has any, and
shows water if its ray hits that plane before it hits the ground.
"""

from typing import NamedTuple

import numpy as np

from retro3d.geometry.vector import Vector
from retro3d.gfx.color import gray
from retro3d.gfx.sky import SHADES, block_rays
from retro3d.gfx.terrain.closeup import refine_water
from retro3d.gfx.terrain.cover import UV_BIAS, ByteMipmaps, mip_level, sample
from retro3d.gfx.terrain.gbuffer import SEA_WORD, water_above_sea
from retro3d.gfx.terrain.strips import GBuffer, Strip
from retro3d.kernels.jit import helper, signed
from retro3d.kernels.signatures import Array1D
from retro3d.kernels.simd import (
    LANES,
    Lanes,
    any_set,
    bits,
    clamp,
    floats,
    gather,
    ints,
    load,
    maximum,
    minimum,
    mix_colors,
    multiply_add,
    square_root,
    store,
    where,
)

WATER_COLORS, MAX_WATER_DEPTH = 256, 64.0  # so many colors span so many meters
_METERS_PER_TEXEL = 3.0  # the scale of the ripple texture
_GLITTER_SIZE = 0.045  # about the square of the highlight's radius, in radians


class WaterShader(NamedTuple):
    colors: Array1D[np.uint32]  # WATER_COLORS lit colors, from the shore's foam to the deep
    sky: Array1D[np.uint32]  # the sky's shades
    glitter_color: int
    drift: float  # meters that the ripples have moved


@helper
def find_water(gbuffer: GBuffer, strip: Strip) -> int:
    """List the blocks that show water, with its inverse depths, and return their count.

    This reads the G-buffer's words, so it runs before the ground shader replaces them.
    """
    scratch = strip.scratch
    count = 0
    scratch["is_flooded"][:] = 0
    for x in range(strip.left, strip.right if _has_falling_rays(gbuffer, strip) else 0, LANES):
        words, land = words_and_depths(gbuffer, x, strip.y)
        if not any_set(words < 0):
            continue
        # Water shows where a ray hits its plane before the land, that is, at a greater inv_depth.
        water, altitude = intersect_plane(gbuffer, words, x, strip.y)
        wet_lanes = bits(water > land)
        if not wet_lanes:
            continue
        store(scratch["water"], count * LANES, water)
        store(scratch["altitude"], count * LANES, altitude)
        scratch["wet_x"][count] = x
        scratch["is_flooded"][(x - strip.left) // LANES] = wet_lanes == (1 << LANES) - 1
        count += 1
    return count


@helper
def _has_falling_rays(gbuffer: GBuffer, strip: Strip) -> bool:
    corner, ddx, ddy = gbuffer.rays
    lowest = min(strip.left * ddx.y, strip.right * ddx.y) + corner.y
    return lowest + strip.y * ddy.y < 0


@helper
def words_and_depths(gbuffer: GBuffer, x: int, y: int) -> tuple[Lanes, Lanes]:
    """Load a block of the G-buffer. Where no land was drawn, there is deep sea."""
    width = gbuffer.pixels.shape[1]
    inv_depth = load(gbuffer.inv_depth, y * width + x, width - x)
    words = load(gbuffer.pixels, y * width + x, width - x)
    return where(inv_depth > 0.0, words, SEA_WORD), inv_depth


@helper
def intersect_plane(gbuffer: GBuffer, words: Lanes, x: int, y: int) -> tuple[Lanes, Lanes]:
    """Return the inverse depth of each pixel's water plane, and the camera's height above it.

    The inverse depth is not positive if the pixel has no water, or its ray misses the plane.
    """
    altitude = (gbuffer.camera.y - gbuffer.sea_level) - water_above_sea(words)
    fall = 0.0 - block_rays(gbuffer.rays, x, y).y
    return where((words < 0) & (altitude > 0.0), fall / altitude, 0.0), altitude


@helper
def shade_water(
    shader: WaterShader, ripples: ByteMipmaps, gbuffer: GBuffer, strip: Strip, block_count: int
) -> None:
    """Draw the water that `find_water` listed over the shaded ground, and write its depth."""
    scratch = strip.scratch
    width = gbuffer.pixels.shape[1]
    camera_u = (gbuffer.camera.x + shader.drift) / _METERS_PER_TEXEL
    # Sample the ripples.
    for block in range(block_count):
        _unproject(gbuffer, strip, block, camera_u)
    for at in range(0, block_count * LANES, LANES):
        u, v, level = load(scratch["u"], at), load(scratch["v"], at), load(scratch["level"], at)
        store(scratch["detail"], at, sample(ripples, u, v, level))
    for block in range(block_count if gbuffer.closeup.radius else 0):
        refine_water(ripples, gbuffer, strip, block, camera_u, 1 / _METERS_PER_TEXEL)
    # Color the water, and depth-test it against the land.
    for block in range(block_count):
        x = signed(scratch["wet_x"][block])
        at, pixel = block * LANES, strip.y * width + x
        ray = block_rays(gbuffer.rays, x, strip.y)
        ripple = floats(load(scratch["detail"], at) - 128) * (1 / 128)
        color = _water_color(shader, gbuffer.sun, ray, load(scratch["height"], at), ripple)
        water, land = load(scratch["water"], at), load(gbuffer.inv_depth, pixel, width - x)
        color = where(water > land, color, load(gbuffer.pixels, pixel, width - x))
        store(gbuffer.pixels, pixel, color, width - x)
        store(gbuffer.inv_depth, pixel, maximum(water, land), width - x)


@helper
def _unproject(gbuffer: GBuffer, strip: Strip, block: int, camera_u: float) -> None:
    """Find where each of a block's pixels lies in the ripple texture, and its bed's height."""
    scratch = strip.scratch
    width = gbuffer.pixels.shape[1]
    x = signed(scratch["wet_x"][block])
    at = block * LANES
    # Follow the rays to the surface. The depth is in ripple texels.
    ray = block_rays(gbuffer.rays, x, strip.y)
    altitude = maximum(load(scratch["altitude"], at), 0.01)
    fall = maximum(0.0 - ray.y, altitude * (1 / gbuffer.max_depth))
    depth_per_altitude = (1 / _METERS_PER_TEXEL) / fall
    depth = altitude * depth_per_altitude
    camera_v = gbuffer.camera.z / _METERS_PER_TEXEL
    store(scratch["u"], at, ints(multiply_add(ray.x, depth, camera_u + UV_BIAS)))
    store(scratch["v"], at, ints(multiply_add(ray.z, depth, camera_v + UV_BIAS)))
    # A grazing pixel's footprint is far longer than it is wide, so choose the level by area.
    stretch = depth_per_altitude * (_METERS_PER_TEXEL / 3)
    area = depth * depth * (gbuffer.pixel_width * gbuffer.pixel_width) * stretch
    store(scratch["level"], at, maximum(mip_level(area), 0) >> 1)
    # Follow them on to the bed. Its height is minus infinity where none was drawn.
    land = load(gbuffer.inv_depth, strip.y * width + x, width - x)
    store(scratch["height"], at, ray.y / land + altitude)


@helper
def _water_color(shader: WaterShader, sun: Vector, ray: Vector, bed: Lanes, ripple: Lanes) -> Lanes:
    """Shade water whose bed is at a negative height `bed`. `ripple` is noise from -1 to 1."""
    index = clamp(ripple * 4.0 - bed * (WATER_COLORS / MAX_WATER_DEPTH), 0, WATER_COLORS - 1)
    body = gather(shader.colors, ints(index))
    # Reflect the ray, tilt it by the ripple, and look up the sky in that direction.
    inv_length = 1.0 / square_root(ray.x * ray.x + ray.y * ray.y + ray.z * ray.z)
    rise = 0.0 - ray.y * inv_length
    rise = clamp(rise + ripple * minimum(rise * 0.7 + 0.01, 0.13), 0.0, 0.999)
    reflected = Vector(ray.x * inv_length, rise, ray.z * inv_length)
    sky = gather(shader.sky, ints(rise * (SHADES / 2)) + SHADES // 2)
    # Water reflects more at grazing angles. This is Schlick's Fresnel term, with a power of 4.
    grazing = (1.0 - rise) * (1.0 - rise)
    color = mix_colors(body, sky, gray(grazing * grazing * 0.8 + 0.12))
    return _glitter(shader, sun, reflected, ripple, color)


@helper
def _glitter(shader: WaterShader, sun: Vector, ray: Vector, ripple: Lanes, color: Lanes) -> Lanes:
    """Add a specular highlight where a reflected ray points near the sun."""
    # Differences in height count for less, which stretches the highlight towards the camera.
    x, y, z = ray.x - sun.x, (ray.y - sun.y) * 0.45, ray.z - sun.z
    closeness = 1.0 - (x * x + y * y + z * z) * (1 / _GLITTER_SIZE)
    if not any_set(closeness > 0.0):
        return color
    closeness = clamp(closeness, 0.0, 1.0)
    sheen = closeness * closeness * closeness
    sparkle = clamp((sheen * 0.9 + ripple - 0.75) * 4.0, 0.0, closeness)  # only on ripples' crests
    return mix_colors(color, shader.glitter_color, gray(minimum(sheen * 0.55 + sparkle, 1.0)))
