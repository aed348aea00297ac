"""A palette's lookup tables: for each color, its nearest match or a dither pattern.

Neighboring pixels add their light, and an sRGB level of 128 gives off only 22% of the light of 255.
So patterns are averaged in linear light, while distances between colors are judged in sRGB levels.
"""

import numpy as np
from numpy.typing import NDArray

from retro3d.gfx.post.palette_search import Colors, find_patterns

Floats = NDArray[np.float32]

_LUMINANCE = np.array([0.2126, 0.7152, 0.0722])  # Rec. 709, of linear light
_LUMA = np.array([0.299, 0.587, 0.114])  # Rec. 601, of sRGB levels
# These turn RGB into brightness and two chroma components. Chroma is scaled down, since a wrong
# brightness shows more than a wrong hue.
_TO_PERCEIVED = np.array([_LUMA, 0.6 * ((0, 0, 1) - _LUMA), 0.7 * ((1, 0, 0) - _LUMA)], "f4")
_TO_LINEAR = np.array(
    [_LUMINANCE, 0.3 * ((0, 0, 1) - _LUMINANCE), 0.4 * ((1, 0, 0) - _LUMINANCE)], "f4"
)
# In a dither pattern, a speck of another shade shows less than a speck of another hue.
_SPECK_WEIGHTS = np.array([[0.7], [1], [1]], "f4")


def srgb_to_linear(levels: Floats) -> Floats:
    """Convert sRGB levels to linear light. Both run from 0 to 1."""
    return np.where(levels <= 0.04045, levels / 12.92, ((levels + 0.055) / 1.055) ** 2.4)


def _linear_to_srgb(light: Floats) -> Floats:
    return np.where(light <= 0.0031308, light * 12.92, 1.055 * light ** (1 / 2.4) - 0.055)


def _unpack(colors: NDArray[np.uint32]) -> Floats:
    """Return the red, green and blue levels as three rows, from 0 to 1."""
    channels = (colors >> np.array([[16], [8], [0]], np.uint32)) & 255
    return (channels / 255).astype(np.float32)


def by_brightness(colors: tuple[int, ...]) -> NDArray[np.uint32]:
    """Sort colors from dark to light."""
    packed = np.array(colors, np.uint32)
    return packed[np.argsort(_LUMINANCE @ srgb_to_linear(_unpack(packed)), kind="stable")]


def _color_cube(steps: Floats, matrix: Floats) -> Floats:
    """Return every RGB color whose channels come from `steps`, multiplied by `matrix`."""
    red, green, blue = (matrix[:, channel, None] * steps for channel in range(3))
    cube = red[:, :, None, None] + green[:, None, :, None] + blue[:, None, None, :]
    return cube.reshape(len(matrix), -1)


def _grays(shades: Floats) -> Colors:
    grays = Colors(*np.zeros((2, 3, len(shades)), np.float32))
    grays.perceived[0] = shades
    grays.linear[0] = srgb_to_linear(shades)
    return grays


def is_one_hue(colors: NDArray[np.uint32]) -> bool:
    """Return whether the colors lie along one line from dark to light, as a Game Boy's do."""
    levels = _unpack(colors)
    shades = _linear_to_srgb(_TO_LINEAR[0] @ srgb_to_linear(levels))
    variances = np.linalg.eigvalsh(np.cov(levels))  # along the principal axes, smallest first
    return bool(variances[1] < 0.04 * variances[2] and np.ptp(shades) > 1 / 8)


def _palette_and_targets(colors: NDArray[np.uint32], side: int) -> tuple[Colors, Colors]:
    """Measure the palette's colors, and those of a lookup table with `side` levels a channel."""
    levels = _unpack(colors)
    steps = np.linspace(0, 1, side, dtype=np.float32)
    palette = Colors(_TO_PERCEIVED @ levels, _TO_LINEAR @ srgb_to_linear(levels))
    linear_cube = _color_cube(srgb_to_linear(steps), _TO_LINEAR)
    if not is_one_hue(colors):
        return palette, Colors(_color_cube(steps, _TO_PERCEIVED), linear_cube)
    # A palette of one hue is matched by brightness alone.
    shades = _linear_to_srgb(palette.linear[0])
    brightness = _linear_to_srgb(linear_cube[0])
    if np.ptp(levels, axis=0).any():  # Tinted shades stand for everything from black to white.
        brightness = shades.min() + np.ptp(shades) * brightness
    return _grays(shades), _grays(brightness)


def nearest_colors(colors: NDArray[np.uint32]) -> NDArray[np.uint8]:
    """Return the index of the color that looks nearest to each color of a 64x64x64 cube."""
    palette, targets = _palette_and_targets(colors, 64)
    # This is a pattern of one color, which is picked by its look and has no penalty for specks.
    palette, targets = (Colors(0 * each.perceived, each.perceived) for each in (palette, targets))
    return find_patterns(palette, targets, 1)[:, 0].astype(np.uint8)


def dither_patterns(colors: NDArray[np.uint32]) -> NDArray[np.uint8]:
    """Return a row of indices whose colors average to each color of a 32x32x32 cube.

    `colors` must be sorted from dark to light, and then so is each row.
    """
    palette, targets = _palette_and_targets(colors, 32)
    # Larger gaps in brightness need longer patterns to fill them, and a lower penalty for specks.
    largest_gap = np.diff(palette.linear[0]).max()
    length, penalty = (
        (64, 0.45) if largest_gap > 0.3 else (32, 0.8) if largest_gap > 0.1 else (16, 1.1)
    )
    palette, targets = (
        Colors(penalty * _SPECK_WEIGHTS * perceived, linear)
        for perceived, linear in (palette, targets)
    )
    picks = find_patterns(palette, targets, length)
    picks.sort()
    return picks.astype(np.uint8)
