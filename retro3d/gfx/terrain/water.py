"""The water shader: a color by depth, the sky's reflection, and the sun's glitter.

Water has no triangles. Each pixel of ground knows the level of the water there, if it has any, and
shows water if its ray hits that plane before it hits the ground.
"""

from typing import NamedTuple

import numpy as np

from retro3d.geometry.vector import Vector
from retro3d.gfx.color import gray
from retro3d.gfx.sky import SHADES, block_rays, ray_length
from retro3d.gfx.terrain.closeup import refine_water
from retro3d.gfx.terrain.cover import UV_BIAS, ByteMipmaps, mip_level
from retro3d.gfx.terrain.gbuffer import (
    SEA_WORD,
    SKY,
    WATER,
    bed_inv_depth_of,
    dry_words,
    is_water,
    water_above_sea,
    water_words,
)
from retro3d.gfx.terrain.strips import GBuffer, Strip, sample_detail
from retro3d.kernels.jit import helper, signed
from retro3d.kernels.signatures import Array1D
from retro3d.kernels.simd import (
    LANES,
    Lanes,
    any_set,
    clamp,
    float_bits,
    floats,
    gather,
    ints,
    load,
    maximum,
    minimum,
    mix_colors,
    multiply_add,
    prefetch,
    ramp,
    store,
    where,
)

WATER_COLORS, MAX_WATER_DEPTH = 256, 64.0  # the colors span this depth, in meters
_METERS_PER_TEXEL = 3.0  # the scale of the ripple texture
_DEEPEST_BED = 100.0  # meters
_GLITTER_SIZE = 0.045  # about the square of the highlight's radius, in radians


class WaterShader(NamedTuple):
    colors: Array1D[np.uint32]  # WATER_COLORS lit colors, from the shore's foam to the deep
    sky: Array1D[np.uint32]  # the sky's shades
    glitter_color: int
    drift: float  # meters that the ripples have moved


@helper
def add_water(gbuffer: GBuffer, y: int) -> None:
    """Put the water and the sky into one row of the G-buffer."""
    words, depths = gbuffer.pixels[y], gbuffer.inv_depth[y]
    above_sea = gbuffer.camera.y - gbuffer.sea_level
    corner, ddx, ddy = gbuffer.rays
    columns, first_fall = floats(ramp()), -corner.y - y * ddy.y
    for x in range(0, len(words), LANES):
        fall, count = multiply_add(columns, -ddx.y, first_fall), len(words) - x
        columns += LANES
        prefetch(words, x + len(words))  # for the next row
        prefetch(depths, x + len(words))
        # Water shows where a ray hits its plane before the land, that is, at a greater inv_depth.
        land = load(depths, x, count)
        # This tests the bits, since LLVM would keep the mask of `land > 0.0` and unpack it slowly.
        if any_set(float_bits(land) != 0):
            # Where no land was drawn, there is deep sea.
            word = where(land > 0.0, load(words, x, count), SEA_WORD)
            if not any_set(word < 0):
                continue
            altitude = above_sea - water_above_sea(word)
            water = where((word < 0) & (altitude > 0.0), fall / altitude, 0.0)
            wet, dry = water_words(land), where(land > 0.0, dry_words(word), SKY)
        elif first_fall < min(x * ddx.y, (x + LANES) * ddx.y):  # Every ray rises into the sky.
            store(words, x, SKY, count)
            continue
        else:  # The open sea has one level.
            water = fall * (1 / above_sea if above_sea > 0 else 0.0)
            wet, dry = ints(WATER), ints(SKY)
        store(words, x, where(water > land, wet, dry), count)
        store(depths, x, maximum(water, land), count)


@helper
def shade_water(shader: WaterShader, ripples: ByteMipmaps, gbuffer: GBuffer, strip: Strip) -> None:
    """Color a strip's water, over the shaded ground."""
    scratch, samples = strip.scratch, strip.samples
    camera_u = (gbuffer.camera.x + shader.drift) / _METERS_PER_TEXEL
    block_count = _unproject(gbuffer, strip, camera_u)
    sample_detail(ripples, scratch, block_count)
    for block in range(block_count if gbuffer.closeup.radius else 0):
        refine_water(ripples, gbuffer, strip, block, camera_u, 1 / _METERS_PER_TEXEL)
    for block in range(block_count):
        x, at = signed(scratch.block_x[block]), block * LANES
        ray = block_rays(strip.rays, x, strip.y)
        ripple = multiply_add(load(scratch.detail, at), 1 / 128, -1.0)
        color = _water_color(shader, gbuffer.sun, ray, load(scratch.bed, at), ripple)
        is_wet = is_water(load(samples.words, x))
        # Lanes of sky have no color yet, and the fog would not replace their top bytes.
        dry = load(samples.colors, x) & 0xFFFFFF
        store(samples.colors, x, where(is_wet, color, dry))


