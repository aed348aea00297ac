"""The color of the land at each pixel, from its facet and its place in the world."""

from typing import NamedTuple

import numpy as np

from retro3d.gfx.terrain.cover import (
    CROPS,
    FAR_FROM_ZERO,
    GRAIN_BITS,
    RELIEF,
    TOWN,
    WOODS,
    ZONES,
    Cover,
    Mipmaps,
    byte_of,
    level_for,
    sample,
    zone_of,
)
from retro3d.gfx.terrain.facets import (
    GROUND,
    LIGHT_LEVELS,
    MATERIAL_SHIFT,
    STEEPNESS_SHIFT,
    STEEPNESSES,
)
from retro3d.gfx.terrain.grid import magnitude
from retro3d.gfx.terrain.strips import Sight, Strip, rays_through, sea_nearness
from retro3d.kernels.jit import helper, signed
from retro3d.kernels.signatures import Array1D, Array2D
from retro3d.kernels.simd import (
    LANES,
    Lanes,
    add_colors,
    bits,
    clamp,
    floats,
    gather,
    gather_pairs,
    ints,
    load,
    maximum,
    minimum,
    mix_colors,
    multiply_add,
    multiply_colors,
    round_down,
    store,
    where,
)

MATERIALS, FIRST_LAMP = 256, 240  # materials from FIRST_LAMP on shine with the lamps' color
_BEACH = 5.0  # meters above the water, at its highest
_GAIN_BITS = 9
_GRAY = 0x010101


class ZoneColors(NamedTuple):
    #: (ZONES + MATERIALS, 2). The first color is open ground, and its top byte how much of that is
    #: farmed and built on. The second is woods, and its top byte the least WOODS that makes them.
    colors: Array2D[np.uint32]
    crop: int
    sand: int


class Drape(NamedTuple):
    """A picture that takes the palette's place. Across it u and v run from 0 to 1."""

    picture: Mipmaps  # of one texel, if there is none
    eye_u: float
    eye_v: float
    u_per_meter: float
    v_per_meter: float
    is_mirrored: bool


class GroundLook(NamedTuple):
    cover: Cover
    palette: ZoneColors
    drape: Drape
    tints: Array1D[np.uint32]  # for each of the LIGHT_LEVELS
    lamp_color: int  # black by day


@helper
def _locate(cover: Cover, sight: Sight, strip: Strip) -> int:
    """List the blocks with land, and where the nearer pixel of each column is. Returns how many."""
    own, width, count = strip.scratch, sight.pixels.shape[1], 0
    grains = (1 << GRAIN_BITS) / cover.texel  # in a meter
    east, south = sight.eye.x * grains + FAR_FROM_ZERO, sight.eye.z * grains + FAR_FROM_ZERO
    higher = strip.top if sight.rays.down.y < 0 else strip.bottom  # where the sea is farther
    for x in range(strip.left, strip.right, LANES):
        upper, lower, room = strip.top * width + x, strip.bottom * width + x, width - x
        above, below = load(sight.depth, upper, room), load(sight.depth, lower, room)
        nearness, is_lower = maximum(above, below), below > above
        if not bits(nearness > maximum(sea_nearness(sight, x, higher), 1 / sight.distance)):
            continue
        ray = rays_through(sight, x, where(is_lower, float(strip.bottom), float(strip.top)))
        at, depth = count * LANES, 1.0 / maximum(nearness, 1 / sight.distance)
        facets = where(is_lower, load(sight.pixels, lower, room), load(sight.pixels, upper, room))
        store(own["u"], at, ints(multiply_add(ray.x, depth * grains, east)))
        store(own["v"], at, ints(multiply_add(ray.z, depth * grains, south)))
        store(own["height"], at, multiply_add(ray.y, depth, sight.eye.y))
        store(own["level"], at, level_for(depth * (sight.spread * grains)))
        store(own["facet"], at, facets)
        own["blocks"][count] = x
        count += 1
    return count


@helper
def _read_cover(cover: Cover, own: np.void, count: int) -> None:
    """The grain shows close up, and also frays the edges of the cover's far larger texels."""
    for at in range(0, count * LANES, LANES):
        u, v, level = load(own["u"], at), load(own["v"], at), load(own["level"], at)
        store(own["grain"], at, sample(cover.grain, u, v, level))
    for at in range(0, count * LANES, LANES):
        fray = load(own["grain"], at) >> 3
        u, v = load(own["u"], at) + fray - 16, load(own["v"], at) - fray + 16
        level = load(own["level"], at) - GRAIN_BITS
        store(own["texel"], at, sample(cover.texture, u >> GRAIN_BITS, v >> GRAIN_BITS, level))


