"""A model of a student's raycaster camera, with its common mistakes as options."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from retro3d.formats.cub.cells import Shape
from retro3d.formats.cub.model import CubMap

Floats = NDArray[np.floating]
Flags = NDArray[np.bool_]
Indices = NDArray[np.intp]
Pose = tuple[float, float, float]  # x and y in cells, and the heading in degrees

FISHEYE, FISHEYE_TWICE, STAIRS = "fisheye", "fisheye-twice", "stairs"
#: Each form of stairs adds this to a distance before it drops the fraction.
_ROUNDINGS = {STAIRS: 0.01, f"{STAIRS} rounded": 0.51, f"{STAIRS} rounded up": 0.99}
#: These faults take a wall's height from a wrong distance. The first word is the fault's name.
DEPTH_FAULTS = FISHEYE, FISHEYE_TWICE, *_ROUNDINGS
#: These faults show only on a wall that is taller than the window.
SQUASHED, SLIPPED = NEAR_FAULTS = "squashed-near-wall", "slipped-near-wall"
TALLEST = 8.0  # of a wall, in screen heights; a taller one shows too little of its texture
_RIGHTWARD = np.array([1, -1, -1, 1])  # the sign of x or y along each face
_MAX_STEPS = 1000  # a wall beyond these is under a pixel high
_PADDING = 2


class Camera(NamedTuple):
    """A Camera says where a program stands, and how it turns rays into columns of wall."""

    x: float
    y: float
    angle: float  # degrees
    plane: float = 0.66  # the tangent of half the field of view
    height: float = 1.0  # of a wall one cell away, in screen heights
    drop: float = 0.0  # of the horizon, in the same unit
    is_mirrored: bool = False
    has_even_angles: bool = False  # rays a fixed angle apart, in place of a camera plane
    height_fault: str = ""

    @property
    def fov(self) -> float:
        return float(np.degrees(2 * np.arctan(self.plane)))

    def ray_angles(self, screen_x: Floats) -> Floats:
        """Return the direction in radians of the ray at each `screen_x`, from -1 to 1."""
        if self.has_even_angles:
            offsets = screen_x * np.arctan(self.plane)
        else:
            offsets = np.arctan(screen_x * self.plane)
        return np.radians(self.angle) + (offsets if self.is_mirrored else -offsets)


class Targets(NamedTuple):
    """Targets holds the wall that each ray meets."""

    face: Indices  # in the order of FACES
    line: Indices  # the y of a north or south wall, or the x of a west or east one
    is_plain: Flags  # not a door, nor a wall with a texture of its own


class Hits(NamedTuple):
    """Hits holds where each ray meets its wall."""

    targets: Targets
    depth: Floats  # the distance that the camera takes the wall's height from
    along: Floats  # cells along the wall, rising to the right; the fraction is the texture's u
    dx: Floats  # from the camera
    dy: Floats


class Walls:
    """Walls holds the cells of a map that stop a ray."""

    def __init__(self, cub: CubMap) -> None:
        grid = np.pad(cub.grid, _PADDING)
        stops = [tile.kind.shape >= Shape.PANEL and tile.kind.blocks for tile in cub.tiles]
        is_plain = [tile.kind.shape == Shape.BLOCK and not tile.frames for tile in cub.tiles]
        self._stops, self._is_plain = np.array(stops)[grid], np.array(is_plain)[grid]

    def is_open(self, x: ArrayLike, y: ArrayLike) -> Flags:
        """Return whether a player could stand at each of these positions."""
        rows, columns = (np.floor(place).astype(int) + _PADDING for place in (y, x))
        height, width = self._stops.shape
        return ~self._stops[rows.clip(0, height - 1), columns.clip(0, width - 1)]

    def trace(self, x: ArrayLike, y: ArrayLike, angles: Floats) -> Targets:
        """Return the wall that each ray meets, found by DDA."""
        x, y, angles = np.broadcast_arrays(x, y, angles)
        start = np.stack([x.ravel(), y.ravel()]) + _PADDING
        ray = np.stack([np.cos(angles).ravel(), -np.sin(angles).ravel()])
        ray[ray == 0] = 1e-12
        cell, step = np.floor(start).astype(int), np.where(ray > 0, 1, -1)
        to_line = (cell + (ray > 0) - start) / ray
        axis = np.zeros(angles.size, int)  # 0 where the ray crossed a line of constant x
        every = live = np.arange(angles.size)
        # Step every live ray across its nearest grid line, until it enters a wall.
        for _ in range(_MAX_STEPS):
            axis[live] = to_line[1, live] < to_line[0, live]
            crossed = axis[live], live
            cell[crossed] += step[crossed]
            to_line[crossed] += 1 / abs(ray[crossed])
            live = live[~self._stops[cell[1, live], cell[0, live]]]
            if not len(live):
                break
        is_rising = ray[axis, every] > 0
        face, line = 2 * (1 - axis) + is_rising, cell[axis, every] + ~is_rising - _PADDING
        fields = face, line, self._is_plain[cell[1], cell[0]]
        return Targets(*(field.reshape(angles.shape) for field in fields))

    def cast(self, camera: Camera, screen_x: Floats) -> Hits:
        """Return what shows at each `screen_x`."""
        angles = camera.ray_angles(screen_x)
        return project(camera, angles, self.trace(camera.x, camera.y, angles))


def project(camera: Camera, angles: Floats, targets: Targets) -> Hits:
    """Return where rays in these directions meet walls that are already known."""
    dx, dy, is_level = np.cos(angles), -np.sin(angles), targets.face < 2
    gap = abs(targets.line - np.where(is_level, camera.y, camera.x))
    length = (gap / np.maximum(abs(np.where(is_level, dy, dx)), 1e-9)).clip(1e-6, _MAX_STEPS)
    along = np.where(is_level, camera.x + length * dx, camera.y + length * dy)
    corrections = {FISHEYE: 0, FISHEYE_TWICE: 2}.get(camera.height_fault, 1)
    depth = length * np.cos(angles - np.radians(camera.angle)) ** corrections
    if camera.height_fault in _ROUNDINGS:
        depth = np.maximum(np.floor(depth + _ROUNDINGS[camera.height_fault]), 0.1)
    return Hits(targets, depth, along * _RIGHTWARD[targets.face], length * dx, length * dy)


def wall_ends(heights: Floats, drop: float, fault: str) -> tuple[Floats, Floats]:
    """Return the top and bottom of walls of these heights. The screen runs from 0 to 1."""
    heights = heights.clip(0.002, 1 if fault == SQUASHED else TALLEST)
    top = 0.5 + drop - heights / 2
    if fault == SLIPPED:
        top = np.maximum(top, 0)
    return top, top + heights


def drawn_ends(camera: Camera, hits: Hits) -> tuple[Floats, Floats]:
    """Return the top and bottom of each wall as the camera draws it."""
    return wall_ends(camera.height / hits.depth, camera.drop, camera.height_fault)


def turn_between(start: ArrayLike, end: ArrayLike) -> Floats:
    """Return the shortest turn from one heading to another, in degrees."""
    return (np.subtract(end, start) + 180) % 360 - 180


def column_centers(count: int) -> Floats:
    return (2 * np.arange(count) + 1) / count - 1
