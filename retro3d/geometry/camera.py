"""Poses in 3D, and the perspective camera."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol, runtime_checkable

from retro3d.argument_errors import check_type, public
from retro3d.errors import check_range
from retro3d.geometry.quaternion import NO_TURN, Quaternion, look_rotation
from retro3d.geometry.vector import ORIGIN, UP, Vector

_FIELD_TYPES: dict[str, Any] = {"position": Vector, "orientation": Quaternion}


@runtime_checkable
class Frame(Protocol):
    """A Frame is what a camera needs to know of a Framebuffer."""

    @property
    def width(self) -> int: ...
    @property
    def height(self) -> int: ...
    @property
    def aspect(self) -> float: ...


class Pose(NamedTuple):
    """A Pose is a rigid transform: a position and an orientation."""

    position: Vector = ORIGIN
    orientation: Quaternion = NO_TURN

    def lerp(self, other: "Pose", t: float) -> "Pose":
        if t == 1:
            return other
        orientation = self.orientation.lerp(other.orientation, t)
        return Pose(self.position.lerp(other.position, t), orientation)

    def to_world(self, local: Vector) -> Vector:
        """Transform a point from local space to world space."""
        return self.position + self.orientation.rotate(local)


@public
@dataclass
class Camera:
    """A Camera starts at the origin, looking along -Z with +Y up. `fov` is horizontal degrees."""

    fov: float = 60.0
    position: Vector = ORIGIN
    orientation: Quaternion = NO_TURN
    near: float = 0.01
    #: The view's middle is this far above the line of sight, at depth 1. Only a Maze's camera has
    #: any, since the maze looks up and down by y-shearing.
    _shear = 0.0

    def __post_init__(self) -> None:
        half_width_of(self.fov)  # This checks it.

    def __setattr__(self, name: str, value: Any) -> None:
        # Converting here, and not in a property, keeps the many reads of draw calls free.
        kind = _FIELD_TYPES.get(name)
        if kind and type(value) is not kind:
            try:
                value = kind._make([float(item * 1.0) for item in value])  # `* 1.0` refuses text
            except (TypeError, OverflowError):
                check_type(name, value, kind)
                raise
        object.__setattr__(self, name, value)

    def half_width(self) -> float:
        """Return half the width of the view at depth 1."""
        return half_width_of(self.fov)

    def look_at(self, target: Vector, up: Vector = UP) -> None:
        """Turn to face a point. Looking straight down, the top of the view is towards -Z."""
        (x, y, z), (u, v, w) = self.position, target
        # Negating the difference gives -0.0 where there is none, which counts as a heading of -Z.
        forward = -(x - float(u * 1.0)), v - y, -(z - float(w * 1.0))
        object.__setattr__(self, "orientation", look_rotation(forward, up))

    def project(self, frame: Frame, point: Vector) -> tuple[float, float] | None:
        """Return a point's x and y in pixels, or None if it is behind the camera's near plane.

        They may be outside the frame. The center of the top-left pixel is (0.5, 0.5).
        """
        (x, y, z), axes = point, self.orientation
        offset = Vector(x, y, z) - self.position
        depth = offset.dot(axes.forward)
        if not (depth >= self.near and depth > 0):
            return None
        view_width = 2 * half_width_of(self.fov) * depth
        across = offset.dot(axes.right) / view_width
        down = (self._shear * depth - offset.dot(axes.up)) / view_width * frame.aspect
        return (0.5 + across) * frame.width, (0.5 + down) * frame.height

    def pixel_direction(self, frame: Frame, x: float, y: float) -> Vector:
        """Return the unit direction of the ray through a point in pixels. It undoes `project`."""
        return self.pointer_direction(x / frame.width, y / frame.height, frame.aspect)

    def pointer_direction(self, x: float, y: float, aspect: float = 16 / 9) -> Vector:
        """Return the unit direction of the ray through a pointer. Its x and y run from 0 to 1."""
        view_width = 2 * self.half_width()
        view_height = view_width / check_range("aspect", aspect, 1e-12, 1e12)
        local = Vector((x - 0.5) * view_width, (0.5 - y) * view_height + self._shear, -1.0)
        return self.orientation.rotate(local).unit()

    def fit(self, bounds: Iterable[Iterable[float]], aspect: float = 16 / 9) -> None:
        """Move, without turning, to where the box between two corners is wholly in view."""
        try:
            low, high = (Vector(*map(float, corner)) for corner in bounds)
        except (TypeError, ValueError):
            raise TypeError("bounds must be two corners of three numbers each") from None
        aspect = check_range("aspect", aspect, 1e-12, 1e12)
        radius = (high - low).length() / 2 or 1.0
        half_angle = math.atan(self.half_width() / max(aspect, 1))
        offset = self.orientation.forward * (-radius / math.sin(half_angle))
        self.position = low.lerp(high, 0.5) + offset
        self.near = min(max(radius / 100, 1e-9), 1e9)


def half_width_of(fov: float) -> float:
    """Return half the width at depth 1 of a field of view in degrees."""
    return math.tan(math.radians(check_range("fov", fov, 0.01, 179)) / 2)


def focal_length(camera: Camera, columns: int) -> float:
    """Return how many pixels wide one unit is at depth 1, in an image of this many columns."""
    return columns / 2 / half_width_of(camera.fov)


def horizontal_fov(vertical_fov: float, aspect: float) -> float:
    """Convert a vertical field of view to a horizontal one. Both are in degrees."""
    half_width = math.tan(math.radians(vertical_fov) / 2) * aspect
    return min(max(2 * math.degrees(math.atan(half_width)), 1), 160)
