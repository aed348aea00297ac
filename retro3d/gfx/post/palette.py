"""Quantizing a frame to a palette through a lookup table, with ordered dithering."""

from typing import Any, NamedTuple

import numpy as np

from retro3d.gfx.framebuffer import Framebuffer
from retro3d.gfx.post import palette_tables
from retro3d.kernels.jit import helper, signed
from retro3d.kernels.signatures import Array1D, Array2D
from retro3d.kernels.simd import LANES, Lanes, bits, lane, load, store
from retro3d.kernels.threads import parallel_for, parallel_job, unchecked

_SLOT_BITS = 13  # of the hash table that recognizes the palette's exact colors
_DOUBTFUL = np.uint32(1 << 31)  # marks an entry that is wrong for one of the palette's own colors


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


class Lookup(NamedTuple):
    """A Lookup holds a palette's table, and a perfect hash table of the palette's own colors."""

    table: Array1D[np.uint32]
    pattern_length: int  # 0 for a table of nearest colors
    slots: Array1D[np.uint32]
    multiplier: int


class Palette:
    """A Palette keeps the pixels that have one of its colors, and looks up the rest in a table."""

    def __init__(self, colors: tuple[int, ...], dither: bool) -> None:
        ordered = palette_tables.by_brightness(colors)
        self.is_one_hue = len(colors) <= 16 and palette_tables.is_one_hue(ordered)
        make_table = palette_tables.dither_patterns if dither else palette_tables.nearest_colors
        table = make_table(ordered)
        length = table.shape[1] if dither else 0
        table = table.ravel()
        self._lookup = Lookup(table, length, *_perfect_hash(ordered))
        # Mark each entry that would replace one of the palette's own colors with another.
        own = ordered.astype(np.int64)[:, None, None]
        indices = _dither_index(own, _BAYER, _ROUNDINGS, length) if dither else _top_six_bits(own)
        table[indices[table[indices] != own]] |= _DOUBTFUL

    def apply(self, frame: Framebuffer) -> None:
        pixels = frame.pixels
        parallel_for(_quantize, frame.height, pixels.size / 2500, pixels, self._lookup)


class HighColor:
    """HighColor keeps five bits per channel, with the 4x4 dither of 1995's consoles."""

    def __init__(self, dither: bool) -> None:
        self._roundings = (_BAYER >> 3 if dither else np.full_like(_BAYER, 4)) * 0x010101

    def apply(self, frame: Framebuffer) -> None:
        cost = frame.pixels.size / 6000
        parallel_for(_cut_to_five_bits, frame.height, cost, frame.pixels, self._roundings)


@helper
def _slot(rgb: Any, multiplier: int) -> Any:
    return ((rgb * multiplier) & 0xFFFFFFFF) >> (32 - _SLOT_BITS)


def _perfect_hash(colors: Array1D[np.uint32]) -> tuple[Array1D[np.uint32], int]:
    """Try multipliers until every color has a slot to itself: about 50 tries for 256 colors."""
    random = np.random.default_rng(0)
    while True:
        multiplier = int(random.integers(2**31))
        indices = _slot(colors, multiplier)
        if len(set(indices.tolist())) == len(colors):
            slots = np.full(2**_SLOT_BITS, colors[0])
            slots[indices] = colors
            return slots, multiplier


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


@unchecked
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


@helper
def _dither_index(rgb: Lanes, threshold: Lanes, rounding: Lanes, pattern_length: int) -> Lanes:
    """Return the entry of each color's pattern that a Bayer threshold picks."""
    pattern = _top_five_bits(_rounded(rgb, rounding))
    return pattern * pattern_length + ((threshold * pattern_length) >> 6)


@unchecked
@parallel_job
def _quantize(pixels: Array2D[np.uint32], lookup: Lookup, first_row: int, stop_row: int) -> None:
    """Replace each pixel with the nearest palette color, or with one of its color's pattern."""
    width = pixels.shape[1]
    for y in range(first_row, stop_row):
        row = pixels[y]
        threshold, rounding = load(_BAYER, (y & 7) * LANES), load(_ROUNDINGS, (y & 7) * LANES)
        x = 0
        while x < width:
            rgb, first = load(row, x, width - x), row[np.uintp(x)]
            indices = _top_six_bits(rgb)
            if lookup.pattern_length:
                indices = _dither_index(rgb, threshold, rounding, lookup.pattern_length)
            if width - x < LANES:
                _look_up(lookup, row, x, indices, width - x)
                break
            _look_up(lookup, row, x, indices, LANES)
            x += LANES
            # The pattern repeats every block, so a run of equal blocks has equal results.
            while (
                x + LANES <= width and row[np.uintp(x)] == first and not bits(load(row, x) != rgb)
            ):
                store(row, x, load(row, x - LANES))
                x += LANES


@helper
def _look_up(lookup: Lookup, row: Array1D[np.uint32], x: int, indices: Lanes, count: int) -> None:
    """Replace pixels one at a time, which is quicker than gathering the colors into lanes first."""
    for n in range(count):
        color = lookup.table[np.uint32(lane(indices, n))]
        if color & _DOUBTFUL:
            rgb = np.uint32(row[np.uintp(x + n)] & 0xFFFFFF)
            is_own = lookup.slots[np.uintp(_slot(signed(rgb), lookup.multiplier))] == rgb
            color = rgb if is_own else np.uint32(color & 0xFFFFFF)
        row[np.uintp(x + n)] = color
