"""The vertices of a box, a sphere and a plane, each around the origin."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from retro3d.errors import check_int, check_range

_MIN_SIZE, _MAX_SIZE, _MAX_SEGMENTS = 1e-9, 1e9, 512
#: Each side of a box has the directions in which u and v grow. Seen from outside, those are
#: right and down.
_SIDES = {
    "top": ((1, 0, 0), (0, 0, 1)),
    "bottom": ((1, 0, 0), (0, 0, -1)),
    "front": ((1, 0, 0), (0, -1, 0)),
    "back": ((-1, 0, 0), (0, -1, 0)),
    "right": ((0, 0, -1), (0, -1, 0)),
    "left": ((0, 0, 1), (0, -1, 0)),
}


class Surface(NamedTuple):
    vertices: NDArray[np.float64]
    faces: NDArray[np.int64]
    normals: NDArray[np.float64]
    uvs: NDArray[np.float64]


def box(size: ArrayLike, tile: float | None) -> Surface:
    """Each side has its own four vertices, since a corner has another normal on each side."""
    lengths = _lengths(size, 3)
    sides = [_side(name, lengths, tile, 1) for name in _SIDES]
    sides = [side._replace(faces=side.faces + 4 * n) for n, side in enumerate(sides)]
    return Surface(*map(np.concatenate, zip(*sides, strict=True)))


def plane(size: ArrayLike, tile: float | None, segments: int) -> Surface:
    """A plane is the top of a box that has no height."""
    width, depth = _lengths(size, 2)
    segments = check_int("segments", segments, 1, _MAX_SEGMENTS)
    return _side("top", np.array([width, 0, depth]), tile, segments)


def sphere(radius: float, segments: int) -> Surface:
    """In a UV sphere, u is the longitude, and v runs from the top pole to the bottom one."""
    radius = check_range("radius", radius, _MIN_SIZE, _MAX_SIZE)
    segments = check_int("segments", segments, 3, _MAX_SEGMENTS)
    uvs, faces = _lattice(segments, (segments + 1) // 2)
    longitude, polar_angle = (uvs * (2 * np.pi, np.pi)).T
    ring = np.sin(polar_angle)
    normals = np.column_stack(
        [-ring * np.sin(longitude), np.cos(polar_angle), -ring * np.cos(longitude)]
    )
    # Rounding makes the vertices that meet at the seam and the poles equal, so no crack shows.
    normals = normals.round(12)
    # Half of each square that touches a pole has no area.
    is_at_pole = uvs[faces, 1] % 1 == 0
    return Surface(radius * normals, faces[is_at_pole.sum(axis=1) < 2], normals, uvs)


def _side(name: str, lengths: NDArray[np.float64], tile: float | None, segments: int) -> Surface:
    axes = np.array(_SIDES[name], float)
    normal = np.cross(axes[1], axes[0])
    uvs, faces = _lattice(segments, segments)
    vertices = ((uvs - 0.5) @ axes + normal / 2) * lengths
    if tile is not None:
        uvs *= abs(axes) @ lengths / check_range("tile", tile, _MIN_SIZE, _MAX_SIZE)
    return Surface(vertices, faces, np.tile(normal, (len(uvs), 1)), uvs)


def _lattice(columns: int, rows: int) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
    """Divide the unit square into smaller ones. Return their corners, and two faces for each."""
    vs, us = np.indices((rows + 1, columns + 1))
    index = vs * (columns + 1) + us
    top_left, top_right = index[:-1, :-1], index[:-1, 1:]
    bottom_left, bottom_right = index[1:, :-1], index[1:, 1:]
    faces = np.dstack([top_left, bottom_left, bottom_right, top_left, bottom_right, top_right])
    return np.dstack([us / columns, vs / rows]).reshape(-1, 2), faces.reshape(-1, 3)


def _lengths(size: ArrayLike, count: int) -> NDArray[np.float64]:
    if np.shape(size) not in ((), (count,)):
        raise ValueError(f"size must be one number or {count}")
    lengths = np.broadcast_to(size, count).tolist()
    return np.array([check_range("size", length, _MIN_SIZE, _MAX_SIZE) for length in lengths])
