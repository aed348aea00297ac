"""Triangle setup, for eight triangles at once: their edges, and the gradients of their varyings.

A varying is a value, such as a color or a texture coordinate, that is interpolated across a
triangle. It is not linear on screen, but divided by depth it is. So it is kept as a plane, measured
from the triangle's first corner, which is called the anchor:

    value = at_anchor + (ddx * dx + ddy * dy) * depth

That is perspective-correct interpolation. `dx` and `dy` are a pixel's offset from the anchor, and
`depth` is its depth. Read `set_up`, at the end, first. Throughout, `first` is an index into
`work.triangles`, and `slot` is where that triangle's planes are stored.
"""

from typing import NamedTuple

import numpy as np

from retro3d.gfx.mesh.shading import HEIGHT, WIDTH, Material
from retro3d.gfx.mesh.workspace import (
    COLOR_A,
    FACE_COLOR,
    FIXED_ONE,
    LONG_PIECE,
    VERTEX_A,
    Outline,
    Plane,
    Point,
    store_outlines,
)
from retro3d.kernels.jit import helper, signed
from retro3d.kernels.records import Record
from retro3d.kernels.signatures import Array1D
from retro3d.kernels.simd import (
    LANES,
    Lanes,
    absolute,
    any_set,
    ceiling,
    clamp,
    floats,
    gather_pairs,
    gather_rows,
    load,
    maximum,
    minimum,
    multiply_add,
    multiply_colors,
    ramp,
    store,
    store_transposed,
    where,
)

#: Rounding can move a texture coordinate by less than this, and a color by less than half a level.
UV_MARGIN, _HALF_LEVEL = 2.0**-12, 128.0
#: How far equal steps along a piece may stray from the exact texture coordinates, in texels.
_MAX_ERROR, _MAX_LONG_ERROR = 1 / 16, 1 / 4
_MAX_STEPPED_SIDE = 2048  # In a larger mipmap, a 16-bit step is too coarse.
_MIN_LONG_SPAN = 20.0  # Narrower triangles would waste too much of a long piece.


class _Corners(NamedTuple):
    """One value for each corner of a triangle."""

    a: Lanes
    b: Lanes
    c: Lanes


class _Perspective(NamedTuple):
    """A _Perspective holds a triangle's depths and weights, from which its planes are made."""

    b_weight: Point  # the gradient of corner b's barycentric weight, over that corner's depth
    c_weight: Point
    inv_depths: _Corners
    min_inv_depth: Lanes
    inv_depth: Plane


@helper
def _plane(values: _Corners, b_weight: Point, c_weight: Point) -> Plane:
    to_b, to_c = values.b - values.a, values.c - values.a
    ddx = multiply_add(to_b, b_weight.x, to_c * c_weight.x)
    ddy = multiply_add(to_b, b_weight.y, to_c * c_weight.y)
    return Plane(values.a, ddx, ddy)


@helper
def _corners(work: Record, field: int, first: int) -> _Corners:
    """Load a field that eight triangles have for each corner."""
    rows = work.triangles
    return _Corners(
        load(rows[field], first), load(rows[field + 1], first), load(rows[field + 2], first)
    )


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
def _channel_plane(colors: _Corners, shift: int, view: _Perspective) -> Plane:
    """Return the plane of one channel of the corners' colors, in 8.8 fixed point."""
    a = floats(((colors.a >> shift) & 255) << 8)
    b = floats(((colors.b >> shift) & 255) << 8)
    c = floats(((colors.c >> shift) & 255) << 8)
    _, ddx, ddy = _plane(_Corners(a, b, c), view.b_weight, view.c_weight)
    return Plane(a + _HALF_LEVEL, ddx, ddy)


@helper
def _steepness(plane: Plane) -> Lanes:
    return maximum(absolute(plane.ddx), absolute(plane.ddy))


@helper
def _reaches_an_edge(uvs: _Corners) -> Lanes:
    a, b, c = uvs
    low, high = minimum(minimum(a, b), c), maximum(maximum(a, b), c)
    return (low < UV_MARGIN * FIXED_ONE) | (high > (1 - UV_MARGIN) * FIXED_ONE)


@helper
def _farthest_derivatives(values: _Corners, plane: Plane, view: _Perspective) -> Lanes:
    """Return a varying's change per pixel at the farthest corner, divided by the depth there."""
    is_b, is_c = view.inv_depths.b == view.min_inv_depth, view.inv_depths.c == view.min_inv_depth
    fall = values.a - where(is_b, values.b, where(is_c, values.c, values.a))
    ddx = multiply_add(fall, view.inv_depth.ddx, plane.ddx)  # by the quotient rule
    ddy = multiply_add(fall, view.inv_depth.ddy, plane.ddy)
    return _steepness(Plane(fall, ddx, ddy))


