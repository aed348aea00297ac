"""Triangle setup, for eight at once: their edges, and the planes of what varies across them."""

from typing import NamedTuple

from retro3d.gfx.mesh.vertices import Place
from retro3d.kernels.jit import helper
from retro3d.kernels.simd import Lanes, multiply_add, where


class Point(NamedTuple):
    x: Lanes
    y: Lanes


class Corners(NamedTuple):
    """Something for each corner."""

    a: Lanes
    b: Lanes
    c: Lanes


class Edge(NamedTuple):
    through: Point
    slope: Lanes  # columns a row


class Outline(NamedTuple):
    """The long edge runs from top to bottom. On the other side, `upper` gives way to `lower`."""

    long: Edge
    upper: Edge
    lower: Edge
    bend: Lanes  # the y where it does


class Basis(NamedTuple):
    """Turns a value at each corner into a plane."""

    anchor: Point  # the corner that planes are measured from
    anchor_is_a: Lanes
    anchor_is_b: Lanes
    to_b: Point  # the sides from corner a, over twice the area
    to_c: Point


class Plane(NamedTuple):
    """A value that is linear on screen."""

    at_anchor: Lanes
    across: Lanes  # its change from a column to the next
    down: Lanes


@helper
def pick(mask: Lanes, if_set: Point, if_clear: Point) -> Point:
    return Point(where(mask, if_set.x, if_clear.x), where(mask, if_set.y, if_clear.y))


@helper
def _is_closer(a: Point, b: Point) -> Lanes:
    """To the screen. A corner may be too far off it for float32 to measure from."""
    return a.x * a.x + a.y * a.y < b.x * b.x + b.y * b.y


@helper
def _edge(top: Point, bottom: Point) -> Edge:
    """It depends on its two ends alone, so the triangles that share it agree exactly."""
    return Edge(pick(_is_closer(top, bottom), top, bottom), (bottom.x - top.x) / (bottom.y - top.y))


@helper
def _higher_first(a: Point, b: Point) -> tuple[Point, Point]:
    return pick(b.y < a.y, b, a), pick(b.y < a.y, a, b)


@helper
def outline_of(a: Place, b: Place, c: Place) -> Outline:
    top, middle = _higher_first(Point(a.x, a.y), Point(b.x, b.y))
    middle, bottom = _higher_first(middle, Point(c.x, c.y))
    top, middle = _higher_first(top, middle)
    return Outline(_edge(top, bottom), _edge(top, middle), _edge(middle, bottom), middle.y)


@helper
def _x_at(edge: Edge, y: Lanes) -> Lanes:
    return multiply_add(y - edge.through.y, edge.slope, edge.through.x)


@helper
def crossings(outline: Outline, y: Lanes) -> tuple[Lanes, Lanes]:
    """The x of each side at a height, in either order."""
    short = where(y < outline.bend, _x_at(outline.upper, y), _x_at(outline.lower, y))
    return _x_at(outline.long, y), short


@helper
def basis_of(a: Place, b: Place, c: Place) -> Basis:
    first, second, third = Point(a.x, a.y), Point(b.x, b.y), Point(c.x, c.y)
    is_b = _is_closer(second, third)
    other = pick(is_b, second, third)
    is_a = _is_closer(first, other)
    bx, by, cx, cy = b.x - a.x, b.y - a.y, c.x - a.x, c.y - a.y
    per_area = 1.0 / (bx * cy - by * cx)
    to_b, to_c = Point(bx * per_area, by * per_area), Point(cx * per_area, cy * per_area)
    return Basis(pick(is_a, first, other), is_a, is_b, to_b, to_c)


@helper
def plane_through(basis: Basis, at_a: Lanes, at_b: Lanes, at_c: Lanes) -> Plane:
    """Two equations, one along each side from a, solved by Cramer's rule."""
    rise_b, rise_c = at_b - at_a, at_c - at_a
    return Plane(
        where(basis.anchor_is_a, at_a, where(basis.anchor_is_b, at_b, at_c)),
        rise_b * basis.to_c.y - rise_c * basis.to_b.y,
        rise_c * basis.to_b.x - rise_b * basis.to_c.x,
    )


@helper
def value_at(plane: Plane, from_anchor: Point) -> Lanes:
    in_row = multiply_add(from_anchor.y, plane.down, plane.at_anchor)
    return multiply_add(from_anchor.x, plane.across, in_row)
