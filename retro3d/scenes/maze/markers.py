"""The sign that stands in for a thing with no picture. It shows the map's character."""

import colorsys
from functools import lru_cache

import numpy as np

from retro3d.formats.image import Picture
from retro3d.gfx.draw2d.text import stencil_of

_SIDE, _MAGNIFIED = 64, 3
_CENTER_Y, _RADIUS = 32, 17
_INK, _RIM, _POLE = 0xFF101018, 0xFFFFFFFF, 0xFF585C68


def marker_color(char: str) -> int:
    """Steps of the golden angle keep the hues of neighboring characters apart."""
    red, green, blue = (int(255 * c) for c in colorsys.hsv_to_rgb(ord(char) * 0.382 % 1, 0.55, 1))
    return red << 16 | green << 8 | blue


@lru_cache(maxsize=256)
def marker(char: str) -> Picture:
    ys, xs = np.indices((_SIDE, _SIDE)) + 0.5
    across = np.abs(xs - _SIDE / 2)
    distance = np.hypot(across, ys - _CENTER_Y)
    picture = np.zeros((_SIDE, _SIDE), np.uint32)
    picture[(ys > _CENTER_Y) & (across < np.where(ys > _SIDE - 2, 7, 1.5))] = _POLE
    picture[distance < _RADIUS] = _RIM
    picture[distance < _RADIUS - 1.5] = 0xFF000000 | marker_color(char)

    ink = stencil_of(char) > 1
    if ink.any():
        dots = np.argwhere(ink.repeat(_MAGNIFIED, 0).repeat(_MAGNIFIED, 1))
        dots += (_CENTER_Y, _SIDE // 2) - (dots.min(axis=0) + dots.max(axis=0) + 1) // 2
        picture[tuple(dots.T)] = _INK
    return picture
