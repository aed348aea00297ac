"""A palette's tables: for each color, the nearest that it has, or a pattern that looks the same.

Pixels side by side add their light, and a level of 128 gives off 22% of the light of 255. So a
pattern is summed in linear light, while how far apart two colors look is judged by their levels.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from retro3d.gfx.post.palette_search import Colors, Ycc, find_nearest, find_patterns

Floats = NDArray[np.float32]

_LUMINANCE = np.array([0.2126, 0.7152, 0.0722])
_LUMA = np.array([0.299, 0.587, 0.114])
#: From levels to luma and two color differences.
_TO_PERCEIVED = np.array([_LUMA, 0.6 * ((0, 0, 1) - _LUMA), 0.7 * ((1, 0, 0) - _LUMA)], "f4")
#: The same for light. Where a palette lacks a color, its brightness matters more than its hue.
_TO_LIGHT = np.array(
    [_LUMINANCE, 0.3 * ((0, 0, 1) - _LUMINANCE), 0.4 * ((1, 0, 0) - _LUMINANCE)], "f4"
)
_GRAIN = np.array([[0.7], [1], [1]], "f4")  # a speck of another shade shows less than another hue


class Points(NamedTuple):
    """Colors as (3, count) arrays, brightness first."""

    perceived: Floats
    light: Floats

    def by_channel(self) -> Colors:
        return Colors(Ycc(*self.perceived), Ycc(*self.light))


def linear_light(levels: Floats) -> Floats:
    """sRGB's curve, from 0..1 to 0..1."""
    return np.where(levels <= 0.04045, levels / 12.92, ((levels + 0.055) / 1.055) ** 2.4)


def _encoded(light: Floats) -> Floats:
    return np.where(light <= 0.0031308, light * 12.92, 1.055 * light ** (1 / 2.4) - 0.055)


def _levels(colors: NDArray[np.uint32]) -> Floats:
    channels = colors >> np.array([[16], [8], [0]], np.uint32) & 255
    return (channels / 255).astype(np.float32)


def by_brightness(colors: tuple[int, ...]) -> NDArray[np.uint32]:
    packed = np.array(colors, np.uint32)
    return packed[np.argsort(_LUMINANCE @ linear_light(_levels(packed)), kind="stable")]


def _cube(steps: Floats, axes: Floats) -> Floats:
    """Every red, green and blue out of `steps`, measured along `axes`."""
    red, green, blue = (axes[:, channel, None] * steps for channel in range(3))
    cube = red[:, :, None, None] + green[:, None, :, None] + blue[:, None, None, :]
    return cube.reshape(len(axes), -1)


def _grays(shades: Floats) -> Points:
    perceived, light = np.zeros((2, 3, len(shades)), np.float32)
    perceived[0], light[0] = shades, linear_light(shades)
    return Points(perceived, light)


def is_one_hue(colors: NDArray[np.uint32]) -> bool:
    """Whether the colors lie along one line, from dark to light."""
    levels = _levels(colors)
    shades, spread = (
        _encoded(_TO_LIGHT[0] @ linear_light(levels)),
        np.linalg.eigvalsh(np.cov(levels)),
    )
    return bool(spread[1] < 0.04 * spread[2] and np.ptp(shades) > 1 / 8)


def _points(colors: NDArray[np.uint32], count: int) -> tuple[Points, Points]:
    """The colors that the palette has, and those that a table of `count` levels wants."""
    levels, steps = _levels(colors), np.linspace(0, 1, count, dtype=np.float32)
    have = Points(_TO_PERCEIVED @ levels, _TO_LIGHT @ linear_light(levels))
    shades = _encoded(have.light[0])
    if not is_one_hue(colors):
        return have, Points(_cube(steps, _TO_PERCEIVED), _cube(linear_light(steps), _TO_LIGHT))
    brightness = _encoded(_cube(linear_light(steps), _TO_LIGHT[:1])[0])
    if np.ptp(levels, axis=0).any():  # tinted shades stand for everything from black to white
        brightness = shades.min() + np.ptp(shades) * brightness
    return _grays(shades), _grays(brightness)


def nearest_colors(colors: NDArray[np.uint32]) -> NDArray[np.uint32]:
    """The color that looks nearest, for each of 64x64x64."""
    have, want = _points(colors, 64)
    return find_nearest(Ycc(*have.perceived), Ycc(*want.perceived), colors)


def dither_patterns(colors: NDArray[np.uint32]) -> NDArray[np.uint32]:
    """For each of 32x32x32, a row of colors that add up to it, from dark to light like `colors`."""
    have, want = _points(colors, 32)
    # The larger the palette's steps in brightness, the more shades a pattern must make between
    # them, and the more grain it must put up with.
    largest_step = np.diff(have.light[0]).max()
    if largest_step > 0.3:
        length, calm = 64, 0.45
    elif largest_step > 0.1:
        length, calm = 32, 0.8
    else:
        length, calm = 16, 1.1
    have, want = (Points(calm * _GRAIN * perceived, light) for perceived, light in (have, want))
    picks = find_patterns(have.by_channel(), want.by_channel(), length)
    picks.sort()
    return colors[picks]
