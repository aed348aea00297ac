"""Collisions with meshes and models."""

import math
from collections.abc import Sequence

import numpy as np

from retro3d import limits
from retro3d.argument_errors import public
from retro3d.errors import check_range
from retro3d.geometry.bvh import build_bvh, cast_ray, find_in_box
from retro3d.geometry.collision import MAX_COORDINATE, Solid, check_vector
from retro3d.geometry.quaternion import NO_TURN, Quaternion
from retro3d.geometry.vector import ORIGIN, Vector
from retro3d.gfx.mesh.mesh import Mesh
from retro3d.gfx.mesh.model import Model
from retro3d.kernels.signatures import Array3D


@public
class Collider(Solid):
    """A Collider is a copy of some triangles that stops rays and balls, from either side.

    It is placed as `draw_mesh` places a mesh. A list joins meshes, models and other colliders.
    """

    def __init__(
        self,
        shape: Mesh | Model | Solid | Sequence[Mesh | Model | Solid],
        position: Vector = ORIGIN,
        orientation: Quaternion = NO_TURN,
        scale: float | Vector = 1.0,
    ) -> None:
        w, x, y, z = orientation
        check_range("orientation's length", math.hypot(w, x, y, z), 1e-9, 1e9)
        turn = Quaternion(w, x, y, z).unit()
        scales = check_vector("scale", scale if np.iterable(scale) else (scale,) * 3)  # type: ignore[arg-type]
        matrix = np.array([turn.right, turn.up, -turn.forward]) * np.array(scales)[:, None]

        parts = _parts_of(shape)
        if sum(map(_triangle_count, parts)) > limits.MODEL_TRIANGLES:
            raise ValueError(f"shape must have at most {limits.MODEL_TRIANGLES:,} triangles")
        local = np.concatenate([np.empty((0, 3, 3)), *map(_triangles_of, parts)])
        placed = np.full(local.shape, check_vector("position", position))
        with np.errstate(all="ignore"):
            # Unlike a matrix product, this rounds a shared vertex alike in each of its triangles.
            for axis in range(3):
                placed += local[..., axis, None] * matrix[axis]
        is_finite = (abs(placed) <= MAX_COORDINATE).all(axis=(1, 2))
        self._triangles, self._boxes = build_bvh(placed[is_finite])

    def _cast(self, origin: Vector, direction: Vector, reach: float) -> tuple[float, Vector] | None:
        distance, x, y, z = cast_ray(self._triangles, self._boxes, origin[:], direction[:], reach)
        return (distance, Vector(x, y, z)) if distance >= 0 else None

    def _triangles_in(self, low: Vector, high: Vector) -> Array3D[np.float64]:
        search = self._boxes, len(self._triangles), low[:], high[:]
        found = np.empty(128, np.int64)
        count = find_in_box(*search, found)
        if count > len(found):
            found = np.empty(count, np.int64)
            find_in_box(*search, found)
        return self._triangles.take(found[:count], axis=0)


def _parts_of(shape: object) -> list[Mesh | Collider]:
    if isinstance(shape, Mesh | Collider):
        return [shape]
    items = shape.meshes if isinstance(shape, Model) else shape
    if not isinstance(items, list | tuple):
        raise TypeError(f"shape takes meshes, models and colliders, not {type(shape).__name__}")
    return [part for item in items for part in _parts_of(item)]


def _triangle_count(part: Mesh | Collider) -> int:
    return part.triangles if isinstance(part, Mesh) else len(part._triangles)


def _triangles_of(part: Mesh | Collider) -> Array3D[np.float64]:
    return part.vertices[part._faces] if isinstance(part, Mesh) else part._triangles