@helper
def _level_derivative(plane: Plane, inv_depth: Plane) -> Lanes:
    """Return how fast a plane rises along a line of constant depth.

    That is the cross product of the two gradients. The caller divides it by `inv_depth`'s slope.
    """
    return absolute(multiply_add(plane.ddx, inv_depth.ddy, 0.0 - plane.ddy * inv_depth.ddx))


@helper
def _set_up_texture(
    work: Record, texture: Record, first: int, slot: int, view: _Perspective
) -> tuple[Plane, Plane, Lanes]:
    """Return the planes of u and v, and the most texels of its mipmap that a pixel covers.

    A pixel's footprint on the texture is `sideways * depth` texels wide along a line of constant
    depth, and `lengthways * depth²` long away from the camera. Those two choose the mipmap.
    """
    a, b, c = _corners(work, VERTEX_A, first)
    au, av = gather_pairs(work.uvs, a << 1)
    bu, bv = gather_pairs(work.uvs, b << 1)
    cu, cv = gather_pairs(work.uvs, c << 1)
    us, vs = _Corners(au, bu, cu), _Corners(av, bv, cv)
    u, v = _plane(us, view.b_weight, view.c_weight), _plane(vs, view.b_weight, view.c_weight)

    width, height = signed(texture.sizes[0, WIDTH, 0]), signed(texture.sizes[0, HEIGHT, 0])
    u_scale, v_scale = floats(width / FIXED_ONE), floats(height / FIXED_ONE)
    sideways = maximum(
        _level_derivative(u, view.inv_depth) * u_scale,
        _level_derivative(v, view.inv_depth) * v_scale,
    ) / (_steepness(view.inv_depth) + 1e-30)
    longest = maximum(
        _farthest_derivatives(us, u, view) * u_scale, _farthest_derivatives(vs, v, view) * v_scale
    )
    store(work.sideways, slot, sideways)
    store(work.lengthways, slot, longest * view.min_inv_depth)

    # Mipmaps keep the footprint near one texel, until the last of them is reached.
    footprint = longest / view.min_inv_depth
    texels = maximum(minimum(footprint, 1.0), footprint * (1 / (1 << signed(texture.last_level))))
    # Infinity forces exact interpolation. It is needed at a clamped texture's edge, where 16-bit
    # steps would wrap around, and on a mipmap too large for their precision.
    if texture.clamps_u or texture.clamps_v:
        texels = where(_reaches_an_edge(us) | _reaches_an_edge(vs), np.inf, texels)
    if max(width, height) > _MAX_STEPPED_SIDE:
        nearest = maximum(maximum(view.inv_depths.a, view.inv_depths.b), view.inv_depths.c)
        texels = where((sideways < 4 * nearest) | (texture.last_level == 0), np.inf, texels)
    return u, v, texels


@helper
def _set_up_varyings(
    work: Record, material: Material, first: int, slot: int, view: _Perspective, widest: Lanes
) -> None:
    """Store the planes of the varyings, and decide how they will be interpolated."""
    face, (a, b, c) = load(work.triangles[FACE_COLOR], first), _corners(work, COLOR_A, first)
    colors = _Corners(multiply_colors(a, face), multiply_colors(b, face), multiply_colors(c, face))
    green = _channel_plane(colors, 8, view)
    color_steepness = _steepness(green)
    red = blue = green
    alpha = u = v = Plane(floats(0), floats(0), floats(0))
    if not work.is_gray:
        red, blue = _channel_plane(colors, 16, view), _channel_plane(colors, 0, view)
        color_steepness = maximum(color_steepness, maximum(_steepness(red), _steepness(blue)))
    if not material.is_solid:
        alpha = _channel_plane(colors, 24, view)
        color_steepness = maximum(color_steepness, _steepness(alpha))
    texels_per_pixel = floats(0)
    if material.is_textured:
        u, v, texels_per_pixel = _set_up_texture(work, material.texture, first, slot, view)

    # Across a sliver, the rounding of a position could carry a color past black or white.
    position_error = work.guard_band * 2.0**-21  # a few float32 roundings of the largest x or y
    may_overflow = color_steepness * (position_error / _HALF_LEVEL) > view.min_inv_depth
    texels_per_pixel = where(may_overflow, np.inf, texels_per_pixel)

    # Equal steps across n pixels stray by (n - 1)² / 4, times the texels per pixel, times the
    # fraction by which depth changes per pixel. That fraction is `perspective * depth`.
    perspective = absolute(view.inv_depth.ddx) + 1e-30
    steps = clamp(widest, 1, LANES - 1)
    max_depth = 4 * _MAX_ERROR / (steps * steps * maximum(texels_per_pixel, 1.0) * perspective)
    is_steep = max_depth * view.min_inv_depth < 1.0
    store(work.max_stepped_depth, slot, where(is_steep, max_depth, np.inf))
    store(work.perspective, slot, view.inv_depth.ddx)
    work.needs_correcting |= any_set(is_steep)
    # A wide triangle gets long pieces, if equal steps stay close enough across one.
    long_error = (LONG_PIECE - 1) ** 2 / 4 * maximum(texels_per_pixel, 0.5) * perspective
    is_long = (long_error < _MAX_LONG_ERROR * view.min_inv_depth) & (widest > _MIN_LONG_SPAN)
    store(work.piece_lengths, 0, where(is_long, LONG_PIECE, LANES))

    # Until now each lane was a triangle. From here on a triangle has a lane for each varying.
    planes = blue, green, red, alpha, u, v, green  # The last is the GRAY lane.
    _store_varyings(work.at_anchor, slot, planes, 0)
    _store_varyings(work.ddx, slot, planes, 1)
    _store_varyings(work.ddy, slot, planes, 2)


