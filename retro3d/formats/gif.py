"""Animated GIFs, written a frame at a time so that memory does not grow with their length.

A frame holds only the pixels that changed. The rest is transparent, so what is still keeps the
color that it was given, however the frames' palettes differ.
"""

from typing import IO

import numpy as np
from numpy.typing import NDArray
from PIL import GifImagePlugin, Image

_SHORTEST_DELAY = 2  # hundredths of a second; browsers play anything shorter much slower
_KEEP = 1  # the disposal method that leaves a frame in place under the next
_MAX_SAMPLES = 15_000  # pixels that a frame's palette is chosen from


class GifWriter:
    def __init__(self, file: IO[bytes], size: tuple[int, int] | None = None) -> None:
        """Frames are brought to `size`, or to the size of the first."""
        self._file, self._size = file, size
        self._seconds, self._hundredths = 0.0, 0
        self._previous: NDArray[np.uint32] | None = None

    def add(self, image: Image.Image, seconds: float) -> None:
        self._size = self._size or image.size
        pixels = _packed(image)
        indexed, clear = _changes(pixels, self._previous)
        indexed = indexed.resize(self._size, Image.Resampling.NEAREST)
        self._previous = pixels
        if not self._hundredths:
            header, _ = GifImagePlugin.getheader(indexed, info={"loop": 0})
            self._file.writelines(header)
        # Delays are whole hundredths. Rounding the running total keeps the length true.
        self._seconds += seconds
        delay = max(round(100 * self._seconds) - self._hundredths, _SHORTEST_DELAY)
        self._hundredths += delay
        parts = GifImagePlugin.getdata(
            indexed,
            duration=10 * delay,
            disposal=_KEEP,
            transparency=clear,
            include_color_table=True,
        )
        self._file.writelines(parts)

    def finish(self) -> None:
        self._file.write(b";")


def _changes(
    pixels: NDArray[np.uint32], previous: NDArray[np.uint32] | None
) -> tuple[Image.Image, int | None]:
    """A frame to lay over the previous one, and its transparent index if it has one."""
    changed = np.ones(pixels.shape, bool)
    if previous is not None and previous.shape == pixels.shape:
        changed = pixels != previous
    fresh = _strip(pixels[changed])
    if not fresh.getcolors(255) and _strip(pixels).getcolors(256):
        # No index is left for transparency, but the whole frame fits as it is.
        changed[:], fresh = True, _strip(pixels)
    is_whole = changed.all()
    indices, palette = _indexed(fresh, 256 if is_whole else 255)
    clear = None if is_whole else len(palette) // 3
    frame = np.full(pixels.shape, clear or 0, np.uint8)
    frame[changed] = indices
    indexed = Image.fromarray(frame)
    indexed.putpalette(palette if is_whole else palette + bytes(3))
    return indexed, clear


def _strip(pixels: NDArray[np.uint32]) -> Image.Image:
    """The pixels as an image of one row, or one black pixel if there are none."""
    data = pixels.tobytes() or bytes(4)
    return Image.frombytes("RGB", (len(data) // 4, 1), data, "raw", "RGBX")


def _indexed(strip: Image.Image, most: int) -> tuple[NDArray[np.uint8], bytes]:
    """Each pixel's index, and a palette of at most `most` colors."""
    counted = strip.getcolors(most)
    if counted is None:
        sample = strip.resize((min(strip.width, _MAX_SAMPLES), 1), Image.Resampling.NEAREST)
        # Median cut alone slights small, vivid things. K-means runs until few colors move.
        palette = sample.quantize(most, kmeans=300)
        indexed = strip.quantize(palette=palette, dither=Image.Dither.NONE)
        return np.asarray(indexed)[0], bytes(indexed.getpalette() or ())
    # Pillow's matching is approximate, and a palette's colors must come through exactly.
    colors = np.array([color for _, color in counted], np.uint8)
    keys = colors.astype(np.uint32) @ np.array([1, 2**8, 2**16], np.uint32)
    index_of = np.zeros(2**24, np.uint8)
    index_of[keys] = range(len(keys))
    return index_of[_packed(strip)[0]], colors.tobytes()


def _packed(image: Image.Image) -> NDArray[np.uint32]:
    pixels = np.frombuffer(image.tobytes("raw", "RGBX"), "<u4") & np.uint32(0xFFFFFF)
    return pixels.reshape(image.height, image.width)
