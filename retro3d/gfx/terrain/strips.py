"""What the ground and water shaders share: the G-buffer, a strip of it, and scratch space.

Shading a pixel is a long chain of dependent steps. The shaders cut it into short passes over a
strip, so that the processor can overlap the iterations of each. A pass works on blocks, which are
LANES pixels wide.
"""

from typing import NamedTuple

import numpy as np

from retro3d.geometry.vector import Vector
from retro3d.gfx.sky import Rays
from retro3d.kernels.signatures import Array2D, Array3D
from retro3d.kernels.simd import LANES

STRIP_WIDTH = 320
#: `block_x` and `wet_x` list the first column of each block that shows land, and water. Most other
#: fields carry LANES values for each block of a list from one pass to the next.
SCRATCH = np.dtype(
    [(name, "i4", STRIP_WIDTH // LANES) for name in ("block_x", "wet_x", "is_flooded")]
    + [(name, "f4", STRIP_WIDTH) for name in ("x", "height", "z")]
    + [(name, "f4", STRIP_WIDTH) for name in ("water", "altitude")]
    + [(name, "i4", STRIP_WIDTH) for name in ("u", "v", "level", "word", "detail", "cover")]
    + [(name, "i4", STRIP_WIDTH) for name in ("color", "gain", "emission")]
)


class Closeup(NamedTuple):
    """A Closeup is the circle that gets finer shading, with the finest clipmap level under it."""

    radius: float  # meters; 0 turns it off
    points: Array3D[np.float32]
    cell: float
    column: float  # the camera's position among the points
    row: float


class GBuffer(NamedTuple):
    """A GBuffer is a frame of G-buffer words, with what it takes to find each pixel's position."""

    pixels: Array2D[np.uint32]
    inv_depth: Array2D[np.float32]
    rays: Rays
    camera: Vector  # x and z are wrapped to one repeat of the cover, to keep them small
    sun: Vector
    sea_level: float
    pixel_width: float  # at depth 1
    max_depth: float
    closeup: Closeup


class Strip(NamedTuple):
    """A Strip is a part of one row."""

    y: int
    left: int
    right: int
    scratch: np.void