@helper
def _store_varyings(
    rows: Array1D[np.float32], slot: int, planes: tuple[Plane, ...], field: int
) -> None:
    """Store one field of Plane, given by its position, as a row for each of eight triangles."""
    b, g, r, a, u, v, gray = planes
    store_transposed(
        rows,
        slot * LANES,
        b[field],
        g[field],
        r[field],
        a[field],
        u[field],
        v[field],
        gray[field],
        0,
    )


@helper
def set_up(work: Record, material: Material, first: int, count: int, slot: int) -> Lanes:
    """Set up eight triangles, of which `count` are drawn, and return their widest spans' widths.

    Their planes are stored from `slot` on. Their outlines and rows replace the last eight's.
    """
    vertices = _corners(work, VERTEX_A, first)
    ax, ay, a_inv_depth, _ = gather_rows(work.screen, vertices.a)
    bx, by, b_inv_depth, _ = gather_rows(work.screen, vertices.b)
    cx, cy, c_inv_depth, _ = gather_rows(work.screen, vertices.c)

    # A corner's barycentric weight rises from 0 on the opposite edge to 1 at the corner.
    double_area = (bx - ax) * (cy - ay) - (by - ay) * (cx - ax)
    per_area = 1.0 / double_area
    b_weight = Point((cy - ay) * per_area, (ax - cx) * per_area)
    c_weight = Point((ay - by) * per_area, (bx - ax) * per_area)
    inv_depths = _Corners(a_inv_depth, b_inv_depth, c_inv_depth)
    inv_depth = _plane(inv_depths, b_weight, c_weight)

    # Sort the corners from top to bottom, and find the edges and the rows between them.
    top, middle = _higher_first(Point(ax, ay), Point(bx, by))
    middle, bottom = _higher_first(middle, Point(cx, cy))
    top, middle = _higher_first(top, middle)
    long, upper, lower = _slope(top, bottom), _slope(top, middle), _slope(middle, bottom)
    store_outlines(work, Outline(top, middle, long, upper, lower, Point(ax, ay), inv_depth))
    store(work.inv_depth_ddx, slot, inv_depth.ddx)
    widest = where(ramp() < count, absolute(double_area) / (bottom.y - top.y), 0.0)
    first_row = ceiling(clamp(top.y, work.top, work.bottom))
    stop_row = ceiling(clamp(bottom.y, work.top, work.bottom))
    store(work.first_rows, 0, first_row)
    store(work.heights, 0, where(widest > 0.0, stop_row - first_row, 0))

    if material.is_flat:
        store(work.flat_color, slot, load(work.triangles[FACE_COLOR], first))
        store(work.piece_lengths, 0, material.piece_length)
        return widest
    if material.is_affine:  # The varyings are interpolated as if every corner were at depth 1.
        inv_depths = _Corners(floats(1), floats(1), floats(1))
        inv_depth = Plane(floats(1), floats(0), floats(0))
    # Dividing each weight by its corner's depth is the perspective correction.
    a, b, c = inv_depths
    b_weight, c_weight = (
        Point(b_weight.x * b, b_weight.y * b),
        Point(c_weight.x * c, c_weight.y * c),
    )
    view = _Perspective(b_weight, c_weight, inv_depths, minimum(minimum(a, b), c), inv_depth)
    _set_up_varyings(work, material, first, slot, view, widest)
    return widest
