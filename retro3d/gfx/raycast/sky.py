"""The sky: a panorama wrapped around the camera on a cylinder."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from retro3d.formats.image import Picture
from retro3d.gfx.raycast.camera import GridCamera
from retro3d.gfx.raycast.floors import Row, get_span
from retro3d.gfx.raycast.shading import PaintTables
from retro3d.gfx.texture import HEIGHT
from retro3d.kernels.jit import helper
from retro3d.kernels.records import Records
from retro3d.kernels.simd import LANES, clamp, floats, gather, ints, load, store

SKY_HEIGHT = 0.9  # the panorama's top is this far above the horizon, at depth 1
_ZENITH_FRACTION = 0.2  # of the panorama's height


class Panorama(NamedTuple):
    """A Panorama says where the sky's texture lies in the atlas."""

    start: int
    width: int
    height: int
    stored_height: int  # including the rows that `with_zenith` adds


def repeats(sky: Panorama) -> int:
    """Return how often a panorama repeats around the horizon, to keep its texels roughly square."""
    return max(1, round(math.tau * sky.height / (SKY_HEIGHT * sky.width)))


def zenith_rows(height: int) -> int:
    return math.ceil(height * _ZENITH_FRACTION)


def with_zenith(panorama: Picture) -> Picture:
    """Extend a panorama upwards with its mirror image, fading into a top row of one color.

    Everything higher repeats the top row, so any detail in that row would show as a streak.
    """
    height, width = panorama.shape
    channels = np.ascontiguousarray(panorama).view(np.uint8).reshape(height, width, 4)
    zenith = np.median(channels[0], axis=0)
    count = zenith_rows(height)
    added = np.empty((count, width, 4), np.uint8)
    for above, row in enumerate(added[::-1], 1):
        weight = (1 - above / count) ** 2
        row[:] = np.rint(zenith + (channels[above % height] - zenith) * weight)
    return np.concatenate([added.view(np.uint32)[..., 0], panorama])


@lru_cache(16)
def _column_angles(left: float, step: float, strips: int) -> tuple[NDArray[np.float64], float]:
    """Return each column's angle from the view direction, and a factor for the vertical step."""
    # In a view wider than 90 degrees, true perspective would smear the sides into lines. Such a
    # view gets the angles of a 90 degree view, scaled up to its own field of view.
    half_width = step / 2 - left
    zoom = max(half_width, 1.0)
    widening = math.atan(half_width) / math.atan(half_width / zoom)
    offsets = left / zoom + step / zoom * np.arange(strips * LANES)
    return (np.arctan(offsets) * widening).reshape(strips, LANES), widening / zoom


def project_sky(camera: GridCamera, sky: Panorama, strips: Records) -> float:
    """Choose a texel column for each screen column, and return texel rows per screen row."""
    angles, step_factor = _column_angles(camera.plane_left, camera.plane_step, len(strips))
    angles = angles + (math.atan2(camera.forward_y, camera.forward_x) + math.tau)
    texel_columns = (angles * (repeats(sky) * sky.width / math.tau)).astype(np.intp) % sky.width
    strips["sky_texel"] = sky.start + texel_columns * (sky.stored_height + 1)
    return sky.height / SKY_HEIGHT / camera.focal_length * step_factor


@helper
def paint_sky(row: Row, strips: Records, elevation: float, tables: PaintTables) -> None:
    """Paint a row of sky that is `elevation` texels above the horizon."""
    height = tables.levels[HEIGHT, tables.ceiling, 0]
    texel_row = ints(clamp(floats(height - elevation), 0, height - 1))
    for span in range(row.span_count):
        left, right = get_span(row, span)
        for x in range(left, right, LANES):
            texels = load(strips[np.uintp(x // LANES)].sky_texel, 0) + texel_row
            store(row.pixels, x, gather(tables.texels, texels), right - x)
