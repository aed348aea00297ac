"""The ground shader, which colors land and props from their G-buffer words and their positions."""

from typing import NamedTuple

import numpy as np

from retro3d.gfx.sky import block_rays
from retro3d.gfx.terrain.closeup import refine_ground
from retro3d.gfx.terrain.cover import (
    DETAIL_BITS,
    UV_BIAS,
    ZONES,
    Cover,
    Mipmaps,
    mip_level,
    sample,
    texel_indices,
    zone_of,
)
from retro3d.gfx.terrain.gbuffer import (
    GROUND,
    LIGHT_LEVELS,
    WATER,
    is_by_sea,
    material_of,
    steepness_in,
)
from retro3d.gfx.terrain.strips import GBuffer, Strip, fetch, sample_detail
from retro3d.kernels.jit import helper, signed
from retro3d.kernels.records import Record
from retro3d.kernels.signatures import Array1D, Array2D
from retro3d.kernels.simd import (
    LANES,
    Lanes,
    absolute,
    add_colors,
    any_set,
    clamp,
    floats,
    gather,
    ints,
    load,
    maximum,
    minimum,
    mix_colors,
    multiply_add,
    multiply_colors,
    round_down,
    split_channels,
    spread_byte,
    store,
    where,
)

MATERIALS, FIRST_EMISSIVE = 256, 240  # materials from FIRST_EMISSIVE on glow with the lamp color
_MAX_BEACH_HEIGHT = 5.0  # meters
_GAIN_BITS = 9  # a gain scales the light, in fixed point with this many bits of fraction
_FULL_CONTRAST = 330  # out of 256, for ground with no blue in it


class ZoneColors(NamedTuple):
    #: (ZONES + MATERIALS, 2). The first color is open ground, and its top byte says how much of it
    #: has fields or dunes. The second is woods, and its top byte is their WOODS threshold.
    colors: Array2D[np.uint32]
    crop: int
    sand: int


class Drape(NamedTuple):
    """A Drape is a texture laid over the land in place of the zones' colors. uv runs 0 to 1."""

    texture: Mipmaps  # a single texel means that there is no drape
    camera_u: float
    camera_v: float
    u_per_meter: float
    v_per_meter: float
    is_mirrored: bool  # whether it is mirrored past its edges, or repeats


class GroundShader(NamedTuple):
    cover: Cover
    palette: ZoneColors
    drape: Drape
    light_colors: Array1D[np.uint32]  # one for each of the LIGHT_LEVELS
    lamp_color: int  # black by day


@helper
def shade_ground(shader: GroundShader, gbuffer: GBuffer, strip: Strip) -> None:
    """Give lit colors to a strip's land."""
    scratch = strip.scratch
    block_count = _unproject(shader.cover, gbuffer, strip)
    _sample_cover(shader.cover, scratch, block_count)
    for block in range(block_count if gbuffer.closeup.radius else 0):
        refine_ground(shader.cover, gbuffer, strip, block)
    if shader.drape.texture.bits:
        for at in range(0, block_count * LANES, LANES):
            _color_from_drape(shader, gbuffer, scratch, at)
    else:
        _look_up_zones(shader, scratch, block_count)
        for at in range(0, block_count * LANES, LANES):
            _color_from_zones(shader, gbuffer.sea_level, scratch, at)
    _apply_light(shader, strip, block_count)


@helper
def _unproject(cover: Cover, gbuffer: GBuffer, strip: Strip) -> int:
    """List the blocks that show land, with each pixel's uv, height and mip level. Count them."""
    scratch, samples, camera = strip.scratch, strip.samples, gbuffer.camera
    uv_per_meter = (1 << DETAIL_BITS) / cover.meters_per_texel  # uv counts detail texels
    camera_u, camera_v = camera.x * uv_per_meter + UV_BIAS, camera.z * uv_per_meter + UV_BIAS
    min_inv_depth = 1 / gbuffer.max_depth
    count = 0
    for x in range(strip.left, strip.right, LANES):
        # Skip a block if the water or the fog hides all of its land.
        words, inv_depth = load(samples.words, x), load(samples.inv_depth, x)
        if not any_set((words < WATER) & (inv_depth > min_inv_depth)):
            continue
        # Its position is camera + ray * depth.
        ray, depth = block_rays(strip.rays, x, strip.y), 1.0 / maximum(inv_depth, min_inv_depth)
        at = count * LANES
        store(scratch.u, at, ints(multiply_add(ray.x, depth * uv_per_meter, camera_u)))
        store(scratch.v, at, ints(multiply_add(ray.z, depth * uv_per_meter, camera_v)))
        store(scratch.height, at, multiply_add(ray.y, depth, camera.y))
        store(scratch.level, at, mip_level(depth * (gbuffer.pixel_width * uv_per_meter)))
        store(scratch.word, at, words)
        if gbuffer.closeup.radius:
            store(scratch.x, at, ray.x * depth)
            store(scratch.z, at, ray.z * depth)
        scratch.block_x[count] = x
        count += 1
    return count


