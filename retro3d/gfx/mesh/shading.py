"""The pipeline's seam: what varies across a triangle, and what color that gives a fragment.

A mesh with no texture passes None for `sampler`, and a plain one None for `effects`. Numba compiles
a kernel for each case that is met, without the branches that it can't take.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from retro3d.gfx.color import Rgb, unpack_rgb
from retro3d.gfx.mesh.assembly import SEEN_FROM_BEHIND
from retro3d.gfx.mesh.effects import Effects, is_affine, is_bilinear
from retro3d.gfx.mesh.fragments import Collected
from retro3d.gfx.mesh.sampling import (
    Footprint,
    Sampler,
    bilinear_color,
    footprint_of,
    level_at,
    nearest_texel,
)
from retro3d.gfx.mesh.setup import Basis, Corners, Plane, Point, plane_through, value_at
from retro3d.gfx.mesh.vertices import Paint, paints_of
from retro3d.kernels.jit import helper, signed
from retro3d.kernels.simd import (
    LANES,
    Lanes,
    float_bits,
    floats,
    gather,
    ints,
    join_channels,
    lane,
    load,
    multiply_colors,
    round_down,
    store,
    where,
)

#: Eight triangles' planes lie together: each of three fields, and each field LANES long.
_RED, _GREEN, _BLUE, _U, _V, _FOOTPRINT, PLANES_LENGTH = range(0, 21 * LANES, 3 * LANES)
_IS_GRAY = _FOOTPRINT + 2 * LANES
#: Added to a level from 0 to 255, it leaves that level, rounded, in the float's second byte.
_BYTE_BIAS = 2.0**15 + 0.5
_THINNEST = 0.25  # pixels


class Eight(NamedTuple):
    """Eight triangles, after setup."""

    vertices: Corners
    nearness: Corners
    color: Lanes
    basis: Basis


class Planes(NamedTuple):
    """Where planes wait between setup and shading."""

    real: NDArray[np.float32]
    whole: NDArray[np.int32]


@helper
def _perspective_plane(basis: Basis, weights: Corners, a: Lanes, b: Lanes, c: Lanes) -> Plane:
    """A value is not linear on screen, but its difference from the anchor's, over depth, is."""
    own = where(basis.anchor_is_a, a, where(basis.anchor_is_b, b, c))
    rise = plane_through(basis, (a - own) * weights.a, (b - own) * weights.b, (c - own) * weights.c)
    return Plane(own, rise.across, rise.down)


@helper
def _store_plane(planes: Planes, at: int, plane: Plane, bias: Lanes) -> None:
    store(planes.real, at, plane.at_anchor + bias)
    store(planes.real, at + LANES, plane.across)
    store(planes.real, at + 2 * LANES, plane.down)


@helper
def _plane_at(planes: Planes, at: int) -> Plane:
    real = planes.real
    return Plane(floats(real[at]), floats(real[at + LANES]), floats(real[at + 2 * LANES]))


@helper
def _corner_color(paint: Paint, face_color: Lanes) -> Rgb:
    own = where(face_color >= SEEN_FROM_BEHIND, paint.back, paint.front)
    return unpack_rgb(multiply_colors(ints(own), face_color))


@helper
def _is_gray(color: Rgb) -> Lanes:
    """As under white light, where one plane serves all three channels."""
    return (color.red == color.green) & (color.green == color.blue)


@helper
def _without_slivers(basis: Basis, weights: Corners) -> Corners:
    """Across a sliver, rounding could carry a color past black or white. It gets just one."""
    (bx, by), (cx, cy) = basis.to_b, basis.to_c
    is_wide = bx * bx + by * by + cx * cx + cy * cy < 1 / _THINNEST**2
    return Corners(
        where(is_wide, weights.a, 0.0),
        where(is_wide, weights.b, 0.0),
        where(is_wide, weights.c, 0.0),
    )


