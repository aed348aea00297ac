"""Extra shading for a camera near the ground, where a texel or a triangle would fill the view.

These passes filter the detail texture, add finer octaves to it, and smooth the triangles' light.
They rewrite the shaders' inputs, and fade out with distance. A high camera skips them.
"""

from retro3d.geometry.vector import Vector
from retro3d.gfx.sky import block_rays
from retro3d.gfx.terrain.cover import DETAIL_BITS, ByteMipmaps, Cover, coarse, mip_level, sample
from retro3d.gfx.terrain.gbuffer import (
    LIGHT_LEVELS,
    STEEPNESS_SHIFT,
    STEEPNESSES,
    is_plain_ground,
    light_level,
    steepness_in,
    steepness_of,
)
from retro3d.gfx.terrain.grid import HEIGHT
from retro3d.gfx.terrain.strips import GBuffer, Strip
from retro3d.kernels.jit import helper, signed
from retro3d.kernels.simd import (
    LANES,
    Lanes,
    any_set,
    clamp,
    floats,
    gather_pairs,
    ints,
    load,
    maximum,
    minimum,
    round_down,
    square_root,
    store,
    where,
)

_GROUND_FREQUENCY, _PROP_FREQUENCY = 12.0, 5.0  # texels of an octave, for each of the detail
_CLIFF_NORMAL_Y = 0.75
_CLIFF_SQUASH = 2.5  # This flattens a cliff's noise into beds of rock.
_MURKINESS = 3.0  # water looks this many times deeper close up, which keeps the foam narrow
_MAX_LIGHT = 220  # this leaves room for the noise to brighten sunlit ground


@helper
def refine_ground(cover: Cover, gbuffer: GBuffer, strip: Strip, block: int) -> None:
    """Refine a block's detail, cover, steepness and light."""
    scratch, camera = strip.scratch, gbuffer.camera
    at = block * LANES
    x, z = load(scratch.x, at), load(scratch.z, at)
    weight, distance = _fade(gbuffer, x, load(scratch.height, at) - camera.y, z)
    if not any_set(weight > 0.0):
        return

    # Blend the flat triangles' steepness and light towards those of a smooth surface.
    normal, sunlight = _smooth_surface(gbuffer, x, z)
    words = load(scratch.word, at)
    is_ground = is_plain_ground(words)
    steepness = _blend(steepness_in(words), steepness_of(normal.y), weight)
    smooth_light = minimum(light_level(normal, gbuffer.sun, sunlight), _MAX_LIGHT)
    light = _blend(words & (LIGHT_LEVELS - 1), smooth_light, weight)
    smoothed = (words & (-STEEPNESSES << STEEPNESS_SHIFT)) | (steepness << STEEPNESS_SHIFT) | light
    store(scratch.word, at, where(is_ground, smoothed, words))

    # Filter the detail, and add two finer octaves. Props get larger ones, which look like leaves.
    uv_per_meter = (1 << DETAIL_BITS) / cover.meters_per_texel
    u, v = (x + camera.x) * uv_per_meter, (z + camera.z) * uv_per_meter
    w = load(scratch.height, at) * uv_per_meter
    # Noise that is projected from above would streak down a cliff, so a cliff's is from the side.
    is_cliff = is_ground & (normal.y < _CLIFF_NORMAL_Y)
    s = where(is_cliff & (normal.x * normal.x > normal.z * normal.z), v, u)
    t = where(is_cliff, w * _CLIFF_SQUASH, v)
    # A prop has faces of every slant, so its octaves are projected along two different diagonals.
    w = where(is_ground, 0.0, w)
    footprint = distance * (gbuffer.pixel_width * uv_per_meter)
    frequency = where(is_ground, _GROUND_FREQUENCY, _PROP_FREQUENCY)
    fine = where(is_ground, _bilinear(coarse(cover.detail), s * 0.25, t * 0.25), 128.0)
    fine = fine + _octave(cover.detail, s + w * 0.5, t + w, frequency, footprint)
    # The second is turned by 45 degrees, which breaks up the squares of the first.
    fine = fine + _octave(
        cover.detail, s + t - w * 0.5, s - t - w * 1.5, frequency * 2.0, footprint
    )
    detail = load(scratch.detail, at)
    detail = _blend(
        detail, ints(clamp(fine, 0.0, 255.0)), _magnified(load(scratch.level, at) - 2, weight)
    )
    store(scratch.detail, at, detail)

    # Jitter the cover's uv as the plain shader does, but by less than whole detail texels.
    jitter = floats(detail - 128) * (1 / 2)
    column = ints(round_down(u + jitter)) >> DETAIL_BITS
    row = ints(round_down(v - jitter)) >> DETAIL_BITS
    texels = sample(cover.texture, column, row, load(scratch.level, at) - DETAIL_BITS)
    store(scratch.cover, at, texels)


