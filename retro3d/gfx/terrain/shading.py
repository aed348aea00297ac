"""Deferred shading: one pass that turns each pixel's facet and depth into ground or water.

The depth gives back the pixel's place in the world. So shores, fields and snow lines are as fine
as the pixels, however coarse the triangles, and nothing that is hidden gets shaded.
"""

from typing import Annotated

from retro3d.gfx.terrain.ground import GroundLook, shade_ground
from retro3d.gfx.terrain.strips import SCRATCH, STRIP_WIDTH, Sight, Strip
from retro3d.gfx.terrain.water import Water, shade_water
from retro3d.kernels.records import Records
from retro3d.kernels.threads import parallel_job


@parallel_job
def shade_bands(
    ground: GroundLook,
    water: Water,
    sight: Sight,
    rows_per_band: int,
    scratch: Annotated[Records, SCRATCH],
    first_band: int,
    stop_band: int,
) -> None:
    height, width = sight.pixels.shape
    for top in range(first_band * rows_per_band, stop_band * rows_per_band, rows_per_band):
        for left in range(0, width, STRIP_WIDTH):
            bottom, right = min(top + rows_per_band, height) - 1, min(left + STRIP_WIDTH, width)
            strip = Strip(top, bottom, left, right, scratch[first_band])
            shade_ground(ground, sight, strip)
            shade_water(water, ground.cover.grain, sight, strip)
