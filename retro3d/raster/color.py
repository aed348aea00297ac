"""Arithmetic on 0xRRGGBB colors, for Python and for kernels alike."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from retro3d.jit import helper
from retro3d.raster.lanes import Lanes, ints

BLACK = 0x000000
WHITE = 0xFFFFFF


@helper
def mix(first: int, second: int, weight: int) -> int:
    """`first` at weight 0 to `second` at 256. Red and blue share a multiply, a byte apart."""
    rest = 256 - weight
    red_blue = ((first & 0xFF00FF) * rest + (second & 0xFF00FF) * weight) >> 8
    green = ((first & 0x00FF00) * rest + (second & 0x00FF00) * weight) >> 8
    return (red_blue & 0xFF00FF) | (green & 0x00FF00)


@helper
def gray(light: Lanes) -> Lanes:
    """Eight tints, from black at 0 to white at 1. For kernels only."""
    return ints(light * 255.0 + 0.5) * 0x010101


def colors_for(colors: ArrayLike, count: int) -> NDArray[np.uint32]:
    """A fresh array of `count` colors, from one color or from that many."""
    given = np.asarray(colors)
    if given.shape not in ((), (count,)) or (given.size and given.dtype.kind not in "iu"):
        raise ValueError(f"colors must be one 0xRRGGBB integer or {count} of them")
    fresh = np.empty(count, np.uint32)
    fresh[:] = given
    fresh &= WHITE
    return fresh


def gradient(places: ArrayLike, stops: dict[float, int]) -> NDArray[np.uint32]:
    """The color at each place, between colors that are given at rising places."""
    colors = np.zeros(np.shape(places), np.uint32)
    for shift in (0, 8, 16):
        levels = [color >> shift & 255 for color in stops.values()]
        colors |= (
            np.interp(np.asarray(places), list(stops), levels).round().astype(np.uint32) << shift
        )
    return colors


def dimmed(color: int | NDArray[np.int64], light: NDArray[np.floating]) -> NDArray[np.int64]:
    """One color, or one each, at many strengths, which are held to 0..1."""
    weights = (256 * light.clip(0, 1)).astype(np.int64)
    return np.asarray(mix(BLACK, color, weights))  # type: ignore[arg-type]