@helper
def refine_water(
    ripples: ByteMipmaps, gbuffer: GBuffer, strip: Strip, block: int, u: float, scale: float
) -> None:
    """Refine a block's water. `u` is the camera's, and `scale` is in texels per meter."""
    scratch = strip.scratch
    at = block * LANES
    column = signed(scratch.block_x[block])
    ray = block_rays(strip.rays, column, strip.y)
    depth = 1.0 / maximum(load(strip.samples.inv_depth, column), 1 / gbuffer.max_depth)
    x, drop, z = ray.x * depth, ray.y * depth, ray.z * depth
    weight, distance = _fade(gbuffer, x, drop, z)
    if not any_set(weight > 0.0):
        return
    # A grazing ray finds a bed that is far off, and jumps at each ridge. Refraction bends a real
    # one downwards, so take the bed that is right below.
    below = (drop + gbuffer.camera.y - _height_at(gbuffer, x, z)) * _MURKINESS
    bed = load(scratch.bed, at)
    store(scratch.bed, at, bed + (below - bed) * weight)
    us, vs = x * scale + u, (z + gbuffer.camera.z) * scale
    # Two filtered octaves make swell and wavelets. The wavelets fade before they would alias.
    wavelets = (_bilinear(ripples, us * 9.0, vs * 14.0) - 128.0) / (0.7 + distance * (1 / 30))
    fine = clamp((_bilinear(ripples, us, vs) - 128.0) * 0.6 + wavelets + 128.0, 0.0, 255.0)
    weight = _magnified(load(scratch.level, at), weight)
    store(scratch.detail, at, _blend(load(scratch.detail, at), ints(fine), weight))


@helper
def _fade(gbuffer: GBuffer, x: Lanes, y: Lanes, z: Lanes) -> tuple[Lanes, Lanes]:
    """Return how much to refine at offsets from the camera, from 0 to 1, and their distances."""
    distance = square_root(x * x + y * y + z * z)
    return clamp(2.0 - distance * (2 / gbuffer.closeup.radius), 0.0, 1.0), distance


@helper
def _magnified(level: Lanes, weight: Lanes) -> Lanes:
    """Zero the weights where texels are smaller than pixels, since mipmaps do better there."""
    return where(level > 0, 0.0, weight)


@helper
def _blend(first: Lanes, second: Lanes, weight: Lanes) -> Lanes:
    return ints(floats(first) + floats(second - first) * weight + 0.5)


@helper
def _bilinear(texture: ByteMipmaps, u: Lanes, v: Lanes) -> Lanes:
    left, top = round_down(u - 0.5), round_down(v - 0.5)
    across, down = u - 0.5 - left, v - 0.5 - top
    total = floats(0.0)
    for corner in range(4):
        right, below = corner & 1, corner >> 1
        texel = sample(texture, ints(left) + right, ints(top) + below, ints(0))
        weight = (across if right else 1.0 - across) * (down if below else 1.0 - down)
        total = total + floats(texel) * weight
    return total


@helper
def _octave(texture: ByteMipmaps, u: Lanes, v: Lanes, frequency: Lanes, footprint: Lanes) -> Lanes:
    """Return noise around 0. `footprint` is a pixel's width, in the units of u and v."""
    column, row = ints(round_down(u * frequency)), ints(round_down(v * frequency))
    return floats(sample(texture, column, row, mip_level(footprint * frequency)) - 128) * 0.8


@helper
def _grid_position(gbuffer: GBuffer, x: Lanes, z: Lanes) -> tuple[Lanes, Lanes]:
    """Convert offsets from the camera to columns and rows, which stay clear of the grid's edge."""
    closeup = gbuffer.closeup
    last = closeup.points.shape[1] - 2.0
    u = clamp(x * (1 / closeup.cell) + closeup.column, 1.0, last)
    return u, clamp(z * (1 / closeup.cell) + closeup.row, 1.0, last)


@helper
def _height_at(gbuffer: GBuffer, x: Lanes, z: Lanes) -> Lanes:
    """Interpolate heights on the triangles. Corner b is beside the diagonal from a to c."""
    points = gbuffer.closeup.points
    stride = points.shape[1]
    u, v = _grid_position(gbuffer, x, z)
    first = ints(v) * stride + ints(u)
    u, v = u - round_down(u), v - round_down(v)
    a = gather_pairs(points, first << 1)[HEIGHT]
    b = gather_pairs(points, (first + where(u > v, 1, stride)) << 1)[HEIGHT]
    c = gather_pairs(points, (first + stride + 1) << 1)[HEIGHT]
    return a + (b - a) * maximum(u, v) + (c - b) * minimum(u, v)


@helper
def _smooth_surface(gbuffer: GBuffer, x: Lanes, z: Lanes) -> tuple[Vector, Lanes]:
    """Return the normal and sunlight of a quadratic B-spline through the nearest 3 by 3 points."""
    closeup = gbuffer.closeup
    stride = closeup.points.shape[1]
    u, v = _grid_position(gbuffer, x, z)
    column, row = ints(u + 0.5), ints(v + 0.5)
    fall_x = fall_z = sunlight = floats(0.0)
    for down in range(-1, 2):
        weight_z, slope_z = _spline_weight(v - floats(row), down)
        for across in range(-1, 2):
            weight_x, slope_x = _spline_weight(u - floats(column), across)
            index = (row + down) * stride + column + across
            height, light = gather_pairs(closeup.points, index << 1)
            fall_x = fall_x - height * slope_x * weight_z
            fall_z = fall_z - height * weight_x * slope_z
            sunlight = sunlight + light * weight_x * weight_z
    inv_length = 1.0 / square_root(fall_x * fall_x + fall_z * fall_z + closeup.cell**2)
    return Vector(fall_x * inv_length, inv_length * closeup.cell, fall_z * inv_length), sunlight


@helper
def _spline_weight(t: Lanes, point: int) -> tuple[Lanes, Lanes]:
    """Return the weight of point -1, 0 or 1 at t cells from point 0, and its derivative."""
    if point == 0:
        return 0.75 - t * t, t * -2.0
    overlap = t * float(point) + 0.5
    return overlap * overlap * 0.5, overlap * float(point)
