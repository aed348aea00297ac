"""What is recomputed when a clipmap level or the sun moves: shadows, and the tiles' bounds."""

import numpy as np

from retro3d.geometry.vector import Vector
from retro3d.gfx.terrain.grid import HEIGHT, HIGH, LOW, SUNLIGHT, TILE, Grids, origin_in_coarser
from retro3d.kernels.jit import helper, kernel
from retro3d.kernels.signatures import Array3D

#: Sunlight fades out over this depth of shadow: this many meters, plus a fraction of a cell.
_PENUMBRA, _PENUMBRA_PER_CELL = 6.0, 0.1


@kernel
def update_level(
    grids: Grids, level: int, is_coarsest: bool, sun: Vector, shadow_heights: Array3D[np.float32]
) -> None:
    """Update a level's SUNLIGHT and bounds. The coarser level must be up to date already."""
    _sweep_shadows(grids, level, is_coarsest, sun, shadow_heights)
    if is_coarsest:  # it is never drawn, so it needs no bounds
        return
    # A tile morphs between two levels, so its bounds must hold the heights of both.
    coarse_points = grids.points[level + 1]
    left, top = origin_in_coarser(grids, level)
    for row in range(0, grids.side, TILE):
        for column in range(0, grids.side, TILE):
            fine = _min_max(grids.points[level], column, row, TILE)
            coarse = _min_max(coarse_points, left + column // 2, top + row // 2, TILE // 2)
            bounds = grids.bounds[level, row // TILE, column // TILE]
            bounds[LOW] = min(fine[LOW], coarse[LOW])
            bounds[HIGH] = max(fine[HIGH], coarse[HIGH])


@helper
def _sweep_shadows(
    grids: Grids, level: int, is_coarsest: bool, sun: Vector, shadow_heights: Array3D[np.float32]
) -> None:
    """Build a shadow height map in one sweep away from the sun, with no ray for each point.

    A point's shadow height is where sunlight begins above it. That is the shadow height one line
    nearer the sun, less what a ray drops on the way, or else the ground if that is higher.
    """
    side = grids.side
    cell = grids.cell * (1 << level)
    points, shadows = grids.points[level], shadow_heights[level]
    left, top = origin_in_coarser(grids, level)
    fade = 1 / (_PENUMBRA + _PENUMBRA_PER_CELL * cell)
    # As in a DDA, a ray takes whole steps along its major axis, and `slant` along the other.
    is_along_x = abs(sun.x) > abs(sun.z)
    major = max(abs(sun.x), abs(sun.z), 1e-6)
    slant = min(abs(sun.x), abs(sun.z)) / major
    drop = cell * sun.y / major
    step_x = 1 if sun.x > 0 else -1  # towards the sun
    step_z = 1 if sun.z > 0 else -1
    for line in range(side + 1):
        for along in range(side + 1):
            # Count from the corner that is nearest the sun.
            i, j = (line, along) if is_along_x else (along, line)
            x = side - i if step_x > 0 else i
            z = side - j if step_z > 0 else j
            at = np.uintp(z), np.uintp(x)  # unsigned, so Numba won't check for a negative index
            shadow = height = np.float64(points[at][HEIGHT])
            if line and along:
                # The ray crosses the previous line between two points, so interpolate them.
                ahead = (z, x + step_x) if is_along_x else (z + step_z, x)
                straight = np.float64(shadows[np.uintp(ahead[0]), np.uintp(ahead[1])])
                diagonal = np.float64(shadows[np.uintp(z + step_z), np.uintp(x + step_x)])
                shadow = straight + (diagonal - straight) * slant - drop
            elif not is_coarsest:
                # The two borders that face the sun take their shadow's depth from the next level.
                coarse = top + (z >> 1), left + (x >> 1)
                ground = grids.points[level + 1][coarse][HEIGHT]
                shadow += np.float64(shadow_heights[level + 1][coarse] - ground)
            shadows[at] = shadow if shadow > height else height
            points[at][SUNLIGHT] = min(max(1 + (height - shadow) * fade, 0.0), 1.0)


@helper
def _min_max(points: Array3D[np.float32], column: int, row: int, cells: int) -> tuple[float, float]:
    """Return the lowest and highest heights in a square of cells."""
    low = high = points[row, column, HEIGHT]
    for z in range(row, row + cells + 1):
        for x in range(column, column + cells + 1):
            height = points[np.uintp(z), np.uintp(x), HEIGHT]
            low = height if height < low else low
            high = height if height > high else high
    return low, high
