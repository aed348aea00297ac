"""Soft particles: round billboards for clouds, smoke, fire and stars.

They are alpha-blended from back to front, after everything opaque. A particle fades where the depth
buffer is close behind it and as the camera nears it, so neither cuts it with a hard edge.
"""

import math
from typing import Annotated, NamedTuple

import numpy as np

from retro3d import limits
from retro3d.geometry.camera import Camera, focal_length
from retro3d.geometry.vector import Vector
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.kernels.binding import Unchecked
from retro3d.kernels.jit import helper, kernel, signed
from retro3d.kernels.records import Records, record_type
from retro3d.kernels.signatures import Array1D, Array2D, Array3D
from retro3d.kernels.simd import (
    LANES,
    Lanes,
    any_set,
    clamp,
    floats,
    ints,
    load,
    look_up,
    maximum,
    mix_colors,
    ramp,
    spread_byte,
    store,
)
from retro3d.kernels.stack import local_record
from retro3d.kernels.threads import parallel_for, parallel_job, unchecked

SPRITE_SIZE = 128
PARTICLE = np.dtype(
    [
        ("position", "f8", 3),
        ("radius", "f8"),
        ("opacity", "f8"),
        ("sprite", "i4"),  # an index into the atlas
        ("dark", "u4"),
        ("bright", "u4"),
    ],
    align=True,
)
#: A splat is a particle that has been projected onto the screen. `index` says which one.
_SPLAT = np.dtype([(name, "f8") for name in ("x", "y", "radius", "depth", "opacity", "index")])
_MIN_RADIUS = 0.75  # pixels; a smaller particle is drawn this large, and fainter
_MIN_OPACITY = 0.02
_ROW_SHARING_RADII = (10, 70, 140)  # pixels, from which two, three and four rows share a sample
_LAST_TEXEL = (SPRITE_SIZE - 1) << 16
_ROW = record_type(("texels", "u4", limits.FRAME_WIDTH + LANES))


class ParticleAtlas(NamedTuple):
    #: (sprites, size, size) of 0xAAWW: alpha, and a weight from a particle's `dark` to `bright`.
    texels: Array3D[np.uint32]
    #: (sprites, 2): where each sprite's visible rows start and end, from -1 at its top to 1.
    extents: Array2D[np.float64]


