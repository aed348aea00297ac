"""The sky that a game draws with one call: a gradient with a sun in it."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from retro3d.argument_errors import public
from retro3d.geometry.camera import Camera
from retro3d.geometry.vector import ORIGIN, Vector
from retro3d.gfx import sky
from retro3d.gfx.color import BLACK, WHITE, Color, gradient, mix, parse_color
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.gfx.mesh.environment import Fog

_SUN = Vector(-0.35, 0.24, -1.0)  # in view of a camera that has not been turned
_NO_FOG = 1e30  # a fog distance that nothing reaches
_HALO_WEIGHT = 56  # of 256
_TWILIGHT = 0.25  # The halo is gone once the sun's unit vector is this far below the horizon.


@public
def draw_sky(
    frame: Framebuffer,
    camera: Camera,
    sun: Vector | None = _SUN,
    zenith: Color = 0x2C68D0,
    horizon: Color = 0xC4DCF0,
    ground: Color = 0x6C88A8,
    sun_color: Color = 0xFFE8B0,
    fog: Fog | None = None,
) -> None:
    """Fill the pixels that have no depth with sky. `sun` is the direction towards the sun.

    With a `fog`, the horizon and all below it take its color, so that the land fades into the sky.
    """
    if fog is not None:
        horizon = ground = fog.color
    shades = _shades(parse_color(zenith), parse_color(horizon), parse_color(ground))
    direction = ORIGIN if sun is None else Vector(*sun).unit()
    if not np.isfinite(direction).all():
        raise ValueError(f"sun must be finite, not {sun}")
    light = parse_color(sun_color)
    disc = mix(light, WHITE, 170) if direction.y > 0 else -1
    halo = mix(BLACK, light, int(_HALO_WEIGHT * min(max(1 + direction.y / _TWILIGHT, 0), 1)))
    colors = sky.Sky(shades, direction, disc, halo)
    if fog is not None:  # Fogged land has no halo, so it would stand out against one.
        colors = colors._replace(halo_floor=0.0)
    sky.shade_sky(frame, camera, colors, _NO_FOG, band_count=540)


@lru_cache(maxsize=8)
def _shades(zenith: int, horizon: int, ground: int) -> NDArray[np.uint32]:
    """Return the gradient. It changes fastest near the horizon, where the air is thickest."""
    heights = np.linspace(-1, 1, sky.SHADES)
    clearness = np.tanh(heights * np.where(heights > 0, 2.8, 7.0))
    return gradient(clearness, {-1: ground, 0: horizon, 1: zenith})
