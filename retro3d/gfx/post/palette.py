"""Bringing a frame down to a palette through a lookup table, with ordered dithering."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from retro3d.gfx.framebuffer import Framebuffer
from retro3d.gfx.post.palette_tables import (
    by_brightness,
    dither_patterns,
    is_one_hue,
    nearest_colors,
)
from retro3d.kernels.jit import helper
from retro3d.kernels.signatures import Array1D, Array2D
from retro3d.kernels.simd import LANES, Lanes, gather, load, store, where
from retro3d.kernels.threads import parallel_for, parallel_job

_SLOT_BITS = 13  # of the hash table that recognizes the palette's own colors


def _bayer_matrix() -> NDArray[np.int32]:
    """The ranks 0 to 63, spread over 8x8 pixels. They belong to the screen, so they hold still."""
    order = np.zeros((1, 1), np.int32)
    for _ in range(3):
        order = np.block([[4 * order, 4 * order + 2], [4 * order + 3, 4 * order + 1]])
    return order


_RANKS = _bayer_matrix()
# The table of patterns has a row for every eighth level. Each pixel rounds up at another point, so
# the colors between two rows blend them, and a gradient has no bands. Ranks that are close get
# all eight roundings, which keeps the blend fair.
_ROUNDINGS = ((_RANKS ^ _RANKS >> 3) & 7) * 0x010101


class Palette:
    """A color of the palette stays as it is. Any other is looked up by its top bits."""

    def __init__(self, colors: tuple[int, ...], dither: bool) -> None:
        ordered = by_brightness(colors)
        self.is_one_hue = len(colors) <= 8 and is_one_hue(ordered)  # and of few shades
        self._own, self._dither = _hash_table(ordered), dither
        self._table = dither_patterns(ordered) if dither else nearest_colors(ordered)

    def apply(self, frame: Framebuffer) -> None:
        job = _dither if self._dither else _match
        parallel_for(
            job, frame.height, frame.pixels.size / 1500, frame.pixels, self._table, self._own
        )


class HighColor:
    """Five bits a channel, with the 4x4 dither of 1995's consoles. It needs no table."""

    def __init__(self, dither: bool) -> None:
        self._roundings = (_RANKS >> 3 if dither else np.full_like(_RANKS, 4)) * 0x010101

    def apply(self, frame: Framebuffer) -> None:
        cost = frame.pixels.size / 6000
        parallel_for(_cut_to_five_bits, frame.height, cost, frame.pixels, self._roundings)


class OwnColors(NamedTuple):
    """A perfect hash table of the palette's colors."""

    slots: Array1D[np.uint32]
    multiplier: int


@helper
def _slot(rgb: Lanes, multiplier: int) -> Lanes:
    return rgb * multiplier >> (32 - _SLOT_BITS)


def _hash_table(colors: NDArray[np.uint32]) -> OwnColors:
    """Try multipliers until every color has a slot to itself: about 50 tries for 256 colors."""
    random = np.random.default_rng(0)
    while True:
        multiplier = int(random.integers(2**31))
        places = _slot(colors, multiplier)
        if len(set(places.tolist())) == len(colors):
            slots = np.full(2**_SLOT_BITS, colors[0])
            slots[places] = colors
            return OwnColors(slots, multiplier)


@helper
def _is_own(rgb: Lanes, own: OwnColors) -> Lanes:
    return gather(own.slots, _slot(rgb, own.multiplier)) == rgb


@helper
def _top_six_bits(rgb: Lanes) -> Lanes:
    """Of each channel, side by side: a place in a cube of 64x64x64."""
    return (rgb >> 6 & 0x3F000) | (rgb >> 4 & 0x00FC0) | (rgb >> 2 & 0x0003F)


@helper
def _top_five_bits(rgb: Lanes) -> Lanes:
    """Likewise, in a cube of 32x32x32."""
    return (rgb >> 9 & 0x7C00) | (rgb >> 6 & 0x03E0) | (rgb >> 3 & 0x001F)


@helper
def _rounded(rgb: Lanes, rounding: Lanes) -> Lanes:
    """Levels whose top five bits count in steps of 255 / 31. `rounding` is 0 to 7 a channel."""
    return rgb - (rgb >> 5 & 0x070707) + rounding  # 255 becomes 248, the last step


@parallel_job
def _cut_to_five_bits(
    pixels: Array2D[np.uint32], roundings: Array2D[np.int32], first_row: int, stop_row: int
) -> None:
    width = pixels.shape[1]
    for y in range(first_row, stop_row):
        rounding = load(roundings, (y & 7) * LANES)
        for x in range(0, width, LANES):
            cut = _rounded(load(pixels, y * width + x, width - x), rounding) & 0xF8F8F8
            store(pixels, y * width + x, cut | (cut >> 5 & 0x070707), width - x)


@parallel_job
def _match(
    pixels: Array2D[np.uint32],
    nearest: Array1D[np.uint32],
    own: OwnColors,
    first_row: int,
    stop_row: int,
) -> None:
    start, stop = first_row * pixels.shape[1], stop_row * pixels.shape[1]
    for at in range(start, stop, LANES):
        rgb = load(pixels, at, stop - at) & 0xFFFFFF
        chosen = gather(nearest, _top_six_bits(rgb))
        store(pixels, at, where(_is_own(rgb, own), rgb, chosen), stop - at)


@parallel_job
def _dither(
    pixels: Array2D[np.uint32],
    patterns: Array2D[np.uint32],
    own: OwnColors,
    first_row: int,
    stop_row: int,
) -> None:
    width, pattern_length = pixels.shape[1], patterns.shape[1]
    for y in range(first_row, stop_row):
        place_in_pattern = load(_RANKS, (y & 7) * LANES) * pattern_length >> 6
        rounding = load(_ROUNDINGS, (y & 7) * LANES)
        for x in range(0, width, LANES):
            rgb = load(pixels, y * width + x, width - x) & 0xFFFFFF
            level = _rounded(rgb, rounding)
            chosen = gather(patterns, _top_five_bits(level) * pattern_length + place_in_pattern)
            store(pixels, y * width + x, where(_is_own(rgb, own), rgb, chosen), width - x)
