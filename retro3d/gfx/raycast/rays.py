"""Casting a ray through the grid."""

from typing import NamedTuple

import numpy as np

from retro3d.gfx.raycast.eye import Eye
from retro3d.gfx.raycast.grid import (
    BLOCK,
    COORDINATE_BITS,
    EAST,
    EMPTY,
    NORTH,
    PANEL_ALONG_X,
    PROP,
    SOUTH,
    WEST,
    WIDE_OPEN,
    Grid,
)
from retro3d.kernels.jit import helper
from retro3d.kernels.signatures import Array1D

# A hit is one int: the cell's x and y, the face, and whether the ray went past a door.
_FACE_SHIFT = 2 * COORDINATE_BITS
PAST_A_DOOR = 1 << (_FACE_SHIFT + 2)
_COORDINATE = 2**COORDINATE_BITS - 1


class Sightings(NamedTuple):
    """A list of the props' cells that rays crossed. A cell's number is `y * columns + x`."""

    cells: Array1D[np.int32]
    is_listed: Array1D[np.uint8]  # for each cell's number


@helper
def _first_crossing(position: float, direction: float) -> tuple[int, float, float]:
    """On one axis: the step, the distance to the first grid line, and that between lines."""
    gap = 1.0 / (abs(direction) + 1e-300)  # a ray along the other axis never gets there
    inside = position - int(position)
    if direction < 0.0:
        return -1, inside * gap, gap
    return 1, (1.0 - inside) * gap, gap


@helper
def _meets_panel(across: float, toward: float, along: float, drift: float, slide: int) -> bool:
    """Whether a ray hits what is left of a door's panel.

    The ray starts `across` and `along` the panel from the cell's corner, and moves `toward` it
    and by `drift` along it.
    """
    if toward == 0.0:
        return False
    depth = (0.5 - across) / toward
    return depth > 0.0 and slide / WIDE_OPEN <= along + depth * drift < 1.0


@helper
def _list_prop(sightings: Sightings, listed: int, cell: int) -> int:
    """Add a cell to the `listed` ones unless it is among them, and return how many there are."""
    if sightings.is_listed[np.uintp(cell)]:
        return listed
    sightings.is_listed[np.uintp(cell)] = 1
    sightings.cells[np.uintp(listed)] = cell
    return listed + 1


@helper
def cast_ray(
    grid: Grid, eye: Eye, column: int, sightings: Sightings, listed: int
) -> tuple[int, int]:
    """Step from grid line to grid line, always to the nearer one, until something is hit.

    Each step moves along one axis only, so a ray can't slip between two walls that touch corners.
    Returns the hit, and how many props are listed.
    """
    sideways = eye.leftmost + column * eye.spread
    ray_x, ray_y = eye.ahead_x - eye.ahead_y * sideways, eye.ahead_y + eye.ahead_x * sideways
    step_x, next_x, gap_x = _first_crossing(eye.x, ray_x)
    step_y, next_y, gap_y = _first_crossing(eye.y, ray_y)
    face_x, face_y = (EAST if step_x > 0 else WEST), (SOUTH if step_y > 0 else NORTH)
    x, y, face, passed = int(eye.x), int(eye.y), -1, 0
    while True:
        cell = np.uintp(y), np.uintp(x)  # unsigned, or Numba checks for negative indices
        shape = grid.shapes[cell]
        if shape == EMPTY:
            pass
        elif shape == BLOCK:
            if face >= 0:  # an eye inside a block sees out of it
                break
        elif shape == PROP:
            listed = _list_prop(sightings, listed, y * grid.shapes.shape[1] + x)
        else:
            if shape == PANEL_ALONG_X:
                face, across, toward, along, drift = face_y, eye.y - y, ray_y, eye.x - x, ray_x
            else:
                face, across, toward, along, drift = face_x, eye.x - x, ray_x, eye.y - y, ray_y
            if _meets_panel(across, toward, along, drift, grid.slides[cell]):
                break
            passed = PAST_A_DOOR
        if next_y <= next_x:
            y, next_y, face = y + step_y, next_y + gap_y, face_y
        else:
            x, next_x, face = x + step_x, next_x + gap_x, face_x
    return x | y << COORDINATE_BITS | face << _FACE_SHIFT | passed, listed


@helper
def parts_of(hit: int) -> tuple[int, int, int]:
    """The cell's x and y, and the face."""
    return hit & _COORDINATE, hit >> COORDINATE_BITS & _COORDINATE, hit >> _FACE_SHIFT & 3