@helper
def store_planes(
    paints: NDArray[np.float32],
    sampler: Sampler | None,
    effects: Effects | None,
    eight: Eight,
    planes: Planes,
    at: int,
) -> None:
    vertices, weights, color, basis = eight
    if is_affine(effects):  # as if every corner were at depth 1
        weights = Corners(floats(1), floats(1), floats(1))
    a, b, c = (
        paints_of(paints, vertices.a),
        paints_of(paints, vertices.b),
        paints_of(paints, vertices.c),
    )
    at_a, at_b, at_c = _corner_color(a, color), _corner_color(b, color), _corner_color(c, color)
    wide = _without_slivers(basis, weights)
    for channel in range(3):
        plane = _perspective_plane(basis, wide, at_a[channel], at_b[channel], at_c[channel])
        _store_plane(planes, at + _RED + channel * (_GREEN - _RED), plane, floats(_BYTE_BIAS))
    store(
        planes.whole, at + _IS_GRAY, where(_is_gray(at_a) & _is_gray(at_b) & _is_gray(at_c), 1, 0)
    )
    if sampler is not None:
        u = _perspective_plane(basis, weights, a.u, b.u, c.u)
        v = _perspective_plane(basis, weights, a.v, b.v, c.v)
        _store_plane(planes, at + _U, u, 0.0 - round_down(u.at_anchor))  # it repeats anyway
        _store_plane(planes, at + _V, v, 0.0 - round_down(v.at_anchor))
        weight = plane_through(basis, weights.a, weights.b, weights.c)
        footprint = footprint_of(sampler, weight, u, v)
        store(planes.whole, at + _FOOTPRINT, footprint.sideways)
        store(planes.whole, at + _FOOTPRINT + LANES, footprint.deep)


@helper
def _shade_run(
    sampler: Sampler | None,
    effects: Effects | None,
    planes: Planes,
    triangle: int,
    batch: np.void,
    run: range,
) -> None:
    """The last eight may reach into the next run, which then writes over them."""
    red, green = _plane_at(planes, triangle + _RED), _plane_at(planes, triangle + _GREEN)
    blue = _plane_at(planes, triangle + _BLUE)
    u, v = _plane_at(planes, triangle + _U), _plane_at(planes, triangle + _V)
    footprint = Footprint(
        planes.whole[triangle + _FOOTPRINT], planes.whole[triangle + _FOOTPRINT + LANES]
    )
    is_gray, n = planes.whole[triangle + _IS_GRAY], run.start
    while n < run.stop:
        weight = floats(1) if is_affine(effects) else load(batch["nearness"], n)
        depth = 1.0 / weight
        place = Point(load(batch["x"], n) * depth, load(batch["y"], n) * depth)
        reds = float_bits(value_at(red, place))
        if is_gray:
            color = join_channels(reds, reds, reds)
        else:
            color = join_channels(
                reds, float_bits(value_at(green, place)), float_bits(value_at(blue, place))
            )
        if sampler is not None:
            color = color if effects is None else color | 255 << 24  # keep the texel's transparency
            level = level_at(sampler, footprint, signed(lane(float_bits(weight), 0)))
            across, down = value_at(u, place), value_at(v, place)
            if is_bilinear(effects):
                color = multiply_colors(bilinear_color(sampler, level, across, down), color)
            else:
                store(batch["texel"], n, nearest_texel(level, across, down))
        store(batch["color"], n, color)
        n += LANES


@helper
def shade(
    sampler: Sampler | None,
    effects: Effects | None,
    planes: Planes,
    batch: np.void,
    counts: Collected,
) -> None:
    """Give each fragment of a batch its color. The top byte is transparency."""
    start = signed(0)
    for run in range(counts.runs):
        triangle, stop = (
            signed(batch["run_triangle"][np.uintp(run)]),
            signed(batch["run_stop"][np.uintp(run)]),
        )
        _shade_run(sampler, effects, planes, triangle, batch, range(start, stop))
        start = stop
    if sampler is not None and not is_bilinear(effects):
        # A pass of its own, so that many reads can wait for memory together.
        store(batch["texel"], counts.fragments, 0)
        for block in range((counts.fragments + LANES - 1) // LANES):
            texels = gather(sampler.texels, load(batch["texel"], block * LANES))
            store(
                batch["color"],
                block * LANES,
                multiply_colors(texels, load(batch["color"], block * LANES)),
            )
