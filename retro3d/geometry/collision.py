"""The collision calls that meshes, grids and terrain share."""

import math
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from retro3d.argument_errors import public
from retro3d.errors import check_range
from retro3d.geometry.sweep import MAX_PLANES, MAX_PUSH, slide_ball
from retro3d.geometry.vector import Vector
from retro3d.kernels.signatures import Array3D

MAX_COORDINATE = 1e12
_MAX_STEPS = 10_000
_GROUND_GAP = 0.05  # A ball stands on ground that is within this many radii below it.
_BOX_CORNERS = np.array(list(product((False, True), repeat=3)))
_BOX_SIDES = np.array(
    [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
)
#: For each coordinate of a box's 12 triangles, this tells whether it is the highest corner's.
_IS_HIGH = _BOX_CORNERS[_BOX_SIDES[:, [0, 1, 2, 0, 2, 3]]].reshape(36, 3)


class Hit(NamedTuple):
    """A Hit is where a ray meets a surface. The normal has length 1, and faces the ray."""

    distance: float
    point: Vector
    normal: Vector


@public
class Solid:
    """A Solid is something that stops rays and balls.

    A subclass writes `_cast` and `_triangles_in`, whose arguments are already checked. One that has
    an inside writes `_escape` too, and one whose triangles cost by the area sets `_max_step`.
    """

    #: A longer move is made in steps of this length, so `_triangles_in` gets only small boxes.
    _max_step = math.inf

    def _cast(self, origin: Vector, direction: Vector, reach: float) -> tuple[float, Vector] | None:
        """Return the distance and unit normal of a unit ray's first hit. `reach` may be inf."""
        raise NotImplementedError

    def _triangles_in(self, low: Vector, high: Vector) -> Array3D[np.float64]:
        """Return the (n, 3, 3) corners of at least the triangles that reach into a box.

        Hidden and repeated triangles do no harm. `box_triangles` makes those of boxes.
        """
        raise NotImplementedError

    def _escape(self, position: Vector, radius: float) -> Vector:
        """Return a point in the open for a ball whose center is buried, and otherwise its own."""
        return position

    def ray(self, origin: Vector, direction: Vector, reach: float = math.inf) -> Hit | None:
        """Return the first hit within `reach`, or None. The direction's length doesn't matter."""
        origin, direction = check_vector("origin", origin), check_vector("direction", direction)
        reach, length = check_range("reach", reach, 0, math.inf), direction.length()
        if not length:
            raise ValueError("direction must not be zero")
        direction = Vector(direction.x / length, direction.y / length, direction.z / length)
        found = self._cast(origin, direction, reach)
        if found is None or found[0] > reach:
            return None
        distance, normal = float(found[0]), Vector(*map(float, found[1]))
        return Hit(distance, origin + direction * distance, normal)

    def slide(self, position: Vector, radius: float, move: Vector, max_slope: float = 45) -> Vector:
        """Return where a ball ends up when it tries to move, sliding along what it meets.

        A ball that falls on a slope of up to `max_slope` degrees stays where it lands. While
        the move has a downward part, the ball can't climb a steeper slope.
        """
        return self._slide(position, radius, check_vector("move", move), max_slope)[0]

    def is_on_ground(self, position: Vector, radius: float, max_slope: float = 45) -> bool:
        """Return whether something just below a ball holds it up, so that it could jump."""
        return self._slide(position, radius, Vector(0.0, -_GROUND_GAP * radius, 0.0), max_slope)[1]

    def _slide(
        self, position: Vector, radius: float, move: Vector, max_slope: float
    ) -> tuple[Vector, bool]:
        """Return where a ball ends up, and whether it came to rest."""
        radius = check_range("radius", radius, 1e-6, 1e6)
        position = self._escape(check_vector("position", position), radius)
        # The margin lets a ramp of exactly `max_slope` count as ground, however it was rounded.
        min_ground_y = math.cos(math.radians(check_range("max_slope", max_slope, 0, 89))) - 1e-6
        steps = max(math.ceil(move.length() / self._max_step), 1)
        step, normals = move * (1 / steps), np.empty((MAX_PLANES, 3))
        # A fall that is turned towards a slope can lengthen the path by up to the square root of 2.
        extent = 1.5 * step.length() + (1 + MAX_PUSH) * radius
        corner = Vector(extent, extent, extent)
        for _ in range(min(steps, _MAX_STEPS)):
            near = np.ascontiguousarray(
                self._triangles_in(position - corner, position + corner), np.float64
            ).reshape(-1, 3, 3)
            x, y, z, is_at_rest = slide_ball(
                near, position[:], radius, step[:], min_ground_y, normals
            )
            position = Vector(float(x), float(y), float(z))
            if is_at_rest:
                return position, True
        if steps > _MAX_STEPS:
            raise ValueError(f"move must be at most {_MAX_STEPS * self._max_step:g} long")
        return position, False


def check_vector(name: str, values: Vector) -> Vector:
    """Return three numbers as a Vector of floats. Raise ValueError if one is NaN or too large."""
    x, y, z = values
    if not max(abs(x), abs(y), abs(z)) <= MAX_COORDINATE or math.isnan(x + y + z):
        raise ValueError(f"{name} must be 3 numbers within ±{MAX_COORDINATE:g}, not {(x, y, z)}")
    return Vector(float(x), float(y), float(z))


def box_triangles(lows: ArrayLike, highs: ArrayLike) -> Array3D[np.float64]:
    """Return the triangles of axis-aligned boxes, given their (n, 3) lowest and highest corners."""
    low, high = (np.asarray(corners, np.float64).reshape(-1, 1, 3) for corners in (lows, highs))
    return np.where(_IS_HIGH, high, low).reshape(-1, 3, 3)
