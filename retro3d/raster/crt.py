"""The look of a picture tube: a soft beam, scanlines and dark corners."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from retro3d.jit import kernel
from retro3d.raster.framebuffer import Framebuffer
from retro3d.raster.lanes import LANES, add_colors, load, multiply_colors, store
from retro3d.raster.threads import share


def draw_crt(source: Framebuffer, target: Framebuffer) -> None:
    """`target` is as wide and a whole number of times as tall, so rows can fade at their edges."""
    rows_a_line, left_over = divmod(target.height, source.height)
    if target.width != source.width or left_over or target is source:
        raise ValueError("the CRT's target must be another frame, a whole multiple in height")
    tints = _tints(target.width, target.height, rows_a_line)
    share(_scan, source.height, target.pixels.size / 4000, source.pixels, target.pixels, *tints)


@lru_cache(maxsize=16)
def _tints(width: int, height: int, rows_a_line: int) -> tuple[NDArray[np.int32], ...]:
    def vignette(length: int) -> NDArray[np.float64]:
        return 1 - 0.2 * np.linspace(-1, 1, length) ** 4

    period = max(rows_a_line, 2)  # with no rows to spare, every other one is dimmed
    beam = 0.8 + 0.2 * np.cos(2 * np.pi * (np.arange(height) % period - (period - 2) / 2) / period)
    lights = vignette(width), vignette(height) * beam / beam.max()
    return tuple((255 * light).astype(np.int32) * 0x010101 for light in lights)


@kernel
def _scan(
    source: NDArray[np.uint32],
    target: NDArray[np.uint32],
    column_tints: NDArray[np.int32],
    row_tints: NDArray[np.int32],
    first_line: int,
    stop_line: int,
) -> None:
    width, rows_a_line = source.shape[1], len(target) // len(source)
    for line in range(first_line, stop_line):
        for x in range(0, width, LANES):
            at, count = line * width + x, width - x
            # The beam trails its left neighbor. The extra light makes up for the dark gaps.
            trail = multiply_colors(load(source, at - 1 if x else at, count), 0x584848)
            glow = add_colors(multiply_colors(load(source, at, count), 0xE0F0F0), trail)
            glow = multiply_colors(glow, load(column_tints, x, count))
            for y in range(line * rows_a_line, (line + 1) * rows_a_line):
                store(target, y * width + x, multiply_colors(glow, row_tints[y]), count)
