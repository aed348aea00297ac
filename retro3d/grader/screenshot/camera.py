"""A model of a student's raycaster camera, with its common mistakes as options."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from retro3d.formats.cub.cells import Shape
from retro3d.formats.cub.model import CubMap

Floats = NDArray[np.floating]
_RAYS = 8192
_RIGHTWARD = np.array([1, -1, -1, 1])  # the sign of x or y along each face
_MAX_STEPS = 1000  # a wall beyond these is under a pixel high


class WallPanorama:
    """A WallPanorama holds the wall in every direction from one position, found by DDA."""

    def __init__(self, cub: CubMap, x: float, y: float) -> None:
        self.position = np.array([x, y])
        grid = np.pad(cub.grid, 1)
        stops = np.array([t.kind.shape >= Shape.PANEL and t.kind.blocks for t in cub.tiles])
        is_plain = np.array([t.kind.shape == Shape.BLOCK and not t.frames for t in cub.tiles])
        angles = (np.arange(_RAYS) + 0.5) * 2 * np.pi / _RAYS
        ray = np.stack([np.cos(angles), -np.sin(angles)], axis=-1)
        cell = np.tile(np.floor(self.position).astype(int), (_RAYS, 1))
        axis, live = np.zeros(_RAYS, int), np.arange(_RAYS)
        # Step every live ray across its nearest grid line, until it enters a wall.
        for _ in range(_MAX_STEPS):
            axis[live] = np.argmin(
                (cell[live] + (ray[live] > 0) - self.position) / ray[live], axis=1
            )
            cell[live, axis[live]] += np.where(ray[live, axis[live]] > 0, 1, -1)
            live = live[~stops[grid[cell[live, 1] + 1, cell[live, 0] + 1]]]
            if not len(live):
                break
        is_rising = ray[np.arange(_RAYS), axis] > 0
        self.axis = axis  # 0 where the ray crossed a line of constant x
        self.line = cell[np.arange(_RAYS), axis] + ~is_rising
        self.face = 2 * (1 - axis) + is_rising  # in the order of FACES
        self.is_plain = is_plain[grid[cell[:, 1] + 1, cell[:, 0] + 1]]


class Pose(NamedTuple):
    """A Pose holds a camera's discrete parameters, which the search tries one by one."""

    panorama: WallPanorama
    angle: float  # degrees
    is_mirrored: bool = False
    is_fisheye: bool = False
    has_even_angles: bool = False  # rays a fixed angle apart, in place of a camera plane


class Lens(NamedTuple):
    """A Lens holds a camera's continuous parameters, which are fitted."""

    plane: float  # the tangent of half the field of view
    height: float  # of a wall one cell away, in screen heights
    drop: float = 0.0  # of the horizon, in the same unit
    turn: float = 0.0  # radians

    @property
    def fov(self) -> float:
        return float(np.degrees(2 * np.arctan(self.plane)))


class Hits(NamedTuple):
    """Hits holds what the ray of each screen column meets."""

    depth: Floats
    along: Floats  # cells along the wall, rising to the right; the fraction is the texture's u
    face: NDArray[np.intp]
    line: NDArray[np.intp]
    is_plain: NDArray[np.bool_]  # not a door, nor a wall with a texture of its own
    dx: Floats  # from the camera
    dy: Floats


def cast(pose: Pose, plane: Floats | float, screen_x: Floats, turn: float = 0.0) -> Hits:
    """Return the wall that shows at each `screen_x`, which runs from -1 to 1."""
    panorama = pose.panorama
    offset = screen_x * np.arctan(plane) if pose.has_even_angles else np.arctan(screen_x * plane)
    angle = np.radians(pose.angle) + turn + (offset if pose.is_mirrored else -offset)
    nearest = np.floor(angle * _RAYS / (2 * np.pi)).astype(int) % _RAYS
    axis, line, face = panorama.axis[nearest], panorama.line[nearest], panorama.face[nearest]
    dx, dy = np.cos(angle), -np.sin(angle)
    distance = abs(line - panorama.position[axis]) / np.maximum(abs(np.where(axis, dy, dx)), 1e-9)
    distance = distance.clip(1e-6, _MAX_STEPS)
    along = (panorama.position[1 - axis] + distance * np.where(axis, dx, dy)) * _RIGHTWARD[face]
    depth = distance if pose.is_fisheye else distance * np.cos(offset)
    return Hits(depth, along, face, line, panorama.is_plain[nearest], distance * dx, distance * dy)


def column_centers(count: int) -> Floats:
    return (2 * np.arange(count) + 1) / count - 1
