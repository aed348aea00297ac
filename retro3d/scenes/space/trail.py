"""Record where a ship has been, and draw it as a glowing ribbon: a strip of triangles."""

import math
from collections.abc import Sequence

import numpy as np

from retro3d.geometry.camera import Camera, Pose
from retro3d.geometry.vector import Vector
from retro3d.gfx.color import BLACK, mix
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.gfx.mesh.clusters import Geometry, padded
from retro3d.gfx.mesh.draw import fill
from retro3d.kernels.jit import kernel
from retro3d.kernels.signatures import Array1D, Array2D

_SEGMENTS, _SPACING, _FADE_SECONDS = 16, 2.0, 2.0
_TAIL, _HALF_WIDTH = Vector(0.0, 0.0, 0.42), 0.11  # in the ship's own space
#: A point is a row of seven numbers: its center, the offset to one edge, and when it was made.
_CENTER, _TO_EDGE, _SECONDS = 0, 3, 6
#: A ribbon has two vertices at each end of a segment, and two triangles in it.
_VERTICES, _TRIANGLES = 2 * (_SEGMENTS + 1), 2 * _SEGMENTS


class Trail:
    def __init__(self, color: int, scale: float = 1.0) -> None:
        self.color, self._tail, self._half_width = color, _TAIL * scale, _HALF_WIDTH * scale
        self.points = np.zeros((0, 7))  # newest first
        self._newest: Vector | None = None

    def follow(self, ship: Pose, seconds: float) -> None:
        """Add evenly spaced points, up to the ship's tail."""
        tail = ship.to_world(self._tail)
        newest = self._newest or self._add(tail, ship, seconds)
        while (gap := math.dist(tail, newest)) >= _SPACING:
            newest = self._add(newest.lerp(tail, _SPACING / gap), ship, seconds)

    def point_behind(self, ship: Pose, seconds: float) -> tuple[float, ...]:
        return *ship.to_world(self._tail), *ship.orientation.right * self._half_width, seconds

    def _add(self, center: Vector, ship: Pose, seconds: float) -> Vector:
        point = *center, *self.point_behind(ship, seconds)[_TO_EDGE:]
        self.points = np.concatenate([[point], self.points[: _SEGMENTS - 1]])
        self._newest = center
        return center


def draw_trails(
    frame: Framebuffer, camera: Camera, trails: Sequence[tuple[Trail, Pose]], now: float
) -> None:
    """Draw each trail up to its ship, all as one mesh."""
    vertices = np.zeros((3, padded(len(trails) * _VERTICES)), np.float32)
    faces = np.empty((3, len(trails) * _TRIANGLES), np.uint32)
    colors = np.empty(len(trails) * _TRIANGLES, np.uint32)
    origin = camera.position  # Far out in the world, float32 would be too coarse.
    for index, (trail, ship) in enumerate(trails):
        tail = np.array(trail.point_behind(ship, now))
        _build_ribbon(tail, trail.points, trail.color, origin[:], index, vertices, faces, colors)
    fill(frame, Geometry(vertices, faces, colors, is_two_sided=True), camera, Pose(origin), "add")


@kernel
def _build_ribbon(
    tail: Array1D[np.float64],
    points: Array2D[np.float64],
    color: int,
    origin: tuple[float, float, float],
    index: int,
    vertices: Array2D[np.float32],
    faces: Array2D[np.uint32],
    colors: Array1D[np.uint32],
) -> None:
    """Write the mesh's ribbon number `index`, from the point at a ship's tail through the rest."""
    # A frame between two steps has yet to reach the newest points.
    first, now = 0, tail[_SECONDS]
    while first < len(points) and points[first, _SECONDS] > now:
        first += 1
    past = points[first:]
    for n in range(_SEGMENTS + 1):
        # Put a vertex at each edge. Spare segments repeat the last point, so they have no area.
        point = past[min(n, len(past)) - 1] if n and len(past) else tail
        vertex = index * _VERTICES + 2 * n
        for axis in range(3):
            center, to_edge = point[_CENTER + axis] - origin[axis], point[_TO_EDGE + axis]
            vertices[axis, vertex], vertices[axis, vertex + 1] = center - to_edge, center + to_edge
        if n == 0:
            continue

        # It fades with age, and also toward its end, so that the last segment doesn't pop out.
        youth = max(1 - (now - point[_SECONDS]) / _FADE_SECONDS, 0.0)
        light = mix(BLACK, color, int(256 * youth * (1 - (n - 1) / _SEGMENTS)))
        for half in range(2):
            face = index * _TRIANGLES + 2 * (n - 1) + half
            colors[face] = light
            for corner in range(3):
                faces[corner, face] = vertex - 2 + half + corner
