"""Animated GIFs, written one frame at a time so that memory use does not grow with their length.

Each frame stores only the pixels that changed, and is transparent elsewhere. Still areas therefore
don't flicker, even when the palette changes.
"""

from collections.abc import Iterable
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray
from PIL import GifImagePlugin, Image

Size = tuple[int, int]
Pixels = NDArray[np.uint32]  # 0xBBGGRR
Indices = NDArray[np.uint8]
_MIN_DELAY = 2  # hundredths of a second; browsers play anything shorter much slower
_DO_NOT_DISPOSE = 1  # This disposal method leaves each frame under the next one.
_MAX_SAMPLES = 15_000  # pixels that a frame's palette is chosen from
_STALE = 1.25  # A palette is replaced once its error has grown by this factor.
_UNKNOWN = 255  # An inexact palette leaves this index free.
_CHANNEL_VALUES = np.array([1, 2**8, 2**16], np.uint32)


def write_gif(
    file: IO[bytes], frames: Iterable[tuple[Image.Image, float]], size: Size | None = None
) -> None:
    """Encode each image and its seconds on screen, resized to `size` or to the first one's size."""
    elapsed, hundredths, previous = 0.0, 0, None
    quantizer = _Quantizer()
    for image, seconds in frames:
        size = size or image.size
        pixels = _pack_rgb(image)
        indexed, transparent = _delta_frame(*quantizer.quantize(image, pixels), pixels, previous)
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


class _Quantizer:
    """A _Quantizer turns frames into palette indices. It keeps a palette for as long as it fits."""

    def __init__(self) -> None:
        self._palette: Image.Image | None = None
        #: For each color with six bits a channel, this has its index, or _UNKNOWN until it is met.
        self._index_of = np.zeros(0, np.uint8)
        self._exact_index_of = np.zeros(2**24, np.uint8)
        self._fresh_error = 0.0

    def quantize(self, image: Image.Image, pixels: Pixels) -> tuple[Indices, bytes]:
        """Return each pixel's index, and the palette. It has 256 colors only if they are exact."""
        if histogram := image.getcolors(256):
            # The colors fit, so look them up exactly. Pillow's matching is only approximate.
            colors = np.array([color for _, color in histogram], np.uint8)
            self._exact_index_of[colors.astype(np.uint32) @ _CHANNEL_VALUES] = range(len(colors))
            return self._exact_index_of.take(pixels), colors.tobytes()
        sample = pixels.ravel()[:: pixels.size // _MAX_SAMPLES | 1]
        if not self._palette or self._error(sample) > _STALE * self._fresh_error:
            # Median cut alone loses small, vivid details, so k-means refines its palette.
            self._palette = _row_image(sample).quantize(_UNKNOWN, kmeans=300)
            self._index_of = np.full(0x3F3F40, _UNKNOWN, np.uint8)
            self._fresh_error = self._error(sample)
        return self._indices(pixels), bytes(self._palette.getpalette() or ())

    def _indices(self, pixels: Pixels) -> Indices:
        keys = (pixels >> 2) & 0x3F3F3F
        indices = self._index_of.take(keys)
        if len(unknown := np.flatnonzero(indices == _UNKNOWN)):
            new = keys.take(unknown)
            found = _row_image(new * np.uint32(4)).quantize(
                palette=self._palette, dither=Image.Dither.NONE
            )
            indices.ravel()[unknown] = self._index_of[new] = np.asarray(found)[0]
        return indices

    def _error(self, pixels: Pixels) -> float:
        """Measure how badly the palette fits. Fourth powers let a small, vivid detail count."""
        assert self._palette
        colors = np.array(self._palette.getpalette(), np.float32).reshape(-1, 3)
        errors = colors[self._indices(pixels)] - np.asarray(_row_image(pixels))[0]
        return float(np.mean(np.einsum("nc,nc->n", errors, errors) ** 2)) ** 0.25


def _delta_frame(
    indices: Indices, palette: bytes, pixels: Pixels, previous: Pixels | None
) -> tuple[Image.Image, int | None]:
    """Return an indexed image of the changed pixels, and its transparent index if it has one."""
    transparent = None
    if previous is not None and previous.shape == pixels.shape and len(palette) < 3 * 256:
        transparent = len(palette) // 3  # It is the greatest index.
        indices = np.maximum(indices, (pixels == previous) * np.uint8(transparent))
        palette += bytes(3)
    indexed = Image.fromarray(indices)
    indexed.putpalette(palette)
    return indexed, transparent


def _row_image(pixels: Pixels) -> Image.Image:
    return Image.frombytes("RGB", (len(pixels), 1), pixels.tobytes(), "raw", "RGBX")


def _pack_rgb(image: Image.Image) -> Pixels:
    pixels = np.frombuffer(image.tobytes("raw", "RGBX"), "<u4") & np.uint32(0xFFFFFF)
    return pixels.reshape(image.height, image.width)
