"""Quantizing a frame to a palette through a lookup table, with ordered dithering."""

from typing import Any, NamedTuple

import numpy as np

from retro3d.gfx.framebuffer import Framebuffer
from retro3d.gfx.post import palette_tables
from retro3d.kernels.jit import helper, signed
from retro3d.kernels.signatures import Array1D, Array2D
from retro3d.kernels.simd import LANES, Lanes, bits, ints, load, store
from retro3d.kernels.threads import parallel_for, parallel_job, unchecked

_SLOT_BITS = 13  # of the hash table that recognizes the palette's exact colors
_CHUNK = 64  # A row is handled in chunks of this many pixels, to skip those of one color.
_LEAD = 2 * LANES  # Table indices are computed this many pixels ahead of their lookups.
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
    entry_bits: int  # A pattern has 2**entry_bits colors. It is 0 for a table of nearest colors.
    slots: Array1D[np.uint32]
    multiplier: int


class Palette:
    """A Palette keeps the pixels that have one of its colors, and looks up the rest in a table."""

    def __init__(self, colors: tuple[int, ...], dither: bool) -> None:
        ordered = palette_tables.by_brightness(colors)
        self.is_one_hue = len(colors) <= 16 and palette_tables.is_one_hue(ordered)
        make_table = palette_tables.dither_patterns if dither else palette_tables.nearest_colors
        table = make_table(ordered)
        entry_bits = table.shape[1].bit_length() - 1 if dither else 0
        table = table.ravel()
        self._lookup = Lookup(table, entry_bits, *_perfect_hash(ordered))
        # Mark each entry that would replace one of the palette's own colors with another.
        own = ordered.astype(np.int64)[:, None, None]
        indices = (
            _dither_index(own, _BAYER, _ROUNDINGS, entry_bits) if dither else _top_six_bits(own)
        )
        table[indices[table[indices] != own]] |= _DOUBTFUL

    def apply(self, frame: Framebuffer) -> None:
        pixels, scratch = frame.pixels, np.empty((frame.height, _CHUNK), np.uint32)
        parallel_for(_quantize, frame.height, pixels.size / 2500, pixels, self._lookup, scratch)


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
def _insert(base: Lanes, value: Lanes, mask: int) -> Lanes:
    """Take the masked bits from `value`, and the others from `base`. It is one instruction."""
    return base ^ ((base ^ value) & mask)


@helper
def _dither_index(rgb: Lanes, threshold: Lanes, rounding: Lanes, entry_bits: int) -> Lanes:
    """Join each channel's top five bits, which pick a pattern, and a threshold's, for its entry."""
    rgb, index = _rounded(rgb, rounding), threshold >> (6 - entry_bits)
    index = _insert(index, rgb << (entry_bits - 3), 31 << entry_bits)
    index = _insert(index, rgb >> (6 - entry_bits), 31 << (entry_bits + 5))
    return _insert(index, rgb >> (9 - entry_bits), 31 << (entry_bits + 10))


@unchecked
@parallel_job
def _quantize(
    pixels: Array2D[np.uint32],
    lookup: Lookup,
    scratch: Array2D[np.uint32],
    first_row: int,
    stop_row: int,
) -> None:
    """Replace each pixel with the nearest palette color, or with one of its color's pattern."""
    width, indices = pixels.shape[1], scratch[first_row]
    for y in range(first_row, stop_row):
        threshold, rounding = load(_BAYER, (y & 7) * LANES), load(_ROUNDINGS, (y & 7) * LANES)
        for left in range(0, width, _CHUNK):
            chunk = pixels[y, left : left + _CHUNK]
            # The pattern repeats every block, so a chunk of one color needs only its first block.
            count = LANES if _is_flat(chunk) else len(chunk)
            # Work out the indices some blocks ahead, so that no lookup has to wait for its own.
            for ahead in range(0, count + _LEAD, LANES):
                if ahead < count:
                    rgb = load(chunk, ahead, count - ahead)
                    if lookup.entry_bits:
                        rgb = _dither_index(rgb, threshold, rounding, lookup.entry_bits)
                    else:
                        rgb = _top_six_bits(rgb)
                    store(indices, ahead, rgb)
                x = ahead - _LEAD
                if 0 <= x <= count - LANES:  # With a constant count, the loop is unrolled.
                    _look_up(lookup, chunk, x, indices, LANES)
                elif x >= 0:
                    _look_up(lookup, chunk, x, indices, count - x)
            for x in range(count, len(chunk), LANES):
                store(chunk, x, load(chunk, 0))


@helper
def _is_flat(chunk: Array1D[np.uint32]) -> bool:
    if len(chunk) < _CHUNK or chunk[0] != chunk[_CHUNK - 1]:
        return False
    differences = ints(0)
    for x in range(0, _CHUNK, LANES):
        differences |= load(chunk, x) ^ chunk[0]
    return not bits(differences != 0)


@helper
def _look_up(
    lookup: Lookup, chunk: Array1D[np.uint32], x: int, indices: Array1D[np.uint32], count: int
) -> None:
    """Replace pixels one at a time, which leaves the vector units free for the next indices."""
    for n in range(count):
        at = np.uintp(x + n)
        color = lookup.table[indices[at]]
        if color & _DOUBTFUL:
            rgb = np.uint32(chunk[at] & 0xFFFFFF)
            is_own = lookup.slots[np.uintp(_slot(signed(rgb), lookup.multiplier))] == rgb
            color = rgb if is_own else np.uint32(color & 0xFFFFFF)
        chunk[at] = color
