"""A panorama as the sky: what lies above its top, and which texel each pixel shows."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from retro3d.formats.image import Picture
from retro3d.gfx.raycast.eye import Eye
from retro3d.gfx.raycast.spans import Row, span_of
from retro3d.gfx.raycast.tables import PaintTables
from retro3d.gfx.texture import HEIGHT
from retro3d.kernels.jit import helper
from retro3d.kernels.records import Records
from retro3d.kernels.simd import LANES, clamp, floats, gather, ints, load, store

SKY_HEIGHT = 0.9  # the panorama's top is this far above the horizon, at distance 1
_FADE = 0.2  # of the panorama's height


class Panorama(NamedTuple):
    """Where the sky lies in the atlas."""

    start: int
    width: int
    height: int
    stored_height: int  # with the zenith


def zenith_rows(height: int) -> int:
    return math.ceil(height * _FADE)


def with_zenith(panorama: Picture) -> Picture:
    """Continue a panorama upwards with its mirror image, fading into a top row of one color.

    Everything higher repeats that row, which would draw any detail in it as a streak.
    """
    height, width = panorama.shape
    channels = np.ascontiguousarray(panorama).view(np.uint8).reshape(height, width, 4)
    zenith = np.median(channels[0], axis=0)
    count = zenith_rows(height)
    added = np.empty((count, width, 4), np.uint8)
    for above, row in enumerate(added[::-1], 1):
        kept = (1 - above / count) ** 2
        row[:] = np.rint(zenith + (channels[above % height] - zenith) * kept)
    return np.concatenate([added.view(np.uint32)[..., 0], panorama])


@lru_cache(16)
def _bearings(leftmost: float, spread: float, strips: int) -> tuple[NDArray[np.float64], float]:
    """Each column's angle from straight ahead, and how much the sky shrinks to fit the view."""
    # Past 90 degrees, true perspective would pull the stars at the sides into lines. So a wider
    # view gets the perspective of 90 degrees, with its own bearings spread over it.
    half_width = spread / 2 - leftmost
    zoom = max(half_width, 1.0)
    widening = math.atan(half_width) / math.atan(half_width / zoom)
    sideways = leftmost / zoom + spread / zoom * np.arange(strips * LANES)
    return (np.arctan(sideways) * widening).reshape(strips, LANES), widening / zoom


def aim_at_sky(eye: Eye, sky: Panorama, strips: Records) -> float:
    """Point each column at its texels, and return the sky's rows for each of the frame's."""
    bearings, shrink = _bearings(eye.leftmost, eye.spread, len(strips))
    bearings = bearings + (math.atan2(eye.ahead_y, eye.ahead_x) + math.tau)
    # The panorama wraps round as many times as keeps its texels about square.
    repeats = max(1, round(math.tau * sky.height / (SKY_HEIGHT * sky.width)))
    texel_columns = (bearings * (repeats * sky.width / math.tau)).astype(np.intp) % sky.width
    strips["sky_texel"] = sky.start + texel_columns * (sky.stored_height + 1)
    return sky.height / SKY_HEIGHT / eye.focal * shrink


@helper
def paint_sky(row: Row, strips: Records, rise: float, tables: PaintTables) -> None:
    """The row is `rise` texels above the horizon."""
    height = tables.levels[HEIGHT, tables.ceiling, 0]
    texel_row = ints(clamp(floats(height - rise), 0, height - 1))
    for number in range(row.spans):
        left, right = span_of(row, number)
        for x in range(left, right, LANES):
            texels = load(strips[np.uintp(x // LANES)].sky_texel, 0) + texel_row
            store(row.pixels, x, gather(tables.texels, texels), right - x)