@helper
def _unproject(gbuffer: GBuffer, strip: Strip, camera_u: float) -> int:
    """List the blocks that show water, with each pixel's place in the ripples. Count them."""
    scratch, samples = strip.scratch, strip.samples
    camera_v = gbuffer.camera.z / _METERS_PER_TEXEL
    min_inv_depth, count = 1 / gbuffer.max_depth, 0
    for x in range(strip.left, strip.right, LANES):
        words, inv_depth = load(samples.words, x), load(samples.inv_depth, x)
        if not any_set(is_water(words) & (inv_depth > min_inv_depth)):
            continue
        # Follow the rays to the surface. The depth is in ripple texels.
        ray, at = block_rays(strip.rays, x, strip.y), count * LANES
        depth = (1 / _METERS_PER_TEXEL) / maximum(inv_depth, min_inv_depth)
        store(scratch.u, at, ints(multiply_add(ray.x, depth, camera_u + UV_BIAS)))
        store(scratch.v, at, ints(multiply_add(ray.z, depth, camera_v + UV_BIAS)))
        # A grazing pixel's footprint is far longer than it is wide, so choose the level by area.
        area = depth * depth * (gbuffer.pixel_width**2 / -3) / ray.y
        store(scratch.level, at, maximum(mip_level(area), 0) >> 1)
        # Follow them on to the bed, which is infinitely far where none was drawn.
        beyond = multiply_add(depth, -_METERS_PER_TEXEL, 1.0 / bed_inv_depth_of(words))
        store(scratch.bed, at, clamp(beyond * (0.0 - ray.y), 0.0, _DEEPEST_BED))
        scratch.block_x[count] = x
        count += 1
    return count


@helper
def _water_color(shader: WaterShader, sun: Vector, ray: Vector, bed: Lanes, ripple: Lanes) -> Lanes:
    """Shade water whose bed is `bed` meters down. `ripple` is noise from -1 to 1."""
    index = multiply_add(bed, WATER_COLORS / MAX_WATER_DEPTH, ripple * 4.0)
    body = gather(shader.colors, ints(clamp(index, 0, WATER_COLORS - 1)))
    # Reflect the ray, tilt it by the ripple, and look up the sky in that direction.
    inv_length = 1.0 / ray_length(ray)
    rise = (0.0 - ray.y) * inv_length
    tilt = minimum(multiply_add(rise, 0.7, 0.01), 0.13)
    rise = clamp(multiply_add(ripple, tilt, rise), 0.0, 0.999)
    reflected = Vector(ray.x * inv_length, rise, ray.z * inv_length)
    sky = gather(shader.sky, ints(rise * (SHADES / 2)), SHADES // 2)
    # Water reflects more at grazing angles. This is Schlick's Fresnel term, with a power of 4.
    grazing = (1.0 - rise) * (1.0 - rise)
    color = mix_colors(body, sky, gray(multiply_add(grazing * grazing, 0.8, 0.12)))
    return _glitter(shader, sun, reflected, ripple, color)


@helper
def _glitter(shader: WaterShader, sun: Vector, ray: Vector, ripple: Lanes, color: Lanes) -> Lanes:
    """Add a specular highlight where a reflected ray points near the sun."""
    # Differences in height count for less, which stretches the highlight towards the camera.
    x, y, z = ray.x - sun.x, (ray.y - sun.y) * 0.45, ray.z - sun.z
    closeness = 1.0 - multiply_add(x, x, multiply_add(y, y, z * z)) * (1 / _GLITTER_SIZE)
    if not any_set(closeness > 0.0):
        return color
    closeness = clamp(closeness, 0.0, 1.0)
    sheen = closeness * closeness * closeness
    sparkle = clamp((sheen * 0.9 + ripple - 0.75) * 4.0, 0.0, closeness)  # only on ripples' crests
    return mix_colors(color, shader.glitter_color, gray(minimum(sheen * 0.55 + sparkle, 1.0)))
