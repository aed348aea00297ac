"""Slide a ball along triangles: sweep it to its first contact, turn the move aside, and repeat.

The distance from a moving point to a triangle is a convex function of time. So Newton's method
finds the contact without ever stepping past it, and faces, edges and corners need no separate code.
"""

import math
from typing import NamedTuple

import numpy as np

from retro3d.geometry.vector import Vector
from retro3d.geometry.vector_helpers import (
    add_scaled,
    cross,
    dot,
    length,
    scaled,
    subtract,
    vector_of,
)
from retro3d.kernels.jit import helper, kernel, subroutine
from retro3d.kernels.signatures import Array2D, Array3D

#: A contact adds one plane or two. A ball that has used up its share stops where it is.
MAX_PLANES = 256
#: A ball that starts in a surface is pushed out by at most this many radii.
MAX_PUSH = 3.0
#: A triangle blocks only a move that would sink into it by this fraction of the radius. So a ball
#: that rolls along a floor does not catch on the edge of the floor's next triangle.
_SKIN = 1e-6
_ROUNDING = 1e-10
_MAX_ITERATIONS = 64
#: A long slide along a surface is cut into this many legs, so that a bump can't launch the ball.
_MAX_LEGS = 16


class Contact(NamedTuple):
    """A Contact tells how far a point is from a triangle, and the unit direction away from it."""

    distance: float
    normal: Vector


@helper
def _from_edge(start: Vector, end: Vector) -> Vector:
    """Return the shortest vector from a segment to the origin."""
    edge = subtract(end, start)
    t = min(max(-dot(start, edge) / max(dot(edge, edge), 1e-300), 0.0), 1.0)
    return scaled(add_scaled(start, edge, t), -1.0)


@helper
def _shorter(a: Vector, b: Vector) -> Vector:
    return a if dot(a, a) <= dot(b, b) else b


@subroutine
def _contact(triangles: Array3D[np.float64], index: int, point: Vector) -> Contact:
    # Measure from the point, which keeps the precision far from the origin.
    a = subtract(vector_of(triangles[index, 0]), point)
    b = subtract(vector_of(triangles[index, 1]), point)
    c = subtract(vector_of(triangles[index, 2]), point)
    ab, bc, ca = subtract(b, a), subtract(c, b), subtract(a, c)
    normal = cross(ab, bc)
    area = length(normal)
    has_face = area > _ROUNDING * dot(ab, ab)
    normal = scaled(normal, 1 / area) if has_face else Vector(0.0, 1.0, 0.0)

    # A point that is inside all three edges is nearest to the face.
    inside = min(dot(cross(a, ab), normal), dot(cross(b, bc), normal), dot(cross(c, ca), normal))
    if has_face and inside >= 0:
        height = -dot(a, normal)
        return Contact(abs(height), normal if height >= 0 else scaled(normal, -1.0))

    # Any other point is nearest to an edge.
    offset = _shorter(_from_edge(a, b), _shorter(_from_edge(b, c), _from_edge(c, a)))
    distance = length(offset)
    return Contact(distance, scaled(offset, 1 / distance) if distance > 0 else normal)


@subroutine
def _time_of_impact(
    triangles: Array3D[np.float64], index: int, position: Vector, radius: float, move: Vector
) -> float:
    """Return the fraction of a move after which a ball touches a triangle, or infinity."""
    t, min_speed = 0.0, _ROUNDING * length(move)
    for _ in range(_MAX_ITERATIONS):
        distance, normal = _contact(triangles, index, add_scaled(position, move, t))
        gap, closing_speed = distance - radius, -dot(move, normal)
        # The closing speed can only fall, so a ball that is too slow now never arrives.
        if not (closing_speed > min_speed and closing_speed * (1 - t) > gap):
            return math.inf
        if gap <= _ROUNDING * radius:
            break
        t += gap / closing_speed
    return t


@helper
def _first_impact(
    triangles: Array3D[np.float64], position: Vector, radius: float, move: Vector
) -> tuple[float, Vector]:
    """Return the fraction of a move that is free, and the normal of the contact that ends it."""
    first_t, first = 1.0, Contact(math.inf, Vector(0.0, 0.0, 0.0))
    for index in range(len(triangles)):
        if _time_of_impact(triangles, index, position, radius * (1 - _SKIN), move) < 1:
            t = min(_time_of_impact(triangles, index, position, radius, move), 1.0)
            contact = _contact(triangles, index, add_scaled(position, move, t))
            # In a tie the nearer wins, which is the face under the ball and not an edge beside it.
            if t < first_t or (t == first_t and contact.distance < first.distance):
                first_t, first = t, contact
    return first_t, first.normal


