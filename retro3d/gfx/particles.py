"""Soft particles: round pictures that face the camera, for clouds, smoke, fire and stars.

They are drawn last, from far to near. Each thins out where the land is close behind it, and as the
eye comes up to it, so neither cuts it with a hard edge.
"""

import math
from typing import Annotated, NamedTuple

import numpy as np
from numpy.typing import NDArray

from retro3d.geometry.camera import Camera
from retro3d.geometry.vector import Vector
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.kernels.jit import helper, kernel, signed
from retro3d.kernels.records import Records
from retro3d.kernels.signatures import Array1D, Array2D, Array3D
from retro3d.kernels.simd import (
    LANES,
    clamp,
    floats,
    gather,
    ints,
    load,
    mix_colors,
    ramp,
    store,
)
from retro3d.kernels.threads import parallel_for, parallel_job

CEL_SIDE = 128
#: A cel's texel is an opacity in its second byte, and in its first a share from `dark` to `bright`.
PARTICLE = np.dtype(
    [
        ("place", "f8", 3),
        ("radius", "f8"),
        ("opacity", "f8"),
        ("cel", "i4"),
        ("dark", "u4"),
        ("bright", "u4"),
    ],
    align=True,
)
_SPLAT = np.dtype([(name, "f8") for name in ("x", "y", "radius", "depth", "opacity", "puff")])
_SMALLEST = 0.75  # pixels of radius; a smaller puff is drawn this large, and fainter
_FAINTEST = 0.02
_RADIUS_FOR_ROWS = (10, 70, 140)  # pixels, from which two, three and four rows share a sample
_GRAY = 0x010101


class ParticleAtlas(NamedTuple):
    texels: Array3D[np.uint32]  # (n, CEL_SIDE, CEL_SIDE)
    rows: Array2D[np.float64]  # (n, 2): where each starts and ends, from -1 at its top to 1


