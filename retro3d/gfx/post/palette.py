"""Quantizing a frame to a palette through a lookup table, with ordered dithering."""

from typing import NamedTuple

import numpy as np

from retro3d.gfx.framebuffer import Framebuffer
from retro3d.gfx.post import palette_tables
from retro3d.kernels.jit import helper
from retro3d.kernels.signatures import Array1D, Array2D
from retro3d.kernels.simd import LANES, Lanes, gather, load, store, where
from retro3d.kernels.threads import parallel_for, parallel_job

_SLOT_BITS = 13  # of the hash table that recognizes the palette's exact colors


def _bayer_matrix() -> Array2D[np.int32]:
    """Return the 8x8 Bayer matrix, whose thresholds 0 to 63 are tiled over the frame."""
    order = np.zeros((1, 1), np.int32)
    for _ in range(3):
        order = np.block([[4 * order, 4 * order + 2], [4 * order + 3, 4 * order + 1]])
    return order


_BAYER = _bayer_matrix()
# The pattern table has an entry for every eighth level. Each pixel rounds at a different point, so
# a color between two entries blends them and gradients show no bands. The XOR gives similar
# thresholds all eight roundings, which keeps the blend unbiased.
_ROUNDINGS = ((_BAYER ^ (_BAYER >> 3)) & 7) * 0x010101


class Palette:
    """A Palette keeps the pixels that have one of its colors, and looks up the rest in a table."""

    def __init__(self, colors: tuple[int, ...], dither: bool) -> None:
        ordered = palette_tables.by_brightness(colors)
        self.is_one_hue = len(colors) <= 16 and palette_tables.is_one_hue(ordered)
        self._exact = _perfect_hash(ordered)
        self._job = _dither if dither else _match
        make_table = palette_tables.dither_patterns if dither else palette_tables.nearest_colors
        self._table = make_table(ordered)

    def apply(self, frame: Framebuffer) -> None:
        cost = frame.pixels.size / 1500
        parallel_for(self._job, frame.height, cost, frame.pixels, self._table, self._exact)


class HighColor:
    """HighColor keeps five bits per channel, with the 4x4 dither of 1995's consoles."""

    def __init__(self, dither: bool) -> None:
        self._roundings = (_BAYER >> 3 if dither else np.full_like(_BAYER, 4)) * 0x010101

    def apply(self, frame: Framebuffer) -> None:
        cost = frame.pixels.size / 6000
        parallel_for(_cut_to_five_bits, frame.height, cost, frame.pixels, self._roundings)


class ColorSet(NamedTuple):
    """A ColorSet is a perfect hash table of a palette's colors."""

    slots: Array1D[np.uint32]
    multiplier: int


@helper
def _slot(rgb: Lanes, multiplier: int) -> Lanes:
    return (rgb * multiplier) >> (32 - _SLOT_BITS)


def _perfect_hash(colors: Array1D[np.uint32]) -> ColorSet:
    """Try multipliers until every color has a slot to itself: about 50 tries for 256 colors."""
    random = np.random.default_rng(0)
    while True:
        multiplier = int(random.integers(2**31))
        indices = _slot(colors, multiplier)
        if len(set(indices.tolist())) == len(colors):
            slots = np.full(2**_SLOT_BITS, colors[0])
            slots[indices] = colors
            return ColorSet(slots, multiplier)


@helper
def _contains(exact: ColorSet, rgb: Lanes) -> Lanes:
    return gather(exact.slots, _slot(rgb, exact.multiplier)) == rgb


@helper
def _top_six_bits(rgb: Lanes) -> Lanes:
    """Join the top six bits of each channel into an index of a 64x64x64 cube."""
    return ((rgb >> 6) & 0x3F000) | ((rgb >> 4) & 0x00FC0) | ((rgb >> 2) & 0x0003F)


@helper
def _top_five_bits(rgb: Lanes) -> Lanes:
    """Join the top five bits of each channel into an index of a 32x32x32 cube."""
    return ((rgb >> 9) & 0x7C00) | ((rgb >> 6) & 0x03E0) | ((rgb >> 3) & 0x001F)


@helper
def _rounded(rgb: Lanes, rounding: Lanes) -> Lanes:
    """Scale each channel from 0..255 to 0..248, and add a `rounding` of 0 to 7 to it."""
    return rgb - ((rgb >> 5) & 0x070707) + rounding


@parallel_job
def _cut_to_five_bits(
    pixels: Array2D[np.uint32], roundings: Array2D[np.int32], first_row: int, stop_row: int
) -> None:
    width = pixels.shape[1]
    for y in range(first_row, stop_row):
        rounding = load(roundings, (y & 7) * LANES)
        for x in range(0, width, LANES):
            cut = _rounded(load(pixels, y * width + x, width - x), rounding) & 0xF8F8F8
            # Repeat the top bits in the low ones, so that white stays 255.
            store(pixels, y * width + x, cut | ((cut >> 5) & 0x070707), width - x)


@parallel_job
def _match(
    pixels: Array2D[np.uint32],
    nearest: Array1D[np.uint32],
    exact: ColorSet,
    first_row: int,
    stop_row: int,
) -> None:
    """Replace each pixel with the nearest palette color."""
    start, stop = first_row * pixels.shape[1], stop_row * pixels.shape[1]
    for index in range(start, stop, LANES):
        rgb = load(pixels, index, stop - index) & 0xFFFFFF
        chosen = gather(nearest, _top_six_bits(rgb))
        store(pixels, index, where(_contains(exact, rgb), rgb, chosen), stop - index)


@parallel_job
def _dither(
    pixels: Array2D[np.uint32],
    patterns: Array2D[np.uint32],
    exact: ColorSet,
    first_row: int,
    stop_row: int,
) -> None:
    """Replace each pixel with the entry of its color's pattern that the Bayer matrix picks."""
    width = pixels.shape[1]
    pattern_length = patterns.shape[1]
    for y in range(first_row, stop_row):
        entry = (load(_BAYER, (y & 7) * LANES) * pattern_length) >> 6
        rounding = load(_ROUNDINGS, (y & 7) * LANES)
        for x in range(0, width, LANES):
            rgb = load(pixels, y * width + x, width - x) & 0xFFFFFF
            pattern = _top_five_bits(_rounded(rgb, rounding))
            chosen = gather(patterns, pattern * pattern_length + entry)
            store(pixels, y * width + x, where(_contains(exact, rgb), rgb, chosen), width - x)
