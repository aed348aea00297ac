"""What is worked out once for a level that has moved: its shadows, and its tiles' bounds."""

import numpy as np
from numpy.typing import NDArray

from retro3d.geometry.vector import Vector
from retro3d.gfx.terrain.grid import HEIGHT, HIGH, LOW, SUNLIGHT, TILE, Grids, place_in_outer
from retro3d.kernels.jit import helper, kernel
from retro3d.kernels.signatures import Array3D

_PENUMBRA, _PENUMBRA_PER_METER = 6.0, 0.1  # how far below a shadow's top the sun is wholly hidden


@helper
def _cast_shadows(
    grids: Grids, level: int, is_last: bool, sun: Vector, tops: Array3D[np.float32]
) -> None:
    """One sweep away from the sun. `tops` is the height of the shadow, or of the land if higher.

    The shadow over a point is the top one line nearer the sun, less what a ray drops on the way.
    """
    side, cell = grids.side, grids.cell * (1 << level)
    points, own = grids.points[level], tops[level]
    left, top = place_in_outer(grids, level)
    major, minor = max(abs(sun.x), abs(sun.z), 1e-6), min(abs(sun.x), abs(sun.z))
    slant, drop = minor / major, cell * sun.y / major
    fade = 1 / (_PENUMBRA + _PENUMBRA_PER_METER * cell)
    step_x, step_z = 1 if sun.x > 0 else -1, 1 if sun.z > 0 else -1  # towards the sun
    is_along_x = abs(sun.x) > abs(sun.z)
    for line in range(side + 1):
        for along in range(side + 1):
            i, j = (line, along) if is_along_x else (along, line)
            x, z = side - i if step_x > 0 else i, side - j if step_z > 0 else j
            at = np.uintp(z), np.uintp(x)  # an unsigned index needs no check for wrapping around
            shadow = height = np.float64(points[at][HEIGHT])
            if line and along:
                ahead = (z, x + step_x) if is_along_x else (z + step_z, x)
                straight = np.float64(own[np.uintp(ahead[0]), np.uintp(ahead[1])])
                aside = np.float64(own[np.uintp(z + step_z), np.uintp(x + step_x)])
                shadow = straight + (aside - straight) * slant - drop
            elif not is_last:
                outer = top + (z >> 1), left + (x >> 1)
                shadow += np.float64(
                    tops[level + 1][outer] - grids.points[level + 1][outer][HEIGHT]
                )
            own[at] = shadow if shadow > height else height
            points[at][SUNLIGHT] = min(max(1 + (height - shadow) * fade, 0.0), 1.0)


@helper
def _span(points: NDArray[np.float32], column: int, row: int, cells: int) -> tuple[float, float]:
    """The lowest and highest of a square's points."""
    low = high = points[row, column, HEIGHT]
    for z in range(row, row + cells + 1):
        for x in range(column, column + cells + 1):
            height = points[np.uintp(z), np.uintp(x), HEIGHT]
            low, high = height if height < low else low, height if height > high else high
    return low, high


@kernel
def survey(grids: Grids, level: int, is_last: bool, sun: Vector, tops: Array3D[np.float32]) -> None:
    _cast_shadows(grids, level, is_last, sun, tops)
    left, top = place_in_outer(grids, level)
    for row in range(0, 0 if is_last else grids.side, TILE):
        for column in range(0, grids.side, TILE):
            own = _span(grids.points[level], column, row, TILE)
            outer = _span(grids.points[level + 1], left + column // 2, top + row // 2, TILE // 2)
            bounds = grids.bounds[level, row // TILE, column // TILE]
            bounds[LOW], bounds[HIGH] = min(own[LOW], outer[LOW]), max(own[HIGH], outer[HIGH])
