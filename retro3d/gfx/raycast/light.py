"""What distance does to a surface: it darkens, and shows a coarser mipmap."""

import numpy as np

from retro3d.gfx.texture import MIP_LEVELS
from retro3d.kernels.jit import helper
from retro3d.kernels.simd import Lanes, clamp, float_bits

DARKEST = 0.2
SIDE_LIGHT = 0.78  # of east and west faces
_JUST_OVER_THREE_QUARTERS = int(np.float32(0.75).view(np.int32)) + 1


@helper
def light_at(depth: Lanes, gloom: float) -> Lanes:
    """From 1 at the eye down to DARKEST."""
    return DARKEST + (1.0 - DARKEST) / (depth * depth * gloom + 1.0)


@helper
def mip_level(texels_per_pixel: Lanes) -> Lanes:
    """The level whose texels are nearest to a pixel in size."""
    # A float's bits count doublings from bit 23 up. The levels change at 1.5, 3, 6 and so on.
    size = clamp(texels_per_pixel, 1.0, 2.0 ** (MIP_LEVELS - 1))
    return float_bits(size) - _JUST_OVER_THREE_QUARTERS >> 23
