"""What the ground and water shaders share: the G-buffer, a strip of it, and scratch space.

Shading a pixel is a long chain of dependent steps. The shaders cut it into short passes over a
strip, so that the processor can overlap the iterations of each. A pass works on blocks, which are
LANES pixels wide.
"""

from typing import Any, NamedTuple

import numpy as np

from retro3d import limits
from retro3d.geometry.vector import Vector
from retro3d.gfx.sky import Rays
from retro3d.gfx.terrain.cover import ByteMipmaps, texel_indices
from retro3d.kernels.jit import helper
from retro3d.kernels.records import Record, record_type
from retro3d.kernels.signatures import Array1D, Array2D, Array3D
from retro3d.kernels.simd import LANES, load, look_up, store

STRIP_WIDTH = 320
#: `block_x` lists the first column of each block that a shader has work in. The other fields carry
#: LANES values for each of those blocks from one pass to the next.
SCRATCH = record_type(
    ("block_x", "i4", STRIP_WIDTH // LANES),
    *((name, "f4", STRIP_WIDTH) for name in ("x", "height", "z", "bed")),
    *((name, "i4", STRIP_WIDTH) for name in ("u", "v", "level", "word", "detail", "cover")),
    *((name, "u4", STRIP_WIDTH) for name in ("index", "color", "woods", "gain", "emission")),
)
_MAX_SAMPLES = limits.FRAME_WIDTH + 2 * LANES
#: SAMPLES holds one row of the pixels that are shaded, with padding so that blocks can be read.
SAMPLES = record_type(
    ("words", "i4", _MAX_SAMPLES), ("inv_depth", "f4", _MAX_SAMPLES), ("colors", "u4", _MAX_SAMPLES)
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
    """A Strip is a part of one row of samples."""

    samples: Record
    rays: Rays  # whose columns count samples
    y: int
    left: int
    right: int
    scratch: Record


@helper
def fetch(target: Array1D[np.int32], table: Array1D[Any], scratch: Record, blocks: int) -> None:
    """Look up `scratch.index` in a pass of its own, so that many reads can wait together."""
    for at in range(0, blocks * LANES, LANES):
        look_up(target, at, table, scratch.index)


@helper
def sample_detail(texture: ByteMipmaps, scratch: Record, blocks: int) -> None:
    """Fill `scratch.detail` from its u, v and level."""
    for at in range(0, blocks * LANES, LANES):
        u, v, level = load(scratch.u, at), load(scratch.v, at), load(scratch.level, at)
        store(scratch.index, at, texel_indices(texture, u, v, level))
    fetch(scratch.detail, texture.texels, scratch, blocks)