def particle_atlas(strip: NDArray[np.uint32]) -> ParticleAtlas:
    """From a picture of square cels side by side."""
    if strip.shape[0] != CEL_SIDE or strip.shape[1] % CEL_SIDE or not strip.size:
        raise ValueError(f"cels are {CEL_SIDE} texels square")
    texels = np.array(np.hsplit(strip, strip.shape[1] // CEL_SIDE), np.uint32)
    is_used = texels.max(axis=2) > 255
    rows = np.stack([is_used.argmax(axis=1), CEL_SIDE - is_used[:, ::-1].argmax(axis=1)], axis=1)
    return ParticleAtlas(texels, rows / (CEL_SIDE / 2) - 1)


class Haze(NamedTuple):
    distance: float = math.inf  # puffs fade out towards it
    period: float = 0.0  # if not 0, they repeat this far apart along x and z


class _Lens(NamedTuple):
    eye: Vector
    right: Vector
    up: Vector
    forward: Vector
    focal: float
    pixel_aspect: float
    width: int
    height: int


class _Canvas(NamedTuple):
    pixels: Array2D[np.uint32]
    depth: Array2D[np.float32]
    cels: ParticleAtlas
    pixel_aspect: float
    cosine: float  # of the bank, since a cel stays upright in the world
    sine: float


def draw_particles(
    frame: Framebuffer,
    camera: Camera,
    cels: ParticleAtlas,
    puffs: Annotated[Records, PARTICLE],
    haze: Haze = Haze(),  # noqa: B008
) -> float:
    """Returns how deep the eye is inside a puff: from 0 at its edge to 1 at its center."""
    axes, focal = camera.orientation, frame.width / 2 / camera.half_width()
    right, up = axes.right, axes.up
    lens = _Lens(
        camera.position,
        right,
        up,
        axes.forward,
        focal,
        frame.pixel_aspect,
        frame.width,
        frame.height,
    )
    splats = np.empty(len(puffs), _SPLAT)
    count, area, inside = _project(puffs, lens, haze, splats)
    if count:
        order, bank = splats["depth"][:count].argsort(kind="stable"), math.atan2(-right.y, up.y)
        canvas = _Canvas(
            frame.pixels, frame.depth, cels, frame.pixel_aspect, math.cos(bank), math.sin(bank)
        )
        parallel_for(
            _splat_rows, frame.height, area / 1000, canvas, puffs, splats, order, finely=True
        )
    return inside


@helper
def _wrapped(offset: float, period: float) -> float:
    return offset - period * np.floor(offset * (1 / period) + 0.5) if period else offset


@helper
def _along(axis: Vector, x: float, y: float, z: float) -> float:
    return axis.x * x + axis.y * y + axis.z * z


@kernel
def _project(
    puffs: Annotated[Records, PARTICLE], lens: _Lens, haze: Haze, splats: Annotated[Records, _SPLAT]
) -> tuple[int, float, float]:
    """Returns how many puffs show, about how many pixels they cover, and how deep the eye is."""
    count, area, inside = 0, 0.0, 0.0
    for n in range(len(puffs)):
        place, size = puffs[n]["place"], puffs[n]["radius"]
        x, z = (
            _wrapped(place[0] - lens.eye.x, haze.period),
            _wrapped(place[2] - lens.eye.z, haze.period),
        )
        y = place[1] - lens.eye.y
        squared = x * x + y * y + z * z
        if not (squared < haze.distance * haze.distance and size > 0):
            continue
        depth = _along(lens.forward, x, y, z)
        if squared < size * size:
            inside = max(inside, 1 - math.sqrt(squared) / size)
        if not depth > 0.3 * size:
            continue
        scale = lens.focal / depth
        radius = max(size * scale, _SMALLEST)
        across = _along(lens.right, x, y, z) * scale
        down = -_along(lens.up, x, y, z) * scale * lens.pixel_aspect
        if not (
            abs(across) < lens.width / 2 + radius
            and abs(down) < lens.height / 2 + radius * lens.pixel_aspect
        ):
            continue
        opacity = puffs[n]["opacity"] * (size * scale / radius) ** 2
        opacity *= min(depth / size - 0.3, 1.0) * (1 - squared / (haze.distance * haze.distance))
        if opacity > _FAINTEST:
            splat = splats[count]
            splat["x"], splat["y"] = lens.width / 2 + across, lens.height / 2 + down
            splat["radius"], splat["depth"], splat["opacity"] = radius, depth, min(opacity, 1.0)
            splat["puff"] = n
            count, area = count + 1, area + 40 + min(3 * radius * radius, lens.width * lens.height)
    return count, area, inside


@helper
def _chord(
    canvas: _Canvas, used: NDArray[np.float64], radius: float, down: float
) -> tuple[float, float]:
    """Where a row crosses both the puff's circle and the used rows of its cel."""
    half = math.sqrt(max(radius * radius - down * down, 0.0))
    per_sine = 1 / math.copysign(max(abs(canvas.sine), 1e-4), canvas.sine)
    one = (used[0] * radius - down * canvas.cosine) * per_sine
    other = (used[1] * radius - down * canvas.cosine) * per_sine
    return max(min(one, other), -half), min(max(one, other), half)


@helper
def _splat(canvas: _Canvas, puff: np.void, splat: np.void, rows: range) -> None:
    """A large puff's texels are several rows tall, so those rows share one sample."""
    width, radius = canvas.pixels.shape[1], splat["radius"]
    number = min(max(signed(puff["cel"]), 0), len(canvas.cels.rows) - 1)
    cel, used = canvas.cels.texels[number], canvas.cels.rows[number]
    zoom, step = CEL_SIDE / 2 / radius, 1
    for least in _RADIUS_FOR_ROWS:
        step += radius >= least
    cosine, sine = canvas.cosine * zoom, canvas.sine * zoom
    # It is whole where the land is a radius behind its center, and gone where half of one before.
    behind, before = (
        1 / (splat["depth"] + puff["radius"]),
        1 / max(splat["depth"] - puff["radius"] / 2, 1e-3),
    )
    softness = 1 / (before - behind)
    for top in range(rows.start - rows.start % step, rows.stop, step):
        down = (top + step / 2 - splat["y"]) / canvas.pixel_aspect
        start, end = _chord(canvas, used, radius, down)
        left, right = int(max(splat["x"] + start, 0.0)), int(min(splat["x"] + end + 1, width))
        for x in range(left, right, LANES):
            across = floats(ramp()) + (x + 0.5 - splat["x"])
            u = clamp(across * cosine + (CEL_SIDE / 2 - down * sine), 0, CEL_SIDE - 1)
            v = clamp(across * sine + (CEL_SIDE / 2 + down * cosine), 0, CEL_SIDE - 1)
            texels = gather(cel, ints(v) * CEL_SIDE + ints(u))
            color = mix_colors(puff["dark"], puff["bright"], (texels & 255) * _GRAY)
            opacity = floats(texels >> 8 & 255) * splat["opacity"]
            for y in range(max(top, rows.start), min(top + step, rows.stop)):
                at, count = y * width + x, width - x
                share = clamp((before - load(canvas.depth, at, count)) * softness, 0.0, 1.0)
                weights = ints(share * opacity) * _GRAY
                store(
                    canvas.pixels,
                    at,
                    mix_colors(load(canvas.pixels, at, count), color, weights),
                    count,
                )


@parallel_job
def _splat_rows(
    canvas: _Canvas,
    puffs: Annotated[Records, PARTICLE],
    splats: Annotated[Records, _SPLAT],
    order: Array1D[np.int64],
    first_row: int,
    stop_row: int,
) -> None:
    for n in range(len(order) - 1, -1, -1):
        splat = splats[order[n]]
        reach = splat["radius"] * canvas.pixel_aspect
        top, bottom = max(splat["y"] - reach, first_row), min(splat["y"] + reach + 1, stop_row)
        if top < bottom:
            _splat(canvas, puffs[int(splat["puff"])], splat, range(int(top), int(bottom)))
