"""What the shading passes share: a strip of the frame, and room to work on it.

Shading a pixel is one long chain of steps, each waiting for the last. In short passes over a strip
the processor can overlap one turn with the next. Where pixels are small a strip is two rows, which
share one sample of the ground's color. Each keeps its own light and its own shoreline.
"""

from typing import NamedTuple

import numpy as np

from retro3d.geometry.vector import Vector
from retro3d.gfx.sky import Rays
from retro3d.kernels.jit import helper
from retro3d.kernels.signatures import Array2D
from retro3d.kernels.simd import LANES, Lanes, floats, multiply_add, ramp

STRIP_WIDTH = 320
#: `blocks` lists the first column of each eight pixels that a pass has work in. The other fields
#: hold LANES values for each of those.
SCRATCH = np.dtype(
    [("blocks", "i4", STRIP_WIDTH // LANES), ("height", "f4", STRIP_WIDTH)]
    + [(name, "i4", STRIP_WIDTH) for name in ("u", "v", "level", "facet", "grain", "texel")]
    + [(name, "i4", STRIP_WIDTH) for name in ("color", "gain", "lamp")]
)


class Sight(NamedTuple):
    pixels: Array2D[np.uint32]
    depth: Array2D[np.float32]
    rays: Rays
    eye: Vector  # x and z are within one repeat of the cover
    sun: Vector
    sea_level: float
    spread: float  # how wide a pixel is at depth 1
    distance: float


class Strip(NamedTuple):
    top: int
    bottom: int  # the same row, or the next
    left: int
    right: int
    scratch: np.void


@helper
def rays_through(sight: Sight, x: int, rows: Lanes) -> Vector:
    """Of eight pixels from column x on. They end at depth 1."""
    (corner, across, down), columns = sight.rays, floats(ramp() + x)
    return Vector(
        multiply_add(columns, across.x, multiply_add(rows, down.x, corner.x)),
        multiply_add(columns, across.y, multiply_add(rows, down.y, corner.y)),
        multiply_add(columns, across.z, multiply_add(rows, down.z, corner.z)),
    )


@helper
def sea_nearness(sight: Sight, x: int, y: int) -> Lanes:
    """Of where eight pixels' rays reach the sea's level. It is negative for those that rise."""
    (corner, across, down), height = sight.rays, max(sight.eye.y - sight.sea_level, 0.01)
    start = (corner.y + y * down.y) * (-1 / height)
    return multiply_add(ramp() + x, across.y * (-1 / height), start)
