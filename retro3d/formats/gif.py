"""Animated GIFs, written a frame at a time so that memory does not grow with their length."""

from typing import IO

import numpy as np
from PIL import GifImagePlugin, Image

_SHORTEST_DELAY = 2  # hundredths of a second; browsers play anything shorter much slower


class GifWriter:
    def __init__(self, file: IO[bytes], size: tuple[int, int] | None = None) -> None:
        """Frames are brought to `size`, or to the size of the first."""
        self._file, self._size = file, size
        self._seconds, self._hundredths = 0.0, 0

    def add(self, image: Image.Image, seconds: float) -> None:
        self._size = self._size or image.size
        indexed = _indexed(image).resize(self._size, Image.Resampling.NEAREST)
        if not self._hundredths:
            header, _ = GifImagePlugin.getheader(indexed, info={"loop": 0})
            self._file.writelines(header)
        # Delays are whole hundredths. Rounding the running total keeps the length true.
        self._seconds += seconds
        delay = max(round(100 * self._seconds) - self._hundredths, _SHORTEST_DELAY)
        self._hundredths += delay
        parts = GifImagePlugin.getdata(indexed, duration=10 * delay, include_color_table=True)
        self._file.writelines(parts)

    def finish(self) -> None:
        self._file.write(b";")


def _indexed(image: Image.Image) -> Image.Image:
    counted = image.getcolors(256)
    if counted is None:
        sample = image.resize(
            (image.width // 3 + 1, image.height // 3 + 1), Image.Resampling.NEAREST
        )
        return image.quantize(palette=sample.quantize(256), dither=Image.Dither.NONE)
    # Pillow's matching is approximate, and a palette's colors must come through exactly.
    colors = np.array([color for _, color in counted], np.uint8)
    keys = colors.astype(np.uint32) @ np.array([1, 2**8, 2**16], np.uint32)
    index_of = np.zeros(2**24, np.uint8)
    index_of[keys] = range(len(keys))
    pixels = np.frombuffer(image.tobytes("raw", "RGBX"), "<u4") & 0xFFFFFF
    indexed = Image.frombytes("P", image.size, index_of[pixels].tobytes())
    indexed.putpalette(colors.tobytes())
    return indexed
