"""Arithmetic on 0xRRGGBB colors, for Python and for kernels alike."""

from collections.abc import Iterable
from typing import cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from retro3d.kernels.jit import helper
from retro3d.kernels.simd import (
    LANES,
    ROUNDING_BIAS,
    Lanes,
    float_bits,
    mix_colors,
    multiply_add,
    ramp,
    spread_byte,
)

BLACK = 0x000000
WHITE = 0xFFFFFF
Color = int | tuple[int, int, int]  # 0xRRGGBB, or red, green and blue from 0 to 255


@helper
def mix(first: int, second: int, weight: int) -> int:
    """Interpolate linearly from `first` at weight 0 to `second` at weight 256."""
    rest = 256 - weight
    # Red and blue share one multiplication, since the empty byte between them takes the carry.
    red_blue = ((first & 0xFF00FF) * rest + (second & 0xFF00FF) * weight) >> 8
    green = ((first & 0x00FF00) * rest + (second & 0x00FF00) * weight) >> 8
    return (red_blue & 0xFF00FF) | (green & 0x00FF00)


@helper
def gray(light: Lanes) -> Lanes:
    """Return eight grays, from black at 0 to white at 1. Only kernels can call this."""
    return spread_byte(float_bits(multiply_add(light, 255.0, ROUNDING_BIAS)))


@helper
def shade_across(first: int, after: int) -> Lanes:
    """Return eight colors that step from `first` towards `after`. Only kernels can call this."""
    return mix_colors(first, after, spread_byte(ramp() * (256 // LANES)))


def parse_color(color: Color) -> int:
    """Return a color in either form as 0xRRGGBB."""
    if type(color) is int:
        return color & WHITE
    if type(color) is tuple and len(color) == 3:
        try:
            return int.from_bytes(bytes(color))
        except (TypeError, ValueError):
            pass
    if isinstance(color, int | np.integer):
        return int(color) & WHITE
    channels = np.asarray(color)
    if channels.shape != (3,) or channels.dtype.kind not in "iu" or (channels >> 8).any():
        raise ValueError(f"a color is 0xRRGGBB, or three integers from 0 to 255, not {color!r}")
    return int.from_bytes(channels.tolist())


def parse_colors(colors: ArrayLike, count: int) -> NDArray[np.uint32]:
    """Return a new array of `count` 0xRRGGBB colors, given one color or that many."""
    result = np.empty(count, np.uint32)
    if type(colors) is int:
        result.fill(colors & WHITE)
        return result
    try:
        given = np.asarray(colors)
    except ValueError:  # a list that mixes the two forms
        each = cast(Iterable[Color], colors)
        given = np.array([[*parse_color(color).to_bytes(3)] for color in each])
    is_int = not given.size or given.dtype.kind in "iu"
    # When three colors are wanted, three numbers are ambiguous. A tuple counts as one color.
    is_one = given.shape == (3,) and (count != 3 or isinstance(colors, tuple))
    if is_int and given.size and (is_one or given.shape == (count, 3)) and not (given >> 8).any():
        given = given.astype(np.uint32) @ (0x10000, 0x100, 1)
    if given.shape not in ((), (count,)) or not is_int:
        raise ValueError(
            f"colors must be one color or {count}, each 0xRRGGBB or three integers from 0 to 255"
        )
    result[:] = given
    result &= WHITE
    return result


def gradient(positions: ArrayLike, stops: dict[float, int]) -> NDArray[np.uint32]:
    """Interpolate a color for each position. `stops` maps increasing positions to colors."""
    colors = np.zeros(np.shape(positions), np.uint32)
    for shift in (0, 8, 16):
        levels = [(color >> shift) & 255 for color in stops.values()]
        channel = np.interp(np.asarray(positions), list(stops), levels)
        colors |= channel.round().astype(np.uint32) << shift
    return colors


def dimmed(color: int | NDArray[np.int64], light: NDArray[np.floating]) -> NDArray[np.int64]:
    """Scale one color, or one color each, by an array of brightnesses clamped to 0..1."""
    weights = (256 * light.clip(0, 1)).astype(np.int64)
    return np.asarray(mix(BLACK, color, weights))  # type: ignore[arg-type]
