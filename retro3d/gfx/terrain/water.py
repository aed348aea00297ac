"""The water shader: a color by depth, the sky's reflection, and the sun's glitter.

Water has no triangles. It is wherever a pixel's ray hits the sea's plane before it hits the land.
"""

from typing import NamedTuple

import numpy as np

from retro3d.geometry.vector import Vector
from retro3d.gfx.color import gray
from retro3d.gfx.sky import SHADES
from retro3d.gfx.terrain.closeup import refine_water
from retro3d.gfx.terrain.cover import UV_BIAS, ByteMipmaps, mip_level, sample
from retro3d.gfx.terrain.strips import GBuffer, Strip, block_rays, height_above_sea, sea_inv_depth
from retro3d.kernels.jit import helper, signed
from retro3d.kernels.signatures import Array1D
from retro3d.kernels.simd import (
    LANES,
    Lanes,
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
def shade_water(shader: WaterShader, ripples: ByteMipmaps, gbuffer: GBuffer, strip: Strip) -> None:
    """Draw water over the shaded ground of a strip, and write its depth."""
    scratch = strip.scratch
    width = gbuffer.pixels.shape[1]
    block_count = _intersect_sea(shader, gbuffer, strip)
    # Sample the ripples.
    for at in range(0, block_count * LANES, LANES):
        u, v, level = load(scratch["u"], at), load(scratch["v"], at), load(scratch["level"], at)
        store(scratch["detail"], at, sample(ripples, u, v, level))
    camera_u = (gbuffer.camera.x + shader.drift) / _METERS_PER_TEXEL
    for block in range(block_count if gbuffer.closeup.radius else 0):
        refine_water(ripples, gbuffer, strip, block, camera_u, 1 / _METERS_PER_TEXEL)
    # Work out one color for each column.
    for block in range(block_count):
        at = block * LANES
        ray = block_rays(gbuffer, signed(scratch["block_x"][block]), floats(strip.top))
        ripple = floats(load(scratch["detail"], at) - 128) * (1 / 128)
        color = _water_color(shader, gbuffer.sun, ray, load(scratch["height"], at), ripple)
        store(scratch["color"], at, color)
    # Depth-test each pixel against the land, which keeps the shoreline at full resolution.
    for y in range(strip.top, strip.bottom + 1):
        for block in range(block_count):
            x = signed(scratch["block_x"][block])
            pixel = y * width + x
            sea, land = sea_inv_depth(gbuffer, x, y), load(gbuffer.inv_depth, pixel, width - x)
            water = load(scratch["color"], block * LANES)
            color = where(sea > land, water, load(gbuffer.pixels, pixel, width - x))
            store(gbuffer.pixels, pixel, color, width - x)
            store(gbuffer.inv_depth, pixel, maximum(sea, land), width - x)


@helper
def _has_falling_rays(gbuffer: GBuffer, strip: Strip) -> bool:
    corner, ddx, ddy = gbuffer.rays
    lowest = min(strip.left * ddx.y, strip.right * ddx.y) + corner.y
    return lowest + min(strip.top * ddy.y, strip.bottom * ddy.y) < 0


@helper
def _intersect_sea(shader: WaterShader, gbuffer: GBuffer, strip: Strip) -> int:
    """List the blocks that show water, with each pixel's uv, mip level and bed. Count them."""
    scratch = strip.scratch
    width = gbuffer.pixels.shape[1]
    altitude = height_above_sea(gbuffer)
    camera_u = (gbuffer.camera.x + shader.drift) / _METERS_PER_TEXEL + UV_BIAS
    camera_v = gbuffer.camera.z / _METERS_PER_TEXEL + UV_BIAS
    count = 0
    for x in range(strip.left, strip.right if _has_falling_rays(gbuffer, strip) else 0, LANES):
        # Skip a block if the land hides all of its water. These four are inverse depths.
        upper_sea = sea_inv_depth(gbuffer, x, strip.top)
        lower_sea = sea_inv_depth(gbuffer, x, strip.bottom)
        upper_land = load(gbuffer.inv_depth, strip.top * width + x, width - x)
        lower_land = load(gbuffer.inv_depth, strip.bottom * width + x, width - x)
        if not bits((upper_sea > upper_land) | (lower_sea > lower_land)):
            continue
        # Follow the upper row's rays to the surface. The depth is in ripple texels.
        ray = block_rays(gbuffer, x, floats(strip.top))
        depth = (1 / _METERS_PER_TEXEL) / maximum(upper_sea, 1 / gbuffer.max_depth)
        at = count * LANES
        store(scratch["u"], at, ints(multiply_add(ray.x, depth, camera_u)))
        store(scratch["v"], at, ints(multiply_add(ray.z, depth, camera_v)))
        # A grazing pixel's footprint is far longer than it is wide, so choose the level by area.
        stretch = depth * (_METERS_PER_TEXEL / 3 / altitude)
        area = depth * depth * (gbuffer.pixel_width * gbuffer.pixel_width) * stretch
        store(scratch["level"], at, maximum(mip_level(area), 0) >> 1)
        # Follow them on to the sea bed. Its height is minus infinity where none was drawn.
        store(scratch["height"], at, ray.y / minimum(upper_land, lower_land) + altitude)
        scratch["block_x"][count] = x
        count += 1
    return count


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
    if not bits(closeness > 0.0):
        return color
    closeness = clamp(closeness, 0.0, 1.0)
    sheen = closeness * closeness * closeness
    sparkle = clamp((sheen * 0.9 + ripple - 0.75) * 4.0, 0.0, closeness)  # only on ripples' crests
    return mix_colors(color, shader.glitter_color, gray(minimum(sheen * 0.55 + sparkle, 1.0)))