@helper
def _color_by_zone(ground: GroundLook, sea_level: float, own: np.void, at: int) -> None:
    facets, texels, height = load(own["facet"], at), load(own["texel"], at), load(own["height"], at)
    material, palette = byte_of(facets, MATERIAL_SHIFT), ground.palette
    zone = zone_of(ground.cover, height, facets >> STEEPNESS_SHIFT & STEEPNESSES - 1, texels)
    open_ground, woods = gather_pairs(
        palette.colors, where(material == GROUND, zone, material + ZONES) << 1
    )
    crops = byte_of(texels, CROPS) * (open_ground >> 24) >> 8
    color = mix_colors(open_ground, palette.crop, crops * _GRAY)
    color = mix_colors(
        color, woods, clamp(byte_of(texels, WOODS) - (woods >> 24) << 4, 0, 255) * _GRAY
    )
    roughness = byte_of(texels, RELIEF) + load(own["grain"], at)
    is_beach = multiply_add(roughness, _BEACH / 400, sea_level) > height
    store(own["color"], at, where(is_beach & (material == GROUND), palette.sand, color))
    store(own["gain"], at, roughness + (1 << _GAIN_BITS) - 256)
    if ground.lamp_color:
        town = (texels >> TOWN) * (open_ground >> 24) >> 8
        lamps = where(material >= FIRST_LAMP, 255, town)
        store(own["lamp"], at, multiply_colors(ground.lamp_color, lamps * _GRAY))


@helper
def _texel_in(drape: Drape, place: Lanes) -> Lanes:
    place = place - round_down(place * 0.5) * 2.0
    if drape.is_mirrored:
        place = 0.99999 - magnitude(place - 1.0) * 0.99998
    return ints(place * float(1 << drape.picture.bits))


@helper
def _color_by_picture(ground: GroundLook, sight: Sight, own: np.void, at: int) -> None:
    drape, grain, meters = (
        ground.drape,
        load(own["grain"], at),
        ground.cover.texel / (1 << GRAIN_BITS),
    )
    side = 1 << drape.picture.bits
    fray = floats(grain - 128) * (1 / 128 / side)
    x = floats(load(own["u"], at) - FAR_FROM_ZERO) * meters - sight.eye.x
    z = floats(load(own["v"], at) - FAR_FROM_ZERO) * meters - sight.eye.z
    column = _texel_in(drape, x * drape.u_per_meter + drape.eye_u + fray)
    row = _texel_in(drape, z * drape.v_per_meter + drape.eye_v - fray)
    level = load(own["level"], at) + level_for(floats(meters * drape.u_per_meter * side))
    store(own["color"], at, sample(drape.picture, column, row, level))
    store(own["gain"], at, grain + (1 << _GAIN_BITS) - 128)
    store(own["lamp"], at, ints(0))


@helper
def _light(ground: GroundLook, sight: Sight, strip: Strip, count: int) -> None:
    own, width = strip.scratch, sight.pixels.shape[1]
    for y in range(strip.top, strip.bottom + 1):
        for n in range(count):
            x = signed(own["blocks"][n])
            light = load(sight.pixels, y * width + x, width - x) & LIGHT_LEVELS - 1
            light = minimum(light * load(own["gain"], n * LANES) >> _GAIN_BITS, LIGHT_LEVELS - 1)
            color = multiply_colors(load(own["color"], n * LANES), gather(ground.tints, light))
            if ground.lamp_color:
                color = add_colors(color, load(own["lamp"], n * LANES))
            store(sight.pixels, y * width + x, color, width - x)


@helper
def shade_ground(ground: GroundLook, sight: Sight, strip: Strip) -> None:
    count = _locate(ground.cover, sight, strip)
    _read_cover(ground.cover, strip.scratch, count)
    for at in range(0, count * LANES, LANES):
        if ground.drape.picture.bits:
            _color_by_picture(ground, sight, strip.scratch, at)
        else:
            _color_by_zone(ground, sight.sea_level, strip.scratch, at)
    _light(ground, sight, strip, count)