def particle_atlas(sheet: Array2D[np.uint32]) -> ParticleAtlas:
    """Make an atlas from an image of square sprites side by side."""
    if sheet.shape[0] != SPRITE_SIZE or sheet.shape[1] % SPRITE_SIZE or not sheet.size:
        raise ValueError(f"particle sprites are {SPRITE_SIZE} texels square")
    texels = np.array(
        np.hsplit(sheet & np.uint32(0xFFFF), sheet.shape[1] // SPRITE_SIZE), np.uint32
    )
    is_visible = texels.max(axis=2) > 255
    first, stop = is_visible.argmax(axis=1), SPRITE_SIZE - is_visible[:, ::-1].argmax(axis=1)
    return ParticleAtlas(texels, np.stack([first, stop], axis=1) / (SPRITE_SIZE / 2) - 1)


class Haze(NamedTuple):
    distance: float = math.inf  # particles fade out towards this distance
    period: float = 0.0  # if not 0, they repeat this far apart along x and z


class _Projection(NamedTuple):
    position: Vector
    right: Vector
    up: Vector
    forward: Vector
    focal_length: float
    pixel_aspect: float
    width: int
    height: int


class _Target(NamedTuple):
    pixels: Array2D[np.uint32]
    inv_depth: Array2D[np.float32]
    atlas: ParticleAtlas
    pixel_aspect: float
    cosine: float  # these undo the camera's roll, so that sprites stay upright in the world
    sine: float


def draw_particles(
    frame: Framebuffer,
    camera: Camera,
    atlas: ParticleAtlas,
    particles: Records,
    haze: Haze = Haze(),  # noqa: B008
) -> float:
    """Draw PARTICLE records. Return how far inside one the camera is, from 0 to 1 at its center."""
    if particles.dtype != PARTICLE or not particles.flags.c_contiguous:
        raise TypeError("particles must be a contiguous array of PARTICLE")
    right, up, forward = camera.orientation.right, camera.orientation.up, camera.orientation.forward
    screen = focal_length(camera, frame.width), frame.pixel_aspect, frame.width, frame.height
    projection = _Projection(camera.position, right, up, forward, *screen)
    splats = np.empty(len(particles), _SPLAT)
    count, area, immersion = _project.call(particles, projection, haze, splats)
    if count:
        order = splats["depth"][:count].argsort(kind="stable")
        roll = math.atan2(-right.y, up.y)
        cosine, sine = math.cos(roll), math.sin(roll)
        target = _Target(frame.pixels, frame.depth, atlas, frame.pixel_aspect, cosine, sine)
        cost = area / 1000
        parallel_for(_draw_rows, frame.height, cost, target, particles, splats, order, finely=True)
    return immersion


@helper
def _wrapped(offset: float, period: float) -> float:
    """Return the offset of the nearest repeat."""
    return offset - period * np.floor(offset * (1 / period) + 0.5) if period else offset


@helper
def _dot(axis: Vector, x: float, y: float, z: float) -> float:
    return axis.x * x + axis.y * y + axis.z * z


@Unchecked
@kernel
def _project(
    particles: Annotated[Records, PARTICLE],
    view: _Projection,
    haze: Haze,
    splats: Annotated[Records, _SPLAT],
) -> tuple[int, float, float]:
    """Write the visible splats. Return their count, their rough area and the camera's immersion."""
    count, area, immersion = 0, 0.0, 0.0
    for n in range(len(particles)):
        position, size = particles[n]["position"], particles[n]["radius"]
        x = _wrapped(position[0] - view.position.x, haze.period)
        y = position[1] - view.position.y
        z = _wrapped(position[2] - view.position.z, haze.period)
        # Cull by distance and depth. Each test is negated, so that NaN is culled too.
        squared = x * x + y * y + z * z
        if not (squared < haze.distance * haze.distance and size > 0):
            continue
        if squared < size * size:
            immersion = max(immersion, 1 - math.sqrt(squared) / size)
        depth = _dot(view.forward, x, y, z)
        if not depth > 0.3 * size:
            continue
        # Project to pixels from the screen's center, and cull against its edges.
        scale = view.focal_length / depth
        radius = max(size * scale, _MIN_RADIUS)
        dx = _dot(view.right, x, y, z) * scale
        dy = -_dot(view.up, x, y, z) * scale * view.pixel_aspect
        max_dy = view.height / 2 + radius * view.pixel_aspect
        if not (abs(dx) < view.width / 2 + radius and abs(dy) < max_dy):
            continue
        # Fade a particle that was enlarged, one that is near the camera, and one that is far off.
        opacity = particles[n]["opacity"] * (size * scale / radius) ** 2
        opacity *= min(depth / size - 0.3, 1.0) * (1 - squared / (haze.distance * haze.distance))
        if opacity > _MIN_OPACITY:
            splat = splats[count]
            splat["x"], splat["y"] = view.width / 2 + dx, view.height / 2 + dy
            splat["radius"], splat["depth"], splat["opacity"] = radius, depth, min(opacity, 1.0)
            splat["index"] = n
            count += 1
            area = area + 40 + min(3 * radius * radius, view.width * view.height)
    return count, area, immersion


@unchecked
@parallel_job
def _draw_rows(
    target: _Target,
    particles: Annotated[Records, PARTICLE],
    splats: Annotated[Records, _SPLAT],
    order: Array1D[np.int64],
    first_row: int,
    stop_row: int,
) -> None:
    """Blend every splat into a range of rows, the farthest first."""
    for n in range(len(order) - 1, -1, -1):
        splat = splats[order[n]]
        half_height = splat["radius"] * target.pixel_aspect
        top = max(splat["y"] - half_height, first_row)
        bottom = min(splat["y"] + half_height + 1, stop_row)
        if top < bottom:
            _draw_splat(target, particles[int(splat["index"])], splat, range(int(top), int(bottom)))


@helper
def _draw_splat(target: _Target, particle: np.void, splat: np.void, rows: range) -> None:
    width = target.pixels.shape[1]
    radius = splat["radius"]
    sprite = min(max(signed(particle["sprite"]), 0), len(target.atlas.extents) - 1)
    texels, extent = target.atlas.texels[sprite], target.atlas.extents[sprite]
    texels_per_pixel = SPRITE_SIZE / 2 / radius
    cosine, sine = target.cosine * texels_per_pixel, target.sine * texels_per_pixel
    du, dv, opacity = int(cosine * 65536), int(sine * 65536), int(splat["opacity"] * 256)
    sampled = local_record(_ROW).texels
    # A large particle's texels are several rows tall, so those rows share one sample.
    step = 1
    for min_radius in _ROW_SHARING_RADII:
        step += radius >= min_radius
    # The fade runs from a radius behind the center to half a radius in front, in inverse depth.
    back = 1 / (splat["depth"] + particle["radius"])
    front = 1 / max(splat["depth"] - particle["radius"] / 2, 1e-3)
    for top in range(rows.start - rows.start % step, rows.stop, step):
        dy = (top + step / 2 - splat["y"]) / target.pixel_aspect
        start, end = _span(target, extent, radius, dy)
        left, right = int(max(splat["x"] + start, 0.0)), int(min(splat["x"] + end + 1, width))
        shared_rows = range(max(top, rows.start), min(top + step, rows.stop))
        # Rotate the offsets from the center into the sprite, in 16.16 fixed point, and sample it.
        dx = left + 0.5 - splat["x"]
        u = ramp() * du + int((dx * cosine - dy * sine + SPRITE_SIZE / 2) * 65536)
        v = ramp() * dv + int((dx * sine + dy * cosine + SPRITE_SIZE / 2) * 65536)
        for x in range(left, right, LANES):
            column, row = clamp(u, 0, _LAST_TEXEL) >> 16, clamp(v, 0, _LAST_TEXEL) >> 16
            store(sampled, x, row * SPRITE_SIZE + column)
            u, v = u + du * LANES, v + dv * LANES
        for x in range(left, right, LANES):
            look_up(sampled, x, texels, sampled)
        for x in range(left, right, LANES):
            texel = load(sampled, x)
            color = mix_colors(particle["dark"], particle["bright"], spread_byte(texel))
            _blend(target, x, shared_rows, color, ((texel >> 8) * opacity) >> 8, back, front)


@helper
def _blend(
    target: _Target, x: int, rows: range, color: Lanes, alpha: Lanes, back: float, front: float
) -> None:
    """Blend eight columns into some rows. They fade as the depth there goes from back to front."""
    width = target.pixels.shape[1]
    nearest = floats(0)
    for y in rows:
        nearest = maximum(nearest, load(target.inv_depth, y * width + x, width - x))
    is_faded, weights = any_set(nearest > back), spread_byte(alpha)
    for y in rows:
        at = y * width + x
        if is_faded:
            fade = (front - load(target.inv_depth, at, width - x)) * (1 / (front - back))
            weights = spread_byte(ints(clamp(fade, 0.0, 1.0) * alpha))
        behind = load(target.pixels, at, width - x)
        store(target.pixels, at, mix_colors(behind, color, weights), width - x)


@helper
def _span(
    target: _Target, extent: Array1D[np.float64], radius: float, dy: float
) -> tuple[float, float]:
    """Return the part of a row that is inside both the circle and the sprite's visible rows."""
    half_chord = math.sqrt(max(radius * radius - dy * dy, 0.0))
    inv_sine = 1 / math.copysign(max(abs(target.sine), 1e-4), target.sine)
    a = (extent[0] * radius - dy * target.cosine) * inv_sine
    b = (extent[1] * radius - dy * target.cosine) * inv_sine
    return max(min(a, b), -half_chord), min(max(a, b), half_chord)