@helper
def _push_out(triangles: Array3D[np.float64], start: Vector, radius: float) -> tuple[Vector, float]:
    """Move a ball out of the triangles. Return its center, and the radius that fits there."""
    position, last = start, Contact(radius, Vector(0.0, 0.0, 0.0))
    best, best_distance = start, -math.inf
    for _ in range(_MAX_ITERATIONS):
        # Find the deepest overlap.
        distance, normal = radius, last.normal
        for index in range(len(triangles)):
            contact = _contact(triangles, index, position)
            if contact.distance < distance:
                distance, normal = contact
        if distance >= radius * (1 - _SKIN / 2):
            return position, radius
        if distance > best_distance + radius * _SKIN:
            best, best_distance = position, distance

        # Leave it without undoing the last push. Between parallel faces, go to the middle.
        direction = add_scaled(normal, last.normal, -min(dot(normal, last.normal), 0.0))
        gain = dot(direction, normal)
        if gain > 1e-4:
            push = scaled(direction, (radius - distance) / gain)
        else:
            push = scaled(normal, (last.distance - distance) / 2)

        # A step shorter than the distance to the nearest triangle can't cross any other.
        max_step = max(0.9 * distance, radius * _SKIN)
        push = scaled(push, max_step / max(length(push), max_step))
        position = add_scaled(position, push, 1.0)
        last = Contact(distance + dot(push, normal), normal)
        if length(subtract(position, start)) > MAX_PUSH * radius:
            break
    return best, max(best_distance, radius * _SKIN)


@helper
def _deflect(move: Vector, last: Vector, normals: Array2D[np.float64], count: int) -> Vector:
    """Add a plane to the `count` so far, and return the nearest move that enters none of them."""
    normals[count, 0], normals[count, 1], normals[count, 2] = last
    tolerance = -_ROUNDING * length(move) / 2
    result = add_scaled(move, last, -min(dot(move, last), 0.0))
    for second in range(count):
        if dot(result, vector_of(normals[second])) < tolerance:
            # Two planes leave only the crease between them, and a third may close that too.
            crease = cross(last, vector_of(normals[second]))
            result = scaled(crease, dot(move, crease) / max(dot(crease, crease), 1e-300))
            for third in range(second):
                if dot(result, vector_of(normals[third])) < tolerance:
                    result = Vector(0.0, 0.0, 0.0)
    return result


@kernel
def slide_ball(
    triangles: Array3D[np.float64],
    start: tuple[float, float, float],
    radius: float,
    whole_move: tuple[float, float, float],
    min_ground_y: float,
    normals: Array2D[np.float64],
) -> tuple[float, float, float, bool]:
    """Return where a ball ends up, and whether it came to rest before the move was over.

    A contact is ground if its normal's y is at least `min_ground_y`. `normals` is scratch space,
    with a row for each plane.
    """
    # In a gap that is too narrow the ball shrinks, so that it can still slide out.
    position, radius = _push_out(triangles, Vector(start[0], start[1], start[2]), radius)
    wanted = Vector(whole_move[0], whole_move[1], whole_move[2])
    move, up, count = wanted, Vector(0.0, 1.0, 0.0), 0
    max_leg = max(radius, length(wanted) / _MAX_LEGS)
    for _ in range(len(normals) // 2):
        # Go as far as the first contact.
        leg = max_leg / max(length(move), max_leg) if count else 1.0
        free, normal = _first_impact(triangles, position, radius, scaled(move, leg))
        t = free * leg
        position = add_scaled(position, move, t)
        if t == 1:
            return position.x, position.y, position.z, False
        wanted = scaled(wanted, 1 - t)

        # Try the wanted direction again after each leg, since the surface may have ended.
        if free == 1:
            move, up, count = wanted, Vector(0.0, 1.0, 0.0), 0
            continue

        # Keep the planes that the ball touches here, and forget those that it has left behind.
        if t * length(move) > radius * _SKIN:
            up, count = Vector(0.0, 1.0, 0.0), 0

        # On the ground a fall presses straight into the surface, so that it causes no sliding.
        if normal.y >= min_ground_y:
            up = normal
        fall = min(wanted.y, 0.0)
        pressing = add_scaled(Vector(wanted.x, wanted.y - fall, wanted.z), up, fall)
        move = _deflect(pressing, normal, normals, count)
        count += 1

        # A steep slope is also an upright wall to a falling ball, which so can't be pushed up it.
        wall = Vector(normal.x, 0.0, normal.z)
        is_steep = 0 < normal.y < min_ground_y
        if fall < 0 and is_steep and dot(move, wall) < -_ROUNDING * length(move):
            move = _deflect(pressing, scaled(wall, 1 / length(wall)), normals, count)
            count += 1
        if length(move) <= _ROUNDING * length(wanted):
            break
    return position.x, position.y, position.z, True
