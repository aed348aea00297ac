"""Triangle setup, for eight triangles at once: their edges, and the gradients of their varyings.

A varying is a value, such as a color or a texture coordinate, that is interpolated across a
triangle. It is not linear on screen, but divided by depth it is. So it is kept as a plane, measured
from the triangle's first corner, which is called the anchor:

    value = at_anchor + (ddx * dx + ddy * dy) * depth

That is perspective-correct interpolation.
"""

from typing import NamedTuple

from retro3d.gfx.mesh.shading import Material
from retro3d.gfx.mesh.workspace import COLOR_A, COLOR_B, COLOR_C, FACE_COLOR, FIXED_ONE, A, B, C
from retro3d.kernels.jit import helper
from retro3d.kernels.records import Record
from retro3d.kernels.simd import (
    LANES,
    Lanes,
    absolute,
    float_bits,
    floats,
    gather_pairs,
    gather_rows,
    load,
    maximum,
    minimum,
    multiply_add,
    multiply_colors,
    store,
    store_transposed,
    where,
)

#: Rounding can move a texture coordinate by less than this, and a color by less than half a level.
UV_MARGIN, _HALF_LEVEL = 2.0**-12, 128.0
_TOO_STEEP = 1e30


class Point(NamedTuple):
    x: Lanes
    y: Lanes


class Corners(NamedTuple):
    """One value for each corner of a triangle."""

    a: Lanes
    b: Lanes
    c: Lanes


class Plane(NamedTuple):
    """A value at the anchor, and its change from one column and one row to the next."""

    at_anchor: Lanes
    ddx: Lanes
    ddy: Lanes


class Outline(NamedTuple):
    """A triangle's edges. The long one runs from top to bottom, and the others meet at `middle`."""

    top: Point
    middle: Point
    long_slope: Lanes  # in columns per row
    upper_slope: Lanes
    lower_slope: Lanes
    anchor: Point
    inv_depth: Plane


class _Barycentric(NamedTuple):
    """The gradients on screen of the barycentric weights of corners b and c."""

    b: Point
    c: Point


@helper
def _plane(values: Corners, weights: _Barycentric) -> Plane:
    to_b, to_c = values.b - values.a, values.c - values.a
    ddx = multiply_add(to_b, weights.b.x, to_c * weights.c.x)
    ddy = multiply_add(to_b, weights.b.y, to_c * weights.c.y)
    return Plane(values.a, ddx, ddy)


@helper
def _higher_first(a: Point, b: Point) -> tuple[Point, Point]:
    swaps = b.y < a.y
    higher = Point(where(swaps, b.x, a.x), minimum(a.y, b.y))
    return higher, Point(where(swaps, a.x, b.x), maximum(a.y, b.y))


@helper
def _slope(top: Point, bottom: Point) -> Lanes:
    """An edge's slope depends on its ends alone, so the triangles that share it agree exactly."""
    return (bottom.x - top.x) / (bottom.y - top.y)


@helper
def _channel(colors: Corners, shift: int) -> Corners:
    """Return one channel of the corners' colors, in 8.8 fixed point."""
    a, b, c = colors
    return Corners(
        floats(((a >> shift) & 255) << 8),
        floats(((b >> shift) & 255) << 8),
        floats(((c >> shift) & 255) << 8),
    )


@helper
def _gradient_size(plane: Plane) -> Lanes:
    return absolute(plane.ddx) + absolute(plane.ddy)


@helper
def _reaches_an_edge(uvs: Corners) -> Lanes:
    a, b, c = uvs
    low, high = minimum(minimum(a, b), c), maximum(maximum(a, b), c)
    return (low < UV_MARGIN * FIXED_ONE) | (high > (1 - UV_MARGIN) * FIXED_ONE)


