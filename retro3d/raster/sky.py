"""Sky and fog in one pass over a drawn frame: each pixel fades into the sky that lies behind it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from retro3d.geometry.camera import Camera
from retro3d.geometry.vector import Vector
from retro3d.jit import kernel
from retro3d.raster.framebuffer import Framebuffer
from retro3d.raster.lanes import (
    LANES,
    add_colors,
    clamp,
    floats,
    gather,
    ints,
    load,
    multiply_colors,
    ramp,
    square_root,
    store,
    where,
)
from retro3d.raster.threads import share

SHADES = 1024
_SUN_EDGE = 0.9994  # the cosine of the sun's radius


class Sky(NamedTuple):
    shades: NDArray[np.uint32]  # SHADES colors, from straight down to straight up
    sun: Vector  # the direction towards it
    sun_color: int  # negative for no disc
    halo_color: int


def draw_sky(frame: Framebuffer, camera: Camera, sky: Sky, fog_distance: float) -> None:
    """Fill what nothing has covered, and fog the rest: wholly from `fog_distance` on."""
    if sky.shades.shape != (SHADES,):
        raise ValueError(f"a sky has {SHADES} shades")
    turn, step = camera.orientation, 2 * camera.half_width() / frame.width
    across, down = turn.right * step, turn.up * (-step / frame.pixel_aspect)
    corner = turn.forward + across * (0.5 - frame.width / 2) + down * (0.5 - frame.height / 2)
    rays, cost = (corner, across, down), frame.pixels.size / 900
    share(_shade, frame.height, cost, frame.pixels, frame.depth, rays, sky, float(fog_distance))


@kernel
def _shade(
    pixels: NDArray[np.uint32],
    depth: NDArray[np.float32],
    rays: tuple[Vector, Vector, Vector],
    sky: Sky,
    fog_distance: float,
    first_row: int,
    stop_row: int,
) -> None:
    (corner, across, down), sun, width = rays, sky.sun, pixels.shape[1]
    sun_edge = _SUN_EDGE if sky.sun_color >= 0 else 2.0
    for y in range(first_row, stop_row):
        for x in range(0, width, LANES):
            at, count, columns = y * width + x, width - x, floats(ramp() + x)
            ray_x = columns * across.x + (corner.x + y * down.x)
            ray_y = columns * across.y + (corner.y + y * down.y)
            ray_z = columns * across.z + (corner.z + y * down.z)
            shrink = 1.0 / square_root(ray_x * ray_x + ray_y * ray_y + ray_z * ray_z)
            shade = ints(clamp((ray_y * shrink + 1.0) * (SHADES / 2), 0, SHADES - 1))
            sunward = (ray_x * sun.x + ray_y * sun.y + ray_z * sun.z) * shrink
            halo = clamp(sunward * 5.0 - 4.0, 0.0, 1.0)
            halo *= halo
            halo = multiply_colors(sky.halo_color, ints((halo * halo + halo) * 127.0) * 0x010101)
            air = add_colors(gather(sky.shades, shade), halo)

            far = clamp(1.0 / (load(depth, at, count) * shrink * fog_distance), 0.0, 1.0)
            air = where((sunward > sun_edge) & (far >= 1.0), sky.sun_color, air)
            fog = ints(far * (far * 170.0 + 85.0)) * 0x010101
            clear = multiply_colors(load(pixels, at, count), fog ^ 0xFFFFFF)
            store(pixels, at, add_colors(clear, multiply_colors(air, fog)), count)
