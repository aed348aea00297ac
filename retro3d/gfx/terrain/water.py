"""The color of water: its own by depth, the sky's by reflection, and the sun's glitter.

Water has no triangles. It is wherever a pixel's ray reaches the sea's level before the land.
"""

from typing import NamedTuple

import numpy as np

from retro3d.geometry.vector import Vector
from retro3d.gfx.color import gray
from retro3d.gfx.sky import SHADES
from retro3d.gfx.terrain.cover import FAR_FROM_ZERO, ByteMipmaps, level_for, sample
from retro3d.gfx.terrain.strips import Sight, Strip, rays_through, sea_nearness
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

DEPTHS, DEEPEST = 256, 64.0  # the colors, and the meters that they span
_RIPPLE = 3.0  # meters to a texel of the grain
_GLITTER_EDGE = 0.045  # the square of the sine of the angle around the sun's mirror image


class Water(NamedTuple):
    colors: Array1D[np.uint32]  # DEPTHS of them, from the shore's foam down, as they are lit now
    sky: Array1D[np.uint32]  # as in Sky
    glitter_color: int
    drift: float  # meters that the ripples have moved


@helper
def _looks_down(sight: Sight, strip: Strip) -> bool:
    corner, across, down = sight.rays
    lowest = min(strip.left * across.y, strip.right * across.y) + corner.y
    return lowest + min(strip.top * down.y, strip.bottom * down.y) < 0


@helper
def _locate(water: Water, sight: Sight, strip: Strip) -> int:
    """List the blocks with water, its depth, and its place among the ripples. Returns how many."""
    own, width, count = strip.scratch, sight.pixels.shape[1], 0
    height = max(sight.eye.y - sight.sea_level, 0.01)
    for x in range(strip.left, strip.right if _looks_down(sight, strip) else 0, LANES):
        upper, lower = sea_nearness(sight, x, strip.top), sea_nearness(sight, x, strip.bottom)
        above = load(sight.depth, strip.top * width + x, width - x)
        below = load(sight.depth, strip.bottom * width + x, width - x)
        if not bits((upper > above) | (lower > below)):
            continue
        ray = rays_through(sight, x, floats(strip.top))
        at, depth = count * LANES, (1 / _RIPPLE) / maximum(upper, 1 / sight.distance)
        east = (sight.eye.x + water.drift) / _RIPPLE + FAR_FROM_ZERO
        store(own["u"], at, ints(multiply_add(ray.x, depth, east)))
        store(own["v"], at, ints(multiply_add(ray.z, depth, sight.eye.z / _RIPPLE + FAR_FROM_ZERO)))
        # A grazing pixel is far longer than it is wide. The level is that of its area.
        area = depth * depth * (sight.spread * sight.spread) * (depth * (_RIPPLE / 3 / height))
        store(own["level"], at, maximum(level_for(area), 0) >> 1)
        # The bed is infinitely deep where none was drawn.
        store(own["height"], at, ray.y / minimum(above, below) + height)
        own["blocks"][count] = x
        count += 1
    return count


@helper
def _glitter(water: Water, sun: Vector, mirrored: Vector, ripple: Lanes, color: Lanes) -> Lanes:
    x, y, z = mirrored.x - sun.x, (mirrored.y - sun.y) * 0.45, mirrored.z - sun.z
    closeness = 1.0 - (x * x + y * y + z * z) * (1 / _GLITTER_EDGE)
    if not bits(closeness > 0.0):
        return color
    closeness = clamp(closeness, 0.0, 1.0)
    sheen = closeness * closeness * closeness
    sparkle = clamp((sheen * 0.9 + ripple - 0.75) * 4.0, 0.0, closeness)
    light = gray(minimum(sheen * 0.55 + sparkle, 1.0))
    return mix_colors(color, water.glitter_color, light)


@helper
def _color(water: Water, sun: Vector, ray: Vector, bed: Lanes, ripple: Lanes) -> Lanes:
    """`ripple` is about -1 to 1, and tips the surface to or from the eye."""
    per_length = 1.0 / square_root(ray.x * ray.x + ray.y * ray.y + ray.z * ray.z)
    own = gather(water.colors, ints(clamp(ripple * 4.0 - bed * (DEPTHS / DEEPEST), 0, DEPTHS - 1)))
    rise = 0.0 - ray.y * per_length
    rise = clamp(rise + ripple * minimum(rise * 0.7 + 0.01, 0.13), 0.0, 0.999)
    sky = gather(water.sky, ints(rise * (SHADES / 2)) + SHADES // 2)
    grazing = (1.0 - rise) * (1.0 - rise)
    color = mix_colors(own, sky, gray(grazing * grazing * 0.8 + 0.12))  # after Fresnel
    return _glitter(water, sun, Vector(ray.x * per_length, rise, ray.z * per_length), ripple, color)


@helper
def shade_water(water: Water, ripples: ByteMipmaps, sight: Sight, strip: Strip) -> None:
    own, width, count = strip.scratch, sight.pixels.shape[1], _locate(water, sight, strip)
    for at in range(0, count * LANES, LANES):
        u, v, level = load(own["u"], at), load(own["v"], at), load(own["level"], at)
        store(own["grain"], at, sample(ripples, u, v, level))
    for n in range(count):
        ray = rays_through(sight, signed(own["blocks"][n]), floats(strip.top))
        ripple = floats(load(own["grain"], n * LANES) - 128) * (1 / 128)
        store(
            own["color"],
            n * LANES,
            _color(water, sight.sun, ray, load(own["height"], n * LANES), ripple),
        )
    for y in range(strip.top, strip.bottom + 1):
        for n in range(count):
            x = signed(own["blocks"][n])
            at, room = y * width + x, width - x
            sea, land = (
                sea_nearness(sight, x, y),
                load(sight.depth, at, room),
            )
            color = where(sea > land, load(own["color"], n * LANES), load(sight.pixels, at, room))
            store(sight.pixels, at, color, room)
            store(sight.depth, at, maximum(sea, land), room)
