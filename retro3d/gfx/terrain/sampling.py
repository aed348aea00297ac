"""Variable-rate shading: a large frame is shaded at a fraction of its pixels, and then enlarged.

The land's textures are coarser than such a frame's pixels, so only edges would suffer. To keep them
sharp, each pixel takes the color of the nearby sample whose G-buffer word is most like its own,
which is usually a sample of the same triangle. This is a kind of joint bilateral upsampling.
"""

from typing import Any, NamedTuple

import numpy as np

from retro3d.gfx.terrain.strips import GBuffer
from retro3d.kernels.jit import helper
from retro3d.kernels.records import Record
from retro3d.kernels.signatures import Array1D
from retro3d.kernels.simd import (
    LANES,
    Lanes,
    gather,
    load,
    load_interleaved,
    minimum,
    ramp,
    store,
    store_interleaved,
    where,
)


class _Choice(NamedTuple):
    colors: Lanes
    words: Lanes


@helper
def take_samples(gbuffer: GBuffer, y: int, step: int, samples: Record) -> None:
    """Copy every pixel of a row, or with a `step` of 2 every other one."""
    words, depths = gbuffer.pixels[y], gbuffer.inv_depth[y]
    for x in range(0, len(words) if step == 1 else 0, LANES):
        store(samples.words, x, load(words, x, len(words) - x))
        store(samples.inv_depth, x, load(depths, x, len(words) - x))
    for x in range(0, len(words) if step == 2 else 0, 2 * LANES):
        store(samples.words, x >> 1, _even_and_odd(words, x)[0])
        store(samples.inv_depth, x >> 1, _even_and_odd(depths, x)[0])


@helper
def _even_and_odd(row: Array1D[Any], x: int) -> tuple[Lanes, Lanes]:
    """Read sixteen items. Those past the row's end repeat its last."""
    if x + 2 * LANES <= len(row):
        even, odd = load_interleaved(row, x)
        return even, odd
    columns, last = ramp() * 2 + x, len(row) - 1
    return gather(row, minimum(columns, last)), gather(row, minimum(columns + 1, last))


@helper
def spread_own_row(pixels: Array1D[np.uint32], step: int, samples: Record) -> None:
    """Replace the words of the row that the samples were taken from with colors."""
    for x in range(0, len(pixels) if step == 1 else 0, LANES):
        store(pixels, x, load(samples.colors, x), len(pixels) - x)
    for x in range(0, len(pixels) if step == 2 else 0, 2 * LANES):
        # An even pixel is a sample, and an odd one is between two.
        even, after = _read(samples, x >> 1), _read(samples, (x >> 1) + 1)
        odd = _better(even, after, _even_and_odd(pixels, x)[1])
        store_interleaved(pixels, x, even.colors, odd.colors)


@helper
def spread_between(pixels: Array1D[np.uint32], step: int, near: Record, far: Record) -> None:
    """Replace the words of a row between two rows of samples. Ties go to the `near` one."""
    for x in range(0, len(pixels) if step == 1 else 0, LANES):
        words = load(pixels, x, len(pixels) - x)
        store(pixels, x, _better(_read(near, x), _read(far, x), words).colors, len(pixels) - x)
    for x in range(0, len(pixels) if step == 2 else 0, 2 * LANES):
        even_words, odd_words = _even_and_odd(pixels, x)
        first, second = _read(near, x >> 1), _read(far, x >> 1)
        odd = _better(_better(first, second, odd_words), _read(near, (x >> 1) + 1), odd_words)
        store_interleaved(pixels, x, _better(first, second, even_words).colors, odd.colors)


@helper
def _read(samples: Record, x: int) -> _Choice:
    return _Choice(load(samples.colors, x), load(samples.words, x))


@helper
def _better(first: _Choice, second: _Choice, words: Lanes) -> _Choice:
    is_closer = (second.words ^ words) < (first.words ^ words)
    colors = where(is_closer, second.colors, first.colors)
    return _Choice(colors, where(is_closer, second.words, first.words))
