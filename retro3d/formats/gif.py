"""Animated GIFs, written one frame at a time so that memory use does not grow with their length.

Each frame stores only the pixels that changed, and is transparent elsewhere. Still areas therefore
don't flicker, even though each frame has its own palette.
"""

from collections.abc import Iterable
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray
from PIL import GifImagePlugin, Image

Size = tuple[int, int]
_MIN_DELAY = 2  # hundredths of a second; browsers play anything shorter much slower
_DO_NOT_DISPOSE = 1  # This disposal method leaves each frame under the next one.
_MAX_SAMPLES = 15_000  # pixels that a frame's palette is chosen from


def write_gif(
    file: IO[bytes], frames: Iterable[tuple[Image.Image, float]], size: Size | None = None
) -> None:
    """Encode each image and its seconds on screen, resized to `size` or to the first one's size."""
    elapsed, hundredths, previous = 0.0, 0, None
    for image, seconds in frames:
        size = size or image.size
        pixels = _pack_rgb(image)
        indexed, transparent = _delta_frame(pixels, previous)
        indexed = indexed.resize(size, Image.Resampling.NEAREST)
        if previous is None:
            file.writelines(GifImagePlugin.getheader(indexed, info={"loop": 0})[0])
        previous = pixels
        # Delays are in hundredths of a second. Rounding the running total avoids drift.
        elapsed += seconds
        delay = max(round(100 * elapsed) - hundredths, _MIN_DELAY)
        hundredths += delay
        control: dict[str, Any] = {"duration": 10 * delay, "disposal": _DO_NOT_DISPOSE}
        control |= {"transparency": transparent, "include_color_table": True}
        file.writelines(GifImagePlugin.getdata(indexed, **control))
    file.write(b";")


def _delta_frame(
    pixels: NDArray[np.uint32], previous: NDArray[np.uint32] | None
) -> tuple[Image.Image, int | None]:
    """Return an indexed image of the changed pixels, and its transparent index if it has one."""
    changed = np.ones(pixels.shape, bool)
    if previous is not None and previous.shape == pixels.shape:
        changed = pixels != previous
    row = _row_image(pixels[changed])
    if not row.getcolors(255) and _row_image(pixels).getcolors(256):
        # No index is left for transparency, but the whole frame fits as it is.
        changed[:] = True
        row = _row_image(pixels)
    is_opaque = changed.all()
    indices, palette = _quantize(row, 256 if is_opaque else 255)
    transparent = None if is_opaque else len(palette) // 3
    frame = np.full(pixels.shape, transparent or 0, np.uint8)
    frame[changed] = indices
    indexed = Image.fromarray(frame)
    indexed.putpalette(palette if is_opaque else palette + bytes(3))
    return indexed, transparent


def _row_image(pixels: NDArray[np.uint32]) -> Image.Image:
    """Return the pixels as a one-row image, or one black pixel if there are none."""
    data = pixels.tobytes() or bytes(4)
    return Image.frombytes("RGB", (len(data) // 4, 1), data, "raw", "RGBX")


def _quantize(row: Image.Image, max_colors: int) -> tuple[NDArray[np.uint8], bytes]:
    """Return each pixel's palette index, and a palette of at most `max_colors` colors."""
    histogram = row.getcolors(max_colors)
    if histogram is None:
        sample = row.resize((min(row.width, _MAX_SAMPLES), 1), Image.Resampling.NEAREST)
        # Median cut alone loses small, vivid details, so k-means refines its palette.
        palette = sample.quantize(max_colors, kmeans=300)
        indexed = row.quantize(palette=palette, dither=Image.Dither.NONE)
        return np.asarray(indexed)[0], bytes(indexed.getpalette() or ())
    # The colors fit, so look them up exactly. Pillow's matching is only approximate.
    colors = np.array([color for _, color in histogram], np.uint8)
    keys = colors.astype(np.uint32) @ np.array([1, 2**8, 2**16], np.uint32)
    index_of = np.zeros(2**24, np.uint8)
    index_of[keys] = range(len(keys))
    return index_of[_pack_rgb(row)[0]], colors.tobytes()


def _pack_rgb(image: Image.Image) -> NDArray[np.uint32]:
    pixels = np.frombuffer(image.tobytes("raw", "RGBX"), "<u4") & np.uint32(0xFFFFFF)
    return pixels.reshape(image.height, image.width)