@helper
def _set_up_varyings(
    work: Record, material: Material, first: int, slot: int, weights: _Barycentric, farthest: Lanes
) -> Lanes:
    """Store the planes of the varyings, and return which triangles need them clamped."""
    face_color = load(work.triangles[FACE_COLOR], first)
    colors = Corners(
        multiply_colors(load(work.triangles[COLOR_A], first), face_color),
        multiply_colors(load(work.triangles[COLOR_B], first), face_color),
        multiply_colors(load(work.triangles[COLOR_C], first), face_color),
    )
    blue = _plane(_channel(colors, 0), weights)
    green = _plane(_channel(colors, 8), weights)
    red = _plane(_channel(colors, 16), weights)
    gradient = maximum(maximum(_gradient_size(red), _gradient_size(green)), _gradient_size(blue))
    alpha = u = v = Plane(floats(0), floats(0), floats(0))
    if not material.is_solid:
        alpha = _plane(_channel(colors, 24), weights)
        gradient = maximum(gradient, _gradient_size(alpha))

    # Across a sliver, the rounding of a position could carry a color past black or white.
    position_error = work.guard_band * 2.0**-22
    needs_clamping = gradient * (position_error / (0.8 * _HALF_LEVEL)) > farthest
    if material.is_textured:
        au, av = gather_pairs(work.uvs, load(work.triangles[A], first) << 1)
        bu, bv = gather_pairs(work.uvs, load(work.triangles[B], first) << 1)
        cu, cv = gather_pairs(work.uvs, load(work.triangles[C], first) << 1)
        us, vs = Corners(au, bu, cu), Corners(av, bv, cv)
        u, v = _plane(us, weights), _plane(vs, weights)
        if material.texture.clamps_u or material.texture.clamps_v:
            needs_clamping |= _reaches_an_edge(us) | _reaches_an_edge(vs)

    # Until now each lane was a triangle. From here on a triangle has a lane for each varying.
    at = slot * LANES
    b, g, r, a = blue.at_anchor, green.at_anchor, red.at_anchor, alpha.at_anchor
    b, g, r, a = b + _HALF_LEVEL, g + _HALF_LEVEL, r + _HALF_LEVEL, a + _HALF_LEVEL
    store_transposed(work.at_anchor, at, b, g, r, a, u.at_anchor, v.at_anchor, 0, 0)
    store_transposed(work.ddx, at, blue.ddx, green.ddx, red.ddx, alpha.ddx, u.ddx, v.ddx, 0, 0)
    store_transposed(work.ddy, at, blue.ddy, green.ddy, red.ddy, alpha.ddy, u.ddy, v.ddy, 0, 0)
    return needs_clamping


@helper
def set_up(work: Record, material: Material, first: int, slot: int) -> tuple[Outline, Lanes, Lanes]:
    """Set up eight triangles from the `first` on, and store the results from `slot` on.

    Returns their outlines, the y of their bottom corners, and the widths of their widest spans.
    """
    ax, ay, a_inv_depth, _ = gather_rows(work.screen, load(work.triangles[A], first))
    bx, by, b_inv_depth, _ = gather_rows(work.screen, load(work.triangles[B], first))
    cx, cy, c_inv_depth, _ = gather_rows(work.screen, load(work.triangles[C], first))

    # A corner's barycentric weight rises from 0 on the opposite edge to 1 at the corner.
    double_area = (bx - ax) * (cy - ay) - (by - ay) * (cx - ax)
    per_area = 1.0 / double_area
    b_weight = Point((cy - ay) * per_area, (ax - cx) * per_area)
    c_weight = Point((ay - by) * per_area, (bx - ax) * per_area)
    inv_depths = Corners(a_inv_depth, b_inv_depth, c_inv_depth)
    inv_depth = _plane(inv_depths, _Barycentric(b_weight, c_weight))
    store(work.inv_depth_ddx, slot, inv_depth.ddx)

    if material.is_flat:
        store(work.flat_color, slot, load(work.triangles[FACE_COLOR], first) & 0xFFFFFF)
    else:
        steepness = absolute(inv_depth.ddx)
        if material.is_affine:  # The varyings are interpolated as if every corner were at depth 1.
            a_inv_depth = b_inv_depth = c_inv_depth = floats(1)
            steepness = floats(0)
        weights = _Barycentric(
            Point(b_weight.x * b_inv_depth, b_weight.y * b_inv_depth),
            Point(c_weight.x * c_inv_depth, c_weight.y * c_inv_depth),
        )
        farthest = minimum(minimum(a_inv_depth, b_inv_depth), c_inv_depth)
        needs_clamping = _set_up_varyings(work, material, first, slot, weights, farthest)
        store(work.steepness, slot, float_bits(where(needs_clamping, _TOO_STEEP, steepness)))
        store(work.inv_depth_ddy, slot, inv_depth.ddy)

    # Sort the corners from top to bottom.
    top, middle = _higher_first(Point(ax, ay), Point(bx, by))
    middle, bottom = _higher_first(middle, Point(cx, cy))
    top, middle = _higher_first(top, middle)
    long, upper, lower = _slope(top, bottom), _slope(top, middle), _slope(middle, bottom)
    outline = Outline(top, middle, long, upper, lower, Point(ax, ay), inv_depth)
    return outline, bottom.y, absolute(double_area) / (bottom.y - top.y)
