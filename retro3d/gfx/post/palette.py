"""Quantizing a frame to a palette through a lookup table, with ordered dithering."""

from typing import Any, NamedTuple

import numpy as np

from retro3d import limits
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.gfx.post import palette_tables
from retro3d.kernels.jit import helper
from retro3d.kernels.records import record_type
from retro3d.kernels.signatures import Array1D, Array2D
from retro3d.kernels.simd import LANES, Lanes, any_set, gather, ints, load, look_up, store, where
from retro3d.kernels.stack import local_record
from retro3d.kernels.threads import parallel_for, parallel_job, unchecked

_SLOT_BITS = 13  # of the hash table that recognizes the palette's exact colors
_CHUNK = 8 * LANES  # Runs of one color are looked for in steps of this many pixels.
_LEAD = 4 * LANES  # Table indices are computed this many pixels ahead of their lookups.

_INDICES = record_type(("row", "u4", limits.FRAME_WIDTH + LANES))
Words = Array1D[np.uint32]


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

    table: Array1D[np.uint8]  # It holds indices into `colors`, since bytes fit the cache better.
    colors: Array1D[np.uint32]
    entry_bits: int  # A pattern has 2**entry_bits colors. It is 0 for a table of nearest colors.
    has_twins: bool  # whether any of the palette's colors are so alike that they share an entry
    slots: Array1D[np.uint32]  # Each has a color, with its index in the top byte.
    multiplier: int


class _Phase(NamedTuple):
    """A _Phase is one row of the dither matrix."""

    threshold: Lanes
    rounding: Lanes


class Palette:
    """A Palette keeps the pixels that have one of its colors, and looks up the rest in a table."""

    def __init__(self, colors: tuple[int, ...], dither: bool) -> None:
        ordered = palette_tables.by_brightness(colors)
        self.is_one_hue = len(colors) <= 16 and palette_tables.is_one_hue(ordered)
        make_table = palette_tables.dither_patterns if dither else palette_tables.nearest_colors
        table = make_table(ordered)
        entry_bits = table.shape[1].bit_length() - 1 if dither else 0
        numbers = np.arange(len(colors), dtype=np.uint8)
        table = np.append(table, numbers)
        # Each of the palette's own colors takes the entries that it leads to, so that it is kept.
        own = ordered.astype(np.int64)[:, None, None]
        indices = (
            _dither_index(own, _BAYER, _ROUNDINGS, entry_bits) if dither else _top_six_bits(own)
        )
        table[indices] = numbers[:, None, None]
        has_twins = bool((ordered[table[indices]] != own).any())
        self._lookup = Lookup(table, ordered, entry_bits, has_twins, *_perfect_hash(ordered))

    def apply(self, frame: Framebuffer) -> None:
        pixels = frame.pixels
        parallel_for(_quantize, frame.height, pixels.size / 2000, pixels, self._lookup)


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
            slots[indices] = colors | (np.arange(len(colors), dtype=np.uint32) << 24)
            return slots, multiplier


@helper
def _top_six_bits(rgb: Lanes) -> Lanes:
    """Join the top six bits of each channel into an index of a 64x64x64 cube."""
    return _insert(_insert((rgb >> 6) & 0x3F000, rgb >> 4, 0x00FC0), rgb >> 2, 0x0003F)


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
def _quantize(pixels: Array2D[np.uint32], lookup: Lookup, first_row: int, stop_row: int) -> None:
    """Replace each pixel with the nearest palette color, or with one of its color's pattern."""
    width, indices = pixels.shape[1], local_record(_INDICES).row
    for y in range(first_row, stop_row):
        row, x = pixels[y], 0
        while x < width:
            # Find the next run of one color, such as a plain sky.
            start = x
            while start < width and not _has_color(row, start, row[np.uintp(start)]):
                start += _CHUNK
            stop = start
            while stop < width and _has_color(row, stop, row[np.uintp(start)]):
                stop += _CHUNK
            # The pattern repeats every block, so the run needs only its first one looked up.
            if lookup.entry_bits:  # Each call is compiled for its case, with no test in its loop.
                _look_up(lookup, row[x : start + LANES], y, indices, True)
            else:
                _look_up(lookup, row[x : start + LANES], y, indices, False)
            if stop > start:
                block = load(row, start)
                for at in range(start + LANES, stop, LANES):
                    store(row, at, block)
            x = stop


@helper
def _has_color(row: Array1D[np.uint32], x: int, color: int) -> bool:
    """Return whether a whole chunk starts at x, and has this color throughout."""
    if x + _CHUNK > len(row) or row[np.uintp(x + _CHUNK - 1)] != color:
        return False
    if row[np.uintp(x + _CHUNK // 2)] != color:  # These two samples rule out most mixed chunks.
        return False
    differences = ints(0)
    for offset in range(0, _CHUNK, LANES):
        differences |= load(row, x + offset) ^ color
    return not any_set(differences != 0)


@helper
def _look_up(lookup: Lookup, span: Words, y: int, indices: Words, dithers: bool) -> None:
    """Replace a span of row y with colors from the table.

    The vector units work out indices some blocks ahead, while the integer units fetch colors.
    """
    phase = _Phase(load(_BAYER, (y & 7) * LANES), load(_ROUNDINGS, (y & 7) * LANES))
    whole = len(span) // LANES * LANES
    lead = min(_LEAD, whole)
    for x in range(0, lead, LANES):
        store(indices, x, _index(lookup, load(span, x), phase, dithers))
    for x in range(0, whole - lead, LANES):
        store(indices, x + _LEAD, _index(lookup, load(span, x + _LEAD), phase, dithers))
        _fetch(lookup, span, x, indices)
    for x in range(whole - lead, whole, LANES):
        _fetch(lookup, span, x, indices)

    if whole < len(span):  # The row ends within a block.
        index = _index(lookup, load(span, whole, len(span) - whole), phase, dithers)
        store(span, whole, gather(lookup.colors, gather(lookup.table, index)), len(span) - whole)


@helper
def _fetch(lookup: Lookup, span: Words, x: int, indices: Words) -> None:
    """Go from a block's table indices to its palette indices, and from those to its colors."""
    look_up(indices, x, lookup.table, indices)
    look_up(span, x, lookup.colors, indices)


@helper
def _index(lookup: Lookup, rgb: Lanes, phase: _Phase, dithers: bool) -> Lanes:
    """Return where eight colors are in the table."""
    if dithers:
        index = _dither_index(rgb, phase.threshold, phase.rounding, lookup.entry_bits)
    else:
        index = _top_six_bits(rgb)
    if not lookup.has_twins:
        return index
    # Twins share entries, so a hash sends each of the palette's own colors to the table's end.
    found = gather(lookup.slots, _slot(rgb & 0xFFFFFF, lookup.multiplier))
    own_entry = (found >> 24) + (len(lookup.table) - len(lookup.colors))
    return where((found ^ rgb) & 0xFFFFFF == 0, own_entry, index)