@helper
def _sample_cover(cover: Cover, scratch: Record, block_count: int) -> None:
    """Sample the detail texture, and then the cover."""
    sample_detail(cover.detail, scratch, block_count)
    for at in range(0, block_count * LANES, LANES):
        # Jitter uv by the detail, so that the cover's large texels don't show as squares.
        jitter = (load(scratch.detail, at) >> 1) - 64
        u = (load(scratch.u, at) + jitter) >> DETAIL_BITS
        v = (load(scratch.v, at) - jitter) >> DETAIL_BITS
        level = load(scratch.level, at) - DETAIL_BITS
        store(scratch.index, at, texel_indices(cover.texture, u, v, level))
    fetch(scratch.cover, cover.texture.texels, scratch, block_count)


@helper
def _look_up_zones(shader: GroundShader, scratch: Record, block_count: int) -> None:
    """Look up two colors: by zone for the ground, and by material for a prop."""
    for at in range(0, block_count * LANES, LANES):
        words, texels = load(scratch.word, at), load(scratch.cover, at)
        material = material_of(words)
        zone = zone_of(shader.cover, load(scratch.height, at), steepness_in(words), texels)
        entry = where(material == GROUND, zone, material + ZONES)
        store(scratch.index, at, entry + entry)
    colors = shader.palette.colors.reshape(-1)
    fetch(scratch.color, colors, scratch, block_count)
    fetch(scratch.woods, colors[1:], scratch, block_count)


@helper
def _color_from_zones(shader: GroundShader, sea_level: float, scratch: Record, at: int) -> None:
    """Work out a block's unlit color, gain and emission from the cover and its zones' colors."""
    words, open_ground, woods = (
        load(scratch.word, at),
        load(scratch.color, at),
        load(scratch.woods, at),
    )
    town, crops, trees, relief = split_channels(load(scratch.cover, at))
    # Blend in crops as far as the zone is farmed, and woods where the cover passes their threshold.
    farmed = open_ground >> 24
    crop_weight = (crops * farmed) >> 8
    woods_weight = clamp((trees - (woods >> 24)) << 4, 0, 255)
    color = mix_colors(open_ground, shader.palette.crop, spread_byte(crop_weight))
    color = mix_colors(color, woods, spread_byte(woods_weight))
    # Noise, with a mean of 256, varies both the height of the beach and the brightness.
    noise = relief + load(scratch.detail, at)
    is_beach = multiply_add(noise, _MAX_BEACH_HEIGHT / 400, sea_level) > load(scratch.height, at)
    store(scratch.color, at, where(is_beach & is_by_sea(words), shader.palette.sand, color))
    # Pale ground, such as snow, scatters light into its own hollows, so it shows less of the noise.
    contrast = _FULL_CONTRAST - (open_ground & 255)
    store(scratch.gain, at, ((noise * contrast) >> 8) - contrast + (1 << _GAIN_BITS))
    if shader.lamp_color:  # at night, windows and towns glow
        glow = where(material_of(words) >= FIRST_EMISSIVE, 255, (town * farmed) >> 8)
        store(scratch.emission, at, multiply_colors(shader.lamp_color, spread_byte(glow)))


@helper
def _color_from_drape(shader: GroundShader, gbuffer: GBuffer, scratch: Record, at: int) -> None:
    """Work out a block's unlit color, gain and emission from the draped texture."""
    drape = shader.drape
    side = 1 << drape.texture.bits
    # Convert the detail texture's uv to meters from the camera, and those to the drape's uv.
    meters_per_uv = shader.cover.meters_per_texel / (1 << DETAIL_BITS)
    x = floats(load(scratch.u, at) - UV_BIAS) * meters_per_uv - gbuffer.camera.x
    z = floats(load(scratch.v, at) - UV_BIAS) * meters_per_uv - gbuffer.camera.z
    detail = load(scratch.detail, at)
    jitter = floats(detail - 128) * (1 / 128 / side)  # up to one texel
    column = _drape_texel(drape, x * drape.u_per_meter + drape.camera_u + jitter)
    row = _drape_texel(drape, z * drape.v_per_meter + drape.camera_v - jitter)
    level = load(scratch.level, at) + mip_level(floats(meters_per_uv * drape.u_per_meter * side))
    store(scratch.color, at, sample(drape.texture, column, row, level))
    store(scratch.gain, at, detail + (1 << _GAIN_BITS) - 128)
    store(scratch.emission, at, ints(0))


@helper
def _drape_texel(drape: Drape, u: Lanes) -> Lanes:
    """Convert a u or v to a column or row of the drape."""
    u = u - round_down(u * 0.5) * 2.0  # modulo 2, which is the period of a mirrored texture
    if drape.is_mirrored:
        u = 0.99999 - absolute(u - 1.0) * 0.99998
    return ints(u * float(1 << drape.texture.bits))


@helper
def _apply_light(shader: GroundShader, strip: Strip, block_count: int) -> None:
    """Scale each pixel's light level by its gain, and tint its color with that light."""
    scratch = strip.scratch
    for block in range(block_count):
        at = block * LANES
        light = load(scratch.word, at) & (LIGHT_LEVELS - 1)
        light = minimum((light * load(scratch.gain, at)) >> _GAIN_BITS, LIGHT_LEVELS - 1)
        color = multiply_colors(load(scratch.color, at), gather(shader.light_colors, light))
        if shader.lamp_color:
            color = add_colors(color, load(scratch.emission, at))
        store(strip.samples.colors, signed(scratch.block_x[block]), color)
