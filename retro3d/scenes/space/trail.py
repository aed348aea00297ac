"""Record where a ship has been, and draw it as a glowing ribbon: a strip of triangles."""

from collections import deque
from typing import NamedTuple

import numpy as np

from retro3d.geometry.camera import Camera, Pose
from retro3d.geometry.vector import Vector
from retro3d.gfx.color import dimmed
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.gfx.mesh.clusters import Geometry, padded
from retro3d.gfx.mesh.draw import fill

_SEGMENTS, _SPACING, _FADE_SECONDS = 16, 2.0, 2.0
_TAIL, _HALF_WIDTH = Vector(0.0, 0.0, 0.42), 0.11  # in the ship's own space
#: Each segment is two triangles and their backs, since a ribbon has two sides.
_QUADS = 2 * np.arange(_SEGMENTS)[:, None, None] + [(0, 1, 2), (2, 1, 3), (2, 1, 0), (3, 1, 2)]
_FACES = _QUADS.reshape(-1, 3).T.astype(np.uint32, order="C")
_TAPER = 1 - np.arange(_SEGMENTS) / _SEGMENTS


class TrailPoint(NamedTuple):
    center: Vector
    to_edge: Vector
    seconds: float  # when the ship was there


class Trail:
    def __init__(self, scale: float = 1.0) -> None:
        self._scale = scale
        self.points: deque[TrailPoint] = deque(maxlen=_SEGMENTS)  # newest first

    def _point_behind(self, ship: Pose, seconds: float) -> TrailPoint:
        to_edge = ship.orientation.right * (_HALF_WIDTH * self._scale)
        return TrailPoint(ship.to_world(_TAIL * self._scale), to_edge, seconds)

    def follow(self, ship: Pose, seconds: float) -> None:
        """Add evenly spaced points, up to the ship's tail."""
        tail, points = self._point_behind(ship, seconds), self.points
        if not points:
            points.append(tail)
        while (gap := (tail.center - points[0].center).length()) >= _SPACING:
            center = points[0].center.lerp(tail.center, _SPACING / gap)
            points.appendleft(tail._replace(center=center))

    def draw(self, frame: Framebuffer, camera: Camera, color: int, ship: Pose, now: float) -> None:
        past = [point for point in self.points if point.seconds <= now]
        points = [self._point_behind(ship, now), *past]
        points += points[-1:] * (_SEGMENTS + 1 - len(points))  # The spare segments have no area.
        centers, to_edges = np.hsplit(np.array([(*p.center, *p.to_edge) for p in points]), 2)
        edges = np.stack([centers - to_edges, centers + to_edges], axis=1).reshape(-1, 3)
        # It fades with age, and also toward its end, so that the last segment doesn't pop out.
        brightness = np.zeros(_SEGMENTS)
        brightness[: len(past)] = [1 - (now - point.seconds) / _FADE_SECONDS for point in past]
        colors = dimmed(color, brightness * _TAPER).astype(np.uint32).repeat(4)
        vertices = np.zeros((3, padded(len(edges))), np.float32)
        vertices.T[: len(edges)] = edges - ship.position  # Far out, float32 would be too coarse.
        fill(frame, Geometry(vertices, _FACES, colors), camera, Pose(ship.position), "add")
